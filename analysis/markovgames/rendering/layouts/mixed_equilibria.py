"""Stationary equilibria, with Nash subsets and undecided boxes."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction

from flint import fmpq

from markovgames.algebra.algebraic_numbers import AlgebraicNumber
from markovgames.algebra.enclosures import Enclosure
from markovgames.algebra.fields import ZERO, Number
from markovgames.algebra.numbers import rational
from markovgames.equilibria.mixed.results import Known, MixedEquilibria, MixedRow, enclosure_of
from markovgames.games.policies import Strategy
from markovgames.normal_form.one_state import normal_form_fault
from markovgames.rendering import phrases
from markovgames.rendering.cells import Cell, Decimals, Math, Phrase, joined
from markovgames.rendering.document import (
    Parts,
    Record,
    Style,
    Table,
    require_printable,
    say,
    table_of,
)
from markovgames.rendering.notation import Notation
from markovgames.rendering.short_numbers import rounding_note

_PLACES = 6  # shown of a number that is not exact, or too long to read
_DATA_PLACES = 12  # the same in CSV and JSON
_READABLE = 60  # characters of an exact number in a table for readers


class ShownNumbers:
    """Writes one result's numbers, with no digit that is not proved."""

    def __init__(self, style: Style, for_readers: bool) -> None:
        self.for_readers, self.decimals = for_readers, style.decimals
        self.places = (
            style.decimals
            if style.decimals is not None
            else _PLACES
            if for_readers
            else _DATA_PLACES
        )
        self.shortened = False

    def cell(self, number: Known) -> Cell:
        if isinstance(number, Enclosure):
            return Decimals(*number.digits(self.places))
        if self.for_readers and self.decimals is None and not _is_readable(number):
            self.shortened = True
            return self.cell(enclosure_of(number))
        return number

    def strategies(self, row: MixedRow) -> phrases.ShownStrategies:
        """Data keeps approximate probabilities whole, because their regret is what is proved."""
        game, (mixture, approximation) = row.game, row.located
        is_rounded = approximation and (self.for_readers or self.decimals is not None)
        radius = (approximation and approximation.radius) or ZERO

        def chance(strategy: Strategy, action: int) -> Cell:
            number = strategy.get(action, ZERO)
            if is_rounded and number and len(strategy) > 1:
                return self.cell(Enclosure(rational(number) - radius, rational(number) + radius))
            return self.cell(number)

        return {
            state: [
                {name: chance(x, a) for a, name in enumerate(names)}
                for names, x in zip(actions, strategies, strict=True)
            ]
            for state, actions, strategies in zip(game.states, game.actions, mixture, strict=True)
        }

    def values(self, row: MixedRow) -> dict[str, list[Cell]]:
        by_state = zip(row.game.states, zip(*row.values, strict=True), strict=True)
        return {state: list(map(self.cell, values)) for state, values in by_state}


def _is_readable(number: Number) -> bool:
    if isinstance(number, AlgebraicNumber) and number.degree > 4:
        return False
    text = Notation().cell(number)
    return len(text) <= _READABLE and "CRootOf" not in text


def _bound(number: fmpq | None) -> Cell:
    """Rounded up to one digit, in powers of ten."""
    if not number:
        return number
    power = len(str(number.p)) - len(str(number.q)) + 1
    while number <= 9 * fmpq(10) ** (power - 1):
        power -= 1
    digit = (number / fmpq(10) ** power).ceil()
    return Math(f"{digit}e{power}", f"{digit} \\cdot 10^{{{power}}}")


def _summary(result: MixedEquilibria) -> str:
    game = result.game
    kind = "stationary" if normal_form_fault(game) else "extreme" if result.is_infinite else "Nash"
    if kind == "stationary" and game.criterion.is_markov_perfect:
        kind = "Markov-perfect"
    count = phrases.counted(result.found, f"{kind} equilibrium", f"{kind} equilibria")
    if not result.complete:
        text = f"Incomplete: {count} found, and there may be more."
    elif result.is_infinite:
        text = f"The game has infinitely many equilibria, which are mixtures of {count}."
    else:
        text = f"The game has {count}, pure or mixed, and no other."
    return phrases.titled(game, f"{text} {result.remark}".strip())


def _lists(result: MixedEquilibria, numbers: ShownNumbers) -> Parts:
    game, rows = result.game, result.unpublished()
    caption = _summary(result)
    if len(game.states) > 1 or game.criterion.is_markov_perfect:
        caption += f" {phrases.payoff_sentence(game)}"
    choosers = [
        k for k in range(len(game.agents)) if any(len(names[k]) > 1 for names in game.actions)
    ]
    states = ["state"] if len(game.action_states) > 1 else []
    lines = []
    for number, row in enumerate(rows, 1):
        strategies = numbers.strategies(row)
        first: list[Cell] = [
            number,
            phrases.payoff_cell(game, list(map(numbers.cell, row.payoffs))),
        ]
        for name in phrases.state_names(game) or game.states[:1]:
            played = [phrases.strategy_cell(strategies[name][k]) for k in choosers]
            lines.append([first[0], *[name][: len(states)], *played, first[1]])
            first = [None, None]
    header = ["no.", *states, *[game.agents[k] for k in choosers], phrases.payoff_header(game)]
    yield table_of(header, lines, "r" + "l" * (len(header) - 2), caption)
    if game.criterion.is_markov_perfect and len(game.states) > 1:
        lines = [
            [number, state, *values]
            for number, row in enumerate(rows, 1)
            for state, values in numbers.values(row).items()
        ]
        caption = f"{game.criterion.quantity.capitalize()}s by state."
        yield table_of(["no.", "state", *game.agents], lines, "rl", caption)


