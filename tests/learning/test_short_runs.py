"""Short runs do without the compiler, and are the same runs bit for bit."""

import math

import numpy as np
import pytest
from scipy.integrate import DOP853

import markovgames as mg
from markovgames.learning import experiments, kernels, simulation
from markovgames.learning.flow import dormand_prince
from tests.learning.test_q_options import uneven_game

CASES = [
    ("vrancx-game", "automata", {"rate": 0.05, "start": "random"}),
    ("vrancx-mmdp", "automata", {"view": "superagent", "scheme": "reward-penalty"}),
    ("uneven", "automata", {"penalty": 0.002, "opponent": "random"}),
    ("vrancx-game", "q", {"explore_decay": 0.003, "stop_after": 200}),
    ("uneven", "q", {"initial_q": "uniform", "explore_decay": 1000}),
    ("big-match", "q", {"opponent": "random"}),
    ("irrational-value", "q", {}),
    ("big-match", "minimax-q", {"explore_decay": 0.002}),
    ("irrational-value", "minimax-q", {"opponent": "random"}),
    ("rock-paper-scissors", "minimax-q", {"start": "random"}),
]


def bits_of_a_run(monkeypatch, game, algorithm, options, calls_in_python):
    """The run whose first calls of the kernel, of up to 200, are interpreted."""
    granted = iter([True] * calls_in_python)
    monkeypatch.setattr(experiments, "PYTHON_SECONDS", math.inf)
    monkeypatch.setattr(simulation, "claim_python", lambda *_: next(granted, False))
    (run,) = mg.learn(game, algorithm, steps=700, runs=1, seed=3, **options).runs
    arrays = [run.trace.steps, run.trace.earned, *run.trace.probabilities.values()]
    return [array.tobytes() for array in arrays], repr(run.values), run.strategies


@pytest.mark.parametrize(("name", "algorithm", "options"), CASES)
def test_python_and_machine_code_give_the_same_run(monkeypatch, name, algorithm, options):
    game = uneven_game(0) if name == "uneven" else mg.load(name)
    machine_code, switching, python = (
        bits_of_a_run(monkeypatch, game, algorithm, options, calls) for calls in (0, 9, 200)
    )
    assert python == machine_code
    assert switching == machine_code


@pytest.mark.parametrize("exponent", [0, 1, 777, 2**16, 2**16 + 1, 10**9])
def test_the_rate_decays_alike_late_in_a_run(exponent):
    in_python = simulation.interpreted(kernels._power)(0.99999, np.int64(exponent))
    assert in_python == kernels._power(0.99999, exponent)
    assert in_python == pytest.approx(0.99999**exponent, rel=1e-10)


def test_the_integrators_coefficients_are_scipys():
    assert [row.tolist() for row in dormand_prince.STAGES] == [
        DOP853.A[stage, :stage].tolist() for stage in range(1, DOP853.n_stages)
    ]
    assert dormand_prince.STEP.tolist() == DOP853.B.tolist()
    padded = np.pad(dormand_prince.ESTIMATES, [(0, 0), (0, 1)])
    assert padded.tolist() == [DOP853.E5.tolist(), DOP853.E3.tolist()]
