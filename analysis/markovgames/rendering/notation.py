"""Cells as text in each format. Users' text is escaped here, and nowhere else."""

from __future__ import annotations

import html
import math
import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, ClassVar, cast

from flint import fmpq

from markovgames.algebra.algebraic_numbers import AlgebraicNumber
from markovgames.algebra.fields import FieldElement, Number
from markovgames.algebra.numbers import decimal_text, exact, internal
from markovgames.algebra.parameters import Parameter
from markovgames.algebra.rational_functions import ratio
from markovgames.algebra.relations import Relation, TieBroken
from markovgames.formats.spreadsheets import guarded
from markovgames.rendering import markdown_math
from markovgames.rendering.cells import (
    Bold,
    Cell,
    Chain,
    Column,
    Decimals,
    Labels,
    Math,
    Phrase,
    Quotients,
    Significant,
)
from markovgames.rendering.document import Style
from markovgames.rendering.latex.characters import escaped
from markovgames.rendering.parameter_names import latex_name, sympy_name

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]+")
_LATEX_RELATIONS = {">=": r"{} \geq {}", "<=": r"{} \leq {}", "!=": r"{} \neq {}", "==": "{} = {}"}
_PRINTABLE = 10**4000  # Python refuses to print much longer integers; FLINT does not


class Notation:
    """Plain text. The other formats override what differs."""

    latex = False
    emphasis = "an asterisk"
    relations: ClassVar[dict[str, str]] = {"==": "{} = {}"}

    def __init__(self, decimals: int | None = None) -> None:
        self.decimals = decimals

    def text(self, text: str) -> str:
        return _CONTROL.sub(" ", text)

    def bold(self, written: str) -> str:
        return f"{written}*"

    def number(self, written: str) -> str:
        return written

    def math(self, written: str) -> str:
        return self.text(written)

    def name(self, name: str) -> str:
        return name

    def cell(self, cell: Cell) -> str:
        match cell:
            case str():
                return self.text(cell)
            case None:
                return ""
            case bool():
                return "yes" if cell else "no"
            case int():
                return self.number(str(cell))
            case float():
                return self.number(f"{cell:.{4 if self.decimals is None else self.decimals}f}")
            case fmpq() | Fraction():
                return self.number(self.rational(cell))
            case Bold():
                return self.bold(self.cell(cell.cell))
            case Chain():
                return self.math(self.chain(cell.terms, cell.marks))
            case Decimals():
                return self.number(Notation(cell.places).rational(cell.number))
            case Significant():
                return self.significant(cell)
            case Math():
                return self.math(cell.latex if self.latex else cell.text)
            case Phrase():
                return "".join(map(self.cell, cell.pieces))
            case tuple():
                items = cast("tuple[Cell, ...]", cell)
                return f"({', '.join(map(self.cell, items))})"
        if self.decimals is not None and (irrational := _algebraic(cell)) is not None:
            return self.cell(irrational.rounded(self.decimals))
        return self.math(self.symbolic(cell))

    def paragraph(self, cell: Cell) -> str:
        return self.cell(cell)

    def rational(self, value: fmpq | Fraction) -> str:
        number = value if isinstance(value, fmpq) else fmpq(*value.as_integer_ratio())
        return str(number) if self.decimals is None else decimal_text(number, self.decimals)

    def significant(self, cell: Significant) -> str:
        whole, _, places = decimal_text(cell.number, cell.places).partition(".")
        digits = places.strip("0")
        zeros = len(places) - len(places.lstrip("0"))
        if whole.strip("-0") or zeros < 4:
            return self.number(f"{whole}.{places.rstrip('0')}".rstrip("."))
        mantissa = f"{whole[:-1]}{digits[0]}.{digits[1:]}".rstrip(".")
        if self.latex:
            return self.math(f"{mantissa} \\times 10^{{-{zeros + 1}}}")
        return f"{mantissa}e-{zeros + 1}"

    def chain(self, terms: Sequence[Number], marks: Sequence[str]) -> str:
        """A relation, or several in a row. Never rounded, since that would move a boundary."""
        written, *others = map(type(self)().symbolic, terms)
        for mark, term in zip(marks, others, strict=True):
            written = self.relations.get(mark, f"{{}} {mark} {{}}").format(written, term)
        return written

    def symbolic(self, value: Any) -> str:
        """A rational function, or a sympy expression, relation or algebraic number."""
        if isinstance(value, fmpq):
            return self.rational(value)
        if isinstance(value, FieldElement):
            return value.formula(self.name, self.latex)
        if isinstance(value, Relation):
            return self.chain([value.left, value.right], [value.mark])
        import sympy

        if value.is_Relational:
            return self.chain([value.lhs, value.rhs], [value.rel_op])
        if value.is_Rational or value.free_symbols:
            names = sorted(map(str, value.free_symbols))
            return self.symbolic(exact(value, tuple(map(Parameter, names))))
        has_only_square_roots = all(power.exp.q <= 2 for power in value.atoms(sympy.Pow))
        if has_only_square_roots and (irrational := _algebraic(value)) is not None:
            return self.symbolic(irrational)
        return str(sympy.latex(value) if self.latex else value)

    def column(self, column: Column) -> list[str]:
        if isinstance(column, Labels):
            cells = list(map(self.cell, column.cells))
            return [cells[code] for code in column.codes.tolist()]
        if not isinstance(column, Quotients):
            return list(map(self.cell, column))
        return self.quotients(column)

    def quotients(self, column: Quotients) -> list[str]:
        """In bulk over integers, since a `Fraction` for each cell would cost most of an export."""
        tops, bottoms = column.tops.tolist(), column.bottoms.tolist()
        too_long = (self.decimals or 0) > 200
        if column.parameters or too_long or max(*bottoms, *tops, -min(tops)) > _PRINTABLE:
            pairs = zip(tops, bottoms, strict=True)
            return [self.cell(ratio(top, bottom, column.parameters)) for top, bottom in pairs]
        places = self.decimals
        written = _reduced(tops, bottoms) if places is None else _rounded(tops, bottoms, places)
        return list(map(self.number, written)) if self.latex else written


