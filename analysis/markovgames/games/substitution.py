"""Values for some of a game's parameters."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from flint import fmpq

from markovgames.algebra.fields import Number, Vector, is_rational
from markovgames.algebra.numbers import fraction, rational
from markovgames.algebra.parameters import Parameters
from markovgames.algebra.rational_functions import value_at, variable
from markovgames.errors import InputError, located, unknown
from markovgames.games.new_parameters import with_values

_FORMULA_KEYS = "value", "payoffs", "values", "distribution", "condition"


def fixed_values(parameters: Parameters, given: Mapping[Any, Any]) -> dict[str, fmpq]:
    """The given values by name, each checked against its range, whose ends are allowed."""
    by_name = {parameter.name: parameter for parameter in parameters}
    fixed = {}
    for key, value in given.items():
        if str(key) not in by_name:
            raise unknown("parameter", str(key), by_name)
        parameter = by_name[str(key)]
        with located(f"parameter {parameter.name!r}"):
            fixed[parameter.name] = number = rational(value)
            low, high = parameter.low, parameter.high
            if low is not None and fraction(number) < low:
                raise InputError(f"{number} is below its range, which starts at {low}")
            if high is not None and fraction(number) > high:
                raise InputError(f"{number} is above its range, which ends at {high}")
    return fixed


def replaced_discounts(old: object, new: Sequence[Number] | None) -> dict[str, Number]:
    """What took the place of each old discount, by its text. `old` is one, or one per agent.

    A discount that agents shared is left out if they now have different ones.
    """
    if new is None:
        return {}
    each = old if isinstance(old, list | tuple) else [old] * len(new)
    pairs = [(str(text).strip(), value) for text, value in zip(each, new, strict=False)]
    found = dict(pairs)
    differing = {text for text, value in pairs if value != found[text]}
    return {text: value for text, value in found.items() if text not in differing}


def claims_at(claims: Any, fixed: Mapping[str, Number], is_formula: bool = False) -> Any:
    """The claims of `[expect]`, or a part of them, with the fixed values in their formulas."""
    if isinstance(claims, str):
        return with_values(claims, fixed) if is_formula else claims
    if isinstance(claims, list | tuple):
        return [claims_at(part, fixed, is_formula) for part in claims]
    if not isinstance(claims, Mapping):
        return claims
    return {
        key: _policy_at(part, fixed)
        if key == "policy" and not is_formula
        else claims_at(part, fixed, is_formula or key in _FORMULA_KEYS)
        for key, part in claims.items()
    }


def _policy_at(policy: Any, fixed: Mapping[str, Number]) -> Any:
    """Only a strategy that is a table holds formulas. Other text names actions."""
    if not isinstance(policy, Mapping):
        return policy
    return {
        state: [claims_at(entry, fixed, isinstance(entry, Mapping)) for entry in play]
        if isinstance(play, list | tuple)
        else play
        for state, play in policy.items()
    }


def substitution(
    parameters: Parameters, fixed: Mapping[str, fmpq]
) -> tuple[Parameters, Callable[[Number], Number]]:
    """The parameters that stay free, and the function that puts the fixed ones into a number."""
    free = tuple(parameter for parameter in parameters if parameter.name not in fixed)
    values: Vector = [
        fixed[p.name] if p.name in fixed else variable(free.index(p), free) for p in parameters
    ]

    @cache
    def substituted(number: Number) -> Number:
        try:
            return value_at(number, values)
        except ZeroDivisionError:
            raise InputError(f"{number} divides by zero") from None

    return free, lambda number: number if is_rational(number) else substituted(number)
