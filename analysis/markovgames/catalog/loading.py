"""Games by file or by name."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from markovgames.formats.dispatch import read_game, written_game
from markovgames.formats.files import Location, read_text
from markovgames.model.display import Displayed
from markovgames.model.errors import InputError, located, require_choice, unknown
from markovgames.model.game import MarkovGame

_FOLDER = Path(__file__).parent / "games"
_SOCCER = "soccer"


def bundled_names() -> list[str]:
    return sorted([_SOCCER, *(path.stem for path in _FOLDER.glob("*.toml"))])


def load(
    source: Location,
    *,
    values: Mapping[Any, Any] | None = None,
    discount: Any = None,
    normalize: bool = False,
    shortfall: bool = False,
    matrix: str = "payoff",
) -> MarkovGame:
    """Read a game file, or take a bundled game by name.

    `values` fixes parameters. `discount` replaces the game's own; "none" removes it. `normalize`
    rescales probability rows to sum to 1. `shortfall` reads whatever a row of a discounted
    sGameSolver table lacks as the chance of ending, however small. A bare matrix is a "payoff"
    matrix or a "transition" matrix, as `matrix` says.

    >>> load("vrancx-mmdp").states
    ('s0', 's1', 's2', 's3')
    """
    require_choice("kind of matrix", matrix, ["payoff", "transition"])
    if normalize and shortfall:
        raise InputError("normalize and shortfall are two readings of the same rows; choose one")
    path, names = Path(source), bundled_names()
    options: dict[str, Any] = {"normalize": normalize, "shortfall": shortfall}
    if discount is not None:
        options["discount"] = None if str(discount).lower() == "none" else discount
    bundled = str(source) in names and not path.is_file()
    if bundled and str(source) == _SOCCER:
        from markovgames.catalog.soccer import soccer

        game = soccer(discount=options.get("discount", "9/10"))
    elif bundled or path.suffix or len(path.parts) > 1 or path.exists():
        game = read_game(_FOLDER / f"{source}.toml" if bundled else source, matrix, **options)
    else:
        raise unknown("file or bundled game", str(source), names)
    with located(source):
        return game.substitute(values) if values else game


def example_file(name: str) -> bytes:
    """A bundled game as TOML, with its comments."""
    require_choice("bundled game", name, bundled_names())
    if name == _SOCCER:
        return written_game(load(name), "toml").content
    return read_text(_FOLDER / f"{name}.toml").encode()


@dataclass(frozen=True)
class Examples(Displayed):
    """The title of each bundled game, by name."""

    titles: Mapping[str, str]


def examples() -> Examples:
    """The bundled games, which `load` and every command take by name."""
    from markovgames.catalog.soccer import TITLE

    names = bundled_names()
    return Examples({name: TITLE if name == _SOCCER else load(name).title for name in names})
