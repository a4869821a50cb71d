"""From proposed points to proven bounds, and to the exact solution where that can be recovered."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from flint import fmpq

from markovgames import limits
from markovgames.algebra.fields import ONE, ZERO, Number, Vector
from markovgames.algebra.numbers import fraction, rational
from markovgames.errors import TooLargeError
from markovgames.execution.progress import track
from markovgames.games.policies import Mixture
from markovgames.zero_sum.linear_stages import promises_fractions
from markovgames.zero_sum.shapley import ExactOperator, FloatOperator, Point, iterate, log2
from markovgames.zero_sum.stages import Bracket, Stages

_TINY = 100  # outcomes; rationals alone finish such a game before numba and scipy have loaded
_TINY_SWEEPS = 150
_RECOVER_UP_TO = 1000  # outcomes; a larger game is not refined just to look for exact values
_EVALUATE_UP_TO = 1000  # states; past this, exact values of simple strategies take too long
_ALWAYS_RECOVER_UP_TO = 40  # outcomes; a larger game is refined only if it promises fractions
_RECOVERY_BITS = 800
_RECOVERY_SWEEPS = 60


@dataclass
class _Solver:
    stages: Stages
    tolerance: fmpq
    newton: bool
    is_enough: Callable[[Bracket], bool]
    may_evaluate: Callable[[], bool]
    insists: bool

    @cached_property
    def size(self) -> int:
        return sum(map(len, self.stages.outcomes))

    @cached_property
    def horizon(self) -> Number:
        """How much wider the bounds are than the residual."""
        return 2 * self.stages.criterion.horizon

    @cached_property
    def largest_reward(self) -> Number:
        distinct = {id(outcome): outcome for row in self.stages.outcomes for outcome in row}
        paid = [outcome.reward[0] for outcome in distinct.values()]
        return max(ONE, max(paid), -min(paid))

    def is_wide(self, found: Bracket) -> bool:
        return found.width > self.tolerance and not self.is_enough(found)

    def exact_operator(self, floats: FloatOperator | None, extra_bits: int = 0) -> ExactOperator:
        """Rounding a probability costs more where rewards are large, so they add to the bits."""
        growth = self.horizon**2 * self.largest_reward
        bits = max(0, log2(growth / self.tolerance)) + 64 + extra_bits
        return ExactOperator(self.stages, bits, floats)

    def in_floats(self, operator: FloatOperator) -> Bracket:
        """Go on until the tolerance is surely met, or rounding is all that is left."""
        enough = float(min(rational(self.tolerance / self.horizon / operator.unit), ONE)) / 8
        points = iterate(operator, np.zeros(len(self.stages.shapes)), self.newton)
        best, since = None, 0
        for point in track(points, "Shapley's iteration"):
            best, since = (
                (point, 0) if best is None or point.residual < best.residual else (best, since + 1)
            )
            noise = 2.0**-50 * max(np.abs(point.potential).max(), 2.0**-10)
            stuck = since > 10 and best.residual < 2**10 * noise
            if (
                best.residual <= max(enough, noise)
                or stuck
                or operator.applied * (self.size + 300) > limits.FLOAT_WORK
            ):
                break
        assert best is not None
        return self.stages.bracket(*operator.exactly(best))

    def in_rationals(self, operator: ExactOperator, start: Vector, sweeps: int) -> Iterator[Point]:
        points = iterate(operator, np.array(start, object), self.newton)
        for point in track(points, "Shapley's iteration, exact"):
            yield point
            if not point.residual or operator.applied > sweeps:
                return

    def refined(self, start: Vector, floats: FloatOperator | None, sweeps: int) -> Bracket:
        operator = self.exact_operator(floats)

        def proved(point: Point) -> Bracket:
            strategies = operator.short(point.strategies) if point.residual else point.strategies
            return self.stages.bracket(point.potential.tolist(), strategies)

        for steps, point in enumerate(self.in_rationals(operator, start, sweeps), 1):
            if 4 * point.residual * self.horizon <= self.tolerance:
                break
            # Plain steps narrow the bounds long before the residual shows it.
            is_due = not self.newton and steps.bit_count() == 1
            if is_due and not self.is_wide(found := proved(point)):
                return found
        return proved(point)

    def recovered(self, found: Bracket, floats: FloatOperator | None) -> Bracket | None:
        """Guess rational values or strategies from their digits; exact arithmetic decides."""
        operator = self.exact_operator(floats, _RECOVERY_BITS)
        guesses = _guesses(
            operator, found.potential, found.strategies, found.width, self.may_evaluate
        )
        exact = _fixed_point(operator, guesses)
        if exact is None and self.is_worth_searching(found):
            exact = self.searched(operator, found.potential)
        return exact and self.stages.bracket(exact.potential.tolist(), exact.strategies)

    def is_worth_searching(self, found: Bracket) -> bool:
        if self.size > _RECOVER_UP_TO:
            return False
        is_small = self.size <= _ALWAYS_RECOVER_UP_TO
        return self.insists or is_small or promises_fractions(self.stages, found.strategies)

    def searched(self, operator: ExactOperator, start: Vector) -> Point | None:
        """The fixed point, if it can be guessed before the operator's bits are used up."""
        spacing = fmpq(2) ** (8 - operator.bits)
        for point in self.in_rationals(operator, start, _RECOVERY_SWEEPS):
            error = max(point.residual, spacing) * self.horizon
            potential = point.potential.tolist()
            guesses = _guesses(operator, potential, point.strategies, error, self.may_evaluate)
            if exact := _fixed_point(operator, guesses):
                return exact
            if log2(error) < 64 - operator.bits + log2(self.horizon):
                break
        return None


