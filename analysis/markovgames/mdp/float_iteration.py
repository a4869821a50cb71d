"""Policy iteration with inexact evaluations, in floating point. It proposes, and proves nothing.

Where play mixes quickly, plain sweeps evaluate a policy, since an error that is the same in all
states does no harm. Where they crawl, a preconditioned Krylov method takes over, and Gauss-Seidel
sweeps carry values across the game between evaluations.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from markovgames.algebra.array_types import Floats, Integers
from markovgames.chains.float_evaluation import float_potential
from markovgames.execution.progress import pulse, track
from markovgames.games.float_form import UNIT
from markovgames.mdp import krylov_kernels, sweep_kernels
from markovgames.mdp.sparse_rows import Rows, Threads

_WINDOW = 5  # sweeps over which their rate is measured
_SLOW_RATE = 0.8  # per sweep
_NEARLY_ONE = 1 - 1e-9  # stands in for the weight 1 in a linear system
_FIRST_STEPS, _MOST_STEPS = 8, 512  # of the Krylov method, in one evaluation
_ENDING_STEPS = 100  # the same for total reward
_PATIENCE = 200  # rounds that may pass without a smaller residual
LARGEST = 1e100  # no potential is larger


def rounding_noise(values: Floats) -> float:
    """The residual below which floats of this size cannot be told apart."""
    return 16 * UNIT * float(max(values.max(), -values.min()))


def _by_factors(chain: Rows, side: Floats, weight: float) -> Floats | None:
    sources = np.repeat(np.arange(len(side)), chain.lengths())
    moves = sources, chain.targets.astype(np.int64), weight * chain.chances
    return float_potential(moves, side, False)


@dataclass
class Evaluator:
    """Solves the chains of one game, and remembers which method suits them."""

    weight: float
    can_end: bool
    threads: Threads
    is_slow: bool = False
    steps: int = _FIRST_STEPS
    _room: tuple[tuple[Any, ...], Floats] | None = None
    _room_entries: int = 0

    def ends(self, ranges: Sequence[Sequence[float]]) -> tuple[float, float]:
        """The range of a residual. The end of the game counts as a state, whose residual is 0."""
        least, most = min(part[0] for part in ranges), max(part[1] for part in ranges)
        return (min(least, 0.0), max(most, 0.0)) if self.can_end else (least, most)

    def correction(self, chain: Rows, residual: Floats, span: float, goal: float) -> Floats:
        """A change of the potential that brings the span of a chain's residual towards `goal`."""
        if not self.is_slow:
            return self._by_sweeps(chain, residual, span, goal)
        if self.weight < 1:
            return self._by_krylov(chain, residual, self.weight, goal / span)
        change = self._by_krylov(chain, residual - np.median(residual), _NEARLY_ONE, goal / span)
        return change - float(np.median(change))

    def until_the_end(self, chain: Rows, side: Floats, reduction: float) -> Floats:
        """The total of `side` in a chain that ends. Factors take over if iteration is slow."""
        if not self.is_slow:
            self.steps = _ENDING_STEPS
            found = self._by_krylov(chain, side, 1.0, reduction)
            left = side + chain.matrix(len(side)) @ found - found
            if np.abs(left).max() <= max(10 * reduction, 1e-3) * np.abs(side).max():
                return found
            self.is_slow = True
        if (solved := _by_factors(chain, side, 1.0)) is None:
            raise OverflowError
        return solved

    def _by_sweeps(self, chain: Rows, residual: Floats, span: float, goal: float) -> Floats:
        change, image, spans = residual.copy(), np.empty_like(residual), [span]
        while spans[-1] > goal and not self.is_slow:
            arguments = chain, residual, self.weight, change, image
            ranges = self.threads.sweep(len(chain.chances), sweep_kernels.chain_sweep, *arguments)
            least, most = self.ends(ranges)
            change, image = image, change
            spans.append(most - least)
            if len(spans) > _WINDOW and spans[-1] > spans[-1 - _WINDOW] * _SLOW_RATE**_WINDOW:
                if spans[-1] <= rounding_noise(change):
                    break
                self.is_slow = True
        return change

    def _room_for(self, chain: Rows) -> tuple[tuple[Any, ...], Floats]:
        """Factors and vectors are reused, since touching new memory costs as much as a step."""
        size, entries = len(chain.starts) - 1, len(chain.chances)
        if self._room is None or entries > self._room_entries:
            self._room_entries = entries + entries // 8
            self._room = krylov_kernels.empty_factors(size, self._room_entries), np.empty((7, size))
        return self._room

    def _by_krylov(self, chain: Rows, side: Floats, weight: float, reduction: float) -> Floats:
        factors, vectors = self._room_for(chain)
        krylov_kernels.factorise(chain, weight, factors)
        lower, upper, inverses, _ = factors
        found, residual, direction, shadow, moved, _, spare = vectors
        krylov_kernels.substitute(lower, side * inverses, found, False)
        if not (scale := float(np.abs(found).max())):
            return np.zeros(len(side))
        found /= scale
        krylov_kernels.multiply(factors, found, moved, spare, found)
        direction[:] = shadow[:] = np.subtract(found, moved, out=residual)
        best: Floats = found.copy()
        least = float(np.abs(residual).max())
        rho, first = float(np.square(residual).sum()), least
        reduction = max(reduction * min(1.0, float(np.abs(side).max()) / scale), 1e-14)
        for _ in range(self.steps):
            if least <= reduction:
                break
            pulse()
            rho, largest = krylov_kernels.bicgstab_step(factors, vectors, rho)
            if math.isnan(largest):
                break
            if largest < least:
                best[:], least = found, largest
        has_failed = self.steps == _MOST_STEPS and least > max(reduction, first / 100)
        if has_failed and (solved := _by_factors(chain, side, weight)) is not None:
            return solved
        krylov_kernels.substitute(upper, best, best, True)
        best *= scale
        return best

    def try_harder(self) -> None:
        self.steps = min(2 * self.steps, _MOST_STEPS)


