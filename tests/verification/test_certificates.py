import ast
import copy
import json
import sys
from fractions import Fraction
from pathlib import Path

import pytest

import markovgames as mg
from markovgames.verification import checker
from tests.reference import KINDS, plain_game

STORED = Path(__file__).parent / "version-1"
MIXED = {
    "state 1": [{"send": "2/3", "keep": "1/3"}, "-"],
    "state 2": ["-", {"send": "5/12", "keep": "7/12"}],
}
RESULTS = {
    "list": lambda: mg.pure_equilibria(mg.load("vrancx-game")),
    "superagent": lambda: mg.pure_equilibria(mg.load("vrancx-mmdp"), "superagent"),
    "discounted list": lambda: mg.pure_equilibria(mg.load("two-state-dilemma", discount=0.5)),
    "mixed": lambda: mg.judge(mg.load("no-pure-equilibrium"), MIXED),
    "deviation": lambda: mg.judge(mg.load("vrancx-game"), "s0=0,1;s1=0,1"),
    "mixed deviation": lambda: mg.judge(mg.load("no-pure-equilibrium", discount=0.1), MIXED),
    "best response": lambda: mg.best_response(mg.load("vrancx-game"), "s0=*,0;s1=*,1", "agent 1"),
    "exploitability": lambda: mg.exploitability(mg.load("big-match"), "play=top,left"),
    "optimum": lambda: mg.solve(mg.load("taxicab")),
    "iterated optimum": lambda: mg.solve(
        mg.load("taxicab", discount=0.9), method="value-iteration"
    ),
    "matrix": lambda: mg.solve(mg.load("rock-paper-scissors")),
    "exact value": lambda: mg.solve(mg.load("big-match")),
    "correlated": lambda: mg.correlated_equilibrium(
        mg.MarkovGame.from_payoffs([[6, 2], [7, 0]], [[6, 7], [2, 0]]), best="welfare"
    ),
    "bounds": lambda: mg.solve(mg.load("irrational-value")),
    "average": lambda: mg.solve(plain_game(2, "dense", 10**4, 3, 2, zero_sum=True).game()),
}


def accepted(game, document):
    try:
        return mg.check(game, document).passed
    except mg.InputError:
        return False


def alterations(node, path=()):
    """Every document that differs in one place: a value changed, or an entry removed."""
    if isinstance(node, dict | list):
        for key in list(node) if isinstance(node, dict) else range(len(node)):
            for where, changed in alterations(node[key], (*path, key)):
                twin = copy.copy(node)
                twin[key] = changed
                yield where, twin
            twin = copy.copy(node)
            del twin[key]
            yield (*path, key, "removed"), twin
    elif isinstance(node, bool):
        yield path, not node
    elif isinstance(node, str) and node.lstrip("-").replace("/", "").isdigit():
        yield from ((path, str(Fraction(node) + step)) for step in (1, Fraction(-1, 10**6)))
    else:
        yield path, 3 if node is None else node + type(node)(1)


@pytest.mark.parametrize("name", RESULTS)
def test_every_alteration_is_refused(name):
    result = RESULTS[name]()
    document = json.loads(json.dumps(mg.certificate(result)))
    assert accepted(result.game, document)
    surviving = [where for where, twin in alterations(document) if accepted(result.game, twin)]
    # To stop claiming that a list is complete is to claim less, and that is still true.
    assert surviving == [("complete",)] * ("complete" in document)


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_true_results_pass_and_false_ones_do_not(kind):
    for seed in range(8):
        plain = plain_game(seed, kind, most=16)
        game = plain.game()
        for view in ["agent", "automata"] + ["superagent"] * game.is_team:
            document = mg.certificate(mg.pure_equilibria(game, view))
            assert document["complete"]
            assert mg.check(game, document), mg.check(game, document).detail
            for policy in plain.policies[::3]:
                single = mg.certificate(mg.judge(game, plain.named(policy), view))
                assert mg.check(game, single)
                if not single["equilibrium"]:  # honest numbers, and a false claim about them
                    for best in None, single["policy"]["evaluation"]:
                        forged = single | {
                            "equilibrium": True,
                            "policy": single["policy"] | {"best": best},
                        }
                        assert not mg.check(game, forged)
            if document["equilibria"]:
                doubled = document | {"equilibria": document["equilibria"] * 2}
                assert "listed twice" in mg.check(game, doubled).detail


def test_a_certificate_is_tied_to_its_game():
    document = mg.certificate(RESULTS["list"]())
    assert mg.check(mg.load("vrancx-mmdp"), document).detail.startswith("game:")
    assert mg.check(mg.load("vrancx-game", discount=0.5), document).detail.startswith("game:")


def test_completeness_is_claimed_only_where_it_can_be_checked():
    game = mg.random_game(states=7, agents=2, actions=2, kind="team", ties=False, sparse=False)
    document = mg.certificate(mg.pure_equilibria(game))
    assert not document["complete"]
    assert "nothing is claimed" in mg.check(game, document).detail
    assert "too large" in mg.check(game, document | {"complete": True}).detail


def test_the_checker_imports_only_the_standard_library():
    files = list(Path(checker.__file__).parent.rglob("*.py"))
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_text()))]
    names = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    names |= {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    outside = {name for name in names if not name.startswith(f"{checker.__name__}.")}
    assert "fractions" in outside
    assert {name.split(".")[0] for name in outside} <= sys.stdlib_module_names


def test_exit_status(cli):
    assert cli("solve", "big-match", "--certificate", "c.json").status == 0
    assert cli("check", "big-match", "c.json", "--format", "json").json["passed"]
    document = json.loads(Path("c.json").read_text())
    Path("c.json").write_text(json.dumps(document | {"low": ["6", "10", "0"]}))
    false = cli("check", "big-match", "c.json")
    assert (false.status, "bound of state 'play'" in false.out) == (1, True)
    for text in (
        "{",
        "[]",
        json.dumps(document | {"low": ["1e999999999"] * 3}),
        json.dumps(document | {"version": 2}),
    ):
        Path("c.json").write_text(text)
        malformed = cli("check", "big-match", "c.json")
        assert (malformed.status, "c.json" in malformed.err) == (2, True)


def test_check_prints_the_numbers_that_it_proved(cli):
    for game, shown in ("irrational-value", "3.5355339059"), ("taxicab", "1588/119"):
        cli("solve", game, "--certificate", "c.json")
        for form in "text", "csv", "json":
            assert shown in cli("check", game, "c.json", "--format", form).out


@pytest.mark.parametrize(
    ("rewards", "discount"), [([[[[1]], [[5]]]], [0.5, 0.9]), ([[[[1, 1]], [[5, 7]]]], None)]
)
def test_a_value_is_refused_where_the_game_is_not_zero_sum(rewards, discount):
    game = mg.MarkovGame.from_arrays(rewards, [[[[1]] * len(rewards[0][0][0])]], discount)
    value = ["1" if discount is None else "2"]
    forged = mg.certificate(mg.judge(game, "s0=0,0")) | {
        "kind": "value",
        "places": None,
        "strategies": {"s0": [{"0": "1"}, {"0": "1"}]},
        "potential": value if discount else ["0"],
        **dict.fromkeys(["values", "low", "high"], value),
    }
    assert "not zero-sum" in mg.check(game, forged).detail


@pytest.mark.parametrize("path", sorted(STORED.glob("*.json")), ids=lambda path: path.stem)
def test_certificates_of_the_first_release_still_check(path):
    assert mg.check(mg.load(STORED / f"{path.stem.partition('.')[0]}.toml"), path)