def _fixed_point(operator: ExactOperator, guesses: Iterator[Vector]) -> Point | None:
    return next((point for point in map(operator.unrounded, guesses) if not point.residual), None)


def _simple(number: Number, error: Number) -> fmpq | None:
    """A fraction within `error` whose denominator is too small for that to be chance."""
    near = rational(
        fraction(number).limit_denominator(max(1, math.isqrt(int(1 / fraction(error))) // 32))
    )
    return near if -error <= near - number <= error else None


def _guesses(
    operator: ExactOperator,
    potential: Vector,
    strategies: Mixture,
    error: Number,
    may_evaluate: Callable[[], bool],
) -> Iterator[Vector]:
    error = 16 * error
    origin = potential[0] if operator.stages.criterion.has_gain else ZERO
    values: Vector = []
    for value in potential:
        if (near := _simple(value - origin, error)) is None:
            break
        values.append(near)
    else:
        yield values
    if len(potential) > _EVALUATE_UP_TO:
        return
    simple = []
    for pair in strategies:
        rounded = [
            {a: p if p == 1 else _simple(p, min(error, fmpq(1, 10**9))) for a, p in own.items()}
            for own in pair
        ]
        if any(None in own.values() or sum(filter(None, own.values())) != 1 for own in rounded):
            return
        simple.append([{action: p for action, p in own.items() if p} for own in rounded])
    if may_evaluate():
        yield operator.earned(simple)


def bracketed(
    stages: Stages,
    width: fmpq,
    newton: bool,
    is_enough: Callable[[Bracket], bool],
    may_evaluate: Callable[[], bool],
    insists: bool = False,
) -> Bracket:
    """Bounds no wider than `width`, or wider ones that are enough for the caller.

    With Newton steps, this also searches for the exact solution. `may_evaluate` says whether
    there is time for the exact values of a pair of strategies. If the caller `insists`, the
    search goes on even where it is unlikely to succeed.
    """
    solver = _Solver(stages, width, newton, is_enough, may_evaluate, insists)
    found, floats = None, None
    if newton and (solver.size <= _TINY or len(stages.shapes) == 1):
        found = solver.refined([ZERO] * len(stages.shapes), None, _TINY_SWEEPS)
    if found is None or solver.is_wide(found):
        floats = FloatOperator(stages)
        found = solver.in_floats(floats)
    if solver.is_wide(found):
        sweeps = max(100, limits.EXACT_WORK // (solver.size + 100))
        found = solver.refined(found.potential, floats, sweeps)
    if solver.is_wide(found):
        raise TooLargeError(
            f"the solver stopped early: its bounds are still about 2**{log2(found.width)} apart, "
            "which is too wide; try a larger tolerance, fewer decimals or a smaller discount"
        )
    return (found.width and newton and solver.recovered(found, floats)) or found
