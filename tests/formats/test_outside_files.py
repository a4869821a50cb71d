"""Other projects' files, from the folder that MARKOVGAMES_TEST_DATA names."""

import json
import os
from fractions import Fraction
from pathlib import Path

import pytest

import markovgames as mg

pytestmark = pytest.mark.outside


@pytest.fixture
def data():
    return Path(os.environ["MARKOVGAMES_TEST_DATA"])


def test_gambits_games(data, tmp_path):
    expected = json.loads((data / "gambit" / "expected.json").read_text())
    assert len(expected) == 60
    for name, known in expected.items():
        game = mg.load(data / "gambit" / name)
        assert list(game.shape(0)) == known["actions"], name
        wanted = sorted(tuple(map(Fraction, own)) for own in known["pure_equilibrium_payoffs"])
        assert sorted(item.payoffs for item in mg.pure_equilibria(game)) == wanted, name
        if "value" in known:
            assert mg.solve(game).value == Fraction(known["value"]), name
        mg.save(game, tmp_path / "copy.nfg")
        assert mg.load(tmp_path / "copy.nfg") == game, name


def test_sgamesolvers_tables(data):
    games = {path.stem: mg.load(path) for path in (data / "sgamesolver").glob("*.csv")}
    assert len(games) == 5
    assert games["rps_loaded_phi"] == games["rps_loaded_to_state"]
    values = mg.solve(games["rps_loaded_phi"]).values.values()
    assert [round(value, 5) for value in values] == [0, Fraction("0.11111"), Fraction("-0.11111")]
    assert [e.payoffs for e in mg.pure_equilibria(games["prisoners_dilemma"])] == [(1, 1)]
    assert [e.payoffs for e in mg.pure_equilibria(games["stag_hunt"])] == [(10, 10), (5, 5)]
    (found,) = mg.pure_equilibria(games["two_state_substochastic"])
    assert found.values == {"state0": (7, 8), "state1": (8, 7)}


def test_inputs_that_failed_other_tools(data):
    for case in json.loads((data / "hard_inputs.json").read_text()):
        given, expected = case["data"], case.get("expected", {})
        if given["type"] == "zero_sum":
            found, rows = mg.minimax(given["A"]), [list(map(Fraction, row)) for row in given["A"]]
            floors = [sum(map(Fraction.__mul__, found.row, own)) for own in zip(*rows, strict=True)]
            ceilings = [sum(map(Fraction.__mul__, found.column, own)) for own in rows]
            assert min(floors) == found.value == max(ceilings)
            if expected:
                assert [list(map(str, found.row)), list(map(str, found.column))] == list(
                    expected.values()
                )
        elif given["type"] == "mdp":
            chances = list(zip(*given["P_action_state_next"], strict=True))
            solution = mg.solve(
                mg.MarkovGame.from_mdp(given["R_state_action"], chances, given["discount"])
            )
            assert [own[0]["1"] for own in solution.strategies.values()] == expected["policy"]
            assert list(solution.values.values()) == pytest.approx(
                list(map(float, expected["values"]))
            )
        elif given["type"] == "distribution":
            assert sum(mg.stationary_distribution([given["p"]] * len(given["p"]))) == 1
        elif "unique_stationary" in expected:
            with pytest.raises(mg.SeveralClassesError):
                mg.stationary_distribution(given["P"])
        elif "regular" in expected:
            assert mg.MarkovChain(given["P"]).classes[0].period == 2
            assert mg.stationary_distribution(given["P"]) == (0.5, 0.5)
        else:
            with pytest.raises(
                mg.InputError, match=f"'s{expected['bad_row_zero_based']}'.*{expected['row_sum']}"
            ):
                mg.stationary_distribution(given["P"])
