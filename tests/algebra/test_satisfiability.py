"""Whether conditions have a solution, and polynomials as sympy expressions."""

import random
from fractions import Fraction

import pytest
import sympy
from flint import fmpq

from markovgames import limits
from markovgames.algebra import satisfiability
from markovgames.algebra.inequalities import Inequalities
from markovgames.algebra.numbers import exact
from markovgames.algebra.parameters import Parameter
from markovgames.algebra.point_search import searched_point
from markovgames.algebra.polynomials import ring
from markovgames.algebra.real_solver import solver_answer
from markovgames.algebra.relations import parse_relations
from markovgames.algebra.satisfiability import solvable
from markovgames.algebra.sign_conditions import (
    Answer,
    SignCondition,
    in_range,
    satisfying,
    sign_conditions,
)
from markovgames.algebra.simplification import extent, simplified
from markovgames.algebra.solved_forms import solved_form
from markovgames.algebra.subdivision import subdivision_answer
from markovgames.algebra.sympy_polynomials import polynomial_to_sympy

UNIT = tuple(Parameter(name, Fraction(0), Fraction(1)) for name in "pq")
FREE = tuple(map(Parameter, "xyz"))


@pytest.mark.parametrize(
    ("parameters", "text", "answer"),
    [
        (FREE, "x > y > z", True),
        (FREE, "x > y > z > x", False),
        (FREE, "x >= y >= z >= x", True),
        (FREE, "x^2 + y^2 < 2*x*y", False),
        (FREE, "x^2 == 2 and x*y == 1", True),
        (FREE, "1/x >= 1/x and x == 0", False),
        (UNIT, "p >= 1", False),
        (UNIT, "p + q >= 2", False),
        (UNIT, "(2*p - 1)^2 + (2*q - 1)^2 <= 0", True),
        (UNIT, "1/(p - q) > 10^9", True),
        (UNIT, "p != p", False),
    ],
)
def test_solvable(parameters, text, answer):
    assert solvable(parameters, parse_relations(text, parameters)) is answer


def test_what_the_solver_cannot_finish_is_undecided(monkeypatch):
    monkeypatch.setattr(limits, "SOLVER_STEPS", 20)
    assert solvable(FREE, parse_relations("x > y > z > x", FREE)) is None


@pytest.mark.parametrize(
    ("text", "attempts"),
    [("x*y > z > x*y", 2), ("w + x > y + z > w + x", 2), ("w*x > y*z > w*x", 1)],
)
def test_products_of_many_parameters_get_only_the_first_steps(monkeypatch, text, attempts):
    asked = []

    def undecided(parameters, conditions, steps):
        asked.append(steps)
        return Answer(None)

    monkeypatch.setattr(satisfiability, "solver_answer", undecided)
    parameters = tuple(map(Parameter, "wxyz"))
    assert solvable(parameters, parse_relations(text, parameters)) is None
    assert asked == [limits.SOLVER_STEPS // 20, limits.SOLVER_STEPS][:attempts]


def random_polynomial(rng, size, terms, degree, most):
    powers = (tuple(rng.randint(0, degree) for _ in range(size)) for _ in range(terms))
    return ring(size).from_dict({p: rng.choice([-1, 1]) * rng.randint(1, most) for p in powers})


def test_subdivision_agrees_with_the_solver():
    """Small coefficients put many boundaries on the cuts, and at the ends of the ranges."""
    rng, answers = random.Random(0), []
    ends = [(0, 1), (-1, 1), (0, None), (None, Fraction(1, 2))]
    for _ in range(150):
        parameters = tuple(Parameter(name, *rng.choice(ends)) for name in "pq")
        conditions = [
            SignCondition.of(
                random_polynomial(rng, 2, 3, 2, 2), rng.choice([">", ">=", "==", "<="])
            )
            for _ in range(rng.randint(1, 3))
        ]
        answers.append((found := subdivision_answer(parameters, conditions)).exists)
        if found.exists is not None:
            assert found.exists is solver_answer(parameters, conditions, 10**6).exists
        if found.exists:
            assert all(map(in_range, parameters, found.values))
            assert satisfying(conditions, [found.values])
    assert min(answers.count(True), answers.count(False)) > 20


def test_subdivision_keeps_a_solution_that_lies_on_a_cut():
    conditions = sign_conditions(UNIT, parse_relations("2*p >= 1 >= 2*p, 4*q >= 1 >= 4*q", UNIT))
    assert subdivision_answer(UNIT, conditions).exists is not False


def test_the_search_finds_a_thin_region():
    text = "(x - 3)^2 + (x*y - 1)^2 < 1/100 and 0 < z < 1/1000"
    x, y, z = searched_point(FREE, sign_conditions(FREE, parse_relations(text, FREE)))
    assert (x - 3) ** 2 + (x * y - 1) ** 2 < fmpq(1, 100)
    assert 0 < z < fmpq(1, 1000)


@pytest.mark.parametrize(
    ("assumed", "margins", "wanted", "generic"),
    [
        ("x > -9", ["x - y", "y - z", "x - z"], ["x >= y", "y >= z"], True),
        ("x > y", ["x - y + 1", "z*(x - y)"], ["z >= 0"], True),
        ("x >= y", ["x - y"], [], True),
        ("x >= y", ["y - x"], ["x == y"], False),
        ("x > -9", ["x - y", "2*y - 2*x"], ["x == y"], False),
        ("x > -9", ["-(x - y)^2"], ["x == y"], False),
        ("x > -9", ["x - 1", "x*(y - z)"], ["x >= 1", "y >= z"], True),
        ("x > -9", ["x - y - z", "y + z - x", "x - y"], ["x == y + z", "z >= 0"], False),
        ("y > z", ["1 - x*(y - z)"], ["x <= 1/(y - z)"], True),
        ("y >= z", ["1 - x*(y - z)"], ["x*y <= x*z + 1"], True),
    ],
)
def test_short_forms(assumed, margins, wanted, generic):
    algebra = Inequalities(FREE, parse_relations(assumed, FREE))
    needed = [algebra.not_below_zero(exact(margin, FREE)) for margin in margins]
    assert extent(algebra, needed).generic is generic
    found = [solved_form(algebra, kept, [0]) for kept in simplified(algebra, needed, generic)]
    assert found == [relation for text in wanted for relation in parse_relations(text, FREE)]


@pytest.mark.parametrize(
    "symbols",
    [
        sympy.symbols("x10 x9 T"),
        (sympy.Symbol("b", positive=True), sympy.Symbol("a"), sympy.Symbol("ε", real=True)),
        (sympy.Dummy("b"), sympy.Symbol("a"), sympy.Symbol("c")),
    ],
)
def test_expressions_equal_what_sympy_builds(symbols):
    rng = random.Random(0)
    parameters = tuple(Parameter(symbol.name, symbol=symbol) for symbol in symbols)
    for _ in range(100):
        sizes = rng.randint(0, 12), rng.randint(1, 3), rng.choice([1, 3, 10**30])
        polynomial = random_polynomial(rng, 3, *sizes)
        terms = {tuple(map(int, powers)): int(c) for powers, c in polynomial.terms()}
        wanted = sympy.Poly.from_dict(terms, *symbols).as_expr()
        found = polynomial_to_sympy(polynomial, parameters)
        assert (found, hash(found), found.args) == (wanted, hash(wanted), wanted.args)
