"""The entry points of rendering: a result as text, a file, a figure or records."""

from collections.abc import Callable, Iterator
from functools import partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from markovgames.errors import InputError, TooLargeError
from markovgames.files import Location, write_file
from markovgames.formats.dispatch import WRITTEN, written_game
from markovgames.games.game import MarkovGame
from markovgames.rendering.document import Part, Style, Table, filled, say
from markovgames.rendering.formats import PICTURES, chosen, format_of, require_effect
from markovgames.rendering.notation import Json, notation
from markovgames.rendering.registry import layout_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_NOTEBOOK_ROWS = 200
_SPECIAL = {"nfg": "a limiting game (`table`)", "junit": "a verification (`verify`)"}


def notes_of(result: object) -> tuple[str, ...]:
    """How the game behind a result was read, where that took any interpretation."""
    game = getattr(result, "game", result)
    return game.notes if isinstance(game, MarkovGame) else ()


def _drawing(result: object) -> Callable[[], "Figure"]:
    picture = layout_of(result).picture
    if picture is None:
        raise InputError("this result has no picture; choose a format for text or data")
    return partial(resolve_name(f"markovgames.rendering.{picture}"), result)


def plot(result: object) -> "Figure":
    """The picture of a game or a result, as a matplotlib figure. No window is opened.

    Parameters
    ----------
    result : object
        A game, report, limiting game, list of regions, phase diagram, solution or learning
        experiment. Any other result has no picture, and raises `InputError`.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import markovgames as mg
    >>> plot(mg.solve(mg.load("taxicab"))).axes[0].get_xlabel()
    'long-run average reward under optimal play'
    """
    from markovgames.rendering.pictures import drawn

    return drawn(_drawing(result))


def _document(result: object, style: Style) -> list[Part]:
    """A document with no table takes its caption as an opening line, and cannot take a label."""
    parts = [*layout_of(result).document(result, style), *map(say, notes_of(result))]
    if any(isinstance(part, Table) for part in parts):
        return parts
    if style.label is not None:
        raise InputError("--label (in Python, label=) names a table, and this result has none")
    return parts if style.caption is None else [say(style.caption), *parts]


def chunks(result: object, format: str = "text", **options: Any) -> Iterator[bytes]:
    """A result in any format, piece by piece."""
    layout, options = layout_of(result), chosen(options)
    require_effect(format, options)
    if "deviations" in options and not layout.has_deviations:
        raise InputError("deviations has no effect on this result; it is for a limiting game")
    if "to_state" in options:
        raise InputError("to_state has no effect on this result; it is for saving a game")
    if format in PICTURES:
        from markovgames.rendering.pictures import picture_bytes

        yield picture_bytes(_drawing(result), format)
        return
    if format in _SPECIAL:
        if not hasattr(layout.module, format):
            raise InputError(f"the format {format} is only for {_SPECIAL[format]}")
        yield getattr(layout.module, format)(result, **options)
        return
    style = Style(format, **options)
    cells = notation(style)
    if isinstance(cells, Json):
        from markovgames.rendering.exports import json_chunks

        yield from json_chunks(layout.data(result, style) | filled(notes=notes_of(result)), cells)
    elif format == "csv":
        from markovgames.rendering.exports import csv_chunks

        yield from csv_chunks(layout.sheet(result, style), cells, getattr(result, "executor", None))
    else:
        from markovgames.rendering.writers import written

        yield written(_document(result, style), style).encode()


def render(
    result: object,
    format: str = "text",
    *,
    decimals: int | None = None,
    caption: str | None = None,
    label: str | None = None,
    standalone: bool = False,
    deviations: bool = False,
) -> str:
    """A game or a result as text. An option that the format does not use is refused.

    Parameters
    ----------
    result : object
        A game, or what a function of this library returned.
    format : {"text", "markdown", "latex", "csv", "json", "html"}
    decimals : int, optional
        Rounds exact numbers to this many places.
    caption : str, optional
        The caption of the first table. Not for CSV or JSON.
    label : str, optional
        The label of the first table, in LaTeX.
    standalone : bool
        Makes a whole LaTeX or HTML document.
    deviations : bool
        Adds the best deviation from each policy of a limiting game. Not for JSON.

    Returns
    -------
    str

    Examples
    --------
    >>> import markovgames as mg
    >>> print(render(mg.stationary_distributions(mg.load("land-of-oz")), "csv"), end="")
    share of rain,share of nice,share of snow
    2/5,1/5,2/5
    """
    if format in PICTURES:
        raise InputError("a picture is not text; write it to a file with `save`")
    style = {"decimals": decimals, "caption": caption, "label": label, "standalone": standalone}
    return b"".join(chunks(result, format, **style, deviations=deviations)).decode()


def save(
    result: object,
    path: Location,
    format: str | None = None,
    *,
    decimals: int | None = None,
    caption: str | None = None,
    label: str | None = None,
    standalone: bool = False,
    deviations: bool = False,
    to_state: bool = False,
    outcomes: bool = False,
) -> list[str]:
    """Write a result or a game to a file, whole or not at all.

    An option that the format does not use is refused. A bad path raises `InputError`, and a full
    disk raises `OSError`.

    Parameters
    ----------
    result : object
        A game, or what a function of this library returned.
    path : str or path
    format : str, optional
        A format of `render`, of a picture or of a game file. By default the suffix chooses it.
    decimals, caption, label, standalone, deviations
        As in `render`. A game file is exact and has no style, so it takes none of them.
    to_state : bool
        In a game's CSV or workbook, writes one `to_state` column in place of the `phi_` columns.
    outcomes : bool
        Writes the outcome form of a .nfg file.

    Returns
    -------
    list of str
        What the format could not hold of a game, such as its title.

    Examples
    --------
    >>> import markovgames as mg, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(mg.load("taxicab"), f"{folder}/taxicab.toml")
    []
    """
    format = format or format_of(path)
    forms = {"to_state": to_state, "outcomes": outcomes}
    style = {"decimals": decimals, "caption": caption, "label": label, "standalone": standalone}
    style["deviations"] = deviations
    if not (isinstance(result, MarkovGame) and format in WRITTEN):
        write_file(path, chunks(result, format, **style, **forms))
        return []
    if unused := ", ".join(chosen(style)):
        raise InputError(f"{unused} has no effect on a game in the format {format}, which is exact")
    require_effect(format, forms)
    content, lost = written_game(result, format, **forms)
    write_file(path, [content])
    return lost


def to_records(result: object) -> list[dict[str, Any]]:
    """The rows of a result's CSV as dictionaries with exact numbers, for `pandas.DataFrame`.

    Parameters
    ----------
    result : object
        A game, or what a function of this library returned.

    Returns
    -------
    list of dict
        One per row, from each column's header to its value.

    Examples
    --------
    >>> import markovgames as mg
    >>> to_records(mg.stationary_distributions(mg.load("land-of-oz")))[0]["share of rain"]
    Fraction(2, 5)
    """
    from markovgames.rendering.exports import records

    return records(layout_of(result).sheet(result, Style("csv")))


def preview(result: object, form: str) -> str:
    """For `print` and Jupyter, where a result too large to show should not raise."""
    try:
        rows = _NOTEBOOK_ROWS if form == "html" else None
        return b"".join(chunks(result, form, rows=rows)).decode().rstrip("\n")
    except TooLargeError as error:
        return notation(Style(form)).text(f"{result!r}: {error}")
