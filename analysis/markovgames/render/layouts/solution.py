"""The values and strategies of a solved game."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from markovgames.minimax.solving import Solution
from markovgames.render import phrases
from markovgames.render.document import (
    Cell,
    Decimals,
    Parts,
    Phrase,
    Style,
    Table,
    joined,
    require_printable,
    say,
    table_of,
)
from markovgames.render.notation import Notation

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SHOWN_PLACES = 6  # of probabilities that are not exact


def _shown(result: Solution, number: Any, places: int | None = None) -> Cell:
    return number if result.places is None else Decimals(number, places or result.places)


def _table(result: Solution, style: Style) -> Table:
    game = result.game
    rows = []
    for state, own in result.strategies.items():
        strategies = [
            {a: p and _shown(result, p, _SHOWN_PLACES) for a, p in s.items()} for s in own
        ]
        value = _shown(result, result.values[state], style.decimals)
        bounds = [] if result.exact else [_shown(result, end) for end in result.bounds[state]]
        rows.append([state, value, *bounds, *map(phrases.strategy_cell, strategies)])
    header = ["state", "value", *([] if result.exact else ["at least", "at most"])]
    meaning = "discounted value" if game.discounts else "long-run average reward"
    owner = "" if game.is_team else f" of {game.agents[0]}"
    quality = "exact" if result.exact else "not exact, but within the proven bounds"
    caption: list[Cell] = [
        phrases.titled(
            game, f"The {meaning}{owner} under optimal play, by {result.method}: {quality}"
        )
    ]
    caption += [", where ", joined(result.conditions, " and ")] if result.conditions else []
    align = "l" + "r" * (len(header) - 1) + "l" * len(game.agents)
    return table_of([*header, *game.agents], rows, align, Phrase([*caption, "."]))


def document(result: Solution, style: Style) -> Parts:
    require_printable(len(result.game.states), "states")
    for case in result, *result.others:
        yield _table(case, style)
    if result.game.start:
        yield say("Value from the start: ", _shown(result, result.value, style.decimals), ".")
    yield from phrases.assumption_parts(result.game)


def sheet(result: Solution, style: Style) -> Table:
    game = result.game
    rows = [
        [
            state,
            case.values[state],
            *[_shown(case, end) for end in case.bounds[state]],
            agent,
            action,
            chance,
        ]
        + [joined(case.conditions, " and ")] * bool(game.parameters)
        for case in (result, *result.others)
        for state, own in case.strategies.items()
        for agent, strategy in zip(game.agents, own, strict=True)
        for action, chance in strategy.items()
    ]
    header = [
        "state",
        f"value of {game.agents[0]}",
        "low",
        "high",
        "agent",
        "action",
        "probability",
    ]
    return table_of(header + ["condition"] * bool(game.parameters), rows)


def data(result: Solution, cells: Notation) -> dict[str, Any]:
    found = {
        key: getattr(result, key)
        for key in ("exact", "method", "value", "values", "bounds", "strategies")
    }
    if not result.exact:  # rounding a bound would void it
        found["bounds"] = {s: list(map(Notation().cell, ends)) for s, ends in result.bounds.items()}
    if result.relative_values:
        found["relative_values"] = result.relative_values
    found["q_values"] = (
        {"state": state, "play": play, "q": _shown(result, value, cells.decimals)}
        for state, own in result.q_values.items()
        for play, value in own.items()
    )
    if result.game.parameters:
        found |= {
            "conditions": result.conditions,
            "others": [data(case, cells) for case in result.others],
        }
        found["q_values"] = list(found["q_values"])
    return found | phrases.assumption_data(result.game)


def figure(result: Solution) -> Figure:
    from markovgames.render.solution_plots import solution_figure

    return solution_figure(result)
