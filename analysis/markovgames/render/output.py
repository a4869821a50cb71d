"""The entry points of rendering. A result's layout is the module named after its type.

A layout has `document(result, style)` for readers, `sheet(result, style)` for CSV and records,
and `data(result, cells)` for JSON. It may have `figure(result)` for a picture.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from markovgames.formats.dispatch import WRITTEN, written_game
from markovgames.formats.files import Location, write_file
from markovgames.model.display import Displayed
from markovgames.model.errors import InputError, TooLargeError
from markovgames.model.game import MarkovGame
from markovgames.render.document import Style, say
from markovgames.render.notation import Json, notation

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PICTURES = ("png", "svg", "pdf")
SUFFIXES = {"txt": "text", "md": "markdown", "tex": "latex", "htm": "html", "xml": "junit"}
_NOTEBOOK_ROWS = 200
_SPECIAL = {"nfg": "a limiting game (`table`)", "junit": "a verification (`verify`)"}


def layout_of(result: object) -> ModuleType:
    if not isinstance(result, Displayed):
        raise InputError(f"a {type(result).__name__} is not a game or a result of this library")
    name = re.sub("(?<=.)(?=[A-Z])", "_", type(result).__name__).lower()
    return import_module(f"markovgames.render.layouts.{name}")


def format_of(path: Location) -> str:
    """The format that a file's suffix asks for."""
    suffix = Path(path).suffix.lower().removeprefix(".")
    return SUFFIXES.get(suffix, suffix)


def notes_of(result: object) -> tuple[str, ...]:
    """How the game behind a result was read, where that took any interpretation."""
    game = getattr(result, "game", result)
    return game.notes if isinstance(game, MarkovGame) else ()


def _drawing(result: object) -> Callable[[], "Figure"]:
    layout = layout_of(result)
    if not hasattr(layout, "figure"):
        raise InputError("this result has no picture; choose a format for text or data")
    return partial(layout.figure, result)


def plot(result: object) -> "Figure":
    """A matplotlib figure of a game, table, regions, phase diagram, solution or learning."""
    from markovgames.render.pictures import drawn

    return drawn(_drawing(result))


def chunks(result: Any, format: str = "text", **options: Any) -> Iterator[bytes]:
    """A result in any format, piece by piece."""
    layout = layout_of(result)
    if format in PICTURES:
        from markovgames.render.pictures import picture_bytes

        yield picture_bytes(_drawing(result), format)
        return
    if format in _SPECIAL:
        if not hasattr(layout, format):
            raise InputError(f"the format {format} is only for {_SPECIAL[format]}")
        yield getattr(layout, format)(result)
        return
    style = Style(format, **options)
    cells, notes = notation(style), notes_of(result)
    if isinstance(cells, Json):
        from markovgames.render.exports import json_chunks

        yield from json_chunks(
            {**layout.data(result, cells), **({"notes": notes} if notes else {})}, cells
        )
    elif format == "csv":
        from markovgames.render.exports import csv_chunks

        yield from csv_chunks(layout.sheet(result, style), cells, getattr(result, "executor", None))
    else:
        from markovgames.render.writers import written

        yield written([*layout.document(result, style), *map(say, notes)], style).encode()


def render(result: object, format: str = "text", **options: Any) -> str:
    """A game or result as "text", "markdown", "latex", "csv", "json" or "html".

    Options: `decimals`, `caption`, `label`, `standalone`, and for a limiting game `deviations`.

    >>> import markovgames as mg
    >>> print(render(mg.stationary_distributions(mg.load("land-of-oz")), "csv"), end="")
    share of rain,share of nice,share of snow
    2/5,1/5,2/5
    """
    if format in PICTURES:
        raise InputError("a picture is not text; write it to a file with `save`")
    return b"".join(chunks(result, format, **options)).decode()


def save(result: object, path: Location, format: str | None = None, **options: Any) -> list[str]:
    """Write a result or a game, in the format of the file's suffix, whole or not at all.

    Options are those of `render`, or for a game `to_state` (CSV, xlsx) and `outcomes` (.nfg).
    Returns what the format could not hold of a game, such as its title.
    """
    format = format or format_of(path)
    if isinstance(result, MarkovGame) and format in WRITTEN:
        content, lost = written_game(result, format, **options)
        write_file(path, [content])
        return lost
    write_file(path, chunks(result, format, **options))
    return []


def to_records(result: object) -> list[dict[str, Any]]:
    """The rows of a result's CSV as dictionaries with exact numbers, for `pandas.DataFrame`."""
    from markovgames.render.exports import records

    return records(layout_of(result).sheet(result, Style("csv")))


def preview(result: object, form: str) -> str:
    """For `print` and Jupyter, where a result too large to show should not raise."""
    try:
        return render(result, form, rows=_NOTEBOOK_ROWS if form == "html" else None).rstrip("\n")
    except TooLargeError as error:
        return notation(Style(form)).text(f"{result!r}: {error}")
