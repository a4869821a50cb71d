"""A game whose parameter is taken near an end of its range, and the limits of its numbers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from flint import fmpq, fmpz_mpoly

from markovgames.algebra.fields import ONE, Number, Vector
from markovgames.algebra.leading_terms import approached, limit_of_quotient
from markovgames.algebra.numbers import fraction, rational
from markovgames.algebra.parameters import Parameter, Parameters
from markovgames.algebra.polynomials import univariate
from markovgames.algebra.rational_functions import (
    RationalFunction,
    polynomial_parts,
    quotient,
    value_at,
    variable,
)
from markovgames.algebra.sign_conditions import in_range, used_parameters
from markovgames.errors import InputError, located, unknown
from markovgames.games.model import Game, Model
from markovgames.games.revision import revised_game


def approaching(game: Game, name: str, value: object) -> Game:
    """The game with the parameter `name` marked as near `value`."""
    if game.approach:
        raise InputError(f"only one limit can be taken, and the game is already {game.approach}")
    names = [parameter.name for parameter in game.parameters]
    if name not in names:
        raise unknown("parameter", name, names)
    with located(f"near {name}"):
        end = fraction(rational(value))
        bounded = _within_constraints(game, names.index(name))
        ends = [x for x in (bounded.low, bounded.high) if x is not None]
        if end not in ends:
            known = f"which ends at {' and at '.join(map(str, ends))}" if ends else "which has none"
            raise InputError(f"{end} is not an end of its range, {known}")
    parameters = tuple(replace(bounded, near=end) if p.name == name else p for p in game.parameters)
    same: Vector = [variable(index, parameters) for index in range(len(parameters))]
    return revised_game(game, parameters, lambda number: value_at(number, same), {})


def _within_constraints(game: Model, index: int) -> Parameter:
    """A parameter with its range cut down by the constraints that compare it with a number."""
    parameter = game.parameters[index]
    for constraint in game.constraints:
        top, bottom = polynomial_parts(constraint.left - constraint.right, len(game.parameters))
        is_linear = bottom.is_constant() and top.total_degree() == 1
        if not is_linear or used_parameters(top) != [index] or constraint.mark == "!=":
            continue
        constant, slope = univariate(top, index).coeffs()
        bound = fmpq(-constant, slope)
        if in_range(parameter, bound) and (slope > 0) == (">" in constraint.mark):
            parameter = replace(parameter, low=fraction(bound))
        elif in_range(parameter, bound):
            parameter = replace(parameter, high=fraction(bound))
    return parameter


def limit_parts(
    top: fmpz_mpoly, bottom: fmpz_mpoly, parameters: Parameters
) -> tuple[fmpz_mpoly, fmpz_mpoly]:
    """The limit of top/bottom, which must be finite."""
    if (found := limit_of_quotient(top, bottom, parameters)) is None:
        near = next(p for p in parameters if p.near is not None)
        raise InputError(
            f"a payoff grows without bound as {near.name} tends to {near.near}, so it has no "
            "limit to show; leave out --near for its formula"
        )
    return found


def limit(number: Number) -> Number:
    """The limit of a number, if one of its parameters is near an end; otherwise the number."""
    if not isinstance(number, RationalFunction) or approached(number.parameters) is None:
        return number
    parameters = number.parameters
    return quotient(*limit_parts(number.numerator, number.denominator, parameters), parameters)


def per_step(game: Model, agent: int) -> Number:
    """1 - discount, if the agent's discount tends to 1, and otherwise 1."""
    weight = game.criteria[agent].weight
    return 1 - weight if weight != 1 and limit(weight) == 1 else ONE


def limit_values(game: Model, agent: int, values: Iterable[Number]) -> Vector:
    """One agent's values as results give them: near a limit, their limits."""
    if not game.approach:
        return list(values)
    scale = per_step(game, agent)
    return [limit(value * scale) for value in values]


def limit_payoffs(game: Model, payoffs: Sequence[Number]) -> Vector:
    """The same for one payoff per agent."""
    return [limit_values(game, agent, [paid])[0] for agent, paid in enumerate(payoffs)]
