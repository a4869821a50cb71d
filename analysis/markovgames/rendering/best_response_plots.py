"""The best-response graph of a view."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from markovgames import limits
from markovgames.equilibria.pure.limiting_game import LimitingGame
from markovgames.limiting.views import split
from markovgames.rendering import phrases
from markovgames.rendering.graph_drawing import (
    Points,
    arrow,
    canvas,
    course,
    half_box,
    node,
    play_text,
    short_actions,
    short_actions_note,
)
from markovgames.rendering.lettering import PAGE_WIDTH, SMALL, actions_note, text_size, wrapped
from markovgames.rendering.pictures import colour

_KEY_COLUMNS = 3


def _bend(step: Points, pitch: Points) -> float:
    """An arrow that passes other boxes swings out into the lane beside them."""
    if np.abs(step / pitch).max() < 1.5:
        return 0.0
    lane = pitch[0] if abs(step[1]) > abs(step[0]) else pitch[1]
    return float(1.15 * lane / np.hypot(*step))


def responses_figure(result: LimitingGame) -> Figure:
    """Policies where the table has them, with the first half of the players choosing the row."""
    limits.require_within(len(result), limits.DRAWN_POLICIES, "policies in a picture")
    game, graph, players = result.game, result.best_response_graph(), result.seats.players
    columns = split(result.seats.grid, players[(len(players) - 1) // 2])[2] if players else 1
    rows, short = len(result) // columns, short_actions(game)
    texts = {
        policy: wrapped(" ".join(play_text(play, short) for play in policy.values()), 32)
        + f"\n{wrapped(phrases.payoff_cell(game, data['payoffs']), 32, 3)}"
        for policy, data in graph.nodes(data=True)
    }
    half = np.max(list(map(half_box, texts.values())), axis=0)
    roomy = np.minimum([(PAGE_WIDTH - 0.6) / columns, 7 / rows], [2.2, 1.1])
    pitch = np.maximum(2 * half + 0.25, roomy)
    places = {policy: pitch * (i % columns, -(i // columns)) for i, policy in enumerate(graph)}
    bends = {(a, b): _bend(places[b] - places[a], pitch) for a, b in graph.edges()}
    covered = [course(places[a], places[b], bend) for (a, b), bend in bends.items()]
    covered += [np.array([place - half, place + half]) for place in places.values()]
    points = np.vstack(covered)
    labels = [wrapped(player, 28) for player in result.players]
    key_height = -(-len(labels) // _KEY_COLUMNS) * (
        0.07 + max(text_size(x)[1] for x in ["", *labels])
    )
    key_place = (points[:, 0].min() + points[:, 0].max()) / 2, points[:, 1].min() - 0.1
    has_equilibrium = any(not moves for _, moves in graph.out_degree)
    finding = "equilibria are shaded" if has_equilibrium else "there is no pure equilibrium"
    notes = [
        f"Boxes: {actions_note(game)}, then payoffs.",
        short_actions_note(short),
    ]
    if result.deciding is not result:
        notes.append("Payoffs are values from the start; arrows weigh all states.")
    figure, axes = canvas(
        np.vstack([points, [key_place[0], key_place[1] - key_height]]),
        [game.title, f"Best responses in the {result.view} view; {finding}"],
        notes,
    )
    boxes = {p: node(axes, places[p], texts[p], not moves) for p, moves in graph.out_degree}
    for source, target, data in graph.edges(data=True):
        ink = colour(result.players.index(data["player"]))
        arrow(axes, boxes[source], boxes[target], bends[source, target], ink)
    figure.legend(
        [Line2D([], [], color=colour(index)) for index in range(len(labels))],
        labels,
        loc="upper center",
        bbox_to_anchor=key_place,
        bbox_transform=axes.transData,
        borderaxespad=0,
        ncols=_KEY_COLUMNS,
        fontsize=SMALL,
    )
    return figure
