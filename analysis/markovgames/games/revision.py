"""A game with other parameters or settings, validated afresh."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from markovgames.algebra.fields import ZERO, Number, total
from markovgames.algebra.parameters import Parameters
from markovgames.algebra.rational_functions import formulas_among, value_at, variable
from markovgames.errors import InputError, located
from markovgames.games.model import Game, Model
from markovgames.games.new_parameters import with_new_symbols
from markovgames.games.outcomes import Outcome
from markovgames.games.substitution import claims_at, replaced_discounts, substitution
from markovgames.games.validation import Draft, GameDraft, Move, Settings

if TYPE_CHECKING:
    from flint import fmpq

NO_START = (
    "With memory, the start also needs a history, so the game now has no start; "
    "--initial STATE (in Python, with_initial) gives it one."
)


def revised_game(
    game: Game, parameters: Parameters, convert: Callable[[Number], Number], changes: Settings
) -> Game:
    def move(outcome: Outcome) -> Move:
        to = {state: convert(chance) for state, chance in outcome.to.items()}
        end = 1 - total(to.values())
        if outcome.arrivals is None:
            return Move(to, list(map(convert, outcome.reward)), end)
        return Move(to, {s: list(map(convert, row)) for s, row in outcome.arrivals.items()}, end)

    settings = Settings(
        discount=game.discounts and list(map(convert, game.discounts)),
        initial={game.states[s]: convert(p) for s, p in (game.start or {}).items()} or None,
        title=game.title,
        expect=game.expect,
        notes=[note for note in game.notes if note != NO_START or "initial" not in changes],
        constraints=[constraint.converted(convert) for constraint in game.constraints],
    )
    if game.arrays:  # its numbers are rational, so `convert` leaves them as they are
        return type(game)(*game.arrays.revised(game.agents, parameters, settings | changes))
    moves = [list(map(move, row)) for row in game.outcomes]
    drafts = list(map(Draft, game.states, game.actions, moves))
    result = game.from_draft(GameDraft(game.agents, drafts, parameters), **(settings | changes))
    if game.before_errors is None:
        return result
    source, chance = game.before_errors
    source = revised_game(source, parameters, convert, changes)
    return replace(result, before_errors=(source, convert(chance)))


def substituted(game: Game, fixed: dict[str, fmpq]) -> Game:
    """The game at values that are known to lie within the ranges."""
    free, convert = substitution(game.parameters, fixed)
    with located(", ".join(f"at {name} = {value}" for name, value in fixed.items())):
        for constraint in game.constraints:
            if constraint.converted(convert).truth() is False:
                raise InputError(f"the constraint {constraint} does not hold")
        return revised_game(game, free, convert, {"expect": claims_at(game.expect, fixed)})


def declaring(game: Game, *values: object) -> Game:
    """The game with each new symbol in `values` as a last parameter, ranging over (0, 1)."""
    parameters = with_new_symbols(game.parameters, values)
    if parameters == game.parameters:
        return game
    old: list[Number] = [variable(index, parameters) for index in range(len(game.parameters))]
    return revised_game(game, parameters, lambda number: value_at(number, old), {})


def _numbers(game: Model) -> Iterator[Number]:
    yield from game.discounts or ()
    yield from (game.start or {}).values()
    for constraint in game.constraints:
        yield from (constraint.left, constraint.right)
    for outcome in () if game.arrays else game.distinct_outcomes:
        yield from outcome.to.values()
        for rewards in outcome.arrivals.values() if outcome.arrivals else [outcome.reward]:
            yield from rewards
    if game.before_errors is not None:
        yield from _numbers(game.before_errors[0])
        yield game.before_errors[1]


def without_unused(game: Game, names: Collection[str], old_discount: object) -> Game:
    """The game without those of the named parameters on which nothing in it depends.

    Where such a parameter was the `old_discount`, the claims get the new discount in its place.
    """
    unused = {index for index, p in enumerate(game.parameters) if p.name in names}
    for formula in formulas_among(_numbers(game)) if unused else ():
        for part in formula.numerator, formula.denominator:
            unused -= {index for index, degree in enumerate(part.degrees()) if degree > 0}
    if not unused:
        return game
    fixed = {game.parameters[index].name: ZERO for index in unused}
    replaced = replaced_discounts(old_discount, game.discounts)
    claims = claims_at(game.expect, {name: replaced[name] for name in fixed if name in replaced})
    return revised_game(game, *substitution(game.parameters, fixed), {"expect": claims})
