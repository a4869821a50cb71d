"""The values and strategies of a solved game."""

from collections.abc import Iterator, Sequence
from typing import cast

from flint import fmpq

from markovgames.algebra.algebraic_numbers import AlgebraicNumber
from markovgames.algebra.enclosures import Enclosure
from markovgames.algebra.fields import ZERO, Number
from markovgames.algebra.numbers import rational
from markovgames.algebra.relations import Relation
from markovgames.games.policies import Strategies
from markovgames.rendering import phrases
from markovgames.rendering.cells import Cell, Decimals, Phrase
from markovgames.rendering.document import (
    Advice,
    Parts,
    Record,
    Style,
    Table,
    require_printable,
    say,
    table_of,
)
from markovgames.rendering.layouts.conditions import condition_cell
from markovgames.rendering.layouts.solution_remarks import is_long, remarks, remarks_as_text
from markovgames.rendering.notation import Notation, notation
from markovgames.rendering.relation_chains import chained
from markovgames.zero_sum.solution import Solution
from markovgames.zero_sum.stages import Stages

_SHOWN_PLACES = 6  # of probabilities that are not exact


def _proven(result: Solution, low: Number, high: Number, decimals: int | None) -> Cell:
    """A number between two bounds, with no digit that they leave in doubt."""
    if result.places is None:
        return low
    places = result.places if decimals is None else decimals
    return Decimals(*Enclosure(rational(low), rational(high)).digits(places))


def _values(result: Solution, decimals: int | None) -> dict[str, Cell]:
    ends = zip(result.game.states, result.proof.low, result.proof.high, strict=True)
    return {state: _proven(result, low, high, decimals) for state, low, high in ends}


def _value(result: Solution, decimals: int | None) -> Cell:
    if result.exact and not result.game.start:
        if len(set(result.proof.low)) > 1:
            return None
    elif not result.exact and result.value is None:
        return None
    return _proven(result, *result.proof.from_start(result.game.start or {0: fmpq(1)}), decimals)


def _bounds(result: Solution, state: str) -> list[Cell]:
    if result.places is None:
        return [result.proof.low[result.game.state_index(state)]] * 2
    return [Decimals(end, result.places) for end in result.bounds[state]]


def _exact_strategies(result: Solution) -> phrases.ShownStrategies:
    game = result.game
    return {
        state: [
            {name: mix.get(action, ZERO) for action, name in enumerate(names)}
            for names, mix in zip(actions, profile, strict=True)
        ]
        for state, actions, profile in zip(
            game.states, game.actions, result.proof.strategies, strict=False
        )
    }


def _condition(relation: Cell, style: Style) -> Cell:
    """With the size of an irrational end, which LaTeX gives itself for a root of a polynomial."""
    if isinstance(relation, Relation) and isinstance(end := relation.right, AlgebraicNumber):
        about = Decimals(end.rounded(_SHOWN_PLACES), _SHOWN_PLACES)
        if is_long(relation):
            side = "above" if ">" in relation.mark else "below"
            root = f" a root of degree {end.generator.degree}, about "
            return Phrase([relation.left, f" is {side}", root, about])
        if "approx" in end.formula(str, notation(style).latex):
            return relation
        return Phrase([relation, " (about ", about, ")"])
    return relation


def _strategies(result: Solution, decimals: int | None) -> tuple[phrases.ShownStrategies, Cell]:
    """The strategies to show. Unless they are optimal, also the most that an agent can lose."""
    if result.exact:
        return _exact_strategies(result), None
    if decimals is None:
        strategies, loss = result.strategies, rational(result.proof.width)
    else:
        strategies, bound = result.rounded_strategies(decimals)
        loss = rational(bound)
    places = len(str((1 / loss).floor())) + 1  # two digits that are not zero
    return strategies, Decimals(Enclosure(loss, loss).widened(places).high, places)


