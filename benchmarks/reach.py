"""The largest game of each family whose equilibria are all found within a minute."""

import markovgames as mg
from benchmarks import games
from benchmarks.measuring import Line, once

# Each has 2 agents with 2 actions. The sizes to try are in increasing order.
FAMILIES = {
    "Dense, planted": (games.planted_dense, range(40, 200, 4)),
    "Dense, team": (lambda size: games.dense(size, team=True), range(28, 200, 4)),
    "Ring": (lambda size: games.sparse("ring", size), range(22, 40)),
    "Queue": (lambda size: games.sparse("queue", size), range(22, 40)),
    "Grid": (lambda size: games.sparse("grid", size), range(22, 40)),
    "Ring that moves with probability 0.002": (
        lambda size: games.sparse("slow", size),
        range(22, 40),
    ),
    "Ring, discount 0.9": (
        lambda size: games.sparse("ring", size).with_discount("0.9"),
        range(21, 40),
    ),
    "Dense, duplicated actions": (
        lambda size: games.tied(size, "duplicated actions"),
        range(20, 40),
    ),
}


def run():
    for name, (family, sizes) in FAMILIES.items():
        line = Line(f"{name}: under {sizes[0]} states", 60, "", 0)
        for size in sizes:
            game = family(size)
            took, found = once(
                lambda game=game: mg.pure_equilibria(game, count_only=True, time_limit=60)
            )
            if not found.complete:
                break
            note = f"{found.found:,} equilibria; {found.method}; "
            note += f"{size + sizes.step} states take longer"
            line = Line(f"{name}: {size} states", took, "", 0, None, note)
        yield line
