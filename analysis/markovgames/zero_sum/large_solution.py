"""The solution of a game whose exact values would take too long."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import cast

from flint import fmpq

from markovgames import limits
from markovgames.algebra.array_types import Integers
from markovgames.algebra.fields import Vector
from markovgames.algebra.numbers import Exact, public, publics, rational
from markovgames.errors import TooLargeError
from markovgames.games.array_policies import ArrayMixture, PureMixture
from markovgames.games.criteria.selection import is_total
from markovgames.games.game import MarkovGame
from markovgames.games.lazy_results import ByState, LazyStrategies
from markovgames.games.policies import Strategies
from markovgames.mdp.accuracy import Accuracy
from markovgames.mdp.float_bounds import Proof
from markovgames.mdp.optimum_bounds import bounded_optimum
from markovgames.mdp.value_bounds import ValueBounds, shown_bounds
from markovgames.zero_sum.solution import Solution, SolutionArrays
from markovgames.zero_sum.stages import Bracket, Stages


@dataclass(frozen=True, eq=False)
class LargeSolution(Solution):
    """Its mappings make each entry when it is read. `places` may be one more than a value has."""

    places: int
    enclosures: ValueBounds = field(repr=False, kw_only=True)

    @classmethod
    def of(
        cls, game: MarkovGame, found: Proof[ArrayMixture], places: int, newton: bool = True
    ) -> LargeSolution:
        bounds = found.bounds
        potential, low, high = (
            cast("Vector", x) for x in (found.potential, bounds.low, bounds.high)
        )
        name = "policy iteration" if newton else "value iteration"
        if not game.is_team:
            name = "Shapley's iteration with Newton steps" if newton else "Shapley's iteration"
        proof = Bracket(potential, found.play, low, high)
        return cls(game, f"{name} in floating point", places, proof, enclosures=bounds)

    def _value(self, state: int) -> Exact:
        return public(self.enclosures[state].digits(self.places)[0])

    def _bounds(self, state: int) -> tuple[Exact, ...]:
        shown = shown_bounds(self.enclosures[state], self.places)
        return publics([shown.low, shown.high])

    def _relative_value(self, state: int) -> Exact:
        return public(self.proof.potential[state])

    @cached_property
    def values(self) -> Mapping[str, Exact]:
        return ByState(self.game, self._value)

    @cached_property
    def bounds(self) -> Mapping[str, tuple[Exact, ...]]:
        return ByState(self.game, self._bounds)

    @cached_property
    def value(self) -> Exact | None:
        if self.game.start:
            return public(self.enclosures.from_start(self.game.start).digits(self.places)[0])
        first, others = (
            self._value(0),
            range(1, len(self.game.states) if self.enclosures.terms else 0),
        )
        return first if all(self._value(state) == first for state in others) else None

    @cached_property
    def strategies(self) -> Strategies:
        return LazyStrategies(self.game, self.proof.strategies)

    @cached_property
    def relative_values(self) -> Mapping[str, Exact] | None:
        return ByState(self.game, self._relative_value) if self.game.criterion.has_gain else None

    @cached_property
    def arrays(self) -> SolutionArrays:
        strategies = cast("ArrayMixture", self.proof.strategies).padded()
        return SolutionArrays(*self.enclosures.arrays(), strategies)

    def certifiable(self) -> Solution:
        """The same potential and strategies, with the bounds that rationals prove from them."""
        game, proof = self.game, self.proof
        if is_total(game.discounts):
            raise TooLargeError(
                "the bounds on this total reward are proven, but cannot be certified; exact=True "
                "(--exact) gives a solution that can, however long that takes"
            )
        entries, advice = len(game.floats.chances), "the bounds are proven, but cannot be certified"
        limits.require_within(entries, limits.CERTIFIED_ENTRIES, "non-zero probabilities", advice)
        strategies = stage_strategies = list(proof.strategies)
        if game.is_team:
            _, weights, _ = cast("ArrayMixture", proof.strategies).weights(None)
            joints = (weights.indices - game.floats.first[:-1]).tolist()
            stage_strategies = [[{joint: fmpq(1)}, {0: fmpq(1)}] for joint in joints]
        found = Stages.of(game).bracket(list(proof.potential), stage_strategies)
        # Bounds less than 5 / 10**(places + 2) apart fix that many places or one more.
        fixed = len(str((fmpq(1, 21) / (rational(found.width) or 1)).floor())) - 1
        places = min(self.places, fixed) if found.width else None
        return Solution(game, self.method, places, found._replace(strategies=strategies))


def solved_in_floats(
    game: MarkovGame, accuracy: Accuracy, newton: bool = True
) -> LargeSolution | TooLargeError:
    """The solution, or else the error that says why floating point proves too little."""
    found: Proof[ArrayMixture]
    try:
        if game.is_team:
            bounds, potential, joints = _team_optimum(game, accuracy.aim, newton)
            found = Proof(bounds, potential, PureMixture.of_joints(game.shapes, joints))
        else:
            from markovgames.zero_sum.float_proof import bounded_value

            found = Proof(*bounded_value(game, accuracy.aim, newton))
    except OverflowError:
        return accuracy.refusal(None, game.criterion.has_gain)
    if not accuracy.accepts(width := found.bounds.width, game.criterion.has_gain):
        return accuracy.refusal(width, game.criterion.has_gain)
    return LargeSolution.of(game, found, accuracy.places_for(width), newton)


def _team_optimum(game: MarkovGame, aim: fmpq, newton: bool) -> Proof[Integers]:
    if newton:
        return bounded_optimum(game, 0, aim)
    from markovgames.zero_sum.float_proof import optimum_by_plain_steps

    return optimum_by_plain_steps(game, aim)
