"""Policy iteration for total reward among the policies that end, in floats. It proves nothing."""

from __future__ import annotations

import numpy as np

from markovgames.algebra.array_types import Floats, Integers
from markovgames.execution.progress import pulse, track
from markovgames.games.float_loops import ChoiceGraph
from markovgames.mdp import sweep_kernels
from markovgames.mdp.float_iteration import LARGEST, Evaluator, chain_of, rounding_noise
from markovgames.mdp.sparse_rows import Rows, Threads

_MOST_ROUNDS = 300
_LONGEST_PLAY = 1e13  # expected steps; beyond them, floats cannot evaluate a policy
_STALLS = 3  # evaluations of one policy that may fail to halve its residual
_SWEEPS = 4  # in each direction, between evaluations


class EndingIteration:
    """Keeps a `policy` that ends from every state. Raises `OverflowError` if there is none."""

    def __init__(self, graph: ChoiceGraph) -> None:
        self.graph, self.end = graph, np.array([graph.size])
        if not len(graph.states) or (policy := graph.towards(self.end)).min() < 0:
            raise OverflowError
        self.policy: Integers = policy
        self.first = np.searchsorted(graph.states, np.arange(graph.size + 1))
        self.moves = graph.chances[:, :-1]
        self.rows = Rows.of(self.moves.indptr, self.moves.indices, self.moves.data)
        self.threads = Threads(graph.size, 0)  # with no work to share, it starts no thread
        self.evaluator = Evaluator(1.0, True, self.threads)

    def evaluated(self, rewards: Floats, goal: float, start: Floats | None = None) -> Floats:
        """The policy's values, with a residual of at most `goal` if floats allow.

        Raises `OverflowError` if play lasts too long for them.
        """
        values = np.zeros(self.graph.size) if start is None else start.copy()
        chain = chain_of(self.rows, self.rows.lengths(), self.policy, self.threads)
        matrix, paid = chain.matrix(self.graph.size), rewards[self.policy]
        ceiling = min(LARGEST, _LONGEST_PLAY * np.abs(paid).max() + 2 * np.abs(values).max())
        least, stalls = np.inf, 0
        while stalls < _STALLS:
            residual = paid + matrix @ values - values
            if not (largest := float(np.abs(residual).max())) < LARGEST:
                raise OverflowError
            if largest <= (wanted := max(goal, rounding_noise(values) / 4)):
                break
            if largest > least / 2:
                stalls += 1
            least = min(least, largest)
            values += self.evaluator.until_the_end(chain, residual, wanted / largest / 2)
            if not np.abs(values).max() <= ceiling:
                raise OverflowError
        return values

    def optimised(self, rewards: Floats, goal: float) -> Floats:
        """Improve the policy until no step gains about `goal`, and return its values."""
        values = self.evaluated(rewards, goal / 2)
        for _ in track(range(_MOST_ROUNDS), "Policy iteration in floating point"):
            least_gain = max(goal / 2, rounding_noise(values))
            if not (self._switches(rewards, values, least_gain)[1] > 0).any():
                break
            ahead = values.copy()
            for backwards in (True, False) * _SWEEPS:
                pulse()
                arguments = self.first, self.rows, rewards, 1.0, ahead
                sweep_kernels.gauss_seidel_sweep(*arguments, backwards)
            if self._improve(rewards, ahead, least_gain):
                values = ahead
            elif not self._improve(rewards, values, least_gain):
                break
            values = self.evaluated(rewards, goal / 2, values)
        return values

    def _switches(
        self, rewards: Floats, values: Floats, least_gain: float
    ) -> tuple[Integers, Floats]:
        """Each state's best choice, and by how much more than `least_gain` it beats the policy."""
        gains, best = np.empty(len(values)), self.policy.copy()
        arguments = self.first, self.rows, rewards, 1.0, values, gains, best
        sweep_kernels.greedy_sweep(*arguments, 0, len(values))
        worth = rewards + self.moves @ values
        return best, worth[best] - worth[self.policy] - least_gain

    def _improve(self, rewards: Floats, values: Floats, least_gain: float) -> bool:
        """Switch wherever that gains and play still ends. False if that is nowhere."""
        best, surplus = self._switches(rewards, values, least_gain)
        before, better = self.policy, np.where(surplus > 0, best, self.policy)
        can_end = np.isfinite(self.graph.among(better).distances(self.end)[:-1])
        self.policy = np.where(can_end, better, before)
        return not np.array_equal(before, self.policy)
