"""Shapley's iteration with safeguarded Newton steps, in floats or in rationals.

The iteration only proposes; `Stages.bracket` proves. For average reward the potential holds
relative values, the residual is measured by its span, and a plain step goes half way, which
makes it converge on periodic games too.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from markovgames.algebra.array_types import Floats
from markovgames.algebra.fields import ONE, ZERO, Number, Vector
from markovgames.algebra.numbers import fraction
from markovgames.chains.float_evaluation import float_potential
from markovgames.execution.compiling import quickest
from markovgames.games.float_form import FloatForm
from markovgames.games.outcomes import Outcome
from markovgames.games.policies import Mixture, blend, joint_weights, rounded_strategy
from markovgames.mdp.policy_iteration import optimum
from markovgames.normal_form.matrix_games import solve_exact
from markovgames.normal_form.simplex_kernel import minimax_seconds
from markovgames.zero_sum.shapley_kernel import shapley_sweep
from markovgames.zero_sum.stages import Stages

_LOOKAHEAD = 5  # Newton steps that may be needed before the residual is seen to shrink
_USUAL_SWEEPS = 10  # with Newton's steps
_HALVINGS = 5
_AVERAGE_RATE = fmpq(999, 1000)  # stands in for the discount in the safeguard
_REPLIES = 10  # steps of Hoffman and Karp's iteration after each Newton step that fails
_REPLYING_STATES = 400
EXACT_NEWTON = 30  # states; larger games take their corrections from floating point


class Point(NamedTuple):
    """A potential, its image under Shapley's operator, and the strategies that attain that."""

    potential: NDArray[Any]
    image: NDArray[Any]
    strategies: Any
    residual: Any


class Operator(Protocol):
    stages: Stages
    rate: Any
    applied: int

    def at(self, potential: NDArray[Any]) -> Point: ...
    def newton(self, point: Point) -> NDArray[Any]: ...
    def replied(self, point: Point) -> NDArray[Any]: ...


def _point(stages: Stages, potential: NDArray[Any], image: NDArray[Any], strategies: Any) -> Point:
    change = image - potential
    size = change.max() - change.min() if stages.criterion.has_gain else abs(change).max()
    return Point(potential, image, strategies, size)


def _rate(stages: Stages) -> Number:
    """The factor by which a plain step shrinks the residual, or one that stands in for it."""
    return stages.criterion.weight if stages.criterion.weight < 1 else _AVERAGE_RATE


def iterate(operator: Operator, start: NDArray[Any], newton: bool) -> Iterator[Point]:
    """Ever better points. A Newton step counts only if it does as well as a plain one must.

    Where it fails, Hoffman and Karp's iteration goes on beside this one. That converges however
    slowly the states mix, though its residual may rise on the way.
    """
    point, plain_steps = operator.at(start), 1
    beside = point
    replies = _REPLIES if newton and len(start) <= _REPLYING_STATES else 0
    while True:
        yield point
        if newton and (better := _newton(operator, point)):
            point = better
            continue
        before = point
        for _ in range(replies):
            beside = operator.at(operator.replied(beside))
            trials = beside, operator.at(operator.newton(beside))
            best = min(trials, key=lambda trial: trial.residual)
            if best.residual <= operator.rate * point.residual:
                point = best
        if point is not before:
            continue
        for _ in range(plain_steps):
            target = point.image
            if operator.stages.criterion.has_gain:
                target = (target + point.potential - target[0]) / 2
            point = operator.at(target)
        if newton:  # each failure makes the next attempt rarer
            plain_steps = min(2 * plain_steps, 1024)


def _newton(operator: Operator, point: Point) -> Point | None:
    goal, step = operator.rate * point.residual, operator.newton(point) - point.potential
    trial = operator.at(point.potential + step)
    for _ in range(_LOOKAHEAD):
        if trial.residual <= goal:
            return trial
        trial = operator.at(operator.newton(trial))
    for halvings in range(1, _HALVINGS + 1):
        if (trial := operator.at(point.potential + step / 2**halvings)).residual <= goal:
            return trial
    return None


