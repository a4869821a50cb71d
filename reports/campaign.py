"""Theorem 3 on a million random ergodic games. It takes some minutes."""

import markovgames as mg


def files():
    command = "markovgames theorem3 --games 1000000 --seed 2007 --format markdown"
    result = mg.render(mg.theorem3(1_000_000, 2007), "markdown")
    ties = "A game has ties if some equilibrium has a deviation that pays exactly the same."
    yield (
        "campaign.md",
        f"# Theorem 3 on a million games\n\n```\n{command}\n```\n\n{result}\n{ties}\n",
    )
