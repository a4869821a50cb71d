import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from itertools import product
from pathlib import Path

import psutil
import pytest

import markovgames as mg

COMMAND = [sys.executable, "-m", "markovgames"]
GAMES = [
    "vrancx-mmdp",
    "vrancx-parametric",
    "land-of-oz",
    "taxicab",
    "big-match",
    "irrational-value",
    "no-pure-equilibrium",
    "rock-paper-scissors",
    "extortion",
]
PARAMETRIC = {"vrancx-parametric", "extortion"}
NUMERIC = set(GAMES) - PARAMETRIC
TEAMS = {"vrancx-mmdp", "vrancx-parametric", "land-of-oz", "taxicab"}
ZERO_SUM = {"big-match", "irrational-value", "rock-paper-scissors"}
ENDLESS = set(GAMES) - {"irrational-value"}
# The games on which each command must answer, and what it must say of the others.
ANSWERS = {
    "report": (GAMES, ""),
    "stationary": (ENDLESS, "this game can end"),
    "table": (GAMES, ""),
    "table --deviations": (NUMERIC, "needs numbers"),
    "equilibria": (GAMES, ""),
    "equilibria --view superagent": (TEAMS, "needs a team game"),
    "equilibria --method search": (NUMERIC, "needs numbers"),
    "equilibria --mixed --limit 1": (NUMERIC, "needs numbers"),
    "regions": ({"vrancx-parametric"}, "needs exactly one free parameter"),
    "regions --over-discount": (NUMERIC, "with --set"),
    "solve": (TEAMS | ZERO_SUM, "needs a zero-sum"),
    "verify": (GAMES, ""),
    "convert": (GAMES, "needs numbers"),
    "learn --algorithm automata --steps 50 --runs 2": (NUMERIC & ENDLESS, "needs numbers|can end"),
    "learn --algorithm q --steps 50 --runs 2": (NUMERIC, "needs numbers"),
    "learn --algorithm minimax-q --steps 50 --runs 2": (ZERO_SUM, "needs numbers|needs a zero-sum"),
}


def dense_game(states):
    return mg.random_game(states=states, agents=2, actions=2, sparse=False, ties=False)


@pytest.mark.parametrize(
    ("arguments", "key", "inner"),
    [
        ("stationary vrancx-game", "distributions", "policy distribution"),
        ("stationary vrancx-game --policy s0=0,0;s1=1,1", "distributions", "policy distribution"),
        ("table vrancx-game --view automata", "entries", "policy payoffs equilibrium"),
        ("equilibria vrancx-parametric --set r=1/3", "equilibria", "policy payoffs"),
        ("equilibria vrancx-game --discount 0.9,1/2", "equilibria", "policy payoffs values"),
        ("regions vrancx-parametric", "regions", "from to includes_from includes_to equilibria"),
        ("learn vrancx-game --algorithm automata --steps 100", "runs", "policy average_rewards"),
    ],
)
def test_json_keys(cli, arguments, key, inner):
    items = cli(*arguments.split(), "--format", "json").json[key]
    assert items
    assert all(set(inner.split()) <= set(item) for item in items)


def test_solve_a_bare_matrix(cli):
    Path("matrix.csv").write_text(",L,R\nT,3,-1\nB,-2,1\n")
    found = cli("solve", "matrix.csv", "--format", "json").json
    assert (found["exact"], found["values"], found["bounds"]) == (
        True,
        {"s0": "1/7"},
        {"s0": ["1/7", "1/7"]},
    )
    assert found["strategies"] == {"s0": [{"T": "3/7", "B": "4/7"}, {"L": "2/7", "R": "5/7"}]}


@pytest.mark.usefixtures("analyses_done_once")
@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("command", ANSWERS)
def test_every_command_answers_or_says_why_not(cli, command, game):
    answered, reason = ANSWERS[command]
    for form in "text", "markdown", "latex", "csv", "json":
        if form == "json" and "--deviations" in command:
            continue
        ran = cli(*command.split(), game, "--format", form)
        needs_numbers = (command, form) == ("convert", "csv")
        if game in (NUMERIC if needs_numbers else answered):
            assert ran.status == 0, ran.err
            assert ran.json if form == "json" else ran.out
        else:
            assert (ran.status, ran.out) == (2, "")
            assert re.match(f"Error: {game}: .*({reason})", ran.err.splitlines()[-1])


@pytest.mark.slow
@pytest.mark.parametrize(
    "arguments",
    [
        "report vrancx-game",
        "report irrational-value",
        "report land-of-oz",
        "table taxicab",
        "table vrancx-game --view automata",
        "solve taxicab",
        "solve soccer",
        "regions no-pure-equilibrium --over-discount",
        "learn big-match --algorithm minimax-q --steps 99",
        "learn vrancx-mmdp --algorithm automata --view superagent --steps 99",
    ],
)
def test_plots(cli, arguments):
    assert cli(*arguments.split(), "--plot", "plot.png").status == 0
    assert Path("plot.png").stat().st_size > 5000


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("table vrancx-game --view superagent", "joint action (0, 0) pays (1, 7/10)"),
        ("table vrancx-gam", "did you mean 'vrancx-game'"),
        ("table missing.toml", "missing.toml: cannot be read"),
        ("table vrancx-game --view agents", "did you mean 'agent'"),
        ("table vrancx-game --format yaml", "unknown format"),
        ("table vrancx-game --decimals -1", "at least 0"),
        ("table vrancx-game --format latex --label a}b", "a label holds"),
        ("table vrancx-game --set r=1", "unknown parameter 'r'"),
        ("table vrancx-parametric --set r", "NAME=VALUE"),
        ("table vrancx-game --discount 1", "must end or come to rest"),
        ("table vrancx-game --check", "name it with -o"),
        ("table vrancx-game -o nowhere/t.tex", "a folder that exists"),
        ("table soccer", "about 2.7e1062 policies"),
        ("equilibria vrancx-game -o e.png", "has no picture"),
        ("equilibria vrancx-game --limit 0", "at least 1"),
        ("equilibria vrancx-game --best nobody", "welfare"),
        ("solve taxicab --tolerance 0", "must be positive"),
        ("theorem3 --min-states 5 --max-states 2", "max_states"),
        ("convert vrancx-game -o game.yaml", "names no format"),
    ],
)
def test_bad_input(cli, arguments, message):
    ran = cli(*arguments.split())
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err
    assert not list(Path().iterdir())


