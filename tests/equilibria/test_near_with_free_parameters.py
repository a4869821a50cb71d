"""Conditions near a limit agree with the numeric game next to it, on their boundaries too."""

import json
import random
from fractions import Fraction
from itertools import product

import pytest
import sympy

import markovgames as mg
from markovgames.rendering.layouts.equilibria import json_lines
from tests.equilibria.conditional_games import dilemma

TINY = Fraction(1, 10**40)
e, x, y = sympy.symbols("e x y")
RANGES = {"e": (0, 1), "x": (-3, 3), "y": (-3, 3)}
GRID = [{"x": a, "y": b} for a, b in product(range(-2, 3), repeat=2)]
LINE = [{"x": Fraction(k, 2)} for k in range(-5, 6)]


def hold(conditions, point):
    values = {sympy.Symbol(name): sympy.Rational(value) for name, value in point.items()}
    return all(condition.xreplace(values) for condition in conditions)


def choice(*rewards, ranges=RANGES):
    used = {str(s) for reward in rewards for s in sympy.sympify(reward).free_symbols}
    parameters = {name: ends for name, ends in ranges.items() if name in used}
    return mg.MarkovGame.from_payoffs(list(map(str, rewards)), parameters=parameters)


def random_game(seed, agents, names):
    """Certain moves and small rewards, so that many boundaries pass through simple points."""
    draw, states = random.Random(seed), ["a", "b", "c"][: 4 - agents]
    rewards = ["0", "1", *names, *[f"-{name}" for name in names]]
    return mg.MarkovGame.from_functions(
        agents=["row", "column"][:agents],
        states=states,
        actions=[["0", "1"]] * agents,
        transition=lambda state, play: {draw.choice(states): 1},
        reward=lambda state, play: [draw.choice(rewards) for _ in range(agents)],
        parameters={name: RANGES[name] for name in names},
        initial="a",
    )


def limit_of(game, seed):
    """The game near a limit, the game next to it, and the factor of a value per step."""
    if seed % 2:
        return game.with_errors("e").near(e=0), game.with_errors(TINY), 1
    return game.near(discount=1), game.with_discount(1 - TINY), TINY


def points(names, samples=()):
    """The simple points, the given ones, and a random one."""
    draw = random.Random(0)
    drawn = {name: Fraction(draw.randrange(-299, 300), 100) for name in names}
    return [*(GRID if len(names) == 2 else LINE), *filter(None, samples), drawn]


@pytest.mark.parametrize(("seed", "names"), [*product(range(4), ["x", "xy"])])
def test_equilibria_and_verdicts(seed, names):
    near, numeric, _ = limit_of(random_game(seed, 2, names), seed)
    found = mg.pure_equilibria(near)
    items, policies = list(found), list(mg.limiting_game(near))[::2]
    verdicts = {policy: mg.judge(near, policy).conditions for policy in policies}
    assert found.complete
    assert all(hold(item.conditions, item.sample) for item in items if item.sample)
    for point in points(names, [item.sample for item in items]):
        expected = {item.policy for item in mg.pure_equilibria(numeric.substitute(point))}
        assert {item.policy for item in items if hold(item.conditions, point)} == expected
        assert {p for p in policies if hold(verdicts[p], point)} == expected & set(policies)


def assert_optimal(near, numeric, scale, points):
    solution = mg.solve(near)
    for point in points:
        game = numeric.substitute(point)
        best = mg.solve(game).values
        cases = [case for case in (solution, *solution.others) if hold(case.conditions, point)]
        assert cases
        for case in cases:
            assert {s: v for s, (v,) in mg.evaluate(game, case.strategies).values.items()} == best
            for state, value in case.values.items():
                limit = sympy.sympify(value).subs(point)
                assert abs(limit - best[state] * scale) < Fraction(1, 10**30)


@pytest.mark.parametrize(("seed", "names"), [*product(range(6), ["x", "xy"])])
def test_optimal_policies(seed, names):
    near, numeric, scale = limit_of(random_game(seed, 1, names), seed)
    assert_optimal(near, numeric, scale, points(names))


def test_the_gain_comes_first_where_a_policy_has_several_classes():
    def transition(state, play):
        return {"start": {"left" if play == ("0",) else "right": 1}}.get(state, {state: 1})

    def reward(state, play):
        return [{"start": f"{play[0]}*y", "left": "x + e*y", "right": "0"}[state]]

    game = mg.MarkovGame.from_functions(
        agents=["owner"],
        states=["start", "left", "right"],
        actions=[["0", "1"]],
        transition=transition,
        reward=reward,
        parameters=RANGES,
    )
    assert_optimal(game.near(e=0), game.substitute(e=TINY), 1, GRID)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_series_that_tie_to_a_high_order(seed):
    draw = random.Random(seed)
    terms = [0, 0, 1, -1, x, -x, y, -y, x - y, x * y, x**2, -(y**2)]
    series = [sum(draw.choice(terms) * e**k for k in range(3)) for _ in range(3)]
    game = choice(*series, e + x - y - 9)
    items = list(mg.pure_equilibria(game.near(e=0)))
    for point in GRID:
        expected = {item.policy for item in mg.pure_equilibria(game.substitute(point, e=TINY))}
        assert {item.policy for item in items if hold(item.conditions, point)} == expected
    assert_optimal(game.near(e=0), game.substitute(e=TINY), 1, GRID)


