"""Limiting games and chains, beside one FLINT solve for each policy."""

import random
import tempfile
from fractions import Fraction
from itertools import islice, product
from pathlib import Path

import numpy as np
from flint import fmpq, fmpq_mat, fmpz_mat

import markovgames as mg
from benchmarks import games
from benchmarks.measuring import Line, peak_memory, timed

SAMPLE = 16_384
PEER = "a FLINT solve a policy"


def flint_payoffs(game):
    """A sample of the table, by the quickest plain method we know: integer rows, prepared once.

    The unknowns are the average reward and the relative values of all states but the first.
    """
    prepared = []
    for state, name in enumerate(game.states):
        prepared.append([])
        for play in game.plays(state):
            to = game.transition(name, play)
            row = [1] + [(name == t) - to.get(t, 0) for t in game.states[1:]]
            row += game.reward(name, play)
            scale = int(np.lcm.reduce([Fraction(x).denominator for x in row], dtype=object))
            row = fmpz_mat([[int(x * scale) for x in row]]).entries()
            prepared[-1].append((row[: len(game.states)], row[len(game.states) :]))

    def work():
        found = []
        for policy in islice(product(*prepared), SAMPLE):
            solved = fmpz_mat([a for a, _ in policy]).solve(fmpz_mat([b for _, b in policy]))
            found.append([solved[0, k] for k in range(len(game.agents))])
        return found

    return work


def flint_seconds(game, finish):
    """For the whole table, scaled up from the sample."""
    work = flint_payoffs(game)
    first = next(mg.limiting_game(game, "automata").values())
    assert list(map(str, work()[0])) == list(map(str, first))
    return timed(lambda: finish(work()), warm=False) * game.policy_count / SAMPLE


def scan(found):
    for column in zip(*found, strict=True):
        for first in range(0, len(column), 128):
            best = max(line := column[first : first + 128])
            [x for x in line if x == best]


def table_line(job, game, target, view="agent", note=""):
    ours = timed(lambda: len(mg.limiting_game(game, view).equilibria()))
    return Line(job, ours, f"{PEER}, and a scan", flint_seconds(game, scan), target, note)


def run():
    memory = peak_memory(
        "import markovgames as mg; from benchmarks.games import dense; "
        "print(mg.limiting_game(dense(12, seed=1)).equilibria())"
    )
    yield table_line("Table and equilibria, 2 x 2, 12 states", games.dense(12), 1000, note=memory)
    yield table_line("The same, automata view", games.dense(12), None, "automata")
    yield table_line("Table and equilibria, 2 x 2 x 2, 8 states", games.dense(8, agents=3), 500)
    for kind in "duplicated actions", "constant reward", "both", "all actions duplicated", "hidden":
        yield table_line(f"10 states, ties: {kind}", games.tied(10, kind), 100)
    with tempfile.TemporaryDirectory() as folder:
        game, path = games.dense(9), Path(folder, "table.csv")

        def write(found):
            path.write_text("".join(",".join(map(str, row)) + "\n" for row in found))

        ours = timed(lambda: mg.save(mg.limiting_game(game), path))
        yield Line(
            "Every exact entry of 9 states to CSV", ours, PEER, flint_seconds(game, write), 5
        )
    matrix = games.fractions(np.random.default_rng(0).integers(1, 100, (100, 100)))
    yield chain_line("Dense chain, 100 states", matrix.tolist(), 1 / 1.5)
    rng = random.Random(0)
    rows = [{} for _ in range(2000)]
    for state, row in enumerate(rows):
        up, down = Fraction(rng.randint(10, 45), 100), Fraction(rng.randint(10, 45), 100)
        for target, chance in (
            (min(state + 1, 1999), up),
            (max(state - 1, 0), down),
            (state, 1 - up - down),
        ):
            row[target] = row.get(target, 0) + chance
    yield chain_line("Birth-death chain, 2,000 states", rows, 10)


def chain_line(job, rows, target):
    """Both sides start from their own matrix type."""
    size, chain = len(rows), mg.MarkovChain(rows)
    system = fmpq_mat(size, size)
    for i, row in enumerate(rows):
        for j, chance in row.items() if isinstance(row, dict) else enumerate(row):
            system[j, i] = fmpq(*(chance - (i == j)).as_integer_ratio())
        system[0, i] = 1
    side = fmpq_mat(size, 1, [1] + [0] * (size - 1))
    ours = timed(chain.stationary_distribution)
    return Line(
        job, ours, "a dense FLINT solve", timed(lambda: system.solve(side), warm=False), target
    )
