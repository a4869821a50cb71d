"""Bounds from floating point, on small games that are forced to take them, against exact values."""

import json
import pickle
from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

import markovgames as mg
from markovgames import MarkovGame, limits
from markovgames.algebra.numbers import fraction
from markovgames.equilibria.bounded_judging import verdict_by_bounds
from markovgames.games import array_validation
from markovgames.games.lazy_results import read_policy
from markovgames.mdp import sparse_rows
from markovgames.mdp.accuracy import Accuracy
from markovgames.mdp.optimum_bounds import bounded_optimum

TOLERANCE = Fraction(1, 10**9)


@pytest.fixture
def forced(monkeypatch):
    """Every game stays in arrays and gets bounds, with no exact method to fall back on."""
    for name in "EXACT_SECONDS", "FALLBACK_SECONDS", "RATIONAL_ENTRIES":
        monkeypatch.setattr(limits, name, 0)
    monkeypatch.setattr(limits, "ARRAYS_FROM", 1)
    monkeypatch.setattr(array_validation, "_FEW_PATTERNS", 1)


def random_game(seed, shape, discount, link=1.0, kind="team", scale=1.0):
    """Six states in two blocks, between which play moves with chances of about `link`."""
    random = np.random.default_rng(seed)
    chances = random.random((6, *shape, 6)) ** 3
    chances[:3, ..., 3:] *= link
    chances[3:, ..., :3] *= link
    chances /= chances.sum(axis=-1, keepdims=True)
    rewards = random.normal(size=(6, len(shape), *shape)) * scale
    if kind != "general":
        rewards[:, -1] = rewards[:, 0] if kind == "team" else -rewards[:, 0]
    if ends := discount is not None and seed % 2 == 1:
        chances[1] *= 0.99
    return MarkovGame.from_arrays(rewards, chances, discount, shortfall=ends)


def holds(enclosure, value):
    return fraction(enclosure.low) <= value <= fraction(enclosure.high)


@pytest.mark.parametrize("link", [1, 1e-4, 1e-13])
@pytest.mark.parametrize("discount", [0, 0.9, 0.999])
def test_the_bounds_of_a_team_hold_its_optimum_and_what_its_policy_earns(forced, discount, link):
    for seed, shape in enumerate([(3,), (2, 2), (1,), (4,)]):
        game = random_game(seed, shape, discount, link)
        found, best = mg.solve(game, tolerance=1e-8), mg.solve(game, exact=True).values
        earned = mg.evaluate(game, found.strategies, exact=True).values
        assert not found.exact
        for index, (state, (low, high)) in enumerate(found.bounds.items()):
            assert holds(found.enclosures[index], best[state])
            assert holds(found.enclosures[index], earned[state][0])
            assert low <= best[state] <= high <= low + 10 * TOLERANCE
            assert found.values[state] in [round(best[state], n) for n in range(7, 11)]
            assert found.arrays.low[index] <= best[state] <= found.arrays.high[index]


