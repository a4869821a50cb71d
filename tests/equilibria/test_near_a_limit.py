"""What holds near an end of a range agrees with the numeric game very close to that end."""

import random
from fractions import Fraction

import pytest
import sympy

import markovgames as mg
from tests.equilibria.conditional_games import WIN_STAY

TINY = Fraction(1, 10**40)
CLOSE = Fraction(1, 10**30)


def tied_game(seed, agents=2, discount=None):
    """Certain moves and few rewards, so that the limit has to break many ties."""
    draw, states = random.Random(seed), ["x", "y", "z"][: 4 - agents]
    return mg.MarkovGame.from_functions(
        agents=["a", "b"][:agents],
        states=states,
        actions=[["0", "1"]] * agents,
        transition=lambda state, play: {draw.choice(states): 1},
        reward=lambda state, play: [draw.randrange(3) for _ in range(agents)],
        discount=discount,
        initial="x",
    )


def policies(result):
    return [item.policy for item in result]


def are_close(limits, numbers, scale=1):
    pairs = zip(limits, numbers, strict=True)
    return all(type(x) is Fraction and abs(x - y * scale) < CLOSE for x, y in pairs)


def cases(seed):
    """A game near a limit, the game at a value next to it, and the factor of a value per step."""
    game = tied_game(seed)
    yield game.with_errors("e").near(e=0), game.with_errors(TINY), 1
    yield game.with_errors("e").near(e=1), game.with_errors(1 - TINY), 1
    yield game.near(discount=1), game.with_discount(1 - TINY), TINY
    yield game.with_discount("d").near(d=0), game.with_discount(TINY), 1


@pytest.mark.parametrize("seed", range(12))
def test_tables_equilibria_and_verdicts(seed):
    for near, numeric, scale in cases(seed):
        table, reference = mg.limiting_game(near), mg.limiting_game(numeric)
        assert all(are_close(paid, reference[policy], scale) for policy, paid in table.items())
        for view in "automata", "agent":
            found, expected = mg.pure_equilibria(near, view), mg.pure_equilibria(numeric, view)
            assert found.complete
            assert set(policies(found)) == set(policies(expected))
        by_policy = {item.policy: item for item in expected}
        for item in found:
            other = by_policy[item.policy]
            assert are_close(item.payoffs, other.payoffs, scale)
            assert all(
                are_close(item.values[s], other.values[s], scale) for s in other.values or ()
            )
        for policy in list(table)[::3]:
            verdict = mg.judge(near, policy)
            assert verdict.is_equilibrium is (policy in policies(expected))
            assert are_close(verdict.payoffs, reference[policy], scale)


@pytest.mark.parametrize("seed", range(12))
def test_distributions(seed):
    near, numeric, _ = next(cases(seed))
    found, expected = map(mg.stationary_distributions, (near, numeric))
    assert are_close(found.to_numpy(object).ravel(), expected.to_numpy(object).ravel())


@pytest.mark.parametrize("seed", range(20))
def test_a_blackwell_optimal_policy(seed):
    game = tied_game(seed, agents=1)
    found, numeric = mg.solve(game.near(discount=1)), game.with_discount(1 - TINY)
    best = mg.solve(numeric).values
    assert {s: v for s, (v,) in mg.evaluate(numeric, found.strategies).values.items()} == best
    assert are_close(found.values.values(), best.values(), TINY)


def test_an_end_that_is_a_fraction():
    game = mg.MarkovGame.from_payoffs(
        ["(9*r^2 - 4)/(3*r - 2)", "6*r", "r^2"], parameters={"r": ("1/5", "2/3")}
    )
    high, low = (mg.pure_equilibria(game.near(r=end)) for end in ("2/3", "1/5"))
    assert [item.payoffs for item in (*high, *low)] == [(4,), (Fraction(13, 5),)]


def test_an_end_that_a_constraint_gives():
    game = mg.MarkovGame.from_payoffs(
        ["r", "r^2"], parameters={"r": (None, None)}, constraints=["0 < r", "3 - 3*r >= 0"]
    )
    for end in 0, 1:
        assert policies(mg.pure_equilibria(game.near(r=end))) == [{"s0": ["1"]}]


@pytest.fixture(scope="module")
def resource():
    return mg.load("cooperation-resource").with_memory(1).with_errors("eps").near(eps=0)


def test_the_resource_has_three_equilibria_when_errors_are_rare(resource):
    assert len(mg.pure_equilibria(resource.substitute(b1=2, b2="6/5", c=1))) == 3


def test_the_condition_for_win_stay_lose_shift(resource):
    plays = [entry.split("=")[1].split(",") for entry in WIN_STAY.split("; ")]
    verdict = mg.judge(resource, dict(zip(resource.states, plays, strict=True)), solve_for="c")
    b1, b2, c = sympy.symbols("b1 b2 c")
    (condition,) = verdict.conditions
    assert (condition.lhs, condition.rel_op) == (c, "<")
    assert sympy.expand(condition.rhs - (2 * b1 - b2) / 2) == 0
    assert verdict.payoffs == (b1 - c, b1 - c)
    assert set(verdict.sample) == {"b1", "b2", "c"}


@pytest.mark.parametrize(
    ("job", "message"),
    [
        (lambda game: game.near(r="1/2"), "1/2 is not an end of its range"),
        (lambda game: game.near(q=0), "unknown parameter 'q'"),
        (lambda game: game.near(), "name one parameter"),
        (lambda game: game.near(r=0).near(discount=1), "only one limit"),
        (lambda game: mg.regions(game.near(r=0)), "is not possible near r = 0"),
        (lambda game: mg.mixed_equilibria(game.near(r=0)), "is not possible near r = 0"),
        (lambda game: mg.dynamics(game.near(r=0)), "is not possible near r = 0"),
        (lambda game: mg.verify(game.near(r=0)), "is not possible near r = 0"),
        (lambda game: mg.save(game.near(r=0), "never-written.toml"), "is not possible near r = 0"),
        (lambda _: mg.solve(mg.load("big-match").near(discount=1)), "only an MDP or team"),
        (
            lambda _: mg.load("vrancx-parametric", constraints=["r > 1/3"]).near(r=0),
            "0 is not an end of its range, which ends at 1/3 and at 2",
        ),
        (
            lambda _: mg.load("vrancx-parametric", constraints=["r^2 > 1/3"]).near(r=0),
            "needs r.*2 > 1/3",
        ),
        (
            lambda _: mg.load("prisoners-dilemma", constraints=["0 < S < d"]).near(d=0),
            "needs 0 < S and S < d, which",
        ),
    ],
)
def test_refusals(job, message):
    with pytest.raises(mg.InputError, match=message):
        job(mg.load("vrancx-parametric"))


def test_a_payoff_without_a_limit_is_refused():
    near = mg.MarkovGame.from_payoffs(["1/e", "1"], parameters={"e": (0, 1)}).near(e=0)
    with pytest.raises(mg.InputError, match="grows without bound as e tends to 0"):
        mg.render(mg.limiting_game(near))
