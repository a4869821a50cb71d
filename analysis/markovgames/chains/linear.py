"""Exact solutions of x = Qx + b, where the powers of the non-negative matrix Q tend to zero.

Every linear system in the study of a chain can be put in this form. I - Q is then a non-singular
M-matrix, so its diagonal serves for pivots in any order.
"""

import heapq
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from flint import fmpq, fmpz_mat

from markovgames.model import limits
from markovgames.model.numbers import ONE, ZERO, Number, cleared, parameters_of, ratio
from markovgames.model.rational_functions import Parameters

_SMALL = 30  # unknowns; up to here a dense solve is quicker than finding the sparsity


class Solution(NamedTuple):
    """x = numerators / scale, left unreduced because callers mostly divide again."""

    numerators: list[list[Number]]
    scale: Number

    def values(self) -> list[list[Number]]:
        return [[entry / self.scale for entry in row] for row in self.numerators]


def restricted(
    rows: Sequence[Mapping[int, Number]], members: Sequence[int]
) -> list[dict[int, Number]]:
    """The submatrix on `members`, renumbered."""
    index = {state: position for position, state in enumerate(members)}
    return [{index[j]: p for j, p in rows[i].items() if j in index} for i in members]


def solve(
    rows: Sequence[Mapping[int, Number]], sides: Sequence[Sequence[Number]], left: bool = False
) -> Solution:
    """Solve x = Qx + b for each column b of `sides`; with `left`, x = xQ + b."""
    size = len(rows)
    if size > _SMALL and sum(map(len, rows)) < size * size // 4:
        return Solution(_sparse(_transposed(rows) if left else rows, sides), ONE)
    return _dense(rows, sides, left)


def _transposed(rows: Sequence[Mapping[int, Number]]) -> list[dict[int, Number]]:
    columns: list[dict[int, Number]] = [{} for _ in rows]
    for i, row in enumerate(rows):
        for j, entry in row.items():
            columns[j][i] = entry
    return columns


def _dense(
    rows: Sequence[Mapping[int, Number]], sides: Sequence[Sequence[Number]], left: bool
) -> Solution:
    size = len(rows)
    if not size:
        return Solution([], ONE)
    limits.require_within(size, limits.DENSE_STATES, "densely connected states in an exact solve")
    width = len(sides[0])
    flat = [entry for side in sides for entry in side]
    kinds = {type(entry) for row in rows for entry in row.values()} | set(map(type, flat))
    parameters = () if kinds <= {fmpq} else parameters_of(_entries(rows, flat))
    # Each row of a chain has its own denominator. Clearing it before any transposition keeps
    # the integers as short as the input.
    matrix, scales = [], []
    for i, row in enumerate(rows):
        entries = [row.get(j, ZERO) for j in range(size)]
        entries[i] = entries[i] - 1
        numerators, scale = cleared(entries, parameters)
        matrix.append(numerators)
        scales.append(scale)
    tops, common = cleared(flat, parameters)
    right = [tops[i * width : (i + 1) * width] for i in range(size)]
    if not left:
        right = [[entry * s for entry in row] for row, s in zip(right, scales, strict=True)]
    solved, determinant = (_bareiss if parameters else _integer)(matrix, right, left)
    if left:
        solved = [[entry * s for entry in row] for row, s in zip(solved, scales, strict=True)]
    return _as_numbers(solved, -determinant * common, parameters)


def _entries(rows: Sequence[Mapping[int, Number]], more: list[Number]) -> list[Number]:
    return [entry for row in rows for entry in row.values()] + more


def _as_numbers(rows: list[list[Any]], scale: Any, parameters: Parameters) -> Solution:
    one = scale**0
    numbers = [[ratio(entry, one, parameters) for entry in row] for row in rows]
    return Solution(numbers, ratio(scale, one, parameters))


def _integer(matrix: list[list[Any]], right: list[list[Any]], left: bool) -> tuple[Any, Any]:
    system: Any = fmpz_mat(matrix).transpose() if left else fmpz_mat(matrix)
    numerators, denominator = system.solve(fmpz_mat(right)).numer_denom()
    return numerators.tolist(), denominator


def _bareiss(matrix: list[list[Any]], right: list[list[Any]], left: bool) -> tuple[Any, Any]:
    """Fraction-free elimination over polynomials: every division is exact."""
    size = len(matrix)
    lines = zip(*matrix, strict=True) if left else matrix
    rows = [[*line, *side] for line, side in zip(lines, right, strict=True)]
    previous = rows[0][0] ** 0
    for k, pivot in enumerate(rows):
        for row in rows[k + 1 :]:
            for j in range(k + 1, len(pivot)):
                row[j] = (row[j] * pivot[k] - row[k] * pivot[j]) / previous
        previous = pivot[k]
    solved = [row[size:] for row in rows]
    for k in reversed(range(size - 1)):
        for c, side in enumerate(solved[k]):
            known = sum(rows[k][j] * solved[j][c] for j in range(k + 1, size))
            solved[k][c] = (side * previous - known) / rows[k][k]
    return solved, previous


def _sparse(
    given: Sequence[Mapping[int, Number]], given_sides: Sequence[Sequence[Number]]
) -> list[list[Number]]:
    """Eliminate the unknowns that cause little fill, cheapest first; solve the rest densely."""
    rows = [dict(row) for row in given]
    sides = [list(side) for side in given_sides]
    users = [set(column) - {j} for j, column in enumerate(_transposed(rows))]

    def fill(k: int) -> int:
        return len(users[k]) * (len(rows[k]) - (k in rows[k]))

    queue = sorted((fill(k), k) for k in range(len(rows)))
    remaining, order = set(range(len(rows))), []
    while queue:
        cost, k = heapq.heappop(queue)
        if k not in remaining or cost != fill(k):
            continue
        if cost > max(36, len(remaining) // 4):
            break
        remaining.remove(k)
        order.append(k)
        _substitute(k, rows, sides, users)
        for neighbour in users[k] | rows[k].keys():
            heapq.heappush(queue, (fill(neighbour), neighbour))
    core = sorted(remaining)
    solved = _dense(restricted(rows, core), [sides[k] for k in core], False).values()
    for k, values in zip(core, solved, strict=True):
        sides[k] = values
    for k in reversed(order):
        for j, entry in rows[k].items():
            sides[k] = [a + entry * b for a, b in zip(sides[k], sides[j], strict=True)]
    return sides


def _substitute(
    k: int, rows: list[dict[int, Number]], sides: list[list[Number]], users: list[set[int]]
) -> None:
    """Solve row k for its own unknown, and put the result into every row that uses it."""
    leaving = 1 - rows[k].pop(k, ZERO)
    pivot = rows[k] = {j: entry / leaving for j, entry in rows[k].items()}
    side = sides[k] = [entry / leaving for entry in sides[k]]
    for j in pivot:
        users[j] |= users[k] - {j}
        users[j].remove(k)
    for i in users[k]:
        row = rows[i]
        weight = row.pop(k)
        for j, entry in pivot.items():
            row[j] = row.get(j, ZERO) + weight * entry
        sides[i] = [a + weight * b for a, b in zip(sides[i], side, strict=True)]
