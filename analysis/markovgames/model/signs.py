"""The signs that a formula takes over the declared ranges of its parameters."""

from itertools import pairwise
from typing import NamedTuple

from flint import fmpq, fmpz_mpoly

from markovgames.model.numbers import rational
from markovgames.model.rational_functions import (
    Number,
    Parameter,
    Parameters,
    irreducible_factors,
    ring,
)
from markovgames.model.real_roots import Root, between, real_roots, univariate

_MOST_TERMS = 100_000  # of a polynomial mapped to the positive orthant


class Signs(NamedTuple):
    """`possible` holds every sign taken. If `certain`, each of its non-zero signs is taken."""

    possible: frozenset[int]
    certain: bool

    @property
    def takes_negative(self) -> bool:
        return self.certain and -1 in self.possible


_ANY = frozenset({-1, 0, 1})


def sign(number: fmpq) -> int:
    return (number > 0) - (number < 0)


def ends(parameter: Parameter) -> tuple[fmpq | None, fmpq | None]:
    low, high = parameter.low, parameter.high
    return None if low is None else rational(low), None if high is None else rational(high)


def signs(number: Number) -> Signs:
    """Exact for one parameter, and where every factor is linear in each parameter.

    A pole counts as sign 0.
    """
    if isinstance(number, fmpq):
        return Signs(frozenset({sign(number)}), True)
    content, factors = irreducible_factors(number.numerator * number.denominator)
    possible, certain = frozenset({sign(content)}), True
    for factor, times in factors:
        # Distinct irreducible factors change sign in different places, so their changes never
        # cancel in the product.
        found = factor_signs(factor, number.parameters)
        possible = frozenset(a * b**times for a in possible for b in found.possible)
        certain = certain and (found.certain or times % 2 == 0)
    return Signs(possible, certain)


def factor_signs(factor: fmpz_mpoly, parameters: Parameters) -> Signs:
    """The signs of an irreducible polynomial."""
    degrees = [int(degree) for degree in factor.degrees()]
    used = [index for index, degree in enumerate(degrees) if degree]
    if len(used) == 1:
        line = univariate(factor, used[0])
        limits = ends(parameters[used[0]])
        low, high = (None if end is None else Root.of(end) for end in limits)
        roots = sorted(real_roots(line, *limits))
        taken = {sign(line(between(*gap))) for gap in pairwise([low, *roots, high])}
        return Signs(frozenset(taken | ({0} if roots else set())), True)
    multilinear = max(degrees) == 1
    for index in used:
        if ends(parameters[index]) == (None, None) or len(factor) > _MOST_TERMS:
            return Signs(_ANY, multilinear and len(factor) <= _MOST_TERMS)
        factor = _onto_half_line(factor, index, parameters[index])
    # Over positive variables, coefficients of one sign fix the sign. In a multilinear polynomial
    # every term outgrows the rest somewhere, so there the converse holds too.
    taken = {sign(fmpq(coefficient)) for coefficient in factor.coeffs()}
    return Signs(frozenset(taken), True) if len(taken) == 1 else Signs(_ANY, multilinear)


def _onto_half_line(polynomial: fmpz_mpoly, index: int, parameter: Parameter) -> fmpz_mpoly:
    """Substitute for one parameter so that it ranges over (0, oo); scale by something positive."""
    polynomials = ring(len(polynomial.degrees()))
    t = polynomials.gen(index)
    low, high = ends(parameter)
    if low is not None and high is not None:
        top, bottom = t * (high.p * low.q) + low.p * high.q, (t + 1) * (low.q * high.q)
    else:
        end, direction = (low, 1) if low is not None else (high, -1)
        assert end is not None
        top, bottom = t * direction + end.p, polynomials.constant(end.q)
    degree = int(polynomial.degrees()[index])
    result = polynomials.constant(0)
    for times in range(degree + 1):
        polynomial, coefficient = divmod(polynomial, t)
        result += coefficient * top**times * bottom ** (degree - times)
    return result
