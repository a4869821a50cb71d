"""Formulas, conditions and regions, against the numeric game at rational points."""

import random
from fractions import Fraction
from itertools import pairwise

import pytest
import sympy

import markovgames as mg
from tests.reference import plain_game

p, q = sympy.symbols("p q")
UNIT = {"p": (0, 1)}
half = sympy.Rational(1, 2)


def parametric(seed, kind, names=(p,), states=None):
    """A random game in which some rewards and rows, and perhaps the discount, hold parameters."""
    plain, rng = plain_game(seed, kind, most=16, states=states), random.Random(seed)
    for rewards, rows in zip(plain.rewards, plain.rows, strict=True):
        for play in rows:
            x = rng.choice(names)
            if rng.random() < 0.4:
                weight, other = (
                    rng.choice([x, x * x, x / (1 + x), 1 / (3 - x)]),
                    rng.choice(list(rows.values())),
                )
                rows[play] = [
                    weight * a + (1 - weight) * b for a, b in zip(rows[play], other, strict=True)
                ]
            if rng.random() < 0.4:
                rewards[play] = [r + rng.choice([x, -x, 1 / (x - 2)]) for r in rewards[play]]
    options = {"discount": names[0]} if kind == "discounted" else {}
    return plain.game(parameters=dict.fromkeys(names, (0, 1)), **options)


def policies(game, view="agent"):
    return {item.policy for item in mg.limiting_game(game, view).equilibria()}


@pytest.mark.parametrize("kind", ["ties", "ring", "sparse", "periodic", "discounted"])
def test_solving_commutes_with_substituting(kind):
    for seed in range(8):
        game, rng = (
            parametric(seed, kind, (p, q), states=10 if seed == 7 else None),
            random.Random(seed),
        )
        table, shares = (
            dict(mg.limiting_game(game).items()),
            list(mg.stationary_distributions(game)),
        )
        conditional = {
            view: mg.limiting_game(game, view).equilibria()[:] for view in ("agent", "automata")
        }
        conditional["auto"] = list(mg.pure_equilibria(game))
        for _ in range(2):
            at = {name: sympy.Rational(rng.randint(1, 5), 6) for name in (p, q)}
            fixed = game.substitute(at)

            def put(values, at=at):
                return tuple(sympy.S(value).xreplace(at) for value in values)

            assert {k: put(v) for k, v in table.items()} == dict(mg.limiting_game(fixed).items())
            wanted = [
                tuple(row.distribution.values()) for row in mg.stationary_distributions(fixed)
            ]
            assert [put(row.distribution.values()) for row in shares] == wanted
            for view, found in conditional.items():
                holding = {item.policy for item in found if all(put(item.conditions))}
                assert holding == policies(
                    fixed, view.replace("auto", "agent") if view == "auto" else view
                )


def test_formulas_are_reduced_and_keep_the_callers_symbols():
    a, b = sympy.symbols("a b", positive=True)
    assert mg.stationary_distribution([[1 - a, a], [b, 1 - b]]) == (b / (a + b), a / (a + b))
    assert mg.stationary_distribution([[1 - a, a], [a, 1 - a]]) == (Fraction(1, 2),) * 2


def points_in(region):
    if region.low == region.high:
        return [region.low] if isinstance(region.low, Fraction) else []
    low, high = (Fraction(str(sympy.N(end, 40))) for end in (region.low, region.high))
    inside = [
        low + (high - low) * t for t in (Fraction(1, 10**9), Fraction(1, 2), 1 - Fraction(1, 10**9))
    ]
    ends = [(region.low, region.includes_low), (region.high, region.includes_high)]
    return inside + [end for end, included in ends if included and isinstance(end, Fraction)]


@pytest.mark.parametrize("kind", ["ties", "dense", "ring", "sparse", "discounted"])
def test_each_region_has_the_equilibria_of_its_points(kind):
    for seed in range(16):
        game = parametric(seed, kind)
        for view in "agent", "automata":
            found = mg.regions(game, view)
            assert (found[0].low, found[-1].high) == (0, 1)
            for left, right in pairwise(found):
                assert (left.high, left.includes_high) == (right.low, not right.includes_low)
                assert left.equilibria != right.equilibria
            for region in found:
                for point in points_in(region):
                    assert point in region
                    assert set(region.equilibria) == policies(game.substitute(p=point), view)


def choice_between(*rewards, **options):
    return mg.MarkovGame.from_arrays([[rewards]], [[[1]] * len(rewards)], **options)


