"""Where text and formulas may break across lines.

A piece is LaTeX that is complete by itself and stays on one line. It ends with its space, if any.
"""

import re
from collections.abc import Callable, Iterator, Sequence

from markovgames.rendering.latex.widths import tokens, width

_KEPT_TOGETHER = 95.0  # points; a bracket, or a name and its number, up to this width
_OPERATORS = ("+", "-", "=", "<", ">", "\\leq", "\\geq", "\\neq", "\\approx")
_DISPLAY = "\\displaystyle "


def closing_brace(latex: str, opening: int) -> int:
    depth = 0
    for brace in re.compile(r"\\.|[{}]").finditer(latex, opening):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if not depth:
            return brace.start()
    return len(latex)


def fractions(latex: str) -> Iterator[tuple[str, str, str]]:
    """Each fraction as it is written, with its numerator and its denominator."""
    for found in re.finditer(r"\\frac\{", latex):
        middle = closing_brace(latex, found.end() - 1)
        end = closing_brace(latex, middle + 1)
        yield latex[found.start() : end + 1], latex[found.end() : middle], latex[middle + 2 : end]


def _cut(latex: str, is_cut: Callable[[str, str], bool]) -> list[str]:
    """Cut between tokens that `is_cut` accepts, outside all braces and dollar signs."""
    pieces: list[list[str]] = [[]]
    depth, in_math, previous = 0, False, ""
    for token in tokens(latex):
        if previous and not depth and not in_math and is_cut(previous, token):
            pieces.append([])
        pieces[-1].append(token)
        depth += {"{": 1, "}": -1}.get(token, 0)
        in_math ^= token == "$"
        previous = token
    return list(map("".join, pieces))


def _between_symbols(before: str, after: str) -> bool:
    is_attached = after in ("{", "^", "_", " ", ")", ",", ".") or before in ("^", "_", "(")
    return not is_attached and before.strip() not in ("\\left", "\\right")


def _bracketed(formula: str) -> str:
    return formula if re.fullmatch(r"\w+(_\{\w+\})?", formula) else f"({formula})"


def _on_one_level(formula: str, room: float) -> str:
    """The same formula, without the fraction bars and root signs that are too wide."""
    formula = re.sub(r"\\(left|right)(?![a-z])", "", formula).replace(_DISPLAY, "")
    for written, top, bottom in list(fractions(formula)):
        if width(f"${written}$") > room:
            formula = formula.replace(written, f"{_bracketed(top)}/{_bracketed(bottom)}")
    for start in reversed([found.end() for found in re.finditer(r"\\sqrt\{", formula)]):
        end = closing_brace(formula, start - 1)
        if width(f"$\\sqrt{{{formula[start:end]}}}$") > room:
            before = formula[:start].removesuffix("\\sqrt{")
            formula = f"{before}({formula[start:end]})^{{1/2}}{formula[end + 1 :]}"
    return formula


def _formula_pieces(formula: str, room: float) -> Iterator[str]:
    """Cut after operators and between factors, and failing that between any two symbols."""

    def starts_term(before: str, after: str) -> bool:
        is_factor = after == "(" and before in (" ", "/")
        return is_factor or (before == " " and after.strip() in _OPERATORS)

    room -= 25  # for an operator, and for the brackets or the comma around the formula
    for position, term in enumerate(_cut(_on_one_level(formula, room), starts_term)):
        parts = [term] if width(f"${term}$") <= room + 13 else _cut(term, _between_symbols)
        if position and term.startswith(_OPERATORS):
            parts[0] = "{}" + parts[0]  # keeps the operator's spacing at the start of a line
        yield from (f"${_DISPLAY}{part}$" if "\\frac" in part else f"${part}$" for part in parts)


def _word_pieces(word: str, room: float) -> list[str]:
    if width(word.rstrip()) <= room:
        return [word]
    pieces: list[str] = []
    opening = ""
    for part in _cut(word, lambda before, after: after not in ("{", " ")):
        if part == "(":
            opening += part
        elif pieces and part.strip() in (")", ",", ".", ";", ":"):
            pieces[-1] += part
        else:
            found = [part]
            if part.startswith("$"):
                formula, _, space = part[1:].rpartition("$")
                found = list(_formula_pieces(formula, room))
                found[-1] += space
            pieces += [opening + found[0], *found[1:]]
            opening = ""
    return [*pieces, opening] if opening else pieces


def _phrases(words: Sequence[str]) -> Iterator[list[str]]:
    """The runs of words that belong together: what is in brackets, and what follows a colon."""
    run: list[str] = []
    depth = 0
    for word in words:
        run.append(word)
        depth += word.count("(") + word.count("[") - word.count(")") - word.count("]")
        if depth <= 0 and not word.endswith(": "):
            yield run
            run, depth = [], 0
    if run:
        yield run


def _labelled_pieces(words: Sequence[str], room: float) -> Iterator[str]:
    """The pieces of the words. A name and its colon stay with the first line of what follows."""
    label = ""
    for position, word in enumerate(words, 1):
        is_label = word.endswith(": ") and position < len(words) and width(word) <= room
        is_whole = width((label + word).rstrip()) <= (room / 2 if is_label else room)
        if label and not is_whole and (is_label or width(label) > room / 2):
            yield label[:-1] + " "
            label = ""
        if is_label:
            label += word[:-1] + "~"
        else:
            pieces = [word] if is_whole else _word_pieces(word, room - width(label))
            count = len(lines_of(pieces, room - width(label))[0]) if label else 1
            yield label + re.sub(r"(?<!\\)\$\$(\{\})?", " ", "".join(pieces[:count]))
            yield from pieces[count:]
            label = ""


def pieces_of(latex: str, room: float) -> list[str]:
    """Pieces no wider than `room`. A word or a formula is broken only if it is wider."""
    pieces = []
    for words in _phrases(_cut(latex, lambda before, after: before == " ")):
        tied = "".join(word[:-1] + "~" for word in words[:-1]) + words[-1]
        if width(tied.rstrip()) <= min(room, _KEPT_TOGETHER):
            pieces.append(tied)
        else:
            pieces += _labelled_pieces(words, room)
    return pieces


def run_together(pieces: Sequence[str]) -> str:
    """LaTeX that TeX can break between the pieces."""
    marked = "".join(piece if piece.endswith(" ") else piece + "\0" for piece in pieces)
    marked = re.sub(r"(?<!\\)\$\0\$(\{\})?", r"\\allowbreak ", marked.rstrip("\0 "))
    return marked.replace("\0", "\\allowbreak{}")


def lines_of(pieces: Sequence[str], room: float) -> list[list[str]]:
    """The lines that the pieces fill."""
    lines: list[list[str]] = [[]]
    used = 0.0
    for piece in pieces:
        if lines[-1] and used + width(piece.rstrip()) > room:
            lines.append([])
            used = 0.0
        lines[-1].append(piece)
        used += width(piece)
    return lines
