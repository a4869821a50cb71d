import json
import time
import tomllib
from fractions import Fraction
from pathlib import Path

import jsonschema
import pytest

import markovgames as mg
from markovgames.catalog.loading import bundled_names, example_file

CALM = """
title = "Calm and harsh times"
agents = ["row", "column"]

[parameters]
p = { min = 0, max = 1 }

[[states]]
name = "calm"
actions = [["C", "D"], ["C", "D"]]
outcomes = [
  { play = ["C", "C"], reward = [3, 3], to = { calm = "1 - p", harsh = "p" } },
  { play = ["D", "*"], reward = { calm = [4, 0], harsh = [1, 0] }, to = { calm = 0.1, harsh = 0.9 } },
  { play = ["*", "*"], to = "harsh" },
]

[[states]]
name = "harsh"
outcomes = [{ to = { calm = "1/3", harsh = "2/3" } }]
"""  # noqa: E501


def loaded(tmp_path, text, name="game.toml"):
    (tmp_path / name).write_bytes(text.encode())
    return mg.load(tmp_path / name)


def test_wildcards_defaults_and_rewards_by_next_state(tmp_path):
    game = loaded(tmp_path, CALM).substitute(p="1/4")
    assert game.transition("calm", "CC") == {"calm": Fraction(3, 4), "harsh": Fraction(1, 4)}
    assert game.reward("calm", "DC") == game.reward("calm", "DD") == (Fraction(13, 10), 0)
    assert (game.reward("calm", "CD"), game.transition("calm", "CD")) == ((0, 0), {"harsh": 1})


def test_as_editors_save_it(tmp_path):
    clean = loaded(tmp_path, CALM)
    typed = (
        CALM.replace("reward", "Reward")
        .replace("[[states]]", "[[STATES]]")
        .replace("0.1,", '"10%",')
    )
    assert loaded(tmp_path, "\ufeff" + typed.replace("\n", "\r\n"), "GAME.TOML") == clean
    assert loaded(tmp_path, json.dumps(tomllib.loads(CALM)), "game.json") == clean


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "harsh = 0.9",
            "harsh = 0.8",
            "state 'calm', joint action (D, C) (outcome 2): the probabilities sum to 0.9",
        ),
        (
            "0.1, harsh = 0.9",
            "-0.1, harsh = 1.1",
            "(D, C) (outcome 2): the probability -1/10 of 'calm' is negative",
        ),
        (
            'to = "harsh"',
            'to = "hars"',
            "joint action (*, *) (outcome 3): unknown state 'hars'; did you mean 'harsh'?",
        ),
        ('["D", "*"]', '["d", "*"]', "agent 'row': unknown action 'd'; did you mean 'D'?"),
        ('["*", "*"]', '["C", "C"]', "this line never applies"),
        (
            '{ play = ["*", "*"], to = "harsh" },',
            "",
            "state 'calm': no outcome covers the joint action (C, D)",
        ),
        ('["*", "*"]', '["*"]', "one action for each of row, column"),
        (', to = "harsh"', "", "needs `to`"),
        ("reward = [3, 3]", "rewards = [3, 3]", "unknown key 'rewards'; did you mean 'reward'?"),
        ("reward = [3, 3]", "reward = 3", "one reward for each of row, column"),
        ("reward = [3, 3]", "reward = [3, true]", "got `bool`"),
        ("reward = [3, 3]", "reward = [3, nan]", "not a finite number"),
        ("reward = [3, 3]", "reward = [3, 1/3]", 'in quotes, as in "1/3"'),
        ("reward = [3, 3]", 'reward = [3, "9**9**9**9"]', "joint action (C, C) (outcome 1)"),
        ("reward = [3, 3]", "reward = [3, 1e999999999]", "past the limit"),
        ("reward = [3, 3]", f"reward = [3, {'9' * 5000}]", "in quotes"),
        ("reward = [3, 3]", "reward = " + "[" * 5000, "not valid TOML"),
        ('harsh = "p"', 'harsh = "q"', "unknown parameter 'q'"),
        ('harsh = "p"', 'harsh = "2*p"', "not identically 1"),
        ("max = 1", "max = 2", "negative on part of the declared range of p"),
        ('name = "harsh"', 'name = "calm"', "the state name 'calm' is used twice"),
        ('"row", "column"', '"row", "row"', "the agent name 'row' is used twice"),
        ('["C", "D"]]', '["C", "C"]]', "the action name 'C' is used twice"),
        ('to = "harsh"', "end = 1", "only a discounted game can end"),
        ("title", "discount = 1.5\ntitle", "discount: 3/2 is outside [0, 1)"),
        ("title", "version = 2\ntitle", "needs a newer markovgames"),
        ('agents = ["row", "column"]', "", "needs `agents`"),
    ],
    ids=lambda text: text[:30],
)
def test_bad_files_name_the_place_and_the_cause(cli, old, new, message):
    Path("bad.toml").write_text(CALM.replace(old, new))
    ran = cli("table", "bad.toml")
    assert (ran.status, ran.out) == (2, "")
    assert ran.err.startswith("Error: bad.toml: ")
    assert message in ran.err


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", b'{"agents": [], "agents": []}', "'agents' is used twice"),
        ("a.json", b'{"title": "\\ud800"}', "not valid JSON"),
        ("a.json", b"[1]", "expected a table"),
        ("a.json", b"[" * 100_000, "not valid JSON"),
        ("a.toml", CALM.encode("utf-16"), "save it as UTF-8"),
        ("a.toml", b"", "needs `agents`"),
        ("a.xlsx", b"PK nonsense", "not a readable xlsx"),
        ("a.docx", b"", "cannot read a .docx"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_unreadable_files(cli, name, content, message):
    Path(name).write_bytes(content)
    ran = cli("report", name)
    assert (ran.status, message in ran.err) == (2, True)


def test_a_short_file_that_implies_a_huge_game(tmp_path):
    agents = list(map(str, range(40)))
    wild = {
        "agents": agents,
        "states": [{"name": "s", "actions": [agents] * 40, "outcomes": [{"to": "s"}]}],
    }
    started = time.process_time()
    for name, text in (
        ("a.json", json.dumps(wild)),
        ("a.nfg", 'NFG 1 R "" { "a" "b" } { 999999999999 99999 } 1'),
    ):
        with pytest.raises(mg.TooLargeError, match="joint actions"):
            loaded(tmp_path, text, name)
    assert time.process_time() - started < 5


def test_the_schema_accepts_the_bundled_games_and_refuses_a_typing_error(cli):
    schema = cli("schema").json
    for name in set(bundled_names()) - {"soccer"}:
        jsonschema.validate(tomllib.loads(example_file(name).decode()), schema)
        jsonschema.validate(cli("examples", name, "--format", "json").json, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(tomllib.loads(CALM.replace("reward =", "rewards =")), schema)
