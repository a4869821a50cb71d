"""Parameters, and rational functions of them over FLINT's integer polynomials.

A result that does not depend on any parameter collapses to an `fmpq`, so a `RationalFunction`
is never constant, and in particular never zero.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from flint import fmpq, fmpz, fmpz_mpoly

from markovgames.algebra.algebraic_numbers import NO_PARAMETERS
from markovgames.algebra.fields import FieldElement, Number, Operand, Signs, cleared_rationals, sign
from markovgames.algebra.leading_terms import approached, leading_coefficient
from markovgames.algebra.parameters import Parameters
from markovgames.algebra.polynomials import (
    Factors,
    evaluated,
    irreducible_factors,
    ring,
    univariate,
)
from markovgames.algebra.printing import Printer
from markovgames.algebra.real_roots import Root
from markovgames.algebra.signs import polynomial_signs
from markovgames.errors import InputError

if TYPE_CHECKING:
    import sympy


def variable(index: int, parameters: Parameters) -> RationalFunction:
    polynomials = ring(len(parameters))
    return RationalFunction(polynomials.gen(index), polynomials.constant(1), parameters)


def quotient(top: fmpz_mpoly, bottom: fmpz_mpoly, parameters: Parameters) -> Number:
    """top / bottom in lowest terms."""
    if bottom.is_zero():
        raise ZeroDivisionError
    if not bottom.is_one():
        common = top.gcd(bottom)
        if bottom.leading_coefficient() < 0:
            common = -common
        if not common.is_one():
            top, bottom = top / common, bottom / common
    if top.is_constant() and bottom.is_constant():
        return fmpq(top.leading_coefficient(), bottom.leading_coefficient())
    return RationalFunction(top, bottom, parameters)


def polynomial_parts(number: Operand, size: int) -> tuple[fmpz_mpoly, fmpz_mpoly]:
    """Numerator and denominator as polynomials in `size` parameters."""
    if isinstance(number, RationalFunction):
        return number.numerator, number.denominator
    if isinstance(number, FieldElement):
        raise InputError(NO_PARAMETERS)
    return ring(size).constant(number.numerator), ring(size).constant(number.denominator)


class RationalFunction(FieldElement):
    """A reduced quotient of polynomials, with the arithmetic of `fmpq` but no order."""

    __slots__ = ("denominator", "numerator", "parameters")

    def __init__(self, top: fmpz_mpoly, bottom: fmpz_mpoly, parameters: Parameters) -> None:
        self.numerator, self.denominator, self.parameters = top, bottom, parameters

    def __add__(self, other: Operand) -> Number:
        top, bottom = polynomial_parts(other, len(self.parameters))
        if bottom == self.denominator:
            return quotient(self.numerator + top, bottom, self.parameters)
        total = self.numerator * bottom + top * self.denominator
        return quotient(total, self.denominator * bottom, self.parameters)

    def __mul__(self, other: Operand) -> Number:
        top, bottom = polynomial_parts(other, len(self.parameters))
        return quotient(self.numerator * top, self.denominator * bottom, self.parameters)

    def __truediv__(self, other: Operand) -> Number:
        top, bottom = polynomial_parts(other, len(self.parameters))
        return quotient(self.numerator * bottom, self.denominator * top, self.parameters)

    def inverse(self) -> Number:
        return quotient(self.denominator, self.numerator, self.parameters)

    def __neg__(self) -> RationalFunction:
        return RationalFunction(-self.numerator, self.denominator, self.parameters)

    def is_positive(self) -> bool:
        """Near a limit, the term of lowest order gives an order if it has a fixed sign."""
        if approached(self.parameters) is not None:
            leading = leading_coefficient(self.numerator * self.denominator, self.parameters)
            taken = polynomial_signs(leading, self.parameters).possible
            if len(taken) == 1:
                return 1 in taken
        raise InputError(f"{self} has no order until its parameters have values; use --set")

    def signs(self) -> Signs:
        """A pole counts as sign 0."""
        return polynomial_signs(self.numerator * self.denominator, self.parameters)

    def where_negative(self) -> str | None:
        degrees = (self.numerator * self.denominator).degrees()
        used = [p for p, degree in zip(self.parameters, degrees, strict=True) if degree]
        if (
            all(p.declared for p in used)
            and (found := self.signs()).certain
            and -1 in found.possible
        ):
            return f" on part of the declared range of {', '.join(p.name for p in used)}"
        return None

    def cleared(self, values: Sequence[Number]) -> tuple[list[fmpz_mpoly], fmpz_mpoly]:
        return cleared(values, self.parameters)

    def ratio(self, top: fmpz_mpoly, bottom: fmpz_mpoly) -> Number:
        return quotient(top, bottom, self.parameters)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, RationalFunction) or self.parameters != other.parameters:
            return False
        return self.numerator == other.numerator and self.denominator == other.denominator

    def __hash__(self) -> int:
        return hash((self.numerator.str(), self.denominator.str()))

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (self.numerator.to_dict(), self.denominator.to_dict(), self.parameters)

    def __repr__(self) -> str:
        """The expanded quotient."""
        printer = Printer([parameter.name for parameter in self.parameters])
        top, bottom = (printer.sum(part.terms()) for part in (self.numerator, self.denominator))
        if self.denominator.is_one():
            return top
        if len(self.numerator) > 1:
            top = f"({top})"
        return f"{top}/{bottom}" if self.denominator.is_constant() else f"{top}/({bottom})"

    def factored(self) -> tuple[fmpq, Factors, Factors]:
        """A constant, and the irreducible factors above and below the line with their powers."""
        (top, above), (bottom, below) = (
            _factors(part, self.parameters) for part in (self.numerator, self.denominator)
        )
        return top / bottom, above, below

    def formula(self, name: Callable[[str], str], latex: bool) -> str:
        return Printer([name(p.name) for p in self.parameters], latex).factored(*self.factored())

    def to_sympy(self) -> sympy.Expr:
        import sympy

        from markovgames.algebra.sympy_polynomials import polynomial_to_sympy

        scale, above, below = self.factored()
        powers = above + [(factor, -times) for factor, times in below]
        factors = [polynomial_to_sympy(factor, self.parameters) ** n for factor, n in powers]
        return sympy.Mul(sympy.Rational(int(scale.p), int(scale.q)), *factors)

    def sign_at(self, point: Sequence[Root]) -> int | None:
        """None at a pole. A value may be irrational only if there is no other parameter."""
        parts = self.numerator, self.denominator
        if len(point) == 1:
            top, bottom = (point[0].sign_of(univariate(part, 0)) for part in parts)
        else:
            top, bottom = (sign(evaluated(part, [x.low for x in point])) for part in parts)
        return top * bottom if bottom else None

    def at(self, values: Sequence[Number]) -> Number:
        """The value with each parameter replaced, by a number or by another function."""
        return evaluated(self.numerator, values) / evaluated(self.denominator, values)


def _factors(polynomial: fmpz_mpoly, parameters: Parameters) -> tuple[fmpq, Factors]:
    """With 1 - p in place of p - 1, unless the range of p lies above 1."""
    content, factors = irreducible_factors(polynomial)
    for index, (factor, times) in enumerate(factors):
        if len(factor) == 2 and factor.coeffs()[1] < 0 and not any(factor.monoms()[1]):
            lows = [p.ends[0] for p, n in zip(parameters, factor.degrees(), strict=True) if n]
            slope, constant = factor.coeffs()
            if factor.total_degree() > 1 or lows[0] is None or slope * lows[0] + constant < 0:
                factors[index], content = (-factor, times), content * (-1) ** times
    return content, factors


def formulas_among(numbers: Iterable[Number]) -> list[RationalFunction]:
    """The distinct numbers that depend on a parameter."""
    return list(dict.fromkeys(x for x in numbers if isinstance(x, RationalFunction)))


def value_at(number: Number, values: Sequence[Number]) -> Number:
    """`number` with each parameter replaced by a value or by a function of other parameters."""
    return number.at(values) if isinstance(number, RationalFunction) else number


def cleared(values: Sequence[Number], parameters: Parameters = ()) -> tuple[list[Any], Any]:
    """Numerators over the least common denominator: `fmpz`, or polynomials in `parameters`."""
    if not parameters:
        return cleared_rationals(values)
    parts = [polynomial_parts(value, len(parameters)) for value in values]
    common = ring(len(parameters)).constant(1)
    for _, bottom in parts:
        common = common * (bottom / common.gcd(bottom))
    return [top * (common / bottom) for top, bottom in parts], common


def ratio(top: Any, bottom: Any, parameters: Parameters = ()) -> Number:
    """The inverse of `cleared`: a quotient of integers or polynomials, as a number."""
    return quotient(top, bottom, parameters) if parameters else fmpq(top, bottom)


def _rebuilt(
    top: dict[tuple[int, ...], fmpz], bottom: dict[tuple[int, ...], fmpz], parameters: Parameters
) -> RationalFunction:
    polynomials = ring(len(parameters))
    return RationalFunction(polynomials.from_dict(top), polynomials.from_dict(bottom), parameters)
