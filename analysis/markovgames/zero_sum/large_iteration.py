"""Potentials for a large zero-sum game, in floating point. They are proposals, and prove nothing.

Plain steps of Shapley's iteration come first, for as long as they converge quickly. Then damped
Newton steps alternate with Gauss-Seidel sweeps. docs/methods/zero-sum-iteration.md says why.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from markovgames.algebra.array_types import Floats, Integers
from markovgames.execution.progress import pulse, track
from markovgames.mdp.float_bounds import Advantages
from markovgames.mdp.float_iteration import Progress, rounding_noise
from markovgames.mdp.sparse_rows import Rows, mixed_rows
from markovgames.zero_sum.sweep_kernel import joint_chances, stage_sweep

_PATIENCE = 200  # rounds that may pass without a smaller residual
_AVERAGE_PATIENCE = 60  # the same for average reward, where the residual need not vanish
_STAGE_ERROR = 2e-13  # of the simplex method, relative to the largest entry of a stage game
_QUICK_RATE = 0.75  # plain steps go on while each shrinks the residual by this factor
_BLOCKS, _BLOCKS_FROM = 4, 20_000  # states; the blocks of a sweep can go to different cores
_KRYLOV_STEPS = 32
_LOWEST_CEILING = 0.05
_USUAL_SWEEPS, _MOST_SWEEPS = 10, 80  # in each direction, per round
_FIRST_HORIZON, _LONGEST_HORIZON = 1000.0, 1e9  # steps


class Point(NamedTuple):
    """A potential, what Shapley's operator adds to it, and the span of that residual."""

    potential: Floats
    residual: Floats
    span: float


