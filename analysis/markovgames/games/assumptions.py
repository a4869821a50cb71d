"""Where the formulas of a parametric game hold."""

from __future__ import annotations

from markovgames.algebra.fields import ZERO, Number, signs, total
from markovgames.algebra.inequalities import near_the_limit, nonzero_denominators
from markovgames.algebra.rational_functions import RationalFunction, formulas_among, variable
from markovgames.algebra.relations import Relation
from markovgames.algebra.satisfiability import solution, solvable
from markovgames.algebra.sign_conditions import sign_conditions, used_parameters
from markovgames.errors import InputError, unknown
from markovgames.games.model import Model


def formulas(game: Model) -> tuple[list[RationalFunction], list[RationalFunction]]:
    """The distinct probabilities, and the distinct rewards, that depend on a parameter."""
    steps = game.distinct_outcomes
    chances: list[Number] = [chance for step in steps for chance in step.to.values()]
    chances += (game.start or {}).values()
    if game.discounts:
        chances += [1 - total(step.to.values()) for step in steps]
        chances += [*game.discounts, *[1 - discount for discount in game.discounts]]
    rewards = [reward for step in steps for reward in step.reward]
    return formulas_among(chances), formulas_among(rewards)


def domain(game: Model, mark: str = ">") -> list[Relation]:
    """What must hold beside the ranges: the constraints, positive probabilities, and no poles.

    With the `mark` ">=", a probability may be 0. What the ranges are known to imply is left out.
    """
    chances, rewards = formulas(game)
    positive = [Relation(chance, mark, ZERO) for chance in chances if signs(chance).possible != {1}]
    return [*game.constraints, *positive, *nonzero_denominators(rewards)]


def assumptions(game: Model) -> list[Relation]:
    """When a parametric game's formulas hold: within the ranges, and with all of these true.

    What the ranges and constraints imply is left out.
    """
    if not game.parameters:
        return []
    ranges = [
        Relation(variable(index, game.parameters), mark, end)
        for index, parameter in enumerate(game.parameters)
        for mark, end in zip("><", parameter.ends, strict=True)
        if end is not None and parameter.near is None
    ]
    if game.approach:
        return [*ranges, *near_the_limit(domain(game), game.parameters)]
    relations = domain(game)[len(game.constraints) :]
    if game.constraints:
        relations = [relation for relation in relations if not _is_implied(game, relation)]
    return [*ranges, *game.constraints, *relations]


def require_defined_near(game: Model) -> None:
    """Refuse a limit near which the constraints and the probabilities leave no values."""

    def fail(relations: list[Relation]) -> bool:
        return solvable(game.parameters, near_the_limit(relations, game.parameters)) is False

    if not fail(needed := domain(game)):
        return
    for relation in list(needed):
        if fail(others := [other for other in needed if other is not relation]):
            needed = others
    text = " and ".join(map(str, needed))
    raise InputError(f"the game needs {text}, which does not hold {game.approach}")


def _is_implied(game: Model, relation: Relation) -> bool:
    """Whether the constraints are proved to imply a relation, and to exclude its poles."""
    constraints = sign_conditions(game.parameters, game.constraints)
    failures = (c.negated() for c in sign_conditions(game.parameters, [relation]))
    return all(solution(game.parameters, [*constraints, c]).exists is False for c in failures)


def discount_parameters(game: Model) -> list[int]:
    """The positions of the parameters on which a discount depends."""
    parts = [x.numerator * x.denominator for x in formulas_among(game.discounts or ())]
    return list(dict.fromkeys(index for part in parts for index in used_parameters(part)))


def parameters_to_solve_for(game: Model, name: object) -> list[int]:
    """The parameter that the user named, if any, and then those of the discounts."""
    if name is None:
        return discount_parameters(game)
    names = [parameter.name for parameter in game.parameters]
    if str(name) in names and game.parameters[names.index(str(name))].near is not None:
        raise InputError(f"no condition holds {name}, because the game is taken {game.approach}")
    if not names:
        raise InputError(f"there is no condition to solve for {name}: the game has no parameters")
    if str(name) not in names:
        raise unknown("parameter", str(name), names)
    return [names.index(str(name)), *discount_parameters(game)]
