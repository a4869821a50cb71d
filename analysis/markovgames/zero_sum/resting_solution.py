"""The value of a zero-sum game whose total reward may come to rest without ending.

Its recursive form is one of Everett's recursive games. That has a value, which is the limit of the
discounted values, and stationary strategies come arbitrarily close to it, but may not attain it.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from operator import sub

from flint import fmpq

from markovgames.algebra.fields import Vector
from markovgames.algebra.numbers import Exact, public
from markovgames.errors import TooLargeError
from markovgames.games.criteria.total_reward import WAY_OUT
from markovgames.games.game import MarkovGame
from markovgames.games.outcomes import IDLE
from markovgames.games.policies import Mixture, Strategies, Strategy, named_mixture
from markovgames.mdp.accuracy import Accuracy
from markovgames.mdp.best_responses import equilibrium_values
from markovgames.mdp.recursive_form import recursive_form
from markovgames.zero_sum.patient_strategies import Guarantees, guarantees, secured_values
from markovgames.zero_sum.solution import Solution, rounded_chances
from markovgames.zero_sum.stages import Bracket, Stages

_QUICK_TABLE = 256  # pure policies, whose table gives the exact values in about a second
_BY_RESPONSES = "best responses to the strategies of discounted games"


@dataclass(frozen=True, eq=False)
class RestingSolution(Solution):
    """What its strategies guarantee is proved by exact best responses, and not by one step."""

    def rounded_strategies(self, places: int) -> tuple[Strategies, Exact]:
        """An agent's rare actions are rounded up, if it would lose more without them."""
        game, proof = self.game, self.proof
        if not proof.strategies:
            return super().rounded_strategies(places)
        roundings = [
            [[rounding(strategy, places) for strategy in pair] for pair in proof.strategies]
            for rounding in (rounded_chances, _keeping_rare_actions)
        ]
        losses, chosen = [], []
        for agent, most in enumerate([proof.high, [-low for low in proof.low]]):
            lost = [max(map(sub, most, secured_values(game, x, agent))) for x in roundings]
            losses.append(min(lost))
            chosen.append([pair[agent] for pair in roundings[lost.index(min(lost))]])
        return named_mixture(game, list(map(list, zip(*chosen, strict=True)))), public(max(losses))


def _keeping_rare_actions(strategy: Strategy, places: int) -> Strategy:
    """Each action that rounds to 0 gets one unit in the last place, from the commonest one."""
    short, unit = rounded_chances(strategy, places), fmpq(1, 10**places)
    rare = dict.fromkeys(strategy.keys() - short.keys(), unit)
    commonest = max(short, key=short.__getitem__)
    if (left := short[commonest] - unit * len(rare)) <= 0:
        return short
    return {**short, **rare, commonest: left}


def _exact_values(game: MarkovGame) -> Bracket:
    """From the table of the recursive form, in which a state that cannot pay needs no choice."""
    from markovgames.zero_sum.exact_values import undiscounted_values

    form, scales = recursive_form(game)
    actions, outcomes = list(form.actions), list(form.outcomes)
    for state, scale in enumerate(scales):
        if not scale:
            actions[state], outcomes[state] = ((IDLE,), (IDLE,)), outcomes[state][:1]
    start = form.start if game.start else None
    form = replace(form, actions=tuple(actions), outcomes=tuple(outcomes), start=start)
    gains = undiscounted_values(form, "")
    values = [scale * gain for scale, gain in zip(scales, gains.low, strict=False)]
    started = (game.start, gains.from_start(start)[0]) if game.start and start else None
    return Bracket([], [], values, values, started)


def _optimal_strategies(game: MarkovGame, values: Vector) -> Mixture | None:
    """Optimal strategies of each state's matrix game, if they also earn the values."""
    from markovgames.zero_sum.exact_values import optimal_block

    stages, mixture = Stages.of(game), []
    for entries, (_, width), value in zip(
        stages.matrices(values), stages.shapes, values, strict=True
    ):
        if not (block := optimal_block(entries, width, value, lambda slack: slack > 0)):
            return None
        mixture.append([{a: p for a, p in x.items() if p != 0} for x in block[0][1:]])
    return mixture if equilibrium_values(game, mixture) else None


def _from_table(game: MarkovGame) -> RestingSolution:
    proof = _exact_values(game)
    with suppress(TooLargeError):  # the values have no common field within the limits
        if strategies := _optimal_strategies(game, proof.low):
            proof = proof._replace(potential=proof.low, strategies=strategies)
    return RestingSolution(game, "the limit of the discounted values", None, proof)


def _refusal(found: Guarantees | None, exact: bool, table: TooLargeError) -> TooLargeError:
    if found is None:
        cause, way_out = "the game is too large for exact best responses", WAY_OUT
    else:
        cause = f"the best strategies found leave the bounds {float(found.width):.1e} apart"
        looser = "leave out --exact" if exact else "ask for a larger tolerance or fewer decimals"
        is_useful = Accuracy.of(None).accepts(found.width, has_gain=False)
        way_out = f"{looser}, or {WAY_OUT}" if is_useful else WAY_OUT
    return TooLargeError(
        f"with total reward, play can go on for ever at reward 0 here, so optimal strategies need "
        f"not exist; {cause}, and {table}; {way_out}"
    )


def resting_solution(
    game: MarkovGame, accuracy: Accuracy, *, exact: bool, prefers_strategies: bool
) -> RestingSolution:
    """Exact values with optimal strategies where those are found.

    Otherwise a small game gets its exact values, unless the caller `prefers_strategies`, and a
    larger one gets bounds with strategies that guarantee them.
    """
    found, bounded = guarantees(game, accuracy.aim), None
    if found and not found.width:
        return RestingSolution(game, _BY_RESPONSES, None, found)
    if found and not exact and accuracy.accepts(found.width, has_gain=False):
        bounded = RestingSolution(game, _BY_RESPONSES, accuracy.places_for(found.width), found)
        if prefers_strategies or game.policy_count > _QUICK_TABLE:
            return bounded
    try:
        return _from_table(game)
    except TooLargeError as error:
        if bounded:
            return bounded
        raise _refusal(found, exact, error) from None
