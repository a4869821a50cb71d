"""One equilibrium: its regret, radius and values against exact best responses and closed forms."""

import random
from fractions import Fraction

import numpy as np
import pytest
import sympy
from flint import fmpq

import markovgames as mg
from markovgames import limits
from markovgames.equilibria.mixed import newton_systems, polishing
from markovgames.equilibria.mixed.continuation import followed
from markovgames.equilibria.mixed.logit_equations import LogitEquations
from markovgames.equilibria.mixed.logit_path import one_equilibrium
from markovgames.equilibria.mixed.stage_games import stage_games
from markovgames.errors import TooLargeError
from markovgames.games.policies import named_mixture

TOLERANCE = fmpq(1, 10**9)
PENNIES = [[[3, 0], [0, 1]], [[0, 2], [1, 0]]]  # by agent; the equilibrium is 1/3 against 1/4


@pytest.fixture
def no_recovery(monkeypatch):
    """Keeps the bounds from being replaced by an exact answer."""
    monkeypatch.setattr(polishing, "exact_equilibrium", lambda game, mixture: None)


def fraction(number):
    return Fraction(int(number.p), int(number.q))


def confirm(game, found, tolerance=TOLERANCE):
    """Checks every claim about the strategies themselves by exact policy iteration."""
    for strategy in (strategy for state in found.mixture for strategy in state):
        assert sum(strategy.values()) == 1
        assert all(chance > 0 for chance in strategy.values())
    exact = mg.exploitability(game, named_mixture(game, found.mixture))
    regret = max(max(gains) for gains in exact.gains.values())
    if found.approximation is None:
        assert regret == 0
        return
    bound, radius, values = found.approximation
    assert regret <= fraction(bound) <= fraction(tolerance)
    assert radius is None or radius <= tolerance
    for agent, response in enumerate(exact.responses):
        for state, enclosure in zip(game.states, values[agent], strict=True):
            earned = response.values[state] - exact.gains[state][agent]
            assert fraction(enclosure.low) <= earned <= fraction(enclosure.high)
            assert enclosure.high - enclosure.low <= tolerance


def generic(seed, states, **options):
    options = {"agents": 2, "actions": 2, "sparse": False, "discount": "0.95"} | options
    return mg.random_game(seed, states=states, ties=False, kind="general-sum", **options)


def with_rewards(game, change):
    """The game with `change(reward, state, joint action)` for each reward."""
    rewards, moves = [], []
    for s, state in enumerate(game.states):
        plays = list(game.plays(s))
        paid = [[change(r, s, j) for r in game.reward(state, play)] for j, play in enumerate(plays)]
        rows = [[game.transition(state, play).get(t, 0) for t in game.states] for play in plays]
        rewards.append(np.array(paid, object).T.reshape(-1, *game.shape(s)))
        moves.append(np.array(rows, object).reshape(*game.shape(s), -1))
    return mg.MarkovGame.from_arrays(rewards, moves, game.discount and list(game.discount))


def repeated(payoffs, discount="0.9"):
    payoffs = np.array(payoffs, object)
    return mg.MarkovGame.from_arrays([payoffs], [np.ones((*payoffs.shape[1:], 1), int)], discount)


def polish(game, *strategies, tolerance=TOLERANCE):
    return polishing.polished(game, [list(map(np.array, strategies))], tolerance)


@pytest.mark.parametrize("seed", range(45))
def test_games_of_every_kind(seed, no_recovery):
    discount = [None, "0.9", "0.99"][seed % 3]
    assume = "none" if discount else "irreducible"
    game = mg.random_game(seed, min_agents=2, min_actions=2, discount=discount, assume=assume)
    confirm(game, one_equilibrium(game, TOLERANCE))


