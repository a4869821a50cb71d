"""Everything about one game that fits in a document."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from markovgames import limits
from markovgames.chains.ergodicity import Ergodicity, ergodicity
from markovgames.display import Displayed
from markovgames.equilibria.mixed.listing import mixed_equilibria
from markovgames.equilibria.mixed.results import MixedEquilibria
from markovgames.equilibria.pure.limiting_game import LimitingGame, limiting_game
from markovgames.equilibria.pure.listing import pure_equilibria
from markovgames.equilibria.results import Equilibria
from markovgames.errors import MarkovGamesError, TooLargeError
from markovgames.frozen_map import FrozenMap
from markovgames.games.game import MarkovGame
from markovgames.limiting.distributions import Distributions, stationary_distributions
from markovgames.limits import spelled


@dataclass(frozen=True)
class Report(Displayed):
    """Everything that `report` found.

    `tables` and `equilibria` are by view. `mixed` lists a small game's stationary equilibria.

    `omitted` says what is left out, and why.
    """

    game: MarkovGame = field(repr=False)
    ergodicity: Ergodicity | None
    distributions: Distributions | None
    tables: Mapping[str, LimitingGame]
    equilibria: Mapping[str, Equilibria]
    omitted: tuple[str, ...]
    mixed: MixedEquilibria | None = None


def _mixed(game: MarkovGame, omitted: list[str]) -> MixedEquilibria | None:
    if game.policy_count > limits.REPORT_MIXED_POLICIES:
        omitted.append("Mixed equilibria: `equilibria --mixed` searches for them.")
        return None
    try:
        return mixed_equilibria(game)
    except MarkovGamesError as error:
        omitted.append(f"Mixed equilibria: {error}.")
        return None


def report(game: MarkovGame) -> Report:
    """The model, its ergodicity, its distributions, and each view with its equilibria.

    Parameters
    ----------
    game : MarkovGame
        The game.

    Returns
    -------
    Report
        A part that is too large or has no meaning is left out, and `omitted` says why.

    Examples
    --------
    >>> import markovgames as mg
    >>> list(mg.report(mg.load("vrancx-game")).equilibria)
    ['agent', 'automata']
    """
    views = ["agent", "automata"]
    if game.is_team and len(game.agents) > 1:
        views.append("superagent")
    small = game.policy_count <= limits.REPORT_POLICIES
    omitted = []
    if game.can_end:
        omitted.append("The game can end, so ergodicity and distributions have no meaning.")
    if not small:
        most = limits.SYMBOLIC_POLICIES if game.parameters else limits.STREAMED_POLICIES
        export = "; `table` can export them" if game.policy_count <= most else ""
        omitted.append(f"The tables have {spelled(game.policy_count)} policies{export}.")
    shares = small and not game.can_end
    if shares and game.policy_count * len(game.states) > limits.REPORT_SHARES:
        shares = False
        omitted.append("The distributions are too many to show; `stationary` can export them.")
    titled, game = game, replace(game, title="")  # so that each caption does not repeat it
    tables, found = {}, {}
    try:
        for view in views if game.action_states else views[:1]:
            if small:
                table = limiting_game(game, view)
                found[view], tables[view] = table.equilibria(), table
            else:
                most = min(limits.REPORT_EQUILIBRIA, 1 + limits.REPORT_SHARES // len(game.states))
                found[view] = pure_equilibria(
                    game, view, limit=most, time_limit=limits.REPORT_SECONDS
                )
    except MarkovGamesError as error:
        omitted.append(f"Payoffs and equilibria: {error}.")
    mixed = _mixed(game, omitted) if game.action_states else None
    chain = None if game.can_end else ergodicity(game)
    distributions = None
    try:
        distributions = stationary_distributions(game) if shares else None
    except TooLargeError as error:
        omitted.append(f"Distributions: {error}.")
    return Report(
        titled, chain, distributions, FrozenMap(tables), FrozenMap(found), tuple(omitted), mixed
    )
