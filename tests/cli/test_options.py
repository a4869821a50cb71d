"""Every option either takes effect or is refused. A new option needs a line in `VALUES`."""

import functools
import json
import shlex
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import pytest
import typer

import markovgames as mg
from markovgames.cli.app import app
from markovgames.cli.given import Given
from markovgames.execution.spreading import LocalProcesses
from markovgames.rendering import pictures

PROGRAM = typer.main.get_command(app)
VALUES = {
    "--agent": "'agent 2'",
    "--algorithm": "q",
    "--assume": "irreducible",
    "--basins": "2",
    "--best": "welfare",
    "--caption": "Mine",
    "--certificate": "proof.json",
    "--checkpoint": "progress.json",
    "--decay": "0.5",
    "--decimals": "2",
    "--discount": "1/3",
    "--explore": "0.5",
    "--explore-decay": "0.5",
    "--fading": "0.5",
    "--format": "latex",
    "--games": "2",
    "--grid": "2",
    "--hold": "s0=0,1;s1=1,0",
    "--initial-q": "0",
    "--junit": "checks.xml",
    "--kind": "team",
    "--label": "tab:mine",
    "--limit": "3",
    "--max-actions": "2",
    "--max-agents": "2",
    "--max-policies": "64",
    "--max-states": "3",
    "--method": "replies",
    "--min-actions": "2",
    "--min-agents": "2",
    "--min-states": "3",
    "--opponent": "random",
    "--output": "out.html",
    "--penalty": "0.005",
    "--plot": "plot.png",
    "--policy": "s0=0,1;s1=1,0",
    "--rate": "0.3",
    "--runs": "3",
    "--samples": "3",
    "--save": "found.toml",
    "--scheduler": "unused",
    "--scheme": "reward-penalty",
    "--seed": "5",
    "--solve-for": "r",
    "--start": "random",
    "--steps": "7",
    "--stop-after": "1",
    "--time": "1",
    "--time-limit": "1000",
    "--time-to": "s1",
    "--tolerance": "1e-3",
    "--view": "automata",
    "--workers": "1",
}
SOLVING = {"--method": "value-iteration", "--policy": '\'{"s0": ["0", "0"]}\''}
# A command line, and the values that suit it better than those above.
SETTINGS = [
    ("examples", {}),
    ("examples taxicab", {}),
    ("report ../small.toml", {}),
    ("stationary vrancx-game", {}),
    ("table vrancx-game", {}),
    ("equilibria vrancx-mmdp --initial s1", {}),
    ("regions vrancx-parametric", {}),
    ("regions vrancx-parametric --over-discount --grid 3", {}),
    ("solve ../small.toml", SOLVING),
    ("verify vrancx-game big-match", {"--discount": "none"}),
    ("theorem3 --games 1 --max-policies 70", {}),
    ("check vrancx-game ../proof.json", {}),
    ("learn vrancx-mmdp --algorithm automata --steps 5 --runs 2", {"--view": "superagent"}),
    ("dynamics vrancx-game", {"--start": "uniform", "--rate": "0.1"}),
    ("convert vrancx-game", {}),
    ("convert vrancx-game", {"--format": "nfg", "--output": "out.csv"}),
    ("convert vrancx-game", {"--format": "csv", "--output": "out.nfg"}),
    ("schema", {}),
]
SPEED_ONLY = {"--workers", "--scheduler", "--time-limit"}
# These act on the file before a command sees the game. Each has a test below, on a file it suits.
READING = {"--set", "--normalize", "--shortfall", "--matrix", "--header", "--labels", "--transpose"}
READING |= {"--where", "--memory", "--errors"}
REVISING = {"--initial": "s1", "--horizon": "2", "--near": "r=0"}
UNPAIRED = {*READING, *REVISING, "--help"}
# The first of each pair may leave the output as it is. None stands for any option.
UNSEEN = {
    ("--method", "--stream"),  # changes only the speed, since a stream does not name its method
    ("--method", "--count"),  # likewise, in text
    ("--view", "--stream"),  # by Theorem 3, and a stream does not name its view; tested below
    (None, "--caption"),  # which replaces the only sentence that names some settings
    ("--save", None),  # waits for a counterexample
    ("--tolerance", None),  # is met by an exact answer; see the test of it below
    ("--exact", None),  # likewise
    ("--view", "--mixed"),  # by Theorem 3
    ("--hold", "--plot"),  # changes only the picture, which is not drawn here
}