@pytest.mark.parametrize("places", [3, 9, 40, 400])
def test_the_radius_and_the_values_hold_the_true_equilibrium(places, no_recovery):
    """The equilibrium sends with 2/3 and 5/12, and is worth (4, 16/3) and (16/3, 4)."""
    game, tolerance = mg.load("no-pure-equilibrium"), fmpq(1, 10**places)
    found = one_equilibrium(game, tolerance)
    confirm(game, found, tolerance)
    _, radius, values = found.approximation
    assert 0 < abs(found.mixture[0][0][1] - fmpq(2, 3)) <= radius
    assert 0 < abs(found.mixture[1][1][1] - fmpq(5, 12)) <= radius
    for enclosures, truths in zip(values, [(4, fmpq(16, 3)), (fmpq(16, 3), 4)], strict=True):
        assert all(x.low <= true <= x.high for x, true in zip(enclosures, truths, strict=True))


def test_an_irrational_value_is_enclosed(no_recovery):
    found = one_equilibrium(mg.load("irrational-value"), fmpq(1, 10**30))
    enclosure = found.approximation.values[0][0]
    assert fraction(enclosure.low) < 5 * sympy.sqrt(2) / 2 < fraction(enclosure.high)


@pytest.mark.parametrize("discount", ["0.95", None])
@pytest.mark.parametrize(("seed", "agents"), [(1, 2), (2, 2), (3, 3), (4, 3)])
def test_a_much_finer_answer_lies_within_the_radius(seed, agents, discount, no_recovery):
    game, fine = generic(seed, 6, agents=agents, discount=discount), fmpq(1, 10**60)
    rough, finer = one_equilibrium(game, TOLERANCE), one_equilibrium(game, fine)
    confirm(game, finer, fine)
    radius = rough.approximation.radius if rough.approximation else 0
    for state, other in zip(rough.mixture, finer.mixture, strict=True):
        for strategy, better in zip(state, other, strict=True):
            assert all(abs(strategy[a] - better[a]) <= radius + fine for a in {*strategy, *better})


