"""A zero-sum game as one matrix game per state, and the bounds that one step proves."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from markovgames.algebra.algebraic_functions import lifted, lowered
from markovgames.algebra.enclosures import Enclosure
from markovgames.algebra.fields import Number, Vector, total
from markovgames.algebra.numbers import rational
from markovgames.algebra.relations import Relation
from markovgames.games.criteria.criterion import Criterion
from markovgames.games.game import MarkovGame
from markovgames.games.outcomes import Outcome
from markovgames.games.policies import Mixture, Strategy


class Bracket(NamedTuple):
    """Strategies, and the bounds on the value that one step from `potential` proves for them.

    Values that were proved from the table of pure policies may have no potential or strategies.
    They need not be of a kind that can be added, so `started` has a start with its own value.
    Formulas in a parameter may hold unknowns, which the `equations` define.
    """

    potential: Vector
    strategies: Mixture
    low: Vector
    high: Vector
    started: tuple[Mapping[int, Number], Number] | None = None
    equations: tuple[Relation, ...] = ()

    @property
    def width(self) -> Number:
        return self.high[0] - self.low[0]

    def enclosures(self) -> list[Enclosure]:
        """The value of each state of a numeric game."""
        return list(map(Enclosure, map(rational, self.low), map(rational, self.high)))

    def from_start(self, start: Mapping[int, Number]) -> tuple[Number, Number]:
        """The bounds on the value from a distribution over states."""
        if self.started and start == self.started[0]:
            return self.started[1], self.started[1]
        ends = {(self.low[state], self.high[state]) for state in start}
        if len(ends) == 1:
            return ends.pop()
        return Outcome(start, ()).expected(self.low), Outcome(start, ()).expected(self.high)


@dataclass(frozen=True)
class Stages:
    """A game as one matrix a state, for the first agent. A team has rows and a single column."""

    outcomes: Sequence[Sequence[Outcome]]
    shapes: Sequence[tuple[int, ...]]
    criterion: Criterion
    game: MarkovGame | None = None

    @classmethod
    def of(cls, game: MarkovGame) -> Stages:
        states = range(len(game.states))
        shapes = [(len(game.outcomes[s]), 1) if game.is_team else game.shape(s) for s in states]
        return cls(game.outcomes, shapes, game.criterion, game)

    def is_absorbing(self, state: int) -> bool:
        first, *others = self.outcomes[state]
        return not others and first.to.keys() <= {state}

    def absorbed_value(self, state: int) -> Number:
        (outcome,) = self.outcomes[state]
        alone = outcome._replace(to={0: outcome.to[state]} if outcome.to else {})
        return self.criterion.evaluate([alone], [0])[0].values[0]

    def matrices(self, potential: Vector) -> list[list[Number]]:
        """Q(s, a, o) = R(s, a, o) + discount * the mean potential of the next state, flattened."""
        onward = [self.criterion.weight * v for v in potential]
        distinct = {id(outcome): outcome for row in self.outcomes for outcome in row}
        worth = {key: o.reward[0] + o.expected(onward) for key, o in distinct.items()}
        return [list(map(worth.__getitem__, map(id, row))) for row in self.outcomes]

    def formula_matrices(self, potential: Vector) -> list[list[Number]]:
        """The same for a potential that may hold the square root of a formula."""
        onward = [lifted(self.criterion.weight) * lifted(v) for v in potential]

        def worth(outcome: Outcome) -> Number:
            later = total(lifted(chance) * onward[state] for state, chance in outcome.to.items())
            return lowered(lifted(outcome.reward[0]) + later)

        return [list(map(worth, row)) for row in self.outcomes]

    def bracket(self, potential: Vector, strategies: Mixture) -> Bracket:
        """Exact, whatever the potential and strategies are. docs/methods.md has the argument."""
        below, above = [], []
        for q, (_, width), (x, y), own in zip(
            self.matrices(potential), self.shapes, strategies, potential, strict=True
        ):
            below.append(min(_mixed([q[i * width : (i + 1) * width] for i in x], x)) - own)
            above.append(max(_mixed([q[j::width] for j in y], y)) - own)
        bounds = self.criterion.value_bounds(potential, min(below), max(above))
        return Bracket(potential, strategies, *bounds)


def _mixed(lines: list[list[Number]], strategy: Strategy) -> list[Number]:
    if len(lines) == 1:
        return lines[0]
    scaled = [
        [chance * entry for entry in line]
        for chance, line in zip(strategy.values(), lines, strict=True)
    ]
    return list(map(total, zip(*scaled, strict=True)))
