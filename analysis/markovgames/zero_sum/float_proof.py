"""Proven bounds on the value of a large zero-sum game, in floating point."""

from __future__ import annotations

from functools import partial

import numpy as np
from flint import fmpq

from markovgames.algebra.array_types import Integers
from markovgames.games.array_policies import DecimalMixture
from markovgames.games.game import MarkovGame
from markovgames.mdp.float_bounds import Choices, Proof, advantages_of
from markovgames.zero_sum.large_iteration import LargeOperator, proposal


def _proof(operator: LargeOperator) -> Proof[DecimalMixture]:
    """Each agent's strategies of the stage games, against every reply of the other."""
    advantages = operator.advantages
    with np.errstate(all="ignore"):
        operator.at(np.zeros(operator.size))
        mixture = DecimalMixture.near(operator.shapes, operator.strategies)
    _, most, _ = advantages.best(Choices(*mixture.weights(0)))
    _, conceded, _ = advantages.best(Choices(*mixture.weights(1)), sign=-1)
    return advantages.proof(-conceded, most, mixture)


def bounded_value(game: MarkovGame, aim: fmpq, newton: bool = True) -> Proof[DecimalMixture]:
    """Bounds on the first agent's value, and strategies that guarantee them."""
    with advantages_of(game, 0) as advantages:
        operator = LargeOperator(advantages, game.shapes)
        propose = partial(proposal, operator, newton)
        return advantages.narrowed(aim, propose, partial(_proof, operator))


def optimum_by_plain_steps(game: MarkovGame, aim: fmpq) -> Proof[Integers]:
    """Bounds on a team's optimum by value iteration, and the joint actions that secure them."""
    with advantages_of(game, 0) as advantages:
        counts, choices = np.diff(advantages.first), Choices(advantages.first)
        operator = LargeOperator(advantages, np.stack([counts, np.ones_like(counts)], axis=1))
        propose = partial(proposal, operator, False)
        return advantages.narrowed(
            aim, propose, lambda: advantages.proof(*advantages.best(choices))
        )
