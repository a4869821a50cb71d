"""The z at which a table is worth 0, exactly; and its limit, as t falls to 0.

Bisection finds the square blocks that are optimal just below and just above it. The weights on a
block are polynomials, and prove a bound as far as they keep their signs. The two bounds meet.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

from flint import fmpq, fmpz_mpoly, fmpz_poly

from markovgames import limits
from markovgames.algebra.fields import ONE, ZERO, Vector, cleared_rationals, sign
from markovgames.algebra.linear_systems import solve_linear
from markovgames.algebra.parameters import Parameter
from markovgames.algebra.pencils import lowest_order
from markovgames.algebra.pivoting import Tableau
from markovgames.algebra.rational_functions import polynomial_parts, quotient
from markovgames.algebra.real_roots import Root
from markovgames.algebra.root_isolation import roots_between
from markovgames.execution.progress import pulse
from markovgames.limits import FIELD_DEGREE
from markovgames.zero_sum.value_table import PLANE, Table

_UNKNOWNS = Parameter("t"), Parameter("z")
_FIRST_BITS = 12
_MIXED = "pure policies that an agent mixes, in a game whose value is sought exactly,"


class Block(NamedTuple):
    rows: tuple[int, ...]
    columns: tuple[int, ...]


class Guarantee(NamedTuple):
    """Weights on one agent's policies, and by how much they beat z against each reply.

    Where all of these, times one common sign, are at least 0, and some weight is not 0, the agent
    can secure z.
    """

    weights: dict[int, fmpz_mpoly]
    margins: list[fmpz_mpoly]

    @property
    def scale(self) -> fmpz_mpoly:
        return sum(self.weights.values(), PLANE.constant(0))

    def conditions(self) -> list[fmpz_mpoly]:
        return [part for part in (*self.weights.values(), *self.margins) if not part.is_zero()]


class TableRoot(NamedTuple):
    """The value, and for each agent the block on which it secures nearly that."""

    value: Root
    blocks: tuple[Block, Block]


def line_at(polynomial: fmpz_mpoly, t: fmpq) -> fmpz_poly:
    """The polynomial in z that is left at one t, times something positive."""
    degree, size = map(int, polynomial.degrees())
    powers = [t.p**k * t.q ** (degree - k) for k in range(degree + 1)]
    coefficients = [t.p * 0] * (size + 1)
    for (k, power), coefficient in polynomial.terms():
        coefficients[power] += coefficient * powers[k]
    return fmpz_poly(coefficients)


class _Numeric:
    """A table at one t, as whole numbers N and D with D positive."""

    def __init__(self, table: Table, t: fmpq, advice: str) -> None:
        self.advice = advice
        self.width, self.last = len(table[0]), Block((0,), (0,))
        parts: Vector = []
        for row in table:
            pulse()
            for entry in row:
                line, scale = line_at(entry, t), t.q ** int(entry.degrees()[0])
                parts += [fmpq(line[0], scale), fmpq(-line[1], scale)]
        whole = [int(part) * sign(parts[1]) for part in cleared_rationals(parts)[0]]
        self.entries = list(zip(whole[::2], whole[1::2], strict=True))

    def solved(self, z: fmpq) -> tuple[bool, Block]:
        """Whether the value is above z, and an optimal basis of N - z D.

        The last basis is tried first, and grows by the best replies to its strategies.
        """
        top, bottom, width = int(z.p), int(z.q), self.width
        flat = [n * bottom - top * d for n, d in self.entries]
        shift = 1 - min(flat)
        matrix = [[x + shift for x in flat[i : i + width]] for i in range(0, len(flat), width)]
        rows, columns = map(list, self.last)
        while True:
            pulse()
            part = [[*(matrix[i][j] for j in columns), 1] for i in rows]
            tableau = Tableau.of(part, [1] * len(columns))
            tableau.maximise()
            size, unit = len(columns), tableau.denominator
            prices = zip(tableau.nonbasic, tableau.rows[-1], strict=False)
            x = {rows[k - size]: price for k, price in prices if k >= size}
            sides = zip(tableau.basic, tableau.rows, strict=False)
            y = {columns[k]: line[-1] for k, line in sides if k < size}
            limits.require_within(len(x), FIELD_DEGREE, _MIXED, self.advice)
            earned = [sum(row[j] * w for j, w in y.items()) for row in matrix]
            conceded = [sum(matrix[i][j] * w for i, w in x.items()) for j in range(width)]
            if max(earned) <= unit <= min(conceded):
                self.last = Block(tuple(sorted(x)), tuple(sorted(y)))
                return unit > shift * tableau.rows[-1][-1], self.last
            if max(earned) > unit:
                rows.append(earned.index(max(earned)))
            if min(conceded) < unit:
                columns.append(conceded.index(min(conceded)))

    def around(self, bits: int) -> tuple[fmpq, fmpq]:
        """Two numbers, each between one and two units of 2**-bits away from the value."""
        earned = [fmpq(*entry) for entry in self.entries]
        rows = [earned[i : i + self.width] for i in range(0, len(earned), self.width)]
        least, most = max(map(min, rows)), min(map(max, zip(*rows, strict=True)))
        unit = fmpq(1, 2**bits)
        low, high = (least / unit).floor(), (most / unit).ceil()
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if self.solved(middle * unit)[0] else (low, middle)
        return (low - 1) * unit, (high + 1) * unit


class Pencil:
    """A table, with the guarantees that have been worked out on it. Its D must be positive."""

    def __init__(self, table: Table, advice: str) -> None:
        self.table, self.advice = table, advice
        self._known: dict[tuple[Block, int], Guarantee] = {}

    @classmethod
    def near_zero(cls, table: Table, advice: str) -> Pencil:
        """For a table without t, or one whose D has been scaled by anything, as t falls to 0."""
        turn = -sign(fmpq(lowest_order(table[0][0].derivative(1), 0)[0]))
        return cls([[entry * turn for entry in row] for row in table], advice)

    def at(self, t: fmpq) -> Pencil:
        numeric, z = _Numeric(self.table, t, self.advice), PLANE.gen(1)
        flat = [n - z * d for n, d in numeric.entries]
        rows = [flat[i : i + numeric.width] for i in range(0, len(flat), numeric.width)]
        return Pencil(rows, self.advice)

    def guarantee(self, block: Block, agent: int) -> Guarantee:
        """The weights with which an agent makes the other indifferent within a block."""
        if (block, agent) not in self._known:
            if agent:
                lines = {j: [-row[j] for row in self.table] for j in block.columns}
            else:
                lines = {i: self.table[i] for i in block.rows}
            self._known[block, agent] = _equalising(lines, block[1 - agent])
        return self._known[block, agent]

    def root(self) -> TableRoot:
        """The value for a table without t. With t, its limit as t falls to 0."""
        attempt = 1
        while True:
            bits = _FIRST_BITS * attempt**2
            numeric = _Numeric(self.table, fmpq(1, 2 ** (3 * bits * attempt)), self.advice)
            below, above = numeric.around(bits)
            first, second = numeric.solved(below)[1], numeric.solved(above)[1]
            least = _first_doubt(self.guarantee(first, 0), below, above)
            if least and least == _first_doubt(self.guarantee(second, 1), above, below):
                return TableRoot(least, (first, second))
            attempt += 1


def _equalising(lines: dict[int, list[fmpz_mpoly]], replies: Iterable[int]) -> Guarantee:
    pulse()
    one = PLANE.constant(1)
    system = [[quotient(line[j], one, _UNKNOWNS) for line in lines.values()] for j in replies]
    bordered: list[Vector] = [[*[ONE] * len(lines), ZERO], *([*row, ONE] for row in system)]
    solved = solve_linear(bordered, [[ONE], *[[ZERO]] * len(lines)]).numerators[:-1]
    weights = [polynomial_parts(weight, 2)[0] for (weight,) in solved]
    common = reduce(fmpz_mpoly.gcd, weights)
    weights = [weight / common for weight in weights]
    margins = [
        sum((w * entry for w, entry in zip(weights, column, strict=True)), one * 0)
        for column in zip(*lines.values(), strict=True)
    ]
    return Guarantee(dict(zip(lines, weights, strict=True)), margins)


def _first_doubt(guarantee: Guarantee, start: fmpq, end: fmpq) -> Root | None:
    """How far a guarantee holds from `start` towards `end`, for all small enough t."""
    leading = (lowest_order(part, 0) for part in guarantee.conditions())  # its sign for small t
    lines = {str(line): line for line in leading}.values()
    if {sign(line(start)) for line in lines} not in ({1}, {-1}):
        return None
    roots = [root for line in lines for root in roots_between(line, *sorted([start, end]))]
    return min(roots, default=None) if start < end else max(roots, default=None)
