"""Documents as text, Markdown, HTML and LaTeX."""

from collections.abc import Iterable
from dataclasses import replace

from markovgames.rendering.cells import head
from markovgames.rendering.document import Advice, Comment, Heading, Paragraph, Part, Style, Table
from markovgames.rendering.notation import Markdown, Notation, notation


def _comment(comment: Comment | Advice) -> str:
    """For Markdown and HTML. With > escaped, nothing in the text can end the comment."""
    return f"<!-- {Notation().text(comment.text).replace('>', '&gt;')} -->"


def _rows(table: Table, cells: Notation) -> list[tuple[str, ...]]:
    blocks = (zip(*map(cells.column, block()), strict=True) for block in table.blocks)
    return [row for block in blocks for row in block]


def _aligned(table: Table, cells: Notation, form: str) -> str:
    from tabulate import tabulate

    header = list(map(cells.cell, table.header))
    if table.over:
        header[0] += cells.text(f" \\ {table.over}")
    rows = _rows(table, cells)
    align = [{"l": "left", "r": "right"}[side] for side in table.align] if rows else None
    return tabulate(rows, header, form, disable_numparse=True, colalign=align)


def _plain(part: Part, cells: Notation) -> str:
    """Text or Markdown."""
    markdown = isinstance(cells, Markdown)
    if isinstance(part, Heading):
        title = cells.text(part.text)
        if markdown:
            return f"{'#' * part.level} {title}"
        return f"{title}\n{'=-'[part.level - 1] * len(title)}"
    if isinstance(part, Comment):
        return _comment(part)
    if isinstance(part, Advice):
        return _comment(part) if markdown else cells.text(part.text)
    if isinstance(part, Paragraph):
        return cells.paragraph(part.cell)
    table = _aligned(part, cells, "pipe" if markdown else "simple")
    return f"{cells.paragraph(part.caption)}\n\n{table}".lstrip("\n")


def _html(part: Part, cells: Notation) -> str:
    if isinstance(part, Heading):
        return f"<h{part.level + 2}>{cells.text(part.text)}</h{part.level + 2}>"
    if isinstance(part, Comment):
        return _comment(part)
    if isinstance(part, Advice):
        return f"<p>{cells.text(part.text)}</p>"
    if isinstance(part, Paragraph):
        return f"<p>{cells.cell(part.cell)}</p>"
    styles = [f' style="text-align: {"left" if s == "l" else "right"}"' for s in part.align]

    def line(tag: str, row: Iterable[str]) -> str:
        tagged = [f"<{tag}{s}>{cell}</{tag}>" for s, cell in zip(styles, row, strict=True)]
        return f"<tr>{''.join(tagged)}</tr>"

    lines = [f"<table><caption>{cells.cell(part.caption)}</caption><thead>"]
    if part.over:
        span = f'colspan="{len(styles) - 1}" style="text-align: center"'
        lines.append(f"<tr><th></th><th {span}>{cells.text(part.over)}</th></tr>")
    lines += [line("th", map(cells.cell, part.header)), "</thead><tbody>"]
    return "\n".join([*lines, *[line("td", row) for row in _rows(part, cells)], "</tbody></table>"])


def _head(part: Part, count: int) -> list[Part]:
    if not isinstance(part, Table) or part.length <= count:
        return [part]
    columns = [head(column, count) for column in next(iter(part.blocks))()]
    note = f"The first rows of {part.length:,}; `render` and `save` give them all."
    return [replace(part, blocks=[lambda: columns]), Paragraph(note)]


def written(given: Iterable[Part], style: Style) -> str:
    cells = notation(style)
    parts = [replace(p, blocks=list(p.blocks)) if isinstance(p, Table) else p for p in given]
    tables = [index for index, part in enumerate(parts) if isinstance(part, Table)]
    if style.caption is not None and tables and isinstance(first := parts[tables[0]], Table):
        parts[tables[0]] = replace(first, caption=style.caption)
    if style.format == "latex":
        from markovgames.rendering.latex.documents import latex_document

        return latex_document(parts, cells, style)
    if style.format == "text":
        parts = [part for part in parts if not isinstance(part, Comment)]
    if style.rows:
        from markovgames.rendering.notebook import Notebook

        cells = Notebook(style.decimals)
        parts = [piece for part in parts for piece in _head(part, style.rows)]
    write = _html if style.format == "html" else _plain
    body = "\n\n".join(write(part, cells) for part in parts)
    if style.format == "html":  # the classes keep Jupyter from reading users' $ signs as formulas
        body = f'<div class="tex2jax_ignore mathjax_ignore">\n{body}\n</div>'
        body = f'<!DOCTYPE html>\n<meta charset="utf-8">\n{body}' if style.standalone else body
    return body + "\n"
