"""The panels of a phase portrait. Each shows one or two automata, and draws the flow in grey.

Policies are arrays with the axes [state, agent, action], and perhaps further axes before those.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from markovgames import limits
from markovgames.algebra.array_types import Floats
from markovgames.errors import InputError
from markovgames.games.game import MarkovGame
from markovgames.learning.flow.dynamics import Dynamics
from markovgames.learning.flow.equations import Automaton, automata_of
from markovgames.rendering.lettering import (
    wrapped,
)

FLOW_INK = "#8c8c8c"
_CORNERS = np.array([[0.0, 0.0], [1.0, 0.0], [0.5, 0.75**0.5]])
_GRID = 61
_STILL = 1e-12  # a velocity up to this share of the rewards' range is rounding


@dataclass(frozen=True)
class Panel(ABC):
    flow: Dynamics
    automata: Sequence[Automaton]

    @property
    def is_slice(self) -> bool:
        """Whether the picture depends on where the other automata are held."""
        return len(self.automata) < len(automata_of(self.flow.game))

    @abstractmethod
    def place(self, policies: Floats) -> Floats:
        """Where policies are drawn, with the two coordinates on the first axis."""

    @abstractmethod
    def draw(self, axes: Axes, held: Floats) -> None:
        """The flow, the frame and the labels."""

    def holds(self, policies: Floats, held: Floats) -> NDArray[np.bool_]:
        """Which of `policies` lie in the panel, and are not just projected onto it."""
        distances = np.abs(policies - held)
        for state, agent in self.automata:
            distances[:, state, agent] = 0.0
        return np.asarray(distances.max(axis=(1, 2, 3), initial=0.0) < 1e-9)

    def _velocities(self, held: Floats, strategies: Sequence[Floats]) -> list[Floats]:
        """For each automaton, its velocities [action, point] where all play their `strategies`."""
        field = self.flow.floats
        policies = np.repeat(held[..., None], strategies[0].shape[1], axis=-1)
        for (state, agent), played in zip(self.automata, strategies, strict=True):
            policies[state, agent, : len(played)] = played
        batches = np.array_split(policies, -(-policies.shape[-1] // field.batch), axis=-1)
        velocity = np.concatenate(list(map(field.velocity, batches)), axis=-1)
        velocity[np.abs(velocity) <= _STILL * field.spans[:, None, None]] = 0.0
        return [velocity[state, agent] for state, agent in self.automata]

    def _label(self, automaton: Automaton) -> str:
        game, (state, agent) = self.flow.game, automaton
        where = f" in {game.states[state]}" if len(game.states) > 1 else ""
        return wrapped(f"{game.agents[agent]} plays {game.actions[state][agent][0]}{where}", 32)


def _streamlines(axes: Axes, across: Floats, up: Floats, velocity: Floats, density: float) -> None:
    if largest := np.nanmax(np.abs(velocity)):
        u, v = np.ma.masked_invalid(velocity / largest)
        axes.streamplot(
            across, up, u, v, color=FLOW_INK, linewidth=0.6, arrowsize=0.8, density=density
        )


class Square(Panel):
    """Two automata of two actions each."""

    def place(self, policies: Floats) -> Floats:
        return np.array([policies[..., state, agent, 0] for state, agent in self.automata])

    def draw(self, axes: Axes, held: Floats) -> None:
        ticks = np.linspace(0, 1, _GRID)
        strategies = [np.array([x.ravel(), 1 - x.ravel()]) for x in np.meshgrid(ticks, ticks)]
        velocity = np.array([rates[0] for rates in self._velocities(held, strategies)])
        _streamlines(axes, ticks, ticks, velocity.reshape(2, _GRID, _GRID), 0.85)
        axes.plot([0, 1, 1, 0, 0], [0, 0, 1, 1, 0], color="black", linewidth=0.8)
        axes.set(xlim=(-0.05, 1.05), ylim=(-0.05, 1.05), aspect="equal")
        for axis, automaton in zip((axes.xaxis, axes.yaxis), self.automata, strict=True):
            axis.set_ticks([0, 0.5, 1], ["0", "1/2", "1"])
            axis.set_label_text(self._label(automaton))
        axes.spines[:].set_visible(False)


class Line(Panel):
    """One automaton of two actions: its velocity against its probability."""

    def place(self, policies: Floats) -> Floats:
        ((state, agent),) = self.automata
        chances = policies[..., state, agent, 0]
        return np.array([chances, np.zeros_like(chances)])

    def draw(self, axes: Axes, held: Floats) -> None:
        ticks = np.linspace(0, 1, _GRID)
        rates = self._velocities(held, [np.array([ticks, 1 - ticks])])[0][0]
        axes.plot(ticks, rates, color=FLOW_INK)
        axes.plot([0, 1], [0, 0], color="black", linewidth=0.8)
        for chance, rate in zip(ticks[10:-1:10], rates[10:-1:10], strict=True):
            if rate:
                axes.plot(chance, 0, ">" if rate > 0 else "<", color=FLOW_INK, markersize=4)
        axes.set(xlabel=self._label(self.automata[0]), ylabel="velocity", box_aspect=1)


class Simplex(Panel):
    """One automaton of three actions, or the two of a symmetric game when they play alike."""

    def place(self, policies: Floats) -> Floats:
        state, agent = self.automata[0]
        points: Floats = policies[..., state, agent, :3] @ _CORNERS
        return np.moveaxis(points, -1, 0)

    def holds(self, policies: Floats, held: Floats) -> NDArray[np.bool_]:
        first, last = (policies[:, x.state, x.agent] for x in (self.automata[0], self.automata[-1]))
        are_alike: NDArray[np.bool_] = np.abs(first - last).max(axis=1) < 1e-9
        return super().holds(policies, held) & are_alike

    def draw(self, axes: Axes, held: Floats) -> None:
        across, up = np.linspace(0, 1, 3 * _GRID), np.linspace(0, _CORNERS[2, 1], 3 * _GRID)
        points = np.array([*np.meshgrid(across, up), np.ones((len(up), len(across)))])
        strategies = np.linalg.solve([*_CORNERS.T, np.ones(3)], points.reshape(3, -1))
        inside = (strategies >= 0).all(axis=0)
        rates = self._velocities(held, [strategies[:, inside]] * len(self.automata))[0]
        velocity = np.full((2, strategies.shape[1]), np.nan)
        velocity[:, inside] = _CORNERS.T @ rates[:3]
        _streamlines(axes, across, up, velocity.reshape(2, len(up), -1), 1.1)
        self._frame(axes)

    def _frame(self, axes: Axes) -> None:
        game, (state, agent) = self.flow.game, self.automata[0]
        axes.plot(*_CORNERS[[0, 1, 2, 0]].T, color="black", linewidth=0.8)
        for name, corner in zip(game.actions[state][agent], _CORNERS, strict=True):
            offset, side = ((0, 7), "bottom") if corner[1] else ((0, -8), "top")
            axes.annotate(
                wrapped(name, 14, 3),
                corner,
                offset,
                textcoords="offset points",
                ha="center",
                va=side,
            )
        who = game.agents[agent] if len(self.automata) == 1 else "both agents, playing alike"
        where = f" in {game.states[state]}" if len(game.states) > 1 else ""
        axes.set(xlim=(-0.1, 1.1), ylim=(-0.1, 1.0), aspect="equal")
        axes.set_title(wrapped(who + where, 36), size=9)
        axes.set_axis_off()


@dataclass(frozen=True)
class ProjectedSimplex(Simplex):
    """One automaton of three actions whose rivals move too: the shadows of whole trajectories."""

    paths: Floats

    @property
    def is_slice(self) -> bool:
        return False

    def holds(self, policies: Floats, held: Floats) -> NDArray[np.bool_]:
        return np.zeros(len(policies), bool)

    def draw(self, axes: Axes, held: Floats) -> None:
        arrow = {"arrowstyle": "-|>", "color": FLOW_INK, "lw": 0.6, "shrinkA": 0, "shrinkB": 0}
        for path in self.paths:
            points = self.place(path)
            axes.plot(*points, color=FLOW_INK, linewidth=0.6)
            travelled = np.cumsum(np.hypot(*np.diff(points)))
            if travelled[-1] > 0.05:
                at = np.searchsorted(travelled, min(0.15, travelled[-1] / 2))
                axes.annotate("", tuple(points[:, at + 1]), tuple(points[:, at]), arrowprops=arrow)
        self._frame(axes)


def _is_symmetric(game: MarkovGame) -> bool:
    """Whether two agents of three actions who start alike stay alike."""
    if game.shapes.tolist() != [[3, 3]]:
        return False
    (row,) = game.outcomes
    pairs = [(row[3 * a + b], row[3 * b + a]) for a in range(3) for b in range(3)]
    return all(x.reward[0] == y.reward[1] for x, y in pairs)


def _sample_paths(flow: Dynamics) -> Floats:
    """Seeded trajectories, long enough for the typical one to travel some way."""
    field = flow.floats
    starts = field.random_policies(14, seed=0)
    speed = np.median(np.abs(field.velocity(starts)).max(axis=(0, 1, 2)))
    time = 8 / speed if speed > _STILL * field.spans.max() else 0
    return flow.trajectories(np.moveaxis(starts, -1, 0), time, samples=400, tolerance=1e-6)


def panels_of(flow: Dynamics) -> list[Panel]:
    game, automata = flow.game, automata_of(flow.game)
    if not automata or game.shapes.max() > 3:
        raise InputError("a phase portrait needs choices between two or three actions")
    pairs, triples = ([x for x in automata if game.shapes[x] == count] for count in (2, 3))
    if _is_symmetric(game) and flow.runs is None and flow.held is None:
        return [Simplex(flow, automata)]
    by_state = [[x for x in pairs if x.state == state] for state in game.action_states]
    groups = [
        group[first : first + 2]
        for group in ([pairs] if len(pairs) == 2 else by_state)
        for first in range(0, len(group), 2)
    ]
    limits.require_within(len(groups) + len(triples), limits.DRAWN_PANELS, "panels in a portrait")
    panels: list[Panel] = [(Square if len(x) == 2 else Line)(flow, x) for x in groups]
    # Against a rival that is held at a mixed rest point, an automaton would not move at all.
    contested = [x for x in triples if flow.held is None and game.choice_counts[x.state] > 3]
    paths = _sample_paths(flow) if contested and flow.runs is None else np.empty(0)
    panels += [
        ProjectedSimplex(flow, [x], paths) if x in contested else Simplex(flow, [x])
        for x in triples
    ]
    return sorted(panels, key=lambda panel: panel.automata[0])
