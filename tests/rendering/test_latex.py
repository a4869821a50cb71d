"""LaTeX fits the page, and rearranging a table loses nothing. pdflatex is the judge of widths."""

import random
import re
import subprocess
import unicodedata
from dataclasses import replace
from fractions import Fraction

import pytest
import sympy

import markovgames as mg
from markovgames.rendering.cells import Bold, Math
from markovgames.rendering.document import Comment, Style, say, table_of
from markovgames.rendering.latex.breaking import pieces_of
from markovgames.rendering.latex.characters import is_settable
from markovgames.rendering.latex.fitting import fitted
from markovgames.rendering.latex.grids import grid_of
from markovgames.rendering.latex.widths import width
from markovgames.rendering.notation import Latex
from markovgames.rendering.writers import written
from tests.rendering.test_output import every_result

NAMES = ["λόγος", "\N{GREEK CAPITAL LETTER ALPHA}", "ϵ", "Nguyễn", "x₁", "Phương Đỗ Hải", "Wałęsa"]
ALPHABETS = "".join(
    letter
    for first, last in [(0xC0, 0x17F), (0x218, 0x21B), (0x386, 0x3CE), (0x1EA0, 0x1EF9)]
    for letter in map(chr, range(first, last + 1))
    if letter.isalpha()
)


def latex(*parts, **style):
    return written(parts, Style("latex", **style))


