"""The table, its equilibria and their marks, against the definitions."""

from fractions import Fraction

import numpy as np
import pytest

import markovgames as mg
from markovgames import limits
from markovgames.limiting import stable_policies
from tests.reference import KINDS, distribution, plain_game, recurrent_classes


def views(game):
    return ["agent", "automata"] + ["superagent"] * game.is_team


@pytest.fixture(scope="module", params=KINDS)
def games(request):
    return [plain_game(seed, request.param) for seed in range(8 if request.param == "tiny" else 24)]


def test_payoffs(games):
    for plain in games:
        for view in views(plain.game()):
            table = mg.limiting_game(plain.game(), view)
            assert dict(table.items()) == {plain.named(p): own for p, own in plain.payoffs.items()}
            assert table[plain.named(plain.policies[-1])] == plain.payoffs[plain.policies[-1]]


def test_equilibria_and_their_marks(games, path):
    for plain in games:
        for view in views(plain.game()):
            found = mg.limiting_game(plain.game(), view).equilibria()
            assert {e.policy: (e.payoffs, e.strict, e.pareto_optimal) for e in found} == {
                plain.named(p): (
                    plain.payoffs[p],
                    all(gain < 0 for gain in plain.gains(p, view)),
                    plain.pareto_optimal(p),
                )
                for p in plain.equilibria(view)
            }


def test_estimates_keep_within_their_bound(games, path):
    for plain in games:
        limiting = mg.limiting_game(plain.game(), "automata")
        table = limiting.table
        for agent, column in enumerate(table.payoffs.column_of):
            system, own = table.payoffs.sources[column]
            low, span = (Fraction(str(x[own])) for x in system.scaled_rates[1:])
            for policy, estimate in zip(plain.policies, table.estimates[column], strict=True):
                scaled = (plain.payoffs[policy][agent] - low) / (span or 1)
                assert (estimate == 0) == (scaled == 0)
                assert abs(Fraction(estimate) - scaled) <= scaled * Fraction(table.slack) / 2 or (
                    scaled < estimate == 2.0**-1000
                )


def test_deviations_gain_the_most(games):
    for plain in games[:10]:
        for view in views(plain.game()):
            table = mg.limiting_game(plain.game(), view)
            for policy in plain.policies[::7]:
                most = max([0, *plain.gains(policy, view)])
                move = table.deviation(plain.named(policy))
                assert (move.gain if move else 0) == most
                if move:
                    allowed = {
                        plain.named(b): plain.table[b][k] for k, b in plain.deviations(policy, view)
                    }
                    assert allowed[move.policy] == move.after


def test_least_regret_where_there_is_no_equilibrium(path):
    seen = 0
    for seed in range(40):
        plain = plain_game(
            seed, ["dense", "ties", "close", "ring"][seed % 4], 16, 2, 2, False, True
        )
        for view in "agent", "automata":
            found = mg.limiting_game(plain.game(), view).equilibria()
            if found:
                assert found.least_regret is None
                continue
            seen += 1
            assert found.least_regret.regret == min(
                max(plain.gains(p, view)) for p in plain.policies
            )
    assert seen >= 8


def test_streamed_table_gives_the_same_equilibria(games, monkeypatch):
    monkeypatch.setattr(stable_policies, "TILE", 8)
    monkeypatch.setattr(stable_policies, "_TILE_OVERHEAD", 0)
    monkeypatch.setattr(mg.limiting_game(games[0].game()).__class__, "is_held", False)
    for plain in games[:12]:
        for view in views(plain.game()):
            found = mg.limiting_game(plain.game(), view).equilibria()
            strict = {
                plain.named(p): all(g < 0 for g in plain.gains(p, view))
                for p in plain.equilibria(view)
            }
            assert {e.policy: e.strict for e in found} == strict
            assert all(e.pareto_optimal is None for e in found)


def test_distributions(games):
    for plain in games:
        found = [
            (row.policy, list(row.distribution.values()))
            for row in mg.stationary_distributions(plain.game())
        ]
        assert found == [
            (plain.named(p), distribution(plain.matrix(p), members))
            for p in plain.policies
            for members in recurrent_classes(plain.matrix(p))
        ]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["ring", "sparse", "discounted"])
def test_many_states_without_a_choice(kind, path):
    for seed in range(4):
        plain = plain_game(seed, kind, most=8, states=13, agents=2)
        table = mg.limiting_game(plain.game())
        assert dict(table.items()) == {plain.named(p): own for p, own in plain.payoffs.items()}
        assert {e.policy for e in table.equilibria()} == set(map(plain.named, plain.equilibria()))


def test_without_a_start_several_classes_are_named():
    refused = 0
    for seed in range(30):
        plain = plain_game(seed, "sparse")
        table = mg.limiting_game(plain.game(initial=None))
        split = [
            str(plain.named(p))
            for p in plain.policies
            if len(recurrent_classes(plain.matrix(p))) > 1
        ]
        if not split:
            assert {e.policy for e in table.equilibria()} == set(
                map(plain.named, plain.equilibria())
            )
            continue
        refused += 1
        with pytest.raises(mg.SeveralClassesError, match=r"recurrent classes, \{s") as error:
            table.equilibria()
        assert any(f"policy {policy} has" in str(error.value) for policy in split)
    assert 0 < refused < 30


def test_discounted_equilibria_are_markov_perfect():
    for seed in range(20):
        plain = plain_game(seed, "discounted", most=32)
        values = {p: plain.values(p) for p in plain.policies}
        perfect = {
            plain.named(p): [list(own) for own in zip(*values[p], strict=True)]
            for p in plain.policies
            if all(
                np.all(np.array(values[b][k]) <= values[p][k])
                for k, b in plain.deviations(p, "agent")
            )
        }
        found = mg.limiting_game(plain.game()).equilibria()
        assert {e.policy: list(map(list, e.values.values())) for e in found} == perfect


def test_a_tie_modulo_one_prime_is_not_a_tie(path):
    """The two payoffs differ by the largest primes below 2**31, far below what floats can see."""
    gap = (2**31 - 1) * (2**31 - 19)
    rewards = [[[10**40, 10**40 + gap, 0]], [[0]]]
    game = mg.MarkovGame.from_arrays(rewards, [[[0, 1]] * 3, [[1, 0]]])
    assert [e.policy for e in mg.limiting_game(game).equilibria()] == [{"s0": ["1"]}]


def test_a_table_past_the_limit_is_refused_at_once():
    size = 17
    game = mg.MarkovGame.from_arrays(
        np.zeros((size, 2, 2, 2)), np.full((size, 2, 2, size), 1 / size)
    )
    assert game.policy_count > limits.STREAMED_POLICIES
    with pytest.raises(mg.TooLargeError, match=r"17,179,869,184 policies.*`equilibria`"):
        mg.limiting_game(game)