class LargeOperator:
    """Shapley's operator, with the current advantages as rewards.

    `strategies` are those of the stage games that were solved last, by [state, action].
    """

    def __init__(self, advantages: Advantages, shapes: Integers) -> None:
        self.advantages, self.shapes, self.size = advantages, shapes, len(shapes)
        self.evaluator, self.weight = advantages.evaluator, advantages.evaluator.weight
        self.strategies = [np.zeros((self.size, most)) for most in shapes.max(axis=0)]
        self.work = len(advantages.rows.chances)

    def _game(self, gain: float) -> tuple[object, ...]:
        advantages = self.advantages
        return advantages.first, self.shapes, advantages.rows, advantages.values, self.weight, gain

    def at(self, potential: Floats) -> Point:
        residual = np.empty(self.size)
        arguments = self._game(0.0), potential, residual, *self.strategies, False
        self.advantages.threads.sweep(self.work, stage_sweep, *arguments)
        residual -= potential
        least, most = self.evaluator.ends([(residual.min(), residual.max())])
        return Point(potential, residual, float(most - least))

    def swept(self, potential: Floats, gain: float) -> Floats:
        """After one Gauss-Seidel sweep in each direction, with `gain` taken off every reward.

        Each block of states sees only the old values of the others, however many cores there are.
        """
        game, found, (x, y) = self._game(gain), np.empty(self.size), self.strategies
        blocks = _BLOCKS if self.size >= _BLOCKS_FROM else 1
        ends = [self.size * block // blocks for block in range(blocks + 1)]

        def sweep_blocks(low: int, high: int) -> None:
            for start, stop in pairwise(ends):
                if low <= start < high:
                    values = potential.copy()
                    for backwards in False, True:
                        stage_sweep(game, values, values, x, y, backwards, start, stop)
                    found[start:stop] = values[start:stop]

        self.advantages.threads.sweep(self.work, sweep_blocks)
        return found

    def chain(self) -> Rows:
        """The probabilities of each next state under `strategies`."""
        from scipy.sparse import csr_array

        pulse()
        first = self.advantages.first
        chances = joint_chances(first, self.shapes, *self.strategies)
        joints = np.arange(len(chances), dtype=np.int32)
        weights = csr_array((chances, joints, first.astype(np.int32)))
        weights.eliminate_zeros()
        return mixed_rows(weights, self.advantages.rows.matrix(self.size))


@dataclass
class _Damping:
    """How far a Newton step looks ahead, what share of it is taken, and how many sweeps follow.

    Only a record, which is a residual below all earlier ones, raises the ceiling on the share.
    Every rise of the residual lowers it, so the steps cannot go round in a cycle for long.
    """

    horizon: float = _FIRST_HORIZON
    share: float = 0.5
    ceiling: float = 1.0
    sweeps: int = 4
    record: float = np.inf
    rounds_since_record: int = 0
    last_step: Floats | None = None

    def adapt_to_step(self, step: Floats) -> None:
        """A step that turns back on the last one is shortened, by Aitken's rule."""
        last, self.last_step = self.last_step, step
        if last is None:
            return
        factor = 1.4
        if (last * step).sum() < 0:
            turn = last - step
            factor = max(float((last * turn).sum() / (turn * turn).sum()), 0.5)
        self.share = min(max(factor * self.share, self.ceiling / 10), self.ceiling)

    def adapt_to_round(self, before: float, after: float) -> None:
        """`before` and `after` measure the residual."""
        is_record = after < 0.9 * self.record
        self.rounds_since_record += 1
        if is_record:
            self.record, self.rounds_since_record = after, 0
            self.ceiling = min(1.5 * self.ceiling, 1.0)
        elif after > before:
            self.ceiling = max(0.8 * self.ceiling, _LOWEST_CEILING)
        if is_record and after < before / 5:
            self.share, self.sweeps = self.ceiling, max(self.sweeps // 2, 1)
        elif after > before / 2:
            most = min(_USUAL_SWEEPS * 2 ** (self.rounds_since_record // 10), _MOST_SWEEPS)
            self.sweeps = min(2 * self.sweeps, most)
        if after > 1.5 * before:
            self.horizon = max(self.horizon / 2, _FIRST_HORIZON)
        elif self.is_at_ceiling:
            self.horizon = min(4 * self.horizon, _LONGEST_HORIZON)

    @property
    def is_at_ceiling(self) -> bool:
        return self.share == self.ceiling


def _plain_points(operator: LargeOperator) -> Iterator[Point]:
    """For average reward a step goes half way, so that periodic games converge too."""
    point = operator.at(np.zeros(operator.size))
    while True:
        yield point
        step = point.residual if operator.weight < 1 else (point.residual - point.residual[0]) / 2
        point = operator.at(point.potential + step)


def _newton_points(operator: LargeOperator, point: Point, progress: Progress) -> Iterator[Point]:
    """The steps aim at a residual that equals `gain` in every state, since only its span counts."""
    evaluator, damping = operator.evaluator, _Damping()
    evaluator.is_slow, evaluator.steps = True, max(evaluator.steps, _KRYLOV_STEPS)
    gain = 0.0 if evaluator.can_end else float(np.median(point.residual))
    while True:
        chain, excess = operator.chain(), point.residual - gain
        largest = float(np.abs(excess).max())
        reduction = 0.1 if damping.share < 1 else 0.01
        wanted = max(progress.goal / 4, reduction * point.span, rounding_noise(point.potential) / 4)
        evaluator.weight = weight = min(operator.weight, 1 - 1 / damping.horizon)
        step = evaluator.correction(chain, excess, largest, wanted)
        left = excess - step + weight * (chain.matrix(operator.size) @ step)
        if damping.is_at_ceiling and np.abs(left).max() > max(largest / 3, wanted):
            evaluator.try_harder()
        # Within a horizon, the constant part of a step stands for a change of the gain.
        is_cut_short = weight < operator.weight and not evaluator.can_end
        constant = float(np.median(step)) if is_cut_short else 0.0
        step -= constant
        damping.adapt_to_step(step)
        gain += damping.share * (1 - weight) * constant
        potential = point.potential + damping.share * step
        for _ in range(damping.sweeps):
            potential = operator.swept(potential, gain)
        before, point = float(point.residual.std()), operator.at(potential)
        yield point
        damping.adapt_to_round(before, float(point.residual.std()))


def _quick_points(operator: LargeOperator, progress: Progress, noise: float) -> Iterator[Point]:
    """They end when the residual may be mere `noise`, and has twice failed to halve."""
    last_span = np.inf
    for point in _plain_points(operator):
        yield point
        if point.span > _QUICK_RATE * last_span:
            break
        last_span = point.span
    failures = 0
    for later in _newton_points(operator, point, progress):
        if progress.least < noise and later.span > progress.least / 2:
            failures += 1
        yield later
        if failures == 2:
            return


def proposal(operator: LargeOperator, newton: bool, goal: float) -> Floats:
    """A potential whose residual has a span of at most `goal`, or else the best that was found."""
    advantages = operator.advantages
    # The proof will carry this much rounding error, whichever actions are played.
    sure_error = float(np.minimum.reduceat(advantages.errors, advantages.first[:-1]).max())
    progress = Progress(max(goal, sure_error / 8))
    noise = _STAGE_ERROR * float(np.abs(advantages.values).max())
    if newton:
        points = _quick_points(operator, progress, noise)
        patience = _PATIENCE if operator.weight < 1 else _AVERAGE_PATIENCE
    else:  # a plain step may carry news only to the next state
        points, patience = _plain_points(operator), _PATIENCE + operator.size
    with np.errstate(all="ignore"):
        for point in track(points, "Shapley's iteration"):
            allowed = patience if point.span > noise else min(patience, _PATIENCE)
            if progress.is_over(point.potential, point.span, allowed):
                break
    return np.zeros(operator.size) if progress.best is None else progress.best
