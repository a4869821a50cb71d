"""The best deviation from a pure policy, read from the table of payoffs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from markovgames.algebra.fields import Number
from markovgames.equilibria.results import Deviation, best_deviation
from markovgames.games.game import MarkovGame
from markovgames.games.outcomes import Outcome
from markovgames.games.policies import Policy, named, pure_steps
from markovgames.limiting.views import View, split


def deviation_among(
    game: MarkovGame,
    seats: View,
    index: int,
    replies: Sequence[int],
    payoffs: Mapping[int, list[Number]] | Sequence[list[Number]],
) -> Deviation | None:
    """`replies` has each player's best policy on its line through the policy `index`."""
    pairs = zip(seats.players, replies, strict=True)
    moves = [(player, payoffs[reply][player.agent], reply) for player, reply in pairs]
    steps = pure_steps(game, seats.grid.joints(index))
    return best_deviation(game, steps, payoffs[index], moves, partial(_played, game, seats))


def all_deviations(
    game: MarkovGame, seats: View, payoffs: Sequence[list[Number]]
) -> Iterator[Deviation | None]:
    """The best deviation from every policy, in the table's order."""
    replies = []
    for player in seats.players:
        paid = np.array([row[player.agent] for row in payoffs], object)
        _, count, after = shape = split(seats.grid, player)
        steps = paid.reshape(shape).argmax(axis=1, keepdims=True) - np.arange(count)[:, None]
        replies.append((np.arange(len(payoffs)) + steps.ravel() * after).tolist())
    for index in range(len(payoffs)):
        yield deviation_among(game, seats, index, [reply[index] for reply in replies], payoffs)


def _played(game: MarkovGame, seats: View, index: int) -> tuple[Policy, list[Outcome]]:
    joints = seats.grid.joints(index)
    return named(game, joints), pure_steps(game, joints)
