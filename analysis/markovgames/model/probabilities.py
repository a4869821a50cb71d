"""What counts as a row of probabilities."""

from collections.abc import Sequence

from flint import fmpq

from markovgames.model.errors import InputError
from markovgames.model.numbers import ZERO, Number, fraction, plain_text, total
from markovgames.model.signs import signs

_FLOAT_NOISE = fmpq(1, 10**9)
_ROUNDING = fmpq(1, 100)


def require_nonnegative(number: Number, complaint: str) -> None:
    """Refuse a number that is negative, or a formula proved negative in a declared range."""
    if isinstance(number, fmpq):
        if number < ZERO:
            raise InputError(complaint)
        return
    degrees = (number.numerator * number.denominator).degrees()
    used = [p for p, degree in zip(number.parameters, degrees, strict=True) if degree]
    if all(parameter.declared for parameter in used) and signs(number).takes_negative:
        names = ", ".join(parameter.name for parameter in used)
        raise InputError(f"{complaint} on part of the declared range of {names}")


class RowChecker:
    """Checks rows one by one, and counts those that it had to interpret."""

    def __init__(self, states: Sequence[str], normalize: bool, shortfall: bool | None) -> None:
        self.states, self.normalize, self.shortfall = states, normalize, shortfall
        self.noisy = self.rescaled = self.ending = 0

    def checked(self, row: dict[int, Number], end: Number | None) -> dict[int, Number]:
        """The non-zero entries of a valid row. `end` is the chance of ending, if it is stated."""
        for state, chance in row.items():
            if type(chance) is not fmpq or chance < ZERO:
                complaint = f"the probability {chance} of {self.states[state]!r} is negative"
                require_nonnegative(chance, complaint)
        if not all(row.values()):
            row = {state: chance for state, chance in row.items() if chance}
        whole = total(row.values())
        if end:
            require_nonnegative(end, f"the probability {end} of ending is negative")
            self.ending += 1
            whole = whole + end
        if whole == 1:
            return row
        may_end = end is None and self.shortfall is not False
        if not isinstance(whole, fmpq):
            if may_end:
                return self.checked(row, 1 - whole)
            raise InputError(f"the probabilities sum to {whole}, which is not identically 1")
        gap = 1 - whole
        if abs(gap) <= _FLOAT_NOISE:
            self.noisy += 1
        elif may_end and gap > 0 and (self.shortfall or gap > _ROUNDING or len(row) < 2):
            return self.checked(row, gap)
        elif self.normalize and whole:
            self.rescaled += 1
        else:
            raise InputError(self.complaint(row, whole, may_end))
        return {state: chance / whole for state, chance in row.items()}

    def complaint(self, row: dict[int, Number], whole: fmpq, may_end: bool) -> str:
        message = f"the probabilities sum to {plain_text(whole)}, not 1"
        if abs(1 - whole) > _ROUNDING:
            return message
        if may_end and whole < 1:
            return (
                f"{message}. The missing {plain_text(1 - whole)} is either the chance that the "
                "game ends (say so with --shortfall) or rounding (say so with --normalize)"
            )
        for chance in row.values():
            if isinstance(chance, fmpq):
                near = fraction(chance).limit_denominator(30)
                if near and 0 < abs(near - fraction(chance)) < 0.005:
                    message += f"; write fractions, such as {near} for {plain_text(chance)}"
                    break
        return f"{message}; --normalize (in Python, normalize=True) rescales such rows"

    def notes(self) -> list[str]:
        counted = [
            (self.noisy, "rescaled exactly from a sum within 1e-9 of 1"),
            (self.rescaled, "rescaled on request to sum to 1"),
            (self.ending, "with a chance that the game ends"),
        ]
        return [f"Probability rows {what}: {count:,}." for count, what in counted if count]
