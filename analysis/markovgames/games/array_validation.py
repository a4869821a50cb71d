"""Validation of all the rows of a large game at once.

Rows that floating point shows to be valid pass without an exact reading. Every other row is read
exactly, once per pattern of numbers, by the code that validates small games.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from markovgames.algebra.array_types import Floats, Integers
from markovgames.algebra.fields import total
from markovgames.algebra.numbers import rational
from markovgames.errors import MarkovGamesError
from markovgames.execution.progress import track
from markovgames.games.array_states import ArrayStates, SparseRows
from markovgames.games.float_form import UNIT, entries_of
from markovgames.games.probabilities import ENDING, FLOAT_NOISE, NEARLY_ONE, ON_REQUEST
from markovgames.games.row_kernels import doubtful_rows, row_gaps, row_patterns
from markovgames.games.validation import Converter

_FEW_PATTERNS = 500  # if a game has no more different rows, all are read exactly
_FEW_ENTRIES = 20_000  # the same, for the entries of those rows
_DRIFT = 8 * UNIT  # floats this close to the exact numbers are kept, which saves a copy


class CheckedRows(NamedTuple):
    """The floats of valid rows, entry for entry. A residue has become 0."""

    chances: Floats
    error: float  # relative, in the rows that are not doubtful
    doubtful: NDArray[np.bool_] | None  # rows that might be read as simple fractions
    endings: Floats | None  # by row
    ending_error: float  # absolute, beside one rounding
    has_zeros: bool


def patterns(
    starts: Integers, values: NDArray[Any], wanted: NDArray[np.bool_], most: int | None = None
) -> tuple[NDArray[np.int32], bool]:
    """`row_patterns` of floats. Without `most`, it never gives up."""
    bits = np.ascontiguousarray(values, float).view(np.uint64)
    return row_patterns(starts, bits, wanted, most or int(np.count_nonzero(wanted)))


def examples(like: NDArray[np.int32]) -> Integers:
    """The first row of each pattern."""
    return np.flatnonzero(like == np.arange(len(like), dtype=like.dtype))


@dataclass
class _Notes:
    counts: Counter[str] = field(default_factory=Counter)
    first: dict[str, int] = field(default_factory=dict)

    def add(self, what: str, row: int, count: int) -> None:
        self.counts[what] += count
        self.first[what] = min(row, self.first.get(what, row))

    def add_all(self, what: str, rows: NDArray[np.bool_]) -> None:
        if count := int(np.count_nonzero(rows)):
            self.add(what, int(rows.argmax()), count)


def _screened(
    rows: SparseRows, gaps: Floats, converter: Converter, notes: _Notes
) -> tuple[NDArray[np.bool_], NDArray[np.bool_], NDArray[np.bool_]]:
    """The rows that are rescaled to 1, those that surely end, and the doubtful among the first."""
    noise, checker = float(FLOAT_NOISE), converter.rows
    near = np.abs(gaps) < 0.9 * noise
    if checker.shortfall is None or not (checker.shortfall or checker.normalize):
        notes.add_all(NEARLY_ONE, near)
        return near, np.zeros_like(near), near
    unsure = np.isfinite(gaps) if checker.shortfall else np.isfinite(gaps) & ~near
    literal = unsure & ~doubtful_rows(rows.starts, rows.values, unsure)
    far = literal & (np.abs(gaps) > 1.1 * noise) & (np.abs(gaps) < 1e200)
    ending = np.zeros_like(near)
    if checker.shortfall:
        ending = far & (gaps > 0)
        near &= literal & (gaps < 4 * UNIT)
    # A sum far below 1 cannot be recovered from its gap.
    asked = far & ~ending & (gaps < 0.5) if checker.normalize else np.zeros_like(near)
    for what, found in (NEARLY_ONE, near), (ENDING, ending), (ON_REQUEST, asked):
        notes.add_all(what, found)
    return near | asked, ending, near & ~literal


def _first_bad_reward(states: ArrayStates) -> int | None:
    finite = np.isfinite(states.rewards)
    if finite.all():
        return None
    index = int(finite.all(axis=1).argmin())
    if states.by_arrival:
        return int(np.searchsorted(states.rows.starts, index, side="right")) - 1
    return index


def read_exactly(
    states: ArrayStates, converter: Converter, row: int
) -> tuple[list[float], float | None]:
    """The floats of a row's exact probabilities, and of its chance of ending if it has one."""
    given = states.rows.item(row)
    converter.rows.counts.clear()
    to = converter.rows.read(given, converter.number, None)
    end = float(rational(1 - total(to.values()))) if ENDING in converter.rows.counts else None
    smallest = 2.0**-1074  # 0 is kept for a residue
    return [max(float(rational(to[t])), smallest) if t in to else 0.0 for t in given], end


