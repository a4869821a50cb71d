"""The commands that analyse one game."""

from typing import Annotated, Any

from typer import Exit, Option

import markovgames as mg
from markovgames.cli.options import (
    Certificate,
    GameName,
    Output,
    Plot,
    PolicyText,
    Reading,
    Spreading,
    View,
)
from markovgames.model.errors import InputError, located


def report(game: GameName, reading: Reading, output: Output, plot: Plot = None) -> None:
    """Model, ergodicity, distributions, views and equilibria."""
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


def equilibria(
    game: GameName,
    reading: Reading,
    output: Output,
    spreading: Spreading,
    view: View = "agent",
    method: Annotated[
        str, Option(metavar="M", help="auto, table, search, or one search: boxes or replies.")
    ] = "auto",
    limit: Annotated[int | None, Option(metavar="N", help="Stop after N equilibria.")] = None,
    time_limit: Annotated[
        float | None, Option(metavar="SECONDS", help="Stop then, with what was found.")
    ] = None,
    count: Annotated[bool, Option("--count", help="Only count them.")] = False,
    best: Annotated[
        str | None, Option(metavar="welfare|AGENT", help="Keep only the best by this.")
    ] = None,
    stream: Annotated[
        bool, Option("--stream", help="Print each as a line of JSON as soon as it is found.")
    ] = False,
    policy: PolicyText = None,
    certificate: Certificate = None,
) -> None:
    """All pure equilibria.

    With --policy: whether that is one, and who gains most by leaving it.
    """
    output.prepare([game], certificate)
    if policy is not None and any([limit, time_limit, count, best, stream]):
        raise InputError("--policy judges one policy, so it takes no options for a list")
    if stream and any([time_limit, count, best, certificate, output.output]):
        raise InputError("--stream prints to standard output, and can be cut short only by --limit")
    from markovgames.equilibria.choice import Interrupted
    from markovgames.render.layouts.equilibria import json_lines

    model, status = reading.load(game), 0
    with spreading.executor() as executor, located(game):
        how: dict[str, Any] = {"method": method, "executor": executor}
        if stream:
            for line in json_lines(
                mg.stream_equilibria(model, view, **how), limit, output.decimals
            ):
                output.write(None, [line])
            return
        how |= {"limit": limit, "time_limit": time_limit, "best": best, "count_only": count}
        try:
            result = (
                mg.pure_equilibria(model, view, **how)
                if policy is None
                else mg.judge(model, policy, view)
            )
        except Interrupted as interrupt:
            result, status = interrupt.found, 130
        output.certify(result, certificate)
        output.show(result)
    raise Exit(status)


def regions(
    game: GameName,
    reading: Reading,
    output: Output,
    spreading: Spreading,
    view: View = "agent",
    over_discount: Annotated[
        bool, Option("--over-discount", help="Vary the discount from 0 to 1.")
    ] = False,
    grid: Annotated[
        int | None, Option(metavar="N", help="For two parameters: an N by N phase diagram.")
    ] = None,
    plot: Plot = None,
) -> None:
    """The equilibria as a parameter varies.

    Exact intervals for one parameter; with --grid or --plot, a phase diagram for two.
    """
    output.prepare([game], plot)
    model = reading.load(game)
    with spreading.executor() as executor, located(game):
        result: object
        if grid is not None or (
            len(model.parameters) == 2 and (plot or output.form() in ("png", "svg", "pdf"))
        ):
            result = mg.phase_diagram(
                model, view, grid=40 if grid is None else grid, executor=executor
            )
        else:
            result = mg.regions(model, view, over_discount=over_discount)
        output.draw(result, plot)
        output.show(result)


def solve(
    game: GameName,
    reading: Reading,
    output: Output,
    tolerance: Annotated[
        str, Option(metavar="T", help="The widest bounds on a value that is not exact.")
    ] = "1e-9",
    method: Annotated[str, Option(metavar="M", help="auto or value-iteration.")] = "auto",
    program: Annotated[
        bool, Option("--program", help="Print a matrix game's linear program.")
    ] = False,
    policy: PolicyText = None,
    certificate: Certificate = None,
    plot: Plot = None,
) -> None:
    """The value of a zero-sum game, or an MDP's or team's optimum.

    GAME may also be a bare payoff matrix. With --policy: each agent's best response to it, and
    its exploitability.
    """
    output.prepare([game], certificate, plot)
    model = reading.load(game)
    with located(game):
        result: object
        if program:
            result = mg.linear_program(model)
        elif policy is not None:
            result = mg.exploitability(model, policy)
        else:
            result = mg.solve(model, tolerance=tolerance, method=method)
        output.certify(result, certificate)
        output.draw(result, plot)
        output.show(result)
