"""Bounds on total rewards, on small games that are forced to take them, against exact values."""

import pickle
import random
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

import markovgames as mg
from markovgames import MarkovGame, limits
from markovgames.algebra.numbers import fraction
from markovgames.games.criteria import loops
from markovgames.games.float_loops import ChoiceGraph
from markovgames.games.resting_arrays import ended_at_rest
from markovgames.mdp.accuracy import Accuracy
from markovgames.mdp.optimum_bounds import bounded_optimum

SIZE = 7


@pytest.fixture(params=["arrays", "entries"])
def forced(request, monkeypatch):
    """Every game gets bounds, with no exact method to fall back on."""
    for name in "EXACT_SECONDS", "FALLBACK_SECONDS", "RATIONAL_ENTRIES":
        monkeypatch.setattr(limits, name, 0)
    if request.param == "arrays":
        monkeypatch.setattr(limits, "ARRAYS_FROM", 1)


def sparse_game(seed, rewards, shape=(2,), discount=1, by_arrival=False):
    """Few successors and many zeros, so that there are loops of all kinds. The last state rests."""
    rng = random.Random(seed)
    chances, paid = np.zeros((SIZE, *shape, SIZE)), np.zeros((SIZE, len(shape), *shape))
    for state, *joint in np.ndindex(SIZE - 1, *shape):
        for chance in rng.choice([[1], [0.5, 0.5], [0.25, 0.75], [0.999, 0.001]]):
            chances[(state, *joint, rng.randrange(SIZE))] += chance
        paid[(state, slice(None), *joint)] = rng.choice(rewards)
    chances[-1, ..., -1] = 1
    if by_arrival:
        arrivals = paid[:, 0].T[..., None] * np.array(rng.choices([0, 1, 1, -1], k=SIZE))
        moves = chances.transpose(1, 0, 2)
        return MarkovGame.from_mdp(arrivals, moves, discount, layout="pymdptoolbox")
    return MarkovGame.from_arrays(paid, chances, discount)


def holds(enclosure, value):
    return fraction(enclosure.low) <= value <= fraction(enclosure.high)


def attempt(job, *arguments, **keywords):
    try:
        return job(*arguments, **keywords)
    except mg.MarkovGamesError as error:
        return error


@pytest.mark.parametrize("by_arrival", [False, True])
def test_bounds_hold_the_optimum_and_are_never_given_where_there_is_none(forced, by_arrival):
    seen = Counter()
    for seed in range(90):
        rewards = [[0, 0, -1, -0.3], [0, 0, 0, 0, 1], [0, -1, -1, 1]][seed % 3]
        game = sparse_game(seed, rewards, by_arrival=by_arrival)
        found, best = attempt(mg.solve, game), attempt(mg.solve, game, exact=True)
        if isinstance(best, Exception):
            assert isinstance(found, Exception)
            seen["refused with a cycle" if "the cycle" in str(found) else "refused"] += 1
        elif isinstance(found, mg.TooLargeError):
            seen["not proved"] += 1
        else:
            earned = mg.evaluate(game, found.strategies, exact=True).values
            assert all(map(holds, found.enclosures, best.values.values()))
            assert all(map(holds, found.enclosures, [value for (value,) in earned.values()]))
            seen["proved"] += 1
    assert seen["proved"] >= 40
    assert seen["refused with a cycle"] >= 5
    assert not seen["not proved"]


def test_the_rounding_bound_holds_where_it_is_all_that_is_left(forced):
    for seed in range(20):
        game = sparse_game(seed, [0, -0.1, -1e6 / 3], (3,))
        if not isinstance(best := attempt(mg.solve, game, exact=True), Exception):
            bounds = bounded_optimum(game, 0, Accuracy.of("1e-60").aim).bounds
            assert all(map(holds, bounds, best.values.values()))


def test_mixed_policies_and_replies_to_them(forced):
    proved = 0
    for seed in range(25):
        game = sparse_game(seed, [0, 0, 0, -1], (2, 2))
        mixes = [{"0": 1}, {"1": 1}, {"0": "1/3", "1": "2/3"}]
        policy = {
            state: random.Random(f"{seed}{state}").choices(mixes, k=2) for state in game.states
        }
        jobs = (mg.evaluate, game, policy), (mg.best_response, game, policy, game.agents[1])
        for job in jobs:
            found, exact = attempt(*job), attempt(*job, exact=True)
            assert type(found) is mg.InputError if isinstance(exact, Exception) else not found.exact
            if not isinstance(exact, Exception):
                is_reply = job[0] is mg.best_response
                values = [value if is_reply else value[0] for value in exact.values.values()]
                assert all(
                    map(holds, found.enclosures if is_reply else found.enclosures[0], values)
                )
                proved += 1
    assert proved >= 30


