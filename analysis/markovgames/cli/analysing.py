"""The commands that analyse a game's pure policies."""

from typing import Annotated

from typer import Option

import markovgames as mg
from markovgames.cli.options import (
    GameName,
    Output,
    Plot,
    PolicyText,
    Reading,
    Spreading,
    View,
)
from markovgames.model.errors import located


def report(game: GameName, reading: Reading, output: Output, plot: Plot = None) -> None:
    """One document: model, ergodicity, distributions, views, equilibria."""
    output.prepare([game], plot)
    model = reading.load(game)
    with located(game):
        output.draw(model, plot)
        output.show(mg.report(model))


def stationary(game: GameName, reading: Reading, output: Output, policy: PolicyText = None) -> None:
    """The stationary distribution of every pure policy, or of one.

    GAME may also be a bare transition matrix.
    """
    output.prepare([game])
    model = reading.load(game, matrix="transition")
    with located(game):
        output.show(mg.stationary_distributions(model, policy))


def table(
    game: GameName,
    reading: Reading,
    output: Output,
    spreading: Spreading,
    view: View = "agent",
    deviations: Annotated[
        bool, Option("--deviations", help="Show the best deviation from each policy.")
    ] = False,
    plot: Plot = None,
) -> None:
    """The limiting game: the exact payoffs of every pure policy.

    --format nfg writes it for Gambit. --plot draws its best-response graph.
    """
    output.prepare([game], plot)
    model = reading.load(game)
    with spreading.executor() as executor, located(game):
        result = mg.limiting_game(model, view, executor=executor)
        output.draw(result, plot)
        output.show(result, deviations=deviations)


def equilibria(game: GameName, reading: Reading, output: Output, view: View = "agent") -> None:
    """All pure equilibria."""
    output.prepare([game])
    model = reading.load(game)
    with located(game):
        output.show(mg.pure_equilibria(model, view))
