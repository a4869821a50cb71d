"""Algebraic values, formulas and limits, against Shapley's iteration at 1e-40."""

import json
import pickle
import random
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
import sympy
from flint import fmpq, fmpz_poly

import markovgames as mg
from markovgames.algebra.real_roots import real_roots
from markovgames.algebra.root_isolation import roots_between
from markovgames.algebra.sympy_roots import root_of
from markovgames.zero_sum.pieces import Zeros, piecewise, relations
from markovgames.zero_sum.value_equations import ValueEquations

d = sympy.Symbol("d")
FORMATS = "text", "markdown", "latex", "csv", "json", "html"


def random_game(
    seed, states, discount, *, absorbing=0, reach=1, parameter=None, team=False, **more
):
    """Most states are near matching pennies, so that both agents mix."""
    rng, size = random.Random(seed), states + absorbing
    rewards, moves = [], []
    for _ in range(states):
        paid = [[rng.randint(-2, 2) + 3 * (i == j) for j in range(2)] for i in range(2)]
        rows = np.full((2, 2, size), Fraction(0), object)
        for row in rows.reshape(4, size):
            for target in rng.sample(range(size), min(reach, size)):
                row[target] = Fraction(rng.randint(1, 3))
            row /= row.sum()
        rewards.append(np.array(paid, object))
        moves.append(rows)
    for state in range(states, size):
        rewards.append(np.array([[rng.randint(0, 3)]], object))
        moves.append(np.eye(size, dtype=int)[state].reshape(1, 1, size))
    if parameter == "reward":
        rewards[0][0, 0] = 10 * d - 5
    if parameter == "chance":
        moves[0][0, 0] = [d, *[0] * (size - 2), 1 - d]
    if parameter or discount == d:
        more["parameters"] = {"d": (0, 1)}
    rewards = [np.array([own, own if team else -own]) for own in rewards]
    return mg.MarkovGame.from_arrays(rewards, moves, discount=discount, **more)


def with_symbol(name):
    game = mg.load(name)
    return mg.MarkovGame.from_functions(
        agents=game.agents,
        states=game.states,
        actions=lambda state: game.actions[game.state_index(state)],
        transition=game.transition,
        reward=game.reward,
        discount=d,
        parameters={"d": (0, 1)},
    )


def near(number, point=None):
    number = sympy.sympify(number).subs(d, point) if point else sympy.sympify(number)
    number = number.replace(lambda x: isinstance(x, sympy.CRootOf), lambda x: x.eval_approx(70))
    return Fraction(str(sympy.N(number, 60)))


def assert_agrees(solution, game, point=None):
    reference = mg.solve(game, tolerance="1e-40")
    for state, (low, _) in reference.bounds.items():
        assert abs(near(solution.values[state], point) - low) < 1e-39
    if game.initial:
        assert abs(near(solution.value, point) - reference.value) < 1e-39
    if solution.strategies:
        policy = {
            state: [{a: near(p, point) for a, p in mix.items()} for mix in profile]
            for state, profile in solution.strategies.items()
        }
        for mix in (mix for profile in policy.values() for mix in profile):
            mix[max(mix, key=mix.get)] += 1 - sum(mix.values())
        assert mg.exploitability(game, policy).value < 1e-35


def assert_pieces_agree(game, seed=0):
    solution, rng = mg.solve(game), random.Random(seed)
    cases = [solution, *solution.others]
    ends = {near(c.rhs).limit_denominator(10**9) for case in cases for c in case.conditions}
    points = {end + step * Fraction(1, 10**6) for end in ends for step in (-1, 0, 1)}
    for point in sorted(points | {Fraction(rng.randint(1, 996), 997) for _ in range(3)}):
        held = [
            case for case in cases if all(c.func(near(point), near(c.rhs)) for c in case.conditions)
        ]
        assert held
        for case in held:
            assert_agrees(case, game.substitute(d=point), point)
    return solution


