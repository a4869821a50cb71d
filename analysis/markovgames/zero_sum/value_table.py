"""A state's value as the root of one matrix game over pure policies (Attia and Oliu-Barton).

Under pure stationary policies i and j the value is a quotient N / D of determinants. The game's
value is the one z at which the matrix game N - z D is worth 0. docs/methods/exact-values.md has
the argument.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import product
from typing import TypeAlias

from flint import fmpz_mpoly

from markovgames import limits
from markovgames.algebra.fields import ONE, ZERO, Number, total
from markovgames.algebra.parameters import Parameter
from markovgames.algebra.polynomials import ring
from markovgames.algebra.rational_functions import cleared, variable
from markovgames.execution.progress import pulse, track
from markovgames.games.outcomes import Outcome
from markovgames.zero_sum.stages import Stages

PLANE = ring(2)  # polynomials in a parameter t and a value z
T, Z = PLANE.gens()
Table: TypeAlias = list[list[fmpz_mpoly]]  # N - z D, with a row per policy of the first agent
Start: TypeAlias = Mapping[int, Number]

REWARD, UNIT = -1, -2  # the two right-hand sides of an equation; N is of one, D of the other
Equation: TypeAlias = dict[int, Number]  # the coefficient of each state's unknown, and those sides
Shapes: TypeAlias = Sequence[tuple[int, ...]]
_LINE = (Parameter("t"),)


def require_small(stages: Stages, advice: str) -> None:
    moving = [state for state in range(len(stages.shapes)) if not stages.is_absorbing(state)]
    policies = math.prod(len(stages.outcomes[state]) for state in moving[:1000])
    if len(moving) <= 1000:
        what = "pure policies in a game whose value is sought exactly"
        limits.require_within(policies, limits.EXACT_VALUE_POLICIES, what, advice)
    what = "states that are not absorbing, in a game whose value is sought exactly,"
    limits.require_within(len(moving), limits.MOVING_STATES, what, advice)


def choosing_states(shapes: Shapes) -> list[int]:
    return [state for state, shape in enumerate(shapes) if math.prod(shape) > 1]


def pure_policies(shapes: Shapes, agent: int) -> list[tuple[int, ...]]:
    """An agent's actions in the `choosing_states`, in the order of a table's rows or columns."""
    return list(product(*(range(shapes[state][agent]) for state in choosing_states(shapes))))


def discounted_tables(stages: Stages, starts: Sequence[Start]) -> list[Table]:
    """One table per start, for the discounted sum. t is the game's parameter, if it has one."""
    weight = stages.criterion.weight

    def equation(state: int, outcome: Outcome) -> Equation:
        unit = 1 - weight * total(outcome.to.values())  # the reward that is worth 1 everywhere
        return _equation(state, outcome.to, weight, outcome.reward[0], unit)

    rows = [[equation(s, outcome) for outcome in row] for s, row in enumerate(stages.outcomes)]
    return _tables(stages, rows, starts)


def patient_tables(stages: Stages, starts: Sequence[Start]) -> list[Table]:
    """One table per start, for the value per step at the discount 1 - t."""
    weight = 1 - variable(0, _LINE)
    rows = [
        [_equation(state, outcome.to, weight, outcome.reward[0], ONE) for outcome in row]
        for state, row in enumerate(stages.outcomes)
    ]
    return _tables(stages, rows, starts)


def gain_table(stages: Stages) -> Table:
    """For an irreducible game: the reward over the time of a cycle from state 0 back to it."""

    def equation(state: int, outcome: Outcome) -> Equation:
        onward = {target: chance for target, chance in outcome.to.items() if target}
        return _equation(state, onward, ONE, outcome.reward[0], ONE)

    rows = [[equation(s, outcome) for outcome in row] for s, row in enumerate(stages.outcomes)]
    return _tables(stages, rows, [{0: ONE}])[0]