class Effect(NamedTuple):
    status: int
    printed: str
    files: dict
    refusal: str = ""


def options_of(command):
    parameters = PROGRAM.commands[command].params
    return {max(p.opts, key=len): p for p in parameters if p.opts[0].startswith("-")}


@pytest.fixture
def effect(tmp_path, monkeypatch, capfd):
    """Run a command line in an empty folder, with pictures and clusters that cost nothing."""
    mg.save(mg.MarkovGame.from_matrix([[3, "-1/3"], [-2, 1]]), tmp_path / "small.toml")
    proof = mg.certificate(mg.pure_equilibria(mg.load("vrancx-game")))
    (tmp_path / "proof.json").write_text(json.dumps(proof))
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setattr(pictures, "picture_bytes", lambda draw, form: b"picture")
    monkeypatch.setattr(mg, "cluster", lambda address: LocalProcesses(1))
    monkeypatch.setattr("markovgames.cli.analysing._PLOTTED_GRID", 4)

    @functools.cache
    def run(line):
        try:
            status = PROGRAM.main(shlex.split(line), standalone_mode=False) or 0
        except mg.MarkovGamesError as error:
            assert (capfd.readouterr().out, list(Path().iterdir())) == ("", []), line
            return Effect(2, "", {}, str(error))
        files = {path.name: path.read_bytes() for path in Path().iterdir()}
        for name in files:
            Path(name).unlink()
        return Effect(status, capfd.readouterr().out, files)

    return run


def test_every_command_has_a_setting():
    assert {line.split()[0] for line, _ in SETTINGS} == set(PROGRAM.commands)


@pytest.mark.slow
@pytest.mark.usefixtures("analyses_done_once")
@pytest.mark.parametrize(("line", "values"), SETTINGS)
def test_each_option_and_pair_takes_effect_or_is_refused(effect, line, values):
    parameters, values = options_of(line.split()[0]), VALUES | values
    names = sorted(set(parameters) - UNPAIRED - {"--over-discount"}.intersection(line.split()))

    def using(*options):
        words = [name if parameters[name].is_flag else f"{name} {values[name]}" for name in options]
        return effect(" ".join([line, *words]))

    def is_named(option, refusal):
        """The learners' own messages name a view by its value."""
        words = refusal.replace("_", " ").replace("-", " ")
        return option.lstrip("-").replace("-", " ") in words or (
            option == "--view" and values[option] in refusal
        )

    assert using().status == 0
    faults = []
    for options in [*combinations(names, 1), *combinations(names, 2)]:
        together = using(*options)
        if together.refusal:
            named = [name for name in options if is_named(name, together.refusal)]
            refused_alone = len(options) == 2 and any(using(name).refusal for name in named)
            if len(named) < len(options) and not refused_alone:
                faults.append(f"{options}: the refusal does not name them: {together.refusal}")
            continue
        for name in options:
            others = [other for other in options if other != name]
            if name == "--decimals" and "certificate is refused" in together.printed:
                continue  # another discount makes another game, so no values are shown
            unchanged = together == using(*others)
            if name in SPEED_ONLY:
                assert unchanged, options
            elif unchanged and not {(name, None), (name, *others), (None, *others)} & UNSEEN:
                faults.append(f"{name} is ignored beside {others}")
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("line", ["table vrancx-game", "convert vrancx-game", "examples taxicab"])
@pytest.mark.parametrize(
    "form", ["text", "markdown", "latex", "html", "csv", "json", "png", "nfg", "toml", "xlsx"]
)
def test_each_style_takes_effect_in_each_format_or_is_refused(effect, line, form):
    styles = ["--decimals 0", "--caption Mine", "--label a", "--standalone", "--deviations"]
    plain = effect(f"{line} -o out --format {form}")
    for style in [*styles, "--to-state", "--outcomes"]:
        name = style.split()[0]
        if name in options_of(line.split()[0]) and not plain.refusal:
            styled = effect(f"{line} -o out --format {form} {style}")
            assert styled != plain, style
            assert not styled.refusal or (name in styled.refusal and form in styled.refusal)


