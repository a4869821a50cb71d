"""The flow of slow automata, against its definition and against closed forms."""

import json
import pickle
from fractions import Fraction

import numpy as np
import pytest
import sympy
from flint import arb_mat, fmpq_mat
from scipy.integrate import solve_ivp
from scipy.optimize import root

import markovgames as mg
from markovgames import limits
from markovgames.learning.flow.equations import FlowAt
from markovgames.learning.flow.stability import leaves_imaginary_axis
from tests.learning.plain_flow import as_array, plain_eigenvalues, plain_velocity

PENNIES = mg.MarkovGame.from_payoffs([[1, 0], [0, 1]], [[0, 1], [1, 0]])
HUNT = mg.MarkovGame.from_payoffs([[2, 0], [0, 1]], [[2, 0], [0, 1]])


def drawn(seed, states=2, agents=2, actions=2, discount=None):
    rng, shape = np.random.default_rng(seed), (actions,) * agents
    rewards = rng.integers(-500, 500, (states, agents, *shape))
    weights = rng.integers(1, 30, (states, *shape, states)) ** 2
    return mg.MarkovGame.from_arrays(rewards, weights, discount, normalize=True)


def policies(game, count):
    shape = game.shape(0)
    return np.random.default_rng(1).dirichlet([1] * shape[0], (count, len(game.states), len(shape)))


GAMES = [drawn(0, 3), drawn(1, 2, 3), drawn(2, 2, 2, 3, "3/4"), drawn(3, 4, 1, 3), drawn(4, 1)]


@pytest.mark.parametrize("game", GAMES)
def test_the_velocity_is_that_of_the_definition(game):
    flow, plain, starts = mg.dynamics(game), plain_velocity(game), policies(game, 40)
    counts = np.ceil(starts[0] * 20).astype(int)
    exact = [[[Fraction(int(n), int(x.sum())) for n in x] for x in row] for row in counts]
    assert as_array(flow.velocity(exact)) == pytest.approx(plain(np.array(exact, float)))
    together = flow.floats.velocity(np.moveaxis(starts, 0, -1))
    assert together[..., 7] == pytest.approx(plain(starts[7]))


def test_the_velocity_in_symbols_is_the_replicator_equation():
    x, y, r = sympy.symbols("x y r")
    game = mg.MarkovGame.from_payoffs([[r, 0], [0, 1]], [[0, 2], [1, 0]])
    first, second = mg.dynamics(game).velocity([[[x, 1 - x], [y, 1 - y]]])["s0"]
    assert sympy.expand(first["1"] - x * (1 - x) * (r * y - (1 - y))) == 0
    assert sympy.expand(second["2"] + y * (1 - y) * (1 - x - 2 * x)) == 0


def test_rescaling_divides_by_each_range_that_leaves_the_unit_interval():
    game = mg.MarkovGame.from_payoffs([[7, -1], [0, 1]], [["1/2", 0], [0, 0]])
    flows = mg.dynamics(game), mg.dynamics(game, rescaled=True)
    plain, scaled = (as_array(flow.velocity("uniform"))[0, :, 0] for flow in flows)
    assert (plain / scaled).tolist() == [8, 1]


@pytest.mark.parametrize("game", GAMES[:3])
def test_a_trajectory_solves_the_equation(game):
    (start,), plain = policies(game, 1), plain_velocity(game)
    start[0, 0] = np.eye(len(start[0, 0]))[1]
    path = mg.dynamics(game).trajectory(start, 0.05, samples=4)
    solved = solve_ivp(
        lambda _, y: plain(y.reshape(start.shape)).ravel(),
        (0, 0.05),
        start.ravel(),
        "DOP853",
        path.times,
        rtol=1e-9,
        atol=1e-11,
    )
    assert np.abs(path.probabilities[-1] - start).max() > 0.2
    assert path.probabilities.reshape(4, -1) == pytest.approx(solved.y.T, abs=1e-7)
    assert not path.probabilities[:, 0, 0, 0].any()


def test_states_of_different_shapes_are_padded():
    flow = mg.dynamics(mg.load("taxicab"))
    path, exact = flow.trajectory("uniform", 1e-6, samples=2), flow.velocity("uniform")
    for state, (rates,) in exact.items():
        moved = [(path.end[state][0][a] - path[0][state][0][a]) / 1e-6 for a in rates]
        assert moved == pytest.approx(list(map(float, rates.values())), abs=1e-5)


def test_matching_pennies_keeps_its_constant_of_motion():
    paths = mg.dynamics(PENNIES).trajectories(policies(PENNIES, 2100), 30)
    first, last = paths.prod(axis=(2, 3, 4)).T
    assert last == pytest.approx(first, rel=1e-7)


