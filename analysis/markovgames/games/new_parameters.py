"""Symbols that declare themselves, because they stand for a discount or a probability."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING

from markovgames import limits
from markovgames.algebra.parameters import Parameter, Parameters

if TYPE_CHECKING:
    import sympy

_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*\b(?!\s*\()")  # neither the e of 1e-3, nor a function
_NOT_SYMBOLS = {"nan", "inf", "infinity", "none", "true", "false"}


def symbols_in(value: object) -> dict[str, sympy.Symbol | None]:
    """The names in text, a sympy expression or a list of those, with the user's own symbols."""
    if isinstance(value, list | tuple):
        return {name: symbol for item in value for name, symbol in symbols_in(item).items()}
    if isinstance(value, str):
        return {name: None for name in _NAME.findall(value) if name.lower() not in _NOT_SYMBOLS}
    return {str(symbol): symbol for symbol in sorted(getattr(value, "free_symbols", ()), key=str)}


def with_values(text: str, values: Mapping[str, object]) -> str:
    """A formula or condition with values in place of some of its names."""
    written = {name: str(x) if str(x).isdigit() else f"({x})" for name, x in values.items()}
    return _NAME.sub(lambda name: written.get(name[0], name[0]), text)


def with_new_symbols(parameters: Parameters, values: Iterable[object]) -> Parameters:
    """`parameters`, and then each other symbol in `values`, ranging over (0, 1)."""
    known = {parameter.name for parameter in parameters}
    new = [
        Parameter(name, Fraction(0), Fraction(1), symbol=symbol)
        for name, symbol in symbols_in(list(values)).items()
        if name not in known
    ]
    limits.require_within(len(parameters) + len(new), limits.PARAMETERS, "parameters")
    return (*parameters, *new)
