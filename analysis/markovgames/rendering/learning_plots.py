"""Average rewards and action probabilities while learning, against the exact values."""

from collections.abc import Sequence
from fractions import Fraction

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from markovgames.games.policies import Strategies
from markovgames.learning.results import Learning
from markovgames.rendering import phrases
from markovgames.rendering.cells import Cell
from markovgames.rendering.lettering import (
    PAGE_WIDTH,
    add_key,
    add_title,
    wrapped,
)
from markovgames.rendering.parameter_axes import short_number
from markovgames.rendering.pictures import caption, colour

_LINES, _CURVES = 8, 8


def _dashed(axes: Axes, level: Fraction, ink: str) -> None:
    axes.axhline(float(level), color=ink, linestyle="--", linewidth=0.8)


def _rewards(axes: Axes, result: Learning, agent: int, exact: list[tuple[Fraction, ...]]) -> None:
    for run in result.runs:
        if run.trace is not None:
            rewards = run.trace.average_rewards[:, agent]
            axes.plot(run.trace.steps, rewards, color=colour(0), linewidth=0.8, alpha=0.6)
    levels = list(dict.fromkeys(payoffs[agent] for payoffs in exact))[:_LINES]
    for level in levels:
        _dashed(axes, level, "black")
    labels = list(map(short_number, levels))
    axes.secondary_yaxis("right").set_yticks(list(map(float, levels)), labels)
    owner = "" if result.game.is_team else f" of {result.game.agents[agent]}"
    axes.set_ylabel(wrapped(f"average reward{owner}", 22))


def _probabilities(axes: Axes, result: Learning, optimal: Strategies | None) -> dict[Line2D, str]:
    """Gives the curves with their labels."""
    game, trace = result.game, result.runs[0].trace
    assert trace is not None
    handles = []
    labels: list[str] = []
    for (state, agent), chances in trace.probabilities.items():
        index, whole = game.state_index(state), result.settings.view == "superagent"
        names: Sequence[Cell] = (
            list(game.plays(index)) if whole else game.actions[index][game.agent_index(agent)]
        )
        curves = list(zip(names, chances.T, strict=True))
        if len(curves) == 2:  # either probability gives the other
            del curves[0]
        for name, curve in curves[: _CURVES - len(labels)]:
            ink = colour(len(labels))
            handles += axes.plot(trace.steps, curve, color=ink, linewidth=1.2)
            labels.append(wrapped(f"{agent} plays {caption(name)} in {state}", 90))
            if optimal:
                _dashed(axes, optimal[state][game.agent_index(agent)][str(name)], ink)
    axes.set(xlabel="step", ylabel="probability, first run", ylim=(-0.03, 1.03))
    return dict(zip(handles, labels, strict=True))


def learning_figure(result: Learning) -> Figure:
    game = result.game
    agents = sorted(set(game.payoff_owners))[:4]
    figure = Figure(figsize=(PAGE_WIDTH, 2.3 + 1.45 * len(agents)))
    *panels, last = figure.subplots(len(agents) + 1, sharex=True)
    meaning, exact = result.reference_rewards()
    for axes, agent in zip(panels, agents, strict=True):
        _rewards(axes, result, agent, exact)
    optimal = result.optimal_strategies()
    curves = _probabilities(last, result, optimal)
    dashed = [meaning] if exact else []
    if optimal:
        dashed.append("optimal strategies")
    runs = phrases.counted(sum(run.trace is not None for run in result.runs), "run")
    legend = f"{runs} of {result.learner.name}"
    if dashed:
        legend += f"; dashed: {', and '.join(dashed)}"
    add_title(figure, game.title, legend)
    add_key(figure, list(curves), list(curves.values()))
    return figure
