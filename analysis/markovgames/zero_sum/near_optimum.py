"""The optimum of an MDP or team game near an end of a parameter's range."""

from __future__ import annotations

from markovgames.errors import InputError
from markovgames.games.game import MarkovGame
from markovgames.games.near_limits import limit_values
from markovgames.games.policies import as_mixture
from markovgames.mdp.policy_iteration import optimum
from markovgames.zero_sum.solution import Solution
from markovgames.zero_sum.stages import Bracket


def optimum_near_limit(game: MarkovGame) -> Solution:
    """The term of lowest order puts formulas in order, so policy iteration runs as it is."""
    if not game.is_team:
        raise InputError(
            f"solve takes only an MDP or team game {game.approach}; leave out --near for the value "
            "as a formula, or use --discount none for the limit of the values per step"
        )
    if game.free_parameters:
        raise InputError(
            f"{game.approach}, solve needs a value for {game.free_parameters[0].name}; give it one "
            "with --set, or use `equilibria` for the conditions under which each policy is optimal"
        )
    actions, values, _, _ = optimum(game.outcomes, 0, game.criterion)
    values = limit_values(game, 0, values)
    return Solution(
        game, "policy iteration", None, Bracket([], as_mixture(game, actions), values, values)
    )
