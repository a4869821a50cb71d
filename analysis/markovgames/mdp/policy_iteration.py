"""Howard's policy iteration, exact: for discounted, total and (multichain) average reward."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count, pairwise
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from markovgames.algebra.fields import (
    ONE,
    ZERO,
    Number,
    Vector,
    cleared_rationals,
    first_irrational,
    is_rational,
)
from markovgames.chains.float_evaluation import float_potential
from markovgames.execution.progress import track
from markovgames.games.criteria.criterion import Criterion
from markovgames.games.criteria.loops import Choices as Choices
from markovgames.games.criteria.loops import endless
from markovgames.games.criteria.total_reward import TotalReward
from markovgames.games.float_form import FloatForm
from markovgames.mdp.stopping_problem import StoppingProblem

_GUESS_FROM = 16  # states; in a smaller MDP, exact steps are as quick as a guess
_NEARLY_ONE = 1 - 1e-8  # the discount that stands in for average reward in a guess


class Optimum(NamedTuple):
    """A policy that is optimal from every state, with the solution of the optimality equations.

    `ties` lists the actions that satisfy those equations in each state. Where a total reward may
    never end, such actions can loop without earning the value, so it lists only the one chosen.
    """

    actions: list[int]
    values: Vector
    potential: Vector
    ties: list[list[int]]


class _Screen:
    """The MDP in floating point, which guesses a policy and rules out clearly worse actions."""

    def __init__(self, choices: Choices, agent: int) -> None:
        self.floats = FloatForm(choices)
        self.rewards, self.unit = self.floats.rewards(agent)

    def guess(self, discount: float) -> list[int]:
        """The policy at which policy iteration ends in floating point."""
        floats, rewards = self.floats, self.rewards[self.floats.which]
        chosen, worth, reached = floats.first[:-1], rewards, -np.inf
        spans = list(pairwise(floats.first.tolist()))
        for step in range(floats.size + 100):
            best = np.array([low + worth[low:high].argmax() for low, high in spans])
            gains = worth[best] - worth[chosen] > 1e-13 * (1 + np.abs(worth[best]))
            if step and not gains.any():
                break
            chosen = np.where(gains, best, chosen)
            weights = discount * np.bincount(chosen, minlength=len(rewards)).astype(float)
            if (values := float_potential(floats.moves(weights), rewards[chosen], False)) is None:
                break
            if values.sum() < reached:  # so rounding has begun to decide between tied actions
                break
            reached = values.sum()
            worth = rewards + discount * floats.expected(values)[floats.which]
        actions: list[int] = (chosen - floats.first[:-1]).tolist()
        return actions

    def close(self, among: list[list[int]], values: Vector, weight: Number) -> list[list[int]]:
        """Those of `among` that may maximise the reward plus weight * the next value."""
        floats = self.floats
        try:
            onward = np.array([weight * value / self.unit for value in values], float)
        except OverflowError:
            return among
        size = 1 + np.abs(onward).max()
        sums = self.rewards / size + floats.expected(onward / size)
        worth = sums[floats.which].tolist()
        error = (len(values) + 8) * 2.0**-52  # of one sum, whose terms add up to 1 at most
        kept = []
        for first, actions in zip(floats.first.tolist(), among, strict=False):
            top = max(worth[first + action] for action in actions)
            kept.append([action for action in actions if worth[first + action] >= top - 2 * error])
        return kept


def optimum(
    choices: Choices, agent: int, criterion: Criterion, first: list[int] | None = None
) -> Optimum:
    """Maximise one agent's reward. Floats guess the `first` policy, and exact steps finish."""
    if not (isinstance(criterion, TotalReward) and endless(choices)):
        return _iterated(choices, agent, criterion, first, list)
    problem = StoppingProblem(choices, agent, criterion)
    found = _iterated(problem.choices, agent, criterion, first, problem.ending_policy)
    actions = problem.without_stopping(found.actions, found.ties)
    return found._replace(actions=actions, ties=[[action] for action in actions])


def _iterated(
    choices: Choices,
    agent: int,
    criterion: Criterion,
    first: list[int] | None,
    mended: Callable[[list[int]], list[int]],
) -> Optimum:
    """`mended` turns a guess into a policy from which the iteration may start."""
    screen, actions = None, first or [0] * len(choices)
    if len(choices) >= _GUESS_FROM and is_rational(criterion.weight):
        with suppress(TypeError):  # some numbers have no floating-point value
            screen = _Screen(choices, agent)
            actions = first or screen.guess(min(_NEARLY_ONE, float(criterion.weight)))
    actions = mended(actions)

    def best(among: list[list[int]], values: Vector, weight: Number) -> list[list[int]]:
        among = screen.close(among, values, weight) if screen else among
        return _best(choices, among, values, weight, agent)

    for _ in track(count(), "Policy iteration"):
        steps = [own[action] for own, action in zip(choices, actions, strict=True)]
        ties = [list(range(len(own))) for own in choices]
        ((values, potential),) = criterion.evaluate(steps, [agent])
        if criterion.has_gain and any(gain != values[0] for gain in values):
            ties = _best(choices, ties, values, ONE, None)
        # The gain comes first: the potential counts only once no action leads to a better class.
        if all(action in own for action, own in zip(actions, ties, strict=True)):
            ties = best(ties, potential, criterion.weight)
        improved = [a if a in own else own[0] for a, own in zip(actions, ties, strict=True)]
        if improved == actions:
            break
        actions = improved
    return Optimum(actions, values, potential, ties)


def _best(
    choices: Choices, among: list[list[int]], values: Vector, weight: Number, agent: int | None
) -> list[list[int]]:
    """The actions that maximise the agent's reward, if any, plus weight * the next value."""
    numerators: Sequence[Any] = values
    scale = ONE
    if first_irrational(values) is None:  # so that no product needs the gcd of long integers
        numerators, denominator = cleared_rationals(values)
        scale = fmpq(denominator)
    found = []
    for own, actions in zip(choices, among, strict=True):
        if len(actions) > 1:
            worth = [
                (ZERO if agent is None else own[a].reward[agent] * scale)
                + weight * own[a].expected(numerators)
                for a in actions
            ]
            top = max(worth)
            actions = [a for a, value in zip(actions, worth, strict=True) if value == top]
        found.append(actions)
    return found
