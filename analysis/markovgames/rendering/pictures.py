"""What every plot shares. Importing this module loads matplotlib, but never a window system."""

import io
import re
import threading
from collections.abc import Callable
from textwrap import shorten
from typing import Any, ClassVar

import matplotlib
import matplotlib.style
from matplotlib.figure import Figure

from markovgames.rendering.cells import Cell
from markovgames.rendering.notation import Notation
from markovgames.rendering.parameter_names import drawn_name

# Okabe and Ito's colours, which people with any colour vision can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#999999", "#F0E442")
STRONG_COLOURS = 6  # the first of them, which are neither grey nor too pale for a line
_SETTINGS: Any = {
    "text.parse_math": False,  # users' names stay text
    "text.usetex": False,
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.use": True,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "svg.hashsalt": "markovgames",  # with no dates either, the same picture has the same bytes
}
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_DRAWING = threading.RLock()  # matplotlib's settings are shared by all threads
_UNDATED = {"png": {"Software": None}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


class _Drawn(Notation):
    """Formulas in plain characters, so that nothing in a picture is ever read as markup."""

    relations: ClassVar[dict[str, str]] = {
        "==": "{} = {}", ">=": "{} ≥ {}", "<=": "{} ≤ {}", "!=": "{} ≠ {}",
    }  # fmt: skip

    def name(self, name: str) -> str:
        return drawn_name(name)

    def math(self, written: str) -> str:
        raised = re.sub(r"\*\*(\d+)", lambda power: power[1].translate(_RAISED), written)
        unstarred = re.sub(r"(?<=\d)\*(?=\D)|\*(?=\()", "", raised.replace("**", "^"))
        return self.text(unstarred.replace("*", "·").replace("sqrt(", "√("))


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def caption(cell: Cell, width: int = 100) -> str:
    return shorten(_Drawn().cell(cell), width, placeholder=" ...")


def drawn(draw: Callable[[], Figure]) -> Figure:
    with _DRAWING, matplotlib.rc_context(_SETTINGS):
        return draw()


def picture_bytes(draw: Callable[[], Figure], form: str) -> bytes:
    content = io.BytesIO()
    with _DRAWING, matplotlib.style.context(["default", _SETTINGS]):  # not the user's own style
        draw().savefig(content, format=form, dpi=150, metadata=_UNDATED[form])
    return content.getvalue()
