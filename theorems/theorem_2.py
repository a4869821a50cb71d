"""Theorem 2 of Wheeler and Narendra: with one automaton in each action state of a chain that is
ergodic under every policy, scheme T1 is globally epsilon-optimal.

So a small rate gives a nearly optimal policy from any start, and a large one does not. Tested with
fading averages; corollary_1.py shows why. evidence.py states the error rate.
"""

import markovgames as mg
from theorems.evidence import shows_more_than

EPSILON = 2  # rewards run from 0 to 99


def nearly_optimal(rate):
    for seed in range(120):
        game = mg.random_game(seed, agents=1, states=3, actions=2, ties=False)
        (run,) = mg.learn(
            game, "automata", rate=rate, runs=1, steps=300_000, start="random", seed=seed
        ).runs
        yield mg.solve(game).value - run.payoffs[0] < EPSILON


def test_a_small_rate_is_nearly_optimal():
    assert shows_more_than(0.8, nearly_optimal(0.002))


def test_a_large_rate_is_not():
    assert shows_more_than(0.3, (not near for near in nearly_optimal(0.5)))
