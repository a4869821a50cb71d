"""The payoffs of a box of policies: estimated in floats, and ordered exactly where it matters."""

from __future__ import annotations

from functools import cache, cached_property
from itertools import islice, repeat

import numpy as np
from flint import fmpq, fmpz
from numpy.typing import NDArray

from markovgames.algebra.fields import Number
from markovgames.algebra.rational_functions import ratio
from markovgames.chains.evaluation import pure_payoffs
from markovgames.execution.progress import pulse
from markovgames.games.game import MarkovGame
from markovgames.games.near_limits import per_step
from markovgames.limiting.block_payoffs import (
    EXACT_BLOCK,
    Ratios,
    as_ratios,
    estimate,
    exact_block,
    limit_ratios,
    residues,
)
from markovgames.limiting.elimination_rows import PayoffSystem, payoff_system
from markovgames.limiting.grid import Grid, Indices

Mask = NDArray[np.bool_]

# Rough costs, in units of one policy of an exact block. They choose a method, never an answer.
SOLVE_COST = 100
RESIDUE_COST = 1 / 100
_PAIRS_AT_ONCE = 2**15  # so that their arrays stay in the processor's cache


class Payoffs:
    """A game's systems. Agents with the same payoff share a column."""

    def __init__(self, game: MarkovGame) -> None:
        self.game = game
        self.systems = [payoff_system(game, *group) for group in game.owners_by_criterion.items()]
        self.owners = [agent for agents in game.owners_by_criterion.values() for agent in agents]
        self.sources = [(system, c) for system in self.systems for c in range(system.payoffs)]
        self.column_of = [self.owners.index(owner) for owner in game.payoff_owners]

    def block(self, grid: Grid) -> list[Ratios]:
        """Every column, exactly, for a small box."""
        return [column for system in self.systems for column in exact_block(system, grid)]

    def shown(self, columns: list[Ratios]) -> list[Ratios]:
        """The columns as results give them: near a limit, their limits."""
        game = self.game
        if not game.approach:
            return columns
        scales = (per_step(game, owner) for owner in self.owners)
        return list(map(limit_ratios, columns, repeat(game.parameters), scales))

    def numbers(self, columns: list[Ratios]) -> list[list[Number]]:
        """Reduced, with one list per policy and one number per agent."""
        parameters = self.game.parameters
        reduced = [map(ratio, *column, repeat(parameters)) for column in self.shown(columns)]
        return [[row[c] for c in self.column_of] for row in zip(*reduced, strict=True)]


