"""Theorem 3 for every value of a parameter at once: the two views have the same regions."""

import random

import pytest
import sympy

import markovgames as mg


def same_regions(game, **options):
    agent, automata = (
        mg.regions(game, view, method="table", **options) for view in ("agent", "automata")
    )
    assert list(agent) == list(automata)
    return len(agent)


@pytest.mark.parametrize("name", ["vrancx-parametric", "two-state-dilemma-parametric"])
def test_bundled_games(name):
    assert same_regions(mg.load(name)) > 1


def test_random_games_whose_transitions_and_rewards_vary():
    p, rng, regions = sympy.Symbol("p"), random.Random(0), 0
    for _ in range(20):
        game = mg.MarkovGame.from_functions(
            agents=["a", "b"],
            states=range(3),
            actions=[[0, 1], [0, 1]],
            transition=lambda state, _: [
                ((state + 1) % 3, (x := rng.choice([p, 1 - p, p**2]))),
                (rng.randrange(3), 1 - x),
            ],
            reward=lambda *_: [rng.randint(0, 9) + rng.choice([0, 3 * p]) for _ in "ab"],
            parameters={p: (0, 1)},
        )
        regions += same_regions(game)
    assert regions > 60


def test_over_the_discount():
    games = [
        mg.random_game(seed, assume="none", min_states=2, max_policies=64) for seed in range(30)
    ]
    assert sum(same_regions(game, over_discount=True) for game in games) > 45
