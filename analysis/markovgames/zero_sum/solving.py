"""The value of a zero-sum Markov game, or the optimum of an MDP or team game."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from flint import fmpq

from markovgames import limits
from markovgames.chains.ergodicity import obstacle_to_theorem3
from markovgames.errors import InputError, TooLargeError, listed, require_at_least, require_choice
from markovgames.games.competition import competition_fault
from markovgames.games.criteria.total_reward import may_never_end
from markovgames.games.game import MarkovGame
from markovgames.games.outcomes import Outcome
from markovgames.games.policies import as_mixture
from markovgames.mdp.accuracy import Accuracy
from markovgames.mdp.policy_iteration import optimum
from markovgames.normal_form.matrix_games import Optimal, solve_exact
from markovgames.zero_sum.backward_induction import backward_order, exact_induction
from markovgames.zero_sum.iterated_solution import bounded_solution, by_agent, iterated_solution
from markovgames.zero_sum.near_optimum import optimum_near_limit
from markovgames.zero_sum.solution import Solution
from markovgames.zero_sum.stages import Bracket, Stages

if TYPE_CHECKING:
    import sympy

METHODS = ("auto", "value-iteration")
_NAMED_STATES = 12  # of a policy that a message spells out


def solve(
    game: MarkovGame,
    *,
    tolerance: object = None,
    method: str = "auto",
    decimals: int | None = None,
    exact: bool = False,
) -> Solution:
    """Solve an MDP, a team game, or a zero-sum or constant-sum game of two agents.

    The result is exact where that can be found and verified in about a second, by an estimate
    that reads the game alone. Otherwise it has proven bounds, which its strategies guarantee.
    Discounted values are plain sums, not values per step. With one free parameter, an MDP or a
    small game gets formulas, piece by piece.

    Parameters
    ----------
    game
        With average reward, a game of two opponents must be irreducible or small. Where their
        total reward can rest at 0 without ending, optimal strategies may not exist. A small game
        then gets only its exact values, or with a `tolerance`, nearly optimal strategies.
    tolerance
        How far apart the bounds on a value may be; by default 1e-9, or in a large game whose
        values are too big for that, as close as floating point can prove.
    method
        "auto", or "value-iteration" for plain steps alone, as in Littman.
    decimals
        The bounds are narrowed until they fix this many decimals of each value.
    exact
        Insists on exact values: fractions of any length for an MDP or team game, and algebraic
        numbers for a small zero-sum game. A game whose exact values are out of reach is refused.

    Returns
    -------
    Solution
        The first agent's `values`, their `bounds`, and optimal `strategies`.

    Examples
    --------
    >>> import markovgames as mg
    >>> solve(mg.load("taxicab")).value
    Fraction(1588, 119)
    >>> solve(mg.load("irrational-value"), exact=True).value
    5*sqrt(2)/2
    """
    require_choice("method", method, METHODS)
    require_at_least(0, decimals=decimals)
    limits.require_within(decimals or 0, limits.DIGITS, "decimals")
    accuracy = Accuracy.of(tolerance, decimals, exact)
    if exact and method != "auto":
        raise InputError(f"the method {method} gives only bounds, so it cannot go with exact")
    if not game.is_team and (fault := competition_fault(game)):
        raise InputError(
            f"solve needs a zero-sum, constant-sum or team game, but {fault}; "
            "for a general-sum game, use `equilibria`"
        )
    if game.approach and method == "auto":
        return optimum_near_limit(game)
    repeated = len(game.states) == 1 and all(
        outcome.to == game.outcomes[0][0].to for outcome in game.distinct_outcomes
    )
    if repeated and method == "auto" and (game.parameters or not game.is_team):
        return _repeated(game)
    if method != "auto":
        game.require_numeric("value iteration")
    if game.parameters:
        return _piecewise(game)
    if method == "auto" and not game.is_team and may_never_end(game.criterion):
        from markovgames.zero_sum.resting_solution import resting_solution

        has_tolerance = tolerance is not None
        return resting_solution(game, accuracy, exact=exact, prefers_strategies=has_tolerance)
    if method == "auto" and not game.is_team and (found := _backwards(game, exact)):
        return found
    if method == "auto" and not exact and (found := bounded_solution(game, accuracy, decimals)):
        return found
    if game.is_team and method == "auto":
        actions, values, potential, _ = optimum(game.outcomes, 0, game.criterion)
        proof = Bracket(potential, as_mixture(game, actions), values, values)
        return Solution(game, "policy iteration", None, proof)
    if obstacle := _obstacle(game):
        if method != "auto":
            raise InputError(obstacle)
        return _undiscounted(game, obstacle)
    return (
        _algebraic(game) if exact else iterated_solution(game, accuracy, decimals, method == "auto")
    )


def _backwards(game: MarkovGame, exact: bool) -> Solution | None:
    """None if play can return to a state or, unless `exact`, if the fractions get long."""
    if not exact and int(game.shapes.prod(axis=1).sum()) > limits.INDUCTION_ACTIONS:
        return None
    stages = Stages.of(game)
    if not (order := backward_order(stages)):
        return None
    try:
        proof = exact_induction(stages, order, limits.DIGITS if exact else limits.INDUCTION_DIGITS)
    except TooLargeError:
        if exact:
            raise
        return None
    return Solution(game, "backward induction", None, proof)


def _obstacle(game: MarkovGame) -> str | None:
    """Why one step proves no bounds on this game's value, if it does not."""
    if not (witness := obstacle_to_theorem3(game)):
        return None
    policy = f"the policy {witness.policy}" if len(game.states) <= _NAMED_STATES else "some policy"
    return (
        f"under {policy}, play never leaves {{{listed(witness.states)}}}. "
        "Where a game is not irreducible, its average-reward value may depend on the start and "
        "may need strategies with memory; give it a discount, as in --discount 0.99"
    )


