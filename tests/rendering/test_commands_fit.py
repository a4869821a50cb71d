"""The LaTeX of every command fits a plain article, on every bundled game that it takes."""

import json
import re
from pathlib import Path

import pytest
import sympy

import markovgames as mg
from markovgames import limits
from tests.rendering.test_latex import article, compiled
from tests.zero_sum.test_exact_values import mixing_game

GALLERY = Path(__file__).parents[2] / "reports" / "gallery"
LARGE = ["collusion", "grid-game", "price-competition", "soccer"]
SMALL = [name for name in mg.examples().titles if name not in LARGE]
COMMANDS = [
    "report",
    "table",
    "table --decimals 4",
    "table --view automata --deviations",
    "stationary",
    "equilibria --limit 20 --time-limit 2",
    "equilibria --mixed --time-limit 1",
    "equilibria --correlated",
    "regions",
    "solve",
    "solve --exact",
    "solve --program",
    "verify",
    "learn --algorithm automata --steps 200 --runs 2",
    "dynamics",
]
FURTHER = [
    "examples",
    "theorem3 --games 5",
    "equilibria prisoners-dilemma --memory 1",
    "regions two-state-dilemma --over-discount",
    "regions two-state-dilemma-parametric --over-discount --grid 5",
    "regions price-competition --discount d --policy edgeworth-cycle.json",
    "equilibria vrancx-game --certificate proof.json",
    "check vrancx-game proof.json",
    "solve irrational-value --certificate value.json",
    "check irrational-value value.json",
]
# For each command, the large games that refuse it and a part of the reason. The rest print.
ON_LARGE_GAMES = {
    "report": {},
    "table": dict.fromkeys(LARGE, "past the limit"),
    "stationary": dict.fromkeys(LARGE, "name one with --policy"),
    "stationary --policy first.json": {},
    "equilibria --limit 1 --discount 1/10": {"soccer": "found no equilibrium"},
    "equilibria --mixed --limit 1": {},
    "equilibria --correlated": dict.fromkeys(LARGE, "needs a normal-form game"),
    "equilibria --policy first.json": {},
    "regions": dict.fromkeys(LARGE, "one free parameter"),
    "solve": dict.fromkeys(LARGE[:3], "needs a zero-sum"),
    "solve --program": dict.fromkeys(LARGE, "linear program"),
    "solve --policy first.json": {},
    "verify": {},
    "learn --algorithm automata --steps 20 --runs 1": {},
    "dynamics": {},
}
WAITING = """
agents = ["runner", "thrower"]
discount = 1
[[states]]
name = "cover"
actions = [["hide", "run"], ["wait", "throw"]]
outcomes = [
  { play = ["hide", "wait"], to = "cover" },
  { play = ["hide", "throw"], reward = [1, -1], end = 1 },
  { play = ["run", "wait"], reward = [1, -1], end = 1 },
  { play = ["run", "throw"], reward = [-1, 1], end = 1 },
]
"""


def results_with_formulas():
    """Equations, roots, conditions with alternatives, limits, and play that can rest."""
    ranges = {"eps": (0, 1), "x": (-1, 1), "y": (-1, 1)}
    choice = mg.MarkovGame.from_payoffs(["x + eps*y", "0"], parameters=ranges).near(eps=0)
    return [
        mg.solve(mixing_game(3, discount=sympy.Symbol("d"))),
        mg.solve(mixing_game(2, discount=sympy.Symbol("d"))),
        mg.solve(mg.load("taxicab").with_discount("d")),
        mg.solve(choice),
        mg.pure_equilibria(choice),
        mg.judge(choice, "s0=1"),
        mg.solve(mg.load("frozen-lake")),
    ]


def assert_all_fit(folder, fragments):
    assert not any(re.search(r"\\(resizebox|small\b|footnotesize)", x) for x in fragments)
    return compiled(folder, article(fragments))


@pytest.mark.tex
def test_every_command_fits_on_the_small_games(cli, tmp_path):
    (tmp_path / "edgeworth-cycle.json").write_bytes((GALLERY / "edgeworth-cycle.json").read_bytes())
    fragments = {}
    for line in [*[f"{command} {name}" for command in COMMANDS for name in SMALL], *FURTHER]:
        ran = cli(*line.split(), "--format", "latex")
        if ran.out:
            fragments[line] = f"{ran.out}% {line}\n"
        else:  # a command that does not apply to a game says so
            assert (ran.status, "Error: " in ran.err) == (2, True), line
    assert set(FURTHER) <= set(fragments)
    assert [c for c in COMMANDS if not any(f"{c} {name}" in fragments for name in SMALL)] == []
    assert_all_fit(tmp_path, fragments.values())


@pytest.mark.tex
@pytest.mark.parametrize("name", LARGE)
def test_every_command_fits_on_a_large_game(name, cli, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "REPORT_EQUILIBRIA", 1)
    monkeypatch.setattr(limits, "REPORT_SECONDS", 0.5)
    game = mg.load(name)
    first = {game.states[s]: [names[0] for names in game.actions[s]] for s in game.action_states}
    (tmp_path / "first.json").write_text(json.dumps(first))
    fragments = []
    for command, refusals in ON_LARGE_GAMES.items():
        ran = cli(*command.split(), name, "--format", "latex")
        if name in refusals:
            assert (ran.status, ran.out, refusals[name] in ran.err) == (2, "", True), command
        else:
            assert ran.out, ran.err
            fragments.append(f"{ran.out}% {command}\n")
    assert_all_fit(tmp_path, fragments)


@pytest.mark.tex
def test_solutions_with_formulas_fit(tmp_path):
    rare = mg.load("cooperation-resource").with_memory(1).with_errors("eps").near(eps=0)
    (tmp_path / "waiting.toml").write_text(WAITING)
    waiting = mg.load(tmp_path / "waiting.toml")
    results = [
        *results_with_formulas(),
        mg.solve(mixing_game(2, discount="1/2")),
        mg.solve(mixing_game(3, discount=None)),
        mg.pure_equilibria(rare),
        mg.solve(waiting),
        mg.solve(waiting, tolerance=1e-6),
    ]
    text = assert_all_fit(tmp_path, [mg.render(result, "latex") for result in results])
    assert re.findall(r"--\w+|JSON", text) == []
