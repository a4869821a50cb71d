from pathlib import Path
from xml.etree import ElementTree

import pytest

import markovgames as mg
from markovgames.catalog.loading import example_file

POLICY = '[[expect.policies]]\npolicy = "s0=0,0; s1=1,1"\n'
THIRDS = "{ rock = '1/3', paper = '1/3', scissors = '1/3' }"


def verified(cli, name, claims, *more):
    rules, _, _ = example_file(name).partition(b"[expect]")
    Path("paper.toml").write_bytes(rules + f"\n[expect]\n{claims}\n".encode())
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


def two_states(chance, claims, parameters="p = { min = 0, max = 1 }", reward="1"):
    Path("game.toml").write_text(f"""
        agents = ["a"]
        [parameters]
        {parameters}
        [[states]]
        name = "x"
        outcomes = [{{ reward = ["{reward}"], to = {{ x = "1 - {chance}", y = "{chance}" }} }}]
        [[states]]
        name = "y"
        outcomes = [{{ to = {{ x = "{chance}/2", y = "1 - {chance}/2" }} }}]
        [expect]
        {claims}
    """)
    return "game.toml"


PAYOFF = '[[expect.policies]]\npolicy = {}\npayoffs = ["1/3"]'
SHARE = '[[expect.policies]]\npolicy = {}\ndistribution = { x = "1/3" }'
TWO = "p = { min = 0, max = 1 }\nq = { min = 0, max = 1 }"


@pytest.mark.parametrize("claim", ["ergodic = true", "irreducible = true", PAYOFF, SHARE])
@pytest.mark.parametrize(
    ("chance", "parameters", "where"),
    [
        ("p", "p = { min = 0, max = 1 }", None),
        ("p*q", TWO, None),
        ("(2*p - 1)^2", "p = { min = 0, max = 1 }", "at p = 1/2:"),
        ("(2*p^2 - 1)^2", "p = { min = 0, max = 1 }", "at p = sqrt(2)/2:"),
        ("(p - q)^2", TWO, "at p = 1/2, q = 1/2:"),
        ("((9*p - 1)^2 + (9*q - 1)^2)/200", TWO, "at p = 1/9, q = 1/9:"),
    ],
)
def test_a_claim_covers_the_whole_range(cli, claim, chance, parameters, where):
    ran = cli("verify", two_states(chance, claim, parameters))
    assert ran.status == (1 if where else 0)
    assert (where or "0 false") in ran.out


def test_a_claim_that_cannot_be_decided_does_not_pass(cli):
    """It fails only at one irrational point, at which no claim in two parameters is tested."""
    game = two_states("((2*p^2 - 1)^2 + (9*q - 1)^2)/200", "ergodic = true", TWO)
    ran = cli("verify", game)
    assert (ran.status, "UNDECIDED" in ran.out) == (1, True)
    assert "at p" in cli("verify", game, "--set", "q=1/9").out


@pytest.mark.parametrize(
    ("claims", "where"),
    [
        ("equilibria = 4", "at r = 1/4: claimed 4, found 2"),
        ("equilibria = 2", "claimed 2, found 4"),
        (POLICY + "equilibrium = true", "at r = "),
        (POLICY + "equilibrium = false", "at r = "),
        (POLICY.replace("1,1", "0,0") + "equilibrium = true", None),
    ],
)
def test_claims_about_equilibria_cover_the_range(cli, claims, where):
    ran = verified(cli, "vrancx-parametric", claims)
    assert ran.status == (1 if where else 0)
    assert (where or "0 false") in ran.out


def test_a_rounded_claim_about_a_formula(cli):
    claim = PAYOFF.replace('"1/3"', "0.33") + "\ndecimals = 2"
    assert cli("verify", two_states("p", claim, reward="1 + p/1000")).status == 0
    assert "at p = " in cli("verify", two_states("p", claim, reward="1 + p/100")).out


def test_without_a_start_one_value_covers_every_state(cli):
    Path("game.toml").write_text("""
        agents = ["max", "min"]
        discount = "1/2"
        [[states]]
        name = "a"
        actions = [["1", "2"], ["1", "2"]]
        outcomes = [
          { play = ["1", "1"], reward = ["0.425-3e-15", "3e-15-0.425"], to = "a" },
          { play = ["2", "2"], reward = ["0.425-5e-15", "5e-15-0.425"], to = "b" },
          { reward = ["0.425-2e-15", "2e-15-0.425"], to = "b" },
        ]
        [[states]]
        name = "b"
        outcomes = [{ reward = ["0.425+1e-15", "-0.425-1e-15"], to = "b" }]
        [expect]
        value = 0.8
        decimals = 1
    """)
    ran = cli("verify", "game.toml")
    assert (ran.status, "in state b" in ran.out) == (1, True)
    assert cli("verify", "game.toml", "--initial", "a").status == 0


@pytest.mark.parametrize(("most", "status"), [("7/10", 0), ("71/100", 1)])
def test_a_value_whose_pieces_meet_at_an_irrational_point(cli, most, status):
    Path("game.toml").write_text(f"""
        agents = ["one"]
        parameters.r = {{ min = 0, max = "{most}" }}
        [[states]]
        name = "a"
        actions = [["safe", "square"]]
        outcomes = [
          {{ play = ["safe"], reward = ["1/2"], to = "b" }},
          {{ play = ["square"], reward = ["r^2"], to = "b" }},
        ]
        [[states]]
        name = "b"
        outcomes = [{{ reward = [0], to = "a" }}]
        [expect]
        value = "1/4"
    """)
    assert cli("verify", "game.toml").status == status


@pytest.mark.parametrize("value", ["1/2", "100/149", "0.95"])
def test_claims_follow_a_fixed_parameter(cli, value):
    assert cli("verify", "ecological-public-good", "--set", f"d={value}").status == 0


@pytest.mark.parametrize(("payoff", "status"), [("2*r/7", 0), ("r/7", 1)])
def test_a_claimed_formula_is_taken_at_the_fixed_value(cli, payoff, status):
    claim = f'{POLICY}payoffs = ["{payoff}", "{payoff}"]'
    assert verified(cli, "vrancx-parametric", claim, "--set", "r=1/3").status == status


@pytest.mark.parametrize("discount", ["0.5", "0.9", "0.95", "g"])
def test_claims_follow_a_discount_that_replaces_their_symbol(discount):
    name = "ecological-public-good"
    for game in mg.load(name, discount=discount), mg.load(name).with_discount(discount):
        claims = [check for check in mg.verify(game).checks if check.claim.startswith("condition")]
        assert [check.passed for check in claims] == [True, True]


def test_a_claim_that_is_false_at_the_new_discount_fails():
    game = mg.load("ecological-public-good")
    claim = {"policy": "prosperous=C,C", "condition": "d >= 3/4"}
    game = game.revised(game.parameters, expect={"policies": [claim]})
    assert [mg.verify(game.with_discount(d)).passed for d in ("0.7", "0.8")] == [False, True]
