"""Boxes and arrows, placed in inches, for the pictures of graphs."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from numpy.typing import NDArray

from markovgames.games.game import MarkovGame
from markovgames.rendering import phrases
from markovgames.rendering.lettering import PAGE_WIDTH, SMALL, text_size, title_text
from markovgames.rendering.pictures import caption

Points: TypeAlias = NDArray[np.float64]

_COURSE_POINTS = 90
_LONGEST_PLAY = 18  # characters of a joint action, past which the actions get short names


def canvas(covered: Points, title: Sequence[str], notes: Sequence[str]) -> tuple[Figure, Axes]:
    """A figure whose coordinates are inches, with room for the points `covered`."""
    (left, bottom), (right, top) = covered.min(axis=0) - 0.1, covered.max(axis=0) + 0.1
    width = max(right - left, PAGE_WIDTH - 1)
    above, below = title_text(width, *title), title_text(width, *notes)
    bottom, top = bottom - text_size(below)[1] - 0.1, top + text_size(above, 9)[1] + 0.1
    figure = Figure(figsize=(width, top - bottom))
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1))
    middle = (left + right) / 2
    axes.set(xlim=(middle - width / 2, middle + width / 2), ylim=(bottom, top))
    axes.set_axis_off()
    figure.text(0.5, 1 - 0.06 / (top - bottom), above, ha="center", va="top", size=9)
    figure.text(0.5, 0.06 / (top - bottom), below, ha="center", va="bottom", size=SMALL)
    return figure, axes


def half_box(text: str) -> Points:
    """Half the width and half the height of a `node`, which may be in bold."""
    width, height = text_size(text, 9)
    return np.array([0.57 * width + 0.045, 0.5 * height + 0.05])


def node(axes: Axes, place: Points, text: str, marked: bool) -> FancyBboxPatch:
    """A labelled box, returned so that arrows can stop at its edge."""
    (x, y), (across, up) = place, half_box(text)
    box = FancyBboxPatch((x - across, y - up), 2 * across, 2 * up, "round,pad=0,rounding_size=0.05")
    box.set(facecolor="#FFE9B3" if marked else "white", edgecolor="0.3", zorder=3)
    axes.add_patch(box)
    weight = "bold" if marked else "normal"
    axes.text(x, y, text, ha="center", va="center", weight=weight, zorder=4)
    return box


def arrow_patch(start: Points, end: Points, ink: str) -> FancyArrowPatch:
    ends = (start[0], start[1]), (end[0], end[1])
    return FancyArrowPatch(
        *ends, arrowstyle="-|>", mutation_scale=12, color=ink, shrinkA=0, shrinkB=0, zorder=2
    )


def arrow(axes: Axes, start: FancyBboxPatch, end: FancyBboxPatch, bend: float, ink: str) -> None:
    first, last = (box.get_bbox().get_points().mean(axis=0) for box in (start, end))
    patch = arrow_patch(first, last, ink)
    patch.set_connectionstyle(f"arc3,rad={bend}")
    patch.set(patchA=start, patchB=end)
    axes.add_patch(patch)


def course(start: Points, end: Points, bend: float) -> Points:
    """Points along an `arrow`, as matplotlib bends it."""
    control = (start + end) / 2 + bend * np.array([end[1] - start[1], start[0] - end[0]])
    t = np.linspace(0, 1, _COURSE_POINTS)[:, None]
    return np.asarray((1 - t) ** 2 * start + 2 * t * (1 - t) * control + t**2 * end)


def short_actions(game: MarkovGame) -> dict[str, str]:
    """Where joint actions are too long for a label: initials if they differ, or else a1, a2, ..."""
    choices = [game.actions[state] for state in game.action_states]
    lengths = (sum(max(map(len, names)) + 2 for names in actions) for actions in choices)
    if max(lengths, default=0) <= _LONGEST_PLAY:
        return {}
    names = list(dict.fromkeys(name for actions in choices for its in actions for name in its))
    initials = ["".join(word[0] for word in name.replace("_", " ").split()) for name in names]
    if len(set(initials)) < len(names) or not all(initials):
        initials = [f"a{number}" for number in range(1, len(names) + 1)]
    return {name: short for name, short in zip(names, initials, strict=True) if name != short}


def play_text(play: Sequence[str], short: Mapping[str, str]) -> str:
    return caption(phrases.bundle([short.get(action, action) for action in play]), 1000)


def short_actions_note(short: Mapping[str, str]) -> str:
    meanings = ", ".join(f"{letters} = {name}" for name, letters in short.items())
    return meanings and f"Actions: {meanings}."
