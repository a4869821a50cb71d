"""Relations as a paper writes them: 0 < d < 1 in place of d > 0 and 1 - d > 0."""

from collections.abc import Iterable, Sequence

from flint import fmpq

from markovgames.algebra.algebraic_numbers import AlgebraicNumber
from markovgames.algebra.rational_functions import RationalFunction, variable
from markovgames.algebra.relations import MIRRORED, Relation, TieBroken
from markovgames.rendering.cells import Cell, Chain


def _is_inequality(relation: Relation) -> bool:
    """An irrational side is too long for a chain."""
    is_irrational = isinstance(relation.right, AlgebraicNumber)
    return relation.mark in MIRRORED and not isinstance(relation, TieBroken) and not is_irrational


def _solved(relation: Relation) -> Relation:
    """An inequality that is linear in one parameter, with that parameter alone on the left."""
    if not _is_inequality(relation):
        return relation
    gap = relation.left - relation.right
    if not isinstance(gap, RationalFunction) or not gap.denominator.is_constant():
        return relation
    degrees = list(gap.numerator.degrees())
    if sum(degrees) != 1:
        return relation
    parameter = variable(degrees.index(1), gap.parameters)
    slope = fmpq(gap.numerator.leading_coefficient(), gap.denominator.leading_coefficient())
    mark = relation.mark if slope > 0 else MIRRORED[relation.mark]
    return Relation(parameter, mark, parameter - gap / slope)


def _ascending(relation: Relation) -> Relation:
    if relation.mark.startswith("<"):
        return relation
    return Relation(relation.right, MIRRORED[relation.mark], relation.left)


def _leads_to(lower: Relation, upper: Relation) -> bool:
    if not (_is_inequality(lower) and _is_inequality(upper)):
        return False
    shared = _ascending(lower).right
    return isinstance(shared, RationalFunction) and shared == _ascending(upper).left


def _cell(run: Sequence[Relation]) -> Cell:
    """`run` goes upwards. It is written downwards if each of its relations was."""
    if len(run) == 1:
        return run[0]
    links = list(map(_ascending, run))
    terms, marks = [links[0].left, *[link.right for link in links]], [link.mark for link in links]
    if marks == ["<=", "<="] and terms[0] == terms[2]:
        return Relation(terms[1], "==", terms[0])
    if all(relation.mark.startswith(">") for relation in run):
        return Chain(terms[::-1], [MIRRORED[mark] for mark in marks[::-1]])
    return Chain(terms, marks)


def chained(relations: Iterable[Relation]) -> list[Cell]:
    """Cells that say the same together, with inequalities joined at the sides that they share."""
    runs: list[list[Relation]] = []
    for relation in dict.fromkeys(map(_solved, relations)):
        for run in runs:
            if _leads_to(run[-1], relation):
                run.append(relation)
                break
            if _leads_to(relation, run[0]):
                run.insert(0, relation)
                break
        else:
            runs.append([relation])
    return list(map(_cell, runs))


def is_evident(relation: Relation, given: Iterable[Relation]) -> bool:
    """Whether one of `given` is the same relation, or a tighter bound on the same side."""
    wanted = _solved(relation)

    def implies(known: Relation) -> bool:
        if known == wanted:
            return True
        if isinstance(known, TieBroken) or not _is_inequality(wanted):
            return False
        if not isinstance(wanted.right, fmpq) or isinstance(known.right, RationalFunction):
            return False
        if known.left != wanted.left or known.mark[0] != wanted.mark[0]:
            return False
        return known.right > wanted.right if ">" in wanted.mark else known.right < wanted.right

    return any(map(implies, map(_solved, given)))
