"""Matrix games in floating point. The exact solvers and minimax-Q all start here."""

import numpy as np

from markovgames.algebra.array_types import Floats, Integers
from markovgames.execution.compiling import compiled

_NEGLIGIBLE = 1e-13  # against payoffs scaled into [1, 2]
_SMALLEST_PIVOT = 1e-11


def minimax_seconds(rows: int, columns: int) -> float:
    """Roughly how long Python takes over a game of this size, without the compiler."""
    return 1e-6 * (rows + 1) * (columns + 1) * (2 + 0.5 * min(rows, columns))


@compiled
def workspace(rows: int, columns: int) -> tuple[Floats, Integers]:
    """A tableau and its labels, for games up to this size."""
    return np.empty((rows + 1, columns + 1)), np.empty(rows + columns, np.int64)


@compiled
def simplex(tableau: Floats, labels: Integers, rows: int, columns: int) -> bool:
    """Maximise sum(w) subject to Bw <= 1, for a positive B in the tableau. False if it stalls.

    Labels number the columns' variables and then the rows' slacks. The first `columns` labels
    belong to the tableau's columns, and the rest to its rows.
    """
    for i in range(rows):
        tableau[i, columns] = 1.0
    for j in range(columns):
        tableau[rows, j] = -1.0
    tableau[rows, columns] = 0.0
    for label in range(rows + columns):
        labels[label] = label
    for _ in range(50 * (rows + columns)):
        entering, steepest = -1, -_NEGLIGIBLE
        for j in range(columns):
            if tableau[rows, j] < steepest:
                entering, steepest = j, tableau[rows, j]
        if entering < 0:
            return True
        leaving, least = -1, np.inf
        for i in range(rows):
            if tableau[i, entering] > _SMALLEST_PIVOT:
                # The small offset favours the larger pivot among rows that tie.
                step = (max(tableau[i, columns], 0.0) + 1e-16) / tableau[i, entering]
                if step < least:
                    leaving, least = i, step
        if leaving < 0:
            return False
        inverse = 1.0 / tableau[leaving, entering]
        tableau[leaving, entering] = 1.0
        for j in range(columns + 1):
            tableau[leaving, j] *= inverse
        for i in range(rows + 1):
            if i != leaving:
                factor, tableau[i, entering] = tableau[i, entering], 0.0
                for j in range(columns + 1):
                    tableau[i, j] -= factor * tableau[leaving, j]
        labels[entering], labels[columns + leaving] = labels[columns + leaving], labels[entering]
    return False


@compiled
def float_minimax(
    tableau: Floats, labels: Integers, rows: int, columns: int, x: Floats, y: Floats
) -> float:
    """The value of the game in the tableau's corner, which is overwritten; x and y get strategies.

    Should the simplex stall, they get the best pure ones, and the value is what x guarantees.
    """
    floor, ceiling, low, high, row, column = -np.inf, np.inf, np.inf, -np.inf, 0, 0
    for i in range(rows):
        x[i], worst = 0.0, np.inf
        for j in range(columns):
            worst = min(worst, tableau[i, j])
        low = min(low, worst)
        if worst > floor:
            floor, row = worst, i
    for j in range(columns):
        y[j], worst = 0.0, -np.inf
        for i in range(rows):
            worst = max(worst, tableau[i, j])
        high = max(high, worst)
        if worst < ceiling:
            ceiling, column = worst, j
    if floor < ceiling:
        for i in range(rows):
            for j in range(columns):
                tableau[i, j] = 1.0 + (tableau[i, j] - low) / (high - low)
        if simplex(tableau, labels, rows, columns):
            value = 1.0 / tableau[rows, columns]
            for j in range(columns):
                if labels[j] >= columns:
                    x[labels[j] - columns] = max(tableau[rows, j] * value, 0.0)
            for i in range(rows):
                if labels[columns + i] < columns:
                    y[labels[columns + i]] = max(tableau[i, columns] * value, 0.0)
            return float(low + (value - 1.0) * (high - low))
    x[row] = y[column] = 1.0
    return float(floor)