def test_the_irrational_value(cli):
    game = mg.load("irrational-value")
    solution = mg.solve(game, exact=True)
    assert solution.exact
    assert solution.value == 5 * sympy.sqrt(2) / 2
    assert solution.strategies["play"][0]["top"] == sympy.sqrt(2) - 1
    assert mg.check(game, mg.certificate(solution)).detail.endswith("within these bounds.")
    found = cli("solve", "irrational-value", "--exact", "--format", "json").json
    assert sympy.sympify(found["value"]) == solution.value
    assert "3.535533905933" in cli("solve", "irrational-value", "--exact", "--decimals", 12).out


@pytest.mark.parametrize("name", ["big-match", "taxicab", "rock-paper-scissors"])
def test_exact_changes_no_rational_solution(cli, name):
    assert cli("solve", name, "--exact").out == cli("solve", name).out


@pytest.mark.parametrize(
    ("states", "discount", "reach"), [(1, "0.9", 2), (2, "0.5", 1), (3, "0.9", 1), (2, None, 2)]
)
def test_algebraic_values(states, discount, reach):
    for seed in range(3):
        game = random_game(seed, states, discount, absorbing=2 if discount else 0, reach=reach)
        solution = mg.solve(game, exact=True)
        assert solution.exact
        assert solution.strategies
        assert_agrees(solution, game)


def test_known_formulas():
    match, kohlberg = (mg.solve(with_symbol(name)) for name in ("big-match", "kohlberg"))
    assert not (match.others or match.conditions or kohlberg.others or kohlberg.conditions)
    assert sympy.simplify(match.values["play"] * (1 - d)) == Fraction(1, 2)
    assert sympy.simplify(match.strategies["play"][0]["top"] - (1 - d) / (2 - d)) == 0
    assert sympy.simplify(kohlberg.values["play"] * (1 - d) * (1 + sympy.sqrt(1 - d))) == 1


@pytest.mark.parametrize(
    "options",
    [
        {"states": 1, "discount": d, "absorbing": 2, "reach": 2},
        {"states": 2, "discount": d, "absorbing": 1, "initial": [0.25, 0.75, 0]},
        {"states": 2, "discount": "1/2", "parameter": "reward"},
        {"states": 1, "discount": "3/4", "absorbing": 1, "parameter": "chance"},
        {"states": 2, "discount": None, "reach": 2, "parameter": "chance"},
        {"states": 4, "discount": d, "reach": 2, "team": True},
        {"states": 4, "discount": None, "absorbing": 2, "parameter": "reward", "team": True},
    ],
)
def test_formulas_hold_on_their_pieces(options):
    for seed in range(2):
        assert_pieces_agree(random_game(seed, **options), seed)


@pytest.mark.parametrize(("name", "value"), [("big-match", Fraction(1, 2)), ("kohlberg", 1)])
def test_known_undiscounted_values(name, value):
    solution = mg.solve(mg.load(name, discount="none"))
    assert solution.values == {"play": value, "won": 1, "lost": 0}
    assert not solution.strategies
    assert "may need memory" in mg.render(solution)
    with pytest.raises(mg.InputError, match="stationary strategies"):
        mg.certificate(solution)


@pytest.mark.parametrize("states", [1, 2, 3])
def test_undiscounted_values_are_limits(states):
    gap = Fraction(1, 10**24)
    for seed in range(4):
        game = random_game(seed, states, None, absorbing=2)
        patient = mg.solve(game.with_discount(1 - gap), tolerance=1).values
        for state, value in mg.solve(game).values.items():
            assert abs(near(value) - gap * patient[state]) < 1e-5


