"""Published values, and values worked out independently of this library."""

from fractions import Fraction as F
from itertools import product

import pytest
import sympy

import markovgames as mg

# Figure 4 of Vrancx, Verbeeck and Nowé, in the order of its actions.
FIGURE_4 = """0.2857 0.1429 0.1429 0.2 0.1667 0.0833 0.0833 0.1167
              0.1667 0.0833 0.0833 0.1167 0.2857 0.1429 0.1429 0.2"""
MATCHING = [{"s0": [a, a], "s1": [b, b]} for a, b in product("01", repeat=2)]


def test_every_entry_of_figure_4():
    table = mg.limiting_game(mg.load("vrancx-mmdp"), "automata")
    for actions, printed in zip(product("01", repeat=4), FIGURE_4.split(), strict=True):
        assert round(table[{"s0": actions[:2], "s1": actions[2:]}][0], 4) == F(printed)


@pytest.mark.parametrize("name", ["vrancx-mmdp", "vrancx-game"])
@pytest.mark.parametrize("view", ["agent", "automata"])
def test_the_papers_four_equilibria(name, view):
    assert [item.policy for item in mg.pure_equilibria(mg.load(name), view)] == MATCHING


def test_the_superagent_has_only_the_optimal_two():
    found = mg.pure_equilibria(mg.load("vrancx-mmdp"), "superagent")
    assert [(item.payoffs, item.optimal) for item in found] == [((F(2, 7),) * 2, True)] * 2
    marks = [item.optimal for item in mg.pure_equilibria(mg.load("vrancx-mmdp"))]
    assert marks == [True, False, True, False]


def test_the_share_of_time_in_s1():
    for row in mg.stationary_distributions(mg.load("vrancx-game")):
        assert row.distribution["s1"] == (F(2, 7) if len(set(row.policy["s0"])) == 1 else F(1, 6))


def test_the_thresholds_of_the_parametric_reward():
    game = mg.load("vrancx-parametric")
    for view, threshold in ("agent", F(1, 2)), ("automata", F(1, 2)), ("superagent", 1):
        holding = [own for own in mg.regions(game, view) if MATCHING[1] in own.equilibria]
        assert (holding[0].low, holding[0].includes_low, holding[-1].high) == (threshold, True, 2)


def test_extortion_holds_identically():
    ((x, y),) = mg.limiting_game(mg.load("extortion")).values()
    assert len(x.free_symbols) == 4
    assert sympy.cancel(x - 1 - 3 * (y - 1)) == 0


def test_land_of_oz():
    (row,) = mg.stationary_distributions(mg.load("land-of-oz"))
    assert list(row.distribution.values()) == [F(2, 5), F(1, 5), F(2, 5)]


def test_taxicab():
    game = mg.load("taxicab")
    solution = mg.solve(game)
    assert (solution.exact, solution.value) == (True, F(1588, 119))
    assert [own[0]["2"] for own in solution.strategies.values()] == [1, 1, 1]
    shares = mg.MarkovChain(game, solution.strategies).stationary_distribution()
    assert shares == (F(8, 119), F(6, 7), F(9, 119))


def test_rock_paper_scissors():
    solution = mg.solve(mg.load("rock-paper-scissors"))
    assert (solution.exact, solution.value) == (True, 0)
    assert [set(own.values()) for own in solution.strategies["play"]] == [{F(1, 3)}] * 2


@pytest.mark.parametrize("d", [F(0), F(1, 2), F(9, 10), F(9999, 10000), 1 - F(1, 10**30)])
def test_big_match(d):
    solution = mg.solve(mg.load("big-match", discount=d))
    assert (solution.exact, solution.value) == (True, 1 / (2 * (1 - d)))
    assert solution.strategies["play"][0]["top"] == (1 - d) / (2 - d)


@pytest.mark.parametrize("tolerance", ["1e-9", "1e-30", "1e-300"])
def test_irrational_value(tolerance):
    solution = mg.solve(mg.load("irrational-value"), tolerance=tolerance)
    low, high = solution.bounds["play"]
    assert not solution.exact
    assert low**2 < F(25, 2) < high**2
    assert high - low <= F(tolerance)


def test_newton_cycle():
    solution = mg.solve(mg.load("newton-cycle"))
    assert (solution.exact, solution.value) == (True, 8)


def test_no_pure_equilibrium():
    game = mg.load("no-pure-equilibrium")
    assert not mg.pure_equilibria(game)
    policy = {
        "state 1": [{"send": "2/3", "keep": "1/3"}, "-"],
        "state 2": ["-", {"send": "5/12", "keep": "7/12"}],
    }
    assert mg.judge(game, policy).is_equilibrium


def test_two_state_dilemma():
    found = mg.pure_equilibria(mg.load("two-state-dilemma"))
    assert [(list(map("".join, e.policy.values())), e.payoffs) for e in found] == [
        (["CD", "DC"], (5, 5)),
        (["DC", "CD"], (5, 5)),
    ]
    assert (
        mg.load("two-state-dilemma-parametric", values={"p": 0.1}).outcomes == found.game.outcomes
    )


@pytest.mark.parametrize("tolerance", ["1e-9", "1e-30"])
def test_soccer(tolerance):
    game = mg.load("soccer")
    solution = mg.solve(game, tolerance=tolerance)
    assert len(game.states) == 760
    assert all(0 < high - low <= F(tolerance) for low, high in solution.bounds.values())
    for state, value in ("A3,1 B1,2 ball A", "0.218484440"), ("A1,1 B0,1 ball A", "0.315218494"):
        assert round(solution.values[state], 9) == F(value)
    mixed = 0
    for q in solution.q_values.values():
        floor = max(min(q[a, b] for b in game.actions[0][1]) for a in game.actions[0][0])
        ceiling = min(max(q[a, b] for a in game.actions[0][0]) for b in game.actions[0][1])
        mixed += ceiling - floor > 4 * F(tolerance)
    assert mixed == 56


def test_soccer_on_another_pitch():
    assert len(mg.soccer(6, 3).states) == 2 * 18 * 17
    with pytest.raises(mg.TooLargeError):
        mg.soccer(100, 100)
