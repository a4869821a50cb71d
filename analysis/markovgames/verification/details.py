"""Numbers and deviations as a check reports them. Those of a large game are too long to read."""

from decimal import Decimal

from flint import fmpq

from markovgames.algebra.algebraic_numbers import AlgebraicNumber
from markovgames.algebra.fields import Number
from markovgames.algebra.numbers import decimal_text, internal
from markovgames.equilibria.results import Deviation

_READABLE = 60  # characters of an exact number
_LONG_PLACES = 12  # the fewest that stand for a longer one


def _decimal(number: fmpq | AlgebraicNumber, places: int) -> str:
    rational = number.rounded(places) if isinstance(number, AlgebraicNumber) else number
    return decimal_text(rational, places)


def number_text(number: Number, places: int) -> str:
    """The exact number with its decimals, or only those if it is long."""
    text = str(number)
    if not isinstance(number, fmpq | AlgebraicNumber) or text.lstrip("-").isdigit():
        return text
    if len(text) > _READABLE:
        return f"about {_decimal(number, max(places, _LONG_PLACES))}"
    return f"{text} = {_decimal(number, places)}"


def deviation_text(move: Deviation) -> str:
    """Long payoffs may differ only far down, so their difference is given in their place."""
    before, after = map(internal, move.values or (move.before, move.after))
    outcome = f"gets {after} in place of {before}"
    if isinstance(before, fmpq) and isinstance(after, fmpq) and len(outcome) > 2 * _READABLE:
        gain = after - before
        outcome = f"gains about {Decimal(int(gain.p)) / int(gain.q):.3g}"
    where = "" if move.state is None else f", from the state {move.state}"
    return f"; {move.player} {outcome} at {move.policy}{where}"
