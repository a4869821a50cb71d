from fractions import Fraction

import numpy as np
import pytest

import markovgames as mg
from markovgames import limits
from markovgames.zero_sum import bracketing, shapley
from tests import families as games
from tests import reference
from tests.reference import KINDS, plain_game


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_team_optimum_is_best_from_every_state(kind):
    for seed in range(15):
        plain = plain_game(seed, kind, most=24, team=True)
        solution = mg.solve(plain.game())
        states = range(len(plain.shapes))
        for s, value in enumerate(solution.values.values()):
            if plain.discounts:
                assert value == max(plain.values(policy)[0][s] for policy in plain.policies)
                continue
            shares = {
                p: reference.long_run(plain.matrix(p), [t == s for t in states])
                for p in plain.policies
            }
            assert value == max(
                sum(x[t] * plain.rewards[t][p[t]][0] for t in states) for p, x in shares.items()
            )
        earned = mg.evaluate(plain.game(), solution.strategies).values
        assert {state: own[0] for state, own in earned.items()} == solution.values


@pytest.mark.parametrize("discount", [None, "0.95"])
def test_large_mdps_pass_the_checker(discount):
    queue = mg.MarkovGame.from_functions(
        agents=["server"],
        states=range(410),
        actions=[[2, 3]],
        transition=lambda s, play: [
            (min(s + 1, 409), 0.5),
            (max(s - 1, 0), play[0] / 7),
            (s, 0.5 - play[0] / 7),
        ],
        reward=lambda s, play: -s - 50 * play[0],
    )
    for game in games.dense(30, agents=1, actions=3), queue:
        game = game.with_discount(discount)
        assert mg.check(game, mg.certificate(mg.solve(game)))


def test_value_iteration_has_a_true_bound():
    """Its stopping rule fooled another library on this MDP."""
    chances = [[[0.5, 0.5], [0, 1]], [[0.8, 0.2], [0.1, 0.9]]]
    game = mg.MarkovGame.from_mdp([[5, 10], [-1, 2]], chances, 0.99)
    exact = mg.solve(game).values
    assert list(map(float, exact.values())) == pytest.approx(
        [392.29910714285614, 386.16071428571325]
    )
    for tolerance in "1", "1e-9", "1e-30":
        for state, (low, high) in mg.solve(
            game, method="value-iteration", tolerance=tolerance
        ).bounds.items():
            assert low <= exact[state] <= high <= low + Fraction(tolerance)


@pytest.fixture(params=["rationals first", "floats first", "float corrections"])
def route(request, monkeypatch):
    if request.param != "rationals first":
        monkeypatch.setattr(bracketing, "_TINY", 0)
    if request.param == "float corrections":
        monkeypatch.setattr(shapley, "EXACT_NEWTON", 0)


@pytest.mark.parametrize("discount", [None, "0.5", "0.9999"])
@pytest.mark.parametrize("kind", ["dense", "close", "ring", "periodic"])
def test_each_strategy_guarantees_its_bound(kind, discount, route):
    for seed in range(5):
        game = plain_game(seed, kind, 10**4, 2 + seed % 3, 2, zero_sum=True).game(discount=discount)
        solution = mg.solve(game, tolerance="1e-20")
        most, least = (
            mg.best_response(game, solution.strategies, own).values for own in game.agents
        )
        for state, (low, high) in solution.bounds.items():
            assert low <= -least[state] <= most[state] <= high <= low + Fraction("1e-20")
            assert solution.exact == (low == high)


def test_rational_solutions_are_recovered():
    """Where one agent alone moves the state, or they take turns, the values are rational."""
    for seed in range(6):
        rewards, weights = games.dense_arrays(3, actions=3, seed=seed)
        rewards[:, 1] = -rewards[:, 0]
        weights[:] = weights[:, :, :1]
        for discount in None, "0.9":
            game = mg.MarkovGame.from_arrays(rewards, games.fractions(weights), discount=discount)
            solution = mg.solve(game)
            assert solution.exact
            assert mg.exploitability(game, solution.strategies).value == 0
    rewards, weights = games.dense_arrays(60)
    rewards[:, 1] = -rewards[:, 0]
    turns = [(slice(None), slice(1))[:: (-1) ** state] for state in range(60)]
    paid = [own[(slice(None), *turn)] for own, turn in zip(rewards, turns, strict=True)]
    rows = [own[turn] for own, turn in zip(games.fractions(weights), turns, strict=True)]
    assert mg.solve(mg.MarkovGame.from_arrays(paid, rows, discount=0.9)).exact


def test_constant_sum():
    game = mg.MarkovGame.from_arrays(
        [[np.eye(2), 1 - np.eye(2)]], [np.ones((2, 2, 1))], discount=0.5
    )
    assert mg.solve(game).value == 1


def test_exploitability_of_a_lopsided_player():
    found = mg.exploitability(
        mg.load("rock-paper-scissors"), {"play": ["rock", {"rock": 0.5, "paper": 0.5}]}
    )
    assert (found.gains["play"], found.value) == ((1, Fraction(1, 2)), Fraction(3, 2))


def test_a_solver_that_stops_early_says_so(monkeypatch):
    monkeypatch.setattr(limits, "FLOAT_WORK", 0)
    monkeypatch.setattr(limits, "EXACT_WORK", 0)
    with pytest.raises(mg.TooLargeError, match="stopped early"):
        mg.solve(mg.load("big-match", discount=0.9999), method="value-iteration")


def ending_early():
    """The rewards add up to 1, but both agents want the game to go on."""
    return mg.MarkovGame.from_arrays(
        [[[[1], [0]], [[0], [1]]]], [[[[0]], [[1]]]], discount=0.9, shortfall=True
    )


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (
            lambda: mg.load("vrancx-game"),
            r"state 's1', joint action \(0, 0\) pays \(1, 7/10\).*`equilibria`",
        ),
        (lambda: mg.load("big-match", discount=[0.5, 0.6]), "discounts differ"),
        (ending_early, "the chance that the game ends is not the same"),
    ],
)
def test_refusals(game, message):
    with pytest.raises(mg.InputError, match=message):
        mg.solve(game())
