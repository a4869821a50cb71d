"""Lemma 1 of Wheeler and Narendra: the control of an ergodic chain is asymptotically an
identical-payoff game between one automaton a state.

Exactly: every equilibrium of that game is optimal, which is the heart of Theorem 2.
By simulation: a fixed policy's reward over time, which is what Equation 6 measures, is its payoff
in that game. Each comparison allows 8 standard errors of 10 batch means, so a true one fails with
probability 2e-5, by Student's t.
"""

from hypothesis import given

import markovgames as mg
from markovgames.strategies import markov_games


@given(markov_games(kind="team", min_states=2, max_policies=600))
def test_the_identical_payoff_game_has_only_optimal_equilibria(game):
    table = mg.limiting_game(game, "superagent")
    assert {item.payoffs for item in table.equilibria()} == {max(table.values())}


def test_reward_over_time_tends_to_the_payoff():
    game = mg.load("taxicab")
    for policy, (payoff,) in mg.limiting_game(game).items():
        (run,) = mg.learn(game, "automata", start=policy, runs=1, steps=400_000).runs
        assert run.policy == policy
        assert abs(run.average_rewards[0] - payoff) < 8 * run.standard_errors[0] < 0.3
