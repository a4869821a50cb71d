"""BiCGSTAB for x = b + weight * Px, preconditioned by an incomplete factorisation, compiled.

With its rows divided by pivots, the matrix is D - L - U, and (I - L)(I - U) stands in for it.
That is exact for a queue, or any other tridiagonal chain. By Eisenstat's trick, a product with
the preconditioned matrix is one pass over L and one over U. Sums run in a fixed order.
"""

from typing import Any

import numpy as np

from markovgames.algebra.array_types import Floats
from markovgames.execution.compiling import compiled

_ONE = np.uint64(1)  # an index with no sign spares a test
_LONGEST_SCAN = np.uint64(32)  # entries; a longer row is not searched for the way back
_NEGLIGIBLE = 1e-200  # smaller numbers become 0, since subnormal ones are slow


def empty_factors(size: int, entries: int) -> tuple[Any, ...]:
    """Room for L and U as (starts, targets, entries), the inverse pivots, and the diagonal D."""
    lower, upper = (
        (np.zeros(size + 1, np.uint64), np.empty(entries, np.uint32), np.empty(entries))
        for _ in range(2)
    )
    return lower, upper, np.empty(size), np.empty(size)


@compiled
def factorise(rows: tuple[Any, ...], weight: float, factors: tuple[Any, ...]) -> None:
    """Fill in `factors`, which come from `empty_factors`."""
    (starts, targets, chances), (lower, upper, inverses, diagonal) = rows, factors
    lower_starts, lower_targets, lower_entries = lower
    upper_starts, upper_targets, upper_entries = upper
    below, above = np.uint64(0), np.uint64(0)
    for state in range(np.uint64(len(inverses))):
        staying, returning = 0.0, 0.0
        for i in range(starts[state], starts[state + _ONE]):
            other = np.uint64(targets[i])
            if other == state:
                staying += chances[i]
            elif other < state:
                low, high = upper_starts[other], upper_starts[other + _ONE]
                for j in range(low, high if high - low <= _LONGEST_SCAN else low):
                    if upper_targets[j] == state:
                        returning += chances[i] * upper_entries[j]
        inverse = 1 / max(1 - weight * (staying + returning), 1 - weight)
        inverses[state], diagonal[state] = inverse, (1 - weight * staying) * inverse
        for i in range(starts[state], starts[state + _ONE]):
            entry = weight * chances[i] * inverse
            if targets[i] < state:
                lower_targets[below], lower_entries[below], below = targets[i], entry, below + _ONE
            elif targets[i] > state:
                upper_targets[above], upper_entries[above], above = targets[i], entry, above + _ONE
        lower_starts[state + _ONE], upper_starts[state + _ONE] = below, above


@compiled
def substitute(
    triangle: tuple[Any, ...], side: Floats, found: Floats, backwards: bool | np.bool_
) -> None:
    """Solve (I - triangle) found = side, perhaps in place."""
    starts, targets, entries = triangle
    for step in range(len(side)):
        state = np.uint64(len(side) - 1 - step if backwards else step)
        value = side[state]
        for i in range(starts[state], starts[state + _ONE]):
            value += entries[i] * found[targets[i]]
        found[state] = value
        if abs(value) < _NEGLIGIBLE:
            found[state] = 0.0


@compiled
def multiply(
    factors: tuple[Any, ...], vector: Floats, product: Floats, spare: Floats, other: Floats
) -> tuple[float, float]:
    """The product with the preconditioned matrix. Returns its dot products with `other` and itself.

    Each state of a substitution waits for the one before, which leaves time for the other work.
    """
    (starts, targets, entries), upper, _, diagonal = factors
    substitute(upper, vector, spare, np.bool_(True))
    along, length = 0.0, _NEGLIGIBLE
    for state in range(np.uint64(len(vector))):
        above = spare[state]
        value = vector[state] + (diagonal[state] - 2) * above
        for i in range(starts[state], starts[state + _ONE]):
            value += entries[i] * spare[targets[i]]
        spare[state], whole = value, value + above
        if abs(value) < _NEGLIGIBLE:
            spare[state] = 0.0
        product[state] = whole
        along += whole * other[state]
        length += whole * whole
    return along, length


@compiled
def bicgstab_step(factors: tuple[Any, ...], vectors: Floats, rho: float) -> tuple[float, float]:
    """One step, in place. `rho` is the product of the residual with the shadow vector.

    Returns the new one, and the largest entry of the residual, which is NaN after a breakdown.
    """
    found, residual, direction, shadow = vectors[0], vectors[1], vectors[2], vectors[3]
    moved, turned, spare = vectors[4], vectors[5], vectors[6]
    alpha = rho / multiply(factors, direction, moved, spare, shadow)[0]
    for i in range(len(found)):
        residual[i] -= alpha * moved[i]
    across, length = multiply(factors, residual, turned, spare, residual)
    omega, new_rho, largest = across / length, 0.0, 0.0
    for i in range(len(found)):
        found[i] += alpha * direction[i] + omega * residual[i]
        residual[i] -= omega * turned[i]
        new_rho += shadow[i] * residual[i]
        largest = max(largest, abs(residual[i]))
    beta = new_rho / rho * alpha / omega
    for i in range(len(found)):
        direction[i] = residual[i] + beta * (direction[i] - omega * moved[i])
    return new_rho, largest if np.isfinite(new_rho) else np.nan
