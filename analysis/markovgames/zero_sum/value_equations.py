"""The values of a game with one parameter as the solution of short equations, piece by piece.

This serves where a value's own polynomial is too long to read. No state may be larger than 2 x 2,
unless only one agent has a choice in it, so that every condition for optimal play is linear in the
values. docs/methods/exact-values.md has the argument.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import NamedTuple, TypeAlias

from flint import fmpq

from markovgames.algebra.fields import ONE, ZERO, Number, Vector, sign, total
from markovgames.algebra.implicit_formulas import Unknowns
from markovgames.algebra.pencils import rank_drops
from markovgames.algebra.rational_functions import value_at
from markovgames.algebra.real_roots import Root
from markovgames.algebra.relations import Relation
from markovgames.errors import TooLargeError
from markovgames.games.game import MarkovGame
from markovgames.games.outcomes import Outcome
from markovgames.games.policies import Strategy
from markovgames.mdp.accuracy import Accuracy
from markovgames.zero_sum.exact_values import algebraic_solution
from markovgames.zero_sum.iterated_solution import iterated_solution
from markovgames.zero_sum.pieces import ADVICE, Local, Zeros
from markovgames.zero_sum.stages import Bracket, Stages
from markovgames.zero_sum.value_table import REWARD, UNIT, bordered_tables

# A linear function of the unknowns: their coefficients, and the constant under the key REWARD.
_Form: TypeAlias = Mapping[int, Number]
_Played: TypeAlias = tuple[int, ...]  # one joint action of a state, or all four of a 2 x 2 state
_Sign: TypeAlias = Callable[[_Form], int]
_MIXED = (0, 1, 2, 3)


class _InDoubt(Exception):
    """The bounds on the values are too wide to give a sign."""


class _Stage(NamedTuple):
    """A state's Q-values less its own value, row by row. This matrix game must be worth 0."""

    advantages: list[_Form]
    width: int

    def conditions(self, played: _Played) -> list[_Form]:
        """`played` is optimal if these are at least 0 or, if it is mixed, all have one sign."""
        if played == _MIXED:
            pairs = [(0, 1), (3, 2), (0, 2), (3, 1)]
        else:
            (own,) = played
            row, column = divmod(own, self.width)
            pairs = [(own, other) for other in range(column, len(self.advantages), self.width)]
            pairs += [(row * self.width + other, own) for other in range(self.width)]
        differences = (
            _sum([(ONE, self.advantages[a]), (-ONE, self.advantages[b])]) for a, b in pairs
        )
        return [form for form in differences if form]

    def optimal(self, sign_of: _Sign) -> _Played:
        """A saddle point. A 2 x 2 game without one has fully mixed strategies."""
        for play in range(len(self.advantages)):
            if all(sign_of(form) >= 0 for form in self.conditions((play,))):
                return (play,)
        return _MIXED


def _sum(terms: Iterable[tuple[Number, _Form]]) -> _Form:
    found: dict[int, Number] = {}
    for weight, form in terms:
        for key, coefficient in form.items():
            found[key] = found.get(key, ZERO) + weight * coefficient
    return {key: coefficient for key, coefficient in found.items() if coefficient != 0}


def _sign_within(low: Vector, high: Vector, point: fmpq, form: _Form) -> int:
    """The sign of a form at a point, where the unknowns lie between `low` and `high`."""
    least: Vector = []
    most: Vector = []
    for key, formula in form.items():
        coefficient = value_at(formula, [point])
        ends = [ONE, ONE] if key == REWARD else [low[key], high[key]]
        first, second = ends if coefficient > 0 else reversed(ends)
        least.append(coefficient * first)
        most.append(coefficient * second)
    if (found := sign(total(least))) != sign(total(most)):
        raise _InDoubt
    return found


def _fixed(game: MarkovGame, point: fmpq) -> MarkovGame:
    return game.substitute({game.parameters[0].name: point})


def _exact_unknowns(game: MarkovGame, moving: list[int], point: fmpq) -> Vector:
    proof = algebraic_solution(_fixed(game, point), ADVICE)
    if not proof.potential:
        raise TooLargeError(f"the exact values of this game are too long to compare; {ADVICE}")
    if game.criterion.has_gain:
        return [proof.low[0], *proof.potential[1:]]
    return [proof.potential[state] for state in moving]


def has_linear_conditions(stages: Stages) -> bool:
    return all(min(shape) == 1 or max(shape) == 2 for shape in stages.shapes)


class Letters(NamedTuple):
    """What the unknowns are called: each state's value, the gain, and the relative values."""

    value: str
    gain: str
    relative: str


def unknown_letters(game: MarkovGame) -> Letters:
    """v, g and h, but w for one that the parameter has: v1 is typeset just as v_1 is."""
    name = game.parameters[0].name
    taken = "" if name[1:2].isalpha() else name[0]
    return Letters(*("w" if letter == taken else letter for letter in "vgh"))


