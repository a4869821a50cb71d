"""A real Dask scheduler and two workers, on loopback."""

import json
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

import markovgames as mg
from benchmarks import games
from markovgames.execution.progress import Listener, listening
from markovgames.limiting import stability

pytestmark = pytest.mark.cluster


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address, and the workers' processes."""
    from distributed import Client

    path = tmp_path / "scheduler.json"
    local = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        path,
    ]
    with ExitStack() as stack:

        def start(*arguments):
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *arguments, *local], stderr=subprocess.DEVNULL
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        with Client(scheduler_file=path, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        yield json.loads(path.read_text())["address"], workers


def jobs(executor):
    game = games.dense(8, team=True)
    return {
        "Batches of 200 games": lambda: mg.theorem3(3000, executor=executor),
        "Table blocks": lambda: [
            e.policy for e in mg.limiting_game(game, executor=executor).equilibria()
        ],
        "Search steps": lambda: list(
            mg.pure_equilibria(games.sparse("ring", 18, 1), executor=executor)
        ),
        "Writing": lambda: mg.render(
            mg.limiting_game(games.dense(10), executor=executor), "csv", decimals=3
        ),
        "Runs": lambda: mg.learn(
            mg.load("vrancx-game"), "automata", start="random", executor=executor
        ),
    }


def test_the_same_results_as_a_local_run(cluster, cli):
    address, _ = cluster
    with mg.cluster(address) as executor:
        assert [job() for job in jobs(executor).values()] == [job() for job in jobs(None).values()]
    assert cli("theorem3", "--scheduler", address).out == cli("theorem3").out != ""


@pytest.mark.parametrize("label", ["Batches of 200 games", "Table blocks", "Search steps", "Runs"])
def test_the_same_with_a_worker_killed_midway(cluster, label, monkeypatch):
    address, workers = cluster
    monkeypatch.setattr(stability, "TILE", 2**11)

    class Killer(Listener):
        def advance(self, name, done, total):
            if (name, done) == (label, 3):
                workers[0].kill()

    with mg.cluster(address) as executor, listening(Killer()):
        found = jobs(executor)[label]()
    assert workers[0].wait(timeout=10) < 0
    assert found == jobs(None)[label]()


def test_a_scheduler_that_has_stopped_is_a_clear_error(cli):
    import socket

    with socket.socket() as ours:  # bound but not listening, so nothing else can be there
        ours.bind(("127.0.0.1", 0))
        started = time.monotonic()
        ran = cli("theorem3", "--scheduler", f"tcp://127.0.0.1:{ours.getsockname()[1]}")
    assert (ran.status, "cannot reach a scheduler" in ran.err) == (2, True)
    assert time.monotonic() - started < 30
