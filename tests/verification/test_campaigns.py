import inspect
import json
import pydoc
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

import markovgames as mg
from markovgames import strategies
from markovgames.execution.spreading import LocalProcesses
from markovgames.verification import campaign
from tests import reference

SEARCH = settings(max_examples=2000, derandomize=True, database=None)


@pytest.mark.parametrize("assume", ["ergodic", "irreducible", "unichain"])
@given(data=st.data())
def test_games_have_what_they_assume(assume, data):
    game = data.draw(strategies.markov_games(assume=assume, max_states=6, max_policies=12))
    for policy in mg.limiting_game(game):
        rows = [game.transition(state, policy.get(state, ())) for state in game.states]
        matrix = [[row.get(state, 0) for state in game.states] for row in rows]
        (members,) = reference.recurrent_classes(matrix)
        assert assume == "unichain" or len(members) == len(matrix)
        assert assume != "ergodic" or reference.period(matrix, 0) == 1


@given(st.sampled_from(["team", "zero-sum"]), st.integers(0, 10**6))
def test_kinds_and_sizes(kind, seed):
    options = {
        "kind": kind,
        "min_states": 2,
        "min_actions": 2,
        "max_policies": 100,
        "sparse": False,
    }
    game = mg.random_game(seed, **options)
    assert game == mg.random_game(seed, **options)
    assert len(game.states) >= 2
    assert game.policy_count <= 100
    for state, name in enumerate(game.states):
        assert min(game.shape(state)) >= 2
        for play in game.plays(state):
            paid = game.reward(name, play)
            assert len(set(paid)) == 1 if kind == "team" else sum(paid) == 0
            assert len(game.transition(name, play)) == len(game.states)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "wanted", "policies"),
    [
        ({"assume": "irreducible"}, lambda game: not mg.ergodicity(game).aperiodic, 1),
        ({"assume": "unichain"}, lambda game: not mg.ergodicity(game).irreducible, 1),
        (
            {"assume": "none"},
            lambda game: len(list(mg.stationary_distributions(game))) > game.policy_count,
            1,
        ),
        ({}, lambda game: any(not item.strict for item in mg.pure_equilibria(game)), 2),
        ({}, lambda game: not mg.pure_equilibria(game), 16),
        ({}, lambda game: sum(item.strict for item in mg.pure_equilibria(game)) > 1, 16),
        ({}, lambda game: len({game.shape(s) for s in range(len(game.states))}) > 1, 2),
    ],
    ids=["periodic", "transient", "several classes", "ties", "none", "several", "ragged"],
)
def test_strategies_reach_the_hard_cases_and_shrink(options, wanted, policies):
    game = find(strategies.markov_games(max_policies=64, **options), wanted, settings=SEARCH)
    assert len(game.states) <= 2
    assert game.policy_count <= policies


@pytest.mark.parametrize(
    "options",
    [
        {"min_states": 3, "max_states": 2},
        {"states": 0},
        {"max_agents": 1, "kind": "zero-sum"},
        {"min_actions": 3, "min_states": 4, "min_agents": 3},
        {"assume": "ergodik"},
        {"discount": 1},
        {"max_state": 3},
    ],
)
def test_impossible_options_raise_at_once(options):
    with pytest.raises(mg.InputError):
        strategies.markov_games(**options)


@pytest.mark.parametrize(
    "function", [mg.theorem3, mg.find_counterexample, mg.random_game, strategies.markov_games]
)
def test_help_shows_every_option_of_a_family(function):
    shown, text = inspect.signature(function).parameters, pydoc.render_doc(function)
    defaults = vars(mg.theorem3(1, min_states=2 if function is mg.theorem3 else 1).family)
    assert {name: shown[name].default for name in defaults} == defaults
    assert {"states", "agents", "actions"} <= shown.keys()
    assert "max_actions" in text
    assert "The discount of every game" in text
    assert "**options" not in text


def test_coverage_cannot_be_changed():
    with pytest.raises(TypeError):
        mg.theorem3(1).coverage["policies"] = 0


@pytest.mark.slow
def test_the_result_does_not_depend_on_the_workers():
    alone = mg.theorem3(450, 7, executor=LocalProcesses(1))
    assert (alone.games, alone.counterexample) == (450, None)
    assert all(alone.coverage.values())
    for pool in ThreadPoolExecutor(3), LocalProcesses(2):
        with pool:
            assert mg.theorem3(450, 7, executor=pool) == alone
            assert mg.theorem3(450, 7, assume="none", executor=pool) == mg.theorem3(
                450, 7, assume="none"
            )
    assert mg.theorem3(450, 8) != alone


def test_a_claim_may_use_the_package_or_things_that_cannot_be_pickled():
    lock = threading.Lock()
    for claim in lambda game: len(mg.limiting_game(game)), lambda game: not lock.locked():
        with LocalProcesses(2) as pool:
            assert mg.find_counterexample(claim, 10, executor=pool).games == 10


def test_coverage_is_counted_truly():
    result = mg.theorem3(40, 3, max_policies=30)
    games = [mg.random_game(f"3/{number}", min_states=2, max_policies=30) for number in range(40)]
    counts = [len(mg.pure_equilibria(game, method="replies")) for game in games]
    assert result.coverage["policies"] == sum(game.policy_count for game in games)
    assert result.coverage["games_with_no_equilibrium"] == counts.count(0)
    assert result.coverage["games_with_several_equilibria"] == sum(count > 1 for count in counts)


def test_a_campaign_resumes_after_an_interrupt(tmp_path, monkeypatch):
    path, batch, done = tmp_path / "progress.json", campaign._batch, []

    def interrupted(*arguments):
        done.append(arguments[-1].start)
        if done == [0, 200]:
            raise KeyboardInterrupt
        return batch(*arguments)

    whole = mg.theorem3(500, max_policies=20)
    monkeypatch.setattr(campaign, "_batch", interrupted)
    with pytest.raises(KeyboardInterrupt):
        mg.theorem3(500, checkpoint=path, executor=LocalProcesses(1), max_policies=20)
    assert mg.theorem3(500, checkpoint=path, executor=LocalProcesses(1), max_policies=20) == whole
    assert done == [0, 200, 200, 400]
    with pytest.raises(mg.InputError, match="another claim, seed or sizes"):
        mg.theorem3(500, 1, checkpoint=path, max_policies=20)
    assert json.loads(path.read_text())["counts"]["games"] == 500


def test_a_false_conjecture_gets_a_minimal_counterexample():
    found = mg.find_counterexample(
        lambda game: all(e.optimal for e in mg.pure_equilibria(game)), kind="team"
    )
    game = found.counterexample
    assert (game.is_team, len(game.agents), game.policy_count) == (True, 2, 4)
    assert not all(item.optimal for item in mg.pure_equilibria(game))
    with pytest.raises(mg.InputError, match="returned None"):
        mg.find_counterexample(lambda game: None)


@pytest.mark.parametrize("seed", range(6))
def test_the_command_saves_a_small_counterexample(cli, seed):
    Path("counterexample.toml").write_text("mine")
    ran = cli("theorem3", "--assume", "unichain", "--seed", seed, "--format", "json")
    game = mg.load("counterexample-2.toml")
    assert (ran.status, Path("counterexample.toml").read_text()) == (1, "mine")
    assert len(ran.json["counterexample"]["states"]) == len(game.states) <= 3
    assert len(mg.pure_equilibria(game, "automata")) > len(mg.pure_equilibria(game, "agent"))