@pytest.mark.parametrize(
    "line",
    [
        "solve rock-paper-scissors --program --method auto",
        "solve rock-paper-scissors --program --tolerance 1e-9",
        "solve rock-paper-scissors --program --discount 0.9",
        "solve rock-paper-scissors --policy play=rock,rock --method auto",
        "equilibria vrancx-game --policy s0=0,0;s1=0,0 --method auto",
        "equilibria vrancx-game --policy s0=0,0;s1=0,0 --limit 0",
        "equilibria vrancx-game --policy s0=0,0;s1=0,0 --workers 2",
        "equilibria vrancx-game --stream --format text",
        "equilibria vrancx-game --count --best welfare",
        "regions vrancx-game --over-discount --discount 0.5",
        "regions vrancx-game --over-discount --grid 2",
        "convert vrancx-game --format json --view agent",
        "convert vrancx-game --format json --decimals 0",
        "learn vrancx-game --workers 2 --runs 1 --algorithm=q",
        "table vrancx-game --workers 2 --scheduler unused",
        "table vrancx-game --normalize --shortfall",
    ],
)
def test_a_refusal_names_both_options_even_at_their_defaults(effect, line):
    first, second = [word for word in line.split() if word.startswith("--")][:2]
    assert first in effect(line).refusal
    assert second in effect(line).refusal


def test_workers_are_refused_where_nothing_is_spread(effect):
    assert "--workers has no effect without --grid" in (
        effect("regions vrancx-parametric --workers 2").refusal
    )


def test_an_option_can_require_another():
    Given(["--coarse", "--correlated"]).require("--coarse", "--correlated")
    with pytest.raises(mg.InputError, match="--coarse has no effect without --correlated"):
        Given(["--coarse"]).require("--coarse", "--correlated")


def test_the_tolerance_takes_effect_on_an_inexact_answer(effect):
    for other in "", "--method value-iteration", "--format json", "--certificate c.json":
        line = f"solve irrational-value {other}"
        assert effect(line) != effect(f"{line} --tolerance 1e-3")
    assert "5*sqrt(2)/2" in effect("solve irrational-value --exact").printed


def test_conditions_are_solved_for_the_named_parameter(effect):
    line = "equilibria prisoners-dilemma --memory 1 --policy CC=C,C;CD=D,D;DC=D,D;DD=D,D"
    assert "when d >= " in effect(line).printed
    assert "when R >= " in effect(f"{line} --solve-for R").printed


@pytest.mark.parametrize("command", [c for c in PROGRAM.commands if "--set" in options_of(c)])
def test_every_command_passes_on_how_to_read_a_file(effect, monkeypatch, command):
    class Loaded(Exception):
        pass

    def load(source, **keywords):
        raise Loaded(keywords)

    loader = "load_chain" if command == "stationary" else "load"
    monkeypatch.setattr(f"markovgames.catalog.loading.{loader}", load)
    extra = {"check": "proof.json", "learn": "--algorithm q"}.get(command, "")
    nothing = dict.fromkeys(["discount", "matrix", "header", "labels", "transpose"])
    nothing |= dict.fromkeys(["constraints", "memory", "errors"])
    nothing |= {"values": {}, "normalize": False, "shortfall": False}
    for options, expected in [
        ("", {}),
        ("--set r=1 --normalize", {"values": {"r": "1"}, "normalize": True}),
        ("--matrix pairs --shortfall", {"matrix": "pairs", "shortfall": True}),
        ("--where r>0 --where r<1", {"constraints": ["r>0", "r<1"]}),
        ("--memory 2 --errors e", {"memory": 2, "errors": "e"}),
        ("--header --no-labels", {"header": True, "labels": False}),
        ("--no-header --transpose", {"header": False, "transpose": True}),
        ("--labels --no-transpose", {"labels": True, "transpose": False}),
    ]:
        with pytest.raises(Loaded) as loaded:
            effect(f"{command} matrix.csv {extra} {options}")
        assert loaded.value.args == (nothing | expected,)


