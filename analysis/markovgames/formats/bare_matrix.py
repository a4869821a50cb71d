"""A matrix of numbers, with or without labels for its rows and columns, under any titles."""

from collections.abc import Sequence
from typing import Any

from flint import fmpq

from markovgames.formats.spreadsheets import NumberReader, Row, Sheet, label, looks_numeric
from markovgames.model import limits
from markovgames.model.arrays import chain_game, matrix_game, numbered
from markovgames.model.errors import InputError, MarkovGamesError, listed, relocated
from markovgames.model.game import MarkovGame


def _is_data(cells: Sequence[Any]) -> bool:
    """Numbers, perhaps after a label."""
    return looks_numeric(cells[-1]) and all(looks_numeric(c) or c == "" for c in cells[1:])


def holds_numbers(rows: Sequence[Row]) -> bool:
    return any(_is_data(row.cells) for row in rows)


def is_well_separated(sheet: Sheet) -> bool:
    """Whether the separator parts some numbers, and leaves no two together in a cell."""
    data = [cells for _, cells in sheet.rows if len(cells) > 1 and _is_data(cells)]
    spaced = (cell.split(" ") for _, cells in sheet.rows for cell in cells if " " in cell)
    return bool(data) and not any(all(map(looks_numeric, filter(None, words))) for words in spaced)


def _is_text(cells: Sequence[Any], sheet: Sheet, model: Sequence[Any]) -> bool:
    """Whether a row above numbers like `model` is a title or labels, and not mistyped numbers."""
    if sheet.separator == " " and not looks_numeric(cells[0]) and len(cells) != len(model):
        return (looks_numeric(model[0]) and len(cells) < len(model)) or not _is_data(cells)
    return not any(map(looks_numeric, cells))


def _is_comment(cells: Sequence[Any], sheet: Sheet) -> bool:
    return (
        cells[0] == "#"
        if sheet.separator == " "
        else len(cells) == 1 and str(cells[0]).startswith("# ")
    )


def _counts_columns(rows: Sequence[Row], kind: str) -> bool:
    """Whether the first of some unlabelled rows only numbers the columns, as pandas does."""
    first, width = list(map(str, rows[0].cells)), len(rows[0].cells)
    square = len(rows) == width + 1
    if kind == "transition":
        return square and first in (numbered(width), numbered(width, first=1))
    decimals = len(rows) > 1 and all("." in str(cell) for row in rows[1:] for cell in row.cells)
    if first == numbered(width) and width > 1 and (decimals or (square and width > 2)):
        raise InputError(
            f"row {rows[0].number} may be payoffs or may number the columns; delete it if it is a "
            "header, or else put names for the columns above it"
        )
    return False


def _parts(sheet: Sheet, kind: str) -> tuple[list[Any] | None, list[Row], bool]:
    """The row of column labels, the rows of numbers, and whether those start with labels."""
    rows = [row for row in sheet.rows if not _is_comment(row.cells, sheet)]
    if not holds_numbers(rows):
        raise InputError(
            "found neither a matrix of numbers nor a game table, whose header has the columns "
            "state, a_<player> and u_<player>"
        )
    model, header = next(cells for _, cells in reversed(rows) if _is_data(cells)), None
    while _is_text(rows[0].cells, sheet, model):
        header = rows.pop(0).cells
    corner, *below = (row.cells[0] for row in rows)
    named = [not looks_numeric(cell) and cell != "" for cell in [corner, *below]]
    across, down = list(map(str, rows[0].cells[1:])), list(map(str, below))
    # Column labels that are numbers show by their corner; a bad first entry must not pass for one.
    if below and not any(named[1:]) and len(across) > 1:
        counting = numbered(len(across)), numbered(len(across), first=1)
        cornered = (corner == "" or named[0]) and across in [down, *counting]
    else:
        divided = corner == "" or not {"/", "\\"}.isdisjoint(str(corner))
        cornered = bool(below) and all(named[1:]) and divided
    if cornered:
        return rows[0].cells, rows[1:], True
    width = len(model)
    labelled = all(named) or (header is not None and len(header) == width and header[0] == "")
    if header is not None and len(header) in (width, width - labelled):
        return header, rows, labelled
    if not labelled and _counts_columns(rows, kind):
        return rows[0].cells, rows[1:], False
    return None, rows, labelled


def matrix_from_sheet(sheet: Sheet, kind: str, **options: Any) -> MarkovGame:
    header, rows, labelled = _parts(sheet, kind)
    width = len(rows[0].cells)
    limits.require_within(len(rows) * width, limits.JOINT_ACTIONS, "entries in a matrix")
    read = NumberReader(sheet, (cell for row in rows for cell in row.cells[labelled:]))
    matrix: list[list[fmpq]] = []
    for number, cells in rows:
        if len(cells) != width:
            raise InputError(
                f"the matrix is ragged: row {number} has {len(cells)} cells, "
                f"and row {rows[0].number} has {width}"
            )
        matrix.append([])
        try:
            matrix[-1].extend(map(read, cells[labelled:]))
        except MarkovGamesError as error:
            raise relocated(
                error, f"row {number}, column {sheet.margin + labelled + len(matrix[-1]) + 1}"
            ) from None
    down = [label(row.cells[0], sheet) for row in rows] if labelled else None
    across = header and [label(cell, sheet) for cell in header[len(header) - (width - labelled) :]]
    if kind == "payoff":
        return matrix_game(matrix, down, across, **options)
    if down and across and len(down) == len(across):
        folded = {name.casefold(): column for column, name in enumerate(across)}
        exact = {name: column for column, name in enumerate(across)}
        order = [exact.get(name, folded.get(name.casefold(), -1)) for name in down]
        if sorted(order) != list(range(len(down))):
            raise InputError(
                f"the rows are labelled {listed(down)}, but the columns {listed(across)}"
            )
        matrix = [[row[column] for column in order] for row in matrix]
    return chain_game(matrix, down or across, **options)
