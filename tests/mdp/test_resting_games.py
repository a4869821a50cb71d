"""Games of total reward that play may rest in without ending, against their definitions."""

import pickle
import random
from collections import Counter
from fractions import Fraction
from itertools import product
from math import prod

import pytest
import sympy

import markovgames as mg
from markovgames import MarkovGame, limits
from markovgames.equilibria.pure import search_plan
from markovgames.equilibria.pure.response_rounds import ResponseRounds
from tests.mdp.test_total_reward import HALF, chain_of, game_of, totals

THIRD = Fraction(1, 3)


def resting_model(rng, size, shape, zero_sum=False):
    """Every policy has finite totals, and some policy rests where another is paid."""

    def outcome():
        s, t = rng.randrange(size), rng.randrange(size)
        to = rng.choice([{s: 1}, {s: 1}, {s: THIRD} | {t: 1 - THIRD}, {s: HALF}, {}, {}])
        is_paid = rng.random() < (0.9 if sum(to.values()) < 1 else 0.15)
        paid = [rng.randint(-3, 3) if is_paid else 0 for _ in shape]
        return [paid[0], -paid[0]] if zero_sum else paid, to

    while True:
        model = [{p: outcome() for p in product(*map(range, shape))} for _ in range(size)]
        game = game_of(model, shape)
        try:
            if game.criterion.endless and not game.is_team:
                return model, game
        except mg.InputError:
            continue


def passing(size, shape):
    """The first agent passes play on, or quits at a loss. Only passing everywhere avoids that."""
    quitting = [-1] + [1] * (len(shape) - 1), {}
    model = [
        {
            play: quitting if play[0] else ([0] * len(shape), {(state + 1) % size: 1})
            for play in product(*map(range, shape))
        }
        for state in range(size)
    ]
    return model, game_of(model, shape)


def all_values(model, agents):
    return {p: [totals(chain_of(model, p, k)) for k in range(agents)] for p in product(*model)}


def as_policy(plays):
    return {str(s): list(map(str, play)) for s, play in enumerate(plays)}


def as_plays(policy):
    return tuple(tuple(map(int, play)) for play in policy.values())


def deviations(plays, shape, view):
    """Each agent with each other policy that it can bring about."""
    for agent, count in enumerate(shape):
        for actions in product(range(count), repeat=len(plays)):
            pairs = zip(plays, actions, strict=True)
            moved = tuple((*play[:agent], a, *play[agent + 1 :]) for play, a in pairs)
            changes = sum(x != y for x, y in zip(plays, moved, strict=True))
            if changes == 1 or (changes and view == "agent"):
                yield agent, moved


def equilibria_of(values, shape, view):
    """Those from which nobody gains in any state, each with whether all deviations lose."""
    found = {}
    for plays, earned in values.items():
        gains = [
            [new - old for new, old in zip(values[moved][k], earned[k], strict=True)]
            for k, moved in deviations(plays, shape, view)
        ]
        if max(map(max, gains)) <= 0:
            found[plays] = all(map(any, gains))
    return found


def listed(found):
    return {as_plays(item.policy): item.strict for item in found}


@pytest.mark.parametrize(
    ("size", "shape", "count"), [(2, [2, 2], 20), (3, [2, 2], 8), (2, [2] * 3, 3)]
)
def test_tables_and_pure_equilibria_agree_with_the_definition(size, shape, count):
    rng, seen = random.Random(size * len(shape)), Counter()
    for model, game in [
        passing(size, shape),
        *(resting_model(rng, size, shape) for _ in range(count)),
    ]:
        values, start = all_values(model, len(shape)), rng.randrange(size)
        for policy, paid in mg.limiting_game(game).items():
            assert list(paid) == [sum(x) / size for x in values[as_plays(policy)]]
        game = game.with_initial(str(start))
        for policy, paid in pickle.loads(pickle.dumps(mg.limiting_game(game))).items():
            assert list(paid) == [x[start] for x in values[as_plays(policy)]]
        agent, automata = (equilibria_of(values, shape, v) for v in ("agent", "automata"))
        seen.update(agent=len(agent), only_automata=len(automata) - len(agent))
        for view, expected in ("agent", agent), ("automata", automata):
            found = mg.pure_equilibria(game, view)
            assert found.complete and listed(found) == expected
        assert mg.check(game, mg.certificate(found))
        searched = mg.pure_equilibria(game, method="replies")
        assert searched.complete and listed(searched) == agent
        assert mg.check(game, mg.certificate(searched))
        assert listed(x.row(game) for x in ResponseRounds(game, "agent").run(5000)).keys() <= {
            *agent
        }
    assert seen["agent"] and seen["only_automata"], seen


