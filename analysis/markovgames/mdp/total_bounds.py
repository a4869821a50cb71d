"""Proven bounds on the total reward of a large game, in which some policies may never end.

A potential over which every choice loses is an upper bound. One over which a policy that ends
gains is a lower bound. docs/methods/large-models.md has the proof.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from itertools import zip_longest

import numpy as np
from flint import fmpq

from markovgames import limits
from markovgames.algebra.array_types import Floats, Integers
from markovgames.errors import TooLargeError
from markovgames.games.criteria.total_reward import WAY_OUT
from markovgames.games.float_form import UNIT
from markovgames.games.float_loops import ChoiceGraph, Mask
from markovgames.games.game import MarkovGame
from markovgames.mdp.ending_iteration import EndingIteration
from markovgames.mdp.exact_cost import is_affordable
from markovgames.mdp.float_bounds import Advantages, Choices, Proof, advantages_of
from markovgames.mdp.float_iteration import rounding_noise
from markovgames.mdp.merged_loops import MergedLoops, Signs, require_finite
from markovgames.mdp.value_bounds import ExactSums, ValueBounds, dyadic

LEAST_CHANCE = 1e-150  # the product of two such floats does not underflow
_ROUNDS = 3
_FIRST_SLACK = 1e-7  # per step, as a share of the width that is wanted
_SHRINKING = 1e-3  # of the slack, from one round to the next
_LEVEL = 1e-3  # values count as level if they differ by less than this share of that width
_ERRORS = 3  # how many times its rounding error a step is given as further slack


class _Prover:
    """Finds and checks potentials that are constant on the groups of `merged`.

    A potential is a list of terms. It is off by about `slack` per step of play. The methods raise
    `OverflowError` where play lasts too long for floats.
    """

    def __init__(self, advantages: Advantages, choices: Choices, merged: MergedLoops) -> None:
        self.advantages, self.choices, self.merged = advantages.copy(), choices, merged
        self.iteration = EndingIteration(merged.graph)

    def _steps(self, advantages: Advantages) -> tuple[Floats, Floats]:
        """The advantage of each choice and then of each stop, and bounds on their errors."""
        values, errors = advantages.mixed(self.choices)
        resting = self.merged.resting
        terms = [term[resting] for term in advantages.terms]
        forgone, rounding = ExactSums(len(resting), terms, fmpq(0)).rounded()
        return np.append(values, -forgone), np.append(errors, rounding)

    def refine(self, slack: float) -> None:
        """Improve the policy, and subtract its values."""
        rewards = self._steps(self.advantages)[0][self.merged.origins]
        self.advantages.subtract(self.iteration.optimised(rewards, slack)[self.merged.groups[:-1]])

    def _checked(
        self, solve: Callable[[Floats, float], Floats], sign: int, bound: Mask, slack: float
    ) -> list[Floats] | None:
        """A potential over which the choices in `bound` surely lose, or with the sign -1, gain."""
        values, errors = (numbers[self.merged.origins] for numbers in self._steps(self.advantages))
        for _ in range(2):
            last = solve(values + sign * (_ERRORS * errors + slack), slack / 2)
            trial = self.advantages.copy()
            trial.subtract(last[self.merged.groups[:-1]])
            gains, doubts = self._steps(trial)
            if (sign * gains < -doubts)[bound].all():
                return trial.terms
            slack = max(2 * slack, 16 * rounding_noise(last))
        return None

    def upper(self, slack: float) -> list[Floats] | None:
        leaving = np.append(~self.merged.inner, np.ones(len(self.merged.resting), bool))
        return self._checked(copy(self.iteration).optimised, 1, leaving, slack)

    def lower(self, slack: float) -> list[Floats] | None:
        taken = np.zeros(len(self.merged.inner) + len(self.merged.resting), bool)
        taken[self.merged.origins[self.iteration.policy]] = True
        return self._checked(self.iteration.evaluated, -1, taken, slack)


def _upper_bounds(
    advantages: Advantages, prover: _Prover, aim: float, slack: float
) -> Iterator[list[Floats] | None]:
    """Where values are level, a good policy can dawdle for ages, unless those states are merged."""
    with suppress(OverflowError):
        yield prover.upper(slack)
    values, merged = np.sum(prover.advantages.terms, axis=0), prover.merged
    plateaus = merged.plateaus(values, max(aim * _LEVEL, 16 * rounding_noise(values)))
    if plateaus.graph.size < merged.graph.size:
        relaxed = _Prover(advantages, prover.choices, plateaus)
        relaxed.refine(slack)
        yield relaxed.upper(slack)


def _between(lower: list[Floats], upper: list[Floats], play: Integers) -> Proof[Integers]:
    size = len(play)
    differences = [high - low for high, low in zip_longest(upper, lower, fillvalue=np.zeros(size))]
    gaps, errors = ExactSums(size, differences, fmpq(0)).rounded()
    errors += 2 * UNIT * np.abs(differences).sum(axis=0)
    width = dyadic(float(np.nextafter((gaps + errors).max(), np.inf)))
    return Proof(ValueBounds(size, lower, fmpq(0), width), ExactSums(size, lower, width / 2), play)


def _proofs(
    advantages: Advantages, choices: Choices, merged: MergedLoops, aim: float
) -> Iterator[Proof[Integers]]:
    """Bounds that tend to get narrower, for as long as floating point gets anywhere."""
    slack = max(aim * _FIRST_SLACK, LEAST_CHANCE)
    with suppress(OverflowError):
        prover = _Prover(advantages, choices, merged)
        for _ in range(_ROUNDS):
            prover.refine(slack)
            if (lower := prover.lower(slack)) is not None:
                play = merged.given_policy(prover.iteration.policy) - choices.first[:-1]
                for upper in filter(None, _upper_bounds(advantages, prover, aim, slack)):
                    yield _between(lower, upper, play)
            slack *= _SHRINKING


def _proof(game: MarkovGame, agent: int, aim: fmpq, choices: Choices) -> Proof[Integers] | None:
    graph, signs = ChoiceGraph.of(game.floats), Signs.of(game, agent)
    unpaid_joints = signs.unpaid
    if game.floats.chances.min(initial=1) < LEAST_CHANCE or graph.chances.data.min() < LEAST_CHANCE:
        return None
    if (weights := choices.weights) is not None:
        states = np.repeat(np.arange(graph.size), np.diff(choices.first))
        graph, signs = ChoiceGraph(states, weights @ graph.chances), signs.mixed(weights)
    merged = MergedLoops(graph, signs.unpaid)
    require_finite(game, merged, signs, weights)
    best = None
    # Every check fails on a NaN.
    with (
        suppress(OverflowError),
        np.errstate(all="ignore"),
        advantages_of(game, agent) as advantages,
    ):
        advantages.values[unpaid_joints] = advantages.errors[unpaid_joints] = 0
        for found in _proofs(advantages, choices, merged, float(aim)):
            if best is None or found.bounds.width < best.bounds.width:
                best = found
            if best.bounds.width <= aim:
                break
    return best


def bounded_total(game: MarkovGame, agent: int, aim: fmpq, choices: Choices) -> Proof[Integers]:
    """`bounded_optimum` for total reward. Raises `OverflowError` if exact values must serve."""
    if (found := _proof(game, agent, aim, choices)) is not None:
        return found
    if is_affordable(game, limits.FALLBACK_SECONDS):
        raise OverflowError
    raise TooLargeError(
        "floating point proves no bounds on this total reward, as when a loop does not lose on "
        "average or good play can last over 1e12 steps, and exact values would take minutes or "
        f"more; {WAY_OUT}, or insist on them with exact=True (--exact)"
    )
