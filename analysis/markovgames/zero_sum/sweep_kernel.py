"""Sweeps of Shapley's operator over a large game, compiled."""

from typing import Any

import numpy as np

from markovgames.algebra.array_types import Floats, Integers
from markovgames.execution.compiling import compiled
from markovgames.normal_form.simplex_kernel import float_minimax, workspace

_ONE = np.uint64(1)  # an index with no sign spares a test


@compiled
def _two_by_two(a: float, b: float, c: float, d: float) -> tuple[float, float, float]:
    """The value of [[a, b], [c, d]], and the probabilities of its first row and first column."""
    top, bottom, left, right = min(a, b), min(c, d), max(a, c), max(b, d)
    if max(top, bottom) >= min(left, right):
        return max(top, bottom), 1.0 if top >= bottom else 0.0, 1.0 if left <= right else 0.0
    row = (d - c) / ((d - c) + (a - b))
    return c + row * (a - c), row, (d - b) / ((d - b) + (a - c))


@compiled
def stage_sweep(
    game: tuple[Any, ...],
    values: Floats,
    image: Floats,
    x: Floats,
    y: Floats,
    backwards: bool,
    low: int,
    high: int,
) -> None:
    """Solve the stage games of the states low:high. x and y get the strategies.

    The game has one row of probabilities per joint action. If `image` is `values` itself, this
    is a sweep of Gauss and Seidel.
    """
    first, shapes, (starts, targets, chances), rewards, weight, gain = game
    tableau, labels = workspace(x.shape[1], y.shape[1])
    row_chances, column_chances = np.empty(x.shape[1]), np.empty(y.shape[1])
    for step in range(low, high):
        state = np.uint64(high - 1 + low - step if backwards else step)
        rows, columns, joint = shapes[state, 0], shapes[state, 1], np.uint64(first[state])
        for i in range(np.uint64(rows)):
            for j in range(np.uint64(columns)):
                mean = 0.0
                for entry in range(starts[joint], starts[joint + _ONE]):
                    mean += chances[entry] * values[targets[entry]]
                tableau[i, j] = rewards[joint] + weight * mean
                joint += _ONE
        if rows == 2 and columns == 2:
            value, p, q = _two_by_two(tableau[0, 0], tableau[0, 1], tableau[1, 0], tableau[1, 1])
            x[state, 0], x[state, 1], y[state, 0], y[state, 1] = p, 1 - p, q, 1 - q
        else:
            value = float_minimax(tableau, labels, rows, columns, row_chances, column_chances)
            for i in range(np.uint64(rows)):
                x[state, i] = row_chances[i]
            for j in range(np.uint64(columns)):
                y[state, j] = column_chances[j]
        image[state] = value - gain


@compiled
def joint_chances(first: Integers, shapes: Integers, x: Floats, y: Floats) -> Floats:
    """The probability of each joint action under the strategies x and y."""
    found = np.empty(first[-1])
    for state in range(len(shapes)):
        for i in range(shapes[state, 0]):
            for j in range(shapes[state, 1]):
                found[first[state] + i * shapes[state, 1] + j] = x[state, i] * y[state, j]
    return found