def test_verdicts_and_responses_agree_with_the_definition():
    rng, shape = random.Random(5), [2, 2]
    for model, game in [passing(2, shape), *(resting_model(rng, 2, shape) for _ in range(6))]:
        values = all_values(model, 2)
        stable = {view: equilibria_of(values, shape, view) for view in ("agent", "automata")}
        for plays, earned in values.items():
            for view, expected in stable.items():
                verdict = mg.judge(game, as_policy(plays), view)
                assert verdict.is_equilibrium == (plays in expected)
                assert mg.check(game, mg.certificate(verdict))
            result = mg.exploitability(game, as_policy(plays))
            assert mg.check(game, mg.certificate(result))
            for agent, response in enumerate(result.responses):
                others = [values[q][k] for k, q in deviations(plays, shape, "agent") if k == agent]
                best = list(map(max, zip(earned[agent], *others, strict=True)))
                assert list(response.values.values()) == best


def test_a_large_table_with_many_ties_agrees_with_the_search():
    game = mg.load("frozen-lake")
    searched = mg.pure_equilibria(game, method="replies")
    assert len(searched) == 6 and {item.payoffs for item in searched} == {(Fraction(14, 17),)}
    assert listed_names(mg.pure_equilibria(game)) == listed_names(searched)


def listed_names(found):
    return [(item.policy, item.payoffs, item.strict) for item in found]


def test_a_game_beyond_the_table_gives_true_equilibria(monkeypatch):
    model, game = resting_model(random.Random(6), 3, [2, 2])
    expected = equilibria_of(all_values(model, 2), [2, 2], "agent")
    monkeypatch.setattr(search_plan, "_ALWAYS_TABLE", 1)
    monkeypatch.setattr(limits, "STREAMED_POLICIES", 1)
    assert expected and listed(mg.pure_equilibria(game, time_limit=60)).keys() == expected.keys()
    with pytest.raises(mg.InputError, match="automata view needs the table"):
        mg.pure_equilibria(game, "automata")


def test_a_policy_that_loses_for_ever_has_no_row_in_a_table():
    game = game_of([{(0,): ([-1], {0: 1}), (1,): ([2], {})}], [2])
    for job in mg.limiting_game, mg.pure_equilibria:
        with pytest.raises(mg.InputError, match=r"cycle 0 \(0\) -> 0.*use `solve`"):
            job(game)


def test_waiting_at_a_positive_value_is_no_best_response():
    """Waiting ties with taking the prize for one step, but never earns it."""
    outcomes = {(0, 0): ([0, 0], {0: 1}), (1, 0): ([1, 2], {})}
    game = game_of([outcomes], [2, 1])
    assert mg.judge(game, "0=0,0").deviation.gain == 1
    root = sympy.sqrt(2) / 2
    verdict = mg.judge(game, {"0": [{"0": root, "1": 1 - root}, "0"]})
    assert verdict.is_equilibrium and verdict.payoffs == (1, 2)
    with pytest.raises(mg.InputError, match="irrational probabilities needs a game that ends"):
        mg.certificate(verdict)


def secured(model, strategies, agent):
    """The least that an agent gets from each state, over all pure replies."""
    earned = []
    for replies in product(range(2), repeat=len(model)):
        chain = []
        for row, profile, reply in zip(model, strategies.values(), replies, strict=True):
            reward, to = 0, Counter()
            for action, chance in profile[agent].items():
                paid, moves = row[(reply, int(action)) if agent else (int(action), reply)]
                reward += chance * paid[agent]
                to.update({target: chance * p for target, p in moves.items()})
            chain.append((reward, dict(+to)))
        earned.append(totals(chain))
    return list(map(min, zip(*earned, strict=True)))


