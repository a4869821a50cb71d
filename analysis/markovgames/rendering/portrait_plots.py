"""The phase portrait of a flow, with its rest points and any runs of `learn`."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from markovgames.algebra.array_types import Floats
from markovgames.errors import InputError
from markovgames.games.game import MarkovGame
from markovgames.learning.flow.dynamics import Dynamics
from markovgames.learning.flow.equations import automata_of
from markovgames.learning.flow.rest_points import RestRow
from markovgames.learning.flow.stability import STABLE, UNDECIDED, UNSTABLE
from markovgames.rendering.lettering import (
    add_key,
    add_title,
)
from markovgames.rendering.pictures import caption, colour
from markovgames.rendering.portrait_panels import Panel, ProjectedSimplex, Simplex, panels_of

_FILLS = {UNSTABLE: "white", UNDECIDED: "#b0b0b0", STABLE: "black"}  # the last is drawn on top
_COLUMNS, _PANEL_INCHES = 3, 3.0

Legend = dict[str, Artist]


def _reference(flow: Dynamics) -> Floats:
    """Where the automata outside a panel are held: by default, at the most stable rest point."""
    if flow.held is not None:
        return flow.floats.array_of(flow.held)

    def rank(row: RestRow) -> tuple[bool, ...]:
        return row.stability != STABLE, row.stability != UNDECIDED, not row.is_equilibrium

    if best := min(flow.rest_points.unpublished(), key=rank, default=None):
        return flow.floats.array_of(best.mixture)
    return np.asarray(flow.floats.exists / flow.game.shapes[:, :, None])


def _policy_text(game: MarkovGame, policy: Floats) -> str:
    def strategy(state: int, agent: int) -> str:
        chances = zip(game.actions[state][agent], policy[state, agent], strict=False)
        used = [(name, chance) for name, chance in chances if chance]
        return used[0][0] if len(used) == 1 else " + ".join(f"{p:.2f} [{a}]" for a, p in used)

    return "; ".join(
        f"{game.states[s]}: ({', '.join(strategy(s, k) for k in range(len(game.agents)))})"
        for s in game.action_states
    )


def _mark_rest_points(axes: Axes, panel: Panel, held: Floats, legend: Legend) -> None:
    """Those in the panel as circles, and the equilibria outside it as diamonds.

    A slice has the unstable ones of its own, and so leaves out those from elsewhere.
    """
    field, rows = panel.flow.floats, panel.flow.rest_points.unpublished()
    for stability, ink in _FILLS.items():
        if not (chosen := [row for row in rows if row.stability == stability]):
            continue
        policies = np.array([field.array_of(row.mixture) for row in chosen])
        inside = panel.holds(policies, held)
        elsewhere = ~inside & np.array([bool(row.is_equilibrium) for row in chosen])
        places = panel.place(policies).T.round(6).tolist()
        circled = [place for place, is_inside in zip(places, inside, strict=True) if is_inside]
        elsewhere[elsewhere] = [places[i] not in circled for i in np.flatnonzero(elsewhere)]
        if panel.is_slice and stability == UNSTABLE:
            elsewhere[:] = False
        for shown, label, marker, size in [
            (inside, f"{stability} rest point", "o", 9),
            (elsewhere, f"{stability} equilibrium, projected", "D", 8 if panel.is_slice else 6),
        ]:
            if shown.any():
                (legend[label],) = axes.plot(
                    *panel.place(policies[shown]),
                    marker,
                    markersize=size,
                    markerfacecolor=ink,
                    markeredgecolor="black",
                    clip_on=False,
                    zorder=7 if marker == "o" else 6,
                )


def _run_paths(flow: Dynamics) -> Iterator[tuple[Floats, Floats]]:
    """Each recorded run, and the flow from its first recorded point, as [time, ...policy]."""
    game = flow.game
    for run in flow.runs.runs if flow.runs else ():
        if run.trace is None or flow.runs is None:
            continue
        if len(run.trace.probabilities) < len(automata_of(game)):
            raise InputError("runs record eight automata at most, so these cannot be drawn")
        path = np.zeros((len(run.trace.steps), *flow.floats.exists.shape))
        path[..., 0] = 1.0
        for (state, agent), chances in run.trace.probabilities.items():
            path[:, game.state_index(state), game.agent_index(agent), : chances.shape[1]] = chances
        time = flow.runs.settings.rate * float(run.trace.steps[-1] - run.trace.steps[0])
        yield path, flow.trajectories(path[:1], time, samples=300, tolerance=1e-6)[0]


def _lay_runs(axes: Axes, panel: Panel, paths: list[tuple[Floats, Floats]], legend: Legend) -> None:
    for index, (run, ideal) in enumerate(paths):
        ink, points = colour(index % 6), panel.place(run)
        (line,) = axes.plot(*points, color=ink, linewidth=1.3, zorder=3)
        (dashed,) = axes.plot(*panel.place(ideal), "--", color=ink, linewidth=0.8, zorder=3)
        (start,) = axes.plot(*points[:, 0], "s", color=ink, markersize=3.5, zorder=4)
        legend.setdefault("run", line)
        legend.setdefault("its first record", start)
        legend.setdefault("the flow from there", dashed)


def _notes(flow: Dynamics, panels: list[Panel], held: Floats) -> Iterator[str]:
    if any(panel.is_slice for panel in panels):
        yield f"Play outside a panel is held at {caption(_policy_text(flow.game, held), 200)}."
    if flow.runs is not None:
        settings = flow.runs.settings
        yield f"Runs of {settings.steps:,} steps at the rate {settings.rate:g}, {settings.scheme}."
    elif any(isinstance(panel, ProjectedSimplex) for panel in panels):
        yield "Triangles show projections of the same trajectories, from random starts."
    if isinstance(panels[0], Simplex) and len(panels[0].automata) > 1:
        yield "Stability is judged against all changes, also those of one agent alone."
    if not flow.rest_points.complete:
        yield "Not every rest point is marked."


def portrait_figure(flow: Dynamics) -> Figure:
    flow.game.require_numeric("a phase portrait")
    panels = panels_of(flow)
    held, paths = _reference(flow), list(_run_paths(flow))
    columns = min(len(panels), 2) if len(panels) <= 6 else _COLUMNS  # two fit a page
    rows = -(-len(panels) // columns)
    width, height = (
        max(4.6, columns * _PANEL_INCHES),
        max(4.0 if columns == 1 else 0, rows * _PANEL_INCHES),
    )
    figure = Figure(
        figsize=(width, height), layout=ConstrainedLayoutEngine(h_pad=0.1, compress=True)
    )
    legend: Legend = {}
    for position, panel in enumerate(panels, 1):
        axes = figure.add_subplot(rows, columns, position)
        panel.draw(axes, held)
        _lay_runs(axes, panel, paths, legend)
        _mark_rest_points(axes, panel, held, legend)
    add_title(figure, flow.game.title)
    add_key(figure, list(legend.values()), list(legend), *_notes(flow, panels, held))
    return figure