def outline(game, **options):
    return [
        (
            own.low,
            own.high,
            own.equilibria and "".join(a for e in own.equilibria for (a,) in e.values()),
        )
        for own in mg.regions(game, **options)
    ]


def test_a_tangent_root_is_a_region_of_one_point():
    game = choice_between(0, -((p - half) ** 2), parameters=UNIT)
    assert outline(game) == [(0, half, "0"), (half, half, "01"), (half, 1, "0")]


def test_identical_ties_make_no_regions():
    assert outline(choice_between(p, p, p - 1, parameters=UNIT)) == [(0, 1, "01")]


def test_algebraic_ends():
    root = sympy.sqrt(2)
    assert outline(choice_between(2, p**2)) == [
        (-sympy.oo, -root, "1"),
        (-root, -root, "01"),
        (-root, root, "0"),
        (root, root, "01"),
        (root, sympy.oo, "1"),
    ]
    game = choice_between(1, p**5 + 3 * p, parameters=UNIT)
    end = sympy.CRootOf(p**5 + 3 * p - 1, 0)
    assert sympy.N(outline(game)[1][0], 30) == sympy.N(end, 30)
    assert f"{float(end):.6f}" in str(mg.regions(game))


def test_a_pole_is_left_out():
    assert outline(choice_between(0, 1 / (p - half), parameters=UNIT)) == [
        (0, half, "0"),
        (half, half, None),
        (half, 1, "1"),
    ]


@pytest.mark.parametrize(
    ("chance", "point"), [((p - half) ** 2, half), ((p**2 - half) ** 2, sympy.sqrt(half))]
)
def test_a_point_where_the_chain_falls_apart(chance, point):
    """Action 1 leads, however slowly, to a state worth 5; at one point it never gets there."""
    rewards, rows = [[[1, 0]], [[5]]], [[[1, 0], [1 - chance, chance]], [[0, 1]]]
    game = mg.MarkovGame.from_arrays(rewards, rows, parameters=UNIT, initial="s0")
    assert outline(game) == [(0, point, "1"), (point, point, "0"), (point, 1, "1")]
    if point == half:
        assert policies(game.substitute(p=half)) == {mg.Policy({"s0": ("0",)})}


def test_regions_over_the_discount():
    """Staying earns 1 a step. Going earns 0 and then 3, which is better from a discount of 1/2."""
    game = mg.MarkovGame.from_arrays([[[1, 0]], [[3]]], [[[1, 0], [0, 1]], [[1, 0]]])
    assert outline(game, over_discount=True) == [(0, half, "0"), (half, half, "01"), (half, 1, "1")]


def test_conditions_leave_out_what_is_always_true():
    game = choice_between(p * q, -1, p / 2, parameters={"p": (0, 1), "q": (0, 1)})
    assert [item.conditions for item in mg.pure_equilibria(game)] == [(q >= half,), (q <= half,)]


def test_phase_diagram():
    found = mg.phase_diagram(choice_between(p, q, parameters={"p": (0, 1), "q": (0, 1)}), grid=4)
    for y, line in zip(found.y, found.cells, strict=True):
        for x, cell in zip(found.x, line, strict=True):
            assert [e["s0"] for e in found.phases[cell]] == [("0",)] * (x >= y) + [("1",)] * (
                y >= x
            )
    assert "4 by 4 grid" in str(found)


def test_phase_diagram_marks_where_the_game_is_not_defined():
    game = choice_between(0, 1 / (p - q), parameters={"p": (0, 1), "q": (0, 1)})
    found = mg.phase_diagram(game, grid=3)
    for y, line in zip(found.y, found.cells, strict=True):
        assert [found.phases[cell] is None for cell in line] == [x == y for x in found.x]


def test_phase_diagram_does_not_call_a_refused_game_undefined():
    """No method suits 2**50 policies of a reducible game, but the game is defined everywhere."""
    rows = [[[int(target == state) for target in range(50)]] * 2 for state in range(50)]
    game = mg.MarkovGame.from_arrays(
        [[[p, q]]] * 50, rows, parameters={"p": (0, 1), "q": (0, 1)}, initial="s0"
    )
    with pytest.raises(mg.InputError, match="too many for a table"):
        mg.phase_diagram(game, grid=2)


def test_regions_need_one_parameter():
    for name in "vrancx-game", "extortion":
        with pytest.raises(mg.InputError, match="exactly one free parameter"):
            mg.regions(mg.load(name))