@pytest.mark.parametrize("scale", [1e-30, 1, 1e9])
def test_the_rounding_bound_holds_where_it_is_all_that_is_left(forced, scale):
    for seed in range(12):
        game = random_game(seed, (2,), 0.99, 10.0 ** -(seed // 2), scale=scale)
        bounds = bounded_optimum(game, 0, Accuracy.of("1e-60").aim).bounds
        assert all(map(holds, bounds, mg.solve(game, exact=True).values.values()))
        assert bounds.width < Accuracy.of(1e-10 * scale).tolerance


@pytest.mark.parametrize("link", [1, 1e-3])
def test_average_reward(forced, link):
    for seed in range(4):
        game = random_game(seed, (3,), None, link)
        found, best = mg.solve(game), mg.solve(game, exact=True).value
        low, high = found.bounds["s2"]
        assert low <= best <= high <= low + TOLERANCE and abs(found.value - best) < TOLERANCE
    cycle = MarkovGame.from_mdp(np.arange(5), [np.roll(np.eye(5), 1, 1)], layout="pymdptoolbox")
    assert mg.solve(cycle).value == 2


def test_what_floats_cannot_prove_is_refused_or_done_in_rationals(forced, monkeypatch):
    apart = MarkovGame.from_mdp(np.arange(2), [np.eye(2)], layout="pymdptoolbox")
    game, huge = random_game(0, (2,), 0.9), random_game(0, (2,), 0.9, scale=1e300)
    for job, message in [
        (lambda: mg.solve(apart), "depends on the start"),
        (lambda: mg.solve(game, tolerance="1e-30"), "larger tolerance"),
        (lambda: mg.evaluate(huge, np.tile([1, 0], (6, 1, 1))), "beyond floating point"),
    ]:
        with pytest.raises(mg.TooLargeError, match=message):
            job()
    assert mg.solve(random_game(0, (2,), 0.9, scale=1e9)).places < 9
    monkeypatch.setattr(limits, "RATIONAL_ENTRIES", 1000)
    monkeypatch.setattr(limits, "FALLBACK_SECONDS", 60)
    assert mg.solve(apart).values == {"s0": 0, "s1": 1}
    low, high = mg.solve(game, tolerance="1e-30").bounds["s0"]
    assert low <= mg.solve(game, exact=True).values["s0"] <= high < low + Fraction(1, 10**30)


@pytest.mark.parametrize(("discount", "link"), [(0.9, 1), (0.999, 1e-6), (None, 1), (None, 1e-2)])
def test_each_strategy_of_a_zero_sum_game_guarantees_its_bound(forced, discount, link):
    for seed in range(2):
        game = random_game(seed, (2, 3), discount, link, "zero-sum")
        found = mg.solve(game, tolerance=1e-9)
        most, least = (mg.best_response(game, found.strategies, a, exact=True) for a in game.agents)
        assert all(map(holds, found.enclosures, most.values.values()))
        assert all(map(holds, found.enclosures, [-value for value in least.values.values()]))
        assert mg.check(game, mg.certificate(found))


@pytest.mark.parametrize("discount", [[0.9, 0.99], None])
def test_evaluations_responses_and_verdicts(forced, discount):
    game = random_game(1, (2, 3), discount, 1e-2, "general").with_initial("s1")
    policy = np.random.default_rng(0).random((6, 2, 3)) * [[1, 1, 0], [1, 1, 1]]
    policy /= policy.sum(axis=2, keepdims=True)
    policy[4] = policy[2]
    found, exact = mg.evaluate(game, policy), mg.evaluate(game, policy.tolist(), exact=True)
    assert exact.exact and not found.exact and found.strategies == exact.strategies
    for state, values in exact.values.items():
        for value, (low, high) in zip(values, found.bounds[state], strict=True):
            assert low <= value <= high <= low + TOLERANCE
    assert np.allclose(*(np.array(x.payoffs, float) for x in (found, exact)), 0, 1e-9)
    gains, exact_gains = (
        mg.exploitability(game, policy),
        mg.exploitability(game, policy, exact=True),
    )
    assert gains.bounds[0] <= exact_gains.value <= gains.bounds[1] <= gains.bounds[0] + TOLERANCE
    for reply, exact_reply in zip(gains.responses, exact_gains.responses, strict=True):
        assert all(map(holds, reply.enclosures, exact_reply.values.values()))
        assert mg.best_response(game, policy, reply.agent).actions == exact_reply.actions
    for result in found, gains, gains.responses[0]:
        assert json.loads(mg.render(result, "json"))["exact"] is False
        assert str(pickle.loads(pickle.dumps(result))) == str(result)
    mixture = read_policy(game, policy)
    for from_start in False, True:
        by_state = [exact_gains.gains["s1"]] if from_start else exact_gains.gains.values()
        regret = max(map(max, by_state))
        for change in -TOLERANCE / 100, TOLERANCE / 100:
            verdict = verdict_by_bounds(game, mixture, regret + change, from_start)
            assert verdict.is_equilibrium == (change > 0) and holds(verdict.enclosure, regret)
        with pytest.raises(mg.TooLargeError, match="too close to the tolerance"):
            verdict_by_bounds(game, mixture, regret, from_start)


def test_a_game_from_a_file_that_shares_outcomes(forced):
    game = mg.load("prisoners-dilemma").substitute(T=5, R=3, P=1, S=0, d=0.9).with_memory(1)
    policy = "CC=C,C; CD=D,C; DC=C,D; DD=D,D"
    exact = mg.exploitability(game, policy, exact=True)
    assert holds(mg.exploitability(game, policy).enclosure, exact.value)


def walk(size, discount=0.99):
    """A lazy walk on a line, in either direction, with rewards that vary by state."""
    steps = [
        sparse.diags_array([p, 0.2, 0.8 - p], offsets=[-1, 0, 1], shape=(size, size)).tolil()
        for p in (0.1, 0.7)
    ]
    for matrix, p in zip(steps, (0.1, 0.7), strict=True):
        matrix[0, 0], matrix[-1, -1] = 0.2 + p, 1 - p
    rewards = np.random.default_rng(0).random((size, 2))
    return rewards, steps, MarkovGame.from_mdp(rewards, steps, discount, layout="pymdptoolbox")


def test_the_choice_depends_on_size_and_the_result_not_on_the_cores(monkeypatch):
    assert mg.solve(walk(60)[2]).exact
    rewards, steps, game = walk(20_000)
    found = mg.solve(game)
    values = found.arrays.values
    best = (rewards + 0.99 * np.stack([matrix @ values for matrix in steps], axis=1)).max(axis=1)
    assert not found.exact and np.abs(best - values).max() < 1e-11
    assert mg.evaluate(game, found.strategies).bounds["s7"][0][1] >= found.bounds["s7"][0]
    assert len(game.arrays.made) < 20
    monkeypatch.setattr(sparse_rows, "_ENTRIES_PER_THREAD", 1000)
    monkeypatch.setattr(sparse_rows, "cores", lambda: 3)
    assert all(map(np.array_equal, mg.solve(game).arrays, found.arrays))


def test_a_large_solution_prints_pickles_and_can_be_certified(forced):
    game = random_game(3, (2, 2), 0.9).with_initial("s0")
    found = pickle.loads(pickle.dumps(mg.solve(game)))
    assert mg.check(game, mg.certificate(found))
    exact = mg.solve(game, exact=True).value
    shown = json.loads(mg.render(found, "json"))["value"]
    assert Fraction(shown) == round(exact, len(shown.partition(".")[2])) == found.value


def test_judging_a_large_game_within_a_tolerance(forced):
    game = random_game(2, (2, 2), 0.9, kind="general")
    policy = np.full((6, 2, 2), 0.5)
    regret = max(map(max, mg.exploitability(game, policy, exact=True).gains.values()))
    for change, word in (-TOLERANCE, "No"), (TOLERANCE, "Yes"):
        verdict = mg.judge(game, policy, tolerance=regret + change)
        assert verdict.bounds[0] <= regret <= verdict.bounds[1]
        assert str(verdict).startswith(word)
    with pytest.raises(mg.InputError, match="only an exact result"):
        mg.certificate(verdict)
