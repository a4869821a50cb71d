from pathlib import Path
from xml.etree import ElementTree

import pytest

from markovgames.catalog.loading import example_file

POLICY = '[[expect.policies]]\npolicy = "s0=0,0; s1=1,1"\n'
THIRDS = "{ rock = '1/3', paper = '1/3', scissors = '1/3' }"


def verified(cli, name, claims, *more):
    Path("paper.toml").write_bytes(example_file(name) + f"\n[expect]\n{claims}\n".encode())
    return cli("verify", "paper.toml", *more)


@pytest.mark.parametrize(
    ("name", "true", "change", "shown"),
    [
        ("vrancx-game", "ergodic = true", ("true", "false"), "claimed false, found true"),
        ("big-match", "ergodic = false", ("false", "true"), "found false; see the class {won}"),
        ("vrancx-game", "equilibria = 4", ("4", "3"), "claimed 3, found 4"),
        ("vrancx-mmdp", "equilibria = { superagent = 2 }", ("2", "4"), "claimed 4, found 2"),
        (
            "vrancx-game",
            POLICY + 'payoffs = [0.2, "2/7"]',
            ("2/7", "1/7"),
            "claimed 1/7, found 2/7",
        ),
        ("vrancx-game", POLICY + 'payoffs = [0.2, "2/7"]', ("2/7", "0.2857"), "add decimals = 4"),
        ("vrancx-game", POLICY + "payoffs = [0.2, 0.2857]\ndecimals = 4", ("57", "58"), "0.285714"),
        ("vrancx-game", POLICY + 'distribution = { s1 = "2/7" }', ("2/7", "1/6"), "share of s1"),
        ("vrancx-game", POLICY + "equilibrium = true", ("1,1", "0,1"), "gets 1/5 in place of 1/7"),
        ("vrancx-parametric", POLICY + 'payoffs = ["2*r/7", "r/3.5"]', ("3.5", "3"), "found 2*r/7"),
        (
            "rock-paper-scissors",
            f"[[expect.policies]]\npolicy = {{ play = [{THIRDS}, {THIRDS}] }}\nequilibrium = true",
            (f"[{THIRDS}", "['rock'"),
            "opponent gets 1",
        ),
        ("big-match", "value = 5", ("5", "5.0000000000001"), "found 5"),
        ("big-match", "value = { won = 10 }", ("10", "9"), "claimed 9, found 10"),
        (
            "irrational-value",
            "value = 3.5355\ndecimals = 4",
            ("3.5355", "3.5356"),
            "between 3.535533",
        ),
        (
            "irrational-value",
            "value = 3.5355\ndecimals = 4",
            ("decimals = 4", ""),
            "give `decimals`",
        ),
        (
            "big-match",
            '[[expect.policies]]\npolicy = "play=top,left"\nvalues = { play = [10, -10] }',
            ("-10", "0"),
            "claimed 0, found -10",
        ),
    ],
)
def test_a_true_claim_passes_and_a_changed_one_fails(cli, name, true, change, shown):
    assert verified(cli, name, true).status == 0
    false = verified(cli, name, true.replace(*change))
    assert false.status == 1
    assert shown in false.out


def test_not_being_ergodic_is_no_failure(cli):
    assert (
        cli("verify", "big-match", "vrancx-game", "soccer", "--format", "json").json["passed"]
        is True
    )


@pytest.mark.parametrize(
    ("claims", "cause"),
    [
        ("equilibira = 4", "did you mean 'equilibria'"),
        ("ergodic = 1", "expected `bool"),
        (POLICY, "claims nothing"),
        (POLICY + "payoffs = [1]", "one payoff for each"),
        (POLICY + "distribution = { s9 = 1 }", "unknown state 's9'"),
        ("value = 1", "general-sum"),
    ],
)
def test_a_malformed_claim_is_bad_input(cli, claims, cause):
    ran = verified(cli, "vrancx-game", claims)
    assert (ran.status, cause in ran.err, "paper.toml" in ran.err) == (2, True, True)


def test_junit(cli):
    assert (
        verified(cli, "vrancx-game", "equilibria = 3\nergodic = true", "--junit", "out.xml").status
        == 1
    )
    (suite,) = ElementTree.parse("out.xml").getroot()
    assert (suite.get("tests"), suite.get("failures")) == ("3", "1")
    assert suite.find("testcase/failure").get("message") == "claimed 3, found 4"