class Progress:
    """Decides when an iteration has gone as far as it should, or can."""

    def __init__(self, goal: float) -> None:
        self.goal, self.least, self.stalls = goal, math.inf, 0
        self.best: Floats | None = None

    def is_over(self, values: Floats, span: float, patience: int = _PATIENCE) -> bool:
        noise = rounding_noise(values)
        if not (math.isfinite(span) and noise < 16 * UNIT * LARGEST):
            return True
        self.stalls = 0 if span < self.least * 0.999 else self.stalls + 1
        if span < self.least:
            self.least, self.best = span, values.copy()
        is_stuck = self.stalls > (2 if span < 100 * noise else patience)
        return is_stuck or span <= max(self.goal, noise)


def chain_of(rows: Rows, lengths: Integers, chosen: Integers, threads: Threads) -> Rows:
    if len(lengths) == len(chosen):
        return rows
    starts = np.zeros(len(chosen) + 1, np.int64)
    np.cumsum(lengths[chosen], out=starts[1:])
    chain = Rows.of(starts, np.empty(starts[-1], np.int32), np.empty(starts[-1]))
    threads.sweep(len(chain.chances), sweep_kernels.copy_rows, rows, chosen, chain)
    return chain


def near_optimum(
    first: Integers, rows: Rows, rewards: Floats, evaluator: Evaluator, goal: float
) -> Floats:
    """A potential whose residual has a span of at most `goal`, or else the best that was found."""
    size, weight, threads = len(first) - 1, evaluator.weight, evaluator.threads
    values, residual, chosen = np.zeros(size), np.empty(size), np.full(size, -1)
    lengths, progress = rows.lengths(), Progress(goal)
    arguments = first, rows, rewards, weight, values
    chain, is_below, last_span = rows, False, math.inf
    for _ in track(count(), "Policy iteration in floating point"):
        found = threads.sweep(
            len(rows.chances), sweep_kernels.greedy_sweep, *arguments, residual, chosen
        )
        (least, most), changed = evaluator.ends(found), sum(part[2] for part in found)
        span = most - least
        is_settled = not changed and evaluator.steps == _MOST_STEPS
        if progress.is_over(values, span, 3 if is_settled else _PATIENCE):
            break
        if changed:
            chain = chain_of(rows, lengths, chosen, threads)
        if evaluator.is_slow and weight < 1 and not is_below:
            values += least / (1 - weight)  # from below, a sweep takes up good news at once
            is_below, progress.least = True, math.inf
        else:
            if evaluator.is_slow and span > last_span / 4 and (not changed or progress.stalls > 4):
                evaluator.try_harder()
            coarsest = 0.01 if evaluator.is_slow else 0.1  # a Krylov round costs more to set up
            accuracy = min(coarsest, changed / size) / 2 ** min(progress.stalls, 30)
            wanted = max(goal / 2, span * accuracy, rounding_noise(values) / 4)
            if not evaluator.is_slow and not evaluator.can_end:
                residual -= (least + most) / 2  # which keeps the values small, and so precise
            values += evaluator.correction(chain, residual, span, wanted)
            if not changed and not evaluator.is_slow:  # the proof will show if that was not all
                return values
        if is_below and changed and len(lengths) > size:
            for backwards in True, False:
                pulse()
                sweep_kernels.gauss_seidel_sweep(*arguments, backwards)
        last_span = span
    return np.zeros(size) if progress.best is None else progress.best