def _equation(state: int, to: Start, weight: Number, reward: Number, unit: Number) -> Equation:
    equation = {target: -weight * chance for target, chance in to.items()}
    equation[state] = 1 + equation.get(state, ZERO)
    return equation | {REWARD: reward, UNIT: unit}


def _tables(stages: Stages, rows: list[list[Equation]], starts: Sequence[Start]) -> list[Table]:
    borders = [{state: -chance for state, chance in start.items()} for start in starts]
    return bordered_tables(stages.shapes, rows, borders)


def bordered_tables(
    shapes: Shapes, rows: list[list[Equation]], last_rows: Sequence[Equation]
) -> list[Table]:
    """For each last row, the determinants that it gives with one equation of every state.

    `rows` has a state's equations in the order of its joint actions, and is used up.
    """
    choosing, borders = choosing_states(shapes), [[row] for row in last_rows]
    _eliminate_choiceless(rows, borders)
    columns = [*choosing, REWARD, UNIT]
    groups = [_polynomials(group, columns) for group in [*(rows[s] for s in choosing), *borders]]
    leaves = _determinants(groups, len(choosing), PLANE.constant(1))
    plays = product(*(product(*map(range, shapes[state])) for state in choosing))
    count = math.prod(len(rows[state]) for state in choosing)
    entries = {
        (tuple(i for i, _ in play), tuple(j for _, j in play)): leaf
        for play, leaf in zip(plays, track(leaves, "The table of values", count), strict=True)
    }
    ours, theirs = pure_policies(shapes, 0), pure_policies(shapes, 1)
    tables = []
    for index in range(len(borders)):
        common = reduce(fmpz_mpoly.gcd, (leaf[index] for leaf in entries.values()))
        if common.degrees()[1]:  # every pair of policies earns the same
            common = common.gcd(common.derivative(1))
        tables.append([[entries[i, j][index] / common for j in theirs] for i in ours])
    return tables


def _eliminate_choiceless(rows: list[list[Equation]], borders: list[list[Equation]]) -> None:
    """Substitute for the states without a choice, which scales all determinants alike."""
    moving = {
        state: row
        for state, row in enumerate(rows)
        if len(row) > 1 or row[0].keys() - {state, REWARD, UNIT}
    }
    absorbing = [state for state in range(len(rows)) if state not in moving]
    for state in [*absorbing, *(s for s, row in moving.items() if len(row) == 1)]:
        pulse()
        moving.pop(state, None)
        (pivot,) = rows[state]
        diagonal = pivot.pop(state)
        for group in (*moving.values(), *borders):
            for equation in group:
                if state in equation:
                    factor = equation.pop(state) / diagonal
                    for column, entry in pivot.items():
                        equation[column] = equation.get(column, ZERO) - factor * entry


def in_plane(polynomial: fmpz_mpoly) -> fmpz_mpoly:
    """A polynomial in one parameter, as one in t."""
    return polynomial.compose(T, ctx=PLANE)


def _polynomials(group: list[Equation], columns: list[int]) -> Table:
    """All the equations of a state get the same factor, so that mixing them still makes sense."""
    tops, _ = cleared([equation.get(c, ZERO) for equation in group for c in columns], _LINE)
    flat = list(map(in_plane, tops))
    return [flat[first : first + len(columns)] for first in range(0, len(flat), len(columns))]


def _determinants(
    groups: list[Table], states: int, previous: fmpz_mpoly
) -> Iterator[list[fmpz_mpoly]]:
    """N - z D of each start, for each choice of one row per state, by Bareiss's elimination."""
    if not states:
        yield [reward - Z * unit for ((reward, unit),) in groups]
        return
    for diagonal, *pivot in groups[0]:
        rest = [
            [
                [(a * diagonal - lead * b) / previous for a, b in zip(row, pivot, strict=True)]
                for lead, *row in group
            ]
            for group in groups[1:]
        ]
        yield from _determinants(rest, states - 1, diagonal)