def compiled(folder, source):
    """The text of the PDF. An error, a missing character or an overfull box fails the test."""
    (folder / "paper.tex").write_text(source, "utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "-no-shell-escape", "paper"]
    for _ in range(2):  # a longtable learns its widths in the first run
        ran = subprocess.run(command, cwd=folder, capture_output=True)
        log = (folder / "paper.log").read_text(errors="replace")
        assert ran.returncode == 0, log[-1500:]
    assert re.findall("Overfull.*|Float too large.*|Missing character.*", log) == []
    return subprocess.check_output(["pdftotext", "paper.pdf", "-"], cwd=folder, text=True)


def article(fragments):
    """A plain article with only the packages that the fragments ask for."""
    needs = {re.match(r"% Needs (.*)", fragment)[1] for fragment in fragments}
    body = "\n\\clearpage\n".join(fragments)
    return "\n".join([r"\documentclass{article}", *needs, r"\begin{document}", body]) + (
        r"\end{document}"
    )


def awkward_tables():
    rng = random.Random(1)
    long_sum = " + ".join(f"{rng.randrange(10**6)} x^{{{n}}} y" for n in range(120))
    cells = [
        lambda: Fraction(rng.randrange(10**3), rng.randrange(1, 10**3)),
        lambda: Fraction(rng.randrange(10**90), rng.randrange(1, 10**90)),
        lambda: Bold((Fraction(-rng.randrange(999), 1009), Fraction(1, 7))),
        lambda: "W" * rng.randrange(70),
        lambda: "a few words, (C, D) & more " * rng.randrange(9),
        lambda: Math("", f"\\frac{{1 - \\sqrt{{{long_sum[:150]}1}}}}{{{long_sum}}}"),
    ]
    for columns, rows in [(1, 1), (2, 50), (3, 3), (6, 2), (7, 9), (25, 1), (14, 16)]:
        for kinds in cells[:1], cells[2:3], cells[:5], cells[1:] if rows < 4 else cells[3:5]:
            makers = [rng.choice(kinds) for _ in range(columns)]
            header = [f"column {n}" for n in range(columns)]
            body = [[make() for make in makers] for _ in range(rows)]
            yield table_of(header, body, "l", cells[4]())


def test_a_table_that_fits_is_left_as_it_is():
    source = mg.render(mg.limiting_game(mg.load("vrancx-mmdp")), "latex")
    assert source.startswith("% Needs \\usepackage{booktabs}\n")
    assert "\\begin{tabular}{lrrrr}" in source


def test_split_columns_keep_every_entry_with_its_row():
    rows = [["same", f"r{r}", *[10**8 + 100 * r + c for c in range(12)]] for r in range(20)]
    table = table_of(["first", "second", *[f"c{c}" for c in range(12)]], rows, "ll")
    panels = fitted(grid_of(table, Latex()), 345, "")
    found = [
        (key.latex, column[0].latex, entry.latex)
        for panel in panels
        for column in panel.grid.columns[2:]
        for key, entry in zip(panel.grid.columns[1][1:], column[1:], strict=True)
    ]
    assert len(panels) > 1
    assert sorted(found) == sorted(
        (f"r{r}", f"c{c}", f"${10**8 + 100 * r + c}$") for r in range(20) for c in range(12)
    )


def test_a_list_in_two_halves_is_unfolded_before_it_is_split():
    rows = [[f"left{n}", 10**40 + n, f"right{n}", 10**40 - n] for n in range(3)]
    (panel,) = fitted(grid_of(table_of(["a", "b"] * 2, rows, "lrlr"), Latex()), 345, "")
    assert [column[5].latex for column in panel.grid.columns] == ["right1", f"${10**40 - 1}$"]


def test_one_long_row_is_turned():
    table = table_of([f"state {n}" for n in range(12)], [[Fraction(n, 997) for n in range(12)]])
    assert "state 11 & $11/997$" in latex(table)


def test_a_common_denominator_is_written_once():
    source = mg.render(mg.limiting_game(mg.load("extortion")), "latex")
    assert (source.count("440 q_{1} q_{4}"), source.count("/D")) == (1, 2)


def test_a_broken_formula_keeps_its_value():
    top, inner, bottom = (" - ".join(f"{7 * n + k} x" for n in range(20)) for k in (1, 2, 3))
    pieces = pieces_of(f"$-\\frac{{{top} + 3 \\sqrt{{{inner}}}}}{{2 ({bottom})}}$", 100)
    text = "".join(pieces).replace("$", "").replace("{}", "").replace("^{1/2}", "**(1/2)")
    wanted = f"-({top} + 3 sqrt({inner}))/(2 ({bottom}))"
    found, wanted = (sympy.sympify(re.sub(r"(\d) ?([x(s])", r"\1*\2", x)) for x in (text, wanted))
    assert len(pieces) > 50
    assert sympy.simplify(found - wanted) == 0


@pytest.mark.parametrize("room", [100, 130, 400, float("inf")])  # formulas get at least 110
@pytest.mark.parametrize("terms", [1, 3, 12])
def test_an_action_stays_with_its_probability(room, terms):
    chance = f"$\\displaystyle \\frac{{{' + '.join(['12 d'] * terms)}}}{{1 - d}}$"
    pieces = pieces_of(f"s0: (up: {chance}, down: {chance})", room)
    assert all(width(piece.rstrip()) <= room for piece in pieces)
    assert [piece for piece in pieces if re.search(r"(up|down):.?$", piece)] == []


def test_other_scripts_are_announced():
    assert "XeLaTeX" in latex(say("игра"))
    assert "XeLaTeX" not in latex(say(*NAMES))
    assert "".join(x for x in ALPHABETS if not is_settable(x)) == "ĦĸŉŦŧ"
    assert latex(say(unicodedata.normalize("NFD", "Nowé"))) == latex(say("Nowé"))


def test_a_comment_stays_a_comment():
    comment = Comment("a\nb --> c")
    assert latex(comment).splitlines()[1:] == ["% a b --> c"]
    assert written([comment], Style("markdown")) == "<!-- a b --&gt; c -->\n"
    assert written([comment, say("x")], Style("text")) == "x\n"


@pytest.mark.tex
def test_pdflatex_sets_latin_and_greek_names(tmp_path):
    names = [*NAMES, *filter(is_settable, ALPHABETS), "ἀρχῇ ὁ ≤ → m² «a» 5 €"]
    game = replace(mg.load("vrancx-game"), title=" ".join(NAMES), agents=tuple(NAMES[:2]))
    table = table_of(NAMES[:2], [[Bold(name), name] for name in NAMES], "ll", " ".join(NAMES))
    fragments = [latex(say(" ".join(names)), table), mg.render(mg.report(game), "latex")]
    assert "Nguy" in compiled(tmp_path, article(fragments))


@pytest.mark.tex
def test_tables_of_any_shape_fit(tmp_path):
    compiled(tmp_path, article([latex(table) for table in awkward_tables()]))


@pytest.mark.tex
def test_every_kind_of_result_fits(tmp_path):
    results = every_result()
    compiled(tmp_path, article([mg.render(result, "latex") for result in results]))
    documents = [mg.render(result, "latex", standalone=True) for result in results]
    bodies = [re.search(r"(?s)begin\{document\}(.*)\\end\{document", x)[1] for x in documents]
    compiled(tmp_path, documents[0].replace(bodies[0], "\n\\clearpage\n".join(bodies)))
    assert "(A4)" in subprocess.check_output(["pdfinfo", "paper.pdf"], cwd=tmp_path, text=True)
