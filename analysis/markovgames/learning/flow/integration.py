"""Many trajectories at once, each with its own step size, by Dormand and Prince's order 8.

The variables are the logarithms of the probabilities. No step can then leave the simplex, and
near a pure policy they move at a constant speed, so that steps can grow without bound.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from markovgames import limits
from markovgames.algebra.array_types import Floats
from markovgames.errors import InputError, TooLargeError
from markovgames.execution.progress import pulse, track
from markovgames.learning.flow.dormand_prince import ESTIMATES, STAGES, STEP
from markovgames.learning.flow.float_field import FloatField

_NEVER = -1e200  # the logarithm of 0: no finite time brings it back
_NEGLIGIBLE = -200.0  # a smaller logarithm counts as this, because subnormal floats are slow


def _policies(logs: Floats) -> Floats:
    weights: Floats = logs - logs.max(axis=2, keepdims=True)
    np.exp(np.maximum(weights, _NEGLIGIBLE, out=weights), out=weights)
    weights /= weights.sum(axis=2, keepdims=True)
    return weights


class Stepper:
    """Trajectories in progress, along the last axis. `numbers` are their places at the start."""

    def __init__(self, field: FloatField, starts: Floats, tolerance: float) -> None:
        self.field, self.tolerance = field, tolerance
        self.logs = np.log(starts, out=np.full(starts.shape, _NEVER), where=starts > 0)
        self.growth = field.growth(_policies(self.logs))
        self.numbers = np.arange(starts.shape[-1])
        self.times = np.zeros(len(self.numbers))
        self.sizes = np.full(len(self.numbers), 0.5 / (field.spans.max() or 1.0))

    @property
    def policies(self) -> Floats:
        return np.where(self.logs > _NEGLIGIBLE, _policies(self.logs), 0.0)

    @property
    def is_possible(self) -> NDArray[np.bool_]:
        """Which actions had a chance at the start, and so always have."""
        return self.logs > _NEVER / 2

    def keep(self, kept: NDArray[np.bool_]) -> None:
        if not kept.all():
            self.logs, self.growth = self.logs.compress(kept, -1), self.growth.compress(kept, -1)
            self.numbers, self.times = self.numbers[kept], self.times[kept]
            self.sizes = self.sizes[kept]

    def step(self, until: Floats | float = np.inf) -> None:
        """Try one step on each trajectory, which ends at the time `until` at the latest."""
        pulse()
        shape, sizes = self.logs.shape, np.minimum(self.sizes, until - self.times)
        slopes = np.empty((len(STEP), self.logs.size))
        slopes[0] = self.growth.ravel()

        def moved(weights: Floats) -> Floats:
            logs: Floats = (weights @ slopes[: len(weights)]).reshape(shape)
            logs *= sizes
            logs += self.logs
            return logs

        for stage, weights in enumerate(STAGES, 1):
            slopes[stage] = self.field.growth(_policies(moved(weights))).ravel()
        logs = moved(STEP)
        logs -= logs.max(axis=2, keepdims=True)
        allowed = self.tolerance * (1.0 - np.maximum(logs, self.logs))
        estimates = (ESTIMATES @ slopes).reshape(2, *shape) * (sizes / allowed)
        fifth, third = np.square(estimates).max(axis=(1, 2, 3))
        errors = fifth / np.sqrt(fifth + 0.01 * third + 1e-300)
        if not np.isfinite(errors).all():
            raise InputError("some states are too rarely reached to follow the flow in floats")
        accepted, arrived = errors <= 1, sizes < self.sizes
        self.logs = np.where(accepted, logs, self.logs)
        self.growth = self.field.growth(_policies(self.logs))
        self.times = np.where(accepted, np.where(arrived, until, self.times + sizes), self.times)
        proposed = sizes * np.clip(0.9 * (errors + 1e-300) ** -0.125, 0.2, 5.0)
        self.sizes = np.where(accepted & arrived, np.maximum(proposed, self.sizes), proposed)


def follow(field: FloatField, starts: Floats, times: Floats, tolerance: float) -> Floats:
    """[start, time, state, agent, action]: where each start is at each of the rising `times`."""
    count = starts.shape[-1]
    paths = np.empty((count, len(times), *starts.shape[:-1]))
    firsts = range(0, count, field.batch)
    for first in track(firsts, "Batches of trajectories", len(firsts)):
        batch = slice(first, first + field.batch)
        _fill(paths[batch], Stepper(field, starts[..., batch], tolerance), times)
    return paths


def _fill(paths: Floats, stepper: Stepper, times: Floats) -> None:
    filled = np.zeros(len(paths), int)
    for _ in range(limits.FLOW_STEPS + len(times)):
        if (arrived := stepper.times >= times[filled[stepper.numbers]]).any():
            numbers = stepper.numbers[arrived]
            paths[numbers, filled[numbers]] = np.moveaxis(stepper.policies[..., arrived], -1, 0)
            filled[numbers] += 1
            stepper.keep(filled[stepper.numbers] < len(times))
        if not len(stepper.numbers):
            return
        stepper.step(times[filled[stepper.numbers]])
    raise TooLargeError(
        f"the trajectory is past the limit of {limits.FLOW_STEPS:,} steps at the time "
        f"{stepper.times.min():.3g}; give a shorter time"
    )
