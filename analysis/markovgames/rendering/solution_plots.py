"""A solved game: soccer on its pitch, and any other as values by state."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle

from markovgames.catalog.soccer import MOVES, Position, Soccer, goal_rows
from markovgames.rendering.pictures import caption, colour
from markovgames.zero_sum.solution import Solution

_NAMED_STATES = 40


def solution_figure(result: Solution) -> Figure:
    game = result.game
    game.require_numeric("a picture of the values")
    if isinstance(game, Soccer):
        return _soccer(result, game)
    figure = Figure(figsize=(6.5, 3.5))
    axes = figure.subplots()
    axes.bar(range(len(game.states)), list(map(float, result.values.values())), color=colour(0))
    if len(game.states) <= _NAMED_STATES:
        names = [caption(name, 20) for name in game.states]
        axes.set_xticks(range(len(names)), names, rotation=45, ha="right")
    quantity = caption(f"value for {game.agents[0]}")
    axes.set(title=caption(game.title), xlabel="state", ylabel=quantity)
    return figure


def _soccer(result: Solution, game: Soccer) -> Figure:
    """A has the ball; B stands at its kick-off cell, or in front of its goal."""
    width, height = game.width, game.height
    goals = goal_rows(height)
    figure = Figure(figsize=(10, 1 + 5 * height / (width + 1)))
    for axes, defender in zip(figure.subplots(1, 2), [(1, goals[-1]), (0, goals[0])], strict=True):
        axes.set(xlim=(-0.8, width - 0.2), ylim=(height - 0.45, -0.55), aspect="equal")
        axes.set_axis_off()
        for x in -0.75, width - 0.5:
            axes.add_patch(Rectangle((x, goals[0] - 0.5), 0.25, len(goals), fc="0.8", ec="0.4"))
        axes.add_patch(Circle(defender, 0.28, color=colour(5), zorder=3))
        axes.text(*defender, "B", ha="center", va="center", color="white", weight="bold", size=12)
        for position in game.positions:
            if (position.b, position.ball) == (defender, 0):
                _cell(axes, result, position)
    figure.suptitle(
        "A has the ball and attacks the left goal. "
        "Each cell shows A's optimal move from there, and the value."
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
            aside = 0.14 if dx > 0 else -0.14  # the label stands beside its arrow
            spot = (x + (dx or 0.2), y + (dy or aside))
            axes.text(*spot, f"{chance:.0%}", ha="center", va="center", size=7)
