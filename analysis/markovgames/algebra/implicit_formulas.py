"""Formulas in one parameter and in unknowns, which are functions of it that equations define."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from flint import fmpq

from markovgames.algebra.algebraic_functions import Incomparable
from markovgames.algebra.fields import ZERO, Number, Vector
from markovgames.algebra.parameters import Parameter
from markovgames.algebra.rational_functions import RationalFunction, value_at, variable

if TYPE_CHECKING:
    import sympy


class Unknowns:
    """Named functions of a parameter. `solved` gives the exact values of all at a point."""

    def __init__(
        self, parameter: Parameter, names: Sequence[str], solved: Callable[[fmpq], Vector]
    ) -> None:
        self._solved = solved
        self.over = (parameter, *map(Parameter, names))
        self._last: tuple[fmpq, Vector] | None = None

    def at(self, point: fmpq) -> Vector:
        if self._last is None or self._last[0] != point:
            self._last = point, self._solved(point)
        return self._last[1]

    def times(self, coefficient: Number, index: int | None) -> Number:
        """A function of the parameter, multiplied by one of the unknowns, or by none."""
        lifted = value_at(coefficient, [variable(0, self.over)])
        return lifted if index is None else lifted * variable(1 + index, self.over)

    def formula(self, number: Number) -> Number:
        """The finished form of a number that was put together from the results of `times`."""
        if not isinstance(number, RationalFunction):
            return number
        if any((number.numerator * number.denominator).degrees()[1:]):
            return ImplicitFormula(number, self)
        return number.at([variable(0, self.over[:1]), *[ZERO] * (len(self.over) - 1)])


class ImplicitFormula(Incomparable):
    """A rational function of a parameter and of its `unknowns`."""

    def __init__(self, function: RationalFunction, unknowns: Unknowns) -> None:
        self.function, self.unknowns = function, unknowns

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ImplicitFormula) and self.function == other.function

    def __hash__(self) -> int:
        return hash(self.function)

    def formula(self, name: Callable[[str], str], latex: bool) -> str:
        return self.function.formula(name, latex)

    def to_sympy(self) -> sympy.Expr:
        from markovgames.algebra.sympy_roots import Unknown, unknown_at

        over = self.unknowns.over
        parameter, *symbols = (variable(index, over).to_sympy() for index in range(len(over)))
        functions = {
            symbol: unknown_at(Unknown(symbol, self.unknowns.at, index), parameter)
            for index, symbol in enumerate(symbols)
        }
        return self.function.to_sympy().xreplace(functions)
