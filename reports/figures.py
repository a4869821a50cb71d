"""Figures 2, 3, 4 and 6 of Vrancx, Verbeeck and Nowé, and where the printed ones differ."""

from fractions import Fraction

from tabulate import tabulate

import markovgames as mg

# The numbers as printed, row by row; Figure 4 in the order of its actions.
FIGURES = {
    2: (
        "vrancx-mmdp",
        "superagent",
        """0.2857 0.1667 0.1667 0.2   0.1429 0.0833 0.0833 0.1167
           0.1429 0.0833 0.0833 0.1167   0.2857 0.1667 0.1667 0.2""",
    ),
    3: (
        "vrancx-mmdp",
        "agent",
        """0.2857 0.1667 0.1429 0.0833   0.1667 0.2 0.0833 0.1167
           0.1429 0.0833 0.2857 0.1667   0.0833 0.1167 0.1667 0.2""",
    ),
    4: (
        "vrancx-mmdp",
        "automata",
        """0.2857 0.1429 0.1429 0.2   0.1667 0.0833 0.0833 0.1167
           0.1667 0.0833 0.0833 0.1167   0.2857 0.1429 0.1429 0.2""",
    ),
    6: (
        "vrancx-game",
        "agent",
        """0.2857,0.2 0.1667,0.1667 0.1429,0.1167 0.0833,0.0833
           0.1667,0.1667 0.2,0.2857 0.0833,0.0833 0.1167,0.1429
           0.1429,0.1167 0.0833,0.0833 0.2857,0.2 0.1667,0.1667
           0.0833,0.0833 0.1167,0.1429 0.1667,0.1667 0.2,0.2857""",
    ),
}

DIFFERENCES = """# Where the printed paper differs from the exact values

The paper is Vrancx, Verbeeck and Nowé, "Decentralized Learning in Markov Games" (2007). A cell is
listed if an exact payoff, rounded to four places, is not the printed one.

Figures 2, 3, 4 and 6 have {counts} such cells. In each, 1/6 and 1/7 have changed places. The
equilibria are not affected. Figures 2, 3 and 4 list the same 16 policies, so the paper also
disagrees with itself, and the model agrees with Figure 4.

Figure 2 cannot be right under any reading of the text. Rewards come only from s1, so a payoff is
the share of time in s1, which the action in s0 sets, times the reward of the action in s1: the
matrix has rank one. The printed one does not: 0.2857 x 0.0833 is not 0.1667 x 0.1429.

{table}

The paper's other slips, in Equations 4 to 6, Corollary 1 and footnote 7, are in
[docs/papers.md](../docs/papers.md); [automata.md](automata.md) measures their effect.
"""


def differing(table, printed):
    for (policy, payoffs), cell in zip(table.items(), printed.split(), strict=True):
        numbers = cell.split(",")
        exact = payoffs[: len(numbers)]
        if [round(payoff, 4) for payoff in exact] != list(map(Fraction, numbers)):
            yield str(policy), ", ".join(numbers), ", ".join(f"{x} = {float(x):.4f}" for x in exact)


def files():
    rows, counts = [], []
    for number, (name, view, printed) in FIGURES.items():
        table = mg.limiting_game(mg.load(name), view)
        both = [
            mg.render(table, "markdown"),
            mg.render(table, "markdown", decimals=4, caption="To four places:"),
        ]
        yield f"figure-{number}.md", "\n".join([f"# Figure {number}\n", *both])
        yield (
            f"figure-{number}.tex",
            mg.render(table, "latex", decimals=4, label=f"tab:figure-{number}"),
        )
        cells = list(differing(table, printed))
        rows += [(number, *cell) for cell in cells]
        counts.append(str(len(cells)))
    listing = tabulate(
        rows, ["figure", "policy", "printed", "exact"], "pipe", disable_numparse=True
    )
    yield (
        "differences.md",
        DIFFERENCES.format(counts=f"{', '.join(counts[:-1])} and {counts[-1]}", table=listing),
    )
    yield "figure-1.png", mg.load("vrancx-mmdp")
    yield "figure-5.png", mg.load("vrancx-game")
    yield "soccer.png", mg.solve(mg.load("soccer"))