def _algebraic(value: Any) -> AlgebraicNumber | None:
    """The irrational number that a cell holds, as one of ours or as a sympy expression."""
    if getattr(value, "is_number", False) and not value.is_Atom:
        value = internal(value)
    return value if isinstance(value, AlgebraicNumber) else None


def _reduced(tops: Sequence[int], bottoms: Sequence[int]) -> list[str]:
    return [
        f"{top // common}/{bottom // common}" if bottom != common else f"{top // common}"
        for top, bottom, common in zip(tops, bottoms, map(math.gcd, tops, bottoms), strict=True)
    ]


def _rounded(tops: Sequence[int], bottoms: Sequence[int], places: int) -> list[str]:
    """What `decimal_text` gives, without reducing each fraction first."""
    unit = 10**places
    counts = [(2 * unit * abs(t) + b) // (2 * b) for t, b in zip(tops, bottoms, strict=True)]
    pattern = f"%s%d.%0{places}d" if places else "%s%d%.0s"
    return [
        pattern % ("-" if top < 0 < count else "", count // unit, count % unit)
        for top, count in zip(tops, counts, strict=True)
    ]


class Markdown(Notation):
    latex = True
    relations = _LATEX_RELATIONS
    emphasis = "bold type"
    _ESCAPES = str.maketrans(
        {mark: f"\\{mark}" for mark in "\\`*_[]|#$~"} | {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
    )

    def text(self, text: str) -> str:
        return super().text(text).translate(self._ESCAPES)

    def cell(self, cell: Cell) -> str:
        return markdown_math.with_safe_brackets(super().cell(cell))

    def bold(self, written: str) -> str:
        return markdown_math.bold(written)

    def math(self, written: str) -> str:
        return markdown_math.formula(written)

    def paragraph(self, cell: Cell) -> str:
        """One that starts with a user's title must not become a list or a block of code."""
        return re.sub(r"^(\d+(?=[.)]\s)|(?=[-+]))", r"\1\\", self.cell(cell).lstrip())

    def name(self, name: str) -> str:
        written = latex_name(name, lambda text: re.sub(r"[\W_]+", " ", text))
        return written.replace(r"\mbox{\itshape ", r"\textit{")


class Html(Notation):
    emphasis = "bold type"

    def text(self, text: str) -> str:
        return html.escape(super().text(text))

    def bold(self, written: str) -> str:
        return f"<b>{written}</b>"


class Latex(Notation):
    latex = True
    relations = _LATEX_RELATIONS
    emphasis = "bold type"

    def text(self, text: str) -> str:
        return escaped(super().text(text))

    def bold(self, written: str) -> str:
        return f"\\textbf{{\\boldmath {written}}}"

    def number(self, written: str) -> str:
        return f"${written}$"

    def math(self, written: str) -> str:
        return f"$\\displaystyle {written}$" if "\\frac" in written else f"${written}$"

    def name(self, name: str) -> str:
        return latex_name(name, self.text)


class Csv(Notation):
    def cell(self, cell: Cell) -> str:
        if isinstance(cell, bool):
            return "true" if cell else "false"
        if isinstance(cell, float) and self.decimals is None:
            return repr(cell)
        written = Notation(self.decimals).cell(cell.cell if isinstance(cell, Bold) else cell)
        is_rounded = self.decimals is not None and _algebraic(cell) is not None
        if is_rounded or isinstance(cell, int | float | fmpq | Fraction | Decimals | Significant):
            return written
        written = guarded(written)
        return '"' + written.replace('"', '""') + '"' if re.search('[",]', written) else written


class Json(Notation):
    """Numbers as strings that sympy reads. The JSON encoder does the quoting."""

    relations: ClassVar[dict[str, str]] = {"!=": "Ne({}, {})", "==": "Eq({}, {})"}

    def text(self, text: str) -> str:
        return text

    def name(self, name: str) -> str:
        return sympy_name(name)

    def symbolic(self, value: Any) -> str:
        if isinstance(value, TieBroken):
            strict, tied = value.alternatives()
            return f"Or({self.symbolic(strict)}, And({', '.join(map(self.symbolic, tied))}))"
        if (connective := type(value).__name__) in ("And", "Or"):  # the same from sympy
            return f"{connective}({', '.join(map(self.symbolic, value.args))})"
        return super().symbolic(value)


def notation(style: Style) -> Notation:
    kinds = {"markdown": Markdown, "html": Html, "latex": Latex, "csv": Csv, "json": Json}
    return kinds.get(style.format, Notation)(style.decimals)
