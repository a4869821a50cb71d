"""The balance equations of an irreducible chain in floats, and their rounding errors.

A vector gives each state a mass. Its net flow is what leaves each state less what enters it, and
is 0 for the stationary masses. Self-loops play no part, so nothing is taken from 1.
"""

from __future__ import annotations

from typing import cast

import numpy as np
from scipy.sparse import csr_array

from markovgames.algebra.array_types import Floats
from markovgames.chains.float_chain import FloatChain
from markovgames.games.float_form import UNIT

_UNDERFLOW = 2.0**-1000  # per unit of mass, more than all the flows of a state lose to underflow


class Balance:
    def __init__(self, chain: FloatChain) -> None:
        self.chain, self.size = chain, chain.size
        chances = chain.chances
        self.exits = np.diff(chances.indptr)
        states = np.arange(self.size, dtype=chances.indices.dtype)
        self.moving = np.repeat(states, self.exits) != chances.indices
        entries = np.where(self.moving, chances.data, 0.0), chances.indices, chances.indptr
        self.rates: csr_array[np.float64] = csr_array(entries, chances.shape)
        self._entering = self.rates.T
        self.leaving = cast("Floats", self.rates @ np.ones(self.size))
        self.entrances = np.bincount(chances.indices, minlength=self.size)
        self._inward_error = 1.01 * ((self.entrances + 2) * UNIT + chain.error)
        self._outward_error = 1.01 * ((self.exits + 2) * UNIT + chain.error)

    def inflow(self, masses: Floats) -> Floats:
        return cast("Floats", self._entering @ masses)

    def net(self, masses: Floats) -> Floats:
        return masses * self.leaving - self.inflow(masses)

    def doubt(self, masses: Floats) -> Floats:
        """A bound on how far `net(masses)` is from the net flow under the exact probabilities."""
        sizes = abs(masses)
        bound = self._inward_error * self.inflow(sizes)
        bound += self._outward_error * (self.leaving * sizes)
        bound += _UNDERFLOW * max(1.0, sizes.max())
        return bound

    def accurate_net(self, masses: Floats) -> tuple[Floats, Floats]:
        """The net of the rounded flows of positive masses, in about twice the precision.

        A bound on its error comes second. Each flow is split at a power of two that is fixed for
        the state, so that the high parts add up without rounding.
        """
        sources, targets = self.chain.sources, self.rates.indices
        flows = masses[sources] * self.rates.data
        through = np.bincount(sources, flows, self.size) + np.bincount(targets, flows, self.size)
        cut = np.ldexp(2.0, np.frexp(through)[1])
        high, low = np.zeros(self.size), np.zeros(self.size)
        for sign, states in (1, sources), (-1, targets):
            parts = (flows + cut[states]) - cut[states]
            high += sign * np.bincount(states, parts, self.size)
            low += sign * np.bincount(states, flows - parts, self.size)
        net = high + low
        terms = self.exits + self.entrances + 2
        return net, 2 * UNIT * abs(net) + (terms * UNIT) ** 2 * cut
