"""Formulas between dollar signs, placed so that GitHub sets them too.

GitHub may not see a formula whose first dollar sign follows anything but a space, and it reads
Markdown inside a formula. Its other form, with backticks inside the dollar signs, has neither
fault, but viewers that know only dollar signs print the backticks.
"""

import re

_TOKEN = re.compile(r"\\.|\$[^$]*\$| (?:and|or) |.")
_OPENING, _CLOSING = ("(", "\\["), (")", "\\]")
_NUMERIC = re.compile(r"[-0-9./, ()]| (and|or) |\\[\[\]]")


def formula(latex: str) -> str:
    """With nothing that Markdown would take for a tag or for the start of emphasis."""
    safe = latex.replace("<", r"\lt").replace(">", r"\gt").replace("}_{", "}_ {")
    return f"${safe}$"


def _is_formula(token: str) -> bool:
    return len(token) > 1 and token.startswith("$")


def _in_math(token: str) -> str:
    if _is_formula(token):
        return token[1:-1]
    return f"\\text{{{token}}}" if token.strip().isalpha() else token.removeprefix("\\")


def _bracket(tokens: list[str]) -> list[str]:
    """A bracket of numbers and formulas becomes one formula. One with words gets spaces."""
    formulas = list(map(_is_formula, tokens))
    if any(formulas) and all(_is_formula(x) or _NUMERIC.fullmatch(x) for x in tokens):
        return [f"${''.join(map(_in_math, tokens))}$"]
    return [tokens[0], " ", *tokens[1:-1], " ", tokens[-1]] if formulas[1] else tokens


def with_safe_brackets(written: str) -> str:
    """The same Markdown, in which no formula comes directly after a bracket."""
    if "$" not in written:
        return written
    tokens: list[str] = []
    openings = []
    for token in _TOKEN.findall(written):
        tokens.append(token)
        if token in _OPENING:
            openings.append(len(tokens) - 1)
        elif token in _CLOSING and openings:
            start = openings.pop()
            tokens[start:] = _bracket(tokens[start:])
    return "".join(tokens)


def bold(written: str) -> str:
    """Asterisks leave formulas alone, so those are made bold by themselves."""
    tokens = _TOKEN.findall(written)
    if not any(map(_is_formula, tokens)):
        return f"**{written}**"
    return "".join(f"$\\boldsymbol{{{x[1:-1]}}}$" if _is_formula(x) else x for x in tokens)
