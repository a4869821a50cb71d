"""Games in which play never returns, against Dresher's formula and Shapley's iteration."""

from fractions import Fraction
from math import comb

import pytest
import sympy

import markovgames as mg
from tests.zero_sum.test_exact_values import assert_agrees, assert_pieces_agree, d, random_game


def inspection_game(days, visits, prize):
    """An operator may violate a treaty once. The inspector has some visits to catch it."""

    def transition(state, play):
        left = state[0] - 1, min(state[0] - 1, state[1] - (play[0] == "inspect"))
        return {left if play[1] == "comply" and left[0] > 0 else (0, 0): 1}

    def reward(state, play):
        paid = (prize if play[0] == "inspect" else -1) if play[1] == "violate" else 0
        return paid, -paid

    def actions(state):
        operator = ["violate", "comply"] if state[0] else ["comply"]
        return ["inspect", "stay"] if state[1] else ["stay"], operator

    return mg.MarkovGame.from_functions(
        agents=["inspector", "operator"],
        states=[(n, m) for n in range(days + 1) for m in range(min(n, visits) + 1)],
        actions=actions,
        transition=transition,
        reward=reward,
        discount=1,
        initial=(days, visits),
    )


def dresher(days, visits, prize):
    divisor = sum(comb(days, used) * prize ** (visits - used) for used in range(visits + 1))
    return -sympy.Integer(comb(days - 1, visits)) / divisor


def test_the_inspection_game_is_solved_exactly():
    game = inspection_game(30, 10, 1)
    solution = mg.solve(game)
    assert solution.exact
    assert solution.value == dresher(30, 10, 1)
    assert mg.exploitability(game, solution.strategies).value == 0
    assert mg.check(game, mg.certificate(solution))


def test_the_inspection_game_with_any_prize():
    prize = sympy.Symbol("b", positive=True)
    solution = mg.solve(inspection_game(8, 3, prize))
    assert not solution.others
    assert sympy.cancel(solution.value - dresher(8, 3, prize)) == 0


@pytest.mark.parametrize("options", [{"discount": d}, {"discount": "1/2", "parameter": "reward"}])
def test_formulas_under_a_horizon(options):
    for seed in range(2):
        assert_pieces_agree(random_game(seed, 2, absorbing=1, **options).with_horizon(3), seed)


def test_long_fractions_give_way_to_bounds():
    game = random_game(0, 2, Fraction(9, 10), reach=2)
    assert mg.solve(game.with_horizon(3)).exact
    longer = game.with_horizon(6)
    bounded, exact = mg.solve(longer), mg.solve(longer, exact=True)
    assert exact.exact and not bounded.exact
    assert_agrees(exact, longer)
    with pytest.raises(mg.TooLargeError, match="leave out --exact"):
        mg.solve(game.with_horizon(40), exact=True)


def test_a_formula_of_high_degree_is_refused():
    with pytest.raises(mg.TooLargeError, match=r"powers of the parameter.*--set"):
        mg.solve(inspection_game(30, 10, 1).with_discount(d))
