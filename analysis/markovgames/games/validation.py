"""Validation. Every game, whatever its source, is built here; everything later trusts it."""

from __future__ import annotations

import math
import sys
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from importlib import import_module
from itertools import islice, product
from typing import Any, NamedTuple, TypeAlias, TypedDict

from flint import fmpq

from markovgames import limits
from markovgames.algebra.fields import ZERO, Number, dot
from markovgames.algebra.numbers import exact, fraction, rational
from markovgames.algebra.parameters import Parameter, Parameters
from markovgames.errors import (
    InputError,
    MarkovGamesError,
    listed,
    located,
    quoted,
    relocated,
    unknown,
)
from markovgames.frozen_map import FrozenMap
from markovgames.games.constraints import Constraints, read_constraints
from markovgames.games.criteria.selection import criteria_for
from markovgames.games.new_parameters import with_new_symbols
from markovgames.games.outcomes import IDLE, Outcome, play_text
from markovgames.games.probabilities import RowChecker, require_nonnegative
from markovgames.lazy_sequences import positions_in

Ranges: TypeAlias = Mapping[Any, object] | Parameters | None


class Move(NamedTuple):
    """An outcome as a user gave it. Joint actions that share one `Move` share the work on it."""

    to: Mapping[int, object]
    reward: Sequence[object] | Mapping[int, Sequence[object]]
    end: object = None  # the stated chance that the game ends
    origin: str = ""  # such as "line 7"
    repeats: Sequence[tuple[int, object]] = ()  # more probability for states that are in `to`


class Draft(NamedTuple):
    """A state as a user gave it: one move for each joint action, the last agent's fastest."""

    name: str
    actions: Sequence[Sequence[str]]
    moves: Sequence[Move]


class GameDraft(NamedTuple):
    """A game as a user gave it. `parameters` are ranges by name, unless they are already known."""

    agents: Sequence[str]
    states: Sequence[Draft]
    parameters: Ranges = None


class Settings(TypedDict, total=False):
    """What completes a draft.

    `normalize` rescales any probability row to sum to 1. With `shortfall`, what a row of a
    discounted game lacks is the chance that the game ends, however little. None means the same,
    but rescales a gap up to 1e-9 and refuses one so small that it could as well be rounding.
    Each undeclared symbol in the values `declaring` becomes a parameter that ranges over (0, 1).
    """

    discount: object
    initial: object
    title: str
    expect: Mapping[str, object] | None
    notes: Sequence[str]
    normalize: bool
    shortfall: bool | None
    constraints: Constraints
    declaring: Sequence[object]


def validated(draft: GameDraft, settings: Settings) -> tuple[Any, ...]:
    """The fields of a `MarkovGame`."""
    agents = distinct_names("agent", draft.agents, limits.AGENTS)
    states = distinct_names("state", [state.name for state in draft.states], limits.STATES)
    converter = Converter(agents, states, draft.parameters, settings, draft.states)
    actions, outcomes = zip(*map(converter.state, draft.states), strict=True)
    return converter.fields(actions, outcomes, settings)


def distinct_names(kind: str, names: Iterable[object], limit: int) -> tuple[str, ...]:
    texts = tuple(map(str, names))
    limits.require_within(len(texts), limit, f"{kind}s")
    if not texts:
        raise InputError(f"there must be at least one {kind}")
    if len(set(texts)) < len(texts):
        raise InputError(f"the {kind} name {Counter(texts).most_common(1)[0][0]!r} is used twice")
    if not all(texts) or not "".join(texts).isprintable():
        for text in texts:
            if not text or any(
                c < " " or "\x7f" <= c < "\xa0" or "\ud800" <= c <= "\udfff" for c in text
            ):
                raise InputError(f"the {kind} name {quoted(text)} is empty or has a control code")
    return texts


def require_size(shapes: Iterable[Sequence[int]]) -> None:
    """Refuse action counts, one tuple per state, that imply too large a game."""
    count = sum(map(math.prod, shapes))
    limits.require_within(count, limits.JOINT_ACTIONS, "joint actions over all states")


