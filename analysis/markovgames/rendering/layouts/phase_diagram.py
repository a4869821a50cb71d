"""The phases over two parameters, and the curves between them."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from string import ascii_uppercase

from markovgames.algebra.numbers import rational
from markovgames.equilibria.parametric.phase_boundaries import Phase
from markovgames.equilibria.parametric.phase_diagrams import Boundary, PhaseDiagram
from markovgames.games.policies import Policy
from markovgames.rendering import phrases
from markovgames.rendering.cells import Cell
from markovgames.rendering.document import Parts, Record, Style, Table, filled, say, table_of


def phase_letter(number: int) -> str:
    """A, B, ..., Z, AA, AB, ... for the positions 0, 1, ... in `all_phases`."""
    rounds, place = divmod(number, len(ascii_uppercase))
    return (phase_letter(rounds - 1) if rounds else "") + ascii_uppercase[place]


def _points(result: PhaseDiagram) -> Iterator[tuple[Fraction, Fraction, int]]:
    for y, line in zip(result.y, result.cells, strict=True):
        yield from ((x, y, phase) for x, phase in zip(result.x, line, strict=True))


def _examples(result: PhaseDiagram) -> dict[int, tuple[Cell, Cell]]:
    """The simplest known point of each phase."""
    points = [(number, rational(x), rational(y)) for x, y, number in _points(result)]
    for _, bands in result.areas.strips if result.areas else ():
        points += [(result.all_phases.index(b.phase), *b.sample) for b in bands if b.sample]
    points.sort(key=lambda point: point[1].q * point[2].q, reverse=True)
    return {number: (x, y) for number, x, y in points}


def _count(phase: Phase) -> Cell:
    return "the game is not defined" if phase is None else len(phase) or "none"


def _phase_table(result: PhaseDiagram) -> Table:
    counts, examples = Counter(phase for _, _, phase in _points(result)), _examples(result)
    rows: list[list[Cell]] = [
        [phase_letter(i), counts[i], examples.get(i), _count(phase)]
        for i, phase in enumerate(result.all_phases)
    ]
    grid = f"the {len(result.x)} by {len(result.y)} grid"
    caption = f"Pure equilibria of the {result.view} view "
    if result.boundaries is None:
        caption += f"on {grid}: exact at each point, with nothing claimed between points. "
        caption += result.remark
    else:
        caption += f"in every phase that fills an area or holds a point of {grid}."
    names = ", ".join(parameter.name for parameter in result.game.parameters)
    header = ["phase", "points", f"such as ({names})", "equilibria"]
    return table_of(header, rows, "lrlr", phrases.titled(result.game, caption))


def _separated(boundary: Boundary) -> str:
    pairs = [map(phase_letter, pair) for pair in boundary.between]
    return "; ".join(f"within {a}" if a == b else f"{a} and {b}" for a, b in pairs)


def _equilibria(result: PhaseDiagram) -> Parts:
    """Each policy once, with the phases in which it is an equilibrium; the commonest first."""
    game, where = result.game, dict[Policy, list[str]]()
    for number, phase in enumerate(result.all_phases):
        for policy in phase or ():
            where.setdefault(policy, []).append(phase_letter(number))
    policies = sorted(where, key=lambda policy: (-len(where[policy]), where[policy]))
    header = ["in the phases", *phrases.state_names(game)]
    rows: list[list[Cell]] = [[", ".join(where[x]), *phrases.play_cells(x)] for x in policies]
    if names := phrases.classic_names(game, policies):
        header.append("strategies")
        rows = [[*row, name] for row, name in zip(rows, names, strict=True)]
    if rows:
        yield table_of(header, rows, "l" * len(header), "The joint actions of each equilibrium.")


def document(result: PhaseDiagram, style: Style) -> Parts:
    yield _phase_table(result)
    yield from _equilibria(result)
    if result.boundaries:
        caption = "The exact boundaries."
        if any(a == b for boundary in result.boundaries for a, b in boundary.between):
            caption += " Within a phase, the equilibria can differ only on the curve itself."
        rows: list[list[Cell]] = [[b.relation, _separated(b)] for b in result.boundaries]
        yield table_of(["curve", "between the phases"], rows, "ll", caption)
    elif result.boundaries is not None:
        yield say("There is no boundary: one phase fills the diagram.")


def sheet(result: PhaseDiagram, style: Style) -> Table:
    game = result.game
    rows = [
        [x, y, phase + 1, *phrases.choice_cells(game, policy)]
        for x, y, phase in _points(result)
        for policy in result.phases[phase] or [None]
    ]
    names = [parameter.name for parameter in game.parameters]
    return table_of([*names, "phase", *phrases.choice_names(game)], rows)


def data(result: PhaseDiagram, style: Style) -> Record:
    names = [parameter.name for parameter in result.game.parameters]
    grid = {key: getattr(result, key) for key in ("view", "x", "y")}
    grid |= {"cells": iter(result.cells), "phases": iter(result.phases)}
    boundaries = result.boundaries and [
        {"equation": boundary.relation, "between": boundary.between}
        for boundary in result.boundaries
    ]
    exact = {"missed_phases": iter(result.missed_phases), "boundaries": boundaries}
    return {"parameters": names, **grid, **exact} | filled(remark=result.remark)
