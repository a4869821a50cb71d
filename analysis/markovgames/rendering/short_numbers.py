"""Numbers for a sentence: long ones as a few significant digits, and small ones never as 0."""

from __future__ import annotations

from flint import fmpq

from markovgames.algebra.algebraic_numbers import AlgebraicNumber
from markovgames.algebra.enclosures import rounded
from markovgames.algebra.fields import Number
from markovgames.algebra.numbers import Exact, internal, rational
from markovgames.rendering.cells import Cell, Significant
from markovgames.rendering.document import Advice, Parts, say

_DIGITS = 6
_TINY_DIGITS = 3
_TINY = fmpq(1, 10**4)
_FRACTION_LENGTH = 15  # characters
_FORMULA_LENGTH = 40
LONG_FRACTION = 40  # characters, past which a bound on a parameter is shown in decimals


def _rounded(number: Number, places: int) -> fmpq:
    if isinstance(number, AlgebraicNumber):
        return number.rounded(places)
    return rounded(rational(number), places)


def significant(number: Number) -> Significant:
    """A number that is not 0, correctly rounded. Digits before the point are all kept."""
    size = number if number > 0 else -number
    near, places = size, 8
    while isinstance(size, AlgebraicNumber) and not (near := size.enclosure(places).low):
        places *= 2
    near = rational(near)
    exponent = len(str(near.p)) - len(str(near.q))
    if near < fmpq(10) ** exponent:
        exponent -= 1
    places = max(0, (_TINY_DIGITS if size < _TINY else _DIGITS) - 1 - exponent)
    return Significant(_rounded(number, places), places)


def short_decimal(value: Exact) -> Cell:
    """A number that the user gave, as a decimal if a short one is exactly that."""
    number = internal(value)
    short = significant(number) if number else None
    return short if short and short.number == number else value


def never_zero(value: Exact, decimals: int | None) -> Cell:
    """The value, with more places than `decimals` if those would make it look like 0."""
    if decimals is None or not (number := internal(value)) or _rounded(number, decimals):
        return value
    return significant(number)


def rounding_note() -> Parts:
    yield say("Long numbers are rounded.")
    yield Advice("JSON and CSV have them in full.")


class Shortener:
    """Makes cells, and remembers whether it rounded any that the user did not ask to round."""

    def __init__(self, decimals: int | None) -> None:
        self.decimals, self.has_rounded = decimals, False

    def __call__(self, value: Exact) -> Cell:
        if self.decimals is not None:
            return never_zero(value, self.decimals)
        number = internal(value)
        most = _FRACTION_LENGTH if isinstance(number, fmpq) else _FORMULA_LENGTH
        if not number or (len(str(number)) <= most and not -_TINY < number < _TINY):
            return number
        short = significant(number)
        self.has_rounded |= short.number != number
        return short