@pytest.mark.parametrize(
    "game", [drawn(5), drawn(4, discount="1/2"), drawn(1, 1, 3), drawn(6, 1, 2, 3)]
)
def test_rest_points_rest_and_have_the_eigenvalues_of_the_definition(game):
    points, plain = mg.dynamics(game).rest_points, plain_velocity(game)
    assert points.complete
    assert len(points) > game.policy_count
    for point in points:
        policy = as_array(point.strategies)
        assert np.abs(plain(policy)).max() < 1e-9
        values = plain_eigenvalues(plain, policy)
        top = values.real.max()
        assert point.stability == (
            "unstable" if top > 1e-4 else "stable" if top < -1e-4 else "undecided"
        )
        if point.policy:
            assert sorted(map(float, point.eigenvalues)) == pytest.approx(
                sorted(values.real), abs=1e-4
            )
    equilibria = [item.strategies for item in mg.mixed_equilibria(game)]
    assert sum(point.is_equilibrium for point in points) == len(equilibria)


def test_the_jacobian_inside_a_support_is_that_of_the_definition():
    game = mg.load("vrancx-game")
    flow = mg.dynamics(game)
    mixture = flow.rest_points.unpublished()[-1].mixture
    matrix = np.array(FlowAt(game, [1, 1], mixture).jacobian(), float)
    centre, columns = flow.floats.array_of(mixture), []
    for state, agent in np.ndindex(2, 2):
        change = np.zeros_like(centre)
        change[state, agent] = -1e-6, 1e-6
        ends = flow.floats.velocity(np.stack([centre + change, centre - change], axis=-1))
        columns.append((ends[:2, :, 1, 0] - ends[:2, :, 1, 1]).ravel() / 2e-6)
    assert matrix == pytest.approx(np.transpose(columns), abs=1e-8)


def test_newtons_method_finds_no_rest_point_that_is_not_listed():
    game = drawn(5)
    plain, rng = plain_velocity(game), np.random.default_rng(0)
    listed = np.array([as_array(x.strategies)[..., 0] for x in mg.dynamics(game).rest_points])

    def velocity(x):
        return plain(np.stack([x, 1 - x], axis=-1).reshape(2, 2, 2))[..., 0].ravel()

    reached = set()
    for _ in range(15):
        found = root(velocity, rng.random(4))
        if np.abs(found.fun).max() < 1e-8 and (np.abs(found.x - 0.5) < 0.5 + 1e-9).all():
            distances = np.abs(listed.reshape(-1, 4) - found.x).max(axis=1)
            assert distances.min() < 1e-6
            reached.add(distances.argmin())
    assert max(reached) >= game.policy_count


@pytest.mark.parametrize("kind", [fmpq_mat, arb_mat])
@pytest.mark.parametrize(
    ("coefficients", "expected"),
    [
        ([4, 0, 5, 0], False),  # (x^2 + 1)(x^2 + 4)
        ([1, 0, 2, 0], False),  # (x^2 + 1)^2
        ([0, 0, 0, 0], False),
        ([2, 0, 2, 0], True),  # a quadruple of complex roots
        ([-4, 0, 3, 0], True),  # (x^2 - 1)(x^2 + 4)
        ([4, 1, 5, 0], True),
    ],
)
def test_only_eigenvalues_off_the_imaginary_axis_prove_instability(kind, coefficients, expected):
    companion = [*np.eye(4, k=1, dtype=int)[:3].tolist(), [-c for c in coefficients]]
    assert leaves_imaginary_axis(companion, kind) is expected


def test_a_point_that_is_not_exact_is_judged_by_bounds(monkeypatch):
    exact = mg.dynamics(drawn(5)).rest_points
    monkeypatch.setattr(limits, "RECOVERED_UNKNOWNS", 0)
    bounded = mg.dynamics(drawn(5)).rest_points
    assert not all(point.exact for point in bounded)
    assert [x.stability for x in bounded] == [x.stability for x in exact]
    assert json.loads(mg.render(bounded, "json"))["count"] == len(exact)


def test_ties_and_centres_are_undecided():
    assert mg.dynamics(PENNIES).rest_points[-1].stability == "undecided"
    points = mg.dynamics(mg.MarkovGame.from_payoffs([[1, 0], [0, 0]], [[1, 0], [0, 0]])).rest_points
    assert [x.stability for x in points] == ["stable", "unstable", "unstable", "undecided"]
    assert not points.complete
    assert [dict(x) for x in points.continua] == [
        {"s0": (("2",), ("1", "2"))},
        {"s0": (("1", "2"), ("2",))},
    ]


