"""Games that stay in arrays, against the same input read entry by entry."""

import pickle
from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

import markovgames as mg
from markovgames import MarkovGame, limits
from markovgames.games import array_validation
from markovgames.games.competition import competition_fault
from markovgames.games.float_form import DOUBT, UNIT
from markovgames.games.from_arrays import chain_draft


def outcome_of(build):
    try:
        return build()
    except mg.MarkovGamesError as error:
        return str(error)


@pytest.fixture(params=["patterns", "screened"])
def both(request, monkeypatch):
    """Builds a game entry by entry and in arrays, and checks that the two agree."""

    def compare(build):
        small = outcome_of(build)
        with monkeypatch.context() as patch:
            patch.setattr(limits, "ARRAYS_FROM", 1)
            if request.param == "screened":
                patch.setattr(array_validation, "_FEW_PATTERNS", 1)
            large = outcome_of(build)
        if isinstance(small, str):
            assert large == small
            return small, large
        assert large.arrays and not small.arrays
        for name in "is_team", "can_end", "payoff_owners", "policy_count", "action_states":
            assert getattr(large, name) == getattr(small, name)
        assert not large.arrays.made
        assert large == small and small == large and hash(large) == hash(small)
        assert competition_fault(large) == competition_fault(small)
        counted = [note for note in large.notes if "1e-9 or less" not in note]
        if request.param == "patterns":
            assert large.notes == small.notes
        assert set(counted) <= set(small.notes)
        assert set(small.notes) <= set(large.notes)
        check_floats(large)
        return small, large

    return compare


def ratio(number):
    return Fraction(int(number.p), int(number.q))


def check_floats(game):
    floats, doubtful = game.floats, game.floats.doubtful()
    for row, outcome in enumerate(floats.distinct):
        span = slice(floats.starts[row], floats.starts[row + 1])
        assert floats.targets[span].tolist() == list(outcome.to)
        chances = list(map(Fraction, floats.chances[span]))
        errors = [abs(ratio(p) - x) for p, x in zip(outcome.to.values(), chances, strict=True)]
        assert all(e <= Fraction(floats.error) * x for e, x in zip(errors, chances, strict=True))
        doubt = DOUBT * len(chances) if doubtful is not None and doubtful[row] else 0
        assert sum(errors) <= floats.quick_error * 1.001 + doubt
        end = 1 - sum(map(ratio, outcome.to.values()))
        found = 0 if floats.endings is None else Fraction(floats.endings[row])
        assert abs(end - found) <= Fraction(UNIT) * found + Fraction(floats.ending_error)
        for agent, reward in enumerate(outcome.reward):
            paid, error = floats.paid(agent)
            assert abs(ratio(reward) - Fraction(paid[row])) <= UNIT * abs(paid[row]) + error


ROWS = [
    [0.1, 0.2, 0.7],
    [1 / 3, 1 / 3, 1 / 3],
    [0.7, 0.3, 1 - 0.7 - 0.3],
    [0.9, 0.1, 1 - 0.9 - 0.1],
    [0.999999, 1 - 0.999999, 0],
    [0.1 + 0.2, 1 - 0.1 - 0.2, 0],
    [np.exp(-40), 1 - np.exp(-1), np.exp(-1)],
    [0.3333333333, 0.3333333333, 0.3333333333],
    [np.pi / 10, np.pi / 10, 1 - np.pi / 5],
    [0.25, np.pi / 10, 0.75 - np.pi / 10 + 4e-16],
    [0, 1, 0],
]


def transitions(seed, *shape):
    random = np.random.default_rng(seed)
    rows = random.random((*shape, 3)) ** 4
    rows /= rows.sum(axis=-1, keepdims=True)
    flat = rows.reshape(-1, 3)
    flat[random.permutation(len(flat))[: len(ROWS)]] = ROWS
    return rows


