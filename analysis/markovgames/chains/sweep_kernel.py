"""Gauss-Seidel sweeps over the balance equations of a chain, compiled."""

import numpy as np
from numpy.typing import NDArray

from markovgames.algebra.array_types import Floats
from markovgames.execution.compiling import compiled


@compiled
def sweep(
    starts: NDArray[np.uint32],
    targets: NDArray[np.uint32],
    rates: Floats,
    holding: Floats,
    masses: Floats,
    lacking: Floats,
) -> None:
    """Give each state in turn the mass whose outflow it lacks, and pass that flow on."""
    for state in range(np.uint64(len(masses))):
        added = lacking[state] * holding[state]
        masses[state] += added
        lacking[state] = 0.0
        for entry in range(starts[state], starts[state + np.uint64(1)]):
            lacking[targets[entry]] += added * rates[entry]
