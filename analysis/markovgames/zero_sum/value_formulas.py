"""The solution of an MDP or a small zero-sum game as formulas in its one parameter."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from flint import fmpq, fmpz_mpoly

from markovgames import limits
from markovgames.algebra.algebraic_functions import (
    Surd,
    branch,
    lifted,
    lowered,
    share_one_root,
    sign_near,
)
from markovgames.algebra.fields import Number, Vector
from markovgames.algebra.polynomials import irreducible_factors, univariate
from markovgames.algebra.rational_functions import polynomial_parts, value_at
from markovgames.algebra.real_roots import Root
from markovgames.algebra.root_isolation import roots_between
from markovgames.errors import TooLargeError
from markovgames.execution.progress import pulse
from markovgames.games.game import MarkovGame
from markovgames.games.policies import as_mixture, pure_steps
from markovgames.mdp.policy_iteration import optimum
from markovgames.normal_form.matrix_games import Optimal, solve_exact
from markovgames.zero_sum.backward_induction import backward_order, induced
from markovgames.zero_sum.exact_values import only_values, optimal_block, sought_starts
from markovgames.zero_sum.pieces import ADVICE, Local, Piece, Zeros, piecewise
from markovgames.zero_sum.stages import Bracket, Stages
from markovgames.zero_sum.table_roots import Pencil, line_at
from markovgames.zero_sum.value_equations import ValueEquations, has_linear_conditions
from markovgames.zero_sum.value_table import (
    PLANE,
    Table,
    discounted_tables,
    gain_table,
    require_small,
)

_READABLE_DEGREE = 4  # past this, a polynomial fills pages, and equations are given if they can be


class _Curve(NamedTuple):
    """A root of `polynomial` is the value if, there, each group's members all have one sign."""

    polynomial: fmpz_mpoly
    groups: list[list[fmpz_mpoly]]
    orientation: int  # the sign that D must have
    cuts: set[Root]
    gaps: set[Root]

    def index_at(self, point: fmpq) -> int | None:
        """Which real root is proved to be the value at a point, if any is."""
        if Root.of(point) in self.cuts | self.gaps:
            return None
        groups = [[line_at(member, point) for member in group] for group in self.groups]
        roots = sorted(roots_between(line_at(self.polynomial, point), None, None))
        for index, root in enumerate(roots):
            root.narrowed(256)
            if all(set(map(root.sign_of, group)) in ({1}, {-1}) for group in groups):
                return index
        return None


class _Value:
    """The value from one start, along the parameter."""

    def __init__(self, table: Table, zeros: Zeros, degree: int) -> None:
        self.pencil, self.zeros, self.degree = Pencil(table, ADVICE), zeros, degree
        self.curves: list[_Curve] = []
        self.divisor = univariate(-table[0][0].derivative(1), 0)

    def near(self, point: fmpq) -> tuple[_Curve, int] | None:
        """The polynomial of the value around a point, and which of its real roots that is."""
        if not (at_point := self.divisor(point)):
            return None
        orientation = 1 if at_point > 0 else -1
        for curve in self.curves:
            if curve.orientation == orientation and (index := curve.index_at(point)) is not None:
                return curve, index
        if (found := self._curve(point, orientation)) is None:
            return None
        self.curves.insert(0, found)
        return None if (index := found.index_at(point)) is None else (found, index)

    def _curve(self, point: fmpq, orientation: int) -> _Curve | None:
        value, blocks = self.pencil.at(point).root()
        what = "pure policies that an agent mixes, in a game whose value is sought as a formula,"
        limits.require_within(max(len(b.rows) for b in blocks), self.degree, what, ADVICE)
        guarantees = [self.pencil.guarantee(block, agent) for agent, block in enumerate(blocks)]
        tight = guarantees[0].margins[blocks[0].columns[0]]
        factors = [factor for factor, _ in irreducible_factors(tight)[1] if factor.degrees()[1]]
        vanishing = [factor for factor in factors if value.is_root_of(line_at(factor, point))]
        if len(vanishing) != 1:
            return None
        (polynomial,) = vanishing
        groups = []
        for weights, margins in guarantees:
            members = [*weights.values(), *(orientation * margin for margin in margins)]
            distinct = {member.str(): member for member in members}.values()
            groups.append([member for member in distinct if not (member % polynomial).is_zero()])
        if any(value.is_root_of(line_at(member, point)) for group in groups for member in group):
            return None
        cuts, gaps = self.zeros.of(self.divisor), set()
        others = (f for group in groups for m in group for f, _ in irreducible_factors(m)[1])
        for other in {factor.str(): factor for factor in others}.values():
            cuts |= self._crossings(polynomial, other)
        if (degree := polynomial.degrees()[1]) > 1:
            # This resultant is the discriminant times the leading coefficient.
            singular = self._crossings(polynomial, polynomial.derivative(1))
            cuts, gaps = cuts | singular, singular if degree > 2 else set()
        return _Curve(polynomial, groups, orientation, cuts, gaps)

    def _crossings(self, polynomial: fmpz_mpoly, other: fmpz_mpoly) -> set[Root]:
        """The t at which two polynomials without a common factor may share a root."""
        pulse()
        if other.degrees()[1]:
            other = polynomial.resultant(other, PLANE.names()[1])
        return self.zeros.of(univariate(other, 0))


