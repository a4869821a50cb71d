"""Howard's policy iteration, exact: discounted, and for average reward with any class structure."""

from collections.abc import Sequence
from itertools import count, pairwise
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from markovgames.chains.evaluation import Vector, discounted_values, gains_and_biases
from markovgames.execution.progress import track
from markovgames.model.floats import float_outcomes
from markovgames.model.game import Outcome
from markovgames.model.numbers import ONE, ZERO, Number, cleared, fraction

Choices = Sequence[Sequence[Outcome]]  # an MDP: the outcome of each action of each state

_GUESS_FROM = 16  # states; in a smaller MDP, exact steps are as quick as a guess
_DENSE_GUESS = 400  # states; up to here numpy's dense solve beats loading scipy
_NEARLY_ONE = 1 - 1e-8  # the discount that stands in for average reward in a guess


class Optimum(NamedTuple):
    """A policy that is optimal from every state, with the solution of the optimality equations.

    `ties` lists the actions that satisfy those equations in each state. `biases` is None where
    there is a discount.
    """

    actions: list[int]
    values: Vector
    biases: Vector | None
    ties: list[list[int]]


class _Screen:
    """The MDP in floating point, which guesses a policy and rules out clearly worse actions."""

    def __init__(self, choices: Choices, agent: int) -> None:
        self.floats = float_outcomes(choices)
        self.rewards, self.unit = self.floats.rewards(agent)
        self.owners = np.repeat(np.arange(len(self.rewards)), np.diff(self.floats.starts))

    def close(self, among: list[list[int]], values: Vector, weight: Number) -> list[list[int]]:
        """Those of `among` that may maximise the reward plus weight * the next value."""
        floats = self.floats
        try:
            onward = np.array([weight * value / self.unit for value in values], float)
        except OverflowError:
            return among
        terms = floats.chances * (onward / (size := 1 + np.abs(onward).max()))[floats.targets]
        sums = self.rewards / size + np.bincount(self.owners, terms, len(self.rewards))
        worth = sums[floats.which].tolist()
        error = (len(values) + 8) * 2.0**-52  # of one sum, whose terms add up to 1 at most
        kept = []
        for first, actions in zip(floats.first.tolist(), among, strict=False):
            top = max(worth[first + action] for action in actions)
            kept.append([action for action in actions if worth[first + action] >= top - 2 * error])
        return kept


def optimum(choices: Choices, agent: int, discount: Number | None) -> Optimum:
    """Maximise one agent's reward. Floats guess the first policy; exact steps finish and prove."""
    screen = _Screen(choices, agent) if len(choices) >= _GUESS_FROM else None
    actions = _guess(screen, discount) if screen else [0] * len(choices)

    def best(among: list[list[int]], values: Vector, weight: Number) -> list[list[int]]:
        among = screen.close(among, values, weight) if screen else among
        return _best(choices, among, values, weight, agent)

    for _ in track(count(), "Policy iteration"):
        steps = [own[action] for own, action in zip(choices, actions, strict=True)]
        ties, biases = [list(range(len(own))) for own in choices], None
        if discount is not None:
            (values,) = discounted_values(steps, discount, [agent])
            ties = best(ties, values, discount)
        else:
            (values,), (biases,) = gains_and_biases(steps, [agent])
            if any(gain != values[0] for gain in values):
                ties = _best(choices, ties, values, ONE, None)
            # The gain comes first: the bias counts only once no action leads to a better class.
            if all(action in own for action, own in zip(actions, ties, strict=True)):
                ties = best(ties, biases, ONE)
        improved = [a if a in own else own[0] for a, own in zip(actions, ties, strict=True)]
        if improved == actions:
            break
        actions = improved
    return Optimum(actions, values, biases, ties)


def _best(
    choices: Choices, among: list[list[int]], values: Vector, weight: Number, agent: int | None
) -> list[list[int]]:
    """The actions that maximise the agent's reward, if any, plus weight * the next value."""
    numerators, scale = cleared(values)  # so that no product needs the gcd of long integers
    found = []
    for own, actions in zip(choices, among, strict=True):
        if len(actions) > 1:
            worth = [
                (ZERO if agent is None else own[a].reward[agent] * fmpq(scale))
                + weight * own[a].expected(numerators)
                for a in actions
            ]
            top = max(worth)
            actions = [a for a, value in zip(actions, worth, strict=True) if value == top]
        found.append(actions)
    return found


def _guess(screen: _Screen, discount: Number | None) -> list[int]:
    floats = screen.floats
    size, rewards = len(floats.first) - 1, screen.rewards[floats.which]
    weight = min(_NEARLY_ONE, 1.0 if discount is None else float(fraction(discount)))
    moves: Any
    identity: Any
    solve: Any
    if size <= _DENSE_GUESS:
        moves = np.zeros((len(floats.distinct), size))
        moves[screen.owners, floats.targets] = floats.chances
        identity, solve = np.eye(size), np.linalg.solve
    else:
        from scipy.sparse import eye_array
        from scipy.sparse.linalg import spsolve

        moves, identity, solve = floats.matrix(), eye_array(size, format="csr"), spsolve
    moves = weight * moves[floats.which]
    chosen, worth = floats.first[:-1], rewards
    spans = list(pairwise(floats.first.tolist()))
    for step in range(size + 100):
        best = np.array([low + worth[low:high].argmax() for low, high in spans])
        gains = worth[best] - worth[chosen] > 1e-13 * (1 + np.abs(worth[best]))
        if step and not gains.any():
            break
        chosen = np.where(gains, best, chosen)
        worth = rewards + moves @ solve(identity - moves[chosen], rewards[chosen])
    actions: list[int] = (chosen - floats.first[:-1]).tolist()
    return actions