REWARDS = np.random.default_rng(0).normal(size=(3, 8))


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_every_layout_of_an_mdp(both, kind):
    chances, rewards = transitions(1, 3, 8).astype(kind), REWARDS.astype(kind)
    both(lambda: MarkovGame.from_mdp(rewards, chances, 0.9, states="abc", initial="b"))
    by_action = [sparse.csc_matrix(matrix) for matrix in chances.transpose(1, 0, 2)]
    arrivals = np.random.default_rng(2).integers(-2, 3, (8, 3, 3)) / 10
    for paid in rewards, rewards[:, 0], arrivals, REWARDS.tolist():
        both(lambda paid=paid: MarkovGame.from_mdp(paid, by_action, layout="pymdptoolbox"))
    order = np.random.default_rng(3).permutation(24)
    paid, rows = rewards.ravel()[order], sparse.coo_array(chances.reshape(24, 3)[order])
    paid[:5] = -np.inf
    both(lambda: MarkovGame.from_mdp(paid, rows, s_indices=order // 8, a_indices=order % 8 * 2))


def test_games_of_several_agents_and_chains(both):
    chances, paid = transitions(4, 3, 2, 3), np.random.default_rng(5).integers(9, size=(3, 2, 3))
    for second in paid, -paid, 1 - paid, paid**2:
        rewards = np.stack([paid, second], axis=1) / 4
        _, large = both(lambda rewards=rewards: MarkovGame.from_arrays(rewards, chances, 0.5))
    assert MarkovGame.from_arrays(rewards, sparse.csr_array(chances.reshape(-1, 3)), 0.5) == large
    ragged = [chances[0], chances[1, :1], sparse.coo_array(chances[2])]
    arrivals = [np.random.default_rng(6).random((2, *part.shape)) for part in ragged]
    names = [["ab", "xyz"], ["a", "xyz"], ["ab", "uvw"]]
    both(lambda: MarkovGame.from_arrays(arrivals, ragged, actions=names, agents=["p", "q"]))
    both(lambda: MarkovGame.from_draft(chain_draft(sparse.csr_array(np.array(ROWS[:3])))))


@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize("shortfall", [False, True])
def test_rows_that_do_not_sum_to_1(both, normalize, shortfall):
    for factors in [1, 0.9, 1 - 1e-12, 0.01], [1, 1 + 1e-10, 7, 1 + 1e-8]:
        chances = transitions(7, 3, 8) * np.tile(factors, 2)[:, None]
        options = {"normalize": normalize, "shortfall": shortfall}
        both(lambda c=chances, o=options: MarkovGame.from_mdp(REWARDS, c, 0.9, **o))


@pytest.mark.parametrize("fault", [[0.5, 0.6, -0.1], [np.nan, 0, 1], [np.inf, 0, 0], [0, 0, 0]])
@pytest.mark.parametrize("reward_at", [(0, 5), (2, 0)])
def test_the_first_fault_gets_the_same_message(both, fault, reward_at):
    chances, rewards = transitions(8, 3, 8), REWARDS.copy()
    chances[1, 4], rewards[reward_at] = fault, np.nan
    message, _ = both(lambda: MarkovGame.from_mdp(rewards, chances))
    assert ("'s0'" if reward_at == (0, 5) else "'s1'") in message


def test_other_faults_get_the_same_message(both):
    chances, nothing = transitions(9, 3, 8), np.where([[0], [1], [0]], -np.inf, REWARDS)
    rows, states, matrix = chances.reshape(24, 3), np.arange(24) // 8, np.array(ROWS[:3]).T
    for build in (
        lambda: MarkovGame.from_mdp(nothing, chances),
        lambda: MarkovGame.from_mdp(REWARDS.T, chances),
        lambda: MarkovGame.from_mdp(REWARDS, chances, states="aab"),
        lambda: MarkovGame.from_mdp(REWARDS, chances, initial="s03"),
        lambda: MarkovGame.from_mdp(REWARDS, rows, s_indices=states, a_indices=states),
        lambda: MarkovGame.from_mdp(REWARDS, rows, s_indices=states + 1, a_indices=range(24)),
        lambda: MarkovGame.from_mdp(REWARDS, rows, s_indices=states),
        lambda: MarkovGame.from_mdp(np.zeros(3), [matrix], layout="pymdptoolbox"),
        lambda: MarkovGame.from_mdp(REWARDS, chances / 2, 0.5, shortfall=True).with_discount(None),
        lambda: mg.MarkovChain(matrix),
    ):
        assert isinstance(both(build)[0], str)


def test_revising_and_pickling_make_no_outcome():
    size = limits.ARRAYS_FROM
    ring = sparse.csr_array((np.ones(size), np.roll(np.arange(size), 1), np.arange(size + 1)))
    game = MarkovGame.from_mdp(np.arange(size), [ring], 0.5, layout="pymdptoolbox")
    ring.data[:] = 7
    other = pickle.loads(pickle.dumps(game.with_initial("s7").with_discount("d")))
    other = other.substitute(d=0.5).with_initial(None)
    assert other == game and other.is_team and not other.can_end
    assert not game.arrays.made and not other.arrays.made
    assert game.transition("s10") == {"s9": 1} and list(game.arrays.made) == [10]
    assert game.states[-1] == f"s{size - 1}" and "s010" not in game.states
