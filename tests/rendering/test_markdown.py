"""Formulas in Markdown keep to what GitHub is known to set."""

import html
import re

import pytest
from markdown_it import MarkdownIt

import markovgames as mg
from markovgames.rendering.cells import Bold, Math, Phrase
from markovgames.rendering.notation import Markdown
from tests.rendering.test_commands_fit import results_with_formulas
from tests.rendering.test_output import every_result

x = Math("x", "x")


@pytest.mark.parametrize(
    ("cell", "written"),
    [
        ((x, x), "$(x, x)$"),
        ((1, 2), "(1, 2)"),
        (Phrase(["[", x, ", 1)"]), "$[x, 1)$"),
        (Phrase([x, " or (", x, " and ", x, ")"]), r"$x$ or $(x\text{ and }x)$"),
        (Phrase(["(", x, " at most)"]), "( $x$ at most )"),
        (Phrase(["(up: ", x, ")"]), "(up: $x$)"),
        (Bold(x), r"$\boldsymbol{x}$"),
        (Bold((0, x)), r"$\boldsymbol{(0, x)}$"),
        (("$a", "b$"), r"(\$a, b\$)"),
    ],
)
def test_a_bracket_is_wholly_inside_a_formula_or_outside(cell, written):
    assert Markdown().cell(cell) == written


def test_github_can_find_every_formula():
    """It reads Markdown first, and then wants a space before a formula and no letter after it."""
    parser, seen = MarkdownIt("commonmark").enable("table"), 0
    for result in *every_result(), *results_with_formulas():
        source = mg.render(result, "markdown")
        page = html.unescape(parser.render(source))
        for found in re.finditer(r"\\.|(\$[^$]*\$)", source):
            if formula := found[1]:
                seen += 1
                assert f" {source}"[found.start()].isspace(), formula
                assert not source[found.end()].isalnum(), formula
                assert formula == f"${formula[1:-1].strip()}$"
                assert len(re.findall(r"[(\[]", formula)) == len(re.findall(r"[)\]]", formula))
                assert formula in page
    assert seen > 100
