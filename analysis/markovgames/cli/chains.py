"""The command that analyses a chain, or the chains of a game's policies."""

from pathlib import Path
from typing import Annotated

from typer import Option

import markovgames as mg
from markovgames.cli.given import Given
from markovgames.cli.options import GameName, Loading, PolicyText, policy_of
from markovgames.cli.output import Output
from markovgames.errors import InputError, listed, located, unknown


def stationary(
    game: GameName,
    given: Given,
    loading: Loading,
    output: Output,
    policy: PolicyText = None,
    tolerance: Annotated[
        str | None, Option(metavar="T", help="Prove each share to within T, for a large chain.")
    ] = None,
    absorption: Annotated[
        bool, Option("--absorption", help="Show the chance of ending in each recurrent class.")
    ] = False,
    time_to: Annotated[
        list[str] | None,
        Option(metavar="STATES", help="Show the expected steps to reach one of these: a,b."),
    ] = None,
) -> None:
    """The stationary distribution of every pure policy, or of one.

    GAME may also be a bare transition matrix. For one chain or policy, --absorption shows where it
    ends, and --time-to how long it takes to get somewhere.
    """
    if not (loading.normalize and loading.discount == "none"):  # which changes how rows are read
        given.refuse("--discount", "on `stationary`: a distribution does not depend on it")
    if "discount" in loading.limit():
        given.refuse("--near", "on the discount: a distribution does not depend on it")
    given.exclude("--absorption", "--time-to", "they are two different tables")
    for option in "--absorption", "--time-to":
        given.exclude(option, "--tolerance", "its numbers are exact; --decimals rounds them")
    output.refuse_picture("a stationary distribution")
    output.prepare([game])
    model = loading.load(game, chain=True)
    chosen = None if policy is None else policy_of(policy)
    with located(game):
        result: object
        if absorption or time_to:
            if chosen is None and model.action_states:
                option = "--absorption" if absorption else "--time-to"
                raise InputError(f"{option} is for one chain; name a policy with --policy")
            chain = mg.MarkovChain(model, chosen)
            result = chain.time_to(_named(model, game, time_to)) if time_to else chain.absorption()
        elif tolerance is None and output.decimals is None:
            result = mg.stationary_distributions(model, chosen)
        else:
            from markovgames.limiting.distributions import printed_distributions

            result = printed_distributions(model, chosen, tolerance, output.decimals)
        output.show(result)


def _named(game: "mg.MarkovGame", source: str, texts: list[str]) -> list[str]:
    """Each text names a state or a PRISM label or, if it does not, several with commas between."""
    labels: dict[str, list[str]] = {}
    if Path(source).suffix.lower() == ".tra":
        from markovgames.formats.prism import labelled_states

        labels = labelled_states(Path(source))

    def states_of(name: str) -> list[str]:
        if name not in labels:
            if labels and name not in game.states:
                raise unknown("state or label", name, [*labels, *game.states])
            return [name]
        if name in game.states and labels[name] != [name]:
            raise InputError(f"{name!r} is both a state and a label; rename it in the .lab file")
        return labels[name]

    lists = (
        [text] if text in labels or text in game.states else map(str.strip, text.split(","))
        for text in texts
    )
    if not (found := [state for names in lists for name in names for state in states_of(name)]):
        raise InputError(f"no state bears the label {listed(texts)}")
    return found
