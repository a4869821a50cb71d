"""The value of a zero-sum Markov game, or the optimum of an MDP or team game."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from flint import fmpq

from markovgames.chains.ergodicity import reducible_witness
from markovgames.chains.evaluation import Vector, named_values
from markovgames.chains.policy_iteration import optimum
from markovgames.minimax.bracketing import bracketed
from markovgames.minimax.simplex import Optimal, solve_exact
from markovgames.minimax.zero_sum import Bracket, Stages, competition_fault
from markovgames.model.display import Displayed
from markovgames.model.errors import InputError, listed, located, require_choice
from markovgames.model.game import MarkovGame, Outcome
from markovgames.model.numbers import (
    ZERO,
    Exact,
    Number,
    fraction,
    public,
    publics,
    rational,
    total,
)
from markovgames.model.policies import FrozenMap, Mixture, Strategies, as_mixture, named_mixture

if TYPE_CHECKING:
    import sympy

METHODS = ("auto", "value-iteration")


@dataclass(frozen=True, eq=False)
class Solution(Displayed):
    """The first agent's value from each state, with optimal strategies.

    Unless `exact`, the true values lie within the proven `bounds`, which have `places` decimals;
    the first agent's strategy guarantees the lower ones, and the second's the upper ones. For a
    parametric matrix game the formulas hold under `conditions`, and `others` covers the rest.
    """

    game: MarkovGame = field(repr=False)
    method: str
    places: int | None
    proof: Bracket = field(repr=False)
    conditions: tuple[sympy.Basic, ...] = ()
    others: tuple[Solution, ...] = ()

    @property
    def exact(self) -> bool:
        return self.places is None

    @cached_property
    def _bounds(self) -> list[tuple[Number, Number]]:
        pairs = list(zip(self.proof.low, self.proof.high, strict=True))
        if self.places is None:
            return pairs
        unit = 10**self.places
        return [
            (fmpq(rational(a * unit).floor(), unit), fmpq(rational(b * unit).ceil(), unit))
            for a, b in pairs
        ]

    @cached_property
    def _values(self) -> Vector:
        if self.places is None:
            return self.proof.low
        unit = 10**self.places
        return [fmpq(round(fraction((low + high) * unit / 2)), unit) for low, high in self._bounds]

    @cached_property
    def values(self) -> Mapping[str, Exact]:
        return named_values(self.game, self._values)

    @cached_property
    def bounds(self) -> Mapping[str, tuple[Exact, ...]]:
        return FrozenMap(zip(self.game.states, map(publics, self._bounds), strict=True))

    @property
    def value(self) -> Exact | None:
        """From the game's start; without one, the value that all states share, if they do."""
        if self.game.start:
            return public(Outcome(self.game.start, ()).expected(self._values))
        return public(self._values[0]) if all(v == self._values[0] for v in self._values) else None

    @cached_property
    def strategies(self) -> Strategies:
        """For each state, one {action: probability} an agent. It serves as a policy elsewhere."""
        return named_mixture(self.game, self.proof.strategies)

    @cached_property
    def relative_values(self) -> Mapping[str, Exact] | None:
        return None if self.game.discounts else named_values(self.game, self.proof.potential)

    @cached_property
    def q_values(self) -> Mapping[str, Mapping[tuple[str, ...], Exact]]:
        """Reward plus the next (discounted, or relative) value; as accurate as the values."""
        game = self.game
        return FrozenMap(
            (game.states[state], dict(zip(game.plays(state), publics(entries), strict=True)))
            for state, entries in enumerate(Stages.of(game).matrices(self.proof.potential))
        )


def solve(game: MarkovGame, *, tolerance: Any = "1e-9", method: str = "auto") -> Solution:
    """Solve an MDP, a team game, or a zero-sum or constant-sum game of two agents.

    The result is exact where that can be found and verified, and otherwise has proven bounds no
    wider than `tolerance`. The method "value-iteration" takes only plain steps, as in Littman.

    >>> import markovgames as mg
    >>> solve(mg.load("taxicab")).value
    Fraction(1588, 119)
    """
    require_choice("method", method, METHODS)
    with located("tolerance"):
        if (width := rational(tolerance)) <= 0:
            raise InputError(f"it must be positive, not {tolerance}")
    if not game.is_team and (fault := competition_fault(game)):
        raise InputError(
            f"solve needs a zero-sum, constant-sum or team game, but {fault}; "
            "for a general-sum game, use `equilibria`"
        )
    first = game.outcomes[0][0].to
    repeated = len(game.states) == 1 and all(o.to == first for o in game.distinct_outcomes)
    if repeated and method == "auto" and (game.parameters or not game.is_team):
        return _repeated(game)
    game.require_numeric("solving a game with several states, or by iteration,")
    if game.is_team and method == "auto":
        actions, values, biases, _ = optimum(game.outcomes, 0, game.discount_of(0))
        proof = Bracket(biases or values, as_mixture(game, actions), values, values)
        return Solution(game, "policy iteration", None, proof)
    return _iterated(game, width, method == "auto")


def _by_agent(game: MarkovGame, strategies: Mixture) -> Mixture:
    """A team's stage strategies are over joint actions, and pure."""
    return as_mixture(game, [min(x) for x, _ in strategies]) if game.is_team else strategies


def _repeated(game: MarkovGame) -> Solution:
    """One state that the actions cannot change: a matrix game."""
    stages, (outcomes,) = Stages.of(game), game.outcomes
    entries, width = [outcome.reward[0] for outcome in outcomes], stages.shapes[0][1]

    def solution(found: Optimal, conditions: tuple[sympy.Basic, ...] = ()) -> Solution:
        value = found.value / (1 - (stages.discount or ZERO) * total(outcomes[0].to.values()))
        potential = value if game.discounts else ZERO
        proof = Bracket([potential], _by_agent(game, [found[1:]]), [value], [value])
        return Solution(game, "linear programming", None, proof, conditions)

    if not game.parameters:
        return solution(solve_exact(entries, width))
    from markovgames.minimax.symbolic import symbolic_cases

    main, *others = (solution(*case) for case in symbolic_cases(entries, width, game.parameters))
    return replace(main, others=tuple(others))


def _iterated(game: MarkovGame, tolerance: fmpq, newton: bool) -> Solution:
    if game.discounts is None and (witness := reducible_witness(game)):
        raise InputError(
            f"under the policy {witness.policy}, play never leaves {{{listed(witness.states)}}}. "
            "Where a game is not irreducible, its average-reward value may depend on the start and "
            "may need strategies with memory; give it a discount, as in --discount 0.99"
        )
    proof = bracketed(Stages.of(game), tolerance / 2, newton)
    places = len(str((4 / tolerance).ceil())) if proof.width else None
    name = "value iteration" if game.is_team else "Shapley's iteration"
    proof = proof._replace(strategies=_by_agent(game, proof.strategies))
    return Solution(game, name + " with Newton steps" * newton, places, proof)
