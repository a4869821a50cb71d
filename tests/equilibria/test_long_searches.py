"""Searches that would last for days or for ever, in models from economics."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest
import sympy

import markovgames as mg
from markovgames.equilibria.mixed.annealing import Annealing
from markovgames.equilibria.pure import patience, search, search_plan
from markovgames.equilibria.pure.box_kernel import explore
from markovgames.equilibria.pure.box_search import BoxTask
from markovgames.equilibria.pure.search_space import SearchSpace


def ladder(levels, cost=1):
    """Two firms may invest in quality, and a common shock lowers both."""

    def transition(state, play):
        chances = [Fraction(3, 5) if action == "invest" else 0 for action in play]
        rises = [[(0, 1 - chance), (1, chance)] for chance in chances]
        falls = [(0, Fraction(7, 10)), (1, Fraction(3, 10))]
        for (first, p), (second, q), (fall, r) in product(*rises, falls):
            moved = state[0] + first - fall, state[1] + second - fall
            yield tuple(max(0, min(levels - 1, level)) for level in moved), p * q * r

    def reward(state, play):
        weights = [(level + 1) ** 2 for level in state]
        costs = [cost if action == "invest" else 0 for action in play]
        return [Fraction(10 * weights[k], sum(weights) + 4) - costs[k] for k in range(2)]

    return mg.MarkovGame.from_functions(
        agents=["A", "B"],
        states=list(product(range(levels), repeat=2)),
        actions=lambda state: [["wait", "invest"]] * 2,
        transition=lambda state, play: list(transition(state, play)),
        reward=reward,
        discount="37/40",
    )


def fishery(levels):
    """Three fleets share a stock that moves by one level at a time, so it mixes slowly."""

    def transition(stock, play):
        high = play.count("high")
        up, down = Fraction(7 - 2 * high, 10), Fraction(1 + 2 * high, 10)
        return [(min(stock + 1, levels - 1), up), (max(stock - 1, 0), down), (stock, 1 - up - down)]

    def reward(stock, play):
        catch = Fraction(3 * stock, levels - 1)
        return [(3 * catch - 1) / 2 if action == "high" else catch for action in play]

    return mg.MarkovGame.from_functions(
        agents=["x", "y", "z"],
        states=range(levels),
        actions=lambda stock: [["low", "high"]] * 3 if stock else None,
        transition=transition,
        reward=reward,
    )


@pytest.fixture
def hasty(monkeypatch):
    """Short steps, and little effort before each decision."""
    monkeypatch.setattr("markovgames.equilibria.pure.box_search.TASK_COST", 1000)
    monkeypatch.setattr("markovgames.equilibria.pure.reply_search.TASK_COST", 1000)
    monkeypatch.setattr("markovgames.equilibria.pure.local_search._STEPS", 10)
    monkeypatch.setattr(search, "FRUITLESS_COST", 1000)
    monkeypatch.setattr(search, "_FORECAST_AFTER", 1000)
    monkeypatch.setattr(search_plan, "_LAST_EFFORT", 30_000)


@pytest.mark.parametrize("levels", [2, 3])
def test_the_estimate_is_near_the_number_of_nodes(levels):
    root = BoxTask.root(SearchSpace(ladder(levels), "agent"))
    leaves = np.empty((10_000, levels**2), np.int64)
    depth, _, visited = explore(root.problem, *root._with_room(), 1, leaves, 10**7)
    assert depth == 0
    assert visited / 2 <= root.estimated_nodes() <= 2 * visited


def test_a_search_by_boxes_that_prunes_too_little_is_refused(hasty):
    with pytest.raises(mg.TooLargeError, match=r"nodes in the search.*--time-limit"):
        mg.pure_equilibria(ladder(7))


def test_a_search_of_days_says_so(hasty, caplog, monkeypatch):
    def announce_and_interrupt(cost):
        patience.announce_if_long(cost)
        raise KeyboardInterrupt

    monkeypatch.setattr(search, "announce_if_long", announce_and_interrupt)
    with pytest.raises(KeyboardInterrupt):
        mg.pure_equilibria(ladder(6))
    assert "may take days" in caplog.text


def test_a_limit_above_what_can_be_found_ends_with_what_was(hasty):
    game = ladder(6)
    found = mg.pure_equilibria(game, limit=5)
    assert not found.complete
    assert "found no more; --time-limit" in found.remark
    assert len({item.policy for item in found}) == len(found) > 0
    assert all(mg.judge(game, item.policy).is_equilibrium for item in found)
    assert len(mg.mixed_equilibria(game, limit=5)) == len(found)


def test_a_search_that_finds_nothing_points_to_mixed_equilibria(hasty):
    with pytest.raises(mg.TooLargeError, match=r"no pure equilibrium.*--mixed --limit 1"):
        mg.pure_equilibria(fishery(25), limit=1)


def test_a_time_limit_is_used_up(hasty):
    found = mg.pure_equilibria(fishery(25), limit=1, time_limit=0.5)
    assert found.remark == "Stopped at the time limit."


def test_a_search_that_can_finish_is_not_given_up(hasty, monkeypatch):
    monkeypatch.setattr(search_plan, "_ALWAYS_TABLE", 0)
    monkeypatch.setattr("markovgames.limits.STREAMED_POLICIES", 0)
    found = mg.pure_equilibria(ladder(3), limit=100)
    monkeypatch.undo()
    assert found.complete
    assert {x.policy for x in found} == {x.policy for x in mg.limiting_game(ladder(3)).equilibria()}


def test_a_path_is_tried_as_soon_as_annealing_struggles(monkeypatch):
    settle, outcomes = Annealing._settle, []

    def recorded(annealing, boldness):
        outcomes.append(settle(annealing, boldness))
        return outcomes[-1]

    monkeypatch.setattr(Annealing, "_settle", recorded)
    game = fishery(25)
    (found,) = mg.mixed_equilibria(game, limit=1)
    assert outcomes.count(False) <= 4  # the tries at one precision
    assert mg.judge(game, found.strategies, tolerance=1e-9).is_equilibrium


def test_checks_of_a_large_game_are_short(tmp_path):
    game = ladder(6)
    waiting = "; ".join(f"{state}=wait,wait" for state in game.states)
    investing = waiting.replace("wait", "invest")
    mg.save(game, path := tmp_path / "ladder.toml")
    claim = f'\n[[expect.policies]]\npolicy = "{investing}"\nequilibrium = true\npayoffs = [1, 1]\n'
    path.write_text(path.read_text() + claim)
    paid, _, stable = (check.detail for check in mg.verify(path).checks if check.passed is False)
    verdict = mg.judge(game, investing)
    assert paid.startswith("claimed 1, found about ")
    assert float(paid.split()[-1]) == pytest.approx(float(verdict.payoffs[0]), abs=1e-11)
    before, after = verdict.deviation.values
    assert f"gains about {float(after - before):.3g} at" in stable


def test_a_search_among_total_rewards_that_rest_is_given_up_too(hasty, monkeypatch):
    monkeypatch.setattr("markovgames.equilibria.pure.resting_search.FRUITLESS_COST", 10_000)

    def reward(state, play):
        if state > 20:
            return [-1, -1] if (state, play[0]) == (21, "go") else [0, 0]
        return [1, 0] if play[0] == play[1] else [0, 1]

    pennies = mg.MarkovGame.from_functions(
        agents=["even", "odd"],
        states=range(23),
        actions=lambda state: [["heads", "tails"]] * 2 if state <= 20 else [["stay", "go"], []],
        transition=lambda state, play: state if play[0] == "stay" else min(state + 1, 22),
        reward=reward,
        discount=1,
    )
    with pytest.raises(mg.TooLargeError, match=r"no pure equilibrium; --time-limit .* longer$"):
        mg.pure_equilibria(pennies, limit=1)


def test_a_star_stands_for_the_states_that_a_policy_leaves_out():
    game = ladder(2)
    spelled = "(0, 0)=wait,wait; (0, 1)=invest,wait; (1, 0)=invest,wait; (1, 1)=invest,wait"
    short = mg.judge(game, "*=invest,wait; (0, 0)=wait,wait")
    assert short.strategies == mg.judge(game, spelled).strategies
    coin = {"low": "1/2", "high": "1/2"}
    mixing = mg.evaluate(fishery(3), {"*": [coin] * 3}).strategies
    assert mixing == mg.evaluate(fishery(3), {1: [coin] * 3, 2: [coin] * 3}).strategies
    with pytest.raises(mg.InputError, match="one action for each of A, B"):
        mg.judge(game, "*=wait")


@pytest.mark.parametrize(("tolerance", "holds"), [("1e-2", True), ("1e-9", False)])
def test_a_rounded_equilibrium_can_be_claimed_with_a_tolerance(tmp_path, tolerance, holds):
    mg.save(
        mg.MarkovGame.from_payoffs([[3, 0], [0, 1]], [[1, 0], [0, 2]]), path := tmp_path / "g.toml"
    )
    policy = "{ s0 = [{ 1 = 0.667, 2 = 0.333 }, { 1 = 0.25, 2 = 0.75 }] }"
    claim = f"policy = {policy}\nequilibrium = true\ntolerance = {tolerance}\n"
    path.write_text(f"{path.read_text()}\n[[expect.policies]]\n{claim}")
    assert mg.verify(path).passed == holds


def test_long_bounds_are_shown_in_decimals():
    game = ladder(5, cost=sympy.Symbol("c"))
    (found,) = mg.pure_equilibria(game.substitute(c=1), limit=1)
    regions = mg.regions(game, policy=found.policy)
    rough = f"{float(regions[1].high):.6g}"
    assert f"≈ {rough}]" in mg.render(regions)
    assert f"c ≈ {rough}" in mg.render(mg.judge(game, found.policy))


def test_a_tiny_regret_of_a_mixed_policy_points_to_the_tolerance():
    game = mg.load("rock-paper-scissors")
    assert "--tolerance" in mg.render(mg.judge(game, [[[0.3333, 0.3333, 0.3334]] * 2]))
    assert "--tolerance" not in mg.render(mg.judge(game, [[[0.5, 0.5, 0]] * 2]))
