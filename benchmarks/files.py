"""Loading sGameSolver's table. That tool is a peer only where it is installed."""

import csv
import random
import tempfile
from fractions import Fraction
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import numpy as np

import markovgames as mg
from benchmarks.measuring import Line, once, peak_memory, timed


def write_table(path, rows):
    """10 by 10 actions in each state, random rewards to two places, and two next states."""
    rng, states = random.Random(0), rows // 100
    with path.open("w", newline="") as file:
        out = csv.writer(file)
        out.writerows(
            [["state", "a_x", "a_y", "u_x", "u_y", "to_state"], ["delta", "", "", 0.9, 0.9, ""]]
        )
        for state, a, b in product(range(states), range(10), range(10)):
            (one, two), share = rng.sample(range(states), 2), rng.randint(1, 99)
            paid = [rng.randint(-9999, 9999) / 100 for _ in "xy"]
            out.writerow(
                [
                    f"s{state}",
                    f"a{a}",
                    f"b{b}",
                    *paid,
                    f"s{one}: {share / 100}, s{two}: {(100 - share) / 100}",
                ]
            )


def bare(path):
    with path.open(newline="") as file:
        rows = list(csv.reader(file))[2:]
    return [
        [Fraction(x) for x in [*row[3:5], *[pair.split(":")[1] for pair in row[5].split(",")]]]
        for row in rows
    ]


def run():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for rows in 400_000, 100_000:
            write_table(path, rows)
            ours, memory = (
                timed(lambda: mg.load(path)),
                peak_memory(f"import markovgames as mg; mg.load({str(path)!r})"),
            )
            yield Line(
                f"Table of {rows:,} rows",
                ours,
                "csv.reader and Fraction",
                timed(lambda: bare(path)),
                0.1,
                memory,
            )
        if find_spec("sgamesolver"):
            from sgamesolver import SGame

            np.NaN = np.nan  # which version 1.0.2 still uses
            yield Line(
                "The same", ours, "sGameSolver", once(lambda: SGame.from_table(str(path)))[0], 1
            )
