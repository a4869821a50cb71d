"""Littman's minimax-Q: Q-learning in which a state is worth the value of its matrix of Q-values."""

import numpy as np

from markovgames.algebra.array_types import Floats
from markovgames.games.competition import require_constant_sum
from markovgames.games.game import MarkovGame
from markovgames.games.policies import Strategies
from markovgames.learning.kernels import run_minimax_q
from markovgames.learning.learners.learner import Started
from markovgames.learning.learners.q_learning import (
    DEFAULT_DISCOUNT,
    QLearning,
    discounts_of,
    first_q_values,
    schedule_of,
)
from markovgames.learning.settings import Settings
from markovgames.learning.world import World
from markovgames.normal_form.simplex_kernel import minimax_seconds


class MinimaxQ(QLearning):
    name, title = "minimax-q", "Minimax-Q"
    # It takes no `stop_after`, because a mixed strategy changes with every update.
    options = ("rate", "explore", "decay", "explore_decay", "initial_q")
    sees_opponent = True

    def require_fit(self, game: MarkovGame) -> None:
        require_constant_sum(game, "minimax-Q")

    def start(self, game: MarkovGame, world: World, settings: Settings, chances: Floats) -> Started:
        by_action = first_q_values(game, world, settings, chances)
        q = np.repeat(by_action[..., None], chances.shape[2], axis=3)
        values = by_action.max(axis=2)
        return run_minimax_q, (q, values, discounts_of(game), schedule_of(settings)), values

    def step_seconds(self, world: World) -> float:
        solving = minimax_seconds(*world.shapes.max(axis=0).tolist())
        return super().step_seconds(world) + int(world.learns.sum()) * solving

    def optimal_strategies(self, game: MarkovGame) -> Strategies:
        from markovgames.zero_sum.solving import solve

        learned = game.with_discount(DEFAULT_DISCOUNT) if game.criterion.has_gain else game
        return solve(learned).strategies
