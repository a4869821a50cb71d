"""Phase diagrams, against equilibria worked out by hand."""

import json
from fractions import Fraction

import numpy as np
import pytest
import sympy

import markovgames as mg
from markovgames import limits
from markovgames.rendering.phase_plots import phase_figure

A, B = sympy.symbols("a b")


def dilemma(temptation, sucker, **parameters):
    """One state. Cooperating together pays 1 and defecting together pays 0."""
    mine = [[1, sucker], [temptation, 0]]
    theirs = [[1, temptation], [sucker, 0]]
    stay = [[[1], [1]], [[1], [1]]]
    return mg.MarkovGame.from_arrays([[mine, theirs]], [stay], parameters=parameters)


def by_hand(temptation, sucker):
    stable = {
        ("0", "0"): temptation <= 1,
        ("0", "1"): temptation >= 1 and sucker >= 0,
        ("1", "0"): temptation >= 1 and sucker >= 0,
        ("1", "1"): sucker <= 0,
    }
    return {play for play, holds in stable.items() if holds}


def plays(diagram, row, column):
    phase = diagram.phases[diagram.cells[row][column]]
    return None if phase is None else {play for policy in phase for play in policy.values()}


def test_each_cell_holds_the_equilibria_at_its_centre_even_on_a_boundary():
    diagram = mg.phase_diagram(dilemma(A, B, a=(0, 2), b=(-1, 1)), grid=3)
    assert diagram.x == (Fraction(1, 3), 1, Fraction(5, 3))
    assert diagram.y == (Fraction(-2, 3), 0, Fraction(2, 3))
    for row, sucker in enumerate(diagram.y):
        for column, temptation in enumerate(diagram.x):
            assert plays(diagram, row, column) == by_hand(temptation, sucker)
    assert len(set(diagram.phases)) == len(diagram.phases)


def test_a_point_at_which_a_formula_divides_by_zero_has_no_phase():
    diagram = mg.phase_diagram(dilemma(A, 1 / B, a=(0, 2), b=(-1, 1)), grid=3)
    assert [plays(diagram, row, 0) for row in range(3)] == [
        {("0", "0"), ("1", "1")},
        None,
        {("0", "0")},
    ]


def test_the_discount_is_the_second_axis():
    """Taking `a` at once ends all rewards. Waiting pays 1 in each later step."""
    game = mg.MarkovGame.from_arrays(
        [[[A, 0]], [[0]], [[1]]],
        [[[0, 1, 0], [0, 0, 1]], [[0, 1, 0]], [[0, 0, 1]]],
        parameters={"a": (0, 4)},
    )
    diagram = mg.phase_diagram(game, grid=4, over_discount=True)
    assert diagram.y == tuple(Fraction(n, 8) for n in (1, 3, 5, 7))
    for row, discount in enumerate(diagram.y):
        for column, at_once in enumerate(diagram.x):
            best = "0" if at_once > discount / (1 - discount) else "1"
            assert plays(diagram, row, column) == {(best,)}


def test_a_diagram_needs_two_parameters():
    with pytest.raises(mg.InputError, match="exactly two free parameters"):
        mg.phase_diagram(dilemma(A, 0, a=(0, 2)))


def choice(*rewards, **keywords):
    """One agent takes the largest reward, with a and b between -2 and 2."""
    ranges = {"a": (-2, 2), "b": (-2, 2)}
    return mg.MarkovGame.from_payoffs(list(rewards), parameters=ranges, **keywords)


def separations(diagram):
    """By equation, the pairs of phases, each written as the actions that are best in it."""

    def actions(number):
        phase = diagram.all_phases[number]
        return "-" if phase is None else "".join(policy["s0"][0] for policy in phase)

    return {
        str(b.relation): sorted("|".join(sorted(map(actions, pair))) for pair in b.between)
        for b in diagram.boundaries
    }


@pytest.mark.parametrize(
    ("rewards", "expected"),
    [
        (["a", "b", 0], {"b == a": ["1|2"], "a == 0": ["1|3"], "b == 0": ["2|3"]}),
        (["a^2 + b^2", 1], {"a**2 + b**2 - 1 == 0": ["1|2"]}),
        (["a^2", 2, "b - 9"], {"a**2 - 2 == 0": ["1|2"]}),
        (["-(a - b)^2", 0], {"b == a": ["2|2"]}),
        (["a", "b", 3], {}),
    ],
)
def test_boundaries_are_the_curves_at_which_something_changes(rewards, expected):
    assert separations(mg.phase_diagram(choice(*rewards), grid=2)) == expected


