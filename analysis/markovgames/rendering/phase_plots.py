"""The phases over two parameters, with their boundaries drawn from the formulas."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, Normalize, to_rgb
from matplotlib.figure import Figure

from markovgames.algebra.intervals import Interval
from markovgames.algebra.numbers import rational
from markovgames.algebra.parameters import Parameter
from markovgames.algebra.plane_curves import heights
from markovgames.algebra.real_roots import Root
from markovgames.equilibria.parametric.phase_boundaries import Band, Phase, PhaseMap
from markovgames.equilibria.parametric.phase_diagrams import PhaseDiagram
from markovgames.rendering.layouts.phase_diagram import phase_letter
from markovgames.rendering.lettering import PAGE_WIDTH, text_size, title_text
from markovgames.rendering.parameter_axes import axis_name
from markovgames.rendering.phase_keys import Ink, Key, contents_of
from markovgames.rendering.phase_labels import SIDE, Points, label_curves, label_phase
from markovgames.rendering.pictures import COLOURS, caption, colour

_STEPS, _BITS, _NOTES = 240, 100, 12
_HEIGHTS = (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.1, 0.9)  # within a band, at which to try a label
_GAP = 0.008  # between a label and a line, as a share of the diagram's side


class _Room(NamedTuple):
    """Where the label of a phase may go: see `label_phase`."""

    inside: Points
    taken: list[Points]
    gap: float


class _Piece(NamedTuple):
    """A piece of a boundary."""

    curve: int
    points: Points
    separates: bool


def _share(root: Root | None, parameter: Parameter) -> float:
    """How far along its range a value lies."""
    low, high = parameter.ends
    assert root is not None
    assert low is not None
    assert high is not None
    return float((root.narrowed(_BITS).low - low) / (high - low))


def _traced(result: PhaseDiagram, span: Interval, bands: list[Band]) -> tuple[Points, Points]:
    """Some x across a strip, closer together at its ends, and there the edges of its bands."""
    across, up = result.window
    assert result.areas is not None
    assert span.low is not None
    assert span.high is not None
    start, end = _share(span.low, across), _share(span.high, across)
    steps = (1 - np.cos(np.linspace(0, np.pi, 12 + int(_STEPS * (end - start))))) / 2
    left, right = span.low.narrowed(_BITS).high, span.high.narrowed(_BITS).low
    inside = np.clip(steps, 1e-12, 1 - 1e-12)
    xs = [left + (right - left) * rational(Fraction(step)) for step in inside]
    edges = [[0.0] * len(xs)]
    for curve, rank in filter(None, [band.top for band in bands]):
        polynomial = result.areas.polynomial(curve)
        edges.append([_share(heights(polynomial, x, up)[rank], up) for x in xs])
    return start + (end - start) * steps, np.array([*edges, [1.0] * len(xs)])


def _fill(
    axes: Axes, result: PhaseDiagram, areas: PhaseMap, inks: list[Ink]
) -> tuple[list[_Piece], dict[int, list[Points]]]:
    """Colour the areas. Gives the pieces of the boundaries, and points inside each phase."""
    pieces: list[_Piece] = []
    middles: dict[int, list[Points]] = {}
    for span, bands in areas.strips:
        xs, edges = _traced(result, span, bands)
        for i, band in enumerate(bands):
            number = result.all_phases.index(band.phase)
            low, high = edges[i], edges[i + 1]
            axes.fill_between(xs, low, high, color=inks[number], lw=0.5, transform=axes.transAxes)
            inner = [np.column_stack([xs, low + (high - low) * t]) for t in _HEIGHTS]
            middles.setdefault(number, []).extend(inner)
            if band.top:
                separates = band.phase != bands[i + 1].phase
                pieces.append(_Piece(band.top.curve, np.column_stack([xs, high]), separates))
    for curve, x, span, sides in areas.uprights:
        up = result.window[1]
        ys = np.linspace(_share(span.low, up), _share(span.high, up), 60)
        points = np.column_stack([np.full_like(ys, _share(x, result.window[0])), ys])
        pieces.append(_Piece(curve, points, sides[0] != sides[1]))
    return pieces, middles


def _joined(pieces: list[_Piece]) -> list[_Piece]:
    """Pieces that continue one another as one line, with evenly spaced points."""
    lines: list[_Piece] = []
    for piece in pieces:
        for i, line in enumerate(lines):
            is_alike = (line.curve, line.separates) == (piece.curve, piece.separates)
            if is_alike and np.allclose(line.points[-1], piece.points[0], atol=1e-4):
                lines[i] = line._replace(points=np.vstack([line.points, piece.points]))
                break
        else:
            lines.append(piece)
    return [line._replace(points=_evenly(line.points)) for line in lines]


def _evenly(points: Points) -> Points:
    lengths = np.concatenate([[0], np.hypot(*np.diff(points, axis=0).T).cumsum()])
    wanted = np.linspace(0, lengths[-1], 3 + int(lengths[-1] * _STEPS))
    return np.column_stack([np.interp(wanted, lengths, column) for column in points.T])


def _draw_exactly(
    axes: Axes, result: PhaseDiagram, areas: PhaseMap, inks: list[Ink]
) -> tuple[dict[int, _Room], list[str]]:
    """Gives the room in each phase that fills an area, and what the key must say of the curves."""
    pieces, middles = _fill(axes, result, areas, inks)
    pieces = _joined(pieces)
    lines: dict[int, list[Points]] = {}
    for piece in sorted(pieces, key=lambda piece: piece.curve):
        style = "-" if piece.separates else "--"
        axes.plot(*piece.points.T, style, color="black", linewidth=1, transform=axes.transAxes)
        lines.setdefault(piece.curve, []).append(piece.points)
    formulas = [caption(boundary.relation, 1000) for boundary in result.boundaries or ()]
    taken: list[Points] = []
    notes = list(label_curves(axes, list(zip(formulas, lines.values(), strict=True)), taken))
    if notes[_NOTES:]:
        notes[_NOTES:] = ["The table of the result has the other curves."]
    if not all(piece.separates for piece in pieces):
        notes.append("Dashed: the equilibria can differ only on the curve itself.")
    taken += [piece.points for piece in pieces]
    return {i: _Room(np.vstack(middles[i]), taken, _GAP) for i in sorted(middles)}, notes


def _draw_grid(axes: Axes, result: PhaseDiagram, inks: list[Ink]) -> dict[int, _Room]:
    cells, x, y = np.array(result.cells), np.array(result.x, float), np.array(result.y, float)
    palette, scale = ListedColormap(inks), Normalize(-0.5, len(inks) - 0.5)
    axes.pcolormesh(x, y, cells, cmap=palette, norm=scale, edgecolors="white", linewidth=0.1)
    points = (np.indices(cells.shape)[::-1].reshape(2, -1).T + 0.5) / len(x)
    rooms = {}
    for number in range(len(inks)):
        inside = cells.ravel() == number
        taken = [] if inside.all() else [points[~inside]]
        rooms[number] = _Room(points[inside], taken, 0.5 / len(x))
    return rooms


def _ink(number: int, phase: Phase) -> Ink:
    """Opaque, so that neighbouring strips show no seam, and pale enough to write on."""
    if not phase:
        return to_rgb("0.93" if phase == () else "white")
    strength = 0.5 / (1 + number // len(COLOURS))
    red, green, blue = (1 - strength * (1 - part) for part in to_rgb(colour(number)))
    return red, green, blue


def phase_figure(result: PhaseDiagram) -> Figure:
    """Laid out in inches, since the labels are fitted into the areas by their real size."""
    game, contents = result.game, contents_of(result)
    figure = Figure()
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1))
    inks = [_ink(number, phase) for number, phase in enumerate(result.all_phases)]
    subject = f"Pure equilibria of the {result.view} view, "
    if result.areas is None:
        rooms, notes = _draw_grid(axes, result, inks), list[str]()
        subject += f"exact at each point of the {len(result.x)} by {len(result.y)} grid"
    else:
        rooms, notes = _draw_exactly(axes, result, result.areas, inks)
        subject += "with exact boundaries"
    across, up = (tuple(float(end or 0) for end in (p.low, p.high)) for p in result.window)
    axes.set(xlabel=axis_name(game, 0), ylabel=axis_name(game, 1), xlim=across, ylim=up)
    axes.spines[:].set_visible(True)
    names = {number: contents.names[number] for number in rooms}
    are_named = [label_phase(axes, phase_letter(i), names[i], *rooms[i]) for i in rooms]
    key = Key({} if all(are_named) else names, list(filter(None, [contents.note, *notes])))
    key.draw(figure, inks)
    title = title_text(PAGE_WIDTH - 0.4, game.title, subject)
    axes.set_title(title)
    foot = key.height + 0.55
    height = foot + SIDE + text_size(title, 9)[1] + 0.2
    figure.set_size_inches(PAGE_WIDTH, height)
    axes.set_position((0.85 / PAGE_WIDTH, foot / height, SIDE / PAGE_WIDTH, SIDE / height))
    return figure
