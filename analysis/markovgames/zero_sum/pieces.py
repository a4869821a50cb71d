"""Cutting the range of one parameter into pieces, on each of which one set of formulas holds."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import count, groupby
from typing import NamedTuple

from flint import fmpq, fmpz_poly

from markovgames.algebra.algebraic_functions import Surd
from markovgames.algebra.algebraic_numbers import from_root
from markovgames.algebra.fields import Number, sign
from markovgames.algebra.intervals import Interval, cells, point_in, whole_range
from markovgames.algebra.parameters import Parameters
from markovgames.algebra.polynomials import univariate
from markovgames.algebra.rational_functions import RationalFunction, variable
from markovgames.algebra.real_roots import Root, between
from markovgames.algebra.relations import SIGNS, Relation
from markovgames.algebra.root_isolation import roots_between
from markovgames.execution.progress import track
from markovgames.games.assumptions import domain
from markovgames.games.game import MarkovGame
from markovgames.zero_sum.stages import Bracket

ADVICE = "give the parameter a value with --set"


class Local(NamedTuple):
    """Formulas that are proved from one point as far as the nearest `cuts` and `gaps`.

    By continuity they hold at such a cut too. At a gap they may have no meaning.
    """

    proof: Bracket
    cuts: set[Root]
    gaps: set[Root]


class Piece(NamedTuple):
    stretch: Interval
    proof: Bracket


class Zeros:
    """The roots that polynomials and formulas have within a parameter's range."""

    def __init__(self, parameters: Parameters) -> None:
        self.ends = parameters[0].ends
        self._known: dict[str, list[Root]] = {}

    def of(self, polynomial: fmpz_poly) -> set[Root]:
        if (key := str(polynomial)) not in self._known:
            self._known[key] = roots_between(polynomial, *self.ends)
        return set(self._known[key])

    def _of_parts(self, numbers: Iterable[Number], part: str) -> set[Root]:
        functions = (x for x in numbers if isinstance(x, RationalFunction))
        return {root for x in functions for root in self.of(univariate(getattr(x, part), 0))}

    def poles(self, numbers: Iterable[Number]) -> set[Root]:
        parts = ([x.rational, x.factor] if isinstance(x, Surd) else [x] for x in numbers)
        return self._of_parts((part for own in parts for part in own), "denominator")

    def sign_changes(self, numbers: list[Number]) -> set[Root]:
        """Every point at which one of the formulas may change its sign."""
        norms = [x.norm if isinstance(x, Surd) else x for x in numbers]
        return self._of_parts(norms, "numerator") | self.poles(numbers)


def _domain(game: MarkovGame, zeros: Zeros) -> list[Interval]:
    """The stretches where the constraints hold, probabilities are positive and rewards finite."""
    needed = [(relation.left - relation.right, SIGNS[relation.mark]) for relation in domain(game)]

    def holds(cell: Interval) -> bool:
        point = point_in(cell)
        return all(
            (gap.sign_at([point]) if isinstance(gap, RationalFunction) else sign(gap)) in allowed
            for gap, allowed in needed
        )

    parts = cells(whole_range(game.parameters[0]), zeros.sign_changes([gap for gap, _ in needed]))
    stretches: list[Interval] = []
    for is_held, run in groupby(parts, holds):
        if is_held:
            stretches.append(reduce(Interval.through, run))
    return stretches


def _samples(stretch: Interval) -> Iterator[fmpq]:
    """Different simple rationals in a stretch. Only finitely many can be special."""
    point = between(stretch.low, stretch.high)
    while True:
        yield point
        point = between(Root.of(point), stretch.high)


def _cover(whole: Interval, near: Callable[[fmpq], Local | None]) -> list[Piece]:
    """Pieces in order, with those joined that have the same formulas."""
    pending, found = [Interval(whole.low, whole.high)], []
    ends_of_whole = (whole.low, whole.includes_low), (whole.high, whole.includes_high)
    outside = [end for end, is_included in ends_of_whole if not is_included]
    for _ in track(count(), "Pieces of the range"):
        if not pending:
            break
        open_stretch = pending.pop()
        for point in _samples(open_stretch):
            here, local = Root.of(point), near(point)
            if local and here not in (ends := local.cuts | local.gaps):
                break
        assert local is not None
        around = Interval(
            max((end for end in ends if end < here), default=None),
            min((end for end in ends if here < end), default=None),
        )
        stretch = around.meet(open_stretch)
        assert stretch is not None
        low, high = stretch.low, stretch.high
        if low != open_stretch.low:
            pending.append(Interval(open_stretch.low, low))
        if high != open_stretch.high:
            pending.append(Interval(high, open_stretch.high))
        closed = [end not in (*outside, *local.gaps) for end in (low, high)]
        found.append((point, Piece(Interval(low, high, *closed), local.proof)))
    pieces: list[Piece] = []
    for _, piece in sorted(found, key=lambda pair: pair[0]):
        if pieces and pieces[-1].proof == piece.proof and piece.stretch.includes_low:
            piece = Piece(pieces.pop().stretch.through(piece.stretch), piece.proof)
        pieces.append(piece)
    return pieces


def piecewise(
    game: MarkovGame,
    zeros: Zeros,
    near: Callable[[fmpq], Local | None],
    at: Callable[[fmpq], Bracket],
) -> list[Piece]:
    """`near` gives formulas around a point, or None at a special one. `at` solves at a point."""
    pieces: list[Piece] = []

    def add_point(point: Root | None) -> None:
        if point and point.is_rational:
            pieces.append(Piece(Interval(point, point, True, True), at(point.low)))

    for whole in _domain(game, zeros):
        is_covered = not whole.includes_low
        if whole.low is None or whole.low != whole.high:
            for piece in _cover(whole, near):
                if not (is_covered or piece.stretch.includes_low):
                    add_point(piece.stretch.low)
                pieces.append(piece)
                is_covered = piece.stretch.includes_high
        if whole.includes_high and not is_covered:
            add_point(whole.high)
    return pieces


def relations(stretch: Interval, parameters: Parameters) -> tuple[Relation, ...]:
    """The ends of a stretch, but for those of the parameter's own range."""
    whole = whole_range(parameters[0])
    sides = [
        (stretch.low, whole.low, ">=" if stretch.includes_low else ">"),
        (stretch.high, whole.high, "<=" if stretch.includes_high else "<"),
    ]
    return tuple(
        Relation(variable(0, parameters), mark, from_root(end))
        for end, outer, mark in sides
        if end and end != outer
    )
