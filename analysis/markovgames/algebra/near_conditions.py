"""Exactly where polynomials are not negative for all values close enough to a limit.

A polynomial is a series in the distance from the limit, and its first coefficient that is not 0
gives its sign. So on the boundary of the inequality of one coefficient, the next ones decide.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from flint import fmpz_mpoly

from markovgames.algebra.clauses import Cell, Clause, cells_inside, cells_outside, may_hold
from markovgames.algebra.fields import Number
from markovgames.algebra.inequalities import NEVER, Inequalities, Inequality
from markovgames.algebra.leading_terms import coefficients, leading_coefficient
from markovgames.algebra.rational_functions import polynomial_parts
from markovgames.execution.progress import pulse

Series: TypeAlias = Sequence[fmpz_mpoly]  # the coefficients that are not 0, the lowest order first


def series_of(algebra: Inequalities, number: Number) -> Series:
    """A series with the sign of a number, wherever that has no pole."""
    parameters = algebra.parameters
    top, bottom = polynomial_parts(number, len(parameters))
    below = algebra.signed(leading_coefficient(bottom, parameters))
    return coefficients(top * (bottom if below.factors else below.direction), parameters)


def nonnegative_clauses(
    algebra: Inequalities, margins: Iterable[Series], given: Sequence[Inequality] = ()
) -> list[Clause] | None:
    """Where in `given` no margin is negative; None if that is proved to be nowhere.

    A question that the solver leaves open makes the clauses longer, and never inexact.
    """
    pulse()
    tails: dict[Inequality, list[Series]] = {}
    for first, *later in filter(None, margins):
        if (leading := algebra.signed(first)) == NEVER:
            return None
        if leading.factors:
            tails.setdefault(leading, []).append(later)
    cell = [*given, *tails]
    if not may_hold(algebra, cell):
        return None
    open_ties = [x for x in tails if any(tails[x]) and may_hold(algebra, [*cell, x.boundary()])]
    if tight := [x for x in open_ties if not may_hold(algebra, [*cell, x.strict()])]:
        shifted = [later for x in tight for later in tails[x]]
        waiting = [
            [algebra.polynomial(x), *later] for x in tails if x not in tight for later in tails[x]
        ]
        rest = nonnegative_clauses(algebra, waiting + shifted, [*given, *tight])
        return None if rest is None else [*map(Clause, tight), *rest]
    clauses = {leading: Clause(leading) for leading in tails}
    for leading in open_ties:
        edge = [*given, *[clause.inequality for clause in clauses.values()], leading.boundary()]
        on_tie = nonnegative_clauses(algebra, tails[leading], edge)
        strict = Clause(leading.strict())
        clauses[leading] = strict if on_tie is None else Clause(leading, tuple(on_tie))
    found = _without_idle_ties(algebra, list(given), list(clauses.values()))
    plain = algebra.conjunction(clause.inequality for clause in found if not clause.on_tie)
    return None if plain is None else [*map(Clause, plain), *[c for c in found if c.on_tie]]


def _without_idle_ties(algebra: Inequalities, given: Cell, clauses: list[Clause]) -> list[Clause]:
    """A clause becomes a plain inequality if the others leave its tie one outcome."""
    for position, (inequality, on_tie) in enumerate(clauses):
        if not on_tie:
            continue
        others = [*clauses[:position], *clauses[position + 1 :]]
        edges = list(cells_inside(algebra, [*given, inequality.boundary()], others))
        if all(next(cells_outside(algebra, edge, on_tie), None) is None for edge in edges):
            clauses[position] = Clause(inequality)
        elif all(next(cells_inside(algebra, edge, on_tie), None) is None for edge in edges):
            clauses[position] = Clause(inequality.strict())
    return clauses
