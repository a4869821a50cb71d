"""Algebraic functions of one parameter: square-root formulas, and roots of any polynomial."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NoReturn

from flint import fmpq, fmpz_mpoly

from markovgames.algebra.algebraic_numbers import nth_root
from markovgames.algebra.fields import ONE, ZERO, FieldElement, Number, Operand, Vector, sign
from markovgames.algebra.parameters import Parameter, Parameters
from markovgames.algebra.polynomials import irreducible_factors, ring
from markovgames.algebra.printing import Printer
from markovgames.algebra.radicals import square_root_parts
from markovgames.algebra.rational_functions import (
    RationalFunction,
    cleared,
    polynomial_parts,
    quotient,
    value_at,
)
from markovgames.algebra.real_roots import Root
from markovgames.errors import InputError

if TYPE_CHECKING:
    import sympy

_NEEDS_A_POINT = (
    "this value is a formula with a root or an unknown in it, which can be compared with another "
    "only at a given value of the parameter; use --set"
)


def _sympy(number: Number) -> sympy.Expr:
    import sympy

    if isinstance(number, fmpq):
        return sympy.Rational(int(number.p), int(number.q))
    return number.to_sympy()


def _in_order(printer: Printer, polynomial: fmpz_mpoly) -> str:
    terms = list(polynomial.terms())
    return printer.sum(terms if terms[0][1] > 0 else reversed(terms))


class Surd(FieldElement):
    """rational + factor * sqrt(radicand), where the radicand is a polynomial without squares.

    A rational function does not know this type, so it is `lifted` before the two are combined.
    """

    def __init__(self, rational: Number, factor: Number, radicand: Number, over: Parameters):
        self.rational, self.factor, self.radicand, self.over = rational, factor, radicand, over

    def _with(self, rational: Number, factor: Number, radicand: Number) -> Number:
        if factor == 0:
            return lifted(rational)
        return Surd(rational, factor, radicand, self.over)

    def _parts(self, other: Operand) -> tuple[Number, Number, Number]:
        if isinstance(other, Incomparable):
            raise InputError(_NEEDS_A_POINT)
        if not isinstance(other, Surd):
            return ONE * other, ZERO, self.radicand
        if self.factor != 0 and other.factor != 0 and self.radicand != other.radicand:
            raise InputError(_NEEDS_A_POINT)
        return other.rational, other.factor, other.radicand if self.factor == 0 else self.radicand

    def __add__(self, other: Operand) -> Number:
        rational, factor, radicand = self._parts(other)
        return self._with(self.rational + rational, self.factor + factor, radicand)

    def __mul__(self, other: Operand) -> Number:
        a, b, radicand = self._parts(other)
        rational = self.rational * a + self.factor * b * radicand
        return self._with(rational, self.rational * b + self.factor * a, radicand)

    @property
    def norm(self) -> Number:
        """The product with the conjugate. It is 0 wherever this formula is."""
        return self.rational * self.rational - self.factor * self.factor * self.radicand

    def inverse(self) -> Number:
        norm = self.norm
        return self._with(self.rational / norm, -self.factor / norm, self.radicand)

    def is_positive(self) -> NoReturn:
        raise InputError(_NEEDS_A_POINT)

    def at(self, point: fmpq) -> Number:
        rational, factor, radicand = (value_at(part, [point]) for part in self._key())
        return rational + factor * nth_root(radicand, 2)

    def _key(self) -> tuple[Number, Number, Number]:
        return self.rational, self.factor, self.radicand

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Surd) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def formula(self, name: Callable[[str], str], latex: bool) -> str:
        """Over one denominator, and starting with a positive term if there is one."""
        (top, factor), bottom = cleared([self.rational, self.factor], self.over)
        if bottom.coeffs()[-1] < 0:
            top, factor, bottom = -top, -factor, -bottom
        printer = Printer([name(self.over[0].name)], latex)
        inner = _in_order(printer, polynomial_parts(self.radicand, 1)[0])
        root = f"\\sqrt{{{inner}}}" if latex else f"sqrt({inner})"
        times = _in_order(printer, factor)
        times = f"({times})" if len(factor) > 1 else times
        pieces = [{"1": "", "-1": "-"}.get(times, times + (" " if latex else "*")) + root]
        if not top.is_zero():
            pieces.insert(0, _in_order(printer, top))
        above = " + ".join(sorted(pieces, key=lambda x: x[0] == "-")).replace("+ -", "- ")
        if bottom.is_one():
            return above
        divisor = quotient(bottom, bottom**0, self.over)
        below = str(divisor) if isinstance(divisor, fmpq) else divisor.formula(name, latex)
        if latex:
            return f"\\frac{{{above}}}{{{below}}}"
        return f"({above})/{below}" if below.isalnum() else f"({above})/({below})"

    def __repr__(self) -> str:
        return self.formula(str, False)

    def to_sympy(self) -> sympy.Expr:
        import sympy

        return _sympy(self.rational) + _sympy(self.factor) * sympy.sqrt(_sympy(self.radicand))


def lifted(number: Number) -> Number:
    if isinstance(number, RationalFunction):
        return Surd(number, ZERO, ZERO, number.parameters)
    return number


def lowered(number: Number) -> Number:
    """The inverse of `lifted`."""
    return number.rational if isinstance(number, Surd) and number.factor == 0 else number


class Incomparable(FieldElement):
    """A function of a parameter that can be shown, but that has no arithmetic here."""

    def __add__(self, other: Operand) -> NoReturn:
        raise InputError(_NEEDS_A_POINT)

    def __mul__(self, other: Operand) -> NoReturn:
        raise InputError(_NEEDS_A_POINT)

    def inverse(self) -> NoReturn:
        raise InputError(_NEEDS_A_POINT)

    def is_positive(self) -> NoReturn:
        raise InputError(_NEEDS_A_POINT)

    def __repr__(self) -> str:
        return self.formula(str, False)


class PolynomialRoot(Incomparable):
    """Real root number `index`, from 0 upwards, of a polynomial in a parameter and an unknown."""

    def __init__(self, polynomial: fmpz_mpoly, index: int, over: Parameters) -> None:
        self.terms, self.index, self.over = polynomial.to_dict(), index, over

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, PolynomialRoot):
            return False
        return (self.terms, self.index) == (other.terms, other.index)

    def __hash__(self) -> int:
        return hash((frozenset(self.terms.items()), self.index))

    @property
    def _unknown(self) -> str:
        return "y" if self.over[0].name == "x" else "x"

    def formula(self, name: Callable[[str], str], latex: bool) -> str:
        """Text counts the roots from 0 and LaTeX from 1, as for an algebraic number."""
        terms = sorted(self.terms.items(), key=lambda term: term[0][::-1], reverse=True)
        polynomial = Printer([name(self.over[0].name), self._unknown], latex).sum(terms)
        if latex:
            return f"\\mathrm{{root}}_{{{self.index + 1}}}({polynomial})"
        return f"root_of({polynomial}, {self._unknown}, {self.index})"

    def to_sympy(self) -> sympy.Expr:
        import sympy

        from markovgames.algebra.sympy_polynomials import polynomial_to_sympy
        from markovgames.algebra.sympy_roots import root_of

        names = (self.over[0], Parameter(self._unknown))
        polynomial = polynomial_to_sympy(ring(2).from_dict(self.terms), names)
        return root_of(polynomial, sympy.Symbol(self._unknown), self.index)


def share_one_root(numbers: Vector) -> bool:
    """Whether formulas can be combined: they hold at most one square root, and no other root."""
    radicands = {number.radicand for number in numbers if isinstance(number, Surd)}
    return len(radicands) <= 1 and not any(isinstance(x, PolynomialRoot) for x in numbers)


def coefficients(polynomial: fmpz_mpoly, over: Parameters) -> Vector:
    """Those of each power of the unknown, as functions of the parameter."""
    line, terms = ring(1), list(polynomial.terms())
    return [
        quotient(line.from_dict({(k,): c for (k, n), c in terms if n == i}), line.constant(1), over)
        for i in range(int(polynomial.degrees()[1]) + 1)
    ]


def branch(polynomial: fmpz_mpoly, index: int, point: fmpq, over: Parameters) -> Number:
    """The function that is real root number `index` of an irreducible polynomial near `point`."""
    parts = coefficients(polynomial, over)
    if len(parts) == 2:
        return -parts[0] / parts[1]
    if len(parts) > 3:
        return PolynomialRoot(polynomial, index, over)
    c, b, a = parts
    content, factors = irreducible_factors(polynomial_parts(b * b - 4 * a * c, 1)[0])
    scale, inside = square_root_parts(abs(content))
    outside: Number = scale
    radicand: Number = fmpq(inside * sign(content))
    for factor, times in factors:
        part = quotient(factor, factor**0, over)
        outside, radicand = outside * part ** (times // 2), radicand * part ** (times % 2)
    half_gap = outside / (2 * a)
    side = sign(value_at(half_gap, [point])) * (1 if index else -1)
    return Surd(-b / (2 * a), side * half_gap, radicand, over)


def sign_near(number: Number, point: fmpq) -> int | None:
    """The sign of a rational function or a surd at a point; None at a pole."""
    if isinstance(number, RationalFunction):
        return number.sign_at([Root.of(point)])
    try:
        return sign(number.at(point) if isinstance(number, Surd) else number)
    except ZeroDivisionError:
        return None