class FloatOperator:
    """Potentials are in units of the largest reward."""

    def __init__(self, stages: Stages) -> None:
        self.stages, self.applied = stages, 0
        self.floats = floats = stages.game.floats if stages.game else FloatForm(stages.outcomes)
        self.rewards, self.unit = floats.rewards(0)
        self.weight = float(fraction(stages.criterion.weight))
        self.rate = float(fraction(_rate(stages)))
        self.shapes = np.array(stages.shapes)
        solving = len(self.shapes) * minimax_seconds(*self.shapes.max(axis=0).tolist())
        self.python_seconds = solving + 1e-6 * len(floats.targets)  # for one sweep
        self.arrays = (
            floats.first,
            floats.which,
            floats.starts,
            floats.targets,
            self.weight * floats.chances,
            self.rewards,
        )

    def at(self, potential: Floats) -> Point:
        self.applied += 1
        x, y = (np.zeros((len(potential), most)) for most in self.shapes.max(axis=0))
        weights = np.empty(len(self.floats.which))
        sweep = quickest(shapley_sweep, self.python_seconds, calls=_USUAL_SWEEPS)
        image = sweep(self.arrays, self.shapes, potential, x, y, weights)
        return _point(self.stages, potential, image, (x, y, weights))

    def correction(self, weights: Floats, residual: Floats) -> Floats:
        """Newton's step: the change in potential that removes `residual` if strategies stay."""
        moves = self.floats.moves(self.weight * weights)
        step = float_potential(moves, residual, self.stages.criterion.has_gain)
        return np.zeros(len(residual)) if step is None else step

    def newton(self, point: Point) -> Floats:
        step = self.correction(point.strategies[2], point.image - point.potential)
        step += point.potential
        return step

    def replied(self, point: Point) -> Floats:
        """What the first agent's strategies earn against the best reply, by policy iteration."""
        floats, (x, y, _) = self.floats, point.strategies
        states = np.repeat(np.arange(floats.size), np.diff(floats.first))
        rows, columns = divmod(
            np.arange(len(states)) - floats.first[states], self.shapes[states, 1]
        )
        chances, everywhere = x[states, rows], np.arange(floats.size)
        missing = np.where(np.arange(y.shape[1]) < self.shapes[:, 1:], 0, np.inf)
        potential, replies = point.potential, np.full(floats.size, -1)
        for _ in range(_REPLIES):
            worth = (self.rewards + self.weight * floats.expected(potential))[floats.which]
            earned = missing.copy()
            np.add.at(earned, (states, columns), chances * worth)
            if np.array_equal(best := earned.argmin(axis=1), replies):
                break
            replies = best
            weights = np.where(columns == replies[states], chances, 0)
            potential = potential + self.correction(
                weights, earned[everywhere, replies] - potential
            )
        return potential

    def exactly(self, point: Point) -> tuple[Vector, Mixture]:
        """A point in rationals and in the game's own units."""
        potential = [
            self.unit * fmpq(*value.as_integer_ratio()) for value in point.potential.tolist()
        ]
        x, y, _ = point.strategies
        return potential, [
            [rounded_strategy(dict(enumerate(p)), 15) for p in pair]
            for pair in zip(x.tolist(), y.tolist(), strict=True)
        ]


def log2(number: Number) -> int:
    """To within 1, for a positive rational of any size."""
    assert isinstance(number, fmpq)
    return number.p.bit_length() - number.q.bit_length()


class ExactOperator:
    """Potentials are rounded to `bits` binary places, so that their length stays bounded."""

    def __init__(self, stages: Stages, bits: int, floats: FloatOperator | None) -> None:
        self.stages, self.bits, self.floats, self.applied = stages, bits, floats, 0
        self.rate = _rate(stages)

    def at(self, potential: NDArray[Any]) -> Point:
        grid = fmpq(2) ** self.bits
        return self.unrounded([(value * grid).floor() / grid for value in potential.tolist()])

    def unrounded(self, potential: Vector) -> Point:
        self.applied += 1
        games = zip(self.stages.matrices(potential), self.stages.shapes, strict=True)
        solved = [solve_exact(entries, width) for entries, (_, width) in games]
        image = np.array([found.value for found in solved], object)
        return _point(
            self.stages, np.array(potential, object), image, [found[1:] for found in solved]
        )

    def short(self, strategies: Mixture) -> Mixture:
        places = max(20, math.ceil(self.bits / 3))
        return [[rounded_strategy(strategy, places) for strategy in own] for own in strategies]

    def earned(self, strategies: Mixture) -> Vector:
        """The exact values, or relative values, of a pair of strategies."""
        own = zip(self.stages.outcomes, self.stages.shapes, strategies, strict=True)
        steps = [blend(outcomes, shape, pair) for outcomes, shape, pair in own]
        return self.stages.criterion.evaluate(steps, [0])[0].potential

    def replied(self, point: Point) -> NDArray[Any]:
        """What the first agent's strategies earn against the best reply."""
        if len(point.potential) > EXACT_NEWTON:
            return point.potential
        states = zip(
            self.stages.outcomes, self.stages.shapes, self.short(point.strategies), strict=True
        )
        choices = [
            [blend(outcomes, shape, [x, {reply: ONE}]) for reply in range(shape[1])]
            for outcomes, shape, (x, _) in states
        ]
        losses = [[Outcome(step.to, (-step.reward[0],)) for step in row] for row in choices]
        return -np.array(optimum(losses, 0, self.stages.criterion).potential, object)

    def newton(self, point: Point) -> NDArray[Any]:
        if self.floats is None or len(point.potential) <= EXACT_NEWTON:
            return np.array(self.earned(self.short(point.strategies)), object)
        weights = np.zeros(len(self.floats.floats.which))
        for first, shape, pair in zip(
            self.floats.floats.first, self.stages.shapes, point.strategies, strict=False
        ):
            for joint, weight in joint_weights(shape, pair).items():
                weights[first + joint] = fraction(weight)
        change = point.image - point.potential
        change -= change[0] if self.stages.criterion.has_gain else ZERO
        scale = point.residual or ONE
        step = self.floats.correction(weights, (change / scale).astype(float))
        moved: NDArray[Any] = point.potential + [
            scale * fmpq(*x.as_integer_ratio()) for x in step.tolist()
        ]
        return moved
