"""What the pictures say, and that all of it can be read."""

from dataclasses import replace
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from matplotlib.patches import FancyArrowPatch

import markovgames as mg
from markovgames.rendering.layouts.phase_diagram import phase_letter
from markovgames.rendering.phase_keys import Key


def texts_of(figure):
    legends = [text for legend in figure.legends for text in legend.get_texts()]
    inside = [text for axes in figure.axes for text in (*axes.texts, axes.title)]
    return [text for text in (*figure.texts, *legends, *inside) if text.get_text()]


def words(figure):
    return [text.get_text() for text in texts_of(figure)]


def zero_sum(payoffs, moves, **options):
    rewards = [[x, [[f"-({paid})" for paid in row] for row in x]] for x in payoffs]
    return mg.MarkovGame.from_arrays(rewards, moves, **options)


def mixing_game(states):
    rng = np.random.default_rng(0)
    paid = rng.integers(0, 5, (states, 2, 2)) + 6 * np.eye(2, dtype=int)
    moves = rng.integers(1, 5, (states, 2, 2, states)).astype(object) * Fraction(1)
    return zero_sum(paid.tolist(), moves / moves.sum(axis=-1, keepdims=True), discount="1/2")


def dilemma_phases():
    payoffs = [[[3, 0], ["T", 1]], [[3, "T"], [0, 1]]]
    game = mg.MarkovGame.from_arrays([payoffs], [[[[1]] * 2] * 2], parameters={"T": (3, 6)})
    return mg.phase_diagram(game.with_discount("d").with_memory(1), grid=4)


@pytest.mark.parametrize(
    "result",
    [
        lambda: replace(mg.load("taxicab"), title="A title of many words " * 8),
        lambda: mg.limiting_game(mg.load("no-pure-equilibrium")),
        lambda: mg.regions(mg.load("two-state-dilemma-parametric")),
        dilemma_phases,
    ],
)
def test_no_words_are_clipped_or_overlap(result):
    figure = mg.plot(result())
    figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in texts_of(figure) if not text.get_rotation()]
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_arrowheads_stop_outside_the_boxes():
    figure = mg.plot(mg.limiting_game(mg.load("no-pure-equilibrium")))
    assert any("there is no pure equilibrium" in text for text in words(figure))
    (axes,) = figure.axes
    arrows = [patch for patch in axes.patches if isinstance(patch, FancyArrowPatch)]
    boxes = [patch.get_bbox().padded(-0.01) for patch in axes.patches if patch not in arrows]
    assert len(arrows) == len(boxes) == 4
    assert not any(box.count_contains(x.get_path().vertices[:-1]) for x in arrows for box in boxes)


def test_phases_name_their_equilibria_in_place():
    (axes,) = mg.plot(dilemma_phases()).axes
    written = [set(text.get_text().split("\n")) for text in axes.texts]
    assert {"grim", "always defect"} in written
    assert all({letter} in written for letter in "ABC")
    assert list(map(phase_letter, [0, 25, 26, 52])) == ["A", "Z", "AA", "BA"]


def test_the_key_tells_apart_phases_of_many_equilibria():
    names = {phase: [f"policy {i}" for i in range(100 + phase)] for phase in range(14)}
    rows = Key(names, []).rows
    assert len({tuple(phase in row.phases for row in rows) for phase in names}) == 14


def test_policies_that_pay_alike_in_different_regions_share_no_line():
    game = mg.load("prisoners-dilemma").substitute(T=4, R=3, P=1, S=0).with_memory(1)
    assert {"grim", "1 other policy"} <= set(words(mg.plot(mg.regions(game))))


def test_agents_with_equal_payoffs_share_a_panel():
    (axes,) = mg.plot(mg.regions(mg.load("ecological-public-good"))).axes
    assert axes.get_ylabel().endswith("each agent")
    assert axes.get_xlabel() == "discount d"


@pytest.mark.parametrize(
    ("game", "kind"),
    [
        (lambda: mg.load("taxicab"), "RationalFunction"),
        (lambda: mg.load("kohlberg"), "Surd"),
        (lambda: mixing_game(2), "PolynomialRoot"),
        (lambda: mixing_game(3), "ImplicitFormula"),
    ],
)
def test_curves_are_the_values_per_step(game, kind):
    solution = mg.solve(game().with_discount("d"))
    assert kind in {type(case.proof.low[0]).__name__ for case in (solution, *solution.others)}
    for curve in solution.curves():
        for index in 0, len(curve.points) // 2, -2:
            discount = Fraction(curve.points[index]).limit_denominator(10**9)
            values = mg.solve(game().with_discount(discount)).values.values()
            expected = [float(value) * float(1 - discount) for value in values]
            assert curve.values[:, index] == pytest.approx(expected, abs=1e-5)


def test_a_matrix_game_is_drawn_past_its_last_piece():
    game = zero_sum([[["a", 1], [0, 2]]], [[[[1]] * 2] * 2], parameters={"a": (None, None)})
    (axes,) = mg.plot(mg.solve(game)).axes
    a, values = axes.lines[0].get_xydata().T
    by_hand = np.where(a > 1, 2 * a / (1 + a), np.maximum(a, 0))
    assert values == pytest.approx(by_hand, nan_ok=True)
    assert np.nanmin(a) < 0 < 1 < np.nanmax(a)
    assert axes.child_axes[0].get_xticks().tolist() == [0, 1]


def test_curves_near_a_limit_are_the_average_rewards():
    game = mg.load("vrancx-parametric")
    curves = mg.solve(game.with_discount("d").near(d=1)).curves()
    assert (curves[0].low, curves[-1].high) == (0, 2)
    for curve in curves:
        assert curve.values[0] == pytest.approx(2 / 7 * np.maximum(1, curve.points))


def test_two_free_parameters_have_no_curves():
    game = mg.MarkovGame.from_payoffs(["a", "b"], parameters={"a": (0, 1), "b": (0, 1)})
    with pytest.raises(mg.InputError, match="--set a=VALUE"):
        mg.plot(mg.solve(game))
