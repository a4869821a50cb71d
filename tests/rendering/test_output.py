import csv
import html
import io
import json
import string
import subprocess
from dataclasses import replace
from fractions import Fraction
from itertools import product
from xml.etree import ElementTree

import networkx as nx
import pandas as pd
import pytest
import sympy
from markdown_it import MarkdownIt

import markovgames as mg
from markovgames.rendering.layouts import limiting_game
from tests.reference import plain_game

NAMES = [
    "a_1 & 50% #{x}",
    "=1+1",
    "a|b",
    "<b>*c*</b>",
    "$x$ \\input{y} ~^",
    "[é]--`\N{GREEK SMALL LETTER ALPHA}`",
]


def awkward(name="vrancx-mmdp"):
    game = mg.load(name)
    actions = tuple(
        tuple(tuple(NAMES[k + 3 :][: len(own)]) for k, own in enumerate(a)) for a in game.actions
    )
    return replace(
        game,
        title=" ".join(NAMES),
        agents=tuple(NAMES[:2]),
        states=tuple(NAMES[::-1][: len(game.states)]),
        actions=actions,
    )


def formulas():
    symbols = sympy.symbols("gamma lambda E x_1 big_rate")
    a, b, c, d, e = symbols
    rows = [[[1 - a, a], [1 - b**2, b**2]], [[c / 2, 1 - c / 2]]]
    return mg.MarkovGame.from_arrays(
        [[[-d, 1 - e]], [[-2 * d * (1 + e)]]], rows, parameters=dict.fromkeys(symbols, (0, 1))
    )


def every_result():
    game, zero_sum = awkward(), awkward("big-match")
    quintic = mg.MarkovGame.from_arrays(
        [[[1, sympy.Symbol("p") ** 5 + 3 * sympy.Symbol("p"), 3 - sympy.Symbol("p") ** 2 / 2]]],
        [[[1]] * 3],
    )
    return [
        mg.report(game),
        mg.report(formulas()),
        mg.report(mg.load("extortion")),
        mg.report(awkward("no-pure-equilibrium")),
        mg.limiting_game(mg.random_game(states=3, agents=3, actions=2)),
        mg.regions(awkward("vrancx-parametric")),
        mg.regions(quintic),
        mg.solve(zero_sum),
        mg.solve(mg.load("irrational-value")),
        mg.linear_program(mg.load("rock-paper-scissors")),
        mg.minimax([[sympy.Symbol("w"), 0], [0, 1]]),
        mg.exploitability(zero_sum, mg.solve(zero_sum).strategies),
        mg.evaluate(game, next(iter(mg.limiting_game(game)))),
        mg.learn(game, "automata", steps=100, runs=2),
        mg.verify(game),
        mg.MarkovChain(game, next(iter(mg.limiting_game(game)))),
        mg.theorem3(assume="unichain"),
    ]


def test_figure_6_in_each_format():
    table = mg.limiting_game(mg.load("vrancx-game"))
    assert "| (0, 1) | (1/7, 1/7) | **(1/5, 2/7)** | (1/12, 1/12) | (7/60, 1/6) |" in " ".join(
        mg.render(table, "markdown").split()
    )
    latex = mg.render(table, "latex", decimals=4, caption="50%", label="tab:six")
    assert r"(0, 0) & \textbf{\boldmath \begin{tabular}[t]{@{}r@{}}$0.2857$ \\ $0.2000$" in latex
    assert r"\caption{50\%}\label{tab:six}" in latex
    assert table._repr_html_().count("<b>") == str(table).count(")*") == 4


@pytest.mark.parametrize("kind", ["dense", "sparse", "discounted", "tiny"])
@pytest.mark.parametrize("decimals", [None, 0, 3])
def test_exports_hold_the_exact_table(kind, decimals, monkeypatch):
    monkeypatch.setattr(limiting_game, "EXACT_BLOCK", 5)
    for seed in range(4):
        plain = plain_game(seed, kind, most=24)
        table = mg.limiting_game(plain.game())
        entries = json.loads(mg.render(table, "json", decimals=decimals))["entries"]
        _, *rows = csv.reader(io.StringIO(mg.render(table, "csv", decimals=decimals)))
        wanted = {
            plain.named(p): (own, p in plain.equilibria()) for p, own in plain.payoffs.items()
        }
        for entry, row in zip(entries, rows, strict=True):
            payoffs, marked = wanted.pop(
                mg.Policy({s: tuple(play) for s, play in entry["policy"].items()})
            )
            error = 0 if decimals is None else Fraction(1, 2 * 10**decimals)
            assert all(
                abs(Fraction(a) - b) <= error
                for a, b in zip(entry["payoffs"], payoffs, strict=True)
            )
            assert entry["equilibrium"] == marked
            actions = [action for play in entry["policy"].values() for action in play]
            assert row == [*actions, *entry["payoffs"], json.dumps(marked)]
        assert not wanted