class ValueEquations:
    """There is one unknown per state that is not absorbing: its value.

    With average reward, the first unknown is the gain, and the others are values relative to the
    first state.
    """

    def __init__(self, game: MarkovGame, zeros: Zeros) -> None:
        self.game, self.zeros, stages = game, zeros, Stages.of(game)
        states = range(len(game.states))
        self.moving = [state for state in states if not stages.is_absorbing(state)]
        places = {state: place for place, state in enumerate(self.moving)}
        potential: list[_Form] = [
            {places[state]: ONE} if state in places else {REWARD: stages.absorbed_value(state)}
            for state in states
        ]
        self.values, gain = potential, {}
        letters = unknown_letters(game)
        names = [f"{letters.value}_{state + 1}" for state in self.moving]
        if game.criterion.has_gain:
            gain, potential = {0: ONE}, [{}, *potential[1:]]
            self.values = [gain] * len(states)
            names = [letters.gain, *(f"{letters.relative}_{state + 1}" for state in states[1:])]

        def advantage(state: int, outcome: Outcome) -> _Form:
            onward = [(game.criterion.weight * p, potential[to]) for to, p in outcome.to.items()]
            now = [(outcome.reward[0], {REWARD: ONE}), (-ONE, potential[state]), (-ONE, gain)]
            return _sum([*now, *onward])

        self.stages = [
            _Stage([advantage(s, outcome) for outcome in stages.outcomes[s]], stages.shapes[s][1])
            for s in self.moving
        ]
        solved = partial(_exact_unknowns, game, self.moving)
        self.unknowns = Unknowns(game.parameters[0], names, solved)
        self._known: dict[tuple[_Played, ...], Local] = {}

    def near(self, point: fmpq) -> Local:
        if (played := self._played_at(point)) not in self._known:
            self._known[played] = self._local(played)
        return self._known[played]

    def known_near(self, point: fmpq) -> Local | None:
        """The equations that were given for another point, if they hold at this one too."""
        return self._known.get(self._played_at(point)) if self._known else None

    def _played_at(self, point: fmpq) -> tuple[_Played, ...]:
        """Bounds on discounted values give the signs quickly, unless two actions tie."""

        def optimal(low: Vector, high: Vector) -> tuple[_Played, ...]:
            sign_of = partial(_sign_within, low, high, point)
            return tuple(stage.optimal(sign_of) for stage in self.stages)

        if not self.game.criterion.has_gain:
            near = iterated_solution(_fixed(self.game, point), Accuracy.of("1e-30"), None, True)
            low, high = (
                [ends[s] for s in self.moving] for ends in (near.proof.low, near.proof.high)
            )
            with suppress(_InDoubt):
                return optimal(low, high)
        return optimal(self.unknowns.at(point), self.unknowns.at(point))

    def _local(self, played: tuple[_Played, ...]) -> Local:
        """A condition keeps its sign until the table that it borders loses rank."""
        pairs = list(zip(self.stages, played, strict=True))
        conditions = [stage.conditions(own) for stage, own in pairs]
        rows = [[_as_row(stage.advantages[play]) for play in own] for stage, own in pairs]
        shapes = [(2, 2) if own == _MIXED else (1, 1) for own in played]
        borders = [_as_row(form) | {UNIT: ONE} for group in conditions for form in group]
        tables = iter(bordered_tables(shapes, rows, borders))
        cuts: set[Root] = set()
        gaps: set[Root] = set()
        for own, group in zip(played, conditions, strict=True):
            found = [self.zeros.of(rank_drops(next(tables))) for _ in group]
            cuts = cuts.union(*found)
            if own == _MIXED:  # its strategies are 0 / 0 where all four Q-values are equal
                gaps |= set.intersection(*found)
        return Local(self._proof(played), cuts, gaps)

    def _function(self, form: _Form) -> Number:
        times = self.unknowns.times
        return total(times(c, None if key == REWARD else key) for key, c in form.items())

    def _proof(self, played: tuple[_Played, ...]) -> Bracket:
        finished = self.unknowns.formula
        strategies: list[list[Strategy]] = [[{0: ONE}, {0: ONE}] for _ in self.values]
        equations = []
        for state, stage, own in zip(self.moving, self.stages, played, strict=True):
            entries = [self._function(stage.advantages[play]) for play in own]
            if own == _MIXED:
                a, b, c, d = entries
                chances = (d - c) / (a - b - c + d), (d - b) / (a - b - c + d)
                strategies[state] = [{0: finished(p), 1: finished(1 - p)} for p in chances]
                sides = a * d, b * c
            else:
                strategies[state] = [{action: ONE} for action in divmod(own[0], stage.width)]
                value = self._function(self.values[state])
                sides = value, value + entries[0]
            equations.append(Relation(finished(sides[0]), "==", finished(sides[1])))
        values = [finished(self._function(form)) for form in self.values]
        started = None
        if start := self.game.start:
            mean = _sum((chance, self.values[state]) for state, chance in start.items())
            started = start, finished(self._function(mean))
        return Bracket([], strategies, values, values, started, tuple(equations))


def _as_row(form: _Form) -> dict[int, Number]:
    """The equation that sets a form to 0, with its constant on the right."""
    return {key: c if key == REWARD else -c for key, c in form.items()}
