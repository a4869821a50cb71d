"""Finding room in a phase diagram for the formulas of its curves and the names of its phases."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Text
from numpy.typing import NDArray
from scipy.spatial import KDTree

from markovgames.rendering.lettering import SMALL, text_size, wrapped

Points = NDArray[np.float64]  # rows (x, y), in which the diagram is the unit square

SIDE = 4.6  # of the diagram, in inches
_LONGEST_FORMULA, _NAMED = 36, 4
_CLEAR = 0.014  # the room that a line of text needs on either side of its middle


def _distances(points: Points, lines: list[Points]) -> Points:
    return np.asarray(KDTree(np.vstack(lines)).query(points)[0])


def _room(points: Points, taken: list[Points]) -> Points:
    """The distance from each point to the frame, or to anything that is already drawn."""
    room: Points = np.minimum(points, 1 - points).min(axis=-1)
    return np.minimum(room, _distances(points, taken)) if taken else room


def _best_place(lines: list[Points], width: float, taken: list[Points]) -> tuple[float, Points]:
    """The most room that a label has along a curve, and the points that it then covers."""
    places = []
    for line in lines:
        tangents = np.gradient(line, axis=0)
        angles = np.arctan2(tangents[:, 1], tangents[:, 0])
        along = np.column_stack([np.cos(angles), np.sin(angles)])[:, None]
        for side in 0.022, -0.022:
            centres = line[:, None] + side * along[..., ::-1] * [-1, 1]
            covered = centres + along * np.linspace(-width / 2, width / 2, 21)[:, None]
            room = _room(covered, taken).min(axis=1)
            crossing = _distances(covered, lines).min(axis=1) < _CLEAR
            room[crossing] = 0
            places.append((float(room.max()), covered[room.argmax()]))
    return max(places, key=lambda place: place[0])


def _write(axes: Axes, point: Points, text: str) -> Text:
    x, y = point
    return axes.text(x, y, text, ha="center", va="center", transform=axes.transAxes, size=SMALL)


def _on_white(written: Text) -> None:
    written.set_bbox({"boxstyle": "round,pad=0.12", "fc": "white", "ec": "none"})


def label_curves(
    axes: Axes, curves: Sequence[tuple[str, list[Points]]], labels: list[Points]
) -> Iterator[str]:
    """Write each formula along its lines, and add the points that it covers to `labels`.

    One that has no room gets a number, and is given back for the key.
    """
    tags = 0
    for index, (text, lines) in enumerate(curves):
        others = [line for i, (_, its) in enumerate(curves) if i != index for line in its]
        taken = [*labels, *others]
        room, covered = _best_place(lines, text_size(text)[0] / SIDE, taken)
        if room < _CLEAR or len(text) > _LONGEST_FORMULA:
            tags, points = tags + 1, np.vstack(lines)
            covered = points[[_room(points, taken).argmax()]]
            _on_white(_write(axes, covered[0], f"({tags})"))
            yield f"({tags}) {text}"
        else:
            run, rise = covered[-1] - covered[0]
            angle = 90 - (90 - np.degrees(np.arctan2(rise, run))) % 180
            _write(axes, covered.mean(axis=0), text).set(rotation=angle, rotation_mode="anchor")
        labels += [covered - _CLEAR / 2, covered + _CLEAR / 2]


def label_phase(
    axes: Axes, letter: str, names: Sequence[str], inside: Points, taken: list[Points], gap: float
) -> bool:
    """Write a phase's letter, with its equilibria or else their number. Tells if all are named.

    The label lies around one of the points `inside`, and at least `gap` from all that are `taken`.
    """
    in_full = [
        "\n".join(wrapped(name, width) for name in names)
        for width in (52, 22)
        if len(names) <= _NAMED and (len(names) == 1 or max(map(len, names)) <= width)
    ]
    counted = [f"{len(names):,} equilibria"] if len(names) > 1 else []
    line = text_size(letter)[1] / SIDE
    for text in *in_full, *counted, "":
        size = np.array(text_size(f"{letter}\n{text}".strip())) / SIDE
        half = size / 2 + gap
        room = (np.minimum(inside, 1 - inside) / half).min(axis=1)
        if taken:
            room = np.minimum(
                room, KDTree(np.vstack(taken) / half).query(inside / half, p=np.inf)[0]
            )
        if room.max() >= 1:
            break
    middle = inside[room.argmax()]
    heading = _write(axes, middle + np.array([0, (size[1] - line) / 2]), letter)
    heading.set_fontweight("bold")
    if text:
        _write(axes, middle - np.array([0, line / 2]), text)
    elif room.max() < 0.7:
        _on_white(heading)
    return text in in_full