@pytest.mark.parametrize(("option", "value"), REVISING.items())
def test_the_options_that_revise_a_game(effect, option, value):
    line = "table vrancx-parametric --discount 1/2"
    revised = effect(f"{line} {option} {value}")
    assert revised.status == 0
    assert revised != effect(line)


def test_the_limit_of_the_discount_takes_no_number_for_it(effect):
    line = "solve taxicab --near discount=1"
    assert "--discount has no effect" in effect(f"{line} --discount 0.9").refusal
    assert "1588/119" in effect(f"{line} --discount d").printed


def test_a_stream_is_json(effect):
    line = "equilibria vrancx-game --stream"
    assert effect(f"{line} --format json") == effect(line)
    assert json.loads(effect(line).printed.splitlines()[-1])["count"] == 4
    assert "needs a team game" in effect(f"{line} --view superagent").refusal


def test_a_grid_over_a_parameter_and_the_discount(effect):
    line = "regions two-state-dilemma-parametric --over-discount --grid 3 --format json"
    game = mg.load("two-state-dilemma-parametric")
    *fixed, free = [parameter.name for parameter in game.parameters]
    values = {p.name: (p.low + p.high) / 2 for p in game.parameters if p.name in fixed}
    line += "".join(f" --set {name}={value}" for name, value in values.items())
    diagram = json.loads(effect(line).printed)
    assert (diagram["parameters"], diagram["y"]) == ([free, "discount"], ["1/6", "1/2", "5/6"])
    for discount, row in zip(diagram["y"], diagram["cells"], strict=True):
        for x, phase in zip(diagram["x"], row, strict=True):
            point = mg.load(line.split()[1], values=values | {free: x}, discount=discount)
            found = json.loads(mg.render(mg.pure_equilibria(point), "json"))["equilibria"]
            assert diagram["phases"][phase] == [item["policy"] for item in found]


def test_a_view_in_the_outcome_form(effect):
    line = "convert vrancx-game --view automata -o view.nfg"
    games = []
    for options, has_outcomes in ("", False), ("--outcomes", True):
        content = effect(f"{line} {options}").files["view.nfg"]
        assert (b'{ "" ' in content) == has_outcomes
        Path("../view.nfg").write_bytes(content)
        games.append(mg.render(mg.load("../view.nfg"), "json"))
    assert games[0] == games[1]


def test_a_result_with_no_table_keeps_its_caption_and_refuses_a_label():
    verdict = mg.judge(mg.load("vrancx-game"), "s0=0,0;s1=0,0")
    assert mg.render(verdict, caption="Mine.") == f"Mine.\n\n{mg.render(verdict)}"
    with pytest.raises(mg.InputError, match="this result has none"):
        mg.render(verdict, "latex", label="tab:mine")


@pytest.mark.parametrize(
    ("kind", "suffix", "option"),
    [
        ("table", "md", {"label": "a"}),
        ("table", "csv", {"caption": ""}),
        ("table", "txt", {"standalone": True}),
        ("table", "json", {"deviations": True}),
        ("table", "png", {"decimals": 0}),
        ("table", "nfg", {"decimals": 2}),
        ("table", "csv", {"to_state": True}),
        ("game", "md", {"deviations": True}),
        ("game", "csv", {"decimals": 2}),
        ("game", "toml", {"to_state": True}),
        ("game", "xlsx", {"outcomes": True}),
    ],
)
def test_python_refuses_them_too(tmp_path, kind, suffix, option):
    game = mg.load("vrancx-game")
    result = game if kind == "game" else mg.limiting_game(game)
    with pytest.raises(mg.InputError, match=f"{min(option)} has no effect"):
        mg.save(result, tmp_path / f"out.{suffix}", **option)
    assert not list(tmp_path.iterdir())
