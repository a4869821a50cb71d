"""The campaign for Theorem 3, as a whole command."""

import subprocess
import sys
import tempfile

from benchmarks.measuring import command, limit, once, peak_memory


def run():
    games = 40_000
    took, _ = once(lambda: command("theorem3", "--games", games))
    memory = [peak_memory(f"import markovgames as mg; mg.theorem3({n})") for n in (5_000, games)]
    note = f"{games / took:,.0f} games a second; {memory[1]}, and {memory[0]} for 5,000"
    yield limit("Theorem 3 on 40,000 games", took, games / 1000, note)
    times = []
    for seed in range(10):
        arguments = [
            sys.executable,
            "-m",
            "markovgames",
            "theorem3",
            "--assume",
            "unichain",
            f"--seed={seed}",
        ]
        with tempfile.TemporaryDirectory() as folder:
            took, ran = once(
                lambda a=arguments, f=folder: subprocess.run(a, cwd=f, capture_output=True)
            )
        assert ran.returncode == 1
        times.append(took)
    yield limit("A shrunk unichain counterexample, worst of 10 seeds", max(times), 10)
