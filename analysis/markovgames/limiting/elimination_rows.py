"""A game as the rows that the elimination starts from, in each number type that it uses."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from markovgames.algebra.communicating_classes import recurrent_classes
from markovgames.algebra.fields import ONE, ZERO, Number, signs, total
from markovgames.algebra.m_matrices import fixed_point, restricted
from markovgames.algebra.parameters import Parameters
from markovgames.algebra.rational_functions import cleared, quotient
from markovgames.chains.ergodicity import Supports
from markovgames.games.criteria.criterion import Criterion
from markovgames.games.criteria.total_reward import TotalReward
from markovgames.games.game import MarkovGame
from markovgames.games.outcomes import Outcome
from markovgames.limiting.elimination import Nodes
from markovgames.limiting.grid import Grid, Indices

_FEW_FIXED = 8  # more states without a choice than this are removed by one linear solve
_SAFE_BITS = 900  # floats stay between 2**-1000 and 2**1000 if the inputs span no more
_ONLY = np.zeros(1, np.int64)


class _Row(NamedTuple):
    weights: Mapping[int, Number]
    tail: list[Number]  # time, then each reward


class ScaledRates(NamedTuple):
    """Each row's reward per time, as low[c] + span[c] * units[row, c] with units in [0, 1]."""

    units: Nodes
    low: list[fmpq]
    span: list[fmpq]


class Arrangement(NamedTuple):
    """Which rows and columns make up one box of policies, in the order of elimination."""

    rows: Indices
    columns: list[int]
    counts: list[int]
    offsets: list[Indices]

    def root(self, matrix: Nodes) -> Nodes:
        return matrix[self.rows][:, self.columns[: matrix.shape[1]], None]


