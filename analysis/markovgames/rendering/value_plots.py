"""The value of each state: as a bar, or as a curve along the one free parameter."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from markovgames.algebra.fields import Number
from markovgames.games.assumptions import discount_parameters
from markovgames.games.game import MarkovGame
from markovgames.rendering import phrases
from markovgames.rendering.lettering import (
    PAGE_WIDTH,
    SMALL,
    add_key,
    add_title,
    text_size,
    wrapped,
)
from markovgames.rendering.parameter_axes import (
    axis_name,
    cut_off_poles,
    mark_thresholds,
    short_number,
)
from markovgames.rendering.parameter_names import drawn_name
from markovgames.rendering.pictures import STRONG_COLOURS, colour
from markovgames.zero_sum.solution import Solution

_NAMED_BARS, _NAMED_STATES = 40, 6
_STYLES = ("-", "--", "-.")  # so that curves which coincide for a while can both be seen
_OTHERS = "0.7"


def _quantity(game: MarkovGame) -> str:
    if discount_parameters(game) and not game.approach:
        words = "value per step"
    else:
        words = phrases.per_step_words(game, game.criterion.quantity)
    return words if game.is_team else f"{words} of {game.agents[0]}"


def _limit_note(game: MarkovGame) -> str:
    near = [parameter for parameter in game.parameters if parameter.near is not None]
    return "".join(f"In the limit as {drawn_name(p.name)} tends to {p.near}" for p in near)


def bars_figure(result: Solution) -> Figure:
    game, values = result.game, list(result.values.values())
    heights, quantity = list(map(float, values)), f"{_quantity(game)} under optimal play"
    if len(values) > _NAMED_BARS:
        figure = Figure(figsize=(PAGE_WIDTH, 3))
        axes = figure.subplots()
        axes.plot(heights, color=colour(0), linewidth=0.8, drawstyle="steps-mid")
        axes.set(xlabel="the states in their order, from 0", ylabel=wrapped(quantity, 36))
    else:
        names = [wrapped(name, 30, 2) for name in game.states]
        pitch = 0.07 + max(text_size(name, 9)[1] for name in names)
        figure = Figure(figsize=(PAGE_WIDTH, 0.8 + pitch * len(names)))
        axes = figure.subplots()
        bars = axes.barh(range(len(names)), heights, 0.7, color=colour(0))
        axes.bar_label(bars, list(map(short_number, values)), padding=3, size=SMALL)
        axes.set_yticks(range(len(names)), names)
        axes.set(xlabel=wrapped(quantity, 55), ylabel="state", ylim=(len(names) - 0.4, -0.6))
        axes.margins(x=0.15)
    add_title(figure, game.title, _limit_note(game))
    return figure


def _label(game: MarkovGame, states: list[int]) -> str:
    if len(states) == len(game.states) > 1:
        return "every state"
    names = [game.states[state] for state in states[:_NAMED_STATES]]
    if len(names) < len(states):
        names.append(f"{len(states) - len(names):,} more")
    return wrapped(phrases.in_words(names), 60)


def curves_figure(result: Solution) -> Figure:
    """States with the same formulas share a curve.

    Of many curves, the key names those of the start, and then the furthest from 0.
    """
    game, curves = result.game, result.curves()
    alike: dict[tuple[Number, ...], list[int]] = {}
    for state in dict.fromkeys([*(game.start or ()), *range(len(game.states))]):
        formulas = tuple(case.proof.low[state] for case in (result, *result.others))
        alike.setdefault(formulas, []).append(state)
    groups = list(alike.values())
    if len(groups) > STRONG_COLOURS:
        sizes = np.nansum(np.abs(np.hstack([curve.values for curve in curves])), axis=1)
        groups.sort(key=lambda states: (states[0] not in (game.start or ()), -sizes[states[0]]))
    figure = Figure(figsize=(PAGE_WIDTH, 3))
    axes = figure.subplots()
    gap = [np.nan]  # between pieces, where the game may not be defined
    xs = np.concatenate([part for curve in curves for part in (curve.points, gap)])
    handles: list[Line2D] = []
    for number, (state, *_) in enumerate(groups):
        ys = np.concatenate([part for curve in curves for part in (curve.values[state], gap)])
        (line,) = axes.plot(xs, ys, color=_OTHERS, linewidth=0.6, zorder=1)
        if number < STRONG_COLOURS:
            style = _STYLES[number % len(_STYLES)]
            line.set(color=colour(number), linewidth=1.8, linestyle=style, zorder=2)
        handles.append(line)
    ends = list(dict.fromkeys(end for curve in curves for end in (curve.low, curve.high)))
    axes.set_xlim(float(ends[0]), float(ends[-1]))
    axes.set_xlabel(axis_name(game, game.parameters.index(game.free_parameters[0])))
    axes.set_ylabel(wrapped(_quantity(game), 36))
    cut_off_poles(axes)
    mark_thresholds([axes], ends[1:-1])
    pieces = "The formulas change at the upright lines" if ends[1:-1] else ""
    add_title(figure, game.title, _limit_note(game), pieces)
    labels = [_label(game, states) for states in groups[:STRONG_COLOURS]]
    if others := sum(map(len, groups[STRONG_COLOURS:])):
        labels.append(phrases.counted(others, "other state"))
    if len(game.states) > 1:
        add_key(figure, handles[: len(labels)], labels, "Under optimal play, starting from")
    return figure