def test_a_chance_too_small_for_a_float_is_not_taken_for_none(forced):
    game = MarkovGame.from_mdp([[0, 1], [0, 0]], [[[1, 0], [0, 1]], [[0, 1], [0, 1]]], 1)
    rare = Fraction(1, 10**400)
    policy = {"s0": [{"0": 1 - rare, "1": rare}], "s1": ["0"]}
    assert mg.evaluate(game, policy).values["s0"] == (1,)
    game = MarkovGame.from_mdp(
        [[0], [1], [0]], [[[1 - rare, rare, 0]], [[0, 0, 1]], [[0, 0, 1]]], 1
    )
    with pytest.raises(mg.TooLargeError, match="give the game a discount"):
        mg.solve(game)


def test_rewards_that_cancel_get_no_bounds(forced):
    moves = [[[0, 1, 0], [0, 0, 1]], [[1, 0, 0], [0, 0, 1]], [[0, 0, 1], [0, 0, 1]]]
    with pytest.raises(mg.TooLargeError, match="does not lose on average"):
        mg.solve(MarkovGame.from_mdp([[1, 0], [-1, 0], [0, 0]], moves, 1))


def test_frozen_lake(forced):
    lake, steps = "SFFFFHFHFFFHHFFG", [(0, -1), (1, 0), (0, 1), (-1, 0)]
    moves = np.zeros((16, 4, 16))
    for state, action, slip in np.ndindex(16, 4, 3):
        row, column = np.clip(np.add(divmod(state, 4), steps[(action + slip - 1) % 4]), 0, 3)
        moves[state, action, state if lake[state] in "HG" else 4 * row + column] += 1 / 3
    rewards = np.array([[Fraction(round(3 * p), 3) for p in row] for row in moves[..., 15]])
    rewards[15] = 0
    low, high = mg.solve(MarkovGame.from_mdp(rewards, moves, 1)).bounds["s0"]
    assert low < Fraction(14, 17) < high <= low + Fraction(1, 10**9)


def test_ties_with_which_play_could_last_for_ages(forced):
    """Walking to the middle puts off both ends for about 9**30 steps, and loses nothing."""
    size = 62
    moves, rewards = np.zeros((size, 2, size)), np.zeros((size, 2))
    for state in range(1, size - 1):
        moves[state, :, state - 1], moves[state, :, state + 1] = [0.9, 0.1], [0.1, 0.9]
    moves[[0, -1], :, 0], rewards[-1] = 1, 0.75
    game = MarkovGame.from_mdp(rewards, moves, 1)
    found = mg.solve(game, tolerance=1e-9)
    earned = mg.evaluate(game, found.strategies, exact=True).values
    assert all(map(holds, found.enclosures, mg.solve(game, exact=True).values.values()))
    assert all(map(holds, found.enclosures, [value for (value,) in earned.values()]))


def test_a_long_corridor_is_bounded_by_default():
    size = 8_000
    stay = sparse.eye_array(size, format="csr")
    step = 0.3 * stay + 0.7 * stay[np.minimum(np.arange(size) + 1, size - 1)]
    rewards = np.append(-np.ones(size - 1), 0)
    found = mg.solve(MarkovGame.from_mdp(rewards, [stay, step], 1, layout="pymdptoolbox"))
    low, high = found.bounds["s0"]
    assert low < Fraction(10 * (1 - size), 7) < high <= low + Fraction(1, 10**6)


@pytest.mark.parametrize("by_arrival", [False, True])
def test_loops_and_rest_in_arrays_are_those_of_the_exact_outcomes(monkeypatch, by_arrival):
    monkeypatch.setattr(limits, "ARRAYS_FROM", 1)
    for seed in range(40):
        game = sparse_game(seed, [0] * 9 + [1], discount=0.5, by_arrival=by_arrival)
        outcomes, graph = tuple(game.outcomes), ChoiceGraph.of(game.floats)
        allowed = np.random.default_rng(seed).random((SIZE, 2)) < 0.8
        actions = {state: np.flatnonzero(row).tolist() for state, row in enumerate(allowed)}
        expected = loops.repeatable(outcomes, actions)
        found = np.flatnonzero(graph.end_components(allowed.ravel())[0]).tolist()
        assert found == [2 * state + a for state in sorted(expected) for a in expected[state]]
        ended, count = ended_at_rest(game.arrays)
        resting = loops.resting_states(outcomes)
        assert [state for state, row in enumerate(ended) if not row[0].to] == resting
        assert np.flatnonzero(ended.floats.endings[::2]).tolist() == resting
        assert count == len(resting)
        assert pickle.loads(pickle.dumps(ended)) == ended != game.arrays
