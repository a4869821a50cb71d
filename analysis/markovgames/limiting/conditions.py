"""For which parameter values each policy is an equilibrium, by the definition."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import starmap

from flint import fmpz_mpoly

from markovgames.algebra.clauses import (
    Clause,
    cells_outside,
    extent_of_clauses,
    may_hold,
    readable_relations,
)
from markovgames.algebra.inequalities import ALWAYS, Inequalities, Inequality
from markovgames.algebra.leading_terms import approached, coefficients
from markovgames.algebra.near_conditions import nonnegative_clauses
from markovgames.algebra.relations import Relation
from markovgames.algebra.simplification import Extent
from markovgames.execution.progress import track
from markovgames.limiting.block_payoffs import Ratios
from markovgames.limiting.payoff_table import Payoffs
from markovgames.limiting.views import View, split


@dataclass(frozen=True)
class Conditions:
    """The inequalities of every policy that quick tests do not rule out, by its index.

    Near a limit they are only necessary, and `clauses` are exact. `losses` gives the numerators of
    what a policy's deviations lose.
    """

    algebra: Inequalities
    by_policy: dict[int, list[Inequality]]
    losses: Callable[[int], Iterator[fmpz_mpoly]]

    @cached_property
    def clauses(self) -> dict[int, list[Clause]]:
        algebra, parameters = self.algebra, self.algebra.parameters
        if approached(parameters) is None:
            return {index: list(map(Clause, needed)) for index, needed in self.by_policy.items()}
        found = {}
        for index, needed in track(self.by_policy.items(), "Boundaries", len(self.by_policy)):
            if may_hold(algebra, needed):
                margins = (coefficients(loss, parameters) for loss in self.losses(index))
                if (exact := nonnegative_clauses(algebra, margins)) is not None:
                    found[index] = exact
        return found

    @cached_property
    def extents(self) -> dict[int, Extent]:
        """Where each policy's conditions hold, without those proved to hold nowhere."""
        policies = track(self.clauses.items(), "Deciding conditions", len(self.clauses))
        found = ((index, extent_of_clauses(self.algebra, needed)) for index, needed in policies)
        return {index: where for index, where in found if where is not None}

    @cached_property
    def ranked(self) -> list[int]:
        """The generic equilibria, then the knife edges, then the policies that are undecided."""
        return sorted(
            self.extents, key=lambda i: (True, False, None).index(self.extents[i].generic)
        )

    def relations(self, index: int, wanted: Sequence[int]) -> tuple[Relation, ...]:
        """One policy's conditions for readers, solved for a parameter in `wanted` if possible."""
        generic = self.extents[index].generic
        return readable_relations(self.algebra, self.clauses[index], generic, wanted)

    def always_hold(self, index: int) -> bool:
        return next(cells_outside(self.algebra, [], self.clauses[index]), None) is None


def equilibrium_conditions(
    payoffs: Payoffs, view: View, columns: list[Ratios], assumed: Sequence[Relation]
) -> Conditions:
    """`columns` is the whole table. Its denominators are positive, so numerators give the signs."""
    algebra = Inequalities(payoffs.game.parameters, assumed)
    lines = [(payoffs.column_of[p.agent], *split(view.grid, p)[1:]) for p in view.players]
    known: dict[tuple[int, int, int], Inequality] = {}

    def loss(column: int, index: int, other: int) -> fmpz_mpoly:
        tops, bottoms = columns[column]
        numerator: fmpz_mpoly = tops[index] * bottoms[other] - tops[other] * bottoms[index]
        return numerator

    def no_gain(column: int, index: int, other: int) -> Inequality:
        reverse = known.pop((column, other, index), ALWAYS)
        if reverse != ALWAYS and (not reverse.factors or any(t == 1 for _, t in reverse.factors)):
            return reverse._replace(direction=-reverse.direction)
        found = algebra.nonnegative(loss(column, index, other))
        if other > index:
            known[column, index, other] = found
        return found

    def deviations(index: int) -> Iterator[tuple[int, int, int]]:
        """Changes on one axis come first: they rule out the most, and read the most simply."""
        grid = view.grid
        others = [
            (column, index + (step - index // after % count) * after)
            for column, count, after in lines
            for step in range(count)
        ]
        near = {
            index + (step - index // stride % len(actions)) * stride
            for actions, stride in zip(grid.ranges, grid.strides, strict=True)
            for step in range(len(actions))
        }
        others.sort(key=lambda pair: pair[1] not in near)
        return ((column, index, other) for column, other in others if other != index)

    by_policy = {}
    for index in track(range(view.grid.size), "Conditions", view.grid.size):
        if (needed := algebra.conjunction(starmap(no_gain, deviations(index)))) is not None:
            by_policy[index] = needed
    return Conditions(algebra, by_policy, lambda index: starmap(loss, deviations(index)))
