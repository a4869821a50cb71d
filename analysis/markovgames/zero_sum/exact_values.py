"""The algebraic values of a small game without parameters, and its undiscounted values."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations, product

from flint import fmpq, fmpq_poly

from markovgames import limits
from markovgames.algebra.algebraic_numbers import from_root, in_field
from markovgames.algebra.fields import ONE, ZERO, Number, Vector, dot, total
from markovgames.algebra.polynomials import univariate
from markovgames.errors import TooLargeError
from markovgames.execution.progress import pulse, track
from markovgames.games.game import MarkovGame
from markovgames.games.policies import Mixture, Strategy
from markovgames.mdp.best_responses import agent_mdp
from markovgames.mdp.policy_iteration import optimum
from markovgames.normal_form.matrix_games import Optimal, equalising, rows_of
from markovgames.zero_sum.stages import Bracket, Stages
from markovgames.zero_sum.table_roots import Pencil, TableRoot
from markovgames.zero_sum.value_table import (
    Start,
    Table,
    choosing_states,
    discounted_tables,
    gain_table,
    patient_tables,
    pure_policies,
    require_small,
)


def sought_starts(game: MarkovGame, stages: Stages) -> list[Start]:
    """Each state that is not absorbing, and then the game's start if that is not one state."""
    states = range(len(game.states))
    starts: list[Start] = [{s: ONE} for s in states if not stages.is_absorbing(s)]
    return [*starts, game.start] if game.start and len(game.start) > 1 else starts


def only_values(game: MarkovGame, stages: Stages, found: Sequence[Number]) -> Bracket:
    """The values of all states, given those of the `sought_starts`."""
    remaining = iter(found)
    values = [
        stages.absorbed_value(state) if stages.is_absorbing(state) else next(remaining)
        for state in range(len(stages.shapes))
    ]
    started = next(((game.start, value) for value in remaining if game.start), None)
    return Bracket([], [], values, values, started)


def _roots(tables: list[Table], advice: str) -> Vector:
    pencils = (Pencil.near_zero(table, advice) for table in tables)
    return [from_root(p.root().value) for p in track(pencils, "Exact values", len(tables))]


def undiscounted_values(game: MarkovGame, advice: str) -> Bracket:
    """The limit of the values per step, as the discount rises to 1."""
    stages = Stages.of(game)
    require_small(stages, advice)
    tables = patient_tables(stages, sought_starts(game, stages))
    return only_values(game, stages, _roots(tables, advice))


def algebraic_solution(game: MarkovGame, advice: str) -> Bracket:
    """For a discounted or irreducible game. Strategies are left out if none are proved optimal."""
    stages, size = Stages.of(game), len(game.states)
    require_small(stages, advice)
    if stages.criterion.has_gain:
        pencil = Pencil.near_zero(gain_table(stages), advice)
        root = pencil.root()
        gains = [from_root(root.value)] * size
        return _verified(game, _marginals(stages, pencil, root)) or Bracket([], [], gains, gains)
    everywhere = dict.fromkeys(range(size), fmpq(1, size))
    whole, *tables = discounted_tables(stages, [everywhere, *sought_starts(game, stages)])
    with suppress(TooLargeError):  # the states one by one may need smaller blocks
        pencil = Pencil.near_zero(whole, advice)
        if found := _verified(game, _marginals(stages, pencil, pencil.root())):
            return found
    found = only_values(game, stages, _roots(tables, advice))
    with suppress(TooLargeError):  # the values have no common field within the limits
        games = zip(stages.matrices(found.low), stages.shapes, found.low, strict=True)
        solved = [
            optimal_block(entries, width, value, lambda slack: slack > 0)
            for entries, (_, width), value in games
        ]
        if all(solved):
            strategies = [[own.row, own.column] for own, _ in filter(None, solved)]
            return found._replace(potential=found.low, strategies=strategies)
    return found


def _marginals(stages: Stages, pencil: Pencil, root: TableRoot) -> Mixture:
    """What the table's optimal strategies play in each state. It is only a guess."""
    mixture: list[list[Strategy]] = [[{0: ONE}, {0: ONE}] for _ in stages.shapes]
    for agent, block in enumerate(root.blocks):
        policies = pure_policies(stages.shapes, agent)
        weights = {
            policies[index]: in_field(root.value, fmpq_poly(univariate(weight, 1)))
            for index, weight in pencil.guarantee(block, agent).weights.items()
        }
        scale = total(weights.values())
        for place, state in enumerate(choosing_states(stages.shapes)):
            sums = {
                action: total(w for policy, w in weights.items() if policy[place] == action)
                for action in range(stages.shapes[state][agent])
            }
            mixture[state][agent] = {a: w / scale for a, w in sums.items() if w != 0}
    return mixture


def _verified(game: MarkovGame, mixture: Mixture) -> Bracket | None:
    """The solution, if each strategy secures exactly what the other concedes, in every state."""
    stages = Stages.of(game)
    first = [min(own) for own, _ in mixture]
    best = optimum(agent_mdp(game, mixture, 0), 0, game.criterion, first)
    origin = best.potential[0] if game.criterion.has_gain else ZERO
    found = stages.bracket([value - origin for value in best.potential], mixture)
    return found if found.width == 0 else None


def _blocks(height: int, width: int) -> Iterator[tuple[tuple[int, ...], tuple[int, ...]]]:
    for size in range(1, min(height, width) + 1):
        yield from product(combinations(range(height), size), combinations(range(width), size))


def optimal_block(
    entries: Sequence[Number],
    width: int,
    value: Number | None,
    is_positive: Callable[[Number], bool],
    sample: Sequence[Number] | None = None,
) -> tuple[Optimal, Vector] | None:
    """Optimal strategies of a matrix game, and the positive slacks that show it.

    A block is passed over unless it is worth `value`, if that is known.

    For a game of formulas, `sample` has the entries and then the value at one point. A block that
    is not optimal there is passed over, which is far quicker than solving it in formulas.
    """
    matrix = rows_of(entries, width)
    if math.comb(len(matrix) + width, width) > limits.SQUARE_BLOCKS:
        return None
    for rows, columns in _blocks(len(matrix), width):
        pulse()
        if sample:
            tried = _equalised(rows_of(sample[:-1], width), rows, columns, sample[-1])
            if tried is None or any(slack < 0 for slack in tried[1]):
                continue
        found = _equalised(matrix, rows, columns, value)
        if found and all(map(is_positive, found[1])):
            return found
    return None


def _equalised(
    matrix: list[Sequence[Number]],
    rows: Sequence[int],
    columns: Sequence[int],
    value: Number | None,
) -> tuple[Optimal, Vector] | None:
    """The strategies that equalise a block, with those of their slacks that are not 0.

    None if there are none, or if `value` is given and the block has another.
    """
    found = equalising([matrix[i][j] for i in rows for j in columns], rows, columns)
    if found is None or (value is not None and found.value != value):
        return None
    value, x, y = found
    slacks = [*x.values(), *y.values()]
    slacks += [value - dot(y.values(), [row[j] for j in y]) for row in matrix]
    slacks += [
        dot(x.values(), [column[i] for i in x]) - value for column in zip(*matrix, strict=True)
    ]
    return found, [slack for slack in slacks if slack != 0]
