"""Total reward and horizons, against every pure policy and against backward induction."""

import copy
import random
from collections import Counter
from fractions import Fraction
from itertools import product
from math import inf

import networkx as nx
import pytest

import markovgames as mg
from markovgames import MarkovGame

HALF = Fraction(1, 2)


def solved(rows):
    """The solution of a regular linear system, given as rows with their right-hand side last."""
    for k in range(len(rows)):
        pivot = rows.pop(next(i for i in range(k, len(rows)) if rows[i][k]))
        pivot = [Fraction(x) / pivot[k] for x in pivot]
        rows = [[a - row[k] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
        rows.insert(k, pivot)
    return [row[-1] for row in rows]


def totals(chain):
    """The total reward from each state of a list of (reward, row), or why there is none."""
    states = range(len(chain))
    graph = nx.DiGraph([(s, t) for s in states for t in chain[s][1]])
    graph.add_edges_from((s, "end") for s in states if sum(chain[s][1].values()) < 1)
    resting, losing = set(), set()
    for members in map(list, nx.attracting_components(graph)):
        if members == ["end"] or not any(chain[s][0] for s in members):
            resting.update(members)
            continue
        balance = [[chain[s][1].get(t, 0) - (s == t) for s in members] + [0] for t in members[1:]]
        shares = solved([*balance, [1] * (len(members) + 1)])
        gain = sum(share * chain[s][0] for share, s in zip(shares, members, strict=True))
        if gain >= 0:
            return "infinite" if gain else "does not converge"
        losing |= {*members, *nx.ancestors(graph, members[0])}
    steps = [(0, {}) if s in resting | losing else chain[s] for s in states]
    rows = [[(s == t) - to.get(t, 0) for t in states] + [r] for s, (r, to) in enumerate(steps)]
    return [-inf if s in losing else value for s, value in enumerate(solved(rows))]


def game_of(model, shape):
    """model[s][joint action] is (rewards, row). What a row lacks is the chance of ending."""
    return MarkovGame.from_functions(
        agents=["a", "b", "c"][: len(shape)],
        states=range(len(model)),
        actions=[range(count) for count in shape],
        transition=lambda s, play: model[s][play][1] or {0: 0},
        reward=lambda s, play: model[s][play][0],
        discount=1,
        shortfall=True,
    )


def random_mdp(rng, size, rewards=(0, 0, 0, 0, -1, -1, -2, 1)):
    def outcome():
        s, t = rng.sample(range(size), 2)
        to = rng.choice([{s: 1}, {s: 1}, {s: 1}, {s: HALF, t: HALF}, {s: HALF}, {}])
        return [rng.choice(rewards) + (0 if to else rng.randint(-2, 2))], to

    return [{(a,): outcome() for a in range(2)} for _ in range(size)]


def chain_of(model, plays, agent=0):
    return [(row[play][0][agent], row[play][1]) for row, play in zip(model, plays, strict=True)]


def plays_of(result):
    return [tuple(int(max(x, key=x.get)) for x in play) for play in result.strategies.values()]


def test_mdps_agree_with_the_best_of_all_policies():
    rng, seen = random.Random(1), Counter()
    for _ in range(200):
        model = random_mdp(rng, rng.randint(2, 4))
        game, earned = game_of(model, [2]), [totals(chain_of(model, p)) for p in product(*model)]
        faults = {x for x in earned if isinstance(x, str)}
        best = [] if faults else list(map(max, zip(*earned, strict=True)))
        if faults or -inf in best:
            seen[max(faults, default="trapped")] += 1
            with pytest.raises(mg.InputError, match=f"{max(faults, default='no policy')}.* -> "):
                mg.solve(game)
            continue
        seen["avoided" if any(-inf in x for x in earned) else "finite"] += 1
        result = mg.solve(game)
        assert list(result.values.values()) == best == totals(chain_of(model, plays_of(result)))
        assert mg.check(game, mg.certificate(result))
        plays, values = rng.choice(list(zip(product(*model), earned, strict=True)))
        policy = {str(s): [str(a)] for s, (a,) in enumerate(plays)}
        if -inf in values:
            with pytest.raises(mg.InputError, match="minus infinity"):
                mg.evaluate(game, policy)
            continue
        assert [v for (v,) in mg.evaluate(game, policy).values.values()] == values
        verdict = mg.judge(game, policy)
        assert verdict.is_equilibrium == (values == best)
        assert mg.check(game, mg.certificate(verdict))
        assert mg.exploitability(game, policy).value == max(
            b - v for b, v in zip(best, values, strict=True)
        )
    assert len(seen) == 5 and min(seen.values()) >= 2, seen


def test_a_guess_in_floats_does_not_mislead_a_larger_mdp():
    rng = random.Random(2)
    for _ in range(5):
        model = random_mdp(rng, 20, (0, 0, -1))
        for row in model:
            row[2,] = [rng.randint(-3, 1)], {}
        game = game_of(model, [3])
        result = mg.solve(game)
        assert list(result.values.values()) == totals(chain_of(model, plays_of(result)))
        assert mg.check(game, mg.certificate(result))


def random_game(rng, zero_sum=False):
    """Two states in which both agents choose, and one in which play rests."""

    def outcome():
        first, second = rng.randint(-3, 3), rng.randint(-3, 3)
        leaving = rng.choice([HALF, Fraction(1, 5), 1])
        to = {rng.randrange(2): 1 - leaving, 2: rng.choice([0, leaving])}
        return [first, -first if zero_sum else second], {t: p for t, p in to.items() if p}

    plays = list(product(range(2), repeat=2))
    return [{p: outcome() for p in plays} for _ in range(2)] + [
        dict.fromkeys(plays, ([0, 0], {2: 1}))
    ]


def test_pure_equilibria_agree_with_the_definition():
    rng, count = random.Random(3), 0
    for _ in range(4):
        model = random_game(rng)
        policies = list(product(*model))
        paid = {p: [sum(totals(chain_of(model, p, k))) for k in range(2)] for p in policies}
        stable = {
            p
            for p in policies
            if not any(
                paid[q][k] > paid[p][k]
                and all(x[1 - k] == y[1 - k] for x, y in zip(p, q, strict=True))
                for q, k in product(policies, range(2))
            )
        }
        count += len(stable)
        game = game_of(model, [2, 2])
        for method in "table", "replies":
            found = mg.pure_equilibria(game, method=method)
            assert {tuple(tuple(map(int, x)) for x in e.policy.values()) for e in found} == stable
            assert mg.check(game, mg.certificate(found))
    assert count


def test_stationary_equilibria_leave_no_gain():
    """Each of the two steps is played as one of the three equilibria of the stage game."""
    game = MarkovGame.from_payoffs([[3, 0], [0, 2]], [[2, 0], [0, 3]]).with_horizon(2)
    found = mg.mixed_equilibria(game)
    stage = [3, 2, Fraction(6, 5)]
    assert found.complete
    assert sorted(e.payoffs[0] for e in found) == sorted(map(sum, product(stage, stage)))
    assert all(mg.exploitability(game, e.strategies).value == 0 for e in found)
    assert mg.check(game, mg.certificate(found))


def test_zero_sum_strategies_guarantee_their_bounds():
    rng = random.Random(4)
    for _ in range(4):
        game = game_of(random_game(rng, zero_sum=True), [2, 2])
        result = mg.solve(game)
        most = mg.best_response(game, result.strategies, "a").values
        least = mg.best_response(game, result.strategies, "b").values
        for state, (low, high) in result.bounds.items():
            assert low <= most[state] and -least[state] <= high and high - low <= 1e-9
            assert most[state] + least[state] <= 1e-8
        assert mg.check(game, mg.certificate(result))


def test_a_horizon_agrees_with_backward_induction():
    for discount in None, Fraction(1, 2):
        game = mg.load("taxicab").with_discount(discount)
        found, values = mg.solve(game.with_horizon(4)).values, dict.fromkeys(game.states, 0)
        for step in reversed(range(4)):
            values = {
                s: max(
                    game.reward(s, play)[0]
                    + (discount or 1)
                    * sum(p * values[t] for t, p in game.transition(s, play).items())
                    for play in game.plays(game.state_index(s))
                )
                for s in game.states
            }
            assert {s: found[f"{s}@{step}"] for s in game.states} == values


def test_the_finitely_repeated_dilemma_has_only_defection():
    dilemma = MarkovGame.from_payoffs([[3, 0], [5, 1]], [[3, 5], [0, 1]])
    (found,) = mg.pure_equilibria(dilemma.with_discount(1).with_horizon(3))
    assert found.payoffs == (3, 3) and set(found.policy.values()) == {("2", "2")}
    with pytest.raises(mg.InputError, match=r"must end or come to rest.* s0 \(1, 1\) -> s0"):
        mg.pure_equilibria(dilemma.with_discount(1))
    with pytest.raises(mg.TooLargeError, match="shorter horizon"):
        dilemma.with_horizon(10**12)
    with pytest.raises(mg.InputError, match="at least 1"):
        dilemma.with_horizon(0)
    with pytest.raises(mg.InputError, match="all agents or to none"):
        dilemma.with_discount([1, 0.5])


def waiting(prize):
    return game_of([{(0,): ([0], {0: 1}), (1,): ([prize], {})}], [2])


@pytest.mark.parametrize(
    "job",
    [
        lambda game: mg.pure_equilibria(game, method="boxes"),
        mg.mixed_equilibria,
        lambda game: mg.solve(game, method="value-iteration"),
        lambda game: mg.learn(game, "q"),
    ],
)
def test_methods_that_need_an_end_name_the_loop(job):
    with pytest.raises(mg.InputError, match=r"cycle 0 \(0\) -> 0"):
        job(waiting(1))


@pytest.mark.parametrize(
    ("prize", "action", "value"), [(1, "0", "1"), (1, "0", "5"), (-1, "1", "-1")]
)
def test_the_checker_rejects_other_solutions_of_the_equations(prize, action, value):
    game = waiting(prize)
    proof = copy.deepcopy(mg.certificate(mg.solve(game)))
    assert mg.check(game, proof)
    proof["strategies"]["0"] = [{action: "1"}]
    proof["optimum"]["a"]["values"] = [value]
    assert not mg.check(game, proof)


def frozen_lake():
    """The slippery lake, with thirds rounded in two ways as Gymnasium has them."""
    lake, moves = "SFFFFHFHFFFHHFFG", [(0, -1), (1, 0), (0, 1), (-1, 0)]

    def entry(state, direction, chance):
        row, column = (
            min(max(x + d, 0), 3) for x, d in zip(divmod(state, 4), moves[direction], strict=True)
        )
        target = 4 * row + column
        return chance, target, float(lake[target] == "G"), lake[target] in "GH"

    slips = (-1, (1 - 1 / 3) / 2), (0, 1 / 3), (1, (1 - 1 / 3) / 2)
    return {
        s: {
            a: [(1.0, s, 0, True)] if kind in "GH" else [entry(s, (a + t) % 4, p) for t, p in slips]
            for a in range(4)
        }
        for s, kind in enumerate(lake)
    }


def test_frozen_lake():
    class Environment:
        P, initial_state_distrib = frozen_lake(), [1.0] + [0.0] * 15

    game = MarkovGame.from_gymnasium(Environment(), discount=1)
    assert game.initial == {"0": 1}
    result = mg.solve(game)
    assert result.values["0"] == Fraction(14, 17) == mg.evaluate(game, result.strategies).payoffs[0]
    assert "14/17" in mg.render(result, "json")
    discounted = MarkovGame.from_gymnasium(frozen_lake(), discount=0.9)
    assert mg.solve(discounted).values["0"] == Fraction(4348890, 63127201)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (object(), "no table of transitions"),
        ({0: {0: [(1, 0, 0)]}}, r"P\[0\]\[0\]: .*must list"),
        ({0: {0: [(1, 7, 0, False)]}}, "next state 7"),
        ({0: {0: [(0.5, 0, 0, False)]}}, "sum to 0.5"),
        ({0: {0: [(1, 0, 0, "False")]}}, "True or False"),
    ],
)
def test_a_bad_table_is_refused(table, message):
    with pytest.raises(mg.InputError, match=message):
        MarkovGame.from_gymnasium(table)
