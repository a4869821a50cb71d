"""Parameters, and rational functions of them over FLINT's integer polynomials.

A result that does not depend on any parameter collapses to an `fmpq`, so a `RationalFunction`
is never constant, and in particular never zero.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from typing import Any, NoReturn, TypeAlias

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpz, fmpz_mpoly, fmpz_mpoly_ctx

from markovgames.model.errors import InputError


@dataclass(frozen=True)
class Parameter:
    """A symbol that ranges over the open interval from `low` to `high`; None is unbounded."""

    name: str
    low: Fraction | None = None
    high: Fraction | None = None
    declared: bool = True  # False for a sympy symbol that came without a range
    symbol: Any = field(default=None, compare=False, repr=False)  # the caller's own sympy symbol


Parameters: TypeAlias = tuple[Parameter, ...]


@cache
def ring(size: int) -> fmpz_mpoly_ctx:
    """Polynomials in x0, x1, ...: FLINT takes only ASCII names, so ours are kept apart."""
    return fmpz_mpoly_ctx.get(("x", size), "deglex")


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
    return ring(size).constant(number.numerator), ring(size).constant(number.denominator)


class RationalFunction:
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

    def __radd__(self, other: Operand) -> Number:
        return self + other

    def __rmul__(self, other: Operand) -> Number:
        return self * other

    def __rtruediv__(self, other: Operand) -> Number:
        return quotient(self.denominator, self.numerator, self.parameters) * other

    def __neg__(self) -> RationalFunction:
        return RationalFunction(-self.numerator, self.denominator, self.parameters)

    def __sub__(self, other: Operand) -> Number:
        return self + -other

    def __rsub__(self, other: Operand) -> Number:
        return -self + other

    def __pow__(self, power: int) -> Number:
        if power < 0:
            return (1 / self) ** -power
        return quotient(self.numerator**power, self.denominator**power, self.parameters)

    def __lt__(self, other: Operand) -> NoReturn:
        raise InputError(f"{self} has no order until its parameters have values; use --set")

    __le__ = __gt__ = __ge__ = __lt__

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, RationalFunction) or self.parameters != other.parameters:
            return False
        return self.numerator == other.numerator and self.denominator == other.denominator

    def __hash__(self) -> int:
        return hash((self.numerator.str(), self.denominator.str()))

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (self.numerator.to_dict(), self.denominator.to_dict(), self.parameters)

    def __repr__(self) -> str:
        return self.text([parameter.name for parameter in self.parameters])

    def text(self, names: Sequence[str]) -> str:
        """The expanded quotient, in a syntax that game files and sympy both read."""
        top = _polynomial_text(self.numerator, names)
        if self.denominator.is_one():
            return top
        bottom = _polynomial_text(self.denominator, names)
        if len(self.numerator) > 1:
            top = f"({top})"
        return f"{top}/{bottom}" if self.denominator.is_constant() else f"{top}/({bottom})"

    def at(self, values: Sequence[Number]) -> Number:
        """The value with each parameter replaced, by a number or by another function."""
        return evaluated(self.numerator, values) / evaluated(self.denominator, values)


Number: TypeAlias = fmpq | RationalFunction
Operand: TypeAlias = int | Number
Factors: TypeAlias = list[tuple[fmpz_mpoly, int]]


class Relation:
    """left >= right, or the same with <=, >, < or !=."""

    def __init__(self, left: Number, mark: str, right: Number) -> None:
        self.left, self.mark, self.right = left, mark, right


def irreducible_factors(polynomial: fmpz_mpoly) -> tuple[fmpq, Factors]:
    """A constant, and primitive factors with positive leading terms, with their powers.

    Over the rationals, because python-flint 0.9 overflows when it sorts integer factors that have
    long coefficients.
    """
    integers = polynomial.context()
    rationals: Any = fmpq_mpoly_ctx.from_context(integers)
    content, found = fmpq_mpoly(polynomial, rationals).factor()
    if [times for _, times in found] == [1]:
        return content, [(polynomial / content.p, 1)]
    terms = [({powers: c.p for powers, c in factor.terms()}, times) for factor, times in found]
    return content, [(integers.from_dict(own), int(times)) for own, times in terms]


def factored(function: RationalFunction) -> tuple[fmpq, Factors, Factors]:
    """A constant, and the irreducible factors above and below the line with their powers."""
    contents, sides = [], []
    for part in function.numerator, function.denominator:
        content, found = irreducible_factors(part)
        factors = []
        for factor, times in found:
            if len(factor) == 2 and factor.coeffs()[1] < 0 and not any(factor.monoms()[1]):
                factor, content = -factor, content * (-1) ** times  # 1 - p, as probabilities go
            factors.append((factor, times))
        contents.append(content)
        sides.append(factors)
    return contents[0] / contents[1], sides[0], sides[1]


def evaluated(polynomial: fmpz_mpoly, values: Sequence[Number]) -> Number:
    total: Number = fmpq(0)
    for powers, coefficient in polynomial.terms():
        term: Number = fmpq(coefficient)
        for value, power in zip(values, powers, strict=True):
            if power:
                term = term * value ** int(power)
        total = total + term
    return total


def _polynomial_text(polynomial: fmpz_mpoly, names: Sequence[str]) -> str:
    head, *pieces = polynomial.str().replace("^", "**").split("x")
    for piece in pieces:
        rest = piece.lstrip("0123456789")
        head += names[int(piece[: len(piece) - len(rest)])] + rest
    return head


def _rebuilt(
    top: dict[tuple[int, ...], fmpz], bottom: dict[tuple[int, ...], fmpz], parameters: Parameters
) -> RationalFunction:
    polynomials = ring(len(parameters))
    return RationalFunction(polynomials.from_dict(top), polynomials.from_dict(bottom), parameters)
