"""Outcomes as sparse floating-point arrays, for methods that guess before they prove."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from markovgames.model.game import Outcome
from markovgames.model.numbers import ONE, Number

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


class FloatOutcomes(NamedTuple):
    """State s has the choices first[s]:first[s + 1], and choice c has the outcome which[c].

    Outcomes that the game shares stay shared. Outcome o goes to targets[i] with probability
    chances[i], for i in starts[o]:starts[o + 1].
    """

    first: Integers
    which: Integers
    starts: Integers
    targets: Integers
    chances: Floats
    distinct: list[Outcome]

    def rewards(self, agent: int) -> tuple[Floats, Number]:
        """Each outcome's expected reward in [-1, 1], and the exact unit that this is in."""
        paid = [outcome.reward[agent] for outcome in self.distinct]
        unit = max(max(paid), -min(paid)) or ONE
        return np.array(paid if unit == 1 else [reward / unit for reward in paid], float), unit

    def matrix(self) -> Any:
        """[outcome, next state], as a scipy array."""
        from scipy.sparse import csr_array

        shape = len(self.distinct), len(self.first) - 1
        return csr_array((self.chances, self.targets, self.starts), shape)


def float_outcomes(choices: Sequence[Sequence[Outcome]]) -> FloatOutcomes:
    flat = list(chain.from_iterable(choices))
    _, firsts, which = np.unique(np.fromiter(map(id, flat), np.uint64), True, True)
    order = np.argsort(firsts)  # the order of memory addresses must not reach any result
    distinct = [flat[index] for index in firsts[order].tolist()]
    rows = [outcome.to for outcome in distinct]
    return FloatOutcomes(
        np.cumsum([0, *map(len, choices)]),
        np.argsort(order)[which],
        np.cumsum([0, *map(len, rows)]),
        np.fromiter(chain.from_iterable(rows), np.int64),
        np.fromiter(chain.from_iterable(row.values() for row in rows), float),
        distinct,
    )
