"""One chain in floating point, with bounds on how far that is from the exact chain."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from markovgames.algebra.array_types import Integers
from markovgames.algebra.fields import Number, is_rational
from markovgames.errors import InputError
from markovgames.games.float_form import FloatForm
from markovgames.games.game import MarkovGame
from markovgames.games.outcomes import Outcome
from markovgames.games.policies import Mixture, PolicyLike, mixed_steps, parse_mixture

if TYPE_CHECKING:
    from scipy.sparse import csr_array

LEAST_FLOAT = 2.0**-1074


@dataclass(frozen=True, eq=False)
class FloatChain:
    """`chances` stores an entry just where the exact chain has one.

    An exact probability is within `error` * p of the stored p, or within `LEAST_FLOAT`.
    """

    chances: csr_array[np.float64]
    error: float

    @classmethod
    def of(cls, form: FloatForm) -> FloatChain:
        """The chain of a game in which nobody chooses."""
        from scipy.sparse import csr_array

        shape = len(form.starts) - 1, form.size
        pattern = form.targets.astype(np.int32, copy=False), form.starts.astype(np.int32)
        chances = csr_array((form.chances, *pattern), shape)
        if shape[0] < form.size:  # the states share outcomes
            chances = chances[form.which]
        return cls(chances if chances.has_sorted_indices else chances.sorted_indices(), form.error)

    @property
    def size(self) -> int:
        return self.chances.shape[0]

    @cached_property
    def sources(self) -> Integers:
        """The row of each stored entry."""
        return np.repeat(np.arange(self.size), np.diff(self.chances.indptr))

    @cached_property
    def recurrent_classes(self) -> list[Integers]:
        """The members of each, in order of their first states."""
        from scipy.sparse.csgraph import connected_components

        count, labels = connected_components(self.chances, connection="strong")
        if count == 1:
            return [np.arange(self.size)]
        left = labels[self.sources]
        recurrent = np.flatnonzero(~np.isin(labels, left[left != labels[self.chances.indices]]))
        grouped = recurrent[np.argsort(labels[recurrent], kind="stable")]
        classes = np.split(grouped, np.flatnonzero(np.diff(labels[grouped])) + 1)
        return sorted(classes, key=lambda members: members[0])

    def within(self, members: Integers) -> FloatChain:
        """The chain on one recurrent class."""
        if len(members) == self.size:
            return self
        return FloatChain(self.chances[members][:, members], self.error)


class PolicyChain:
    """The chain of a game under a mixed policy, or under none if nobody chooses.

    Its floats, and its exact rows, are made only when they are needed.
    """

    def __init__(self, game: MarkovGame, mixture: Mixture | None) -> None:
        self.game, self.mixture = game, mixture

    @classmethod
    def of(cls, game: MarkovGame, policy: PolicyLike | None) -> PolicyChain:
        if policy is None and max(game.choice_counts) == 1:
            return cls(game, None)
        return cls(game, parse_mixture(game, {} if policy is None else policy))

    def require_rational(self, job: str) -> None:
        self.game.require_numeric(job)
        if not self.is_rational:
            raise InputError(f"{job} needs a policy whose probabilities are rational")

    @property
    def size(self) -> int:
        return len(self.game.states)

    @property
    def states(self) -> Sequence[str]:
        return self.game.states

    @cached_property
    def is_rational(self) -> bool:
        chances = (p for row in self.mixture or () for mix in row for p in mix.values())
        return not self.game.parameters and all(map(is_rational, chances))

    @cached_property
    def steps(self) -> list[Outcome]:
        if self.mixture is None:
            return [row[0] for row in self.game.outcomes]
        return mixed_steps(self.game, self.mixture)

    def row(self, state: int) -> Mapping[int, Number]:
        if self.mixture is None:
            return self.game.outcomes[state][0].to
        return self.steps[state].to

    @cached_property
    def rows(self) -> tuple[Mapping[int, Number], ...]:
        return tuple(step.to for step in self.steps)

    @cached_property
    def floats(self) -> FloatChain:
        return FloatChain.of(self.game.floats) if self.mixture is None else self.rounded_rows()

    def rounded_rows(self) -> FloatChain:
        """The nearest floats to the exact rows. Those of a game from arrays may be further off."""
        return FloatChain.of(FloatForm([[step] for step in self.steps]))
