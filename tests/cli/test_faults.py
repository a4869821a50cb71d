"""Faults of the machine, in real processes. None may look like a false claim."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses /dev/full and rlimits")

# The real entry point, with one more command, `job`, whose body a test supplies.
PROGRAM = """
import os, signal, sys, time
from markovgames.cli import app, ending, supervisor

def stuck_in_flint():
    from flint import fmpz
    os.write(2, b"ready\\n")
    (fmpz(2) ** 4001 - 1).factor()

def write(chunk):
    from markovgames.files import write_file
    write_file("out.txt", (chunk() for _ in range(1)))

@app.app.command()
def job():
    exec(body, globals())

body, sys.argv[1:] = sys.argv[1], ["job"]
supervisor.main()
"""
COMMAND = ["-m", "markovgames"]
SOON = 5  # seconds: the two that are promised, and room for a loaded machine


def job(body):
    return ["-c", PROGRAM, body]


@pytest.fixture
def start(tmp_path):
    @contextmanager
    def started(arguments, **options):
        with subprocess.Popen(
            [sys.executable, *arguments],
            cwd=tmp_path,
            text=True,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
        ) as process:
            try:
                yield process
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)

    return started


def ending(process, seconds=60):
    """The status and messages. Standard error closes only when every descendant has ended."""
    errors = process.communicate(timeout=seconds)[1]
    return process.returncode, errors


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("bytearray(2**60)", "more memory"),
        ("write(lambda: os.kill(os.getpid(), signal.SIGKILL))", "killed (SIGKILL)"),
        ("write(lambda: os._exit(1))", "ended by a library"),
        ("raise OSError(28, 'No space left on device', 'a.csv')", "a.csv: No space left"),
        ("sys.modules['flint'] = None; import flint", "library could not be loaded"),
    ],
)
def test_a_fault_gives_one_line_and_leaves_the_old_file(start, tmp_path, body, reason):
    (tmp_path / "out.txt").write_text("old")
    with start(job(body)) as process:
        status, errors = ending(process)
    assert (status, errors.count("\n")) == (3, 1)
    assert reason in errors
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_flint_running_out_of_memory(start):
    body = (
        "import flint, resource; resource.setrlimit(resource.RLIMIT_CORE, (0, 0));"
        "resource.setrlimit(resource.RLIMIT_AS, (2**32, 2**32)); flint.fmpz_mat(10**5, 10**5)"
    )
    with start(job(body)) as process:
        status, errors = ending(process)
    assert status == 3
    assert errors.endswith("most likely for lack of memory\n")


@pytest.mark.parametrize("error", ["ZeroDivisionError", "EOFError"])
def test_a_bug_is_not_a_false_claim(start, error):
    with start(job(f"raise {error}")) as process:
        status, errors = ending(process)
    assert status == 3
    assert error in errors


@pytest.mark.parametrize("status", [0, 1, 2])
def test_a_status_that_the_command_chose_is_kept(start, status):
    with start(job(f"import typer; raise typer.Exit({status})")) as process:
        assert ending(process) == (status, "")


@pytest.mark.parametrize("argument", ["schema", "--help", "--version"])
def test_standard_output_that_is_full_or_closed(start, argument):
    with Path("/dev/full").open("w") as full, start([*COMMAND, argument], stdout=full) as process:
        assert ending(process) == (3, "Error: No space left on device\n")
    reading, writing = os.pipe()
    os.close(reading)
    with start([*COMMAND, argument], stdout=writing) as process:
        os.close(writing)
        assert ending(process) == (141, "")


def test_a_killed_worker(start):
    body = """
from markovgames.execution.spreading import LocalProcesses, spread
with LocalProcesses(2) as pool:
    list(spread(signal.raise_signal, [signal.SIGKILL], pool))
"""
    with start(job(body)) as process:
        status, errors = ending(process)
    assert (status, errors) == (3, "Error: a worker process died, most likely for lack of memory\n")


def test_workers_stop_without_pgrep(start):
    arguments = [*COMMAND, "theorem3", "--games", "5", "--workers", "2"]
    with start(arguments, env=os.environ | {"PATH": ""}) as process:
        assert ending(process) == (0, "")


WITH_A_STUCK_WORKER = """
from markovgames.execution.spreading import LocalProcesses
with LocalProcesses(2) as pool:
    pool.submit(stuck_in_flint)
    write(stuck_in_flint)
"""


@pytest.mark.slow
@pytest.mark.parametrize(("send", "number"), [(os.killpg, "SIGINT"), (os.kill, "SIGTERM")])
def test_an_interrupt_inside_flint(start, tmp_path, send, number):
    with start(job(WITH_A_STUCK_WORKER)) as process:
        assert [process.stderr.readline() for _ in range(2)] == ["ready\n"] * 2
        time.sleep(0.2)
        send(process.pid, signal.Signals[number])
        assert ending(process, SOON) == (130, "")
    assert not list(tmp_path.iterdir())


def test_nothing_outlives_a_killed_command(start):
    with start(job(WITH_A_STUCK_WORKER)) as process:
        assert [process.stderr.readline() for _ in range(2)] == ["ready\n"] * 2
        assert len(psutil.Process(process.pid).children(recursive=True)) >= 3
        process.kill()
        assert ending(process, SOON) == (-signal.SIGKILL, "")


def test_an_interrupted_search_prints_what_it_found(start):
    body = """
import numpy as np, markovgames as mg
from markovgames.execution.progress import Listener, listening

class Ready(Listener):
    def advance(self, label, done, total):
        if (label, done) == ("Tied policies", 3):
            os.write(2, b"ready\\n")
            time.sleep(60)

every_policy_ties = np.zeros((16, 2, 2, 2), int), np.full((16, 2, 2, 16), 1 / 16)
mg.save(mg.MarkovGame.from_arrays(*every_policy_ties), "game.toml")
with listening(Ready()):
    app.main(["equilibria", "game.toml", "--format", "json"])
"""
    with start(job(body)) as process:
        assert process.stderr.readline() == "ready\n"
        os.killpg(process.pid, signal.SIGINT)
        found = json.loads(process.communicate(timeout=30)[0])
    assert (process.returncode, found["complete"], len(found["equilibria"])) == (130, False, 3)


@pytest.mark.slow
def test_what_was_found_may_take_longer_to_write(start):
    body = """
try:
    os.write(2, b"ready\\n")
    time.sleep(60)
except KeyboardInterrupt:
    ending.allow_finishing()
    time.sleep(2)
    os.write(2, b"still writing\\n")
    time.sleep(60)
"""
    with start(job(body)) as process:
        assert process.stderr.readline() == "ready\n"
        os.killpg(process.pid, signal.SIGINT)
        assert process.stderr.readline() == "still writing\n"
        os.killpg(process.pid, signal.SIGINT)
        assert ending(process, SOON) == (130, "")
