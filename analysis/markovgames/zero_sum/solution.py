"""What `solve` returns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from markovgames.algebra.algebraic_functions import Surd
from markovgames.algebra.algebraic_numbers import AlgebraicNumber
from markovgames.algebra.enclosures import Enclosure
from markovgames.algebra.fields import Number
from markovgames.algebra.numbers import Exact, public, publics, rational
from markovgames.algebra.relations import Relation, public_relations
from markovgames.chains.evaluation import named_values
from markovgames.display import Displayed
from markovgames.errors import (
    InputError,
)
from markovgames.frozen_map import FrozenMap
from markovgames.games.game import MarkovGame
from markovgames.games.policies import (
    Strategies,
    Strategy,
    named_mixture,
    rounded_strategy,
)
from markovgames.zero_sum.stages import Bracket, Stages

if TYPE_CHECKING:
    import sympy

    from markovgames.algebra.array_types import Floats
    from markovgames.zero_sum.value_curves import Curve


class SolutionArrays(NamedTuple):
    """A solution in floats, in the order of the states. The bounds are rounded outwards."""

    values: Floats
    low: Floats
    high: Floats
    strategies: Floats  # [state, agent, action], with 0 where there is no such action


@dataclass(frozen=True, eq=False)
class Solution(Displayed):
    """The first agent's value from each state, with optimal strategies.

    Unless `exact`, the true values lie within the proven `bounds`, which have `places` decimals,
    and `values` are the true ones, correctly rounded. The first agent's strategy then guarantees
    the lower bounds, and the second's the upper ones. With parameters, the formulas hold under
    `conditions`, and `others` covers the rest.

    `strategies` and `q_values` are empty where only the values are proved: in an average-reward
    game that is not irreducible, and where exact strategies have no form that can be written.
    """

    game: MarkovGame = field(repr=False)
    method: str
    places: int | None
    proof: Bracket = field(repr=False)
    relations: tuple[Relation | sympy.Basic, ...] = field(default=(), repr=False)
    others: tuple[Solution, ...] = ()

    @cached_property
    def conditions(self) -> tuple[sympy.Basic, ...]:
        """The `relations` as sympy has them."""
        return tuple(
            public_relations([relation])[0] if isinstance(relation, Relation) else relation
            for relation in self.relations
        )

    @cached_property
    def equations(self) -> tuple[sympy.Basic, ...]:
        """The equations that define unknowns such as v_1(d), if the formulas hold any."""
        return public_relations(self.proof.equations)

    @property
    def exact(self) -> bool:
        return self.places is None

    def _known(self, low: Number, high: Number) -> Number:
        if self.places is None:
            return low
        return Enclosure(rational(low), rational(high)).digits(self.places)[0]

    @cached_property
    def values(self) -> Mapping[str, Exact]:
        return named_values(self.game, list(map(self._known, self.proof.low, self.proof.high)))

    @cached_property
    def bounds(self) -> Mapping[str, tuple[Exact, ...]]:
        if self.places is None:
            return FrozenMap((state, (value, value)) for state, value in self.values.items())
        widened = (value.widened(self.places) for value in self.proof.enclosures())
        ends = (publics([value.low, value.high]) for value in widened)
        return FrozenMap(zip(self.game.states, ends, strict=True))

    @cached_property
    def value(self) -> Exact | None:
        """From the game's start; without one, the value that all states share, if they do."""
        if self.game.start:
            return public(self._known(*self.proof.from_start(self.game.start)))
        first, *others = map(self._known, self.proof.low, self.proof.high)
        return public(first) if all(value == first for value in others) else None

    @cached_property
    def arrays(self) -> SolutionArrays:
        """The same as numpy arrays, for a game without parameters."""
        import numpy as np

        self.game.require_numeric("a solution in arrays")
        values = np.array([float(value) for value in self.values.values()])
        low, high = np.array([list(map(float, ends)) for ends in self.bounds.values()]).T
        strategies = np.zeros((len(self.strategies), len(self.game.agents), self.game.shapes.max()))
        for row, profile in zip(strategies, self.strategies.values(), strict=True):
            for chances, strategy in zip(row, profile, strict=True):
                chances[: len(strategy)] = list(map(float, strategy.values()))
        low, high = np.nextafter(low, -np.inf), np.nextafter(high, np.inf)
        return SolutionArrays(values, low, high, strategies)

    def curves(self) -> list[Curve]:
        """The values along the one free parameter, sampled in floats on each piece.

        They are values per step if the discount depends on the parameter. A range without an end
        is sampled some way past its last piece.

        Returns
        -------
        list of Curve
            In rising order, each with its ends `low` and `high`, its `points`, and in `values`
            one row per state.

        Examples
        --------
        >>> import markovgames as mg
        >>> (curve,) = mg.solve(mg.load("big-match").with_discount("d")).curves()
        >>> curve.low, curve.high, float(curve.values[0, 0])
        (Fraction(0, 1), Fraction(1, 1), 0.5)
        """
        from markovgames.zero_sum.value_curves import Case, value_curves

        cases = [Case(case.relations, case.proof.low) for case in (self, *self.others)]
        return value_curves(self.game, cases)

    def certifiable(self) -> Solution:
        """The solution with bounds that are just those which one step proves in rationals."""
        return self

    def rounded_strategies(self, places: int) -> tuple[Strategies, Exact]:
        """The strategies with `places` decimals, and the most that an agent can lose by its own.

        The loss is a proven bound, against the best reply and from any state.
        """
        game, proof = self.game, self.proof
        if not proof.strategies:
            raise InputError("this solution has values, but no strategies")
        if game.is_team:  # its strategies are pure
            return self.strategies, public(proof.width)
        game.require_numeric("rounding the strategies")
        short = [[rounded_chances(own, places) for own in pair] for pair in proof.strategies]
        guaranteed = Stages.of(game).bracket(proof.potential, short)
        loss = max(proof.high[0] - guaranteed.low[0], guaranteed.high[0] - proof.low[0])
        return named_mixture(game, short), public(loss)

    @cached_property
    def strategies(self) -> Strategies:
        """For each state, one {action: probability} per agent. It serves as a policy elsewhere."""
        if not self.proof.strategies:
            return FrozenMap(())
        return named_mixture(self.game, self.proof.strategies)

    @cached_property
    def relative_values(self) -> Mapping[str, Exact] | None:
        if self.game.criterion.has_gain and self.proof.potential:
            return named_values(self.game, self.proof.potential)
        return None

    def stage_games(self) -> list[list[Number]]:
        """The Q-values of each state, in the library's own numbers."""
        stages, potential = Stages.of(self.game), self.proof.potential
        if not potential:
            return []
        if any(isinstance(value, Surd) for value in potential):
            return stages.formula_matrices(potential)
        return stages.matrices(potential)

    @cached_property
    def q_values(self) -> Mapping[str, Mapping[tuple[str, ...], Exact]]:
        """Reward plus the next (discounted, or relative) value; as accurate as the values."""
        game = self.game
        return FrozenMap(
            (game.states[state], FrozenMap(zip(game.plays(state), publics(entries), strict=True)))
            for state, entries in enumerate(self.stage_games())
        )


def rounded_chances(strategy: Strategy, places: int) -> Strategy:
    near = {
        action: chance.rounded(places + 10) if isinstance(chance, AlgebraicNumber) else chance
        for action, chance in strategy.items()
    }
    return rounded_strategy(near, places)
