"""Passes over all the rows of a sparse matrix of probabilities, compiled.

Row r holds values[starts[r]:starts[r + 1]]. The tests here err on one side: they pick out every
row in which `read_row` might do more than take each float literally, and a few others.
"""

import math

import numpy as np
from numpy.typing import NDArray

from markovgames.algebra.array_types import Floats, Integers
from markovgames.execution.compiling import compiled
from markovgames.games.float_rows import DOUBLE, UNITS

_EPSILON, _COINCIDENCE, _DIGITS = DOUBLE.epsilon, DOUBLE.coincidence, DOUBLE.typed_digits
_PLACES, _RESIDUE_BITS, _SHARES = DOUBLE.places, DOUBLE.residue_bits, DOUBLE.shares
_POWERS = np.array([float(10**power) for power in range(_DIGITS + 202)])
_BATCH = 256  # rows that are examined together


@compiled
def row_patterns(
    starts: Integers, bits: NDArray[np.uint64], wanted: NDArray[np.bool_], most: int
) -> tuple[NDArray[np.int32], bool]:
    """For each wanted row, the first wanted row with the same bits, and for the others -1.

    The flag is False if the search gave up, having met more than `most` different rows.
    """
    capacity, shift = 4, 62
    while capacity < 4 * most:
        capacity, shift = 2 * capacity, shift - 1
    table, like = np.full(capacity, -1, np.int32), np.empty(len(wanted), np.int32)
    for row in range(len(wanted)):
        like[row] = -1
        if not wanted[row]:
            continue
        low, length, code = starts[row], starts[row + 1] - starts[row], np.uint64(1)
        for i in range(length):
            code = ((code >> np.uint64(29)) + code + bits[low + i]) * np.uint64(0x9E3779B97F4A7C15)
        slot = np.int64(code >> np.uint64(shift))
        while table[slot] >= 0:
            other = starts[table[slot]]
            if starts[table[slot] + 1] - other == length:
                same = 0
                while same < length and bits[other + same] == bits[low + same]:
                    same += 1
                if same == length:
                    break
            slot = (slot + 1) & (capacity - 1)
        if table[slot] < 0:
            if most == 0:
                return like, False
            table[slot], most = row, most - 1
        like[row] = table[slot]
    return like, True


@compiled
def _may_be_fractions(values: Floats, most: Floats) -> NDArray[np.bool_]:
    """The filter of `nearby_fraction`, with twice its margin. `most` bounds each denominator.

    All continued fractions advance together, with no branch, so that several share an instruction.
    """
    size = len(values)
    rests, bottoms, earlier = np.empty(size), np.ones(size), np.zeros(size)
    for i in range(size):
        rests[i] = values[i] - np.floor(values[i])
    hits, going = np.zeros(size, np.int64), 1
    while going:
        going = 0
        for i in range(size):
            rest, bottom = rests[i], bottoms[i]
            margin = 32 * UNITS * _EPSILON * max(1.0, values[i]) * bottom * bottom
            is_open, is_apart = bottom <= most[i], (margin < rest) & (rest < 1 - margin)
            hits[i] += 1 if is_open & ~is_apart else 0
            going += 1 if is_open & is_apart else 0
            whole = np.floor(1 / rest)
            following = whole * bottom + earlier[i]
            bottoms[i] = following if is_open & is_apart else np.nan  # which is never open again
            rests[i], earlier[i] = 1 / rest - whole, bottom
    return hits > 0


@compiled
def row_gaps(starts: Integers, values: Floats) -> Floats:
    """1 minus each row's sum, by compensated addition; NaN if it may hold a residue or a fault."""
    gaps = np.empty(len(starts) - 1)
    for row in range(len(gaps)):
        low, high = starts[row], starts[row + 1]
        gap, lost, least = 1.0, 0.0, np.inf
        for i in range(low, high):
            after = gap - values[i]
            taken = gap - after
            lost += (gap - (after + taken)) + (taken - values[i])
            gap, least = after, min(least, values[i])
        gaps[row] = gap + lost if least > 0 else np.nan
        rounding = _EPSILON * (UNITS + (high - low) / 4)
        if 0 < least <= rounding:
            rest = 1.0  # what the entries that are not tiny leave
            for i in range(low, high):
                if values[i] > rounding:
                    rest -= values[i]
            for i in range(low, high):
                if values[i] <= rounding:
                    mantissa = math.frexp(values[i])[0]
                    bits = mantissa * 2.0**_RESIDUE_BITS
                    is_shared = _may_be_fractions(np.full(1, mantissa), np.full(1, float(_SHARES)))
                    if bits == np.floor(bits) or is_shared[0] or values[i] == rest:
                        gaps[row] = np.nan
    return gaps


@compiled
def _may_be_simple(values: Floats) -> NDArray[np.bool_]:
    most = np.empty(len(values))
    for i in range(len(values)):
        most[i] = np.sqrt(2 * _COINCIDENCE / (values[i] * _EPSILON)) + 1
    simple = _may_be_fractions(values, most)
    for i, value in enumerate(values):
        if not 1e-200 <= value < 10.0**_DIGITS:
            simple[i] = True
            continue
        digits = value * _POWERS[max(0, _DIGITS - 1 - int(np.floor(np.log10(value))))]
        decimal = np.rint(value * 10.0**_PLACES) / 10.0**_PLACES
        simple[i] |= abs(digits - np.rint(digits)) <= 4 * _EPSILON * digits
        simple[i] |= abs(decimal - value) <= 2 * UNITS * _EPSILON
    return simple


@compiled
def doubtful_rows(starts: Integers, values: Floats, wanted: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Which of the wanted rows of positive floats might be read as simple fractions.

    That is ruled out by two different floats that are not simple, or by whole numbers alone.
    """
    doubtful = np.zeros(len(wanted), np.bool_)
    # Each row of a batch has a place among its entries, and its first float that is not simple.
    rows, places = np.empty(_BATCH, np.int64), np.empty(_BATCH, np.int64)
    odd, tested = np.empty(_BATCH), np.empty(_BATCH)
    count, waiting = 0, 0
    while count or waiting < len(wanted):
        while count < _BATCH and waiting < len(wanted):
            if wanted[waiting]:
                rows[count], places[count], odd[count] = waiting, starts[waiting], -1.0
                count += 1
            waiting += 1
        kept = 0
        for k in range(count):
            for i in range(places[k], starts[rows[k] + 1]):
                value = values[i]
                if value != odd[k] and not (value == np.floor(value) and value < 10.0**_DIGITS):
                    rows[kept], places[kept], odd[kept] = rows[k], i + 1, odd[k]
                    doubtful[rows[k]], tested[kept] = True, value
                    kept += 1
                    break
        count = 0
        for k, is_simple in enumerate(_may_be_simple(tested[:kept])):
            if is_simple or odd[k] < 0:
                rows[count], places[count] = rows[k], places[k]
                odd[count] = odd[k] if is_simple else tested[k]
                count += 1
            else:
                doubtful[rows[k]] = False
    return doubtful