@dataclass(frozen=True, eq=False)
class PayoffSystem:
    """`rows` stacks the joint actions of `states`, with the columns of `elimination`."""

    game: MarkovGame
    states: list[int]
    anchor: int | None
    payoffs: int
    rows: Nodes

    @cached_property
    def firsts(self) -> dict[int, int]:
        """The first row of each state."""
        ends = np.cumsum([0, *[len(self.game.outcomes[state]) for state in self.states]])
        return dict(zip(self.states, ends.tolist(), strict=False))

    @property
    def time(self) -> int:
        """The column of time."""
        return len(self.states) + (self.anchor is None)

    def rows_of(self, state: int) -> slice:
        return slice(self.firsts[state], self.firsts[state] + len(self.game.outcomes[state]))

    def arranged(self, grid: Grid) -> Arrangement:
        """States with few choices go first, where their work is shared the most."""
        boxes = [grid.by_state.get(state, (_ONLY, _ONLY)) for state in self.states]
        order = sorted(
            range(len(boxes)), key=lambda i: (self.states[i] == self.anchor, len(boxes[i][0]))
        )
        rows = [self.firsts[self.states[i]] + boxes[i][0] for i in order]
        start = [] if self.anchor is not None else [np.array([len(self.rows) - 1])]
        columns = order + list(range(len(order), self.rows.shape[1]))
        offsets = [boxes[i][1] for i in order]
        return Arrangement(np.concatenate(rows + start), columns, list(map(len, rows)), offsets)

    @cached_property
    def integers(self) -> Nodes:
        """The rows over Python's integers, or polynomials. Every scale is positive."""
        parameters, time = self.game.parameters, self.time
        weights, tails = [], []
        for row in self.rows.tolist():
            numerators, scale = cleared_positively(row[:time], parameters)
            weights.append(numerators)
            factor = quotient(scale, scale**0, parameters) if parameters else scale
            tails += [entry * factor for entry in row[time:]]
        tails = cleared_positively(tails, parameters)[0]
        width = len(tails) // len(weights)
        flat = [x for i, w in enumerate(weights) for x in w + tails[i * width : (i + 1) * width]]
        entries = flat if parameters else map(int, flat)
        return np.fromiter(entries, object, len(flat)).reshape(self.rows.shape)

    @cached_property
    def scaled_rates(self) -> ScaledRates:
        tails = self.rows[: len(self.rows) - (self.anchor is None), self.time :]
        rates = tails[:, 1 : 1 + self.payoffs] / tails[:, :1]
        low = rates.min(axis=0)
        span = rates.max(axis=0) - low
        return ScaledRates((rates - low) / [x or ONE for x in span], low.tolist(), span.tolist())

    @cached_property
    def floats(self) -> Nodes | None:
        """The rows, scaled so that payoffs lie in [0, 1]; None if they may underflow."""
        units, time = self.scaled_rates.units, self.time
        last = len(units)
        times = self.rows[:last, time : time + 1] / self.rows[:last, time].max()
        scaled = self.rows.copy()
        scaled[:last, time : time + 1] = times
        scaled[:last, time + 1 : time + 1 + self.payoffs] = units * times
        rows, nonzero = scaled.astype(np.float64), scaled.astype(bool)
        # An entry is at least the probability of a path that leaves each state once at most,
        # times the smallest time or reward.
        floor = np.where(nonzero, rows, 1.0)
        cuts = [*self.firsts.values(), *range(last, len(rows))]
        least = np.append(np.minimum.reduceat(floor[:, :time].min(1), cuts), floor[:, time:].min())
        safe = least.all() and -np.log2(least).sum() <= _SAFE_BITS
        return rows if safe else None

    @property
    def slack(self) -> float:
        """If x * (1 - slack) > y for two estimates, the first payoff is the greater.

        docs/methods.md derives the bound.
        """
        roundings = sum((2 * m + 2) * (m + 6) for m in range(len(self.states) + 2))
        return (2 * roundings + 8) * 2.0**-53 * 1.01

    def twins(self, column: int, rows: Indices) -> list[int]:
        """For each of `rows`, the position of the first with the same transitions and reward."""
        relevant = self.integers[rows][:, [*range(self.time + 1), self.time + 1 + column]]
        first: dict[tuple[int, ...], int] = {}
        return [first.setdefault(tuple(row), i) for i, row in enumerate(relevant.tolist())]

    @cached_property
    def denominator(self) -> int:
        """A bound on the denominator of any payoff in lowest terms. docs/chains.md derives it."""
        size, totals = len(self.states), self.integers[:, : self.time].sum(axis=1)
        forests = math.prod(totals[self.rows_of(state)].max() for state in self.states)
        times = self.integers[:, self.time]
        unit = math.gcd(*times)
        longest = (-(-times // (unit * totals))).max()
        if self.anchor is not None:
            return int(unit * forests * size * longest)
        if forests == 1:  # no move is left to chance, so each starting state leads to one class
            classes = min(size, int(np.count_nonzero(self.integers[-1, : self.time])))
        else:
            classes = size
        # The product of the classes' sizes is largest if they are as even as can be.
        splits = ((count, *divmod(size, count)) for count in range(1, classes + 1))
        sizes = max((each + 1) ** more * each ** (count - more) for count, each, more in splits)
        return int(totals[-1] * unit * forests * sizes * longest**classes)

    def height(self, column: int, distance: float) -> int:
        """A bound on |ad - bc|, if the payoffs a/b and c/d are in lowest terms and close.

        Scaled into [0, 1], they are at most `distance` apart. If the bound is 0, they are equal.
        """
        apart = self.scaled_rates.span[column] * fmpq(*distance.as_integer_ratio())
        return int((self.denominator**2 * apart).floor())


def cleared_positively(values: Sequence[Number], parameters: Parameters) -> tuple[list[Any], Any]:
    """As `cleared`, but with a denominator that is positive wherever it is not zero."""
    numerators, scale = cleared(values, parameters)
    if not parameters or scale.is_constant():
        return numerators, scale
    taken = signs(quotient(scale, scale**0, parameters)).possible
    factor = 1 if -1 not in taken else -1 if 1 not in taken else scale
    return [entry * factor for entry in numerators], scale * factor


def payoff_system(game: MarkovGame, criterion: Criterion, agents: list[int]) -> PayoffSystem:
    """The system whose columns are the payoffs of some agents that share a criterion."""
    return build_system(game, lambda _, step: [step.reward[k] for k in agents], criterion)


def build_system(
    game: MarkovGame, rewards: Callable[[int, Outcome], list[Number]], criterion: Criterion
) -> PayoffSystem:
    """The system whose payoffs are those that the criterion makes of `rewards`.

    With a discount, play passes through an extra state with probability 1 - discount, and restarts
    from it. Only that state takes time, so a payoff is the discounted value from the start.
    """
    size, discount = len(game.states), criterion.weight
    payoffs = len(rewards(0, game.outcomes[0][0]))
    restart = game.start or dict.fromkeys(range(size), fmpq(1, size))
    # The filters need every step to take time, so a total reward spreads that of the extra state.
    share = None
    if isinstance(criterion, TotalReward) and not game.parameters:
        share = criterion.shares_of_play(restart)

    def row(state: int, step: Outcome) -> _Row:
        if criterion.has_gain:
            return _Row(step.to, [ONE, *rewards(state, step)])
        weights = {target: discount * chance for target, chance in step.to.items() if discount}
        time = share(state, step) if share else ZERO
        return _Row({**weights, size: 1 - total(weights.values())}, [time, *rewards(state, step)])

    rows = [[row(state, step) for step in steps] for state, steps in enumerate(game.outcomes)]
    start = []
    if criterion.has_gain:
        anchor = Supports(game).anchor()
    else:
        anchor = max(restart, key=lambda state: (len(rows[state]), state))
        rows.append([_Row(restart, [ZERO if share else ONE, *[ZERO] * payoffs])])
    if anchor is None:
        start = [_Row(restart, [ZERO] * (1 + payoffs))]
    kept = _kept(game, anchor)
    dense = _censored(rows, kept, start)
    if anchor is None:
        dense = [[*r[: len(kept)], ZERO, *r[len(kept) :], *[ZERO] * payoffs] for r in dense]
    flat = [entry for line in dense for entry in line]
    matrix = np.fromiter(flat, object, len(flat)).reshape(len(dense), -1)
    return PayoffSystem(game, kept, anchor, payoffs, matrix)


def _kept(game: MarkovGame, anchor: int | None) -> list[int]:
    """The states to eliminate in the tree: enough that every other state reaches one."""
    if len(game.states) - len(game.action_states) <= _FEW_FIXED:
        return list(range(len(game.states)))
    if anchor is not None:
        return sorted({anchor, *game.action_states})
    stopped = [row[0].to if len(row) == 1 else {} for row in game.outcomes]
    return [members[0] for members in recurrent_classes(stopped)]


def _censored(rows: list[list[_Row]], kept: list[int], start: list[_Row]) -> list[list[Number]]:
    """Dense rows for the game as seen in the `kept` states alone."""
    removed = sorted(set(range(len(rows))) - set(kept))

    def direct(row: _Row) -> list[Number]:
        return [row.weights.get(state, ZERO) for state in kept] + row.tail

    inner = restricted([choices[0].weights for choices in rows], removed)
    onward = fixed_point(inner, [direct(rows[state][0]) for state in removed]).values()
    dense = []
    for row in [row for state in kept for row in rows[state]] + start:
        line = direct(row)
        for state, rest in zip(removed, onward, strict=True):
            if weight := row.weights.get(state):
                line = [a + weight * b for a, b in zip(line, rest, strict=True)]
        dense.append(line)
    return dense
