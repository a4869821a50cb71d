"""What Theorem 3 needs: irreducibility, and not aperiodicity."""

from hypothesis import given

import markovgames as mg
from markovgames.strategies import markov_games
from theorems.theorem_3 import equilibria, views_agree


def test_one_recurrent_class_is_not_enough():
    game = mg.theorem3(2000, assume="unichain").counterexample
    assert len(list(mg.stationary_distributions(game))) == game.policy_count  # one class each
    assert equilibria(game, "agent") < equilibria(game, "automata")
    assert not mg.ergodicity(game).irreducible


@given(markov_games(assume="irreducible", min_states=2, max_policies=600))
def test_irreducibility_is_enough(game):
    assert views_agree(game)


def test_even_where_every_game_is_periodic():
    games = (mg.random_game(seed, assume="irreducible", min_states=2) for seed in range(400))
    periodic = [game for game in games if not mg.ergodicity(game).aperiodic]
    assert len(periodic) >= 50
    assert all(map(views_agree, periodic))
