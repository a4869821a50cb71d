"""Proven bounds on the values of a large game, from floating point and a bound on its rounding.

A potential is subtracted from the rewards, which turns them into advantages and leaves the best
policies as they were. The range of the best advantages bounds the values. If that is too wide,
the advantages are the rewards of the next round. docs/methods/large-models.md has the proof.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from markovgames import limits
from markovgames.algebra.array_types import Floats, Integers
from markovgames.algebra.numbers import rational
from markovgames.games.float_form import UNIT, entries_of
from markovgames.games.game import MarkovGame
from markovgames.mdp import sweep_kernels
from markovgames.mdp.float_iteration import LARGEST, Evaluator
from markovgames.mdp.sparse_rows import Rows, Threads
from markovgames.mdp.value_bounds import ExactSums, ValueBounds, dyadic

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Play = TypeVar("Play")
_ROUNDS = 8
_MARGIN = 1.001  # covers the terms of second order, and the rounding of the error bound itself
_NONE = np.zeros(0)


class Choices(NamedTuple):
    """State s has the choices first[s]:first[s + 1], each of which mixes some joint actions.

    A weight is off by at most `error`, relatively. Without weights they are the joint actions.
    """

    first: Integers
    weights: csr_array | None = None
    error: float = 0.0


class Proof(NamedTuple, Generic[Play]):
    """Bounds, the potential from which one step proves them, and the play that attains them."""

    bounds: ValueBounds
    potential: ExactSums
    play: Play


class Advantages:
    """One agent's rewards for each joint action, less the potentials subtracted so far."""

    def __init__(self, game: MarkovGame, agent: int, threads: Threads) -> None:
        self.floats = floats = game.floats
        self.criterion, self.first, self.threads = game.criteria[agent], floats.first, threads
        self.rows = Rows.of(floats.starts, floats.targets, floats.chances)
        paid, paid_error = floats.paid(agent)
        self.endings = _NONE if floats.endings is None else floats.endings
        if len(paid) < len(floats.which):  # the game shares outcomes
            starts = np.append(0, np.cumsum(np.diff(floats.starts)[floats.which]))
            limits.require_within(starts[-1], limits.ARRAY_JOINT_ACTIONS, "probabilities in all")
            entries = entries_of(floats.starts, floats.which)
            self.rows = Rows.of(starts, floats.targets[entries], floats.chances[entries])
            paid = paid[floats.which]
            self.endings = self.endings[floats.which] if len(self.endings) else _NONE
        self.values, self.errors = paid.copy(), np.abs(paid)
        weight = rational(self.criterion.weight)
        horizon = 1 if weight == 1 else 1 / (1 - weight)
        if horizon >= 10**13 or self.errors.max() * float(horizon) > LARGEST / 1e20:
            raise OverflowError
        self.errors *= UNIT
        self.errors += paid_error
        self.doubtful = floats.doubtful()
        self.doubts = _NONE if self.doubtful is None else np.zeros(len(paid))
        self.numbers = float(weight), float(1 - weight), floats.quick_error, floats.ending_error
        self.evaluator = Evaluator(float(weight), bool(len(self.endings)), threads)
        self.threshold = -np.inf  # no advantage below this bears on the last bounds
        self.terms: list[Floats] = []

    def copy(self) -> Advantages:
        """One from which a potential can be subtracted on trial."""
        other = copy(self)
        other.values, other.errors = self.values.copy(), self.errors.copy()
        other.doubts, other.terms = self.doubts.copy(), self.terms.copy()
        return other

    def subtract(self, potential: Floats) -> None:
        game = self.first, self.rows, self.endings, self.numbers
        changed = self.values, self.errors, self.doubts
        kernel = sweep_kernels.subtract_potential
        self.threads.sweep(len(self.rows.chances), kernel, *game, potential, *changed)
        self.terms.append(potential)

    def mixed(self, choices: Choices) -> tuple[Floats, Floats]:
        """The advantage of each choice, and a bound on its error."""
        errors = self.errors.copy()
        if self.doubtful is not None:
            np.add(errors, self.doubts, out=errors, where=self.doubtful)
        values, weights = self.values, choices.weights
        if weights is not None:
            rounding = choices.error + (int(np.diff(weights.indptr).max()) + 1) * UNIT
            values, errors = (
                weights @ values,
                weights @ (errors + rounding * np.abs(values)) + 1e-180,
            )
        errors *= _MARGIN
        return values, errors

    def best(self, choices: Choices, sign: int = 1) -> tuple[float, float, Integers]:
        """Bounds on the best advantage of all states, and the choices that secure the lower one.

        With the sign -1, the best is the smallest, and the bounds are on its negative.
        """
        values, errors = self.mixed(choices)
        chosen = np.empty(len(self.first) - 1, np.int64)
        arguments = choices.first, values if sign > 0 else -values, errors, chosen
        ranges = self.threads.sweep(len(values), sweep_kernels.best_ends, *arguments)
        least, most = min(part[0] for part in ranges), max(part[1] for part in ranges)
        least, most = float(np.nextafter(least, -np.inf)), float(np.nextafter(most, np.inf))
        self.threshold = least if choices.weights is None else -np.inf
        return least, most, chosen - choices.first[:-1]

    def examine(self, wanted: NDArray[np.bool_]) -> bool:
        """Try to clear some rows of doubt. False if none was cleared."""
        if self.doubtful is None or not (wanted := wanted & self.doubtful).any():
            return False
        remaining = self.floats.doubtful(wanted)
        assert remaining is not None
        before, self.doubtful = self.doubtful, self.doubtful & remaining
        return not np.array_equal(before, self.doubtful)

    def proof(self, least: float, most: float, play: Play) -> Proof[Play]:
        """What follows if one step gains from `least` to `most` over the potential."""
        size, terms = len(self.first) - 1, list(self.terms)
        if self.criterion.has_gain:
            bounds = ValueBounds(size, [], dyadic(least), dyadic(most))
            origin = ExactSums(size, terms, fmpq(0))[0]
            return Proof(bounds, ExactSums(size, terms, -origin), play)
        horizon = rational(self.criterion.horizon)
        below, above = (dyadic(end) * horizon for end in self.evaluator.ends([(least, most)]))
        middle = fmpq(0) if self.evaluator.can_end else (below + above) / 2
        return Proof(ValueBounds(size, terms, below, above), ExactSums(size, terms, middle), play)

    def narrowed(
        self, aim: fmpq, propose: Callable[[float], Floats], prove: Callable[[], Proof[Play]]
    ) -> Proof[Play]:
        """Subtract proposals until the bounds are as narrow as `aim`, or stop narrowing."""
        allowed = float(aim / rational(self.criterion.horizon))
        best: Proof[Play] | None = None
        goal = 0.25 * allowed
        for _ in range(_ROUNDS):
            self.subtract(propose(goal))
            found = prove()
            if found.bounds.width > aim and self.examine(self._decisive(allowed)):
                found = prove()
            is_stuck = best is not None and found.bounds.width > best.bounds.width / 2
            if best is None or found.bounds.width < best.bounds.width:
                best = found
            if is_stuck or best.bounds.width <= aim:
                break
            goal = 0.05 * allowed
        assert best is not None
        return best

    def _decisive(self, allowed: float) -> NDArray[np.bool_]:
        if not len(self.doubts):
            return np.zeros(0, bool)
        return (self.doubts > allowed / 16) & (self.values + 2 * self.doubts >= self.threshold)


@contextmanager
def advantages_of(game: MarkovGame, agent: int) -> Iterator[Advantages]:
    """Raises `OverflowError` if the game's numbers are beyond floating point."""
    with Threads(len(game.states), len(game.floats.chances)) as threads:
        yield Advantages(game, agent, threads)
