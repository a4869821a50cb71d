"""Where a list of inequalities holds, and the shortest list that says the same."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from markovgames.algebra.fields import Number
from markovgames.algebra.inequalities import ALWAYS, Inequalities, Inequality
from markovgames.algebra.polynomials import evaluated
from markovgames.algebra.rational_functions import variable
from markovgames.algebra.sign_conditions import Values, used_parameters
from markovgames.algebra.solved_forms import root_in


class Extent(NamedTuple):
    """`generic` is True on an open set, False on a knife edge, and None if that is undecided.

    `sample` is a point at which the inequalities hold: strictly, if they are generic.
    """

    generic: bool | None
    sample: Values | None = None


def extent(algebra: Inequalities, needed: Sequence[Inequality]) -> Extent | None:
    """None if the inequalities are proved to hold together nowhere in the domain.

    No polynomial vanishes on an open set, so they hold on one exactly if they can hold strictly.
    """
    somewhere = algebra.answer(needed)
    if somewhere.exists is False:
        return None
    strictly = algebra.answer(map(Inequality.strict, needed))
    if strictly.exists:
        return Extent(True, strictly.values)
    if strictly.exists is False and somewhere.exists:
        return Extent(False, somewhere.values)
    return Extent(None)


def simplified(
    algebra: Inequalities,
    needed: Sequence[Inequality],
    generic: bool | None,
    given: Sequence[Inequality] = (),
) -> list[Inequality]:
    """The same set of points within `given`, with equations first and no part that is implied.

    A part that could not be proved redundant stays.
    """
    kept = [inequality for inequality in dict.fromkeys(needed) if inequality != ALWAYS]
    opposed = [
        i.boundary() if i.mark == ">=" and i._replace(direction=-i.direction) in kept else i
        for i in kept
    ]
    kept = _without_implied(algebra, given, opposed)
    if generic is False and not algebra.answer([*given, *map(Inequality.strict, kept)]).exists:
        held = [*given, *kept]
        tight = [i for i in kept if i.mark == ">=" and algebra.implies(held, i.boundary())]
        kept = _without_implied(algebra, given, [i.boundary() if i in tight else i for i in kept])
    while shorter := next(
        chain(_with_a_factor_less(algebra, given, kept), _reduced(algebra, given, kept)), None
    ):
        kept = _without_implied(algebra, given, shorter)
    return sorted(kept, key=lambda inequality: inequality.mark != "==")


def _without_implied(
    algebra: Inequalities, given: Sequence[Inequality], needed: Sequence[Inequality]
) -> list[Inequality]:
    """Of two that imply each other, the shorter stays."""

    def length(inequality: Inequality) -> tuple[int, int]:
        polynomial = algebra.polynomial(inequality)
        return int(polynomial.total_degree()), len(polynomial)

    kept = list(dict.fromkeys(needed))
    for inequality in sorted(kept, key=length, reverse=True):
        others = [other for other in kept if other != inequality]
        if algebra.implies([*given, *others], inequality):
            kept = others
    return kept


def _with_a_factor_less(
    algebra: Inequalities, given: Sequence[Inequality], kept: list[Inequality]
) -> Iterator[list[Inequality]]:
    """The equivalent lists in which one inequality has lost a factor."""
    for position, inequality in enumerate(kept):
        if len(inequality.factors) < 2:
            continue
        others = [*given, *kept[:position], *kept[position + 1 :]]
        for dropped in inequality.factors:
            factors = tuple(factor for factor in inequality.factors if factor != dropped)
            for direction in (1, -1) if inequality.mark in (">=", ">") else (1,):
                shorter = Inequality(direction, factors, inequality.mark)
                is_necessary = algebra.implies([*given, *kept], shorter)
                if is_necessary and algebra.implies([*others, shorter], inequality):
                    yield [*kept[:position], shorter, *kept[position + 1 :]]


def _reduced(
    algebra: Inequalities, given: Sequence[Inequality], kept: list[Inequality]
) -> Iterator[list[Inequality]]:
    """The lists in which an equation, solved for a parameter, has made one inequality shorter."""
    parameters = algebra.parameters
    for equation in (algebra.polynomial(i) for i in [*given, *kept] if i.mark == "=="):
        for index in used_parameters(equation):
            if (solved := root_in(algebra, equation, index)) is None:
                continue
            values: list[Number] = [variable(i, parameters) for i in range(len(parameters))]
            values[index] = solved[1]
            for inequality in (i for i in kept if i.mark in (">=", ">")):
                polynomial = algebra.polynomial(inequality)
                number = evaluated(polynomial, values)
                if inequality.mark == ">=":
                    shorter = algebra.not_below_zero(number)
                else:
                    shorter = algebra.not_below_zero(-number).negated()
                if len(algebra.polynomial(shorter)) < len(polynomial):
                    yield [shorter if i == inequality else i for i in kept]
