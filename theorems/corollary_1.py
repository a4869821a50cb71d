"""Corollary 1 of Vrancx, Verbeeck and Nowé: the automata find a pure equilibrium of an ergodic
Markov game.

It needs a pure equilibrium to exist, a small rate, and averages that forget: with Equation 6 as
printed, an action that was dropped early keeps its stale average. evidence.py states the error
rate.
"""

import pytest

import markovgames as mg
from theorems.evidence import shows_more_than

# Its only pure equilibrium is (0, 1).
TRAP = mg.MarkovGame.from_arrays([[[[0, 1], [0.9, 0.95]]] * 2], [[[[1]] * 2] * 2])


@pytest.mark.parametrize(
    "name", [pytest.param("vrancx-mmdp", marks=pytest.mark.slow), "vrancx-game"]
)
@pytest.mark.parametrize("fading", [1, 0.98])
def test_it_holds_on_the_papers_games(name, fading):
    options = {"rate": 0.05, "start": "random", "fading": fading, "runs": 400, "steps": 60_000}
    runs = mg.learn(mg.load(name), "automata", **options).runs
    assert shows_more_than(0.9, (run.ending == "equilibrium" for run in runs))


@pytest.mark.parametrize(("fading", "end"), [(1, ("1", "1")), (0.98, ("0", "1"))])
@pytest.mark.slow
def test_as_printed_it_fails_however_small_the_rate(fading, end):
    assert [item.policy["s0"] for item in mg.pure_equilibria(TRAP)] == [("0", "1")]
    for rate in 0.001, 0.0003:
        runs = mg.learn(
            TRAP, "automata", rate=rate, fading=fading, runs=40, steps=int(400 / rate)
        ).runs
        assert shows_more_than(0.6, (run.policy["s0"] == end for run in runs))
