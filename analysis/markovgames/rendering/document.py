"""The one model of tables and text that every output format is written from."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, TypeAlias

from markovgames import limits
from markovgames.errors import InputError, require_at_least, require_choice
from markovgames.rendering.cells import Cell, Column, Phrase

FORMATS = ("text", "markdown", "latex", "csv", "json", "html")

ColumnMaker: TypeAlias = Callable[[], Sequence[Column]]
Record: TypeAlias = dict[str, object]  # an object of JSON, which may hold cells and iterators


@dataclass(frozen=True)
class Table:
    """Rows come in blocks of columns, made on demand, so that a table can exceed memory.

    `align` has "l" or "r" for each column. `over` labels all the columns but the first.
    """

    header: Sequence[Cell]
    blocks: Iterable[ColumnMaker]
    length: int
    align: str
    caption: Cell = ""
    over: str = ""


def table_of(
    header: Sequence[Cell],
    rows: Iterable[Sequence[Cell]],
    align: str = "",
    caption: Cell = "",
    over: str = "",
) -> Table:
    """A table from its rows. Columns that `align` does not cover are set to the right."""
    held = list(rows)
    blocks: list[ColumnMaker] = [lambda: list(zip(*held, strict=True))] if held else []
    return Table(header, blocks, len(held), align.ljust(len(header), "r"), caption, over)


class Heading(NamedTuple):
    text: str
    level: int = 2


class Paragraph(NamedTuple):
    cell: Cell


class Comment(NamedTuple):
    """How a result was computed. It is in the source of a document, and not on its page."""

    text: str


class Advice(NamedTuple):
    """How to get more from markovgames. In LaTeX and Markdown it is a comment, not on the page."""

    text: str


def say(*pieces: Cell) -> Paragraph:
    return Paragraph(Phrase(pieces))


Part: TypeAlias = Heading | Paragraph | Comment | Advice | Table
Parts: TypeAlias = Iterator[Part]


@dataclass(frozen=True)
class Style:
    """How to write a result. `caption` and `label` go to the first table of a document."""

    format: str = "text"
    decimals: int | None = None
    caption: str | None = None
    label: str | None = None
    standalone: bool = False
    deviations: bool = False
    rows: int | None = None  # of each HTML table, at most

    def __post_init__(self) -> None:
        require_choice("format", self.format, FORMATS)
        require_at_least(0, decimals=self.decimals)
        limits.require_within(self.decimals or 0, limits.DIGITS, "decimals")
        if self.label is not None and not re.fullmatch(r"[A-Za-z0-9:._/+-]+", self.label):
            raise InputError("a label holds only letters, digits and the signs : . _ / + -")


def filled(**entries: object) -> Record:
    """The entries that are not empty, for keys that JSON leaves out when they say nothing."""
    return {key: value for key, value in entries.items() if value}


def shown_fields(result: Any) -> Record:
    """The fields of a dataclass that its `repr` shows."""
    return {field.name: getattr(result, field.name) for field in fields(result) if field.repr}


def require_printable(rows: int, what: str, advice: str = "") -> None:
    """Refuse a table that nobody could read, before any work on it."""
    advice = f"use --format csv or json with -o FILE{advice}"
    limits.require_within(rows, limits.PRINTED_ROWS, f"{what} in a printed table", advice)