def test_a_table_too_long_to_print_says_what_to_do(cli):
    mg.save(dense_game(10), "large.toml")
    ran = cli("table", "large.toml")
    assert ran.status == 2
    assert "1,048,576 policies" in ran.err
    assert "--format csv" in ran.err
    assert "Left out" in cli("report", "large.toml").out


def test_a_failure_leaves_the_old_file(cli):
    mg.save(
        mg.MarkovGame.from_arrays([[[0, 1]], [[2]]], [[[1, 0], [0, 1]], [[0, 1]]]), "split.toml"
    )
    Path("out.json").write_text("old")
    game = Path("split.toml").read_text()
    assert (
        "s0: (0) has 2 recurrent classes, {s0}, {s1}"
        in cli("table", "split.toml", "-o", "out.json").err
    )
    assert cli("stationary", "split.toml", "-o", "./split.toml").status == 2
    assert (Path("out.json").read_text(), Path("split.toml").read_text()) == ("old", game)
    assert len(list(Path().iterdir())) == 2


@pytest.mark.parametrize(
    "command",
    ["table vrancx-game -o t.tex", "convert taxicab -o t.xlsx", "examples taxicab -o t.toml"],
)
def test_check_notices_a_stale_file_and_writes_nothing(cli, command):
    path = Path(command.split()[-1])
    assert (cli(*command.split(), "--check").status, path.exists()) == (1, False)
    cli(*command.split())
    assert cli(*command.split(), "--check").status == 0
    path.write_bytes(stale := path.read_bytes() + b" ")
    assert (cli(*command.split(), "--check").status, path.read_bytes()) == (1, stale)


def test_convert_names_what_is_lost(cli):
    assert "the title; rewards by next state" in cli("convert", "taxicab", "-o", "t.csv").err
    assert "limiting game" in cli("convert", "taxicab", "-o", "t.nfg").err
    for source, target in product(["t.csv", "t.nfg"], ["u.toml", "u.xlsx"]):
        assert cli("convert", source, "-o", target).status == 0
        assert mg.solve(mg.load(target)).value == mg.solve(mg.load("taxicab")).value


def test_streaming(cli):
    *found, last = map(json.loads, cli("equilibria", "vrancx-game", "--stream").out.splitlines())
    assert (len(found), last) == (4, {"count": 4, "complete": True})


@pytest.mark.slow
def test_the_papers_example_loads_no_compiler_and_help_loads_nothing():
    for arguments, heavy in (
        ("report vrancx-parametric", "numba sympy scipy matplotlib"),
        ("report vrancx-mmdp", "numba sympy scipy"),
        ("solve big-match", "numba sympy scipy"),
        ("verify vrancx-game", "numba sympy scipy"),
        ("equilibria no-pure-equilibrium --mixed", "numba sympy scipy"),
        ("--help", "numpy flint rich"),
    ):
        command = [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments.split()]
        log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
        assert "typer" in loaded
        assert not loaded & set(heavy.split())


def test_a_closed_pipe_is_no_error(tmp_path):
    mg.save(dense_game(8), tmp_path / "game.toml")
    command = [*COMMAND, "table", tmp_path / "game.toml", "--format", "csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def wait_until_computing(command):
    """Return once its processes use the processor and no new memory, as only a kernel does."""
    last_memory, since, deadline = None, 0, time.monotonic() + 120
    while time.monotonic() < deadline:
        with suppress(psutil.NoSuchProcess):
            processes = command.children(recursive=True)
            memory = [process.memory_info().rss for process in processes]
            used = sum(process.cpu_times().user for process in processes)
            if memory != last_memory:
                last_memory, since = memory, used
            elif used > since + 0.3:
                return
        time.sleep(0.02)
    pytest.fail("the command never began to compute")


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
@pytest.mark.parametrize("runs", [1, 4])
@pytest.mark.slow
def test_an_interrupt_ends_a_long_run_and_leaves_no_file(tmp_path, runs):
    mg.learn(mg.load("vrancx-game"), "automata", steps=1, runs=1)  # compiles
    arguments = (
        f"learn vrancx-game --algorithm automata --steps 100000000000 --runs {runs} -o out.json"
    )
    with subprocess.Popen(
        [*COMMAND, *arguments.split()],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            wait_until_computing(psutil.Process(process.pid))
            os.killpg(process.pid, signal.SIGINT)
            errors = process.communicate(timeout=30)[1]
        finally:
            process.kill()
    assert (process.returncode, b"Traceback" in errors, list(tmp_path.iterdir())) == (
        130,
        False,
        [],
    )
