"""The iteration for large games: its bounds against references, and how much work it takes."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

import markovgames as mg
from markovgames import limits
from markovgames.algebra.numbers import fraction
from markovgames.mdp import sparse_rows
from markovgames.zero_sum import bracketing, large_iteration, shapley


@pytest.fixture
def forced(monkeypatch):
    """Every game gets bounds from floating point, with no exact method to fall back on."""
    for name in "EXACT_SECONDS", "FALLBACK_SECONDS", "RATIONAL_ENTRIES":
        monkeypatch.setattr(limits, name, 0)
    monkeypatch.setattr(limits, "ARRAYS_FROM", 1)


def calls_to(monkeypatch, owner, name):
    """A list that grows by one with each call of a method."""
    calls, method = [], getattr(owner, name)

    def counted(*arguments):
        calls.append(name)
        return method(*arguments)

    monkeypatch.setattr(owner, name, counted)
    return calls


def game_of(paid, targets, chances, discount):
    rows = np.repeat(np.arange(paid.size), targets.shape[-1])
    entries = np.broadcast_to(chances, targets.shape).ravel(), (rows, targets.ravel())
    matrix = sparse.csr_array(entries, (paid.size, len(paid)))
    return mg.MarkovGame.from_arrays(np.stack([paid, -paid], axis=1), matrix, discount)


def grid(side):
    """The joint action picks a direction, which may slip."""
    row, column = np.divmod(np.arange(side * side), side)
    moved = [
        np.clip(row + down, 0, side - 1) * side + np.clip(column + right, 0, side - 1)
        for down, right in [(-1, 0), (0, 1), (1, 0), (0, -1)]
    ]
    targets = np.stack(moved, axis=1)[:, (np.arange(4).reshape(2, 2, 1) + np.array([0, 1, 3])) % 4]
    return np.random.default_rng(0).random(targets.shape[:3]), targets, np.array([0.8, 0.1, 0.1])


def line(seed, size):
    """Short jumps along a line, with traps that make plain Newton steps cycle."""
    random = np.random.default_rng(seed)
    shape = size, *random.integers(2, 4, 2), random.integers(1, 4)
    targets = np.clip(np.arange(size).reshape(-1, 1, 1, 1) + random.integers(-2, 3, shape), 0, None)
    weights = random.integers(1, 10, shape) ** 3
    paid = random.integers(-9, 10, shape[:3]) / 10
    return paid, np.minimum(targets, size - 1), weights / weights.sum(axis=3, keepdims=True)


def value_of_two_by_two(games):
    """The first agent's best guarantee among both pure strategies and the equalising one."""
    a, b, c, d = games.reshape(-1, 4).T
    mixes = [0, 1, np.clip((d - c) / (a - b - c + d), 0, 1)]
    return np.max([np.minimum(p * a + (1 - p) * c, p * b + (1 - p) * d) for p in mixes], axis=0)


def assert_guaranteed(game, found):
    most, least = (mg.best_response(game, found.strategies, a, exact=True) for a in game.agents)
    for state, bounds in zip(game.states, found.enclosures, strict=True):
        low, high = fraction(bounds.low), fraction(bounds.high)
        assert low <= -least.values[state] <= most.values[state] <= high


def test_a_slowly_mixing_grid_takes_few_steps_on_any_number_of_cores(monkeypatch):
    monkeypatch.setattr(large_iteration, "_BLOCKS_FROM", 1000)
    steps = calls_to(monkeypatch, large_iteration.LargeOperator, "chain")
    paid, targets, chances = grid(60)
    game = game_of(paid, targets, chances, 0.999)
    found = mg.solve(game, tolerance=1e-9).arrays
    assert 0 < len(steps) < 60
    image = value_of_two_by_two(paid + 0.999 * found.values[targets] @ chances)
    assert np.abs(image - found.values).max() < 1e-11
    monkeypatch.setattr(sparse_rows, "_ENTRIES_PER_THREAD", 1000)
    monkeypatch.setattr(sparse_rows, "cores", lambda: 3)
    assert all(map(np.array_equal, mg.solve(game, tolerance=1e-9).arrays, found))


def test_newton_steps_do_not_cycle(forced, monkeypatch):
    steps = calls_to(monkeypatch, large_iteration.LargeOperator, "chain")
    for seed in range(40):
        steps.clear()
        game = game_of(*line(seed, 40), 0.999)
        found = mg.solve(game, tolerance=1e-7)
        assert len(steps) < 100
        if seed < 4:
            assert_guaranteed(game, found)