def _undiscounted(game: MarkovGame, obstacle: str) -> Solution:
    from markovgames.zero_sum.exact_values import undiscounted_values

    try:
        proof = undiscounted_values(game, "")
    except TooLargeError as error:
        raise InputError(f"{obstacle}. Without one it is too large: {error}") from None
    return Solution(game, "the limit of the discounted values per step", None, proof)


def _algebraic(game: MarkovGame) -> Solution:
    from markovgames.zero_sum.exact_values import algebraic_solution

    with suppress(TooLargeError):
        if (found := iterated_solution(game, Accuracy.of(None), None, True, insists=True)).exact:
            return found
    advice = "leave out --exact for proven bounds, which --decimals N makes as narrow as you like"
    return Solution(game, "the table of pure policies", None, algebraic_solution(game, advice))


def _piecewise(game: MarkovGame) -> Solution:
    from markovgames.zero_sum.pieces import relations
    from markovgames.zero_sum.value_formulas import value_pieces

    names = [parameter.name for parameter in game.parameters]
    if len(names) > 1:
        raise InputError(
            f"solve takes one free parameter, unless the game is a matrix game, but this one has "
            f"{listed(names)}; fix all but one, as in --set {names[0]}=VALUE (in Python, "
            "game.substitute)"
        )
    if not game.is_team and _obstacle(game):
        game.require_numeric("the average-reward value of a game that is not irreducible")

    def at(point: fmpq) -> Bracket:
        return solve(game.substitute({names[0]: point}), exact=True).proof

    method, pieces = value_pieces(game, at)
    cases = [
        Solution(game, method, None, proof, relations(stretch, game.parameters))
        for stretch, proof in pieces
    ]
    if not cases:
        raise InputError(
            f"the game is defined on no range of {names[0]}; give it a value with --set"
        )
    return replace(cases[0], others=tuple(cases[1:]))


def _repeated(game: MarkovGame) -> Solution:
    """One state that the actions cannot change: a matrix game."""
    stages, (outcomes,) = Stages.of(game), game.outcomes
    entries, width = [outcome.reward[0] for outcome in outcomes], stages.shapes[0][1]

    def solution(found: Optimal, conditions: tuple[sympy.Basic, ...] = ()) -> Solution:
        step = Outcome(outcomes[0].to, (found.value,))
        (((value,), (potential,)),) = game.criterion.evaluate([step], [0])
        proof = Bracket([potential], by_agent(game, [found[1:]]), [value], [value])
        return Solution(game, "linear programming", None, proof, conditions)

    if not game.parameters:
        return solution(solve_exact(entries, width))
    from markovgames.normal_form.parametric_minimax import symbolic_cases

    main, *others = (solution(*case) for case in symbolic_cases(entries, width, game.parameters))
    return replace(main, others=tuple(others))