def test_zero_sum_values_lie_between_what_the_strategies_secure():
    rng, seen = random.Random(7), Counter()
    for _ in range(40):
        model, game = resting_model(rng, rng.randint(1, 3), [2, 2], zero_sum=True)
        near, exact = mg.solve(game, tolerance=1e-7), mg.solve(game)
        assert exact.exact
        seen[near.exact, bool(exact.strategies)] += 1
        first, second = (secured(model, near.strategies, agent) for agent in range(2))
        for state, least, conceded in zip(game.states, first, second, strict=True):
            low, high = near.bounds[state]
            assert low <= least <= exact.values[state] <= -conceded <= high <= low + 1e-7
        assert mg.check(game, mg.certificate(exact))
    assert len(seen) == 3, seen


def snowball():
    """Everett's game: the value is 1, but no strategy of the first agent secures it."""
    win, loss = ([1, -1], {}), ([-1, 1], {})
    return [{(0, 0): ([0, 0], {0: 1}), (0, 1): win, (1, 0): win, (1, 1): loss}]


def test_a_value_that_no_strategy_attains():
    game = game_of(snowball(), [2, 2])
    assert mg.solve(game).value == 1 and not mg.solve(game).strategies
    near = mg.solve(game, tolerance=1e-9)
    assert 1 - 1e-9 < secured(snowball(), near.strategies, 0)[0] < 1
    for places in 2, 6, 14:
        strategies, loss = near.rounded_strategies(places)
        assert 1 - secured(snowball(), strategies, 0)[0] <= loss <= max(2.1 / 10**places, 1e-9)


def test_a_game_too_large_for_the_table_gets_bounds_or_a_way_out():
    """Each of seven rounds of the snowball game leads to the next, and only the last one pays."""
    model = [
        {
            play: ([0, 0], {state + (play != (0, 0)): 1}) if play != (1, 1) else ([-1, 1], {})
            for play in product(range(2), repeat=2)
        }
        for state in range(6)
    ]
    model.append(snowball()[0] | {(0, 0): ([0, 0], {6: 1})})
    game = game_of(model, [2, 2])
    found = mg.solve(game)
    assert all(1 - 1e-9 < low < 1 <= high for low, high in found.bounds.values())
    assert mg.check(game, mg.certificate(found))
    with pytest.raises(mg.TooLargeError, match="leave out --exact"):
        mg.solve(game, exact=True)


@pytest.mark.parametrize("discount", [None, HALF])
def test_a_constant_sum_game_with_a_horizon(discount):
    """The stage game is worth 5/2, whoever is behind."""
    first = [[4, 1], [2, 3]]
    stage = MarkovGame.from_payoffs(first, [[5 - x for x in row] for row in first])
    game = stage.with_discount(discount).with_horizon(3)
    result = mg.solve(game)
    assert result.value == Fraction(5, 2) * sum(prod([discount or 1] * t) for t in range(3))
    assert mg.exploitability(game, result.strategies).value == 0
    assert mg.check(game, mg.certificate(result))


def test_a_constant_sum_is_no_conflict_if_actions_change_the_length_of_play():
    outcomes = {(0, 0): ([1, 2], {0: HALF}), (1, 0): ([2, 1], {})}
    with pytest.raises(mg.InputError, match="not the same at every step"):
        mg.solve(game_of([outcomes], [2, 1]))


def test_only_a_chance_of_ending_that_was_not_stated_gets_a_note():
    assert not mg.load("irrational-value").notes
    game = game_of([{(0,): ([1], {0: HALF})}], [1])
    note = "Where the probabilities sum to less than 1 (1 row), the rest is the chance of ending."
    assert game.notes == game.with_discount(HALF).notes == (note,)


@pytest.mark.parametrize(("claim", "status"), [(1, 0), ('"999999999999/1000000000000"', 1)])
def test_a_claim_on_a_value_that_no_strategy_attains(cli, tmp_path, claim, status):
    path = tmp_path / "snowball.toml"
    mg.save(game_of(snowball(), [2, 2]), path)
    path.write_text(f"{path.read_text()}\n[expect]\nvalue = {claim}\n")
    assert cli("verify", path).status == status
    assert "optimal strategies may not exist" in cli("solve", path).out
