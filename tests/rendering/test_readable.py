"""Captions, notebooks and pictures as readers see them."""

import re
from dataclasses import replace
from fractions import Fraction

import pytest
import sympy

import markovgames as mg
from markovgames.algebra.parameters import Parameter
from markovgames.algebra.relations import parse_relations
from markovgames.rendering.cells import joined
from markovgames.rendering.notation import Notation
from markovgames.rendering.notebook import Notebook
from markovgames.rendering.parameter_names import drawn_name
from markovgames.rendering.relation_chains import chained, is_evident


def test_the_method_is_in_a_comment():
    found = mg.pure_equilibria(mg.load("vrancx-game"))
    assert "ethod" not in str(found)
    assert f"\n% Method: {found.method}" in mg.render(found, "latex")
    assert mg.render(found, "markdown").startswith(f"<!-- Method: {found.method}")


def test_advice_on_options_stays_off_the_page():
    found = mg.pure_equilibria(mg.load("no-pure-equilibrium"))
    assert "\nFor mixed equilibria, use --mixed" in str(found)
    assert "<p>For mixed equilibria, use --mixed" in found._repr_html_()
    assert "\n% For mixed equilibria, use --mixed" in mg.render(found, "latex")
    assert "\n<!-- For mixed equilibria, use --mixed" in mg.render(found, "markdown")


def relations(text):
    return parse_relations(text, tuple(map(Parameter, "abcd")))


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("d > 0, 1 - d > 0", "0 < d < 1"),
        ("a > b, b >= c, c > 0", "a > b >= c > 0"),
        ("c < d, a < b*b, 2*c - 1 >= 0", "1/2 <= c < d, a < b**2"),
        ("(3 - 2*d)/5 > 0, d != 1", "d < 3/2, d != 1"),
        ("d >= 4/5, d <= 4/5", "d = 4/5"),
        ("a > 0, 0 > b", "a > 0, b < 0"),
        ("1/d > 1, a + d > 0", "1/d > 1, a + d > 0"),
    ],
)
def test_inequalities_are_chained(given, shown):
    assert Notation().cell(joined(chained(relations(given)))) == shown


@pytest.mark.parametrize(
    ("given", "follows"),
    [("d < 1", True), ("d <= 1/2", True), ("d <= 1", False), ("d > 0", False), ("a < 0", False)],
)
def test_only_a_bound_that_follows_is_left_unsaid(given, follows):
    assert is_evident(*relations("1 - d > 0"), relations(given)) == follows


def test_a_range_is_said_once():
    d = sympy.Symbol("d")
    game = mg.MarkovGame.from_arrays([[[1, 2]], [[3]]], [[[1, 0], [0, 1]], [[1, 0]]], discount=d)
    solved = str(mg.solve(game))
    assert (solved.count("0 < d < 1"), solved.count("formulas hold")) == (1, 0)
    assert "$1 - d$" in mg.render(mg.solve(game), "latex")
    assert str(mg.report(game)).count("0 < d < 1") == 1
    assert str(mg.report(mg.load("prisoners-dilemma"))).count("T > R") == 1


def test_long_policies_take_a_row_per_state():
    found = mg.pure_equilibria(mg.load("grid-game"), limit=1)
    rows = [re.split(r"\s{2,}", line.strip()) for line in str(found).splitlines()]
    shown = {row[1]: row[2] for row in rows if len(row) == 5 and row[0] == "1"}
    assert shown == {state: f"({', '.join(play)})" for state, play in found[0].policy.items()}


def test_a_campaign_says_whose_theorem_it_tests():
    assert "Theorem 3 of Vrancx, Verbeeck and Nowé" in str(mg.theorem3(games=2))


def test_regions_name_the_root_at_an_end():
    p = sympy.Symbol("p")
    game = mg.MarkovGame.from_arrays([[[0, p**5 - 4 * p + 2]]], [[[1], [1]]])
    text = str(mg.regions(game))
    assert "(x1 ≈ -1.518512, x2 ≈ 0.508499)" in text
    assert "x1 is the smallest real root of x**5 - 4*x + 2; x2 is real root number 2," in text
    assert "x3 is the largest real root" in text


def test_a_notebook_keeps_long_cells_short_and_whole():
    number, policy = Fraction(10**30 + 1, 3 * 10**30), "state: (a, b); " * 30
    fraction, folded, short = Notebook().column([number, policy, Fraction(1, 3)])
    assert (fraction, short) == (f'<span title="{number}">≈0.333333</span>', "1/3")
    assert policy in folded
    assert len(re.search("<summary>(.*)</summary>", folded)[1]) < 70


def test_greek_parameters_are_drawn_as_greek():
    assert list(map(drawn_name, ["delta", "lambda_1", "rate"])) == ["δ", "λ₁", "rate"]


def test_equal_policies_share_a_line():
    figure = mg.plot(mg.regions(replace(mg.load("vrancx-parametric"), title="")))
    assert [len(text.get_text().splitlines()) for text in figure.legends[0].get_texts()] == [2, 2]


def test_values_over_the_discount_are_per_step():
    game = mg.MarkovGame.from_arrays([[[2, 1]]], [[[1], [1]]]).with_discount("d")
    (axes,) = mg.plot(mg.regions(game)).axes
    (solid,) = [line for line in axes.lines if line.get_linewidth() >= 2]
    assert list(solid.get_ydata()) == pytest.approx([2] * len(solid.get_ydata()))


@pytest.mark.parametrize(("ends", "written"), [((0, 1), "1/(1 - p)"), ((1, 2), "-1/(p - 1)")])
def test_a_factor_is_written_so_that_it_is_positive_on_the_range(ends, written):
    game = mg.MarkovGame.from_payoffs([["1/(1 - p)"]], [[0]], parameters={"p": ends})
    assert written in mg.render(mg.limiting_game(game))