def test_every_format_shows_every_kind_of_value():
    solutions = [
        mg.solve(with_symbol("kohlberg")),
        mg.solve(with_symbol("taxicab")),
        mg.solve(mg.load("kohlberg", discount="none")),
        mg.solve(random_game(2, 2, d, reach=2)),
    ]
    assert solutions[-1].values["s0"].has(root_of)
    for solution in solutions:
        shown = {form: mg.render(solution, form) for form in FORMATS}
        for state, text in json.loads(shown["json"])["values"].items():
            read = sympy.sympify(text, {"root_of": root_of})
            assert abs(near(read - solution.values[state], Fraction(1, 100))) < 1e-40
            assert text in shown["text"] and text in shown["csv"]
        assert pickle.loads(pickle.dumps(solution)).values == solution.values


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("soccer --exact", "leave out --exact"),
        ("irrational-value --exact --tolerance 1e-3", "--tolerance cannot be used with --exact"),
        ("irrational-value --exact --method value-iteration", "only bounds"),
        ("big-match --discount none --method value-iteration", "never leaves"),
    ],
)
def test_refusals(cli, line, message):
    ran = cli("solve", *line.split())
    assert ran.status == 2
    assert message in ran.err


def test_a_large_game_that_is_not_irreducible_is_refused():
    with pytest.raises(mg.InputError, match=r"never leaves.*--discount.*past the limit"):
        mg.solve(random_game(0, 7, None, absorbing=1))


def test_roots_of_high_degree():
    rng = random.Random(0)
    for _ in range(20):
        polynomial = fmpz_poly([rng.randint(-9, 9) for _ in range(30)]) * fmpz_poly([-1, 3])
        for ends in (None, None), (fmpq(0), fmpq(1)):
            expected = sorted(real_roots(polynomial, *ends))
            found = sorted(roots_between(polynomial, *ends))
            assert found == expected
            assert all(
                a.low <= b.high and b.low <= a.high for a, b in zip(found, expected, strict=True)
            )


def test_pieces_keep_to_the_constraints():
    solution = mg.solve(random_game(0, 3, d, reach=2, team=True, constraints=["2*d >= 1"]))
    assert solution.conditions[0] == (d >= sympy.Rational(1, 2))
    assert_agrees(solution, solution.game.substitute(d="1/2"), Fraction(1, 2))


def test_a_point_at_which_a_formula_has_no_meaning_is_solved_by_itself():
    """The leading coefficient of the value's quadratic vanishes at d = 1/2."""
    paid = np.array([[2, 0], [0, 1]])
    stays = np.array([[[d], [Fraction(1, 2)]], [[0], [0]]], object)
    game = mg.MarkovGame.from_arrays(
        [[paid, -paid]], [stays], discount="1/2", shortfall=True, parameters={"d": (0, 1)}
    )
    solution = assert_pieces_agree(game)
    assert [len(case.conditions) for case in (solution, *solution.others)] == [1, 2, 1]


def mixing_game(states, actions=2, parameter=d, **options):
    """Both agents mix in most states, for most values of the parameter."""
    rng = random.Random(0)
    shape = states, actions, actions
    paid = np.array(rng.choices(range(5), k=np.prod(shape)), object).reshape(shape)
    paid += 6 * np.eye(actions, dtype=int)
    moves = np.array([Fraction(rng.randint(1, 4)) for _ in range(paid.size * states)])
    moves = moves.reshape(*shape, states)
    if options["discount"] != parameter:
        paid[0, 0, 0] = 10 * parameter
    return mg.MarkovGame.from_arrays(
        [np.array([own, -own]) for own in paid],
        moves / moves.sum(axis=-1, keepdims=True),
        parameters={parameter.name: (0, 1)},
        **options,
    )


