"""A game's outcomes as sparse floating-point arrays, for methods that guess before they prove."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from markovgames.algebra.array_types import Floats, Integers
from markovgames.algebra.fields import ONE, Number, total
from markovgames.games.outcomes import Outcome

UNIT = 2.0**-53  # the largest relative error of one rounding
DOUBT = 24 * UNIT  # per entry: how much more the errors of a doubtful outcome may add up to
_LEAST = 2.0**-1074  # stands for a chance of ending that is too small for a float


def entries_of(starts: Integers, rows: Integers) -> Integers:
    """The positions of the entries of some rows, where row r has starts[r]:starts[r + 1]."""
    counts = starts[rows + 1] - starts[rows]
    found: Integers = np.repeat(starts[rows + 1] - np.cumsum(counts), counts)
    return found + np.arange(len(found))


class FloatForm:
    """State s has the choices first[s]:first[s + 1], and choice c has the outcome which[c].

    Outcomes that the game shares stay shared. Outcome o goes to targets[i] with probability
    chances[i], for i in starts[o]:starts[o + 1].

    Each exact probability is within `error` * chances[i] of chances[i], or within 2^-1074 if that
    is more. No exact probability is 0, though one may be too small for a float. `error` can take
    time to find. `quick_error` is known at once, and holds in all but the `doubtful` outcomes.
    """

    quick_error = UNIT
    ending_error = 0.0  # of `endings`: absolute, and beside one rounding

    def __init__(self, choices: Sequence[Sequence[Outcome]]) -> None:
        flat = list(chain.from_iterable(choices))
        _, firsts, which = np.unique(np.fromiter(map(id, flat), np.uint64), True, True)
        order = np.argsort(firsts)  # the order of memory addresses must not reach any result
        self.distinct: Sequence[Outcome] = [flat[index] for index in firsts[order].tolist()]
        rows = [outcome.to for outcome in self.distinct]
        self.first: Integers = np.cumsum([0, *map(len, choices)])
        self.which: Integers = np.argsort(order)[which]
        self.starts: Integers = np.cumsum([0, *map(len, rows)])
        self.targets: Integers = np.fromiter(chain.from_iterable(rows), np.int64)
        self.chances: Floats = np.fromiter(chain.from_iterable(row.values() for row in rows), float)

    @property
    def size(self) -> int:
        """The number of states."""
        return len(self.first) - 1

    @cached_property
    def error(self) -> float:
        return self.quick_error

    def doubtful(self, examined: NDArray[np.bool_] | None = None) -> NDArray[np.bool_] | None:
        """Which outcomes may be off by `DOUBT`, if any. Most that are `examined` are cleared."""
        return None

    @cached_property
    def endings(self) -> Floats | None:
        """Each outcome's chance of ending the game, if some outcome has one."""
        missing = [1 - total(outcome.to.values()) for outcome in self.distinct]
        if not any(missing):
            return None
        return np.maximum(np.array(missing, float), [_LEAST if end else 0.0 for end in missing])

    def paid(self, agent: int) -> tuple[Floats, float]:
        """Each outcome's expected reward, and a bound on its error beside one rounding."""
        return np.array([outcome.reward[agent] for outcome in self.distinct], float), 0.0

    def rewards(self, agent: int) -> tuple[Floats, Number]:
        """Each outcome's expected reward in [-1, 1], and the exact unit that this is in."""
        paid = [outcome.reward[agent] for outcome in self.distinct]
        unit = max(max(paid), -min(paid)) or ONE
        return np.array(paid if unit == 1 else [reward / unit for reward in paid], float), unit

    @cached_property
    def _outcome_of_entry(self) -> Integers:
        return np.repeat(np.arange(len(self.distinct)), np.diff(self.starts))

    def expected(self, values: Floats) -> Floats:
        """For each outcome, the mean of `values` over the next state."""
        terms = self.chances * values[self.targets]
        return np.bincount(self._outcome_of_entry, terms, len(self.distinct)).astype(
            float, copy=False
        )

    def moves(self, weights: Floats) -> tuple[Integers, Integers, Floats]:
        """The states, next states and chances of the chain that gives each choice a weight."""
        used = np.flatnonzero(weights)
        counts = self.starts[self.which[used] + 1] - self.starts[self.which[used]]
        entries = entries_of(self.starts, self.which[used])
        states = np.repeat(np.searchsorted(self.first, used, side="right") - 1, counts)
        return (
            states,
            self.targets[entries],
            self.chances[entries] * np.repeat(weights[used], counts),
        )
