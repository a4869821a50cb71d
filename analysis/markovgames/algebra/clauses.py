"""Inequalities that hold on a part of their own boundary, and the sets that they describe.

Near a limit, a condition may read "x > y, or x = y and z >= 0". A list of such clauses is decided
by cutting its set into cells, each of which is a plain list of inequalities.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from markovgames.algebra.inequalities import Inequalities, Inequality
from markovgames.algebra.relations import Relation, TieBroken
from markovgames.algebra.simplification import Extent, extent, simplified
from markovgames.algebra.solved_forms import solved_form

Cell: TypeAlias = list[Inequality]


class Clause(NamedTuple):
    """That `inequality` holds, and that all of `on_tie` do wherever it holds as an equation."""

    inequality: Inequality
    on_tie: tuple[Clause, ...] = ()


def _shortened(algebra: Inequalities, cell: Cell) -> Cell | None:
    """The cell without what quick tests show to be redundant; None if it is proved empty."""
    shorter = algebra.conjunction(cell)
    return None if shorter is None or algebra.answer(shorter).exists is False else shorter


def may_hold(algebra: Inequalities, cell: Cell) -> bool:
    """False only if the cell is proved empty."""
    return _shortened(algebra, cell) is not None


def cells_inside(algebra: Inequalities, given: Cell, clauses: Sequence[Clause]) -> Iterator[Cell]:
    """The part of `given` where all the clauses hold, without cells that are proved empty."""
    cell = _shortened(algebra, [*given, *[clause.inequality for clause in clauses]])
    if cell is None:
        return
    if not (tied := [clause for clause in clauses if clause.on_tie]):
        yield cell
        return
    (inequality, on_tie), *others = tied
    yield from cells_inside(algebra, [*cell, inequality.strict()], others)
    yield from cells_inside(algebra, [*cell, inequality.boundary()], [*on_tie, *others])


def cells_outside(algebra: Inequalities, given: Cell, clauses: Sequence[Clause]) -> Iterator[Cell]:
    """The rest of `given`, by the first clause that fails."""
    for position, (inequality, on_tie) in enumerate(clauses):
        earlier = clauses[:position]
        yield from cells_inside(algebra, [*given, inequality.negated()], earlier)
        if on_tie:
            for cell in cells_inside(algebra, [*given, inequality.boundary()], earlier):
                yield from cells_outside(algebra, cell, on_tie)


def extent_of_clauses(algebra: Inequalities, clauses: Sequence[Clause]) -> Extent | None:
    """As `extent`. Ties make no difference to an open set, but they do to a knife edge."""
    where = extent(algebra, [clause.inequality for clause in clauses])
    if where is None or where.generic or not any(clause.on_tie for clause in clauses):
        return where
    answers = list(map(algebra.answer, cells_inside(algebra, [], clauses)))
    if not answers:
        return None
    if where.generic is None or not any(answer.exists for answer in answers):
        return Extent(None)
    return Extent(False, next((answer.values for answer in answers if answer.values), None))


def readable_relations(
    algebra: Inequalities,
    clauses: Sequence[Clause],
    generic: bool | None,
    wanted: Sequence[int],
    given: Sequence[Inequality] = (),
) -> tuple[Relation, ...]:
    """The clauses as a paper states them, for a reader who takes `given` for granted.

    Each is solved for a parameter in `wanted` if possible.
    """
    needed = [clause.inequality for clause in clauses]
    tied = {clause.inequality: clause.on_tie for clause in clauses if clause.on_tie}
    kept = simplified(algebra, needed, generic, given)
    relations = [solved_form(algebra, x, wanted) for x in kept if x not in tied]
    for inequality, on_tie in tied.items():
        edge = [inequality.boundary(), *given, *kept]
        deciding = readable_relations(algebra, on_tie, False, wanted, edge)
        relations.append(TieBroken(solved_form(algebra, inequality.strict(), wanted), deciding))
    return tuple(relations)
