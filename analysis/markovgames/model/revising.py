"""A game with other parameter values or another discount, validated afresh."""

from collections.abc import Callable, Mapping
from typing import Any

from flint import fmpq

from markovgames.model.building import Draft, Move, build_game
from markovgames.model.errors import InputError, located, unknown
from markovgames.model.game import MarkovGame, Outcome
from markovgames.model.numbers import Number, fraction, rational, total
from markovgames.model.rational_functions import Parameters, variable


def rebuilt(
    game: MarkovGame, convert: Callable[[Number], Number] = lambda x: x, **changes: Any
) -> MarkovGame:
    """`game` with `convert` applied to each number, and with other options of `build_game`."""

    def move(outcome: Outcome) -> Move:
        to = {state: convert(chance) for state, chance in outcome.to.items()}
        end = 1 - total(to.values())
        if outcome.arrivals is None:
            return Move(to, list(map(convert, outcome.reward)), end)
        return Move(to, {s: list(map(convert, row)) for s, row in outcome.arrivals.items()}, end)

    moves = [list(map(move, row)) for row in game.outcomes]
    options: dict[str, Any] = {
        "discount": game.discounts and list(map(convert, game.discounts)),
        "initial": {game.states[s]: convert(p) for s, p in (game.start or {}).items()} or None,
        "parameters": game.parameters,
        "title": game.title,
        "expect": game.expect,
        "notes": [note for note in game.notes if "game ends" not in note],
    }
    drafts = list(map(Draft, game.states, game.actions, moves))
    return build_game(game.agents, drafts, **(options | changes))


def reparametrised(
    game: MarkovGame, values: list[Number], parameters: Parameters, **changes: Any
) -> MarkovGame:
    """`game` with each of its parameters replaced by a value or a function of `parameters`."""
    known: dict[Number, Number] = {}

    def convert(number: Number) -> Number:
        if isinstance(number, fmpq):
            return number
        if number not in known:
            try:
                known[number] = number.at(values)
            except ZeroDivisionError:
                raise InputError(f"{number} divides by zero") from None
        return known[number]

    return rebuilt(game, convert, parameters=parameters, **changes)


def substituted(game: MarkovGame, given: Mapping[Any, Any]) -> MarkovGame:
    by_name = {parameter.name: parameter for parameter in game.parameters}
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
    if not fixed:
        return game
    free = tuple(parameter for parameter in game.parameters if parameter.name not in fixed)
    values: list[Number] = [
        fixed[p.name] if p.name in fixed else variable(free.index(p), free) for p in game.parameters
    ]
    with located(", ".join(f"at {name} = {value}" for name, value in fixed.items())):
        return reparametrised(game, values, free)
