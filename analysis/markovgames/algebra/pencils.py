"""Where a matrix of polynomials in t and z can lose rank at z = 0."""

from __future__ import annotations

from typing import Any

from flint import fmpz_mpoly, fmpz_poly

from markovgames.algebra.polynomials import univariate
from markovgames.execution.progress import pulse


def lowest_order(polynomial: fmpz_mpoly, index: int) -> fmpz_poly:
    """The coefficient of the lowest power of variable `index`, as a polynomial in the other."""
    order = min(powers[index] for powers in polynomial.monoms())
    terms = {powers: c for powers, c in polynomial.terms() if powers[index] == order}
    return univariate(polynomial.context().from_dict(terms), 1 - index)


def rank_drops(matrix: list[list[fmpz_mpoly]]) -> fmpz_poly:
    """A polynomial in t, not 0, for a square matrix that is linear in z and not 0.

    If the matrix has less than its usual rank all along a continuous curve z(t), then z(t) keeps
    its sign, which may be 0, between the roots of this polynomial.
    """
    at_zero = [[univariate(entry.subs({1: 0}), 0) for entry in row] for row in matrix]
    slopes = [[univariate(entry.derivative(1), 0) for entry in row] for row in matrix]
    rank, minor = _largest_minor(at_zero)
    if rank == len(matrix) or rank == _largest_minor(at_zero + slopes)[0]:  # the usual rank
        return fmpz_poly(minor)
    return lowest_order(_largest_minor(matrix)[1], 1)


def _largest_minor(matrix: list[list[Any]]) -> tuple[int, Any]:
    """The rank, and a minor of that size that is not 0, by Bareiss's elimination."""
    rank, previous = 0, 1
    while places := [(i, j) for i, row in enumerate(matrix) for j, x in enumerate(row) if x != 0]:
        i, j = min(places, key=lambda place: len(matrix[place[0]][place[1]]))
        pivot, rest = matrix[i], []
        for row in matrix[:i] + matrix[i + 1 :]:
            pulse()
            others = (k for k in range(len(row)) if k != j)
            rest.append([(row[k] * pivot[j] - row[j] * pivot[k]) / previous for k in others])
        matrix, rank, previous = rest, rank + 1, pivot[j]
    return rank, previous
