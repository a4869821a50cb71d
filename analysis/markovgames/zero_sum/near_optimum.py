"""The optimum of an MDP or team game near an end of a parameter's range."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import count
from typing import NamedTuple

from markovgames import limits
from markovgames.algebra.clauses import (
    Cell,
    Clause,
    cells_inside,
    cells_outside,
    extent_of_clauses,
    readable_relations,
)
from markovgames.algebra.fields import Vector
from markovgames.algebra.inequalities import Inequalities, Inequality
from markovgames.algebra.near_conditions import Series, nonnegative_clauses, series_of
from markovgames.algebra.relations import Relation
from markovgames.algebra.sign_conditions import Values
from markovgames.errors import InputError, TooLargeError
from markovgames.execution.progress import track
from markovgames.games.assumptions import discount_parameters, domain
from markovgames.games.game import MarkovGame
from markovgames.games.near_limits import limit_values
from markovgames.games.policies import as_mixture, pure_steps
from markovgames.mdp.policy_iteration import optimum
from markovgames.zero_sum.solution import Solution
from markovgames.zero_sum.stages import Bracket

_ADVICE = "give some parameters values with --set"


class _Case(NamedTuple):
    """A policy solves the optimality equations where its `clauses` hold; nowhere if None.

    `margins` has what each other action loses, by state and action.
    """

    actions: tuple[int, ...]
    values: Vector
    margins: dict[tuple[int, int], Series]
    clauses: list[Clause] | None


def optimum_near_limit(game: MarkovGame) -> Solution:
    """The policy that is optimal near the limit: one per case, if other parameters are free."""
    if not game.is_team:
        raise InputError(
            f"solve takes only an MDP or team game {game.approach}; leave out --near for the value "
            "as a formula, or use --discount none for the limit of the values per step"
        )
    if not game.free_parameters:
        # The term of lowest order puts formulas in order, so policy iteration runs as it is.
        actions, values, _, _ = optimum(game.outcomes, 0, game.criterion)
        return _solution(game, actions, values, ())
    what = "states in an MDP with free parameters"
    limits.require_within(len(game.states), limits.MDP_STATES, what, _ADVICE)
    first, *others = _Cover(game).solutions()
    return replace(first, others=tuple(others))


def _solution(
    game: MarkovGame, actions: Sequence[int], values: Vector, relations: tuple[Relation, ...]
) -> Solution:
    shown = limit_values(game, 0, values)
    proof = Bracket([], as_mixture(game, actions), shown, shown)
    return Solution(game, "policy iteration", None, proof, relations)


class _Cover:
    """Finds a policy that is optimal somewhere in what is left of the domain, until nothing is."""

    def __init__(self, game: MarkovGame) -> None:
        self.game = game
        self.algebra = Inequalities(game.parameters, domain(game))
        self.case = cache(self._evaluated)

    def _evaluated(self, actions: tuple[int, ...]) -> _Case:
        game, algebra, criterion = self.game, self.algebra, self.game.criterion
        steps = pure_steps(game, actions)
        ((values, potential),) = criterion.evaluate(steps, [0])
        margins: dict[tuple[int, int], Series] = {}
        for state, (step, options) in enumerate(zip(steps, game.outcomes, strict=True)):
            held, *worths = (
                outcome.reward[0] + criterion.weight * outcome.expected(potential)
                for outcome in (step, *options)
            )
            for action, (option, worth) in enumerate(zip(options, worths, strict=True)):
                losses = [held - worth]
                if criterion.has_gain:  # the gain comes first, and the potential breaks its ties
                    losses.insert(0, values[state] - option.expected(values))
                margins[state, action] = [c for loss in losses for c in series_of(algebra, loss)]
        return _Case(actions, values, margins, nonnegative_clauses(algebra, margins.values()))

    def _optimal_at(self, values: Values, first: tuple[int, ...]) -> tuple[int, ...]:
        pairs = zip(self.game.parameters, values, strict=True)
        fixed = self.game.substitute({p.name: value for p, value in pairs if p.near is None})
        return tuple(optimum(fixed.outcomes, 0, fixed.criterion, list(first)).actions)

    def _optimal_within(self, cell: Cell, first: tuple[int, ...]) -> _Case:
        """A case that is proved to meet the cell, by policy iteration from the policy `first`.

        A cell may have no rational point. Policy iteration then runs on formulas, and narrows the
        cell at each step to a part in which that step is an improvement.
        """
        algebra = self.algebra
        values = algebra.answer(map(Inequality.strict, cell)).values or algebra.answer(cell).values
        if values is not None:
            return self.case(self._optimal_at(values, first))
        case = self.case(first)
        while case.clauses is None or not any(
            algebra.answer(part).exists for part in cells_inside(algebra, cell, case.clauses)
        ):
            state, action, cell = self._improvement(case, cell)
            case = self.case((*case.actions[:state], action, *case.actions[state + 1 :]))
        return case

    def _improvement(self, case: _Case, cell: Cell) -> tuple[int, int, Cell]:
        """A state, an action, and a part of the cell in which that action is better there."""
        for (state, action), margin in case.margins.items():
            clauses = nonnegative_clauses(self.algebra, [margin], cell)
            for part in [cell] if clauses is None else cells_outside(self.algebra, cell, clauses):
                if self.algebra.answer(part).exists:
                    return state, action, part
        raise TooLargeError(
            f"the solver could not settle which policies are optimal {self.game.approach}; "
            f"{_ADVICE}"
        )

    def _without(self, cells: Sequence[Cell], case: _Case) -> list[Cell]:
        """A cell that the case does not meet stays whole."""
        algebra, clauses = self.algebra, case.clauses
        assert clauses is not None
        left: list[Cell] = []
        for cell in cells:
            is_met = next(cells_inside(algebra, cell, clauses), None) is not None
            left += cells_outside(algebra, cell, clauses) if is_met else [cell]
        return left

    def _cases(self) -> list[_Case]:
        cases: list[_Case] = []
        left: list[Cell] = [[]]
        for _ in track(count(), "Cases of the parameters"):
            if not left:
                break
            # Knife edges wait, since most of them belong to the case of an open set beside them.
            cell = min(left, key=lambda cell: sum(x.mark == "==" for x in cell))
            first = cases[-1].actions if cases else (0,) * len(self.game.states)
            cases.append(self._optimal_within(cell, first))
            left = self._without(left, cases[-1])
        return cases

    def _is_covered(self, case: _Case, others: Sequence[_Case]) -> bool:
        left = list(cells_inside(self.algebra, [], case.clauses or ()))
        for other in others:
            left = self._without(left, other)
        return not left

    def solutions(self) -> list[Solution]:
        """The cases on open sets, by a point of each; then the knife edges that those leave."""
        algebra, cases = self.algebra, self._cases()
        wanted = [*discount_parameters(self.game), *range(len(self.game.parameters))]
        found = []
        for case in list(cases):
            clauses, others = case.clauses or (), [other for other in cases if other is not case]
            where = extent_of_clauses(algebra, clauses)
            if where is None or self._is_covered(case, others):
                cases = others
                continue
            relations = readable_relations(algebra, clauses, where.generic, wanted)
            pairs = zip(self.game.parameters, where.sample or (), strict=False)
            place = not where.generic, [value for p, value in pairs if p.near is None]
            found.append((place, _solution(self.game, case.actions, case.values, relations)))
        return [solution for _, solution in sorted(found, key=lambda pair: pair[0])]
