"""Words in a picture: wrapped, measured, and given room, so that none is clipped or overlaps."""

import re
from collections.abc import Sequence
from functools import lru_cache
from textwrap import fill

from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from markovgames.games.game import MarkovGame
from markovgames.games.policies import Policy
from markovgames.rendering import phrases
from markovgames.rendering.cells import Cell
from markovgames.rendering.pictures import caption

PAGE_WIDTH = 6.0  # inches; a picture of this width is printed at about its own size
SMALL = 8  # points, for keys and for labels inside a picture
_LEADING = 1.22
_GLUE = "\N{NO-BREAK SPACE}"
_HANDLE = 0.55  # inches that an entry of a key takes beside its text


def wrapped(cell: Cell, width: int, lines: int = 4) -> str:
    """In lines of `width` characters, which break inside brackets only if those are too long."""

    def glued(brackets: re.Match[str]) -> str:
        return brackets[0].replace(" ", _GLUE) if len(brackets[0]) < width else brackets[0]

    text = re.sub(r"\([^()]*\)", glued, caption(cell, 2 * width * lines))
    text = fill(text, width, max_lines=lines, placeholder=" ...", break_on_hyphens=False)
    return text.replace(_GLUE, " ")


@lru_cache(maxsize=4096)
def text_size(text: str, points: float = SMALL) -> tuple[float, float]:
    """The width and the height in inches."""
    font, lines = FontProperties(size=points), text.split("\n")
    widths = [text_to_path.get_text_width_height_descent(x, font, False)[0] for x in lines]
    return max(widths) / 72, _LEADING * points * len(lines) / 72


def title_text(width: float, *sentences: str) -> str:
    """Each sentence that is not empty starts a line, and fits a picture `width` inches wide."""
    return "\n".join(wrapped(text, int(14 * width), 3) for text in sentences if text)


def add_title(figure: Figure, *sentences: str) -> None:
    """Write above the picture, which grows by the height of the words."""
    if text := title_text(figure.get_figwidth(), *sentences):
        figure.suptitle(text, size=9)
        figure.set_figheight(figure.get_figheight() + text_size(text, 9)[1])


def add_key(figure: Figure, handles: Sequence[Artist], labels: Sequence[str], *notes: str) -> None:
    """A legend below the picture, in as many columns as fit. The picture grows by its height."""
    if not labels and not notes:
        return
    widths, heights = zip(*map(text_size, labels or [""]), strict=True)
    fitting = int(figure.get_figwidth() / (max(widths) + _HANDLE))
    rows = -(-len(widths) // max(1, min(fitting, 4)))
    heading = title_text(figure.get_figwidth(), *notes)
    figure.legend(
        handles,
        labels,
        loc="outside lower center",
        ncols=-(-len(widths) // rows),
        fontsize=SMALL,
        title=heading or None,
        title_fontsize=SMALL,
    )
    height = sum(sorted(heights)[-rows:]) + 0.06 * rows + text_size(heading)[1]
    figure.set_figheight(figure.get_figheight() + height)


def classic_names(game: MarkovGame, policies: Sequence[Policy]) -> dict[Policy, str]:
    """The policies in which both agents play a classic strategy, such as grim."""
    names = zip(policies, phrases.classic_names(game, policies), strict=False)
    return {policy: str(name) for policy, name in names if name and "other" not in str(name)}


def actions_note(game: MarkovGame) -> str:
    """What a row of joint actions without the names of their states means."""
    choice = "action" if len(game.agents) == 1 else "joint action"
    states = [f'"{name}"' if " " in name else name for name in phrases.state_names(game)]
    return f"the {choice}s in {phrases.in_words(states)}" if states[1:] else f"the {choice}"
