"""Proven bounds on the most that one agent can get in a large game, under any criterion."""

from __future__ import annotations

from flint import fmpq

from markovgames.algebra.array_types import Floats, Integers
from markovgames.games.criteria.selection import is_total
from markovgames.games.game import MarkovGame
from markovgames.mdp.float_bounds import Choices, Proof, advantages_of
from markovgames.mdp.float_iteration import near_optimum
from markovgames.mdp.sparse_rows import mixed_rows


def bounded_optimum(
    game: MarkovGame, agent: int, aim: fmpq, choices: Choices | None = None
) -> Proof[Integers]:
    """Bounds on the most that `agent` can get, and the choices that secure the lower ones."""
    options = choices or Choices(game.floats.first)
    if is_total(game.discounts):
        from markovgames.mdp.total_bounds import bounded_total

        return bounded_total(game, agent, aim, options)
    with advantages_of(game, agent) as advantages:
        rows, weights = advantages.rows, options.weights
        if weights is not None:
            rows = mixed_rows(weights, rows.matrix(len(game.states)))

        def propose(goal: float) -> Floats:
            rewards = advantages.values if weights is None else weights @ advantages.values
            return near_optimum(options.first, rows, rewards, advantages.evaluator, goal)

        return advantages.narrowed(
            aim, propose, lambda: advantages.proof(*advantages.best(options))
        )
