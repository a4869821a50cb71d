"""What a policy of a large game earns, and what replies to it earn, within proven bounds."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from flint import fmpq

from markovgames import limits
from markovgames.algebra.array_types import Integers
from markovgames.algebra.enclosures import Enclosure
from markovgames.algebra.numbers import Exact, public, publics
from markovgames.games.array_policies import ArrayMixture, in_arrays
from markovgames.games.game import MarkovGame
from markovgames.games.lazy_results import ByState
from markovgames.games.policies import Mixture
from markovgames.mdp.accuracy import Accuracy
from markovgames.mdp.exact_cost import is_affordable
from markovgames.mdp.float_bounds import Choices, Proof
from markovgames.mdp.optimum_bounds import bounded_optimum
from markovgames.mdp.value_bounds import ValueBounds, shown_bounds

Result = TypeVar("Result")


class TooWideError(Exception):
    """Floating point could not narrow some bounds enough."""

    def __init__(self, width: fmpq) -> None:
        self.width = width


@dataclass
class PolicyBounds:
    """Proofs about one policy. Each is narrow enough for a sum of `shares` of them."""

    game: MarkovGame
    mixture: ArrayMixture
    accuracy: Accuracy
    shares: int = 1
    widest: fmpq = field(default_factory=fmpq)

    def _proof(self, agent: int, free: int | None) -> Proof[Integers]:
        is_alone = free is not None and len(self.game.agents) == 1
        choices = None if is_alone else Choices(*self.mixture.weights(free))
        found = bounded_optimum(self.game, agent, self.accuracy.aim / self.shares, choices)
        self.widest = max(self.widest, found.bounds.width * self.shares)
        if not self.accuracy.accepts(self.widest, self.game.criterion.has_gain):
            raise TooWideError(self.widest)
        return found

    def earned(self) -> list[Proof[Integers]]:
        """Each agent's values under the policy."""
        owners = self.game.payoff_owners
        found = {owner: self._proof(owner, None) for owner in dict.fromkeys(owners)}
        return [found[owner] for owner in owners]

    def best(self, agent: int) -> Proof[Integers]:
        """The most that an agent can get against the others, and its actions."""
        return self._proof(agent, agent)

    @property
    def digits(self) -> Digits:
        """For the proofs made so far."""
        return Digits(self.accuracy.places_for(self.widest))


@dataclass(frozen=True)
class Digits:
    """Turns enclosures into the rounded values and the bounds that users get."""

    places: int

    def value(self, found: Enclosure) -> Exact:
        return public(found.digits(self.places)[0])

    def ends(self, found: Enclosure) -> tuple[Exact, ...]:
        shown = shown_bounds(found, self.places)
        return publics([shown.low, shown.high])


def _entry(show: Callable[[Enclosure], Result], bounds: ValueBounds, state: int) -> Result:
    return show(bounds[state])


def _entries(
    show: Callable[[Enclosure], Result], bounds: Sequence[ValueBounds], state: int
) -> tuple[Result, ...]:
    return tuple(show(of_agent[state]) for of_agent in bounds)


def shown_by_state(
    game: MarkovGame, show: Callable[[Enclosure], Result], bounds: ValueBounds
) -> Mapping[Any, Result]:
    return ByState(game, partial(_entry, show, bounds))


def shown_by_agent(
    game: MarkovGame, show: Callable[[Enclosure], Result], bounds: Sequence[ValueBounds]
) -> Mapping[Any, tuple[Result, ...]]:
    """By state, a tuple with one entry per agent."""
    return ByState(game, partial(_entries, show, bounds))


def by_bounds(
    game: MarkovGame, mixture: Mixture, accuracy: Accuracy, job: Callable[[PolicyBounds], Result]
) -> Result | None:
    """What `job` makes of bounds; None if they prove too little, and exact values will do."""
    if (stored := in_arrays(game, mixture)) is None:
        return None
    width: fmpq | None
    try:
        return job(PolicyBounds(game, stored, accuracy))
    except TooWideError as error:
        width = error.width
    except OverflowError:
        width = None
    if is_affordable(game, limits.FALLBACK_SECONDS, mixture):
        return None
    raise accuracy.refusal(width, game.criterion.has_gain)
