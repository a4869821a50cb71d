"""Everything about one game that fits in a document."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from markovgames.chains.ergodicity import Ergodicity, ergodicity
from markovgames.equilibria.choice import pure_equilibria
from markovgames.limiting.distributions import Distributions, stationary_distributions
from markovgames.limiting.limiting_game import LimitingGame, limiting_game
from markovgames.limiting.results import Equilibria
from markovgames.model.display import Displayed
from markovgames.model.errors import MarkovGamesError
from markovgames.model.game import MarkovGame
from markovgames.model.limits import spelled

_TABLE_POLICIES = 1024
_SHARES = 20_000  # policies times states
_LISTED = 1000  # equilibria of each view
_SEARCH_SECONDS = 20


@dataclass(frozen=True)
class Report(Displayed):
    """`tables` and `equilibria` are by view. `omitted` says what is left out, and why."""

    game: MarkovGame = field(repr=False)
    ergodicity: Ergodicity | None
    distributions: Distributions | None
    tables: Mapping[str, LimitingGame]
    equilibria: Mapping[str, Equilibria]
    omitted: tuple[str, ...]


def report(game: MarkovGame) -> Report:
    """The model, its ergodicity, its distributions, and each view with its equilibria."""
    views = ["agent", "automata"] + ["superagent"] * (game.is_team and len(game.agents) > 1)
    small = game.policy_count <= _TABLE_POLICIES
    omitted = []
    if game.can_end:
        omitted.append("The game can end, so ergodicity and distributions have no meaning.")
    if not small:
        omitted.append(
            f"The tables have {spelled(game.policy_count)} policies; `table` and `stationary` "
            "can export them."
        )
    shares = small and not game.can_end and game.policy_count * len(game.states) <= _SHARES
    if small and not game.can_end and not shares:
        omitted.append("The distributions are too many to show; `stationary` can export them.")
    titled, game = game, replace(game, title="")  # so that each caption does not repeat it
    tables, found = {}, {}
    try:
        for view in views if game.action_states else views[:1]:
            if small:
                table = limiting_game(game, view)
                found[view], tables[view] = table.equilibria(), table
            else:
                found[view] = pure_equilibria(game, view, limit=_LISTED, time_limit=_SEARCH_SECONDS)
    except MarkovGamesError as error:
        omitted.append(f"Payoffs and equilibria: {error}.")
    return Report(
        titled,
        None if game.can_end else ergodicity(game),
        stationary_distributions(game) if shares else None,
        tables,
        found,
        tuple(omitted),
    )