def test_a_phase_that_the_grid_misses_is_found():
    diagram = mg.phase_diagram(choice("(b - a - 1/3)^2", "1e-20"), grid=4)
    assert (len(diagram.phases), diagram.missed_phases) == (1, (({"s0": ("2",)},),))
    assert [boundary.between for boundary in diagram.boundaries] == [((0, 1),)] * 2
    assert json.loads(mg.render(diagram, "json"))["missed_phases"] == [[{"s0": ["2"]}]]


def test_constraints_bound_the_diagram():
    diagram = mg.phase_diagram(choice("a", "b", constraints=["a + b < 1"]), grid=4)
    assert separations(diagram) == {"b == -a + 1": ["-|1", "-|2"], "b == a": ["1|2"]}
    for y, line in zip(diagram.y, diagram.cells, strict=True):
        assert [diagram.phases[cell] is None for cell in line] == [x + y >= 1 for x in diagram.x]
    free = mg.MarkovGame.from_payoffs([A, B], constraints=["0 < a < b < 4"])
    diagram = mg.phase_diagram(free, grid=2)
    assert diagram.x == diagram.y == (1, 3)
    with pytest.raises(mg.InputError, match="both ends for a"):
        mg.phase_diagram(mg.MarkovGame.from_payoffs([A, B], constraints=["0 < a < b"]))


def test_the_boundaries_of_the_repeated_dilemma():
    values = {"R": 3, "P": 1, "S": 0}
    game = mg.load("prisoners-dilemma", memory=1, values=values, constraints=["T < 6"])
    diagram = mg.phase_diagram(game, grid=4)
    T, d = sympy.symbols("T d")
    separating = [b for b in diagram.boundaries if any(i != j for i, j in b.between)]
    assert {b.equation.lhs for b in separating} == {d}
    grim, win_stay = (T - 3) / (T - 1), (T - 3) / 2
    assert {b.equation.rhs.factor() for b in separating} == {grim.factor(), win_stay.factor()}
    written = [
        sympy.sympify(b["equation"]) for b in json.loads(mg.render(diagram, "json"))["boundaries"]
    ]
    assert [e.rhs.factor() for e in written] == [
        b.equation.rhs.factor() for b in diagram.boundaries
    ]


@pytest.mark.parametrize("seed", range(4))
def test_cells_and_areas_agree_with_the_numeric_game(seed):
    rng = np.random.default_rng(seed)
    rewards = rng.choice(["0", "1", "2", "3*p", "1 - p"], (2, 2, 2, 2)).tolist()
    rows = [["p", "1 - p"], ["1/2", "1/2"], [1, 0], [0, 1]]
    transitions = [[[rows[k] for k in pair] for pair in s] for s in rng.integers(0, 4, (2, 2, 2))]
    game = mg.MarkovGame.from_arrays(rewards, transitions, parameters={"p": (0, 1)})
    diagram = mg.phase_diagram(game, grid=3, over_discount=True)
    points = [
        (x, y, diagram.phases[cell])
        for y, line in zip(diagram.y, diagram.cells, strict=True)
        for x, cell in zip(diagram.x, line, strict=True)
    ]
    points += [
        (*band.sample, band.phase)
        for _, bands in diagram.areas.strips
        for band in bands
        if band.sample
    ]
    for x, y, phase in points:
        found = mg.pure_equilibria(diagram.game.substitute(p=x, discount=y))
        assert phase == tuple(item.policy for item in found)


def test_a_game_too_large_for_formulas_keeps_its_grid(monkeypatch):
    exact = mg.phase_diagram(choice("a", "b"), grid=3)
    monkeypatch.setattr(limits, "BOUNDARY_POLICIES", 1)
    sampled = mg.phase_diagram(choice("a", "b"), grid=3)
    assert (sampled.cells, sampled.phases, sampled.boundaries) == (exact.cells, exact.phases, None)
    assert "nothing claimed between points" in " ".join(str(sampled).split())
    assert [
        x.get_text() for x in phase_figure(sampled).axes[0].texts if x.get_weight() == "bold"
    ] == list("ABC")


def test_the_picture_draws_the_curve_itself_with_its_formula():
    (axes,) = phase_figure(mg.phase_diagram(choice("a^2 + b^2", 1), grid=2)).axes
    a, b = np.vstack([line.get_xydata() for line in axes.lines]).T * 4 - 2
    assert np.allclose(a**2 + b**2, 1, atol=1e-3)
    assert np.allclose([a.min(), a.max(), b.min(), b.max()], [-1, 1, -1, 1], atol=1e-3)
    assert [text.get_text() for text in axes.texts] == ["a² + b² - 1 = 0", "A", "1", "B", "2"]
