"""A game's transition graph, like Figures 1 and 5."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from matplotlib.figure import Figure

from markovgames import limits
from markovgames.equilibria.report import Report
from markovgames.games.game import MarkovGame
from markovgames.games.transition_graphs import transition_graph
from markovgames.rendering import phrases
from markovgames.rendering.graph_drawing import (
    Points,
    arrow,
    arrow_patch,
    canvas,
    course,
    half_box,
    node,
    play_text,
    short_actions,
    short_actions_note,
)
from markovgames.rendering.lettering import SMALL, text_size, wrapped
from markovgames.rendering.pictures import STRONG_COLOURS, caption, colour

Pair: TypeAlias = tuple[str, str]
Edges: TypeAlias = Sequence[Mapping[str, Any]]  # the attributes of those between two states

_LABELLED_EDGES, _LABEL_LINES, _LABEL_LETTERS = 40, 9, 44
_LOOP, _ENOUGH_ROOM = 0.17, 0.15  # inches: the radius of a loop, and the room around a label


class _Labels(NamedTuple):
    """One way to label the arrows, with the notes that explain it."""

    texts: dict[Pair, str]
    notes: list[str]


def _in_full(game: MarkovGame, edges: Edges, short: Mapping[str, str] | None) -> str:
    """A line per joint action. `short` is None in a state without a choice."""
    lines = []
    for edge in edges:
        words = [] if short is None else [play_text(edge["play"], short)]
        if edge["probability"] != 1:
            chance = caption(edge["probability"])
            words.append(chance if short is None else f"with {chance}")
        if any(edge["reward"]):
            words.append(f"pays {caption(phrases.payoff_cell(game, edge['reward']))}")
        lines.append(" ".join(words))
    return "\n".join(lines)


def _chances(game: MarkovGame, source: str, edges: Edges) -> str:
    """The probabilities that a step has under the joint actions, or their range."""
    chances = list(dict.fromkeys(edge["probability"] for edge in edges))
    if len(edges) < len(game.outcomes[game.state_index(source)]):
        chances.insert(0, 0)
    if len(chances) > 2 and not game.parameters:
        return f"{caption(min(chances))} to {caption(max(chances))}"
    return " or ".join(map(caption, chances))


def _labellings(game: MarkovGame, edges: Mapping[Pair, Edges]) -> Iterator[_Labels]:
    """From the most detailed to none at all."""
    if len(edges) <= _LABELLED_EDGES:
        choosing, short = phrases.state_names(game), short_actions(game)
        texts = {
            pair: _in_full(game, its, short if pair[0] in choosing else None)
            for pair, its in edges.items()
        }
        reading = "Labels: actions, probability unless it is 1, and any reward."
        yield _Labels(texts, [reading if choosing else "", short_actions_note(short)])
        texts = {pair: _chances(game, pair[0], its) for pair, its in edges.items()}
        yield _Labels(texts, ["Labels: the step's probability, which can depend on the actions."])
    yield _Labels({}, [])


def _loop(place: Points, half: Points, outwards: Points) -> Points:
    """The course of an arrow from a state to itself, beside the state's box."""
    centre = place + outwards * (1 / np.abs(outwards / half).max() + 0.75 * _LOOP)
    turn = np.arctan2(outwards[1], outwards[0]) + np.linspace(-2.3, 2.3, 40)
    return np.asarray(centre + _LOOP * np.column_stack([np.cos(turn), np.sin(turn)]))


def _half_label(text: str) -> Points:
    return np.array([length / 2 + 0.04 for length in text_size(text)])