def _initial_weights(initial: Any, states: Sequence[str]) -> Mapping[object, object] | None:
    """The probability of each starting state, from a state, a mapping, a Series or a vector."""
    if initial is None:
        return None
    if hasattr(initial, "items"):
        weights = dict(initial.items())
        if len(weights) < len(initial):
            raise InputError("initial: a state is there twice")
        return weights
    if not isinstance(initial, list) and not getattr(initial, "ndim", 0):
        return {initial: 1}
    if len(initial) != len(states):
        raise InputError(f"initial: give a state, or one probability for each of {listed(states)}")
    return dict(zip(states, initial, strict=True))


def _given(drafts: Sequence[Draft], discount: object, initial: object) -> Iterator[object]:
    """Every value that could hold a sympy symbol."""
    yield from discount if isinstance(discount, list | tuple) else [discount]
    yield from initial.values() if isinstance(initial, Mapping) else []
    for draft in drafts:
        for to, reward, _, _, repeats in draft.moves:
            yield from to.values()
            for _, chance in repeats:
                yield chance
            for rewards in reward.values() if isinstance(reward, Mapping) else [reward]:
                yield from rewards


def declared_parameters(ranges: Ranges, given: Iterable[Any]) -> Parameters:
    """Declared parameters first, then any other sympy symbols, by name."""
    if isinstance(ranges, tuple):
        return ranges
    ranges = ranges or {}
    symbols = {str(key): key for key in ranges if not isinstance(key, str)}
    if "sympy" in sys.modules:
        expression = import_module("sympy").Basic  # which waits, if another thread is loading it
        for value in given:
            if isinstance(value, expression):
                symbols.update((str(symbol), symbol) for symbol in value.free_symbols)
    found = []
    for key, ends in ranges.items():
        name = str(key)
        with located(f"parameter {quoted(name)}"):
            if not name.isidentifier():
                raise InputError("a name holds letters, digits and _, and starts with no digit")
            if not isinstance(ends, list | tuple) or len(ends) != 2:
                raise InputError("give its range as (low, high), with None for no end")
            low, high = (None if end is None else fraction(rational(end)) for end in ends)
            if low is not None and high is not None and low >= high:
                raise InputError(f"the range from {low} to {high} is empty")
        found.append(Parameter(name, low, high, symbol=symbols.pop(name, None)))
    for name, symbol in sorted(symbols.items()):
        low = Fraction(0) if symbol.is_positive else None
        high = Fraction(0) if symbol.is_negative else None
        found.append(Parameter(name, low, high, declared=False, symbol=symbol))
    limits.require_within(len(found), limits.PARAMETERS, "parameters")
    return tuple(found)


