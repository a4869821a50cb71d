import random
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import markovgames as mg
from markovgames import strategies
from markovgames.catalog.loading import bundled_names, load_chain

AWKWARD = [
    "=1+1",
    "a|b",
    "<b>",
    "a_1 & 50% #{x}",
    "é, ü: x",
    'say "hi"',
    "back\\slash",
    "-1",
    "+x",
    "@a",
    "'=b",
    "{A}",
    "007",
    "1/2",
]
ASCII = [name.replace("é, ü", "e, u") for name in AWKWARD]
TABLES = [("csv", False), ("csv", True), ("tsv", False), ("xlsx", False), ("xlsx", True)]


def renamed(game, names):
    return replace(
        game,
        agents=tuple(names[: len(game.agents)]),
        states=tuple(names[-len(game.states) :]),
        actions=tuple(
            tuple(tuple(names[k : k + len(own)]) for k, own in enumerate(a)) for a in game.actions
        ),
    )


def through(path, game, **options):
    lost = mg.save(game, path, **options)
    return mg.load(path), lost


@pytest.mark.parametrize(("form", "to_state"), [("toml", False), ("json", False), *TABLES])
@settings(max_examples=25)
@given(
    strategies.markov_games(max_policies=100),
    st.permutations(AWKWARD),
    st.sampled_from([None, 0.9]),
)
def test_any_game(tmp_path, form, to_state, game, names, discount):
    game = renamed(game.with_discount(discount), names)
    copy, lost = through(tmp_path / f"game.{form}", game, to_state=to_state)
    assert copy == game
    assert all(form not in ("toml", "json") and "sGameSolver" in what for what in lost)


@given(strategies.markov_games(states=1), st.permutations(ASCII), st.booleans())
def test_any_normal_form_game(tmp_path, game, names, outcomes):
    game = replace(renamed(game, names), states=("s0",), title=names[0])
    assert through(tmp_path / "game.nfg", game, outcomes=outcomes) == (game, [])


@pytest.mark.parametrize("name", sorted(set(bundled_names()) - {"collusion"}))  # which is slow
def test_bundled_games_survive_or_say_what_is_lost(tmp_path, name):
    game = mg.load(name)
    for form in "toml", "json":
        assert through(tmp_path / f"game.{form}", game) == (game, [])
    if game.parameters:
        with pytest.raises(mg.InputError, match="--set"):
            mg.save(game, tmp_path / "game.csv")
        return
    copy, lost = through(tmp_path / "game.csv", game, to_state=True)
    assert [[o[:2] for o in row] for row in copy.outcomes] == [
        [o[:2] for o in row] for row in game.outcomes
    ]
    assert (copy.actions, copy.discount) == (game.actions, game.discount)
    assert ("the initial state" in lost) == bool(game.initial)
    assert any("by next state" in what for what in lost) == (name in ("taxicab", "soccer"))


def test_spreadsheets_hold_no_formulas(tmp_path):
    game = renamed(mg.load("vrancx-game"), AWKWARD[:1] + AWKWARD[7:])
    mg.save(game, tmp_path / "game.xlsx")
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "game.xlsx").active for cell in row]
    assert {cell.data_type for cell in cells if cell.value == "=1+1"} == {"s"}
    mg.save(game, tmp_path / "game.csv")
    assert ",'=1+1," in (tmp_path / "game.csv").read_text()
    assert ",=" not in (tmp_path / "game.csv").read_text()


def test_a_name_that_gambit_could_not_read_is_refused(tmp_path):
    with pytest.raises(mg.InputError, match="ends in a backslash"):
        mg.save(mg.MarkovGame.from_matrix([[1]], rows=["a\\"]), tmp_path / "a.nfg")


def test_gambits_order_of_payoffs(tmp_path):
    (tmp_path / "a.nfg").write_text(
        'NFG 1 R "t" { "a" "" } { 3 2 } "two\nlines" 1 -1 2 0 3 0 4 0 5 0 0.5 1/3'
    )
    game = mg.load(tmp_path / "a.nfg")
    assert [game.reward("s0", play)[0] for play in game.plays(0)] == [1, 4, 2, 5, 3, 0.5]
    (tmp_path / "b.nfg").write_text(
        'NFG 1 D "" { "a" "a" } { { "x" "x" } { "" } } { { "o" 1, 2 } } 0 1'
    )
    game = mg.load(tmp_path / "b.nfg")
    assert (game.agents, game.actions) == (("a", "a (2)"), ((("x", "x (2)"), ("1",)),))
    assert [game.reward("s0", play) for play in game.plays(0)] == [(0, 0), (1, 2)]


@pytest.mark.parametrize("view", ["agent", "automata", "superagent"])
def test_a_limiting_game_as_nfg(cli, view):
    assert cli("table", "vrancx-mmdp", "--view", view, "-o", "view.nfg").status == 0
    assert "lotteries over whole policies" in Path("view.nfg").read_text()
    table = mg.limiting_game(mg.load("vrancx-mmdp"), view)
    exported = mg.limiting_game(mg.load("view.nfg"))
    assert [own[0] for own in exported.values()] == [own[0] for own in table.values()]
    assert len(exported.equilibria()) == len(table.equilibria())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "form", "options"),
    [
        ("vrancx-parametric", "toml", {}),
        ("big-match", "json", {}),
        ("big-match", "csv", {}),
        ("taxicab", "csv", {"to_state": True}),
        ("big-match", "xlsx", {}),
        ("rock-paper-scissors", "nfg", {}),
        ("rock-paper-scissors", "nfg", {"outcomes": True}),
        (None, "txt", {}),
    ],
)
def test_mutated_files_give_a_game_or_a_clean_error(tmp_path, name, form, options):
    path, rng = tmp_path / f"game.{form}", random.Random(form)
    mg.save(mg.load(name), path, **options) if name else path.write_text(
        "Title\n,a,b\na,0.5,1/2\nb,25%,0.75\n"
    )
    original, refused = path.read_bytes(), 0
    pieces = [
        *(bytes([c]) for c in b'{}[]",;:=*/\\\n\t -.e09\0\xff'),
        b"1e999999",
        b"true",
        b"null",
        b"[]",
        b"{}",
        b'""',
        b"delta",
        b"\\ud800",
    ]
    for _ in range(100 if form == "xlsx" else 600):
        content = bytearray(original)
        for _ in range(rng.randint(1, 3)):
            at, other = rng.randrange(len(content) + 1), rng.randrange(len(original))
            new = rng.choice(
                [b"", rng.choice(pieces), original[other : other + rng.randint(1, 30)]]
            )
            content[at : at + rng.choice([0, 1, 1, 3, 20])] = new
        path.write_bytes(content)
        try:
            assert str(rng.choice([mg.load, load_chain])(path)).encode()
        except mg.MarkovGamesError:
            refused += 1
    assert refused > 50


def test_a_parameter_without_a_range_is_saved_only_if_it_can_be_read_back(tmp_path):
    p = sympy.Symbol("p")
    mg.save(mg.MarkovGame.from_matrix([[p, 1]]), tmp_path / "free.toml")
    assert mg.load(tmp_path / "free.toml").reward("s0", "11") == (p, -p)
    with pytest.raises(mg.InputError, match="give the parameters ranges"):
        mg.save(mg.MarkovGame.from_arrays([[[0]]] * 2, [[[p, 1 - p]]] * 2), tmp_path / "bad.toml")
