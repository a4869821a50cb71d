"""Bounds on the value of a zero-sum game whose total reward may come to rest without ending.

One step proves nothing in such a game. Strategies are guessed from ever more patient discounted
games, and the exact best response to each shows what it guarantees.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from flint import fmpq

from markovgames import limits
from markovgames.algebra.fields import ZERO, Number, Vector, total
from markovgames.algebra.numbers import fraction, rational
from markovgames.execution.progress import track
from markovgames.games.criteria.discounted import Discounted
from markovgames.games.game import MarkovGame
from markovgames.games.policies import Mixture, Strategy, rounded_strategy
from markovgames.mdp.best_responses import optimal_response
from markovgames.mdp.exact_cost import is_affordable
from markovgames.zero_sum.shapley import (
    EXACT_NEWTON,
    ExactOperator,
    FloatOperator,
    Operator,
    Point,
    iterate,
)
from markovgames.zero_sum.stages import Bracket, Stages

# A game's patience is k if its discount is 1 - 10**-k. Strategies are guessed at these:
_PATIENCES = 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128
_FLOAT_PATIENCE = 8  # the most for which floating point can tell the actions apart
_FEW_OUTCOMES = 400  # rationals alone finish such a game before numba has loaded
_LARGE_PATIENCE = 12  # the most for Newton steps in floating point
_SWEEPS = 300  # for one discount
_FAILURES = 3  # discounts at which the iteration may fail to converge, before it is given up
_EXACT_OUTCOMES = 200_000  # in the exact sweeps for one discount


class Guarantees(Bracket):
    """What each strategy earns against the best response. The width differs by state."""

    @property
    def width(self) -> fmpq:
        return max(value.high - value.low for value in self.enclosures())


class _Secured(NamedTuple):
    strategies: list[Strategy]  # of one agent, by state
    values: Vector  # the least that this agent earns with them


def secured_values(game: MarkovGame, mixture: Mixture, agent: int) -> Vector:
    """The least that an agent earns from each state with its strategies, whatever is played."""
    return [-value for value in optimal_response(game, mixture, 1 - agent).values]


def _converged(operator: Operator, start: Vector, residual: object, sweeps: int) -> Point:
    """The first point with so small a residual, or the last one that the sweeps allow."""
    kind = float if isinstance(operator, FloatOperator) else object
    points = track(iterate(operator, np.array(start, kind), True), "Shapley's iteration")
    return next(p for p in points if p.residual <= residual or operator.applied > sweeps)


def _discounted_solutions(game: MarkovGame) -> Iterator[tuple[int, Vector, Mixture]]:
    """Some patiences, each with the values in units of the largest reward, and the strategies.

    The patience rises by 1 at a time, as Newton's steps need a start that is close.
    """
    size = sum(game.choice_counts)
    values: Vector = [ZERO] * len(game.states)
    unit = max(abs(rational(outcome.reward[0])) for outcome in game.distinct_outcomes)
    is_small = len(game.states) <= EXACT_NEWTON
    last, stages, failures = _PATIENCES[-1] if is_small else _LARGE_PATIENCE, Stages.of(game), 0
    for patience in range(1, last + 1):
        impatience = fmpq(1, 10**patience)
        stages = replace(stages, criterion=Discounted(1 - impatience))
        floats = None if is_small and size <= _FEW_OUTCOMES else FloatOperator(stages)
        if floats and patience <= _FLOAT_PATIENCE:
            start = [value / floats.unit for value in values]
            values, mixture = floats.exactly(_converged(floats, start, 2.0**-48, _SWEEPS))
        else:
            bits = 10 * patience + 32 + max(0, unit.q.bit_length() - unit.p.bit_length())
            sweeps, residual = min(_SWEEPS, _EXACT_OUTCOMES // size), unit * impatience**2
            point = _converged(ExactOperator(stages, bits, floats), values, residual, sweeps)
            values, mixture = point.potential.tolist(), point.strategies
            if point.residual > residual:
                failures += 1
        if patience in _PATIENCES or failures == _FAILURES:
            yield patience, [value / unit for value in values], mixture
        if failures == _FAILURES:
            return


def _rescaled(chances: Strategy) -> Strategy:
    whole = total(chances.values())
    return {action: chance / whole for action, chance in chances.items() if chance}


def _simple(strategy: Strategy, patience: int) -> Strategy:
    """A guess at the limit of the discounted strategies, in simple fractions."""
    most = len(strategy) * 10 ** (patience // 3)
    near = {a: rational(fraction(p).limit_denominator(most)) for a, p in strategy.items()}
    return _rescaled(near)


def _nearly_optimal(strategy: Strategy, value: Number, patience: int) -> Strategy:
    """An agent that is ahead needs its rare risks, or else the other could wait for ever.

    One that is not ahead drops them, as the other could wait for them at no cost.
    """
    small = fmpq(1, len(strategy) * 2 * 10 ** min(patience // 4, math.isqrt(patience)))
    if value < small:
        strategy = _rescaled({a: chance for a, chance in strategy.items() if chance > small})
    return rounded_strategy(strategy, patience + 3)


def _guesses(patience: int, values: Vector, mixture: Mixture) -> Iterator[Mixture]:
    yield [[_simple(strategy, patience) for strategy in pair] for pair in mixture]
    yield [
        [_nearly_optimal(first, value, patience), _nearly_optimal(second, -value, patience)]
        for (first, second), value in zip(mixture, values, strict=True)
    ]


def guarantees(game: MarkovGame, width: fmpq) -> Guarantees | None:
    """The best strategies found before they were within `width` of each other, or effort ran out.

    None if the game is too large for exact best responses.
    """
    seconds = limits.FALLBACK_SECONDS / 10  # for one of about that many best responses
    if not is_affordable(game, seconds):
        return None
    tried: tuple[list[_Secured], list[_Secured]] = [], []
    found = None
    for solved in _discounted_solutions(game):
        for mixture in _guesses(*solved):
            if not is_affordable(game, seconds, mixture):
                continue
            for agent, earlier in enumerate(tried):
                strategies = [pair[agent] for pair in mixture]
                if all(strategies != other.strategies for other in earlier):
                    earlier.append(_Secured(strategies, secured_values(game, mixture, agent)))
            first, second = (max(side, key=lambda x: total(x.values)) for side in tried)
            best = list(map(list, zip(first.strategies, second.strategies, strict=True)))
            found = Guarantees(first.values, best, first.values, [-v for v in second.values])
            if found.width <= width:
                return found
    return found
