"""A table as a float, or as a longtable if it is higher than a page."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from markovgames.rendering.document import Table
from markovgames.rendering.latex.breaking import lines_of, pieces_of, run_together
from markovgames.rendering.latex.fitting import GAP, Panel, fitted
from markovgames.rendering.latex.grids import Entry, grid_of
from markovgames.rendering.latex.widths import width
from markovgames.rendering.notation import Notation

_LINE, _FRACTION_LINE, _ROW_GAP, _RULES = 12.0, 26.0, 5.0, 30.0  # heights in points
_FLOAT_HEIGHT = 530.0  # the text of an article is 550 points high
_ROW_LINES = 12  # a cell with more lines goes on in a further row, so that a page can end there
_CAPTION_PIECE = 110.0  # wider pieces could not be justified
_SAFETY = 2.0  # points of the line that stay unused
_TIGHT = f"\\setlength{{\\tabcolsep}}{{{GAP / 2:g}pt}}"


class _Box(NamedTuple):
    """LaTeX with the height that it takes."""

    latex: str
    height: float
    is_one_line: bool = True


def paragraph(latex: str, page: float) -> _Box:
    """Set flush left if it takes several lines, since formulas and names do not hyphenate."""
    if width(latex) <= page - 20:
        return _Box(latex, _height([latex]))
    pieces = pieces_of(latex, page - 20)
    lines = list(map("".join, lines_of(pieces, page)))
    flush = f"\\begin{{flushleft}}\n{run_together(pieces)}\n\\end{{flushleft}}"
    return _Box(flush, _height(lines) + 2 * _LINE, is_one_line=False)


def _height(lines: Sequence[str]) -> float:
    return sum(_FRACTION_LINE if "\\frac" in line else _LINE for line in lines)


def _room_below(latex: str) -> str:
    return "[1.5ex]" if "\\frac" in latex else ""


def _boxes(entry: Entry, room: float | None, side: str, cells: Notation) -> Iterator[_Box]:
    """A cell, in several boxes if it is very long."""
    if entry.is_stacked:
        *upper, last = entry.numbers
        rows = "".join(f"{x} \\\\{_room_below(x + last)} " for x in upper) + last
        stack = f"\\begin{{tabular}}[t]{{@{{}}r@{{}}}}{rows}\\end{{tabular}}"
        parts = [_Box(stack, _height(entry.numbers), is_one_line=False)]
    elif room is None or entry.width <= room:
        parts = [_Box(entry.latex, _height([entry.latex]))]
    else:
        lines = lines_of(pieces_of(entry.latex, room / entry.scale), room / entry.scale)
        parts = []
        for start in range(0, len(lines), _ROW_LINES):
            held = lines[start : start + _ROW_LINES]
            latex = run_together([piece for line in held for piece in line])
            parts.append(_Box(latex, _height(list(map("".join, held))), is_one_line=False))
    for part in parts:
        latex = cells.bold(part.latex) if entry.is_bold else part.latex
        if room is not None:
            if "\\frac" in latex and not part.is_one_line:  # or the fractions would touch
                latex = f"\\setlength{{\\lineskip}}{{4pt}}{latex}"
            latex = ("\\raggedright " if side == "l" else "\\raggedleft ") + latex
        yield part._replace(latex=latex)


def _rows(panel: Panel, cells: Notation) -> list[_Box]:
    """The header and each row of the body, with the command that ends it."""
    end = "\\\\" if panel.widths[-1] is None else "\\tabularnewline"  # \raggedright takes \\ over
    rows = []
    for entries in zip(*panel.grid.columns, strict=True):
        shapes = zip(entries, panel.widths, panel.grid.align, strict=True)
        levels = list(zip_longest(*[_boxes(*x, cells) for x in shapes], fillvalue=_Box("", 0)))
        lines = [" & ".join(box.latex for box in level) for level in levels]
        latex = "\n".join(f"{line} {end}{_room_below(line)}" for line in lines)
        height = sum(max(box.height for box in level) for level in levels)
        rows.append(_Box(latex, height, all(box.is_one_line for box in levels[0])))
    if all(row.is_one_line for row in rows[1:]):
        return rows
    spaced = [_Box(f"{r.latex} \\addlinespace", r.height + _ROW_GAP) for r in rows[1:-1]]
    return [rows[0], *spaced, rows[-1]]


def _specification(panel: Panel, page: float) -> str:
    columns = "".join(
        side if room is None else f"p{{{room / page + 0.0005:.3f}\\linewidth}}"
        for side, room in zip(panel.grid.align, panel.widths, strict=True)
    )
    return f"@{{}}{columns}@{{}}" if panel.is_tight else columns


def _head(panel: Panel, header: _Box) -> list[str]:
    count, over = len(panel.widths), []
    if panel.grid.over:
        span = f"\\multicolumn{{{count - 1}}}{{c}}{{{panel.grid.over}}}"
        over = [f" & {span} \\\\", f"\\cmidrule(l){{2-{count}}}"]
    return ["\\toprule", *over, header.latex, "\\midrule"]


def _tabular(panel: Panel, rows: Sequence[_Box], page: float) -> str:
    opening = f"\\begin{{tabular}}{{{_specification(panel, page)}}}"
    body = [*_head(panel, rows[0]), *[row.latex for row in rows[1:]], "\\bottomrule"]
    return "\n".join([opening, *body, "\\end{tabular}"])


def _longtable(panel: Panel, rows: Sequence[_Box], page: float, caption: str) -> str:
    """One without a caption continues the table before it, and so takes no number."""
    head = _head(panel, rows[0])
    lines = [
        f"\\begin{{longtable}}{{{_specification(panel, page)}}}",
        *([f"{caption} \\\\", *head, "\\endfirsthead"] if caption else []),
        *[*head, "\\endhead", "\\bottomrule", "\\endfoot"],
        *[row.latex for row in rows[1:]],
        "\\end{longtable}",
        *([] if caption else ["\\addtocounter{table}{-1}"]),
    ]
    return "\n".join([f"{{{_TIGHT}", *lines, "}"] if panel.is_tight else lines)


def table_latex(table: Table, cells: Notation, page: float, label: str | None, place: str) -> str:
    """`page` is the width of the text in points, and `place` is where a float may go."""
    title = cells.cell(table.caption)
    panels = fitted(grid_of(table, cells), page - _SAFETY, "".join(title.split("$")[1::2]))
    pieces = pieces_of(title.strip(), _CAPTION_PIECE)
    words = run_together(pieces).replace("\\displaystyle ", "")  # small fractions suit a caption
    caption = f"\\caption{{{words}}}" + (f"\\label{{{label}}}" if label else "")
    notes = []
    if definitions := panels[0].grid.definitions:
        notes.append(paragraph(f"Here {', '.join(definitions)}.", page))
    bodies = [(panel, _rows(panel, cells)) for panel in panels]
    height = _height(list(map("".join, lines_of(pieces, page - 40)))) + _RULES * len(panels)
    height += sum(box.height for _, rows in [*bodies, (None, notes)] for box in rows)
    if height > _FLOAT_HEIGHT:
        captions = [caption] + [""] * (len(panels) - 1)
        tables = [_longtable(*body, page, x) for body, x in zip(bodies, captions, strict=True)]
        return "\n\n".join([*tables, *[note.latex for note in notes]])
    opening = [f"\\begin{{table}}[{place}]", "\\centering", f"{caption}\\smallskip"]
    if panels[0].is_tight:
        opening.append(_TIGHT)
    blocks = [*[_tabular(*body, page) for body in bodies], *[note.latex for note in notes]]
    return "\n".join([*opening, "\n\\par\\medskip\n".join(blocks), "\\end{table}"])
