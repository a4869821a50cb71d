"""Polynomials near one end of a parameter's range, where the term of lowest order decides.

With t the distance from that end, a polynomial is c * t**k plus terms of higher order. The
coefficient c is a polynomial in the other parameters. Wherever c is not 0, the polynomial has the
sign of c for all t that are small enough.
"""

from __future__ import annotations

from fractions import Fraction

from flint import fmpz, fmpz_mpoly

from markovgames.algebra.parameters import Parameters


def approached(parameters: Parameters) -> int | None:
    """The position of the parameter that is taken near an end of its range, if there is one."""
    return next((index for index, p in enumerate(parameters) if p.near is not None), None)


def _approach(parameters: Parameters) -> tuple[int, Fraction, int]:
    """That position, the end, and the sign of the way from the end into the range."""
    index = approached(parameters)
    assert index is not None
    end = parameters[index].near
    assert end is not None
    return index, end, 1 if end == parameters[index].low else -1


def leading_term(polynomial: fmpz_mpoly, parameters: Parameters) -> tuple[int, fmpz_mpoly, fmpz]:
    """The order k of a polynomial that is not 0, and c as a numerator over a positive integer."""
    index, end, side = _approach(parameters)
    polynomials = polynomial.context()
    line = (polynomials.gen(index) * end.denominator - end.numerator) * side  # a multiple of t
    order = 0
    while (at_end := _at(polynomial, index, end.numerator, end.denominator))[0].is_zero():
        polynomial, order = polynomial / line, order + 1
    return order, at_end[0] * end.denominator**order, at_end[1]


def _at(polynomial: fmpz_mpoly, index: int, top: int, bottom: int) -> tuple[fmpz_mpoly, fmpz]:
    """The polynomial with top/bottom for one parameter, as a numerator over a positive integer."""
    degree = int(polynomial.degrees()[index])
    return _scaled(polynomial, index, bottom).subs({index: top}), fmpz(bottom) ** degree


def _scaled(polynomial: fmpz_mpoly, index: int, bottom: int) -> fmpz_mpoly:
    """The polynomial with one parameter divided by `bottom`, times bottom to that one's degree."""
    if bottom == 1:
        return polynomial
    degree = int(polynomial.degrees()[index])
    terms = {p: c * bottom ** (degree - int(p[index])) for p, c in polynomial.terms()}
    return polynomial.context().from_dict(terms)


def coefficients(polynomial: fmpz_mpoly, parameters: Parameters) -> list[fmpz_mpoly]:
    """Positive multiples of the coefficients of 1, t, t**2 and so on, but for those that are 0."""
    index, end, side = _approach(parameters)
    unknowns = list(polynomial.context().gens())
    distance = unknowns[index]
    unknowns[index] = distance * side + end.numerator
    rest, found = _scaled(polynomial, index, end.denominator).compose(*unknowns), []
    while not rest.is_zero():
        rest, coefficient = divmod(rest, distance)
        if not coefficient.is_zero():
            found.append(coefficient)
    return found


def leading_coefficient(polynomial: fmpz_mpoly, parameters: Parameters) -> fmpz_mpoly:
    """A positive multiple of c."""
    return leading_term(polynomial, parameters)[1]


def limit_of_quotient(
    top: fmpz_mpoly, bottom: fmpz_mpoly, parameters: Parameters
) -> tuple[fmpz_mpoly, fmpz_mpoly] | None:
    """The limit of top/bottom, as such a quotient; None if it grows without bound."""
    if top.is_zero():
        return top, bottom**0
    (above, a, a_scale), (below, b, b_scale) = (leading_term(x, parameters) for x in (top, bottom))
    if above != below:
        return (top * 0, bottom**0) if above > below else None
    return a * b_scale, b * a_scale
