"""The rest points of a flow, with their stability."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from markovgames.algebra.fields import ZERO
from markovgames.games.game import MarkovGame
from markovgames.learning.flow.dynamics import Dynamics
from markovgames.learning.flow.rest_points import (
    NamedSupport,
    RestPoints,
    RestRow,
    with_every_action,
)
from markovgames.learning.flow.stability import STABLE, UNDECIDED, UNSTABLE
from markovgames.rendering import flow_phrases, phrases
from markovgames.rendering.cells import Cell, Phrase, joined
from markovgames.rendering.document import (
    Advice,
    Parts,
    Record,
    Style,
    Table,
    filled,
    require_printable,
    say,
    table_of,
)
from markovgames.rendering.layouts.mixed_equilibria import ShownNumbers
from markovgames.rendering.short_numbers import rounding_note

_SHOWN_POINTS = 30  # of more than this, readers see only the equilibria
_SHOWN_SUPPORTS = 30


def _points(result: Dynamics | RestPoints) -> RestPoints:
    return result.rest_points if isinstance(result, Dynamics) else result


def _strategies(game: MarkovGame, row: RestRow, numbers: ShownNumbers) -> phrases.ShownStrategies:
    return with_every_action(game, numbers.strategies(row.restricted), ZERO)


def _summary(points: RestPoints) -> Cell:
    tally = Counter(row.stability for row in points.unpublished())
    kinds = ", ".join(f"{tally[kind]:,} {kind}" for kind in (STABLE, UNSTABLE, UNDECIDED))
    count = phrases.counted(len(points), "rest point")
    text = f"The flow of slow automata has {count}, and no other: {kinds}."
    if not points.complete:
        found = f"{count} of the flow of slow automata found: {kinds}"
        found = found if points else "no rest point of the flow of slow automata was found"
        text = f"Incomplete: {found}. {points.remark}"
    return flow_phrases.with_units(phrases.titled(points.game, text), points.game, points.rescaled)


def _choosers(game: MarkovGame) -> list[int]:
    return [agent for agent, most in enumerate(game.shapes.max(axis=0)) if most > 1]


def _point_table(points: RestPoints, numbers: ShownNumbers) -> Table:
    game, rows = points.game, list(enumerate(points.unpublished(), 1))
    caption, choosers = _summary(points), _choosers(game)
    if len(rows) > _SHOWN_POINTS:
        rows = [(number, row) for number, row in rows if row.is_equilibrium is not False]
        caption = Phrase([caption, " Points that are no equilibria are unstable, and not listed."])
    require_printable(len(rows) * len(game.action_states), "rows")
    states = ["state"] if len(game.action_states) > 1 else []
    lines = []
    for number, row in rows:
        strategies = _strategies(game, row, numbers)
        paid = phrases.payoff_cell(game, list(map(numbers.cell, row.restricted.payoffs)))
        verdict: Cell = UNDECIDED if row.is_equilibrium is None else row.is_equilibrium
        facts: list[Cell] = [number, row.stability, verdict, paid]
        for name in phrases.state_names(game) or game.states[:1]:
            played = [phrases.strategy_cell(strategies[name][k]) for k in choosers]
            lines.append([facts[0], *[name][: len(states)], *played, *facts[1:]])
            facts = [None] * len(facts)
    header = ["no.", *states, *[game.agents[k] for k in choosers], "stability", "equilibrium"]
    align = "r" + "l" * (len(header) - 1)
    return table_of([*header, phrases.payoff_header(game)], lines, align, caption)


def _support_table(game: MarkovGame, supports: Sequence[NamedSupport], caption: str) -> Table:
    choosers = _choosers(game)
    lines: list[list[Cell]] = [
        [number, state, *[joined(support[state][agent]) for agent in choosers]]
        for number, support in enumerate(supports[:_SHOWN_SUPPORTS], 1)
        for state in phrases.state_names(game)
    ]
    if len(supports) > _SHOWN_SUPPORTS:
        caption += f" These are the first {_SHOWN_SUPPORTS} of {len(supports):,}."
    header = ["support", "state", *[game.agents[agent] for agent in choosers]]
    return table_of(header, lines, "r" + "l" * (len(header) - 1), caption)


def document(result: Dynamics | RestPoints, style: Style) -> Parts:
    game, numbers = result.game, ShownNumbers(style, for_readers=True)
    if game.parameters:
        yield say("The flow of a game with parameters has a velocity; rest points need numbers.")
        return
    points = _points(result)
    yield _point_table(points, numbers) if points else say(_summary(points))
    if len(points) > _SHOWN_POINTS:
        yield Advice("JSON and CSV list all the rest points.")
    if numbers.shortened:
        yield from rounding_note()
    if points.continua:
        caption = "Each of these supports holds infinitely many rest points, none of them stable."
        yield _support_table(game, points.continua, caption)
    if points.undecided:
        caption = "Undecided: these supports may hold more rest points, none of them stable."
        yield _support_table(game, points.undecided, caption)
    if max(len(points.continua), len(points.undecided)) > _SHOWN_SUPPORTS:
        yield Advice("JSON lists all the supports.")


def sheet(result: Dynamics | RestPoints, style: Style) -> Table:
    game, points, numbers = result.game, _points(result), ShownNumbers(style, for_readers=False)
    choices = flow_phrases.choices(game)
    lines = []
    for number, row in enumerate(points.unpublished(), 1):
        strategies = _strategies(game, row, numbers)
        lines.append(
            [
                number,
                *[strategies[game.states[s]][k][game.actions[s][k][a]] for s, k, a in choices],
                *[row.stability, row.is_equilibrium, *map(numbers.cell, row.restricted.payoffs)],
                *[row.restricted.located.approximation is None, points.complete],
            ]
        )
    header = ["no.", *choices.values(), "stability", "equilibrium", *phrases.payoff_names(game)]
    return table_of([*header, "exact", "complete"], lines)


def _entry(game: MarkovGame, row: RestRow, numbers: ShownNumbers) -> Record:
    approximation = row.restricted.located.approximation
    return {
        "strategies": _strategies(game, row, numbers),
        "stability": row.stability,
        "is_equilibrium": row.is_equilibrium,
        "payoffs": list(map(numbers.cell, row.restricted.payoffs)),
        "exact": approximation is None,
        "radius": str(approximation.radius if approximation else 0),
        "eigenvalues": row.eigenvalues,
    }


def data(result: Dynamics | RestPoints, style: Style) -> Record:
    game, points, numbers = result.game, _points(result), ShownNumbers(style, for_readers=False)
    return {
        **flow_phrases.opening_data(game, points.rescaled),
        "payoff": phrases.payoff_meaning(game),
        "complete": points.complete,
        "count": len(points),
        **filled(remark=points.remark),
        "rest_points": (_entry(game, row, numbers) for row in points.unpublished()),
        "continua": iter(points.continua),
        "undecided": iter(points.undecided),
    }