def test_a_large_game_lists_less_and_says_so(monkeypatch):
    game = mg.load("vrancx-game")
    monkeypatch.setattr(limits, "REST_SUPPORTS", 80)
    points = mg.dynamics(game).rest_points
    assert (len(points), points.complete) == (16, False)
    assert "Only the pure ones are listed" in str(points)
    monkeypatch.setattr(limits, "PURE_REST_POINTS", 15)
    points = mg.dynamics(game).rest_points
    assert [x.stability for x in points] == ["stable"] * 4
    assert "Only the pure equilibria are listed" in str(points)
    assert "Incomplete: no rest point" in str(mg.dynamics(mg.load("price-competition")))


def test_basins_have_their_known_area():
    """The border between them is a level line of a constant of motion."""
    basins = mg.dynamics(HUNT).basins(2000, seed=3)
    x, y = np.random.default_rng(0).random((2, 10**6))
    level = np.log(x * (1 - x) ** 2) - np.log(y * (1 - y) ** 2)
    area = np.mean(np.where(x > 1 / 3, (y > 1 / 3) | (level < 0), (y > 1 / 3) & (level > 0)))
    assert (basins[0].ending, basins[0].policy) == ("stable", {"s0": ("1", "1")})
    assert basins[0].low < area < basins[0].high
    assert [x.runs for x in basins] == [basins[0].runs, 2000 - basins[0].runs, 0]


def test_cycles_ties_and_short_runs_are_told_apart():
    shapley = mg.MarkovGame.from_payoffs(np.eye(3), np.roll(np.eye(3), 1, axis=1))
    tied = mg.MarkovGame.from_payoffs([[1, 1], [0, 0]], [[0, 0], [0, 0]])
    for game, steps, ending in [
        (PENNIES, 150, "cycling"),
        (shapley, 500, "cycling"),
        (tied, 500, "at rest"),
        (HUNT, 1, "unfinished"),
    ]:
        first = mg.dynamics(game).basins(5, steps=steps)[0]
        assert (first.ending, first.share) == (ending, 1)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: mg.dynamics(mg.load("big-match").with_discount(None)), r"never leaves \{won\}"),
        (lambda: mg.dynamics(mg.load("taxicab").with_discount(1)), "not total reward"),
        (lambda: mg.dynamics(HUNT.with_discount([0.5, 0.9])), "one discount"),
        (lambda: mg.dynamics(mg.load("vrancx-parametric")).rest_points, "needs numbers"),
        (lambda: mg.dynamics(HUNT).trajectory("uniform", -1), "time: it must be from 0"),
        (lambda: mg.dynamics(HUNT).trajectories([[[[1, 1], [1, 0]]]], 1), "not a strategy"),
        (lambda: mg.dynamics(HUNT).trajectories([[1, 0]], 1), "axes"),
        (lambda: mg.dynamics(HUNT).basins(0), "at least 1"),
        (lambda: mg.plot(mg.dynamics(drawn(0, 1, 2, 4))), "two or three actions"),
        (
            lambda: mg.dynamics(HUNT).with_runs(mg.learn(PENNIES, "automata", steps=9, runs=1)),
            "another",
        ),
    ],
)
def test_what_has_no_answer_is_refused(ask, message):
    with pytest.raises(mg.InputError, match=message):
        ask()


def test_every_result_is_written_in_every_format_and_pickles():
    flow = mg.dynamics(mg.load("no-pure-equilibrium"))
    results = [flow, flow.velocity("uniform"), flow.trajectory("uniform", 1, samples=2)]
    for result in [*results, flow.rest_points, flow.basins(3, steps=5)]:
        for form in "text", "markdown", "latex", "html", "csv", "json":
            assert mg.render(pickle.loads(pickle.dumps(result)), form) == mg.render(result, form)
    last = json.loads(mg.render(flow, "json"))["rest_points"][-1]
    assert last["strategies"]["state 1"] == [{"keep": "1/3", "send": "2/3"}, {"-": "1"}]
    assert last["stability"] == "undecided"


def test_a_portrait_marks_rest_points_and_draws_runs():
    runs = mg.learn(HUNT, "automata", runs=1, steps=2000)
    (axes,) = mg.plot(mg.dynamics(HUNT).with_runs(runs)).axes
    marks = {x.get_markerfacecolor(): x.get_xydata() for x in axes.lines if x.get_marker() == "o"}
    assert marks["black"].tolist() == [[1, 1], [0, 0]]
    assert marks["white"].tolist() == [[1, 0], [0, 1], [1 / 3, 1 / 3]]
    first = runs.runs[0].trace.probabilities["s0", HUNT.agents[0]][:, 0]
    assert any(np.array_equal(line.get_xdata(), first) for line in axes.lines)