def assert_equations_hold(solution):
    """The printed equations and strategies, with the values of Shapley's iteration put in."""
    data = json.loads(mg.render(solution, "json"))
    cases = zip([solution, *solution.others], [data, *data["others"]], strict=True)
    for case, printed in (pair for pair in cases if pair[0].equations):
        low = max([0, *(near(c.rhs) for c in case.conditions if ">" in c.rel_op)])
        high = min([1, *(near(c.rhs) for c in case.conditions if "<" in c.rel_op)])
        for share in Fraction(1, 10**4), Fraction(1, 2), 1 - Fraction(1, 10**4):
            point = (low + share * (high - low)).limit_denominator(10**9)
            game = solution.game.substitute(d=point)
            reference = mg.solve(game, tolerance="1e-40")
            known = {"d": point, "g": reference.value or 0}
            for row, state in enumerate(game.states, 1):
                known[f"v_{row}"] = reference.values[state]
                known[f"h_{row}"] = (reference.relative_values or reference.values)[state]
            if reference.relative_values:
                assert known["h_1"] == 0
            for equation in map(sympy.sympify, printed["equations"]):
                assert abs((equation.lhs - equation.rhs).subs(known)) < 1e-30
            policy = {
                state: [
                    {a: Fraction(str(sympy.sympify(p).subs(known))) for a, p in mix.items()}
                    for mix in profile
                ]
                for state, profile in printed["strategies"].items()
            }
            assert mg.exploitability(game, policy).value < 1e-30


@pytest.mark.slow
def test_four_states_in_which_both_agents_mix():
    solution = mg.solve(mixing_game(4, discount=d))
    assert all(0 < len(case.equations) == 4 for case in (solution, *solution.others))
    assert_equations_hold(solution)
    assert len(mg.render(solution)) < 10_000


@pytest.mark.parametrize("discount", ["1/2", None])
def test_equations_end_where_a_state_stops_mixing(discount):
    solution = mg.solve(mixing_game(3, discount=discount, initial=[0.5, 0.5, 0]))
    assert solution.others[-1].equations
    assert not solution.equations
    assert_equations_hold(solution)
    case, point = pickle.loads(pickle.dumps(solution.others[-1])), Fraction(9, 10)
    assert case.value.free_symbols == {d}
    assert_agrees(case, solution.game.substitute(d=point), point)


@pytest.mark.parametrize(
    ("name", "discount", "unknowns", "remark"),
    [
        ("g", None, "w h_2 h_3", "Here w is the value, and h_i is"),
        ("h_2", None, "g w_2 w_3", "Here g is the value, and w_i is"),
        ("v1", "1/2", "w_1 w_2 w_3", "Here w_i is the value"),
    ],
)
def test_no_unknown_looks_like_the_parameter(name, discount, unknowns, remark):
    solution = mg.solve(mixing_game(3, parameter=sympy.Symbol(name), discount=discount))
    equations = json.loads(mg.render(solution, "json"))["others"][-1]["equations"]
    used = {str(x) for equation in equations for x in sympy.sympify(equation).free_symbols}
    assert used == {name, *unknowns.split()}
    assert remark in mg.render(solution)


def test_equations_for_states_that_are_alike():
    """Equal values make conditions vanish along a whole piece."""
    paid = [np.array(own, object) for own in ([[3, 0], [1, 10 * d]], [[4, 1], [0, 2]])]
    paid += [paid[1], np.array([[1], [1]], object), np.array([[2]], object)]
    reached = [[1, 2, 3, 4], [0, 1, 4, 2], [0, 2, 4, 1], [1, 2], [4]]
    moves = [
        np.eye(5, dtype=int)[to].reshape(*own.shape, 5)
        for own, to in zip(paid, reached, strict=True)
    ]
    rewards = [np.array([own, -own]) for own in paid]
    game = mg.MarkovGame.from_arrays(rewards, moves, discount="1/2", parameters={"d": (0, 1)})
    zeros = Zeros(game.parameters)
    pieces = piecewise(game, zeros, ValueEquations(game, zeros).near, None)
    first, *others = (
        mg.Solution(game, "", None, proof, relations(stretch, game.parameters))
        for stretch, proof in pieces
    )
    assert others
    assert_equations_hold(replace(first, others=tuple(others)))


def test_a_formula_of_high_degree_with_larger_states_is_refused():
    with pytest.raises(mg.TooLargeError, match="--set"):
        mg.solve(mixing_game(2, actions=3, discount=d))
