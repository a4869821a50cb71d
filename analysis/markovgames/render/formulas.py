"""Formulas as factored text and LaTeX, straight from FLINT: sympy's printers are far slower."""

import builtins
import keyword
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

from flint import fmpz_mpoly

from markovgames.model.rational_functions import RationalFunction, factored


def _greek(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")
    return name.capitalize() if letter.isupper() else name.lower()


GREEK = {letter: _greek(letter) for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"}


@cache
def sympy_name(name: str) -> str:
    """A parameter as sympy reads it: `Symbol('gamma')` where it would see something else."""
    if re.fullmatch("[a-z][0-9]?", name):  # sympy has no such names, so it need not be loaded
        return name
    import sympy

    taken = hasattr(sympy, name) or hasattr(builtins, name) or keyword.iskeyword(name)
    return f"Symbol({name!r})" if taken or not (name.isascii() and name.isidentifier()) else name


def latex_name(name: str, escape: Callable[[str], str]) -> str:
    if parts := re.fullmatch(r"([^\W\d_]+)(?:_?([0-9]+)|_([A-Za-z0-9]+))?", name):
        stem, index = GREEK.get(parts[1], parts[1]), parts[2] or parts[3]
        below = f"_{{{index}}}" if index else ""
        if stem in GREEK.values():
            return f"\\{stem}{below}"
        if len(stem) == 1 and stem.isascii():
            return stem + below
    return f"\\mbox{{\\itshape {escape(name)}}}"


def formula(function: RationalFunction, names: Sequence[str], latex: bool) -> str:
    """The reduced quotient, with numerator and denominator factored."""
    scale, above, below = factored(function)
    sign = "-" if scale < 0 else ""
    whole = scale.q == 1 and not below
    top = _product(
        abs(scale.p), above, names, latex, bare=(whole and not sign) or (latex and not whole)
    )
    if whole:
        return sign + top
    bottom = _product(scale.q, below, names, latex, bare=latex)
    if latex:
        return f"{sign}\\frac{{{top}}}{{{bottom}}}"
    return f"{sign}{top}/({bottom})" if len(below) + (scale.q != 1) > 1 else f"{sign}{top}/{bottom}"


def _power(base: str, times: int, latex: bool) -> str:
    return base if times == 1 else f"{base}^{{{times}}}" if latex else f"{base}**{times}"


def _times(coefficient: Any, factors: Iterable[str], latex: bool) -> str:
    pieces = list(factors)
    if coefficient != 1 or not pieces:
        pieces.insert(0, str(coefficient))
    return (" " if latex else "*").join(pieces)


def _product(
    coefficient: Any,
    factors: Sequence[tuple[fmpz_mpoly, int]],
    names: Sequence[str],
    latex: bool,
    bare: bool,
) -> str:
    """With `bare`, a lone sum needs no brackets."""
    if bare and coefficient == 1 and len(factors) == 1 and factors[0][1] == 1:
        return _sum(factors[0][0], names, latex)
    pieces = []
    for factor, times in sorted(factors, key=lambda pair: len(pair[0])):
        text = _sum(factor, names, latex)
        pieces.append(_power(f"({text})" if len(factor) > 1 else text, times, latex))
    return _times(coefficient, pieces, latex)


def _sum(polynomial: fmpz_mpoly, names: Sequence[str], latex: bool) -> str:
    terms = list(polynomial.terms())
    if terms[0][1] < 0:
        terms.reverse()  # 1 - p
    text = ""
    for powers, coefficient in terms:
        bases = [_power(n, int(t), latex) for n, t in zip(names, powers, strict=True) if t]
        text += (" - " if coefficient < 0 else " + ") + _times(abs(coefficient), bases, latex)
    return text[3:]