class PayoffTable:
    def __init__(self, payoffs: Payoffs, grid: Grid) -> None:
        self.payoffs, self.grid = payoffs, grid
        self.slack = max(system.slack for system in payoffs.systems)
        self._last: tuple[slice, list[Ratios]] | None = None

    @cached_property
    def estimates(self) -> NDArray[np.float64]:
        """[column, policy], in [0, 1]."""
        table, first = np.empty((len(self.payoffs.owners), self.grid.size)), 0
        for system in self.payoffs.systems:
            estimate(system, self.grid, table[first : first + system.payoffs])
            first += system.payoffs
        return table

    def exact(self, indices: Indices) -> list[Ratios]:
        """Every column at some policies, given in increasing order."""
        found = np.empty((len(self.payoffs.owners), 2, len(indices)), object)
        widths = self.grid.widths(EXACT_BLOCK)
        done = 0
        while done < len(indices):
            pulse()
            first = int(self.grid.corners(indices[done : done + 1], widths)[0])
            tile = self.grid.tile_around(first, widths)
            stop = int(np.searchsorted(indices, first + tile.size))
            place = slice(first, first + tile.size)
            columns = self._within(place, tile, indices[done:stop] - first)
            for target, column in zip(found, columns, strict=True):
                target[0, done:stop], target[1, done:stop] = column
            done = stop
        return [Ratios(*column) for column in found]

    def _within(self, place: slice, tile: Grid, wanted: Indices) -> list[Ratios]:
        if self._last is None or self._last[0] != place:
            if len(wanted) * SOLVE_COST < tile.size:
                game = self.payoffs.game
                rows = [pure_payoffs(game, tile.joints(index)) for index in wanted.tolist()]
                return [as_ratios([row[k] for row in rows], ()) for k in self.payoffs.owners]
            self._last = place, self.payoffs.block(tile)
        return [Ratios(tops[wanted], bottoms[wanted]) for tops, bottoms in self._last[1]]

    def values(self, column: int, indices: Indices) -> list[fmpq]:
        """One column at any policies."""
        distinct, inverse = np.unique(indices, return_inverse=True)
        numbers = list(map(fmpq, *self.exact(distinct)[column]))
        return [numbers[position] for position in inverse.tolist()]

    def close_means_tied(self, column: int) -> bool:
        """Whether estimates that are too close to order belong to equal payoffs."""
        system, place = self.payoffs.sources[column]
        return system.height(place, 4 * self.slack) == 0

    def ranks(self, column: int, indices: Indices) -> Indices:
        """Non-negative integers that compare exactly as the payoffs of these policies do."""
        if not self.estimates[column, indices].any():
            return np.zeros_like(indices)
        indices = self._representatives(column, indices)
        lookup = np.zeros(self.grid.size, np.int64)
        marked = np.zeros(self.grid.size, bool)
        marked[indices] = True
        distinct = np.flatnonzero(marked)
        distinct = distinct[np.argsort(self.estimates[column, distinct])]
        lookup[distinct] = self._sorted_ranks(column, distinct)
        return lookup[indices]

    def _representatives(self, column: int, indices: Indices) -> Indices:
        """Replace each joint action by the first that has the same transitions and reward."""
        system, place = self.payoffs.sources[column]
        replaced = indices
        for state, (joints, offsets) in self.grid.by_state.items():
            pulse()
            firsts = system.twins(place, system.firsts[state] + joints)
            if len(set(firsts)) < len(firsts):
                shift = np.zeros(joints.max() + 1, np.int64)
                shift[joints] = offsets[firsts] - offsets
                replaced = replaced + shift[self.grid.joints_at(indices, state)]
        return replaced

    def _sorted_ranks(self, column: int, policies: Indices) -> Indices:
        """Estimates order the clusters; in one, residues prove ties and rationals do the rest."""
        values = self.estimates[column, policies]
        opens = np.append(True, values[1:] * (1 - self.slack) > values[:-1])
        cluster: Indices = np.cumsum(opens) - 1
        if self.close_means_tied(column):
            return cluster
        leader = np.flatnonzero(opens)[cluster]
        doubtful = np.flatnonzero(~opens & (values > 0))
        tied = self._proved_tied(column, policies[doubtful], policies[leader[doubtful]])
        doubtful = doubtful[~tied]
        if not len(doubtful):
            return cluster
        needed = np.union1d(doubtful, leader[doubtful])
        numbers = self.values(column, policies[needed])
        within, rank, last = np.zeros_like(cluster), 0, None
        for position in sorted(range(len(needed)), key=numbers.__getitem__):
            rank, last = rank + (numbers[position] != last), numbers[position]
            within[needed[position]] = rank
        inherited: Indices = within[leader]
        inherited[doubtful] = within[doubtful]
        return cluster * (rank + 1) + inherited

    def _proved_tied(self, column: int, left: Indices, right: Indices) -> Mask:
        """Where two payoffs agree modulo primes whose product is beyond `height`."""
        system, place = self.payoffs.sources[column]
        pairs, size = len(left), self.grid.size
        if pairs and _worth_residues(pairs, size, 4):
            estimates = self.estimates[column]
            # An estimate is off by less than half the slack.
            distance = float(abs(estimates[left] - estimates[right]).max()) + self.slack
            # The product of k such primes is beyond 2**(31 * k - 1), for any k that is worth it.
            passes = system.height(place, distance).bit_length() // 31 + 1
            if _worth_residues(pairs, size, passes):
                return _tied_modulo(system, self.grid, place, left, right, passes)
        return np.zeros(len(left), bool)


def _worth_residues(pairs: int, policies: int, passes: int) -> bool:
    return passes * (policies * RESIDUE_COST + SOLVE_COST) < min(pairs * SOLVE_COST, policies)


def _tied_modulo(
    system: PayoffSystem, grid: Grid, column: int, left: Indices, right: Indices, passes: int
) -> Mask:
    tied = np.ones(len(left), bool)
    for prime in _primes(passes):
        pulse()
        times, rewards = residues(system, grid, column, prime, passes)
        for start in range(0, len(left), _PAIRS_AT_ONCE):
            part = slice(start, start + _PAIRS_AT_ONCE)
            t1, t2 = (times.take(side[part]).astype(np.int64) for side in (left, right))
            gap = rewards.take(left[part]) * t2 - rewards.take(right[part]) * t1
            # Where a pivot is a multiple of the prime, the pair is (0, 0) and proves nothing.
            is_telling = (t1 != 0) & (t1 != prime) & (t2 != 0) & (t2 != prime)
            tied[part] &= (gap // prime * prime == gap) & is_telling
        if not tied.any():
            break
    return tied


@cache
def _primes(wanted: int) -> list[int]:
    """The largest primes below 2**31."""
    return list(islice((n for n in range(2**31 - 1, 2, -2) if fmpz(n).is_prime()), wanted))
