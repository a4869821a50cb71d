"""What an experiment needs from a learning algorithm."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import ClassVar, TypeAlias

import numpy as np

from markovgames.algebra.array_types import Floats
from markovgames.algebra.numbers import rational
from markovgames.errors import InputError, located
from markovgames.games.game import MarkovGame
from markovgames.games.policies import Strategies
from markovgames.learning.settings import Settings
from markovgames.learning.world import World

Given: TypeAlias = Mapping[str, object]  # the options that the user gave, by name
# A kernel, the memory that it takes as its last argument, and the value estimates in that memory.
Started: TypeAlias = tuple[Callable[..., None], tuple[object, ...], Floats | None]


class Learner(ABC):
    """An algorithm. It holds no state: that of a run is in the memory that `start` returns."""

    name: ClassVar[str]  # as `learn` takes it
    options: ClassVar[tuple[str, ...]]  # the fields of `Settings` that it takes
    sees_opponent: ClassVar[bool] = False  # it learns about pairs of its own and a rival's actions
    restarts_by_discount: ClassVar[bool] = False  # so that its rewards average to a scaled value

    @abstractmethod
    def require_fit(self, game: MarkovGame) -> None:
        """Refuse a game that it cannot learn."""

    def fits(self, game: MarkovGame) -> bool:
        try:
            self.require_fit(game)
        except InputError:
            return False
        return True

    @abstractmethod
    def validated(self, game: MarkovGame, steps: int, given: Given) -> dict[str, float | str]:
        """The value of each of its options."""

    @abstractmethod
    def start(self, game: MarkovGame, world: World, settings: Settings, chances: Floats) -> Started:
        """Begin a run from the probabilities `chances[state, player, action]`."""

    def step_seconds(self, world: World) -> float:
        """Roughly how long Python takes over a step, without the compiler."""
        players, actions = len(world.learns), int(world.shapes.max())
        targets = int(np.diff(world.floats.starts).max())
        return 1e-6 * (players * (5 + 0.7 * actions) + 0.5 * targets)

    @abstractmethod
    def description(self, game: MarkovGame, settings: Settings) -> list[str]:
        """Sentences, without their full stops, that say how it learns."""

    def optimal_strategies(self, game: MarkovGame) -> Strategies | None:
        """The strategies that it should approach, if the theory names any."""
        return None


def unit_option(given: Given, name: str, default: float, zero: bool = True) -> float:
    """An option that lies between 0 and 1. `zero` says whether it may be 0."""
    if name not in given:
        return default
    with located(name):
        value = rational(given[name])
    if not (0 <= value <= 1 and (zero or float(value))):
        raise InputError(f"{name} must lie in {'[' if zero else '('}0, 1], not {given[name]}")
    return float(value)
