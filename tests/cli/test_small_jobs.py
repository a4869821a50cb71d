"""A small job waits for no compiler, and for no library that takes longer than the job."""

import subprocess
import sys

import numpy as np
import pytest

import markovgames as mg
from tests.families import dense_arrays, fractions

# The jobs share a process, which ends as soon as one of the libraries is asked for.
PROGRAM = """
import sys
def refuse(event, arguments):
    if event == "import" and arguments[0].partition(".")[0] in sys.argv[1].split():
        raise RuntimeError(f"{arguments[0]} is loaded")
sys.addaudithook(refuse)
from markovgames.cli.app import main
for job in sys.argv[2:]:
    try:
        main(job.split())
    except SystemExit as stop:
        assert stop.code == 0, job
"""
LEARNING = [
    "learn vrancx-game --algorithm automata --runs 1 --steps 1000",
    "learn taxicab --algorithm q --runs 3 --steps 1000",
    "learn vrancx-game --algorithm q --runs 1 --explore 0 --stop-after 50",
    "learn rock-paper-scissors --algorithm minimax-q --runs 1 --steps 1000",
    "dynamics vrancx-game",
    "dynamics vrancx-game --start uniform",
    "dynamics vrancx-game --basins 20",
]
SOLVING = [
    "solve big-match --method value-iteration",
    "report big-match",
    "solve frozen-lake",
    "solve taxicab --horizon 5",
    "solve big-match --certificate proof.json",
    "check big-match proof.json",
    "stationary land-of-oz --tolerance 1e-6",
    "equilibria chicken --correlated",
    "equilibria chicken --memory 1 --discount 0.9",
    "equilibria vrancx-parametric --near r=0",
]


def run_without(libraries, jobs, folder):
    command = [sys.executable, "-c", PROGRAM, libraries, *jobs]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize("jobs", [LEARNING, SOLVING], ids=["learning", "solving"])
def test_small_jobs_need_no_heavy_library(jobs, tmp_path):
    ran = run_without("numba scipy sympy networkx", jobs, tmp_path)
    assert ran.returncode == 0, ran.stderr


def test_files_of_a_modest_size_need_no_heavy_library(tmp_path):
    matrix = np.random.default_rng(0).integers(0, 99, (30, 30))
    np.savetxt(tmp_path / "matrix.csv", matrix, fmt="%d", delimiter=",")
    rewards, weights = dense_arrays(40)
    rewards[:, 1] = -rewards[:, 0]
    game = mg.MarkovGame.from_arrays(rewards, fractions(weights), discount="9/10")
    mg.save(game, tmp_path / "game.toml")
    ran = run_without("numba scipy", ["solve matrix.csv", "solve game.toml"], tmp_path)
    assert ran.returncode == 0, ran.stderr


def test_a_long_job_does_ask_for_the_compiler(tmp_path):
    ran = run_without("numba", ["learn vrancx-game --algorithm automata --runs 1"], tmp_path)
    assert "RuntimeError: numba is loaded" in ran.stderr
