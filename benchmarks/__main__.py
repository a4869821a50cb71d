"""Run the benchmarks and print their table: `python -m benchmarks [GROUP...]`."""

import sys
from importlib import import_module

GROUPS = [
    "tables",
    "verification",
    "symbolic",
    "minimax",
    "learning",
    "search",
    "reach",
    "one_equilibrium",
    "all_equilibria",
    "bimatrix",
    "correlated",
    "large_models",
    "large_zero_sum",
    "large_chains",
    "dynamics",
    "files",
    "commands",
]


def seconds(value):
    for unit, scale in ("s", 1), ("ms", 1e-3), ("µs", 1e-6):
        if value >= scale:
            return f"{figure(value / scale)} {unit}"
    return f"{value:.2g} s"


def figure(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


for group in sys.argv[1:] or GROUPS:
    print(f"\n## {group.capitalize().replace('_', ' ')}\n")
    print(
        "| Job | Ours | Peer | Peer's time | Ratio | Target | Note |\n|---|--:|---|--:|--:|--:|---|"
    )
    for job, ours, name, peer, target, note in import_module(f"benchmarks.{group}").run():
        missed = "**missed**" if target and peer / ours < target else ""
        against = [name, seconds(peer), figure(peer / ours)] if name else ["", "", ""]
        cells = [
            job,
            seconds(ours),
            *against,
            figure(target) if target else "",
            f"{missed} {note}".strip(),
        ]
        print(f"| {' | '.join(cells)} |", flush=True)