def _case(result: Solution, style: Style, is_first: bool) -> Parts:
    game, values = result.game, _values(result, style.decimals)
    places = _SHOWN_PLACES if style.decimals is None else style.decimals
    strategies, loss = _strategies(result, places)
    rows = []
    shown = (
        strategies if result.exact else phrases.with_places(cast("Strategies", strategies), places)
    )
    agents = game.agents if shown else ()
    for state in game.states:
        profile = shown.get(state, ())
        bounds = [] if result.exact else _bounds(result, state)
        rows.append([state, values[state], *bounds, *map(phrases.strategy_cell, profile)])
    header = ["state", "value", *([] if result.exact else ["at least", "at most"])]
    meaning = phrases.per_step_words(game, game.criterion.quantity)
    owner = "" if game.is_team else f" of {game.agents[0]}"
    subject = f"The {'exact ' if result.exact else ''}{meaning}{owner} under optimal play"
    caption: list[Cell] = [phrases.titled(game, subject) if is_first else subject]
    if not result.exact:
        caption.append(", correctly rounded and with proven bounds")
    if result.relations:
        conditions = [_condition(x, style) for x in chained(result.relations)]
        caption += [", where ", condition_cell(conditions)]
    align = "l" + "r" * (len(header) - 1) + "l" * len(agents)
    if is_first:
        yield phrases.method_comment(result.method)
    yield table_of([*header, *agents], rows, align, Phrase([*caption, "."]))
    if result.proof.equations:
        equations = [[equation] for equation in result.proof.equations]
        yield table_of(["equation"], equations, "l", "The equations for the unknowns.")
    if not result.exact:
        guarantee = "As printed, each guarantees its agent the value to within "
        yield say("The strategies are not known exactly. ", guarantee, loss, ".")
        proved = [value.places for value in values.values() if isinstance(value, Decimals)]
        if min(proved) < (style.decimals or 0):
            yield Advice(f"The bounds prove no more digits; solve with decimals={style.decimals}.")


def document(result: Solution, style: Style) -> Parts:
    require_printable(len(result.game.states), "states")
    cases = [result, *result.others]
    for case in cases:
        yield from _case(case, style, is_first=case is result)
        if result.game.start and (len(result.game.start) > 1 or not result.others):
            yield say("Value from the start: ", _value(case, style.decimals), ".")
    yield from phrases.assumption_parts(result.game, [case.relations for case in cases])
    yield from remarks(result, notation(style).latex)


def sheet(result: Solution, style: Style) -> Table:
    game = result.game
    value = f"value of {game.agents[0]}"
    header = ["state", value, "low", "high", "agent", "action", "probability"]
    if game.free_parameters:
        header.append("condition")
    elif not result.exact:
        header.append("strategy guarantees the value within")
    rows = []
    for case in result, *result.others:
        values = _values(case, style.decimals)
        strategies, loss = _strategies(case, style.decimals)
        holding = [*case.relations, *case.proof.equations]
        last = condition_cell(holding) if holding else loss
        for state in game.states:
            opening = [state, values[state], *_bounds(case, state)]
            if not strategies:
                rows.append([*opening, None, None, None, last])
            for agent, strategy in zip(game.agents, strategies.get(state, ()), strict=False):
                rows += [[*opening, agent, *choice, last] for choice in strategy.items()]
    return table_of(header, [row[: len(header)] for row in rows])


def _unrounded(number: Cell) -> str:
    return Notation().cell(number)


def _q_values(result: Solution, decimals: int | None) -> Iterator[Record]:
    game, stages = result.game, Stages.of(result.game)
    found: Sequence[Sequence[Cell]]
    if result.exact:
        found = result.stage_games()
    elif not game.criterion.has_gain:
        lows, highs = map(stages.matrices, (result.proof.low, result.proof.high))
        found = [
            [_proven(result, low, high, decimals) for low, high in zip(*ends, strict=True)]
            for ends in zip(lows, highs, strict=True)
        ]
    else:
        found = [list(map(_unrounded, row)) for row in stages.matrices(result.proof.potential)]
    for state in range(len(found)):
        for play, value in zip(game.plays(state), found[state], strict=True):
            yield {"state": game.states[state], "play": play, "q": value}


def data(result: Solution, style: Style) -> Record:
    strategies, loss = _strategies(result, style.decimals)
    found: Record = {
        "exact": result.exact,
        "method": result.method,
        "value": _value(result, style.decimals),
        "values": _values(result, style.decimals),
        "bounds": {state: _bounds(result, state) for state in result.game.states},
        "strategies": strategies,
    }
    if result.game.criterion.has_gain and result.proof.potential:
        found["relative_values"] = dict(
            zip(result.game.states, result.proof.potential, strict=True)
        )
    if remark := remarks_as_text(result):
        found["remark"] = remark
    if not result.exact:  # rounding a bound would void it
        found["bounds"] = {s: list(map(_unrounded, ends)) for s, ends in result.bounds.items()}
        found["strategies_guarantee_within"] = loss
        if result.relative_values:
            found["relative_values"] = {s: _unrounded(h) for s, h in result.relative_values.items()}
            found["remark"] = (
                "The relative values and Q-values are the fractions from which the bounds are "
                "proved. Their own digits are not proved."
            )
    found["q_values"] = _q_values(result, style.decimals)
    if result.game.free_parameters:
        found["conditions"] = result.relations
        if result.proof.equations:
            found["equations"] = result.proof.equations
        found["others"] = [data(case, style) for case in result.others]
    return found | phrases.assumption_data(result.game)
