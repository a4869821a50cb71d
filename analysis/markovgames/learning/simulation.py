"""One run of learners in a game, in floating point. Its memory does not grow with its length."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from markovgames.algebra.array_types import Floats
from markovgames.execution.compiling import AnyFunction, claim_python, interpreted
from markovgames.execution.progress import track
from markovgames.frozen_map import FrozenMap
from markovgames.games.game import MarkovGame
from markovgames.games.policies import Mixture
from markovgames.learning.learners.registry import LEARNERS
from markovgames.learning.random_stream import Stream, stream_of, uniform
from markovgames.learning.results import Trace
from markovgames.learning.settings import Settings
from markovgames.learning.world import World

SAMPLES = 200  # points of a run that are recorded
_FEWEST_SAMPLES = 25  # of a run that stops as early as it can
_TRACED = 8  # strategies whose probabilities are recorded
_LONGEST_CALL = 2**22  # steps between two chances to notice an interrupt


def _initial_chances(world: World, settings: Settings, fixed: Mixture, rng: Generator) -> Floats:
    shape = (*world.shapes.shape, world.shapes.max())
    chances: Floats = rng.exponential(size=shape) if settings.start == "random" else np.ones(shape)
    chances *= np.arange(shape[2]) < world.shapes[:, :, None]
    for agent in np.flatnonzero(~world.learns | (settings.start == "given")).tolist():
        chances[:, agent] = np.array(
            [[row[agent].get(a, 0) for a in range(shape[2])] for row in fixed]
        )
    chances /= chances.sum(axis=2, keepdims=True)
    return chances


class Simulated(NamedTuple):
    """How a run ended."""

    chances: Floats  # [state, player, action]
    values: Floats | None  # a Q-learner's, by state and player
    trace: Trace
    state: int
    converged: bool | None  # whether it met `stop_after`, if that is given


class _Sample(NamedTuple):
    steps: int
    earned: Floats
    strategies: Floats


def _marks(settings: Settings, samples: list[_Sample]) -> Iterator[int]:
    """The times at which to add to `samples`.

    The length of a run that may stop is not known. Whenever it has many samples, every other one
    is dropped, and the spacing doubles.
    """
    if not settings.stop_after:
        marks = np.unique(np.arange(1, SAMPLES + 1) * settings.steps // SAMPLES)
        marks = marks[marks > 0]
        yield from track(marks.tolist(), "Learning", len(marks))
        return
    mark, spacing = 0, max(settings.stop_after // _FEWEST_SAMPLES, 1)
    for _ in track(count(), "Learning"):
        if mark >= settings.steps:
            return
        if len(samples) == SAMPLES // 2:
            del samples[::2]
            spacing *= 2
        mark += spacing
        yield min(mark, settings.steps)


class _Play:
    """Takes a run's steps in Python for as long as that is quicker, and then in machine code."""

    def __init__(
        self, kernel: AnyFunction, world: World, rng: Generator, step_seconds: float
    ) -> None:
        self.kernel, self.arrays, self.rng = kernel, world.arrays, rng
        self.step_seconds = step_seconds
        self.stream: Stream | None = None  # takes over from `rng` in machine code

    @cached_property
    def in_python(self) -> AnyFunction:
        return interpreted(self.kernel, {uniform: Generator.random})

    def take(self, steps: int, *run: object) -> None:
        if self.stream is None and not claim_python(self.kernel, steps * self.step_seconds):
            self.stream = stream_of(self.rng)
        if self.stream is None:
            self.in_python(self.arrays, self.rng, steps, *run)
        else:
            self.kernel(self.arrays, self.stream, steps, *run)


def simulate(
    game: MarkovGame,
    world: World,
    settings: Settings,
    fixed: Mixture,
    number: int,
    step_seconds: float = math.inf,
) -> Simulated:
    """The run with this number. The others keep to their strategies in `fixed`.

    Given `step_seconds`, the time that Python needs for a step, it does without the compiler while
    it can. The run is the same either way.
    """
    rng = np.random.default_rng([settings.seed, number])
    chances = _initial_chances(world, settings, fixed, rng)
    kernel, memory, values = LEARNERS[settings.algorithm].start(game, world, settings, chances)
    clock = np.array([np.searchsorted(world.restart, rng.random(), side="right"), 0, 0])
    earned, play = np.zeros(len(game.agents)), _Play(kernel, world, rng, step_seconds)
    traced = np.argwhere((world.shapes > 1) & world.learns)[:_TRACED]
    samples: list[_Sample] = []
    converged = False
    for mark in _marks(settings, samples):
        while not converged and (steps := min(mark - int(clock[1]), _LONGEST_CALL)):
            play.take(steps, clock, earned, chances, memory)
            converged = int(clock[2]) == settings.stop_after
        samples.append(_Sample(int(clock[1]), earned.copy(), chances[traced[:, 0], traced[:, 1]]))
        if converged:
            break
    names = ["superagent"] if settings.view == "superagent" else game.agents
    times, totals, curves = map(np.array, zip(*samples, strict=True))
    probabilities = FrozenMap(
        ((game.states[state], names[agent]), curves[:, i, : world.shapes[state, agent]])
        for i, (state, agent) in enumerate(traced.tolist())
    )
    trace = Trace(times, totals, probabilities)
    return Simulated(
        chances, values, trace, int(clock[0]), converged if settings.stop_after else None
    )
