"""Polynomial inequalities decided by z3, within a fixed number of its steps."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from flint import fmpq, fmpz, fmpz_mpoly

from markovgames import limits
from markovgames.algebra.parameters import Parameters
from markovgames.algebra.sign_conditions import Answer, SignCondition, in_range
from markovgames.execution.progress import abandonable

if TYPE_CHECKING:
    import z3  # type: ignore[import-untyped, unused-ignore]

_COMPARISONS = {-1: "<", 0: "=", 1: ">"}


def _integer(number: fmpz) -> str:
    return f"{number}.0" if number >= 0 else f"(- {-number}.0)"


def _polynomial(polynomial: fmpz_mpoly) -> str:
    terms = []
    for powers, coefficient in polynomial.terms():
        bases = "".join(f" x{index}" * int(times) for index, times in enumerate(powers))
        terms.append(f"(* {_integer(coefficient)}{bases})")
    return f"(+ 0.0 {' '.join(terms)})"


def _script(parameters: Parameters, conditions: Sequence[SignCondition]) -> str:
    """The question in the SMT-LIB language. It holds only numbers and the names x0, x1, ..."""
    lines = [f"(declare-const x{index} Real)" for index in range(len(parameters))]
    for index, parameter in enumerate(parameters):
        for mark, end in zip("><", parameter.ends, strict=True):
            if end is not None:
                lines.append(f"(assert ({mark} (* {end.q}.0 x{index}) {_integer(end.p)}))")
    for polynomial, signs in conditions:
        text = _polynomial(polynomial)
        for excluded in sorted(_COMPARISONS.keys() - signs) if len(signs) != 1 else []:
            lines.append(f"(assert (not ({_COMPARISONS[excluded]} {text} 0.0)))")
        if len(signs) == 1:
            lines.append(f"(assert ({_COMPARISONS[min(signs)]} {text} 0.0))")
    return "\n".join(lines)


def _rational(value: z3.RatNumRef) -> fmpq:
    return fmpq(fmpz(value.numerator().as_string()), fmpz(value.denominator().as_string()))


def solver_answer(
    parameters: Parameters, conditions: Sequence[SignCondition], steps: int
) -> Answer:
    """Whether the conditions have a solution within the ranges.

    Each question has a fresh context, and the method (nlsat) stops after `steps`, so the answer
    depends on the question alone. But z3 hardly counts its arithmetic on long algebraic numbers,
    which can go on for minutes. Callers give few steps to the questions that lead there, and a
    clock is the last guard: the answer is then undecided.
    """
    import z3

    context = z3.Context()
    solver = z3.Tactic("qfnra-nlsat", context).solver()
    solver.set(rlimit=steps, timeout=1000 * limits.SOLVER_SECONDS, ctrl_c=False)
    solver.from_string(_script(parameters, conditions))
    outcome = abandonable(solver.check)
    if outcome == z3.unknown:
        return Answer(None)
    if outcome == z3.unsat:
        return Answer(False)
    model = solver.model()
    symbols = [z3.Real(f"x{index}", context) for index in range(len(parameters))]
    found = [model.eval(symbol, model_completion=True) for symbol in symbols]
    close = [x if z3.is_rational_value(x) else x.approx(30) for x in found]
    values = tuple(map(_rational, close))
    inside = all(in_range(p, value) for p, value in zip(parameters, values, strict=True))
    is_solution = inside and all(condition.holds_at(values) for condition in conditions)
    return Answer(True, values if is_solution else None)