def _accuracy(result: MixedEquilibria) -> Parts:
    lines: list[list[Cell]] = [
        [
            number,
            _bound(found.regret),
            "not proved" if found.radius is None else _bound(found.radius),
        ]
        for number, row in enumerate(result.unpublished(), 1)
        if (found := row.located.approximation)
    ]
    if lines:
        caption = (
            "These equilibria are not exact, and their numbers are rounded. Before rounding, no "
            "agent can gain more than the regret, and a true equilibrium lies within the distance."
        )
        yield table_of(["no.", "regret", "distance"], lines, "r", caption)


def _range_cell(ranges: Mapping[str, tuple[Fraction, Fraction]]) -> Cell:
    """The actions that may have a chance. Their ranges are rounded outwards."""
    cells = []
    for action, (low, high) in ranges.items():
        wide = Enclosure(rational(low), rational(high)).widened(3)
        if high:
            cells.append((action, Phrase([Decimals(wide.low, 3), " to ", Decimals(wide.high, 3)])))
    return phrases.chances_cell(cells)


def document(result: MixedEquilibria, style: Style) -> Parts:
    game, numbers = result.game, ShownNumbers(style, for_readers=True)
    require_printable(len(result) * len(game.states), "rows", ", or --count or --limit N")
    yield phrases.method_comment(result.method)
    yield from _lists(result, numbers) if result else [say(_summary(result))]
    if numbers.shortened:
        yield from rounding_note()
    yield from _accuracy(result)
    if result.is_infinite and result.nash_subsets:
        caption = (
            "The maximal Nash subsets. Within one, any mixture of one player's strategies is an "
            "equilibrium with any mixture of the other's."
        )
        subsets: list[list[Cell]] = [
            [n, joined(i + 1 for i in members)] for n, members in enumerate(result.nash_subsets, 1)
        ]
        yield table_of(["subset", "extreme equilibria"], subsets, "rl", caption)
    if result.undecided and (result or not result.found):
        lines: list[list[Cell]] = [
            [number, state, *map(_range_cell, box[state])]
            for number, box in enumerate(result.undecided, 1)
            for state in phrases.state_names(game)
        ]
        caption = "Undecided: any other equilibrium has its probabilities in one of these boxes."
        if result.remark:
            caption = "Undecided: these boxes of probabilities may hold more equilibria."
        yield table_of(
            ["box", "state", *game.agents], lines, "r" + "l" * (len(game.agents) + 1), caption
        )


def _entry(row: MixedRow, numbers: ShownNumbers) -> Record:
    regret, radius, _ = row.located.approximation or (ZERO, ZERO, ())
    entry: Record = {
        "strategies": numbers.strategies(row),
        "payoffs": list(map(numbers.cell, row.payoffs)),
    }
    if row.game.criterion.is_markov_perfect:
        entry["values"] = numbers.values(row)
    return entry | {
        "exact": row.located.approximation is None,
        "regret": str(regret),  # as text, since rounding a bound would void it
        "radius": None if radius is None else str(radius),
    }


def sheet(result: MixedEquilibria, style: Style) -> Table:
    game, numbers = result.game, ShownNumbers(style, for_readers=False)
    if not result:
        return table_of(["count", "complete"], [[result.found, result.complete]])
    choices = [
        (s, k, a)
        for s in game.action_states
        for k, names in enumerate(game.actions[s])
        if len(names) > 1
        for a in names
    ]
    valued = game.states if game.criterion.is_markov_perfect else ()
    header = ["no.", *[f"{game.agents[k]} plays {a} in {game.states[s]}" for s, k, a in choices]]
    header += [
        *phrases.payoff_names(game),
        *[f"value of {a} in {s}" for s in valued for a in game.agents],
    ]
    subsets: list[list[int]] = [[] for _ in result.unpublished()]
    for number, members in enumerate(result.nash_subsets or (), 1):
        for position in members:
            subsets[position].append(number)
    lines: list[list[Cell]] = []
    for position, row in enumerate(result.unpublished()):
        strategies, values = numbers.strategies(row), numbers.values(row)
        regret, radius, _ = row.located.approximation or (ZERO, ZERO, ())
        lines.append(
            [
                position + 1,
                *[strategies[game.states[s]][k][a] for s, k, a in choices],
                *map(numbers.cell, row.payoffs),
                *[value for state in valued for value in values[state]],
                row.located.approximation is None,
                _bound(regret),
                _bound(radius),
                joined(subsets[position], " "),
                result.complete,
            ]
        )
    return table_of([*header, "exact", "regret", "radius", "Nash subsets", "complete"], lines)


def data(result: MixedEquilibria, style: Style) -> Record:
    numbers = ShownNumbers(style, for_readers=False)
    boxes = (
        {
            state: [{a: list(map(str, x)) for a, x in side.items()} for side in box[state]]
            for state in box
        }
        for box in result.undecided
    )
    return {
        "view": result.view,
        "agents": result.game.agents,
        "payoff": phrases.payoff_meaning(result.game),
        "method": result.method,
        "complete": result.complete,
        "count": result.found,
        **({"remark": result.remark} if result.remark else {}),
        "equilibria": (_entry(row, numbers) for row in result.unpublished()),
        "nash_subsets": result.nash_subsets,
        "undecided": boxes,
    }
