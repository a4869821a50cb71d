"""Payoffs along one parameter."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache, partial
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from flint import fmpq
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from markovgames.algebra.array_types import Floats
from markovgames.algebra.fields import ONE, Number
from markovgames.algebra.numbers import rational
from markovgames.algebra.polynomials import univariate
from markovgames.algebra.rational_functions import polynomial_parts
from markovgames.equilibria.parametric.regions import Regions
from markovgames.games.assumptions import discount_parameters
from markovgames.games.policies import Policy
from markovgames.rendering import phrases
from markovgames.rendering.lettering import PAGE_WIDTH, add_key, add_title, classic_names, wrapped
from markovgames.rendering.parameter_axes import axis_name, cut_off_poles, mark_thresholds
from markovgames.rendering.pictures import STRONG_COLOURS, colour

_POINTS, _NAMED = 150, 3
_OTHERS = "0.35"  # the colour of the lines that the key does not name

Stretch = tuple[float, float]


class _Line(NamedTuple):
    """Policies that pay the same, and the regions in which they are equilibria."""

    policies: list[Policy]
    payoffs: tuple[Number, ...]
    held: tuple[bool, ...]


def _heights(points: Sequence[fmpq], payoff: Number) -> Floats:
    """Evaluated exactly, since the expanded formulas can cancel badly in floats."""
    top, bottom = (univariate(part, 0) for part in polynomial_parts(payoff, 1))
    heights = np.full(len(points), np.nan)
    for index, x in enumerate(points):
        if (below := bottom(x)) and abs(height := top(x) / below) < 10**300:
            heights[index] = float(height)
    return heights


def _visible(result: Regions) -> list[Stretch]:
    """The ends of each region, with an infinite one drawn some way past the last threshold."""
    ends = np.array([(float(region.low), float(region.high)) for region in result])
    finite = ends[np.isfinite(ends)].tolist() or [0.0]
    room = (finite[-1] - finite[0]) / 2 or 1.0
    return [(low, high) for low, high in ends.clip(finite[0] - room, finite[-1] + room).tolist()]


def _runs(stretches: Sequence[Stretch], chosen: Sequence[bool]) -> Iterator[Stretch]:
    """The chosen stretches, with neighbours joined."""
    for is_chosen, run in groupby(range(len(stretches)), chosen.__getitem__):
        if is_chosen:
            indices = list(run)
            yield stretches[indices[0]][0], stretches[indices[-1]][1]


def _lines(result: Regions, stretches: Sequence[Stretch]) -> list[_Line]:
    """Policies share a line if they pay the same and are equilibria in the same regions.

    Where that leaves more lines than colours, the longest come first.
    """
    listed = [set(region.equilibria or ()) for region in result]
    alike: dict[object, _Line] = {}
    for policy, paid in result.payoff_formulas().items():
        line = _Line([], tuple(paid), tuple(policy in policies for policies in listed))
        alike.setdefault(line[1:], line).policies.append(policy)
    if len(alike) <= STRONG_COLOURS:
        return list(alike.values())
    return sorted(alike.values(), key=lambda x: sum(a - b for a, b in _runs(stretches, x.held)))


def _label(policies: Sequence[Policy], names: Mapping[Policy, str]) -> str:
    ranked = sorted(policies, key=lambda policy: policy not in names)
    shown = ranked if len(ranked) <= _NAMED else ranked[:1]
    lines = [wrapped(names.get(policy, str(policy)), 85) for policy in shown]
    if len(shown) < len(ranked):
        lines.append(f"and {len(ranked) - 1:,} more with the same payoffs")
    return "\n".join(lines)


def _draw(
    axes: Axes,
    xs: Floats,
    heights: Callable[[Number], Floats],
    solid: Sequence[tuple[Number, Sequence[Stretch]]],
    defined: Sequence[Stretch],
) -> None:
    """Each payoff with its solid stretches. Those that the key names go on as dots elsewhere."""

    def part(payoff: Number, low: float, high: float) -> tuple[Floats, Floats]:
        inside = (xs >= low) & (xs <= high)
        return xs[inside], heights(payoff)[inside]

    named = solid[:STRONG_COLOURS]
    for payoff, (low, high) in {(x, run): 0 for x, runs in solid[len(named) :] for run in runs}:
        marker = "." if low == high else ""
        axes.plot(*part(payoff, low, high), color=_OTHERS, linewidth=0.5, marker=marker)
    for number, (payoff, runs) in enumerate(named):
        for run in defined:
            axes.plot(*part(payoff, *run), color=colour(number), linewidth=0.8, linestyle=":")
        # A line is wider for each that shares this agent's payoff and is drawn over it.
        width = min(2 + 3 * [later for later, _ in named[number + 1 :]].count(payoff), 11)
        for low, high in runs:
            (line,) = axes.plot(*part(payoff, low, high), color=colour(number), linewidth=width)
            line.set(solid_capstyle="butt", zorder=3)
            if low == high:  # likewise a dot, for each that is drawn over it
                covering = sum(
                    np.array_equal(part(later, low, high)[1], line.get_ydata())
                    for later, its_runs in named[number + 1 :]
                    if (low, high) in its_runs
                )
                line.set(marker="o", markersize=6 + 4 * covering, zorder=4)


def _add_key(figure: Figure, result: Regions, lines: Sequence[_Line]) -> None:
    named, others = lines[:STRONG_COLOURS], lines[STRONG_COLOURS:]
    handles = [Line2D([], [], color=colour(number), linewidth=3) for number in range(len(named))]
    is_listing = result.strategies is None
    policies = [policy for line in named for policy in line.policies]
    names = classic_names(result.game, policies) if is_listing else {}
    labels = [_label(line.policies, names) for line in named]
    if others:
        handles.append(Line2D([], [], color=_OTHERS, linewidth=0.5))
        count = sum(len(line.policies) for line in others)
        labels.append(phrases.counted(count, "other policy", "other policies"))
    if not all(region.equilibria for region in result if region.low != region.high):
        handles.append(Line2D([], [], color="0.93", linewidth=8))
        labels.append("no pure equilibrium" if is_listing else "not an equilibrium")
        if any(region.remark for region in result if region.low != region.high):
            labels[-1] += ", or not defined"
    add_key(figure, handles, labels)


def regions_figure(result: Regions) -> Figure:
    game, stretches = result.game, _visible(result)
    left, right = stretches[0][0], stretches[-1][1]
    xs = np.union1d(np.linspace(left, right, _POINTS), stretches)
    heights = cache(partial(_heights, [rational(Fraction(x)) for x in xs.tolist()]))
    lines, is_per_step = _lines(result, stretches), bool(discount_parameters(game))
    owners: dict[tuple[Number, ...], list[str]] = {}  # agents with equal payoffs share a panel
    for agent, name in enumerate(game.agents):
        scale = 1 - game.criteria[agent].weight if is_per_step else ONE
        owners.setdefault(tuple(line.payoffs[agent] * scale for line in lines), []).append(name)
    figure = Figure(figsize=(PAGE_WIDTH, 1.1 + 1.7 * len(owners)))
    panels = figure.subplots(len(owners), sharex=True, squeeze=False)[:, 0]
    defined = list(_runs(stretches, [not region.remark for region in result]))
    solid = [list(_runs(stretches, line.held)) for line in lines]
    quantity = phrases.payoff_header(game) + (" per step" if is_per_step else "")
    for axes, (payoffs, agents) in zip(panels, owners.items(), strict=True):
        _draw(axes, xs, heights, list(zip(payoffs, solid, strict=True)), defined)
        owner = "each agent" if len(owners) == 1 else phrases.in_words(agents)
        label = quantity if game.is_team else f"{quantity} of {owner}"
        axes.set(ylabel=wrapped(label, 26 if len(owners) > 1 else 38), xlim=(left, right))
        cut_off_poles(axes)
        for run in _runs(stretches, [not region.equilibria for region in result]):
            axes.axvspan(*run, color="0.93", zorder=0)
    changes = (b.low for a, b in pairwise(result) if a.equilibria != b.equilibria)
    mark_thresholds(list(panels), list(dict.fromkeys(changes)))
    panels[-1].set_xlabel(axis_name(game, 0))
    subject = "a policy" if result.strategies is None else "the policy"
    add_title(
        figure, game.title, f"Solid where {subject} is an equilibrium of the {result.view} view"
    )
    _add_key(figure, result, lines)
    return figure
