"""An inequality as a paper states it, such as d >= (T - R)/(R - P)."""

from __future__ import annotations

from collections.abc import Sequence

from flint import fmpz_mpoly

from markovgames.algebra.fields import Number
from markovgames.algebra.inequalities import Inequalities, Inequality
from markovgames.algebra.polynomials import irreducible_factors, ring
from markovgames.algebra.rational_functions import RationalFunction, quotient, variable
from markovgames.algebra.relations import MIRRORED, Relation
from markovgames.algebra.sign_conditions import used_parameters


def solved_form(algebra: Inequalities, inequality: Inequality, wanted: Sequence[int]) -> Relation:
    """Solved for the first of the parameters `wanted` that allows it, or for its only parameter.

    Otherwise it is compared with 0, or has its negative terms moved across if that reads well.
    """
    if inequality.is_square and inequality.mark == ">":
        inequality = inequality.boundary().negated()
    polynomial, mark = algebra.polynomial(inequality), inequality.mark
    used = used_parameters(polynomial)
    for index in used if len(used) == 1 else wanted:
        if solved := root_in(algebra, polynomial, index):
            slope, root = solved
            unknown = variable(index, algebra.parameters)
            return Relation(unknown, mark if slope > 0 else MIRRORED.get(mark, mark), root)
    if inequality.direction < 0:
        polynomial, mark = -polynomial, MIRRORED.get(mark, mark)
    moved = polynomial.context().from_dict({p: -c for p, c in polynomial.terms() if c < 0})
    sides = [polynomial + moved, moved]
    if not _is_plain(polynomial) or not all(len(x) <= 1 or _is_plain(x) for x in sides):
        sides = [polynomial, polynomial * 0]
    left, right = (quotient(side, polynomial**0, algebra.parameters) for side in sides)
    if not _is_plain(polynomial) and isinstance(left, RationalFunction) and left.factored()[0] < 0:
        return Relation(
            -left, MIRRORED.get(mark, mark), right
        )  # so that the product starts with no minus
    return Relation(left, mark, right)


def _is_plain(polynomial: fmpz_mpoly) -> bool:
    """Whether it is written as one sum. Any other polynomial is written as a product."""
    return [times for _, times in irreducible_factors(polynomial)[1]] == [1]


def root_in(algebra: Inequalities, polynomial: fmpz_mpoly, index: int) -> tuple[int, Number] | None:
    """The sign of the slope in one parameter, and the value of it at which the polynomial is 0.

    None unless the polynomial is linear in that parameter, with a slope of one strict sign.
    """
    if polynomial.degrees()[index] != 1:
        return None
    slope, rest = divmod(polynomial, ring(len(algebra.parameters)).gen(index))
    rising, falling = algebra.nonnegative(slope), algebra.nonnegative(-slope)
    if rising.factors or falling.factors:
        return None
    return rising.direction, quotient(-rest, slope, algebra.parameters)
