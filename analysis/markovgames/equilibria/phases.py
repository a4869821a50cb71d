"""The equilibria at each point of a grid over two parameters."""

from concurrent.futures import Executor
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial

from markovgames.equilibria.choice import pure_equilibria
from markovgames.equilibria.regions import require_parameters
from markovgames.execution.progress import track
from markovgames.execution.spreading import or_local, spread
from markovgames.limiting.views import view_of
from markovgames.model import limits
from markovgames.model.display import Displayed
from markovgames.model.errors import InputError, SeveralClassesError, require_at_least
from markovgames.model.game import MarkovGame
from markovgames.model.policies import Policy
from markovgames.model.rational_functions import Parameter

Phase = tuple[Policy, ...] | None  # None where the game is not defined
_MOST_POINTS = 1000  # along each side


@dataclass(frozen=True)
class PhaseDiagram(Displayed):
    """`phases[cells[i][j]]` are the equilibria at exactly (x[j], y[i]).

    It is a grid: nothing is claimed about the values between its points.
    """

    game: MarkovGame = field(repr=False)
    view: str
    x: tuple[Fraction, ...]
    y: tuple[Fraction, ...]
    cells: tuple[tuple[int, ...], ...]
    phases: tuple[Phase, ...]


def _points(parameter: Parameter, count: int) -> tuple[Fraction, ...]:
    low, high = parameter.low, parameter.high
    if low is None or high is None:
        raise InputError(f"a grid needs a range with both ends for {parameter.name}")
    return tuple(low + (high - low) * Fraction(2 * i + 1, 2 * count) for i in range(count))


def _line(game: MarkovGame, view: str, across: tuple[Fraction, ...], y: Fraction) -> list[Phase]:
    first, second = (parameter.name for parameter in game.parameters)

    def phase(x: Fraction) -> Phase:
        try:
            numeric = game.substitute({first: x, second: y})
        except InputError:
            return None
        try:
            return tuple(item.policy for item in pure_equilibria(numeric, view))
        except SeveralClassesError:
            return None

    return list(map(phase, across))


def phase_diagram(
    game: MarkovGame, view: str = "agent", *, grid: int = 40, executor: Executor | None = None
) -> PhaseDiagram:
    """The exact equilibria at the centres of `grid` by `grid` cells over two parameters."""
    require_parameters(game, 2, "a phase diagram needs exactly two free parameters")
    require_at_least(2, grid=grid)
    limits.require_within(grid, _MOST_POINTS, "grid points along a side")
    view_of(game, view)
    x, y = (_points(parameter, grid) for parameter in game.parameters)
    numbers: dict[Phase, int] = {}
    with or_local(executor) as pool:
        lines = track(spread(partial(_line, game, view, x), y, pool), "Grid lines", grid)
        cells = tuple(
            tuple(numbers.setdefault(own, len(numbers)) for own in line) for line in lines
        )
    return PhaseDiagram(game, view, x, y, cells, tuple(numbers))
