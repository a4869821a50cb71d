"""A matrix of numbers, with or without labels for its rows and columns, under any titles."""

from collections.abc import Sequence
from typing import Any

from flint import fmpq

from markovgames.formats.spreadsheets import NumberReader, Row, Sheet, label, looks_numeric
from markovgames.model import limits
from markovgames.model.arrays import chain_game, matrix_game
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


def _is_text(cells: Sequence[Any], sheet: Sheet, width: int) -> bool:
    """Whether a row above the numbers is a title or labels, and not numbers with a typing error."""
    if sheet.separator == " " and not looks_numeric(cells[0]) and len(cells) != width:
        return len(cells) < width or not _is_data(cells)  # a title such as "Table 1"
    return not any(map(looks_numeric, cells))


def _parts(sheet: Sheet) -> tuple[list[Any] | None, list[Row], bool]:
    """The row of column labels, the rows of numbers, and whether those start with labels."""
    rows = [row for row in sheet.rows if not str(row.cells[0]).startswith(("# ", "##"))]
    if not holds_numbers(rows):
        raise InputError(
            "found neither a matrix of numbers nor a game table, whose header has the columns "
            "state, a_<player> and u_<player>"
        )
    width, header = [len(cells) for _, cells in rows if _is_data(cells)][-1], None
    while _is_text(rows[0].cells, sheet, width):
        header = rows.pop(0).cells
    corner, *below = (row.cells[0] for row in rows)
    named = [not looks_numeric(cell) and cell != "" for cell in [corner, *below]]
    across, down = list(map(str, rows[0].cells[1:])), list(map(str, below))
    counting = [list(map(str, range(first, first + len(across)))) for first in (0, 1)]
    # Column labels that are numbers show by their corner; a bad first entry must not pass for one.
    if below and not any(named[1:]) and len(across) > 1:
        numbered = (corner == "" or named[0]) and across in [down, *counting]
    else:
        numbered = (
            bool(below)
            and all(named[1:])
            and (corner == "" or not {"/", "\\"}.isdisjoint(str(corner)))
        )
    if numbered:
        return rows[0].cells, rows[1:], True
    labelled = all(named) or (header is not None and len(header) == width and header[0] == "")
    fits = header is not None and len(header) in (width, width - labelled)
    return header if fits else None, rows, labelled


def matrix_from_sheet(sheet: Sheet, kind: str, **options: Any) -> MarkovGame:
    header, rows, labelled = _parts(sheet)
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
