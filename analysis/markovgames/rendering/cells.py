"""What a table or a sentence is made of: cells, and columns of them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from markovgames.algebra.array_types import Integers
from markovgames.algebra.fields import Number
from markovgames.algebra.parameters import Parameters
from markovgames.algebra.relations import Relation

# A sympy expression is a cell too. It is left out because sympy has no types to check against.
Atom: TypeAlias = str | bool | int | float | Fraction | Number | Relation | None
Cell: TypeAlias = "Atom | Bold | Chain | Decimals | Significant | Math | Phrase | tuple[Cell, ...]"


class Bold(NamedTuple):
    cell: Cell


class Chain(NamedTuple):
    """Inequalities that share their sides, such as 0 < d < 1. A mark stands between two terms."""

    terms: Sequence[Number]
    marks: Sequence[str]


class Decimals:
    """A rational that stands for an inexact quantity, and so is never shown as a fraction.

    Not a dataclass or tuple, which the JSON encoder would take apart.
    """

    def __init__(self, number: fmpq | Fraction, places: int) -> None:
        self.number, self.places = number, places


class Significant:
    """A multiple of 10**-places, with no trailing zeros, and with a power of ten if it is tiny."""

    def __init__(self, number: fmpq, places: int) -> None:
        self.number, self.places = number, places


class Math(NamedTuple):
    """The library's notation, as text and as LaTeX. Never users' text."""

    text: str
    latex: str


class Phrase(NamedTuple):
    """Cells run together, such as words around a formula."""

    pieces: Sequence[Cell]


def joined(cells: Iterable[Cell], separator: str = ", ") -> Phrase:
    return Phrase([piece for cell in cells for piece in (separator, cell)][1:])


class Labels(NamedTuple):
    """A column with few distinct cells: row i holds cells[codes[i]]."""

    cells: Sequence[Cell]
    codes: Integers


class Quotients(NamedTuple):
    """A column of exact numbers as unreduced integers or polynomials."""

    tops: NDArray[np.object_]
    bottoms: NDArray[np.object_]
    parameters: Parameters = ()


Column: TypeAlias = Sequence[Cell] | Labels | Quotients


def head(column: Column, count: int) -> Column:
    if isinstance(column, Labels):
        return column._replace(codes=column.codes[:count])
    if isinstance(column, Quotients):
        return column._replace(tops=column.tops[:count], bottoms=column.bottoms[:count])
    return column[:count]
