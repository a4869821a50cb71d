"""Q-learning, in which an agent ignores the actions of the others."""

from typing import Any, ClassVar

import numpy as np

from markovgames import limits
from markovgames.algebra.array_types import Floats
from markovgames.algebra.numbers import rational
from markovgames.errors import InputError, located, quoted, require_at_least
from markovgames.games.game import MarkovGame
from markovgames.learning.kernels import run_q
from markovgames.learning.learners.learner import Given, Learner, Started, unit_option
from markovgames.learning.settings import Settings
from markovgames.learning.world import World

DEFAULT_DISCOUNT = 0.9  # in a game that has none
_FASTEST_DECAY = 1000  # exp(-1000) is 0 in floating point, so a larger one acts the same


def discounts_of(game: MarkovGame) -> Floats:
    return np.array(game.discount or [DEFAULT_DISCOUNT] * len(game.agents), float)


def schedule_of(settings: Settings) -> tuple[float | None, ...]:
    """The rate and the chance of exploring, each with its decay, as a kernel takes them."""
    return settings.rate, settings.decay, settings.explore, settings.explore_decay


def first_q_values(game: MarkovGame, world: World, settings: Settings, chances: Floats) -> Floats:
    """By state, player and action; minus infinity where a state has fewer actions.

    A learner that starts uniformly has its `chances` narrowed to the best of these actions.
    """
    q: Floats
    if world.uniform_rewards is None:
        q = np.full(chances.shape, settings.initial_q, float)
    else:
        q = world.uniform_rewards / (1 - discounts_of(game)[: len(world.learns), None])
    q[np.arange(q.shape[2]) >= world.shapes[:, :, None]] = -np.inf
    if settings.start == "uniform":
        is_best = (q == q.max(axis=2, keepdims=True))[:, world.learns]
        chances[:, world.learns] = is_best / is_best.sum(axis=2, keepdims=True)
    return q


def _explore_decay(given: Given, explore: float) -> float:
    with located("explore_decay"):
        value = rational(given.get("explore_decay", 0))
    if value < 0:
        raise InputError(f"explore_decay must be at least 0, not {given['explore_decay']}")
    if value and not explore:
        raise InputError("explore_decay has no effect when explore is 0")
    return float(min(value, rational(_FASTEST_DECAY)))


def _initial_q(game: MarkovGame, given: object) -> float | str:
    if isinstance(given, str) and given.strip().casefold() == "uniform":
        if discounts_of(game).max() >= 1:
            raise InputError(
                "initial_q 'uniform' divides by 1 - discount, so it needs a discount below 1; "
                "give a number instead"
            )
        return "uniform"
    try:
        value = rational(given)
    except InputError:
        raise InputError(f"initial_q must be a number or 'uniform', not {quoted(given)}") from None
    if abs(value) >= limits.SIMULATED_REWARD:
        raise InputError("an initial_q beyond 1e100 cannot be simulated")
    return float(value)


def _stop_after(given: Any, steps: int) -> int:
    require_at_least(1, stop_after=given)
    if given > steps:
        raise InputError(
            f"stop_after is {given:,}, but a run takes at most {steps:,} steps; raise steps"
        )
    return int(given)


class QLearning(Learner):
    name, title = "q", "Q-learning"
    options: ClassVar[tuple[str, ...]]
    options = ("rate", "explore", "decay", "explore_decay", "initial_q", "stop_after")

    def require_fit(self, game: MarkovGame) -> None:
        """It can learn in any game."""

    def validated(self, game: MarkovGame, steps: int, given: Given) -> dict[str, float | str]:
        """As in Littman, the rate falls to a hundredth by the end of the run."""
        explore = unit_option(given, "explore", 0.2)
        chosen: dict[str, float | str] = {
            "rate": unit_option(given, "rate", 1.0, zero=False),
            "explore": explore,
            "decay": unit_option(given, "decay", 0.01 ** (1 / steps), zero=False),
            "explore_decay": _explore_decay(given, explore),
            "initial_q": _initial_q(game, given.get("initial_q", 1)),
        }
        if "stop_after" in given:
            chosen["stop_after"] = _stop_after(given["stop_after"], steps)
        return chosen

    def start(self, game: MarkovGame, world: World, settings: Settings, chances: Floats) -> Started:
        q = first_q_values(game, world, settings, chances)
        values = q.max(axis=2)
        ranking = q.argmax(axis=2), values.copy(), np.zeros(len(q), bool)
        stop_after = settings.stop_after or limits.STEPS
        by_agent = tuple(world.learns.tolist()), tuple(discounts_of(game).tolist())
        return run_q, (q, values, *by_agent, schedule_of(settings), *ranking, stop_after), values

    def description(self, game: MarkovGame, settings: Settings) -> list[str]:
        rate = f"rate {settings.rate:g}"
        if settings.decay != 1:
            rate += f" decaying by {settings.decay:.8g} a step"
        exploration = f"exploration {settings.explore:g}"
        if settings.explore_decay:
            exploration += f" times exp(-{settings.explore_decay:g} t)"
        told = [f"{self.title}, {rate}, {exploration}"]
        if settings.initial_q == "uniform":
            told.append("The first Q-values are those of play against uniform rivals")
        elif settings.initial_q != 1:
            told.append(f"Every Q-value starts at {settings.initial_q:g}")
        if settings.stop_after:
            told.append(
                f"A run stops once the greedy policy has not changed for {settings.stop_after:,} "
                f"step{'' if settings.stop_after == 1 else 's'}"
            )
        if game.criterion.has_gain:
            told.append(f"The game has no discount, so the learners use {DEFAULT_DISCOUNT}")
            told.append("They are judged by average reward")
        return told
