"""Rounds of best responses from seeded starts, which find pure equilibria in a game of any size.

They need no set-up beyond the sparse game in floating point, and they prove nothing about what they
do not find. A policy at which the rounds come to rest is confirmed in exact arithmetic.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import count

import numpy as np

from markovgames.algebra.array_types import Floats, Integers
from markovgames.algebra.numbers import rational
from markovgames.chains.ergodicity import obstacle_to_theorem3
from markovgames.chains.evaluation import pure_payoffs
from markovgames.chains.float_evaluation import float_potential
from markovgames.equilibria.results import FoundEquilibrium
from markovgames.execution.progress import pulse, track
from markovgames.games.criteria.total_reward import may_never_end
from markovgames.games.float_form import FloatForm
from markovgames.games.game import MarkovGame
from markovgames.games.policies import Joints
from markovgames.mdp.optimal_policies import OptimalPolicies

_ROUNDS = 50  # from one start, in floating point
_EXACT_ROUNDS = 4  # after those, for differences that floats cannot see
_NEARLY_ONE = 1 - 1e-6  # the discount that stands in for average reward
_NOISE = 1e-12  # a relative gain that may be rounding
_EXACT_RESPONSE = 10  # its cost, in evaluations of a policy


class _Responder:
    """One player's actions, which are evenly spaced among the joint actions of each state."""

    def __init__(
        self, game: MarkovGame, floats: FloatForm, agent: int, shapes: list[tuple[int, ...]]
    ) -> None:
        self.agent = agent
        self.rewards = floats.rewards(agent)[0]
        self.discount = min(float(rational(game.criteria[agent].weight)), _NEARLY_ONE)
        self._counts: Integers = np.array([shape[agent] for shape in shapes])
        self._strides: Integers = np.array([math.prod(shape[agent + 1 :]) for shape in shapes])
        self.bounds: Integers = np.cumsum([0, *self._counts])
        self.states: Integers = np.repeat(np.arange(len(shapes)), self._counts)
        self._actions = np.arange(self.bounds[-1]) - self.bounds[self.states]

    def options(self, joints: Integers) -> Integers:
        """The joint actions that it can reach: those of state s at bounds[s]:bounds[s + 1]."""
        lowest = joints - joints // self._strides % self._counts * self._strides
        reachable: Integers = lowest[self.states] + self._actions * self._strides[self.states]
        return reachable


class ResponseRounds:
    """`found` holds the policies that have been given out. `cost` is in microseconds, roughly."""

    def __init__(self, game: MarkovGame, view: str) -> None:
        self.game, self.floats = game, FloatForm(game.outcomes)
        self.found: set[Joints] = set()
        self.cost = 0
        # In the superagent view, one player who chooses joint actions stands for all the states.
        whole = view == "superagent"
        shapes = [(len(row),) if whole else game.shape(s) for s, row in enumerate(game.outcomes)]
        self._players = [_Responder(game, self.floats, k, shapes) for k in range(len(shapes[0]))]
        self._has_theorem3 = not obstacle_to_theorem3(game) and not may_never_end(game.criterion)
        self._evaluation_cost = 100 + 4 * self.floats.size + len(self.floats.targets) // 100
        self._rested_at: set[bytes] = set()
        self._random = np.random.default_rng(0)

    def run(self, effort: int, renewed: bool = False) -> Iterator[FoundEquilibrium]:
        """Try further starts until `effort` is spent; if `renewed`, spent since the last result."""
        stop = self.cost + effort
        for _ in track(count(), "Rounds of best responses"):
            if self.cost >= stop:
                return
            resting = self._resting_policy(self._random.integers(np.diff(self.floats.first)))
            if resting is None or resting.tobytes() in self._rested_at:
                continue
            self._rested_at.add(resting.tobytes())
            if (item := self._confirmed(resting)) and item.joints not in self.found:
                self.found.add(item.joints)
                yield item
                if renewed:
                    stop = self.cost + effort

    def _resting_policy(self, joints: Integers) -> Integers | None:
        """The policy that no player leaves, unless the rounds go in a circle or on for too long."""
        visited = {joints.tobytes()}
        for _ in range(_ROUNDS):
            before = joints
            for player in self._players:
                joints = self._response(player, joints)
            if np.array_equal(joints, before):
                return joints
            if joints.tobytes() in visited:
                break
            visited.add(joints.tobytes())
        return None

    def _response(self, player: _Responder, joints: Integers) -> Integers:
        """Policy iteration from the present policy. On a tie the player keeps its action."""
        floats, options = self.floats, player.options(joints)
        first, visited = floats.first[:-1], set[bytes]()
        while joints.tobytes() not in visited and len(visited) < floats.size + _ROUNDS:
            visited.add(joints.tobytes())
            if (outcome_worth := self._outcome_worth(player, first + joints)) is None:
                break
            worth = outcome_worth[floats.which[first[player.states] + options]]
            best = np.lexsort((-worth, player.states))[player.bounds[:-1]]
            gains = worth[best] - outcome_worth[floats.which[first + joints]]
            joints = np.where(gains > _NOISE * np.abs(worth).max(), options[best], joints)
        return joints

    def _outcome_worth(self, player: _Responder, choices: Integers) -> Floats | None:
        """What each outcome is worth to the player, if play goes on with `choices`."""
        pulse()
        self.cost += self._evaluation_cost
        floats, weight = self.floats, player.discount
        weights = np.zeros(len(floats.which))
        weights[choices] = weight
        paid = player.rewards[floats.which[choices]]
        potential = float_potential(floats.moves(weights), paid, has_gain=False)
        return None if potential is None else player.rewards + weight * floats.expected(potential)

    def _confirmed(self, resting: Integers) -> FoundEquilibrium | None:
        """The equilibrium at or near a policy, by exact best responses.

        Each is best from every state, whatever the classes of the chain. With Theorem 3, it is
        strictly best if no other actions satisfy the optimality equations.
        """
        game, joints = self.game, resting.tolist()
        for _ in range(_EXACT_ROUNDS):
            before, is_strict = joints, True
            for player in self._players:
                joints, has_ties = self._exact_response(player, joints)
                is_strict = is_strict and not has_ties
            if joints == before:
                strict = is_strict if self._has_theorem3 else None
                return FoundEquilibrium(tuple(joints), pure_payoffs(game, joints), strict)
        return None

    def _exact_response(self, player: _Responder, joints: list[int]) -> tuple[list[int], bool]:
        """The policy after a best response that changes little, and whether any actions tie."""
        self.cost += _EXACT_RESPONSE * self._evaluation_cost
        options = np.split(player.options(np.array(joints)), player.bounds[1:-1])
        lines = [line.tolist() for line in options]
        rows = zip(self.game.outcomes, lines, strict=True)
        choices = [[outcomes[joint] for joint in line] for outcomes, line in rows]
        optimal = OptimalPolicies(choices, player.agent, self.game.criteria[player.agent])
        present = map(list.index, lines, joints)
        actions = [a if a in t else t[0] for a, t in zip(present, optimal.ties, strict=True)]
        if not optimal.include([[action] for action in actions]):
            actions = optimal.best.actions
        return list(map(list.__getitem__, lines, actions)), any(len(t) > 1 for t in optimal.ties)
