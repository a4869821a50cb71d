"""The experiments with learning automata: Figure 7, and Corollary 1 measured."""

from itertools import count, islice, product

import numpy as np
from loky import get_reusable_executor
from matplotlib.figure import Figure
from tabulate import tabulate

import markovgames as mg

GAMES, RUNS, RATES = 200, 3, [0.1, 0.03, 0.01, 0.003, 0.001]
FORMS = {"as printed": 1, "fading": 0.98}
KINDS = ["team", "general-sum"]

PAGE = """# Learning automata

`python -m reports automata` regenerates this page in a few minutes. All automata use
reward-inaction, with the response as a reward.

## Figure 7

Equation 6 as printed, at rate 0.05, for 2 million steps. Every 500,000 steps the automata restart
from random probabilities, and so does the average. Dashed lines are the exact equilibrium payoffs.

![Figure 7](figure-7.png)

{endings}

## Corollary 1

{games} random ergodic games of each kind that have a pure equilibrium, with 3 states, 2 agents, 2
actions, and rewards from 0 to 99. Each gets {runs} runs from uniform starts, of 1,000 / rate steps.
"Fading" multiplies rho and eta by 0.98 before each addition. A cell is the percentage of runs whose
likeliest actions form a pure equilibrium, with its standard error over the games. In brackets is
the percentage that have also decided, giving those actions 0.99 each: where two actions pay nearly
the same, that takes many more steps.

{corollary}

![Corollary 1](corollary-1.png)

## A game on which the printed scheme fails

Two agents share the payoffs [[0, 1], [9/10, 19/20]], so (0, 1) alone is stable. The first
agent's action 0 earns little while the second still mixes. Equation 6 never forgets that, so the
action stays out of favour at any rate. Runs of 400 / rate steps, from uniform starts:

{trap}
"""


def figure_7():
    figure, rows = Figure(figsize=(10, 3.6), layout="constrained"), []
    for axes, letter, name in zip(
        figure.subplots(1, 2, sharey=True), "ab", ["vrancx-mmdp", "vrancx-game"], strict=True
    ):
        game = mg.load(name)
        runs = mg.learn(
            game,
            "automata",
            fading=1,
            rate=0.05,
            start="random",
            steps=500_000,
            runs=4,
            seed=ord(letter),
        ).runs
        for number, run in enumerate(runs):
            rows.append(
                [
                    f"({letter})",
                    number + 1,
                    str(run.policy),
                    run.ending,
                    ", ".join(map(str, run.payoffs)),
                ]
            )
            for agent in range(1 if game.is_team else 2):
                label = None if number else "both agents" if game.is_team else game.agents[agent]
                axes.plot(
                    run.trace.steps / 1e6 + number / 2,
                    run.trace.average_rewards[:, agent],
                    f"C{agent}",
                    label=label,
                )
        levels = sorted({item.payoffs[0] for item in mg.pure_equilibria(game)})
        for level in levels:
            axes.axhline(level, color="black", linestyle="--", linewidth=0.7)
        axes.secondary_yaxis("right").set_yticks(list(map(float, levels)), list(map(str, levels)))
        axes.set(
            title=f"({letter}) {name}", xlabel="million steps", ylabel="average reward", xlim=(0, 2)
        )
        axes.legend(loc="lower right")
    return figure, tabulate(
        rows, ["figure", "stretch", "final policy", "ending", "exact payoffs"], "pipe"
    )


def endings(game, seed):
    """[form, rate, (likeliest actions an equilibrium, and decided too)], as shares of the runs."""
    shares, stable = [], {item.policy for item in mg.pure_equilibria(game)}
    for fading, rate in product(FORMS.values(), RATES):
        runs = [
            mg.learn(
                game,
                "automata",
                fading=fading,
                rate=rate,
                steps=round(1000 / rate),
                runs=1,
                seed=RUNS * seed + run,
            ).runs[0]
            for run in range(RUNS)
        ]
        ends = [(run.policy in stable, run.ending == "equilibrium") for run in runs]
        shares.append(np.mean(ends, axis=0))
    return np.reshape(shares, (len(FORMS), len(RATES), 2))


def corollary_1():
    figure, columns = Figure(figsize=(6, 3.8), layout="constrained"), {"rate": RATES}
    axes = figure.subplots()
    for colour, kind in enumerate(KINDS):
        drawn = (
            mg.random_game(seed, kind=kind, states=3, agents=2, actions=2, ties=False)
            for seed in count()
        )
        games = list(islice(filter(mg.pure_equilibria, drawn), GAMES))
        shares = 100 * np.array(list(get_reusable_executor().map(endings, games, range(GAMES))))
        means, errors = shares.mean(axis=0), shares[..., 0].std(axis=0, ddof=1) / np.sqrt(GAMES)
        for form, mean, error in zip(FORMS, means, errors, strict=True):
            name = f"{kind}, {form}"
            columns[name] = [
                f"{a:.1f} ± {e:.1f} ({b:.1f})" for (a, b), e in zip(mean, error, strict=True)
            ]
            axes.errorbar(
                RATES,
                mean[:, 0],
                error,
                fmt=f"C{colour}o{'-' if form == 'fading' else '--'}",
                label=name,
            )
    axes.set(xscale="log", xlabel="rate", ylabel="runs at a pure equilibrium, %", ylim=(0, 100))
    axes.legend()
    return figure, tabulate(columns, "keys", "pipe")


def trap():
    game = mg.MarkovGame.from_arrays([[[[0, 1], [0.9, 0.95]]] * 2], [[[[1]] * 2] * 2])
    rows = []
    for (form, fading), rate in product(FORMS.items(), [0.01, 0.001, 0.0001]):
        runs = mg.learn(
            game, "automata", fading=fading, rate=rate, steps=round(400 / rate), runs=100
        ).runs
        plays = [run.policy["s0"] for run in runs]
        rows.append([form, rate, len(runs), plays.count(("0", "1")), plays.count(("1", "1"))])
    return tabulate(rows, ["Equation 6", "rate", "runs", "end at (0, 1)", "end at (1, 1)"], "pipe")


def files():
    (seven, ended), (shares, table) = figure_7(), corollary_1()
    yield "figure-7.png", seven
    yield "corollary-1.png", shares
    yield (
        "automata.md",
        PAGE.format(endings=ended, games=GAMES, runs=RUNS, corollary=table, trap=trap()),
    )
