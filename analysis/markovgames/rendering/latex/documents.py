"""A fragment for a paper, or a whole document."""

from collections.abc import Iterator, Sequence

from markovgames.rendering.document import Advice, Comment, Heading, Paragraph, Part, Style
from markovgames.rendering.latex.breaking import pieces_of, run_together
from markovgames.rendering.latex.characters import is_settable
from markovgames.rendering.latex.tables import paragraph, table_latex
from markovgames.rendering.notation import Notation

_ARTICLE_WIDTH = 345.0  # points of text in \documentclass{article}
_STANDALONE_WIDTH = 483.0  # on A4 paper with margins of 20 mm
_HEADING_PIECE = 200.0
_PACKAGES = {
    "longtable": "\\begin{longtable}",
    "float": "\\begin{table}[H]",
    "amsmath": "\\operatorname",
}
_PREAMBLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage{lmodern, amsmath, booktabs, longtable, float, caption, parskip}
\usepackage[a4paper, margin=20mm]{geometry}"""


def _blocks(parts: Sequence[Part], cells: Notation, style: Style) -> Iterator[str]:
    """In a whole document, and under headings, tables stay where the text puts them."""
    page = _STANDALONE_WIDTH if style.standalone else _ARTICLE_WIDTH
    place = "H" if style.standalone or any(isinstance(x, Heading) for x in parts) else "htbp"
    label = style.label
    for part in parts:
        if isinstance(part, Heading):
            title = run_together(pieces_of(cells.text(part.text), _HEADING_PIECE))
            yield f"\\{'sub' * (part.level - 1)}section*{{\\raggedright {title}}}"
        elif isinstance(part, Comment | Advice):
            yield f"% {Notation().text(part.text)}"
        elif isinstance(part, Paragraph):
            yield paragraph(cells.cell(part.cell), page).latex
        else:
            yield table_latex(part, cells, page, label, place)
            label = None


def latex_document(parts: Sequence[Part], cells: Notation, style: Style) -> str:
    body = "\n\n".join(_blocks(parts, cells, style))
    if style.standalone:
        lines = [_PREAMBLE, "\\begin{document}", body, "\\end{document}"]
    else:
        needs = ["booktabs", *[name for name, command in _PACKAGES.items() if command in body]]
        lines = [f"% Needs \\usepackage{{{', '.join(needs)}}}", body]
    if not is_settable(body):
        lines.insert(1, "% Some characters need XeLaTeX or LuaLaTeX, and a font that has them.")
    return "\n".join(lines) + "\n"