@pytest.mark.parametrize(
    ("margin", "wanted"),
    [
        (x + e, (x >= 0,)),
        (x - e, (x > 0,)),
        (x + e * x - e**2, (x > 0,)),
        (x**2 - e, (sympy.Ne(x, 0),)),
        (e - x**2, (sympy.Eq(x, 0),)),
        (-e - x**2, (sympy.false,)),
        (x + e * y, ((x > 0) | (sympy.Eq(x, 0) & (y >= 0)),)),
        (x + e * (x + y) - e**2, ((x > 0) | (sympy.Eq(x, 0) & (y > 0)),)),
    ],
)
def test_the_next_term_decides_on_a_boundary(margin, wanted):
    assert mg.judge(choice(margin, 0).near(e=0), "s0=1").conditions == wanted


def test_an_upper_end_that_is_a_fraction():
    game = choice(x + 3 * e - 2, 0, ranges={"e": (0, "2/3"), "x": (-1, 1)})
    assert mg.judge(game.near(e="2/3"), "s0=1").conditions == (x > 0,)


def test_a_knife_edge_is_listed_apart():
    found = mg.pure_equilibria(choice(e, x, -x).near(e=0))
    assert (found.found, found.knife_edges, found.complete) == (3, 1, True)
    assert [item.conditions for item in found] == [(x > 0,), (x < 0,), (sympy.Eq(x, 0),)]


def test_a_policy_that_is_optimal_only_at_an_irrational_point():
    solution = mg.solve(choice(x**2 - 2, e, 2 - x**2).near(e=0))
    cases = [solution, *solution.others]
    (edge,) = [c for c in cases if all(r.subs(x, sympy.sqrt(2)) for r in c.conditions)]
    assert (len(cases), edge is cases[-1], edge.strategies["s0"][0]["2"]) == (3, True, 1)


def test_patient_players_in_the_dilemma():
    """d >= (T - R)/(R - P) fails for every d below 1 if the bound is 1."""
    found = mg.pure_equilibria(dilemma().near(d=1))
    T, R, P = sympy.symbols("T R P")
    assert [item.conditions for item in found] == [(T + P < 2 * R,), (), ()]
    assert found.complete


def test_a_tie_is_written_out():
    near = choice(x + e * y, 0).near(e=0)
    assert "exactly when x > 0 or (x = 0 and y >= 0)." in str(mg.judge(near, "s0=1"))


def test_a_limit_is_not_claimed_where_its_formula_fails():
    """Play stays in the state that pays for a share q/(q + e) of the time, where q = 2*p - 1."""
    moves = {"idle": [{"idle": 1}, {"paid": 1}], "paid": [{"idle": "e", "paid": "1 - e"}] * 2}
    game = mg.MarkovGame.from_functions(
        agents=["owner"],
        states=list(moves),
        actions=[["0", "1"]],
        transition=lambda state, play: moves[state][int(play[0])],
        reward=lambda state, play: [int(state == "paid")],
        parameters={"e": (0, 1)},
    )
    policy = {"idle": [{"0": "2 - 2*p", "1": "2*p - 1"}], "paid": ["0"]}
    assert "The formulas hold where p > 1/2" in str(mg.judge(game.near(e=0), policy))


def test_a_condition_is_solved_for_the_symbol_of_a_mixed_policy():
    """In the snowdrift game, both agents are indifferent at one chance of cooperating."""
    game = mg.MarkovGame.from_payoffs(
        [["b - c/2", "b - c"], ["b", "0"]],
        [["b - c/2", "b"], ["b - c", "0"]],
        parameters={"b": (0, None), "c": (0, None)},
        constraints=["b > c"],
    )
    b, c, q = sympy.symbols("b c q")
    (condition,) = mg.judge(game, {"s0": [{"1": "q", "2": "1 - q"}] * 2}).conditions
    assert condition.lhs == q
    assert sympy.cancel(condition.rhs - (b - c) / (b - c / 2)) == 0


def test_json_has_a_tie_as_sympy_reads_it():
    near = choice(x + e * y, 0).near(e=0)
    found, verdict, solution = mg.pure_equilibria(near), mg.judge(near, "s0=1"), mg.solve(near)
    listed, judged, solved = (json.loads(mg.render(r, "json")) for r in (found, verdict, solution))
    line = next(json_lines(iter(found), None, None))
    pairs = [(listed["equilibria"][0], found[0]), (json.loads(line), found[0]), (judged, verdict)]
    for entry, result in [*pairs, (solved, solution)]:
        assert result.conditions[0].func is sympy.Or
        assert tuple(map(sympy.sympify, entry["conditions"])) == result.conditions


def test_all_constraints_are_stated():
    assert "where T > R > P > S." in str(mg.pure_equilibria(dilemma().near(d=1)))