def _spots(pair: Pair, points: Points, half: Points) -> Points:
    """Where a label can be: on its arrow, or failing that with only its edge on the arrow."""
    middle = points[len(points) // 2]
    outwards = middle - (points[0] + points[-1]) / 2
    aside = outwards / np.abs(outwards / half).max()
    if pair[0] == pair[1]:
        return np.array([middle + aside])
    along = points[len(points) // 6 : -len(points) // 5]
    along = along[np.hypot(*(along - middle).T).argsort()]
    return np.vstack([along + share * aside for share in (0, 0.5, 0.85)])


def _placed(
    texts: Mapping[Pair, str],
    courses: Mapping[Pair, Points],
    boxes: Sequence[tuple[Points, Points]],
) -> dict[Pair, Points] | None:
    """A spot for each label, far from other arrows. None if some label would hide something.

    `boxes` has the middle and the half size of each state.
    """
    taken, found = list(boxes), {}
    for pair in sorted(
        filter(texts.__getitem__, texts), key=lambda x: (x[0] != x[1], -len(texts[x]))
    ):
        lines, half = texts[pair].split("\n"), _half_label(texts[pair])
        if len(lines) > _LABEL_LINES or max(map(len, lines)) > _LABEL_LETTERS:
            return None
        spots = _spots(pair, courses[pair], half)
        middles, halves = np.array(taken).transpose(1, 0, 2)
        room = (np.abs(spots[:, None] - middles) - halves - half).max(axis=2).min(axis=1)
        if room.max() < 0:
            return None
        spots, room = spots[room >= 0], room[room >= 0]
        if others := [points for other, points in courses.items() if other != pair]:
            gaps = np.abs(spots[:, None] - np.vstack(others)) - half
            room = np.minimum(room, gaps.max(axis=2).min(axis=1))
        found[pair] = spots[np.minimum(room, _ENOUGH_ROOM).argmax()]
        taken.append((found[pair], half))
    return found


def report_figure(report: Report) -> Figure:
    return transition_figure(report.game)


def transition_figure(game: MarkovGame) -> Figure:
    """States on a circle; those in which someone chooses are shaded.

    A label lies on its arrow, and has a frame of the arrow's colour. The labels say as much as
    there is room for.
    """
    size = len(game.states)
    limits.require_within(
        size, limits.DRAWN_STATES, "states in a picture", "draw `transition_graph` yourself"
    )
    graph, choosing = transition_graph(game), phrases.state_names(game)
    edges = {(a, b): list(graph[a][b].values()) for a, b in graph.edges()}
    names = {state: wrapped(state, 14, 3) for state in game.states}
    halves = {state: half_box(name) for state, name in names.items()}
    widest = max(half.max() for half in halves.values())
    radius = max({2: 1.7, 3: 2.1, 4: 2.6}.get(size, 2.2), size * (widest + 0.1) / np.pi)
    bend = {2: 0.3, 3: 0.2}.get(size, 0.15)
    angles = np.pi * {3: 0.5, 4: 0.75}.get(size, 1) - 2 * np.pi * np.arange(size) / size
    rays = dict(zip(game.states, np.column_stack([np.cos(angles), np.sin(angles)]), strict=True))
    places = {state: radius * ray for state, ray in rays.items()}
    if size <= 4:  # loops above and below, which keeps the picture narrow
        rays = {
            state: np.array([0.0, -1.0 if ray[1] < -0.1 else 1.0]) for state, ray in rays.items()
        }
    courses = {
        (a, b): _loop(places[a], halves[a], rays[a])
        if a == b
        else course(places[a], places[b], bend)
        for a, b in edges
    }
    boxes = [(places[state], halves[state]) for state in game.states]
    (texts, notes), spots = next(
        (labels, spots)
        for labels in _labellings(game, edges)
        if (spots := _placed(labels.texts, courses, boxes)) is not None
    )
    boxes += [(spot, _half_label(texts[pair])) for pair, spot in spots.items()]
    corners = [np.array([middle - half, middle + half]) for middle, half in boxes]
    shading = "Someone has a choice in the shaded states." if 0 < len(choosing) < size else ""
    figure, axes = canvas(np.vstack([*corners, *courses.values()]), [game.title], [*notes, shading])
    nodes = {state: node(axes, places[state], names[state], state in choosing) for state in names}
    coloured = [pair for pair in edges if pair[0] in choosing and pair in spots]
    inks = {pair: colour(index % STRONG_COLOURS) for index, pair in enumerate(coloured)}
    for pair, points in courses.items():
        ink = inks.get(pair, "0.4")
        if pair[0] == pair[1]:
            axes.plot(*points[:-1].T, color=ink, linewidth=1)
            axes.add_patch(arrow_patch(points[-5], points[-1], ink))
        else:
            arrow(axes, nodes[pair[0]], nodes[pair[1]], bend, ink)
        if pair in spots:
            frame = {"boxstyle": "round,pad=0.25", "fc": "white", "ec": ink}
            x, y = spots[pair]
            axes.text(x, y, texts[pair], ha="center", va="center", size=SMALL, bbox=frame, zorder=5)
    return figure
