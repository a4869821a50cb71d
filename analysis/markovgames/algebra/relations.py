"""A comparison of two numbers, as a condition on parameters."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from markovgames import limits
from markovgames.algebra.fields import Number, is_rational, sign
from markovgames.algebra.numbers import public
from markovgames.algebra.parameters import Parameters
from markovgames.algebra.parsing import parse
from markovgames.errors import InputError, quoted

if TYPE_CHECKING:
    import sympy

# The signs of left - right for which each kind of relation holds.
SIGNS = {">": {1}, ">=": {0, 1}, "<": {-1}, "<=": {-1, 0}, "!=": {-1, 1}, "==": {0}}
# The mark of an inequality whose sides have changed places.
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_MARK = re.compile(r"([<>=!]+)")
_AND = re.compile(r"\band\b|,", re.IGNORECASE)
_OR = re.compile(r"\bor\b|\|", re.IGNORECASE)
_TYPOGRAPHY = str.maketrans(
    {"\N{GREATER-THAN OR EQUAL TO}": ">=", "\N{LESS-THAN OR EQUAL TO}": "<=", "≠": "!="}
)


class Relation:
    """left >= right, or the same with <=, >, <, != or ==."""

    def __init__(self, left: Number, mark: str, right: Number) -> None:
        self.left, self.mark, self.right = left, mark, right

    def converted(self, convert: Callable[[Number], Number]) -> Relation:
        """The relation with `convert` applied to both sides."""
        return Relation(convert(self.left), self.mark, convert(self.right))

    def truth(self) -> bool | None:
        """Whether it holds; None if the difference of its sides depends on a parameter."""
        difference = self.left - self.right
        return sign(difference) in SIGNS[self.mark] if is_rational(difference) else None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Relation) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((self.left, self.mark, self.right))

    def __repr__(self) -> str:
        """Text that `parse_relations` reads."""
        return f"{self.left} {self.mark} {self.right}"


class TieBroken(Relation):
    """That a strict relation holds, or else that its sides are equal and all of `on_tie` hold."""

    def __init__(self, strict: Relation, on_tie: Sequence[Relation]) -> None:
        super().__init__(strict.left, strict.mark, strict.right)
        self.on_tie = tuple(on_tie)

    def alternatives(self) -> tuple[Relation, tuple[Relation, ...]]:
        """The strict relation, and the relations that must all hold in its place."""
        tie = Relation(self.left, "==", self.right)
        return Relation(self.left, self.mark, self.right), (tie, *self.on_tie)

    def __repr__(self) -> str:
        strict, tied = self.alternatives()
        return f"({strict} or ({' and '.join(map(repr, tied))}))"


def parse_relations(text: str, parameters: Parameters) -> list[Relation]:
    """The comparisons in chains that are joined by "and" or commas. Nothing is run as Python.

    >>> from markovgames.algebra.parameters import Parameter
    >>> parse_relations("0 < x <= y and 2*x != 1", (Parameter("x"), Parameter("y")))
    [0 < x, x <= y, 2*x != 1]
    """
    limits.require_within(len(text), limits.EXPRESSION_LENGTH, "characters in one condition")
    if _OR.search(text):
        raise InputError(f"comparisons can be joined only by 'and', not as in {quoted(text)}")
    relations = []
    for chain in _AND.split(text.translate(_TYPOGRAPHY)):
        pieces = [piece.strip() for piece in _MARK.split(chain)]
        sides, marks = pieces[::2], pieces[1::2]
        if not marks or not all(sides):
            raise InputError(f"{quoted(chain.strip())} is not a comparison, such as 'T > R > P'")
        for mark in marks:
            if mark not in SIGNS:
                raise InputError(f"{quoted(mark)} is not one of the signs {', '.join(SIGNS)}")
        if marks.count("!=") > 1:
            raise InputError(
                f"{quoted(chain.strip())} could compare neighbours or all pairs; "
                "write each != by itself, joined by 'and'"
            )
        pairs = pairwise(parse(side, parameters) for side in sides)
        relations += [Relation(a, mark, b) for (a, b), mark in zip(pairs, marks, strict=True)]
    return relations


def public_relations(relations: Sequence[Relation]) -> tuple[sympy.Basic, ...]:
    return tuple(map(_public_relation, relations))


def _public_relation(relation: Relation) -> sympy.Basic:
    import sympy

    if isinstance(relation, TieBroken):
        strict, tied = relation.alternatives()
        return sympy.Or(_public_relation(strict), sympy.And(*public_relations(tied)))
    return sympy.Rel(public(relation.left), public(relation.right), relation.mark, evaluate=False)
