"""One trajectory of a flow against time, and the shares of its basins."""

from matplotlib.figure import Figure

from markovgames.learning.flow.results import Basins, Trajectory
from markovgames.rendering import flow_phrases
from markovgames.rendering.lettering import (
    PAGE_WIDTH,
    SMALL,
    add_key,
    add_title,
    text_size,
    wrapped,
)
from markovgames.rendering.pictures import COLOURS, colour

_STYLES = ("-", "--", ":")
_BARS = 20


def trajectory_figure(result: Trajectory) -> Figure:
    game = result.game
    curves = [
        (choice, label)
        for choice, label in flow_phrases.choices(game).items()
        if choice[2] == 0 or game.shapes[choice[:2]] > 2  # of two, either gives the other
    ]
    shown = curves[: len(COLOURS)]
    figure = Figure(figsize=(PAGE_WIDTH, 2.8))
    axes = figure.subplots()
    handles = []
    for index, ((state, agent, action), _) in enumerate(shown):
        chances = result.probabilities[:, state, agent, action]
        style = _STYLES[agent % len(_STYLES)]  # agents often move alike
        handles += axes.plot(result.times, chances, style, color=colour(index), linewidth=1.3)
    axes.set(xlabel="time", ylabel="probability", ylim=(-0.03, 1.03))
    add_title(figure, game.title)
    note = f"The first {len(shown)} of {len(curves):,}" if len(shown) < len(curves) else ""
    add_key(figure, handles, [wrapped(label, 90) for _, label in shown], note)
    return figure


def basins_figure(result: Basins) -> Figure:
    shown = result[:_BARS]
    labels = [wrapped(f"{x.ending}, {x.policy}" if x.policy else x.ending, 48) for x in shown]
    pitch = 0.14 + max(text_size(label)[1] for label in labels)
    figure = Figure(figsize=(PAGE_WIDTH, 0.9 + pitch * len(shown)))
    axes = figure.subplots()
    errors = [[max(x.share - x.low, 0) for x in shown], [max(x.high - x.share, 0) for x in shown]]
    axes.barh(range(len(shown)), [x.share for x in shown], 0.6, xerr=errors, color=colour(4))
    axes.set_yticks(range(len(shown)), labels, size=SMALL)
    axes.invert_yaxis()
    meaning = f"share of {result.starts:,} random starts,\nwith 95% intervals"
    if len(shown) < len(result):
        meaning += f"\n(the largest {len(shown)} of {len(result):,})"
    axes.set(xlabel=meaning, xlim=(0, 1))
    add_title(figure, result.game.title)
    return figure
