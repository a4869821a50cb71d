"""The best-response correspondences of a 2 x 2 game, which meet at its equilibria."""

from __future__ import annotations

from itertools import pairwise

from flint import fmpq
from matplotlib.figure import Figure

from markovgames.algebra.fields import ONE, ZERO
from markovgames.algebra.numbers import rational
from markovgames.equilibria.mixed.results import MixedEquilibria
from markovgames.errors import InputError
from markovgames.normal_form.one_state import normal_form_fault
from markovgames.rendering.lettering import (
    add_key,
    add_title,
    wrapped,
)
from markovgames.rendering.pictures import colour

Piece = tuple[fmpq, fmpq, int, int]  # the other's chances from, to; the best own chances from, to


def _pieces(first: fmpq, second: fmpq) -> list[Piece]:
    """Best responses, given the lead of a player's first action against each of the other's."""
    turns = [second / (second - first)] if first * second < 0 else []
    pieces: list[Piece] = []
    for low, high in pairwise([ZERO, *turns, ONE]):
        lead = second + (first - second) * (low + high) / 2
        pieces.append((low, high, int(lead > 0), int(lead >= 0)))
    ties = turns + [end for end, lead in [(ZERO, second), (ONE, first)] if lead == 0]
    return pieces + [(tie, tie, 0, 1) for tie in ties]


def correspondence_figure(result: MixedEquilibria) -> Figure:
    game = result.game
    if normal_form_fault(game) or game.shape(0) != (2, 2):
        raise InputError(
            "only a normal-form game of 2 by 2 actions has a picture of its equilibria"
        )
    figure = Figure(figsize=(4.6, 4.2))
    axes = figure.subplots()
    paid = [list(map(rational, outcome.reward)) for outcome in game.outcomes[0]]
    leads = [
        (paid[0][0] - paid[2][0], paid[1][0] - paid[3][0]),
        (paid[0][1] - paid[1][1], paid[2][1] - paid[3][1]),
    ]
    handles = []
    for agent, (width, style) in enumerate([(5, "-"), (2, "--")]):
        for low, high, least, most in _pieces(*leads[agent]):
            own, other = [least, most], [float(low), float(high)]
            x, y = (other, own) if agent else (own, other)
            if least < most and low < high:  # the player is indifferent throughout
                axes.fill_between(x, *y, color=colour(agent), alpha=0.15, linewidth=0)
            else:
                line, *_ = axes.plot(
                    x, y, style, color=colour(agent), linewidth=width, clip_on=False
                )
        handles.append(line)
    points = [
        [state[k].get(0, ZERO) for k in (0, 1)]
        for (state,) in (row.located.mixture for row in result.unpublished())
    ]
    for number, point in enumerate(points, 1):
        across, up = (float(rational(chance)) for chance in point)
        box = {"boxstyle": "circle,pad=0.25", "fc": "white", "ec": "black"}
        axes.text(across, up, str(number), ha="center", va="center", bbox=box, zorder=5)
    for agent, axis in enumerate([axes.xaxis, axes.yaxis]):
        ticks = sorted({ZERO, ONE, *[rational(point[agent]) for point in points]})
        axis.set_ticks(
            list(map(float, ticks)), [str(t) if t.q < 1000 else f"{float(t):.3f}" for t in ticks]
        )
        axis.set_label_text(
            wrapped(f"probability that {game.agents[agent]} plays {game.actions[0][agent][0]}", 48)
        )
    axes.set(xlim=(-0.07, 1.07), ylim=(-0.07, 1.07), aspect="equal")
    labels = [wrapped(f"best responses of {agent}", 60) for agent in game.agents]
    add_title(figure, game.title)
    add_key(figure, handles, labels, "The circles are the listed equilibria.")
    return figure