@pytest.mark.parametrize(
    "change",
    [
        lambda reward, state, joint: reward * 10**25,
        lambda reward, state, joint: reward * 10**400,
        lambda reward, state, joint: reward / 10**25,
        lambda reward, state, joint: reward + 10**25,
        lambda reward, state, joint: -(10**9) if (state, joint) == (1, 2) else reward,
        lambda reward, state, joint: -(10**25) if (state, joint) == (1, 2) else reward,
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_rewards_of_any_size(seed, change, no_recovery):
    game = with_rewards(generic(seed, 4), change)
    confirm(game, one_equilibrium(game, TOLERANCE))


@pytest.mark.parametrize("discount", ["0", "0.999999", ["0.5", "0.999999"], "0.999999999999"])
@pytest.mark.parametrize("seed", range(4))
def test_any_discounts(seed, discount, no_recovery):
    game = generic(seed, 5, sparse=True, assume="none").with_discount(discount)
    confirm(game, one_equilibrium(game, TOLERANCE))


def test_the_big_match_near_discount_one(no_recovery):
    """The absorbing row has the chance (1 - d)/(2 - d)."""
    game = mg.load("big-match").with_discount("0.999999")
    found = one_equilibrium(game, TOLERANCE)
    confirm(game, found)
    assert abs(min(found.mixture[0][0].values()) - fmpq(1, 1000001)) <= found.approximation.radius


@pytest.mark.parametrize("seed", range(6))
def test_games_that_end_with_ragged_actions(seed, no_recovery):
    draw = random.Random(seed)
    shapes = [(draw.randint(1, 4), draw.randint(2, 3)) for _ in range(4)] + [(15, 3)]
    numbers = np.random.RandomState(seed)
    rewards = [numbers.randint(-9, 9, (2, *shape)) for shape in shapes]
    moves = [numbers.randint(0, 2, (*shape, 5)) / 8 for shape in shapes]
    game = mg.MarkovGame.from_arrays(rewards, moves, ["0.9", "0.8"], shortfall=True)
    assert game.can_end
    confirm(game, one_equilibrium(game, TOLERANCE))


@pytest.mark.parametrize("name", ["price-competition", "grid-game", "rock-paper-scissors"])
def test_symmetric_games_with_deterministic_moves(name, no_recovery):
    game = mg.load(name)
    confirm(game, one_equilibrium(game, TOLERANCE))


def test_the_price_game_gets_an_exact_equilibrium():
    game = mg.load("price-competition")
    (found,) = mg.mixed_equilibria(game, limit=1)
    assert found.exact
    assert mg.exploitability(game, found.strategies).value == 0


def test_a_larger_game_gets_the_same_regular_answer_each_time():
    game = generic(1, 20, actions=4)
    found = one_equilibrium(game, TOLERANCE)
    confirm(game, found)
    assert found.approximation.radius is not None
    assert found == one_equilibrium(game, TOLERANCE)


def test_a_slowly_mixing_game_with_average_reward():
    game = generic(1, 30, sparse=True, discount=None)
    confirm(game, one_equilibrium(game, TOLERANCE))


def test_sparse_matrices(monkeypatch):
    monkeypatch.setattr(newton_systems.Matrix, "is_dense", False)
    game = generic(4, 40, sparse=True, assume="none")
    found = one_equilibrium(game, TOLERANCE)
    confirm(game, found)
    assert found.approximation.radius is not None


@pytest.mark.parametrize("is_dense", [True, False])
def test_a_path_passes_its_turning_points(is_dense, monkeypatch):
    monkeypatch.setattr(newton_systems.Matrix, "is_dense", is_dense)
    equations = LogitEquations(stage_games(generic(0, 20, actions=4)))
    bias = equations.normalized(np.zeros(len(equations.state)))
    precisions = [point.precision for point in followed(equations, bias, 200, 1000)]
    assert precisions != sorted(precisions)
    assert precisions[-1] > 900


def test_polishing_gives_an_exact_answer_where_there_is_one():
    found = polish(repeated(PENNIES), [0.3, 0.7], [0.2, 0.8])
    assert found.approximation is None
    assert found.mixture == [[{0: fmpq(1, 3), 1: fmpq(2, 3)}, {0: fmpq(1, 4), 1: fmpq(3, 4)}]]


def test_polishing_refuses_a_wrong_support():
    assert polish(repeated(PENNIES), [1, 0], [1, 0]) is None
    assert polish(repeated(PENNIES), [0.5, 0.5], [1, 0]) is None
    better_row = [[[3, 0], [0, 1], [2, 2]], [[0, 2], [1, 0], [0, 0]]]
    assert polish(repeated(better_row), [0.3, 0.7, 0], [0.2, 0.8]) is None


def test_a_pure_policy_that_loses_very_little_is_not_called_exact():
    game = repeated([[[1], [1 + Fraction(1, 10**30)]], [[0], [0]]])
    found = polish(game, [1, 0], [1])
    confirm(game, found)
    assert found.approximation.regret > 0
    assert found.approximation.radius is None


@pytest.mark.parametrize("is_dense", [True, False])
@pytest.mark.parametrize("third", [0, 0.2])
def test_a_tie_or_a_continuum_has_no_radius(third, is_dense, no_recovery, monkeypatch):
    monkeypatch.setattr(newton_systems.Matrix, "is_dense", is_dense)
    monkeypatch.setattr(polishing.limits, "BALL_UNKNOWNS", 150 if is_dense else 0)
    game = repeated([[[3, 0], [0, 1], [0, 1]], [[0, 2], [1, 0], [1, 0]]])
    found = polish(game, [0.3, 0.7 - third, third], [0.2, 0.8], tolerance=fmpq(1, 10**40))
    confirm(game, found, fmpq(1, 10**40))
    assert found.approximation.radius is None


def test_a_game_is_refused_if_every_start_fails(monkeypatch):
    monkeypatch.setattr(limits, "PATH_STEPS", 1)
    with pytest.raises(TooLargeError, match="no equilibrium could be proved"):
        one_equilibrium(mg.load("no-pure-equilibrium"), TOLERANCE)
