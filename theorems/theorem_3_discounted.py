"""Theorem 3 with a discount, where no assumption on the chains is needed.

A pure policy is Markov-perfect (no agent can raise its value in any state by any policy) exactly
when no automaton can raise its agent's mean value.
"""

from hypothesis import given
from hypothesis import strategies as st

import markovgames as mg
from markovgames.strategies import markov_games
from theorems.theorem_3 import equilibria


@given(markov_games(assume="none", min_states=2, max_policies=24), st.data())
def test_markov_perfect_means_stable_against_every_automaton(game, data):
    game = game.with_discount([data.draw(st.sampled_from([0, 0.5, 0.99])) for _ in game.agents])
    perfect = {p for p in mg.limiting_game(game) if mg.exploitability(game, p).value == 0}
    assert perfect == equilibria(game, "automata") == equilibria(game, "agent")