@pytest.mark.parametrize("method", ["auto", "value-iteration"])
@pytest.mark.parametrize("discount", [0.5, 0.95, None])
def test_states_with_different_numbers_of_actions(forced, method, discount):
    random, rewards, chances = np.random.default_rng(0), [], []
    for shape in (2, 2), (1, 3), (4, 1), (3, 2), (1, 1), (2, 2):
        paid, weights = random.integers(3, size=shape), random.random((*shape, 6)) ** 4
        rewards.append([paid, -paid])
        chances.append(weights / weights.sum(axis=2, keepdims=True))
    game = mg.MarkovGame.from_arrays(rewards, chances, discount)
    found = mg.solve(game, method=method, tolerance=1e-9)
    assert ("Newton" in found.method) == (method == "auto")
    assert_guaranteed(game, found)


@pytest.mark.parametrize("discount", [0.9, None])
def test_value_iteration_on_a_team(forced, discount):
    random = np.random.default_rng(0)
    paid, weights = random.normal(size=(5, 2, 3)), random.random((5, 2, 3, 5))
    chances = weights / weights.sum(axis=3, keepdims=True)
    game = mg.MarkovGame.from_arrays(np.stack([paid, paid], axis=1), chances, discount)
    found, best = mg.solve(game, method="value-iteration"), mg.solve(game, exact=True)
    assert found.method == "value iteration in floating point"
    assert found.strategies == best.strategies
    for state, (low, high) in found.bounds.items():
        assert low <= best.values[state] <= high <= low + Fraction(1, 10**9)
    assert mg.check(game, mg.certificate(found))


@pytest.mark.parametrize("discount", [0.5, 0.8, 0.95])
def test_the_default_takes_no_more_sweeps_than_value_iteration(monkeypatch, discount):
    sweeps = calls_to(monkeypatch, large_iteration, "stage_sweep")
    game = game_of(*grid(60), discount)
    plain = mg.solve(game, method="value-iteration").arrays
    plain_sweeps = len(sweeps)
    found = mg.solve(game).arrays
    assert len(sweeps) - plain_sweeps <= plain_sweeps
    assert (found.low <= plain.high).all() and (plain.low <= found.high).all()
    assert len(game.arrays.made) < 20


def test_more_digits_of_an_average_reward_come_from_rationals(forced, monkeypatch):
    monkeypatch.setattr(limits, "RATIONAL_ENTRIES", 1000)
    paid, targets = np.arange(12).reshape(3, 2, 2) % 3, np.tile(np.arange(3), (3, 2, 2, 1))
    weights = np.random.default_rng(0).random(targets.shape)
    game = game_of(paid, targets, weights / weights.sum(axis=3, keepdims=True), None)
    low, high = mg.solve(game, tolerance="1e-30").bounds["s0"]
    assert high - low <= Fraction(1, 10**30)


@pytest.mark.parametrize("mover", ["first", "second", "both alike", "both"])
def test_long_fractions_are_sought_only_where_the_structure_promises_them(monkeypatch, mover):
    searches = calls_to(monkeypatch, bracketing._Solver, "searched")
    random, size = np.random.default_rng(0), 30 if mover == "both alike" else 12
    paid = random.integers(10**6, size=(size, 2, 2)) + 2 * 10**6 * np.eye(2, dtype=int)
    weights = random.integers(1, 4, (size, 2, 2, size))
    if mover == "both alike":  # every state plays the same matrix game, up to a constant
        paid, weights[:] = paid[0] + paid[:, :1, :1], weights[0]
    elif mover != "both":
        weights[:] = weights[:, :, :1] if mover == "first" else weights[:, :1]
    chances = weights / weights.sum(axis=3, keepdims=True)
    game = game_of(paid, np.tile(np.arange(size), (size, 2, 2, 1)), chances, 0.5)
    found = mg.solve(game)
    assert found.exact == bool(searches) == (mover != "both")
    assert not found.exact or mg.exploitability(game, found.strategies).value == 0


def test_value_iteration_stops_soon_after_its_bounds_are_narrow_enough(monkeypatch):
    """Here floats alone prove bounds that are only a little too wide."""
    steps = calls_to(monkeypatch, shapley.ExactOperator, "unrounded")
    random = np.random.default_rng(0)
    targets = random.integers(100, size=(100, 3, 3, 4))
    game = game_of(random.random((100, 3, 3)), targets, 0.25, 0.99)
    found, default = mg.solve(game, method="value-iteration"), mg.solve(game)
    assert 0 < len(steps) < 100
    assert all(abs(found.values[s] - value) <= 1e-10 for s, value in default.values.items())
