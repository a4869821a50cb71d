"""Small jobs as whole processes. A ratio of 0.667 is 1.5 times the time to import sympy."""

from benchmarks.measuring import Line, command, python, timed

JOBS = [
    "--help",
    "examples",
    "report vrancx-mmdp",
    "report big-match",
    "table vrancx-game --format latex",
    "stationary vrancx-game",
    "equilibria vrancx-game",
    "equilibria vrancx-parametric",
    "equilibria no-pure-equilibrium --mixed",
    "equilibria battle-of-the-sexes --mixed",
    "equilibria chicken --correlated",
    "regions vrancx-parametric",
    "solve rock-paper-scissors",
    "solve big-match",
    "solve big-match --method value-iteration",
    "solve taxicab",
    "verify vrancx-game",
    "theorem3 --games 100",
    "convert taxicab --format csv",
    "learn vrancx-game --algorithm automata --runs 1 --steps 1000",
    "learn vrancx-game --algorithm q --runs 1 --steps 1000",
    "learn rock-paper-scissors --algorithm minimax-q --runs 1 --steps 1000",
    "dynamics vrancx-game",
    "dynamics vrancx-game --start uniform",
    "dynamics vrancx-game --basins 100",
]


def run():
    peer = timed(lambda: python("-c", "import sympy"), budget=4)
    for job in JOBS:
        yield Line(
            f"`{job}`", timed(lambda job=job: command(*job.split())), "import sympy", peer, 1 / 1.5
        )
