"""A solution by iteration, in floats or in rationals, with proven bounds."""

from __future__ import annotations

from contextlib import suppress

from flint import fmpq

from markovgames import limits
from markovgames.algebra.enclosures import Enclosure
from markovgames.algebra.numbers import rational
from markovgames.errors import TooLargeError
from markovgames.games.criteria.selection import is_total
from markovgames.games.game import MarkovGame
from markovgames.games.policies import Mixture, as_mixture
from markovgames.mdp.accuracy import Accuracy
from markovgames.mdp.exact_cost import is_affordable, needs_bounds
from markovgames.zero_sum.bracketing import bracketed
from markovgames.zero_sum.solution import Solution
from markovgames.zero_sum.stages import Bracket, Stages

_GUARD_PLACES = 25  # computed beyond the decimals asked for, where their rounding is in doubt


def bounded_solution(
    game: MarkovGame, accuracy: Accuracy, decimals: int | None, newton: bool = True
) -> Solution | None:
    """Bounds for a game that is too large for the methods in rationals; otherwise None."""
    if not needs_bounds(game):
        return None
    entries = len(game.floats.chances)
    if not (game.is_team and newton) and entries < limits.ARRAYS_FROM:
        return None
    from markovgames.zero_sum.large_solution import solved_in_floats

    if isinstance(found := solved_in_floats(game, accuracy, newton), Solution):
        return found
    may_go_on = entries <= limits.RATIONAL_ENTRIES and not is_total(game.discounts)
    wants_more_digits = accuracy.aim < Accuracy.of(None).aim
    if may_go_on and not game.criterion.has_gain:
        with suppress(TooLargeError):
            return _proved_in_rationals(game, accuracy, decimals, newton)
    if may_go_on and game.criterion.has_gain and not game.is_team and wants_more_digits:
        return None  # the caller iterates in rationals, once it knows the game to be irreducible
    if is_affordable(game, limits.FALLBACK_SECONDS):
        return None
    raise found


def iterated_solution(
    game: MarkovGame, accuracy: Accuracy, decimals: int | None, newton: bool, insists: bool = False
) -> Solution:
    """Without `newton`, this is value iteration, whose proof is in floats in a large game."""
    may_use_floats = not newton and not is_total(game.discounts)
    if may_use_floats and (found := bounded_solution(game, accuracy, decimals, newton)):
        return found
    return _proved_in_rationals(game, accuracy, decimals, newton, insists)


def _proved_in_rationals(
    game: MarkovGame, accuracy: Accuracy, decimals: int | None, newton: bool, insists: bool = False
) -> Solution:
    tolerance, places = accuracy.tolerance, accuracy.places

    def may_evaluate() -> bool:
        return insists or is_affordable(game)

    def fixes_digits(found: Bracket) -> bool:
        values = found.enclosures()
        if game.start:
            values.append(Enclosure(*map(rational, found.from_start(game.start))))
        return found.width <= tolerance / 2 and all(
            (value.fixes(places) or value.fixes(places + 1))
            and (decimals is None or value.fixes(decimals))
            for value in values
        )

    # Bounds of this width fix `places` decimals or one more, whatever the value is.
    width = fmpq(1, 4 * 10 ** (places + 1))
    proof = bracketed(Stages.of(game), width, newton, fixes_digits, may_evaluate, insists)
    if proof.width and not fixes_digits(proof):
        proof = bracketed(
            Stages.of(game), width / 10**_GUARD_PLACES, newton, fixes_digits, may_evaluate, insists
        )
    name = "value iteration" if game.is_team else "Shapley's iteration"
    proof = proof._replace(strategies=by_agent(game, proof.strategies))
    return Solution(
        game,
        f"{name} with Newton steps" if newton else name,
        places if proof.width else None,
        proof,
    )


def by_agent(game: MarkovGame, strategies: Mixture) -> Mixture:
    """A team's stage strategies are over joint actions, and pure."""
    return as_mixture(game, [min(x) for x, _ in strategies]) if game.is_team else strategies
