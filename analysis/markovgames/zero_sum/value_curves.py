"""The values of a solution along its one free parameter, in floats, for a picture."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache, partial
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from flint import fmpq

from markovgames.algebra.algebraic_functions import PolynomialRoot, Surd
from markovgames.algebra.algebraic_numbers import AlgebraicNumber
from markovgames.algebra.array_types import Floats
from markovgames.algebra.fields import ONE, ZERO, Number, Vector, sign
from markovgames.algebra.implicit_formulas import ImplicitFormula
from markovgames.algebra.intervals import Interval, cells, whole_range
from markovgames.algebra.numbers import exact, fraction, rational
from markovgames.algebra.polynomials import ring
from markovgames.algebra.rational_functions import value_at, variable
from markovgames.algebra.real_roots import Root, between
from markovgames.algebra.relations import SIGNS, Relation, TieBroken
from markovgames.algebra.root_isolation import roots_between
from markovgames.errors import InputError, listed
from markovgames.execution.progress import pulse
from markovgames.games.assumptions import assumptions, discount_parameters
from markovgames.games.game import MarkovGame
from markovgames.zero_sum.bracketing import bracketed
from markovgames.zero_sum.pieces import Zeros
from markovgames.zero_sum.stages import Stages
from markovgames.zero_sum.table_roots import line_at

if TYPE_CHECKING:
    import sympy

_POINTS, _BITS = 60, 200
_WIDTH = fmpq(1, 10**16)  # of the bounds on a value that has no formula
_INSET = 1e-5  # of its length, the distance kept from the ends of a piece, where formulas may fail


class Curve(NamedTuple):
    """The values on one piece. An end is a fraction if it is rational, and a float otherwise."""

    low: Fraction | float
    high: Fraction | float
    points: Floats
    values: Floats  # [state, point]


class Case(NamedTuple):
    """The formulas of the values, and where they hold."""

    relations: Sequence[Relation | sympy.Basic]
    values: Vector


def _in_one_parameter(game: MarkovGame, number: Number) -> Number:
    """A parameter that is near a limit occurs in no result, so any value serves for it."""
    free = variable(0, game.free_parameters)
    return value_at(number, [free if p.near is None else ZERO for p in game.parameters])


def _comparisons(game: MarkovGame, conditions: Iterable[Relation | sympy.Basic]) -> list[Relation]:
    """Plain relations in the free parameter that say the same, except at single points."""
    found = []
    for given in conditions:
        if isinstance(given, TieBroken) and given.left == given.right:
            found += _comparisons(game, given.on_tie)
        elif isinstance(given, Relation):
            found.append(given.converted(partial(_in_one_parameter, game)))
        else:
            left, right = (exact(x, game.parameters, algebraic=True) for x in given.args)
            found.append(Relation(left, given.rel_op, right))
    return found


def _stretches(game: MarkovGame, cases: Sequence[Case]) -> Iterator[tuple[Interval, Case]]:
    """The open stretches, in rising order, each with a case of the solution that holds on it."""
    assumed = _comparisons(game, assumptions(game))
    needed = [assumed + _comparisons(game, case.relations) for case in cases]
    zeros, cuts = Zeros(game.free_parameters), set[Root]()
    for relation in {relation for relations in needed for relation in relations}:
        if isinstance(relation.right, AlgebraicNumber):  # the end of a piece
            cuts.add(relation.right.root)
        else:
            cuts |= zeros.sign_changes([relation.left - relation.right])

    def holds(relation: Relation, point: fmpq) -> bool:
        gap = value_at(relation.left, [point]) - value_at(relation.right, [point])
        return sign(gap) in SIGNS[relation.mark]

    def case_on(cell: Interval) -> Case | None:
        point = between(cell.low, cell.high)
        pairs = zip(cases, needed, strict=True)
        return next((case for case, all_of in pairs if all(holds(x, point) for x in all_of)), None)

    for case, run in groupby(cells(whole_range(game.free_parameters[0]), cuts)[::2], case_on):
        if case is not None:
            joined = list(run)
            yield Interval(joined[0].low, joined[-1].high), case


def _formula_at(game: MarkovGame, point: fmpq, value: Number) -> fmpq:
    """With so many bits that no cancellation shows in a float."""
    if isinstance(value, PolynomialRoot):
        polynomial = line_at(ring(2).from_dict(value.terms), point)
        return sorted(roots_between(polynomial, None, None))[value.index].narrowed(_BITS).low
    if isinstance(value, Surd):
        parts = value.rational, value.factor, value.radicand
        term, factor, radicand = (rational(value_at(part, [point])) for part in parts)
        root = math.isqrt(int((radicand * 4**_BITS).floor()))
        return term + factor * fmpq(root, 2**_BITS)
    return rational(value_at(value, [point] * len(game.parameters)))


def _values_at(game: MarkovGame, values: Vector, point: fmpq) -> list[float]:
    pulse()
    if any(isinstance(value, ImplicitFormula) for value in values):
        # Bounds on the values of the game at this point are far cheaper than exact unknowns.
        fixed = game.substitute({game.parameters[0].name: point})
        values = bracketed(Stages.of(fixed), _WIDTH, True, lambda _: False, lambda: False).low
    is_per_step = bool(discount_parameters(game)) and not game.approach  # a limit is so already
    scale = 1 - value_at(game.criterion.weight, [point]) if is_per_step else ONE
    value_of = cache(partial(_formula_at, game, point))
    try:
        return [float(rational(scale) * value_of(value)) for value in values]
    except (ZeroDivisionError, OverflowError):
        return [math.nan] * len(values)


def _end(root: Root | None, infinity: float) -> Fraction | float:
    if root is None:
        return infinity
    return fraction(root.low) if root.is_rational else float(root.narrowed(_BITS).low)


def _points(low: Fraction | float, high: Fraction | float, count: int) -> Sequence[fmpq]:
    """Short fractions strictly between two ends, closer together near them."""
    shares = (1 - np.cos(np.linspace(0, np.pi, count))) / 2
    start, length = Fraction(low), Fraction(high) - Fraction(low)
    longest = math.ceil(100 / (_INSET * length))
    points = (start + length * Fraction(x) for x in shares.clip(_INSET, 1 - _INSET).tolist())
    return [rational(point.limit_denominator(longest)) for point in points]


def value_curves(game: MarkovGame, cases: Sequence[Case]) -> list[Curve]:
    """See `Solution.curves`."""
    names = [parameter.name for parameter in game.free_parameters]
    if len(names) != 1:
        advice = f": fix all but one, as in --set {names[0]}=VALUE" if names else ""
        raise InputError(
            f"values are drawn against one free parameter, but the game has "
            f"{listed(names) or 'none'}{advice}"
        )
    pieces = [
        (_end(stretch.low, -math.inf), _end(stretch.high, math.inf), case)
        for stretch, case in _stretches(game, cases)
    ]
    if not pieces:
        raise InputError(f"the game is defined on no range of {names[0]}, so it has no curves")
    finite = [end for piece in pieces for end in piece[:2] if math.isfinite(end)] or [Fraction(0)]
    room = (finite[-1] - finite[0]) / 2 or Fraction(1)
    left, right = max(pieces[0][0], finite[0] - room), min(pieces[-1][1], finite[-1] + room)
    curves = []
    for start, end, case in pieces:
        low, high = max(start, left), min(end, right)
        if (share := (high - low) / (right - left)) > _INSET:  # a shorter piece would not show
            points = _points(low, high, 5 + int(_POINTS * share))
            values = np.array([_values_at(game, case.values, point) for point in points]).T
            curves.append(Curve(low, high, np.array(list(map(float, points))), values))
    return curves
