"""An axis along which a parameter varies, for the pictures of regions, values and phases."""

from collections.abc import Sequence
from fractions import Fraction
from typing import SupportsFloat

import numpy as np
from matplotlib.axes import Axes

from markovgames.algebra.rational_functions import variable
from markovgames.games.game import MarkovGame
from markovgames.rendering.lettering import PAGE_WIDTH, SMALL, text_size
from markovgames.rendering.parameter_names import drawn_name

_EDGE = 0.02  # the share of the axis, at either end, in which a curve may leave the picture
_POLE = 10  # how many times taller than the rest of the curves a pole is


def axis_name(game: MarkovGame, index: int) -> str:
    name = drawn_name(game.parameters[index].name)
    is_discount = variable(index, game.parameters) in (game.discounts or ())
    return f"discount {name}" if is_discount and name != "discount" else name


def short_number(number: SupportsFloat) -> str:
    """A short fraction as it is, and anything else to four digits."""
    if isinstance(number, Fraction) and number.denominator < 1000 and abs(number) < 10**6:
        return str(number)
    return f"{float(number):.4g}"


def mark_thresholds(panels: Sequence[Axes], thresholds: Sequence[SupportsFloat]) -> None:
    """Upright lines, in rising order. Each has its value on top, unless a neighbour's is there."""
    left, right = panels[0].get_xlim()
    per_inch = (right - left) / (PAGE_WIDTH - 1)
    ticks: dict[float, str] = {}
    free_from = -np.inf
    for threshold in thresholds:
        place, label = float(threshold), short_number(threshold)
        for axes in panels:
            axes.axvline(place, color="0.6", linewidth=0.6, zorder=0)
        half = (text_size(label)[0] / 2 + 0.03) * per_inch
        if place - half > free_from:
            ticks[place], free_from = label, place + half
    if ticks:
        top = panels[0].secondary_xaxis("top")
        top.set_xticks(list(ticks), list(ticks.values()), size=SMALL)
        top.spines["top"].set_visible(False)


def cut_off_poles(axes: Axes) -> None:
    """Keep a curve that grows without bound from flattening all the others."""
    if not axes.lines:
        return
    xs, ys = np.vstack([line.get_xydata() for line in axes.lines]).T
    left, right = axes.get_xlim()
    shares = (xs - left) / (right - left)
    inner = ys[np.isfinite(ys) & (shares > _EDGE) & (shares < 1 - _EDGE)]
    if not len(inner):
        return
    low, high = np.quantile(inner, [0.02, 0.98])
    if 0 < _POLE * (high - low) < np.ptp(ys[np.isfinite(ys)]):
        bottom, top = np.nanmin(ys), np.nanmax(ys)
        bottom, top = max(bottom, 2 * low - high), min(top, 2 * high - low)
        axes.set_ylim(bottom - (top - bottom) / 20, top + (top - bottom) / 20)