class Converter:
    """Reads the parts of one game. The sympy symbols in `drafts` become parameters."""

    def __init__(
        self,
        agents: tuple[str, ...],
        states: Sequence[str],
        ranges: Ranges,
        settings: Settings,
        drafts: Sequence[Draft] = (),
    ) -> None:
        self.agents, self.states = agents, states
        self.initial = _initial_weights(settings.get("initial"), self.states)
        discount = settings.get("discount")
        declaring = settings.get("declaring", ())
        given = _given(drafts, None if declaring else discount, self.initial)
        self.parameters = with_new_symbols(declared_parameters(ranges, given), declaring)
        self.constraints = read_constraints(settings.get("constraints"), self.parameters)
        self.parsed: dict[object, Number] = {}
        self.made: dict[int, Outcome] = {}  # by the identity of the move
        self.plain_rows: dict[int, dict[int, Number]] = {}  # by the identity of a move's `to`
        self.names: dict[tuple[str, ...], tuple[str, ...]] = {}
        with located("discount"):
            self.discounts = None if discount is None else self.discount(discount)
        self.allows_ending = criteria_for(self.discounts, 1)[0].allows_ending
        shortfall = self.allows_ending and settings.get("shortfall", False)
        normalize = settings.get("normalize", False)
        self.rows = RowChecker(self.states, normalize, shortfall, self.constraints)

    def fields(
        self,
        actions: Sequence[Sequence[Sequence[str]]],
        outcomes: Sequence[Sequence[Outcome]],
        settings: Settings,
    ) -> tuple[Any, ...]:
        """The fields of a `MarkovGame`, once all states are read."""
        with located("initial"):
            start = self.start()
        return (
            self.agents,
            self.states,
            actions,
            outcomes,
            self.discounts,
            start,
            self.parameters,
            settings.get("title", ""),
            FrozenMap(settings.get("expect") or {}),
            tuple(dict.fromkeys([*settings.get("notes", ()), *self.rows.notes()])),
            self.constraints,
        )

    def number(self, value: object) -> Number:
        if type(value) is fmpq:
            return value
        if type(value) not in (str, float):
            return exact(value, self.parameters)
        if value not in self.parsed:
            self.parsed[value] = exact(value, self.parameters)
        return self.parsed[value]

    def discount(self, given: Any) -> tuple[Number, ...]:
        several = isinstance(given, list | tuple) or getattr(given, "ndim", 0) > 0
        discounts = self.one_per_agent(given if several else [given] * len(self.agents), "discount")
        for discount in discounts:
            if (discount == 1) != (discounts[0] == 1):
                raise InputError("1 asks for total reward, so give it to all agents or to none")
            for bound in discount, 1 - discount:
                require_nonnegative(bound, f"{discount} is outside [0, 1]", self.constraints)
        return discounts

    def start(self) -> dict[int, Number] | None:
        if self.initial is None:
            return None
        position, row = positions_in(self.states), {}
        for name, weight in self.initial.items():
            if (index := position(str(name))) is None:
                raise unknown("state", name, self.states)
            row[index] = weight
        return self.rows.read(row, self.number, ZERO)

    def state(self, draft: Draft) -> tuple[tuple[tuple[str, ...], ...], tuple[Outcome, ...]]:
        made, joint = self.made, None
        try:
            if len(draft.actions) != len(self.agents):
                raise InputError(f"give one list of actions for each of {listed(self.agents)}")
            actions = tuple(map(self.action_names, draft.actions))
            for joint, move in enumerate(draft.moves):  # noqa: B007
                if id(move) not in made:
                    made[id(move)] = self.outcome(move)
        except MarkovGamesError as error:
            place = f"state {draft.name!r}"
            if joint is not None:
                if len(draft.moves) > 1:
                    play = next(islice(product(*actions), joint, None))
                    place += f", joint action {play_text(play)}"
                place += f" ({move.origin})" if move.origin else ""
            raise relocated(error, place) from None
        return actions, tuple([made[id(move)] for move in draft.moves])

    def action_names(self, given: Sequence[str]) -> tuple[str, ...]:
        key = tuple(given)
        if key not in self.names:
            self.names[key] = distinct_names("action", key or [IDLE], limits.JOINT_ACTIONS)
            if "*" in key:
                raise InputError("'*' matches any action, so it cannot be the name of one")
        return self.names[key]

    def outcome(self, move: Move) -> Outcome:
        end = None if move.end is None else self.number(move.end)
        if end and not self.allows_ending:
            raise InputError("only a discounted game can end; this one has no discount")
        is_plain = end is None and not move.repeats
        if not is_plain or (to := self.plain_rows.get(id(move.to))) is None:
            to = self.rows.read(move.to, self.number, end, move.repeats)
            if is_plain and not self.rows.counts:  # a row that gets a note is counted each time
                self.plain_rows[id(move.to)] = to
        if not isinstance(move.reward, dict):
            return Outcome(to, self.one_per_agent(move.reward, "reward"))
        given = {state: self.one_per_agent(row, "reward") for state, row in move.reward.items()}
        arrivals = {state: given.get(state, (ZERO,) * len(self.agents)) for state in to}
        rows = list(arrivals.values())
        mean = tuple(dot(to.values(), [r[k] for r in rows]) for k in range(len(self.agents)))
        return Outcome(to, mean, None if all(row == mean for row in rows) else arrivals)

    def one_per_agent(self, values: Collection[object], what: str) -> tuple[Number, ...]:
        if len(values) != len(self.agents):
            raise InputError(
                f"give one {what} for each of {listed(self.agents)}; found {len(values)}"
            )
        return tuple(map(self.number, values))
