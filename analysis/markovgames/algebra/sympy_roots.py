"""Roots that depend on a parameter, which sympy's `CRootOf` cannot. Importing this loads sympy."""

from __future__ import annotations

from collections.abc import Callable

import sympy
from flint import fmpq
from sympy.printing.printer import Printer

from markovgames.algebra.fields import Vector
from markovgames.algebra.numbers import public


class root_of(sympy.Function):  # type: ignore[misc]
    """root_of(p, x, k) is real root number k, from 0 upwards, of the polynomial p in x.

    It turns into a number once the parameter has a value.

    Examples
    --------
    >>> d, x = sympy.symbols("d x")
    >>> root_of(x**3 - d, x, 0).subs(d, 8)
    2
    """

    @classmethod
    def eval(
        cls, polynomial: sympy.Expr, unknown: sympy.Symbol, index: sympy.Integer
    ) -> sympy.Expr | None:
        if polynomial.free_symbols != {unknown}:
            return None
        exact = polynomial.xreplace({x: sympy.Rational(x) for x in polynomial.atoms(sympy.Float)})
        numbers = sympy.Poly(exact, unknown)
        return sympy.CRootOf(numbers, index) if numbers.domain in (sympy.ZZ, sympy.QQ) else None

    @property
    def free_symbols(self) -> set[sympy.Symbol]:
        return set(self.args[0].free_symbols) - {self.args[1]}


class Unknown(sympy.AtomicExpr):  # type: ignore[misc]
    """Entry `index` of what `values_at` gives, in a form that a sympy expression can hold."""

    is_commutative = True

    def __init__(
        self, symbol: sympy.Symbol, values_at: Callable[[fmpq], Vector], index: int
    ) -> None:
        self.symbol, self.values_at, self.index = symbol, values_at, index

    def __new__(cls, *_: object) -> Unknown:
        made: Unknown = super().__new__(cls)
        return made

    def __reduce_ex__(self, protocol: object) -> tuple[object, ...]:
        return Unknown, (self.symbol, self.values_at, self.index)

    def _hashable_content(self) -> tuple[int, int]:
        return hash(self.values_at), self.index

    def _sympystr(self, printer: Printer) -> str:
        return str(self.symbol)


class unknown_at(sympy.Function):  # type: ignore[misc]
    """An unknown of some equations at a value of their parameter, which prints as v_1(d).

    It turns into a number once the parameter has a rational value.
    """

    @classmethod
    def eval(cls, unknown: Unknown, parameter: sympy.Expr) -> sympy.Expr | None:
        if not (parameter.is_Rational or parameter.is_Float):
            return None
        point = sympy.Rational(str(parameter))
        return sympy.sympify(public(unknown.values_at(fmpq(point.p, point.q))[unknown.index]))

    def _sympystr(self, printer: Printer) -> str:
        return f"{self.args[0].symbol}({printer.doprint(self.args[1])})"

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        applied = f"{sympy.latex(self.args[0].symbol)}({printer.doprint(self.args[1])})"
        return applied if exp is None else f"{applied}^{{{exp}}}"