def _with_strategies(stages: Stages, proof: Bracket, point: fmpq) -> tuple[Bracket, Vector] | None:
    """The proof with strategies as formulas, and the slacks that must stay positive.

    None if every optimal block has a slack that vanishes at this very point.
    """

    def is_positive(slack: Number) -> bool:
        return sign_near(slack, point) == 1

    strategies, slacks = [], []
    games = zip(stages.formula_matrices(proof.low), stages.shapes, proof.low, strict=True)
    for entries, (_, width), value in games:
        formulas = list(map(lifted, [*entries, value]))
        try:
            sample = [x.at(point) if isinstance(x, Surd) else x for x in formulas]
        except ZeroDivisionError:
            return None
        solved = optimal_block(formulas[:-1], width, formulas[-1], is_positive, sample)
        if solved is None:
            return None
        (_, *mixes), needed = solved
        strategies.append([{action: lowered(p) for action, p in mix.items()} for mix in mixes])
        slacks += list(map(lowered, needed))
    return proof._replace(potential=proof.low, strategies=strategies), slacks


def _numbers(proof: Bracket) -> Vector:
    chances = [p for pair in proof.strategies for mix in pair for p in mix.values()]
    return [*proof.low, *proof.potential, *chances, *(proof.started or ())[1:]]


def _has_small_states(stages: Stages) -> bool:
    return all(math.comb(sum(shape), shape[0]) <= limits.SQUARE_BLOCKS for shape in stages.shapes)


class _SpecialPoint(Exception):
    """No block that is optimal at this point stays so around it."""


def _backwards(stages: Stages, order: list[int], zeros: Zeros) -> Callable[[fmpq], Local | None]:
    """Where play never returns to a state, every value is a rational function."""
    what = "joint actions in a game whose value is sought as a formula"
    limits.require_within(sum(map(len, stages.outcomes)), limits.INDUCTION_ACTIONS, what, ADVICE)

    def near(point: fmpq) -> Local | None:
        cuts: set[Root] = set()

        def solved(entries: Vector, width: int) -> Optimal:
            if any(sign_near(entry, point) is None for entry in entries):
                raise _SpecialPoint
            sample = [value_at(entry, [point]) for entry in entries]
            sample.append(solve_exact(sample, width).value)
            block = optimal_block(entries, width, None, lambda x: sign_near(x, point) == 1, sample)
            if block is None:
                raise _SpecialPoint
            found, slacks = block
            degree = max(int(part.total_degree()) for part in polynomial_parts(found.value, 1))
            limits.require_within(
                degree, limits.DEGREE, "powers of the parameter in a value", ADVICE
            )
            cuts.update(zeros.sign_changes(slacks))
            return found

        try:
            proof = induced(stages, order, solved)
        except _SpecialPoint:
            return None
        return Local(proof, cuts, zeros.poles(_numbers(proof)))

    return near