def test_sympy_reads_the_formulas_in_json():
    table = mg.limiting_game(formulas())
    document = json.loads(mg.render(table, "json"))
    for entry in document["entries"]:
        assert sympy.cancel(sympy.sympify(entry["payoffs"][0]) - table[entry["policy"]][0]) == 0
    assert sympy.sympify(document["assumptions"][0]) == (sympy.Symbol("gamma") > 0)
    assert r"\frac{" in mg.render(table, "latex")
    assert r"\gamma" in mg.render(table, "latex")


def test_a_notebook_shows_the_head_of_a_long_table():
    game = mg.random_game(states=5, agents=2, actions=2)
    for result in mg.limiting_game(game), mg.stationary_distributions(game):
        assert result._repr_html_().count("<tr>") == 201
        assert "first rows of 1,024" in result._repr_html_()
    assert (
        "--format csv"
        in mg.limiting_game(mg.random_game(states=12, agents=2, actions=2))._repr_html_()
    )


def test_short_names_are_safe_for_sympy():
    for name in map("".join, product(string.ascii_lowercase, ["", *string.digits])):
        assert sympy.sympify(name) == sympy.Symbol(name)


def test_names_stay_text():
    table = mg.limiting_game(awkward(), "superagent")
    page = MarkdownIt("commonmark").enable("table").render(mg.render(table, "markdown"))
    for markup in page, table._repr_html_():
        root = ElementTree.fromstring(f"<all>{markup}</all>")
        assert all(name in "".join(root.itertext()) for name in NAMES)
        assert {len(row) for row in root.findall(".//tbody/tr")} == {5}
        assert len(root.findall(".//b") + root.findall(".//strong")) == 2
    header, *_ = csv.reader(io.StringIO(mg.render(table, "csv")))
    assert header[1] == f"'=1+1 in {NAMES[-1]}"


@pytest.mark.parametrize(
    "title", ["1. First", "- dash", "+ plus", "    indented", "> quote", "# x"]
)
def test_a_title_does_not_start_markup(title):
    table = mg.limiting_game(replace(mg.load("taxicab"), title=title))
    page = MarkdownIt("commonmark").render(mg.render(table, "markdown"))
    assert page.startswith(f"<p>{html.escape(title.strip())}. Limiting game")


def test_every_result_has_every_format():
    for result in every_result():
        assert json.loads(mg.render(result, "json"))
        widths = set(map(len, csv.reader(io.StringIO(mg.render(result, "csv")))))
        assert len(widths) == 1
        assert all(len(record) in widths for record in mg.to_records(result))
        for form in "text", "markdown", "latex", "html":
            written = mg.render(result, form, decimals=2)
            assert written.strip()
            assert not any(raw in written for raw in ("Fraction(", "None", " object at "))


def test_numpy_pandas_and_networkx():
    game = mg.load("vrancx-game")
    table = mg.limiting_game(game)
    assert table.to_numpy()[1, 1].tolist() == [1 / 5, 2 / 7]
    assert table.to_numpy(object)[0, 2, 1] == Fraction(7, 60)
    assert mg.stationary_distributions(game).to_numpy().sum(axis=1) == pytest.approx([1] * 16)
    frame = pd.DataFrame(mg.to_records(table))
    assert frame[frame.equilibrium]["payoff of agent 1"].sum() == Fraction(34, 35)
    graph = table.best_response_graph()
    assert {policy for policy, moves in graph.out_degree if not moves} == {
        e.policy for e in table.equilibria()
    }
    moves = mg.transition_graph(game)
    assert nx.is_strongly_connected(moves)
    assert moves["s1"]["s2"]["0", "0"]["reward"] == (1, Fraction(7, 10))


@pytest.mark.parametrize(
    ("form", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_pictures_are_reproducible(tmp_path, form, start):
    path = tmp_path / f"picture.{form}"
    mg.save(mg.regions(awkward("vrancx-parametric")), path)
    first = path.read_bytes()
    mg.save(mg.regions(awkward("vrancx-parametric")), path)
    assert (first.startswith(start), path.read_bytes()) == (True, first)


def test_the_plot_marks_where_each_policy_is_an_equilibrium():
    (axes,) = mg.plot(mg.regions(mg.load("vrancx-parametric"))).axes
    solid = [line.get_xydata() for line in axes.lines if line.get_linewidth() >= 2]
    assert {tuple(xy[[0, -1]].round(6).flat) for xy in solid} == {
        (0, 0.285714, 2, 0.285714),
        (0.5, 0.142857, 2, 0.571429),
    }


@pytest.mark.tex
def test_latex_compiles(tmp_path):
    for number, result in enumerate(every_result()):
        mg.save(result, tmp_path / f"{number}.tex", standalone=True)
        command = [
            "pdflatex",
            "-halt-on-error",
            "-interaction=batchmode",
            "-no-shell-escape",
            f"{number}.tex",
        ]
        ran = subprocess.run(command, cwd=tmp_path, capture_output=True)
        log = (tmp_path / f"{number}.log").read_text(errors="replace")
        assert ran.returncode == 0, log[-1500:]
        assert "Missing character" not in log
    text = subprocess.run(
        ["pdftotext", "0.pdf", "-"], cwd=tmp_path, capture_output=True, text=True
    ).stdout
    assert all(name in text for name in NAMES[:5])
