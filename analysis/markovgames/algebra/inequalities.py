"""Polynomial inequalities in a game's parameters: simplified, and solved in one parameter."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from flint import fmpq, fmpz_mpoly

from markovgames.algebra.domains import Domain, Requirement
from markovgames.algebra.fields import ZERO, Number, sign
from markovgames.algebra.intervals import Interval, intersection, sign_chart, whole_range
from markovgames.algebra.leading_terms import approached, leading_coefficient
from markovgames.algebra.parameters import Parameters
from markovgames.algebra.polynomials import irreducible_factors, ring, univariate
from markovgames.algebra.rational_functions import (
    formulas_among,
    polynomial_parts,
    quotient,
    variable,
)
from markovgames.algebra.relations import SIGNS, Relation
from markovgames.algebra.sign_conditions import Answer, SignCondition, used_parameters
from markovgames.algebra.signs import factor_signs, polynomial_signs
from markovgames.errors import InputError

_NEGATED = {">=": ">", ">": ">=", "==": "!=", "!=": "=="}


class Inequality(NamedTuple):
    """direction * (product of factors, each to the power 1 or 2) >= 0. Factors are numbered.

    `mark` may put >, == or != in the place of >=.
    """

    direction: int
    factors: tuple[tuple[int, int], ...]
    mark: str = ">="

    def negated(self) -> Inequality:
        direction = -self.direction if self.mark in (">=", ">") else self.direction
        return Inequality(direction, self.factors, _NEGATED[self.mark])

    @property
    def is_square(self) -> bool:
        """Whether the product is a square, and so is never negative."""
        return self.direction > 0 and all(times == 2 for _, times in self.factors)

    def strict(self) -> Inequality:
        return self._replace(mark=">") if self.mark == ">=" else self

    def boundary(self) -> Inequality:
        """The equation that holds where the product is 0."""
        return Inequality(1, tuple((number, 1) for number, _ in self.factors), "==")


ALWAYS, NEVER = Inequality(1, ()), Inequality(-1, ())


class Inequalities:
    """Builds inequalities over one game's parameters, and remembers what it learns of factors.

    Everything is relative to the domain: the ranges, with the relations `assumed`.

    Near a limit, `nonnegative` gives the inequality of the leading coefficient, which is only
    necessary. `near_conditions` makes it exact.
    """

    def __init__(self, parameters: Parameters, assumed: Sequence[Relation] = ()) -> None:
        self.parameters = parameters
        self._is_near = approached(parameters) is not None
        if self._is_near:
            assumed = near_the_limit(assumed, parameters)
        self.domain = Domain(parameters, assumed)
        self._requirements: dict[Inequality, Requirement] = {}
        self.factors: list[fmpz_mpoly] = []
        self._numbers: dict[str, int] = {}
        self._fixed: list[int] = []  # the factor's sign if that never changes, else 0
        self._solved: dict[Inequality, list[Interval]] = {}

    def signed(self, polynomial: fmpz_mpoly) -> Inequality:
        """polynomial >= 0, as a product with the sign of that polynomial, which is not 0.

        Factors whose sign is fixed over the domain are left out. This is the one place where a
        polynomial becomes an `Inequality`.
        """
        content, pieces = irreducible_factors(polynomial)
        direction, factors = sign(content), []
        for piece, times in pieces:
            number = self._number(piece)
            if self._fixed[number]:
                direction *= self._fixed[number] ** times
            else:
                factors.append((number, 2 - times % 2))
        return Inequality(direction, tuple(sorted(factors)))

    def nonnegative(self, polynomial: fmpz_mpoly) -> Inequality:
        """polynomial >= 0, which is `ALWAYS` for 0 and for a square."""
        if polynomial.is_zero():
            return ALWAYS
        if self._is_near:
            polynomial = leading_coefficient(polynomial, self.parameters)
        found = self.signed(polynomial)
        return ALWAYS if found.is_square else found

    def _number(self, factor: fmpz_mpoly) -> int:
        number = self._numbers.setdefault(factor.str(), len(self.factors))
        if number == len(self.factors):
            self.factors.append(factor)
            self._fixed.append(self._fixed_sign(number))
        return number

    def _fixed_sign(self, number: int) -> int:
        taken, certain = factor_signs(self.factors[number], self.parameters)
        if len(taken) == 1:
            return min(taken)
        if self.domain.conditions or not certain:
            for direction in (1, -1):
                if self.answer([Inequality(-direction, ((number, 1),))]).exists is False:
                    return direction
        return 0

    def not_below_zero(self, number: Number) -> Inequality:
        """number >= 0, wherever it has no pole."""
        top, bottom = polynomial_parts(number, len(self.parameters))
        return self.nonnegative(top * bottom)

    def nonzero(self, polynomial: fmpz_mpoly) -> list[Inequality]:
        """That no factor of a polynomial is 0, for those that may be."""
        pieces = (piece for piece, _ in irreducible_factors(polynomial)[1])
        found = [self.nonnegative(piece).boundary().negated() for piece in pieces]
        return [inequality for inequality in found if inequality.factors]

    def answer(self, inequalities: Iterable[Inequality]) -> Answer:
        """Whether the inequalities hold together somewhere in the domain."""
        distinct = set(inequalities)
        if any(inequality.negated() in distinct for inequality in distinct):
            return Answer(False)
        for inequality in distinct:
            if inequality not in self._requirements:
                condition = SignCondition.of(self.polynomial(inequality), inequality.mark)
                self._requirements[inequality] = self.domain.requirement(condition)
        return self.domain.answer(self._requirements[inequality] for inequality in distinct)

    def implies(self, given: Iterable[Inequality], inequality: Inequality) -> bool:
        """Whether `inequality` is proved to hold wherever all of `given` do."""
        return self.answer([*given, inequality.negated()]).exists is False

    def polynomial(self, inequality: Inequality) -> fmpz_mpoly:
        product = ring(len(self.parameters)).constant(inequality.direction)
        for number, times in inequality.factors:
            product *= self.factors[number] ** times
        return product

    def only_parameter(self, inequality: Inequality) -> int | None:
        factors = (self.factors[number] for number, _ in inequality.factors)
        used = {index for factor in factors for index in used_parameters(factor)}
        return used.pop() if len(used) == 1 else None

    def whole(self, parameter: int) -> Interval:
        return whole_range(self.parameters[parameter])

    def solution(self, inequality: Inequality, parameter: int) -> list[Interval]:
        """Where an inequality in one parameter holds, as separate intervals in order."""
        if inequality not in self._solved:
            line = univariate(self.polynomial(inequality), parameter)
            held: list[Interval] = []
            for cell, taken in sign_chart(line, self.parameters[parameter]):
                if taken in SIGNS[inequality.mark]:
                    if held and held[-1].adjoins(cell):
                        cell = held.pop().through(cell)
                    held.append(cell)
            self._solved[inequality] = held
        return self._solved[inequality]

    def solutions(self, inequalities: Iterable[Inequality], parameter: int) -> list[Interval]:
        held = [self.whole(parameter)]
        for inequality in inequalities:
            held = intersection(held, self.solution(inequality, parameter))
        return held

    def bounds(self, stretch: Interval, parameter: int) -> list[Inequality]:
        """Linear inequalities for a stretch, if the ends that it includes are rational."""
        x = ring(len(self.parameters)).gen(parameter)
        sides = [(stretch.low, stretch.includes_low, 1), (stretch.high, stretch.includes_high, -1)]
        closed = [(end, side) for end, included, side in sides if included and end]
        if not all(end.is_rational for end, _ in closed):
            return []
        return [self.nonnegative((x * end.low.q - end.low.p) * side) for end, side in closed]

    def conjunction(self, given: Iterable[Inequality]) -> list[Inequality] | None:
        """All of `given`, less those proved redundant; None if they are proved contradictory.

        Both proofs are complete among inequalities in the same single parameter.
        """
        mixed: dict[Inequality, None] = {}
        single: dict[int, list[Inequality]] = {}
        held: dict[int, list[Interval]] = {}
        for inequality in given:
            if inequality == NEVER:
                return None
            if inequality == ALWAYS:
                continue
            if (parameter := self.only_parameter(inequality)) is None:
                mixed[inequality] = None
                continue
            before = held.get(parameter, [self.whole(parameter)])
            held[parameter] = intersection(before, self.solution(inequality, parameter))
            if not held[parameter]:
                return None
            if held[parameter] != before:
                single.setdefault(parameter, []).append(inequality)
        for parameter, own in single.items():
            for inequality in list(own):
                if (
                    self.solutions([i for i in own if i != inequality], parameter)
                    == held[parameter]
                ):
                    own.remove(inequality)
        return [
            inequality for parameter in sorted(single) for inequality in single[parameter]
        ] + list(mixed)

    def relation(self, inequality: Inequality) -> Relation:
        """A linear one is solved for its parameter."""
        left = self.polynomial(inequality._replace(direction=1))
        mark = ">=" if inequality.direction > 0 else "<="
        parameter = self.only_parameter(inequality)
        if parameter is None or left.total_degree() > 1:
            return Relation(quotient(left, left**0, self.parameters), mark, ZERO)
        constant, slope = univariate(left, parameter).coeffs()
        return Relation(variable(parameter, self.parameters), mark, fmpq(-constant, slope))


def near_the_limit(relations: Iterable[Relation], parameters: Parameters) -> list[Relation]:
    """Relations in the other parameters that make `relations` hold near the limit.

    Those that are sure to hold are left out.
    """
    index, found = approached(parameters), []
    for relation in relations:
        top, bottom = polynomial_parts(relation.left - relation.right, len(parameters))
        product = top * bottom
        if index is not None and product.degrees()[index] > 0:
            if relation.mark == "==":
                raise InputError(f"the equation {relation} ties a parameter that tends to a limit")
            leading = leading_coefficient(product, parameters)
            mark = {">=": ">", "<=": "<"}.get(relation.mark, relation.mark)
            if polynomial_signs(leading, parameters).possible <= SIGNS[mark]:
                continue
            relation = Relation(quotient(leading, leading**0, parameters), mark, ZERO)
        found.append(relation)
    return found


def nonzero_denominators(numbers: Iterable[Number]) -> list[Relation]:
    """That no factor of a denominator is zero, for those that may be within the ranges."""
    factors = [
        quotient(factor, factor**0, number.parameters)
        for number in formulas_among(numbers)
        for factor, _ in irreducible_factors(number.denominator)[1]
        if 0 in factor_signs(factor, number.parameters).possible
    ]
    return [Relation(factor, "!=", ZERO) for factor in dict.fromkeys(factors)]