def _opponents(game: MarkovGame, zeros: Zeros) -> Callable[[fmpq], Local | None]:
    stages = Stages.of(game)
    require_small(stages, ADVICE)
    if stages.criterion.has_gain:
        tables = [gain_table(stages)]
    else:
        tables = discounted_tables(stages, sought_starts(game, stages))
    equations = ValueEquations(game, zeros) if has_linear_conditions(stages) else None
    degree = _READABLE_DEGREE if equations else limits.FORMULA_DEGREE
    values = [_Value(table, zeros, degree) for table in tables]

    def formulas_near(point: fmpq) -> Local | None:
        found: Vector = []
        cuts: set[Root] = set()
        gaps: set[Root] = set()
        for value in values:
            if (located := value.near(point)) is None:
                return None
            curve, index = located
            found.append(branch(curve.polynomial, index, point, game.parameters))
            cuts, gaps = cuts | curve.cuts, gaps | curve.gaps
        if stages.criterion.has_gain:
            proof = Bracket([], [], found * len(game.states), found * len(game.states))
        else:
            proof = only_values(game, stages, found)
            if _has_small_states(stages) and share_one_root(proof.low):
                if (solved := _with_strategies(stages, proof, point)) is None:
                    return None
                proof, slacks = solved
                cuts |= zeros.sign_changes(slacks)
        return Local(proof, cuts, gaps | zeros.poles(_numbers(proof)))

    def near(point: fmpq) -> Local | None:
        if equations and (known := equations.known_near(point)):
            return known
        try:
            return formulas_near(point)
        except TooLargeError:
            if equations is None:
                raise
            return equations.near(point)

    return near


def _team(game: MarkovGame, zeros: Zeros) -> Callable[[fmpq], Local | None]:
    what = "states in an MDP with a parameter"
    limits.require_within(len(game.states), limits.MDP_STATES, what, ADVICE)
    criterion, stages = game.criterion, Stages.of(game)

    def near(point: fmpq) -> Local | None:
        fixed = game.substitute({game.parameters[0].name: point})
        actions = optimum(fixed.outcomes, 0, fixed.criterion).actions
        ((values, potential),) = criterion.evaluate(pure_steps(game, actions), [0])
        slacks = []
        for state, worths in enumerate(stages.matrices(potential)):
            pulse()
            for outcome, worth in zip(game.outcomes[state], worths, strict=True):
                loses_gain = criterion.has_gain and outcome.expected(values) != values[state]
                if loses_gain:  # the gain comes first, as in policy iteration
                    slacks.append(values[state] - outcome.expected(values))
                elif worth != worths[actions[state]]:
                    slacks.append(worths[actions[state]] - worth)
        if any(sign_near(slack, point) != 1 for slack in slacks):
            return None
        proof = Bracket(potential, as_mixture(game, actions), values, values)
        return Local(proof, zeros.sign_changes(slacks), zeros.poles(_numbers(proof)))

    return near


def value_pieces(game: MarkovGame, at: Callable[[fmpq], Bracket]) -> tuple[str, list[Piece]]:
    """The name of the method, and the pieces. `at` solves the game at one point.

    A game of two opponents must be discounted or irreducible, or always end.
    """
    zeros, stages = Zeros(game.parameters), Stages.of(game)
    if game.is_team:
        method, near = "policy iteration", _team(game, zeros)
    elif _has_small_states(stages) and (order := backward_order(stages)):
        method, near = "backward induction", _backwards(stages, order, zeros)
    else:
        method, near = "the table of pure policies", _opponents(game, zeros)
    return method, piecewise(game, zeros, near, at)
