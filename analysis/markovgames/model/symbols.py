"""Conversion from and to sympy. Importing this module loads sympy, so callers do it late."""

import math
from functools import cache
from typing import Any

import sympy
from flint import fmpq, fmpz_mpoly

from markovgames.model.errors import InputError, quoted, unknown
from markovgames.model.expressions import bounded, power
from markovgames.model.numbers import ONE, exact, total
from markovgames.model.rational_functions import (
    Number,
    Parameter,
    Parameters,
    RationalFunction,
    factored,
    variable,
)


def from_sympy(value: Any, parameters: Parameters) -> Number:
    """A sympy expression as a rational function of `parameters`."""
    if isinstance(value, sympy.Rational):
        return bounded(fmpq(value.p, value.q))
    if isinstance(value, sympy.Float):
        double = float(value)
        return exact(double if sympy.Float(double) == value else str(value))
    if isinstance(value, sympy.Symbol):
        names = [parameter.name for parameter in parameters]
        if value.name not in names:
            raise unknown("parameter", value.name, names)
        return variable(names.index(value.name), parameters)
    if not isinstance(value, sympy.Add | sympy.Mul | sympy.Pow):
        raise InputError(f"{quoted(value)} is not a rational function of the parameters")
    parts = [from_sympy(part, parameters) for part in value.args]
    if isinstance(value, sympy.Pow):
        try:
            return power(*parts)
        except ZeroDivisionError:
            raise InputError(f"division by zero in {quoted(value)}") from None
    return bounded(total(parts) if isinstance(value, sympy.Add) else math.prod(parts, start=ONE))


def symbol(parameter: Parameter) -> sympy.Symbol:
    return sympy.Symbol(parameter.name) if parameter.symbol is None else parameter.symbol


def to_sympy(function: RationalFunction) -> sympy.Expr:
    """The reduced quotient, with numerator and denominator factored over the integers."""
    scale, above, below = factored(function)
    powers = above + [(factor, -times) for factor, times in below]
    factors = [
        polynomial_to_sympy(factor, function.parameters) ** times for factor, times in powers
    ]
    return sympy.Mul(sympy.Rational(int(scale.p), int(scale.q)), *factors)


def polynomial_to_sympy(polynomial: fmpz_mpoly, parameters: Parameters) -> sympy.Expr:
    symbols = tuple(map(symbol, parameters))
    return sympy.Add(*[int(c) * _monomial(symbols, powers) for powers, c in polynomial.terms()])


@cache
def _monomial(symbols: tuple[sympy.Symbol, ...], powers: tuple[int, ...]) -> sympy.Expr:
    return sympy.Mul(*[base ** int(times) for base, times in zip(symbols, powers, strict=True)])
