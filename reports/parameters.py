"""The bundled games with parameters: their formulas and their regions."""

import sympy

import markovgames as mg


def files():
    team, dilemma = mg.load("vrancx-parametric"), mg.load("two-state-dilemma-parametric")
    extortion = mg.limiting_game(mg.load("extortion"))
    ((x, y),) = extortion.values()
    parts = [
        "# Games with parameters\n",
        "## The team game of Figure 1, with a reward r\n",
        mg.limiting_game(team),
        mg.regions(team),
        "![Payoffs against r](reward.png)\n",
        "The superagent's equilibria are the optimal policies.\n",
        mg.regions(team, "superagent"),
        "## The two-state dilemma, with a switching probability p\n",
        mg.limiting_game(dilemma),
        mg.regions(dilemma),
        "![Payoffs against p](switch.png)\n",
        "## Extortion\n",
        "Against any memory-one strategy $(q_1, q_2, q_3, q_4)$ of Y, the average rewards are\n",
        f"$$J_X = {sympy.latex(x)}$$\n\n$$J_Y = {sympy.latex(y)}$$\n",
        f"and $(J_X - 1) / (J_Y - 1)$ cancels to {sympy.cancel((x - 1) / (y - 1))}.\n",
    ]
    yield (
        "parameters.md",
        "\n".join(p if isinstance(p, str) else mg.render(p, "markdown") for p in parts),
    )
    yield "reward.png", mg.regions(team)
    yield "switch.png", mg.regions(dilemma)
