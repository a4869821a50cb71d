"""A solved game: soccer on its pitch, and any other as values by state."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle

from markovgames.catalog.soccer import MOVES, Position, Soccer, goal_rows
from markovgames.rendering.lettering import PAGE_WIDTH, add_title
from markovgames.rendering.pictures import colour
from markovgames.rendering.value_plots import bars_figure, curves_figure
from markovgames.zero_sum.solution import Solution

# Where the probability of each move stands in its cell, so that no two meet.
_LABEL_SPOTS = {
    (0, 0): (-0.25, 0.13), (1, 0): (0.3, -0.13), (-1, 0): (-0.3, -0.13),
    (0, 1): (0.22, 0.33), (0, -1): (0.22, -0.33),
}  # fmt: skip


def solution_figure(result: Solution) -> Figure:
    game = result.game
    if game.free_parameters:
        return curves_figure(result)
    return _soccer(result, game) if isinstance(game, Soccer) else bars_figure(result)


def _soccer(result: Solution, game: Soccer) -> Figure:
    """A has the ball; B stands at its kick-off cell, or in front of its goal."""
    width, height = game.width, game.height
    goals = goal_rows(height)
    figure = Figure(figsize=(PAGE_WIDTH, 0.2 + 2 * min(0.9, 5.8 / (width + 0.6)) * height))
    for axes, defender in zip(figure.subplots(2), [(1, goals[-1]), (0, goals[0])], strict=True):
        axes.set(xlim=(-0.8, width - 0.2), ylim=(height - 0.45, -0.55), aspect="equal")
        axes.set_axis_off()
        for x in -0.75, width - 0.5:
            axes.add_patch(Rectangle((x, goals[0] - 0.5), 0.25, len(goals), fc="0.8", ec="0.4"))
        axes.add_patch(Circle(defender, 0.28, color=colour(5), zorder=3))
        axes.text(*defender, "B", ha="center", va="center", color="white", weight="bold", size=12)
        for position in game.positions:
            if (position.b, position.ball) == (defender, 0):
                _cell(axes, result, position)
    add_title(
        figure,
        "A has the ball and attacks the left goal.",
        "Each cell shows A's optimal move from there, and the value in its corner.",
    )
    return figure


def _cell(axes: Axes, result: Solution, position: Position) -> None:
    x, y = position.a
    value = result.values[position.name]
    shade = max(0.0, float(value / (max(result.values.values()) or 1)))
    axes.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, fc=(colour(2), 0.5 * shade), ec="0.4"))
    axes.text(
        x - 0.46, y + 0.46, f"{float(value):.2f}", ha="left", va="bottom", size=7, color="0.25"
    )
    for move, exact in result.strategies[position.name][0].items():
        if (chance := float(exact)) < 0.005:
            continue
        dx, dy = (step * (0.15 + 0.25 * chance) for step in MOVES[move])
        if move == "stand":
            axes.add_patch(Circle((x, y), 0.04 + 0.08 * chance, color=colour(0)))
        else:
            axes.arrow(x, y, dx, dy, width=0.025, length_includes_head=True, color=colour(0))
        if chance < 0.995:
            across, down = _LABEL_SPOTS[MOVES[move]]
            axes.text(x + across, y + down, f"{chance:.0%}", ha="center", va="center", size=7)