def _read_patterns(
    states: ArrayStates, converter: Converter, like: NDArray[np.int32], notes: _Notes
) -> tuple[Integers, Floats, dict[int, float]]:
    """The first row of each pattern, the floats of those rows, and their chances of ending."""
    rows, bad = examples(like), _first_bad_reward(states)
    floats: list[float] = []
    ends, repeats = {}, None
    for row in track(rows.tolist(), "Reading rows", len(rows)):
        if bad is not None and row > bad:
            break
        try:
            chances, end = read_exactly(states, converter, row)
        except MarkovGamesError:
            bad = row
            break
        floats += chances
        if end is not None:
            ends[row] = end
        for what in converter.rows.counts:
            repeats = np.bincount(like[like >= 0]) if repeats is None else repeats
            notes.add(what, row, int(repeats[row]))
    if bad is not None:
        converter.state(states[states.place(bad)[0]])
        raise AssertionError("reading the state again reports the fault, with its place")
    return rows, np.array(floats), ends


def checked_rows(states: ArrayStates, converter: Converter) -> CheckedRows:
    """The converter is left with the counts for its notes."""
    rows, notes = states.rows, _Notes()
    starts, chances = rows.starts, rows.values.astype(float, copy=False)
    rescaled = ending = doubtful = np.zeros(len(rows), bool)
    gaps, drift, error = np.zeros(0), 0.0, UNIT
    like, are_few = patterns(starts, chances, ~rescaled, _FEW_PATTERNS)
    if not are_few or len(entries_of(starts, examples(like))) > _FEW_ENTRIES:
        if rows.values.dtype == np.float64:
            gaps, error = row_gaps(starts, chances), 6 * UNIT
            rescaled, ending, doubtful = _screened(rows, gaps, converter, notes)
            drift = float(np.abs(gaps).max(where=rescaled, initial=0))
        others = ~(rescaled | ending)
        like = patterns(starts, chances, others)[0] if others.any() else np.zeros(0, np.int32)
    read, floats, ends = _read_patterns(states, converter, like, notes)
    places = entries_of(starts, read)
    with np.errstate(over="ignore"):
        drift = max(drift, float(np.abs(floats / chances[places] - 1).max(initial=0)))
    if drift > _DRIFT:
        sums = np.where(rescaled, 1 - gaps, 1.0) if len(gaps) else np.ones(len(rows))
        chances = chances / np.repeat(sums, np.diff(starts))
        chances[places] = floats
        copies = np.flatnonzero(like >= 0)
        chances[entries_of(starts, copies)] = chances[entries_of(starts, like[copies].astype(int))]
    elif drift or not np.array_equal(floats, chances[places]):
        error += drift + 2 * UNIT
    endings = None
    if ends or ending.any():
        endings = np.where(ending, gaps, 0.0) if len(gaps) else np.zeros(len(rows))
        endings[list(ends)] = list(ends.values())
        endings[np.flatnonzero(like >= 0)] = endings[like[like >= 0]]
    in_order = sorted(notes.first, key=notes.first.__getitem__)
    converter.rows.counts = Counter({what: notes.counts[what] for what in in_order})
    return CheckedRows(
        chances,
        error,
        doubtful if doubtful.any() else None,
        endings,
        3 * UNIT if ending.any() else 0.0,
        not floats.all(),
    )
