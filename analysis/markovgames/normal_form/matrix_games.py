"""Exact matrix games: a basis from floating point, solved and verified; else integer pivoting."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from markovgames.algebra.array_types import Floats
from markovgames.algebra.fields import ONE, ZERO, Number, Vector
from markovgames.algebra.linear_systems import solve_both_ways
from markovgames.algebra.numbers import rational
from markovgames.algebra.pivoting import Tableau
from markovgames.algebra.rational_functions import cleared
from markovgames.execution.compiling import interpreted, quickest
from markovgames.games.policies import Strategy
from markovgames.normal_form.simplex_kernel import minimax_seconds, simplex, workspace

_PIVOT_UP_TO = 400  # entries; a larger game is first solved in floats

_Entries = Callable[
    [Sequence[int], Sequence[int]], list[Number]
]  # some rows and columns, flattened


class Optimal(NamedTuple):
    value: Number
    row: Strategy
    column: Strategy


def rows_of(entries: Sequence[Number], columns: int) -> list[Sequence[Number]]:
    return [entries[first : first + columns] for first in range(0, len(entries), columns)]


def solve_exact(entries: Sequence[Number], columns: int) -> Optimal:
    """The game with these rational entries, row after row. Rows maximise."""
    rows = rows_of(entries, columns)
    floors, ceilings = list(map(min, rows)), list(map(max, zip(*rows, strict=True)))
    if (value := max(floors)) == min(ceilings):
        return Optimal(value, {floors.index(value): ONE}, {ceilings.index(value): ONE})
    numerators, scale = cleared(entries)
    integers = list(map(int, numerators))
    low, high = min(integers), max(integers)
    if len(entries) > _PIVOT_UP_TO:
        floats = np.array([(entry - low) / (high - low) for entry in integers]).reshape(-1, columns)
        if found := _from_floats(
            floats, lambda own, other: [rows[i][j] for i in own for j in other]
        ):
            return found
    step = math.gcd(*[entry - low for entry in integers])
    shifted, x, y = _pivoted([(entry - low) // step + 1 for entry in integers], columns)
    return Optimal(((shifted - 1) * step + low) / scale, x, y)


def solve_numeric(matrix: NDArray[Any]) -> Optimal:
    """The same for an array of machine numbers, converting only the entries that matter."""

    def block(rows: Sequence[int], columns: Sequence[int]) -> list[Number]:
        entries = matrix[np.ix_(rows, columns)].ravel().tolist()
        return list(map(rational if matrix.dtype.kind == "f" else fmpq, entries))

    floats = matrix.astype(float)
    size = np.abs(floats).max()
    if (
        matrix.size > _PIVOT_UP_TO
        and 1e-200 < size < 1e200
        and (found := _from_floats(floats / size, block))
    ):
        return found
    return solve_exact(block(*map(range, matrix.shape)), matrix.shape[1])


def _from_floats(floats: Floats, block: _Entries) -> Optimal | None:
    """`floats` is the game, shifted and scaled into [-1, 1], to within three roundings."""
    height, width = floats.shape
    tableau, labels = interpreted(workspace)(height, width)
    tableau[:height, :width] = 1 + (floats - floats.min()) / (np.ptp(floats) or 1)
    if not quickest(simplex, minimax_seconds(height, width))(tableau, labels, height, width):
        return None
    rows = sorted(label - width for label in labels[:width].tolist() if label >= width)
    columns = sorted(label for label in labels[width:].tolist() if label < width)
    found = equalising(block(rows, columns), rows, columns)
    if found is None or min(*found.row.values(), *found.column.values()) < 0:
        return None
    value, x, y = found
    if _holds_down(floats, block, y, rows, value) and _holds_down(
        -floats.T, lambda own, other: [-e for e in block(other, own)], x, columns, -value
    ):
        return found
    return None


def equalising(
    entries: Sequence[Number], rows: Sequence[int], columns: Sequence[int]
) -> Optimal | None:
    """The weights on a square block that leave the other side indifferent, if they are unique."""
    size = len(rows)
    bordered: list[Vector] = [
        *[[*line, ONE] for line in rows_of(entries, size)],
        [*[ONE] * size, ZERO],
    ]
    try:
        (*y, value), (*x, _) = solve_both_ways(bordered, [*[ZERO] * size, ONE])
    except ZeroDivisionError:
        return None
    row, column = (
        {i: p for i, p in zip(*pair, strict=True) if p} for pair in [(rows, x), (columns, y)]
    )
    return Optimal(-value, row, column)


def _holds_down(
    floats: Floats, block: _Entries, y: Strategy, tight: list[int], value: Number
) -> bool:
    """Whether no row earns more than `value` against y. The `tight` rows earn exactly that."""
    used = list(y)
    earned = floats[:, used] @ np.array(list(y.values()), float)
    error = (len(used) + 8) * 2.0**-52
    close = set(np.flatnonzero(earned >= earned[tight[0]] - 2 * error).tolist()) - set(tight)
    if not close:
        return True
    weights, scale = cleared(list(y.values()))
    return all(
        sum(entry * weight for entry, weight in zip(block([row], used), weights, strict=True))
        <= value * scale
        for row in close
    )


def _pivoted(entries: list[int], width: int) -> tuple[fmpq, Strategy, Strategy]:
    """Maximise sum(w) subject to Bw <= 1, for a positive B. w and its dual give the strategies."""
    tableau = Tableau.of(
        [[*entries[i : i + width], 1] for i in range(0, len(entries), width)], [1] * width
    )
    tableau.maximise()
    value = fmpq(tableau.denominator, tableau.rows[-1][-1])
    y, x = ({action: w * value for action, w in side.items()} for side in tableau.solution())
    return value, x, y
