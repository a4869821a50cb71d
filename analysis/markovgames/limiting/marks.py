"""What needs the whole table: Pareto optimality and the least regret."""

from collections.abc import Sequence

import numpy as np
from flint import fmpq

from markovgames.limiting.grid import Indices
from markovgames.limiting.payoff_table import Mask, PayoffTable
from markovgames.limiting.stability import Lines, exactly_best, stable
from markovgames.limiting.views import Player, split


def pareto_optimal(table: PayoffTable, policies: Indices) -> Mask:
    """For each policy: does no other leave nobody worse off and somebody better off?"""
    low = 1 - table.slack
    own = table.estimates[:, policies]
    optimal, undecided = np.zeros(len(policies), bool), np.ones(len(policies), bool)
    pool = _at_least(table, own.min(axis=1, initial=1.0) * low, None)
    for position in np.argsort(-own.sum(axis=0)).tolist():
        if not undecided[position]:
            continue
        rivals = _at_least(table, own[:, position] * low, pool)
        theirs = table.estimates[:, rivals]
        if (winners := _surely_dominates(theirs, own[:, [position]], low)).any():
            best = theirs[:, winners][:, [theirs[:, winners].sum(axis=0).argmax()]]
            undecided &= ~_surely_dominates(best, own, low)
            continue
        ranks = np.array([table.ranks(column, rivals) for column in range(len(own))])
        mine = ranks[:, [np.searchsorted(rivals, policies[position])]]
        equal = (ranks == mine).all(axis=0)
        alike = np.isin(policies, rivals[equal])
        optimal[alike] = not ((ranks >= mine).all(axis=0) & ~equal).any()
        undecided &= ~alike
    return optimal


def _at_least(table: PayoffTable, floors: np.ndarray, pool: Indices | None) -> Indices:
    """The policies, in `pool` or anywhere, whose estimates reach every floor."""
    for column in np.argsort(-floors).tolist():
        values = table.estimates[column]
        floor = floors[column]
        pool = np.flatnonzero(values >= floor) if pool is None else pool[values[pool] >= floor]
    assert pool is not None
    return pool


def _surely_dominates(left: np.ndarray, right: np.ndarray, low: float) -> Mask:
    better = left * low > right
    sure: Mask = (better | (right == 0)).all(axis=0) & better.any(axis=0)
    return sure


def _nearly_least_regret(table: PayoffTable, players: Sequence[Player]) -> Mask:
    spans = [system.scaled_rates.span[own] for system, own in table.payoffs.sources]
    regret, gains = np.zeros(table.grid.size), np.empty(table.grid.size)
    for player in players:
        lines = Lines(table, player, None)
        values = lines.take(table.estimates[lines.column])
        np.subtract(values.max(axis=1, keepdims=True), values, out=lines.take(gains))
        gains *= float(spans[lines.column] / (max(spans) or 1))
        np.maximum(regret, gains, out=regret)
    near: Mask = regret <= regret.min() + 4 * table.slack  # estimates are at most 1
    return near


def least_regret(table: PayoffTable, players: Sequence[Player]) -> int:
    """The first policy at which the largest gain that any player can make is smallest."""
    marked = _nearly_least_regret(table, players)
    candidates = np.flatnonzero(marked)
    exact = [fmpq(0)] * len(candidates)
    for lines, best in exactly_best(table, players, marked):
        action = np.zeros(table.grid.size, np.int32)
        lines.update(action, np.maximum, best.argmax(axis=1, keepdims=True).astype(np.int32))
        _, own, after = lines.shape
        replies = candidates + (action[candidates] - candidates // after % own) * after
        values = table.values(lines.column, np.append(replies, candidates))
        exact = [
            max(r, a - b) for r, a, b in zip(exact, values, values[len(exact) :], strict=False)
        ]
    return int(candidates[exact.index(min(exact))])


def best_reply(table: PayoffTable, player: Player, index: int) -> int:
    """The first best policy on a player's line through `index`. It computes that line alone."""
    _, own, after = split(table.grid, player)
    line = PayoffTable(
        table.payoffs, table.grid.tile_around(index, table.grid.widths(1, player.axes))
    )
    best = int(stable(line, [player]).indices[0])
    return index + (best - index // after % own) * after
