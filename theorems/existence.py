"""A team game always has a pure equilibrium; an ergodic game may have none (section 2)."""

from hypothesis import given

import markovgames as mg
from markovgames.strategies import markov_games


@given(markov_games(kind="team", assume="none", max_policies=600))
def test_a_team_game_has_an_optimal_pure_equilibrium(game):
    table = mg.limiting_game(game)
    assert max(table.values()) in [item.payoffs for item in table.equilibria()]


def test_an_ergodic_game_may_have_none():
    game = mg.find_counterexample(
        lambda game: mg.limiting_game(game).equilibria(), min_states=2
    ).counterexample
    assert mg.ergodicity(game).ergodic
    assert not any(mg.judge(game, policy).is_equilibrium for policy in mg.limiting_game(game))
