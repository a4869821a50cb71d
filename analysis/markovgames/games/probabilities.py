"""What counts as a row of probabilities."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from flint import fmpq

from markovgames.algebra.fields import ZERO, FieldElement, Number, is_rational, total
from markovgames.algebra.numbers import plain_text
from markovgames.algebra.rational_functions import RationalFunction
from markovgames.algebra.relations import Relation
from markovgames.errors import InputError
from markovgames.games.constraints import may_hold
from markovgames.games.float_rows import read_row

FLOAT_NOISE = fmpq(1, 10**9)
_ROUNDING = fmpq(1, 100)
_SUGGESTED_DENOMINATOR = 30
# The notes on rows that had to be interpreted. `rows` is their number, in words.
ENDING = "Where the probabilities sum to less than 1 ({rows}), the rest is the chance of ending."
ON_REQUEST = "As requested, the probabilities of {rows} were rescaled to sum to 1."
# This has no number, because a large game's rows are not all read exactly.
NEARLY_ONE = "Any probabilities whose sum missed 1 by 1e-9 or less were rescaled exactly."
_SINGLE = "The probabilities of {rows} sum to 1 in single precision, and were rescaled exactly."
_RESIDUE = "In the probabilities of {rows}, the residue of a subtraction was read as 0."


def require_nonnegative(
    number: Number, complaint: str, constraints: Sequence[Relation] = ()
) -> None:
    """Refuse a number that is negative, or a formula proved negative for some allowed values."""
    if isinstance(number, FieldElement):
        if (where := number.where_negative()) is None:
            return
        if constraints and isinstance(number, RationalFunction):
            if not may_hold(number.parameters, [*constraints, Relation(number, "<", ZERO)]):
                return
            where += ", even where the constraints hold"
        raise InputError(complaint + where)
    if number < ZERO:
        raise InputError(complaint)


def _suggestion(chances: Iterable[Number]) -> str:
    """Advice to write a simple fraction, if one rounds to a decimal of the row."""
    decimals = [(x, plain_text(x)) for x in chances if is_rational(x)]
    decimals = [(chance, text) for chance, text in decimals if "." in text]
    scale = 10 ** max((len(text.partition(".")[2]) for _, text in decimals), default=0)
    for chance, text in decimals:
        for bottom in range(2, _SUGGESTED_DENOMINATOR + 1):
            near = fmpq((chance * bottom + fmpq(1, 2)).floor(), bottom)
            # With larger denominators, some fraction rounds to almost any digits.
            if near == chance or 2 * bottom**2 > scale:
                break
            if abs(near - chance) < fmpq(1, 2 * scale):
                return f"; write fractions, such as {near} for {text}"
    return ""


class RowChecker:
    """Checks rows one by one, and counts those that it had to interpret."""

    def __init__(
        self,
        states: Sequence[str],
        normalize: bool,
        shortfall: bool | None,
        constraints: Sequence[Relation] = (),
    ) -> None:
        self.constraints = constraints
        self.accepted: set[Number] = set()  # formulas, whose signs take long to check
        self.states, self.normalize, self.shortfall = states, normalize, shortfall
        self.counts: Counter[str] = Counter()  # by the note on those rows

    def read(
        self,
        given: Mapping[int, object],
        number: Callable[[object], Number],
        end: Number | None,
        repeats: Sequence[tuple[int, object]] = (),
    ) -> dict[int, Number]:
        """`checked`, for a row as a user gave it. `repeats` are added to the entries."""
        found = read_row([*given.values(), *[chance for _, chance in repeats]], number)
        row = dict(zip(given, found.numbers, strict=False))
        for position, (state, _) in enumerate(repeats, len(given)):
            row[state] = row[state] + found.numbers[position]
        if found.had_residue:
            self.counts[_RESIDUE] += 1
        return self.checked(row, end, found.rounding)

    def checked(
        self, row: dict[int, Number], end: Number | None, rounding: float = 0.0
    ) -> dict[int, Number]:
        """The non-zero entries of a valid row.

        `end` is the chance of ending, if it is stated. `rounding` is how far the precision of
        the row's floats could move its sum.
        """
        for state, chance in row.items():
            if chance < ZERO if type(chance) is fmpq else chance not in self.accepted:
                complaint = f"the probability {chance} of {self.states[state]!r} is negative"
                require_nonnegative(chance, complaint, self.constraints)
                self.accepted.add(chance)
        if not all(row.values()):
            row = {state: chance for state, chance in row.items() if chance}
        whole = total(row.values())
        if end:
            complaint = f"the probability {end} of ending is negative"
            require_nonnegative(end, complaint, self.constraints)
            whole = whole + end
        if whole == 1:
            return row
        may_end = end is None and self.shortfall is not False
        if not is_rational(whole):
            if may_end:
                return self._ending(row, 1 - whole)
            raise InputError(f"the probabilities sum to {whole}, which is not identically 1")
        gap = 1 - whole
        from_floats = abs(gap) <= fmpq(*rounding.as_integer_ratio())
        if may_end and self.shortfall and gap > 0 and not from_floats:
            return self._ending(row, gap)
        if abs(gap) <= FLOAT_NOISE:
            self.counts[NEARLY_ONE] += 1
        elif from_floats:
            self.counts[_SINGLE] += 1
        elif may_end and gap > 0 and (gap > _ROUNDING or len(row) < 2):
            return self._ending(row, gap)
        elif self.normalize and whole:
            self.counts[ON_REQUEST] += 1
        else:
            raise InputError(self.complaint(row, whole, may_end))
        return {state: chance / whole for state, chance in row.items()}

    def _ending(self, row: dict[int, Number], shortfall: Number) -> dict[int, Number]:
        """A chance of ending that the user did not state gets a note."""
        self.counts[ENDING] += 1
        return self.checked(row, shortfall)

    def complaint(self, row: dict[int, Number], whole: fmpq, may_end: bool) -> str:
        message = f"the probabilities sum to {plain_text(whole)}, not 1"
        if abs(1 - whole) > _ROUNDING:
            return message
        if may_end and whole < 1:
            return (
                f"{message}. The missing {plain_text(1 - whole)} is either the chance that the "
                "game ends (say so with --shortfall) or rounding (say so with --normalize)"
            )
        message += _suggestion(row.values())
        return f"{message}; --normalize (in Python, normalize=True) rescales such rows"

    def notes(self) -> list[str]:
        return [
            note.format(rows="1 row" if count == 1 else f"{count:,} rows")
            for note, count in self.counts.items()
        ]
