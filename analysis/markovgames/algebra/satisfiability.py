"""Whether polynomial conditions have a solution within the ranges of their parameters."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from markovgames import limits
from markovgames.algebra.intervals import cells, point_in, whole_range
from markovgames.algebra.parameters import Parameters
from markovgames.algebra.point_search import searched_point
from markovgames.algebra.polynomials import univariate
from markovgames.algebra.real_roots import Root, real_roots
from markovgames.algebra.real_solver import solver_answer
from markovgames.algebra.relations import Relation
from markovgames.algebra.sample_points import height, sample_points
from markovgames.algebra.sign_conditions import (
    Answer,
    SignCondition,
    satisfying,
    sign_conditions,
    used_parameters,
)
from markovgames.algebra.subdivision import subdivision_answer
from markovgames.execution.progress import pulse

_SAMPLES = 200
_FIRST_SHARE = 20  # z3 settles most questions in a twentieth of its steps
_MOST_ENTANGLED = 3  # parameters; with more, z3's later steps can take minutes each


def solvable(parameters: Parameters, relations: Sequence[Relation]) -> bool | None:
    """Whether the relations have a solution within the open ranges; None if undecided."""
    return solution(parameters, sign_conditions(parameters, relations)).exists


def solution(
    parameters: Parameters, conditions: Sequence[SignCondition], samples: int = _SAMPLES
) -> Answer:
    """Decide by the cheapest means: roots, sample points, proofs of sign, a search, and z3."""
    pulse()
    if not all(c.holds_at(()) for c in conditions if c.polynomial.is_constant()):
        return Answer(False)
    conditions = [c for c in conditions if not c.polynomial.is_constant()]
    if all(len(used_parameters(c.polynomial)) == 1 for c in conditions):
        return _separately(parameters, conditions)
    if points := satisfying(conditions, islice(sample_points(parameters), samples)):
        return Answer(True, min(points, key=height))
    answer = subdivision_answer(parameters, conditions)
    if answer.exists is None:
        answer = solver_answer(parameters, conditions, limits.SOLVER_STEPS // _FIRST_SHARE)
    if answer.exists is not None:
        return answer
    if values := searched_point(parameters, conditions):
        return Answer(True, values)
    nonlinear = (c.polynomial for c in conditions if c.polynomial.total_degree() > 1)
    if len({index for x in nonlinear for index in used_parameters(x)}) > _MOST_ENTANGLED:
        return Answer(None)
    return solver_answer(parameters, conditions, limits.SOLVER_STEPS)


def _separately(parameters: Parameters, conditions: Sequence[SignCondition]) -> Answer:
    """Conditions in one parameter each are decided by a point of each cell between their roots."""
    chosen: list[Root] = []
    for index, parameter in enumerate(parameters):
        lines = [
            (univariate(polynomial, index), signs)
            for polynomial, signs in conditions
            if used_parameters(polynomial) == [index]
        ]
        roots = [root for line, _ in lines for root in real_roots(line, *parameter.ends)]
        pieces = cells(whole_range(parameter), roots)
        points = map(point_in, pieces[::2] + pieces[1::2])  # the open stretches first
        good = (x for x in points if all(x.sign_of(line) in signs for line, signs in lines))
        if (point := next(good, None)) is None:
            return Answer(False)
        chosen.append(point)
    if all(point.is_rational for point in chosen):
        return Answer(True, tuple(point.low for point in chosen))
    return Answer(True)
