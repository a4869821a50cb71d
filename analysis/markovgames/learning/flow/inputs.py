"""What the flow asks of a game, a policy, a time and a set of runs."""

from __future__ import annotations

import numpy as np
from flint import fmpq
from numpy.typing import ArrayLike

from markovgames import limits
from markovgames.algebra.array_types import Floats
from markovgames.algebra.fields import ONE, ZERO
from markovgames.algebra.numbers import rational
from markovgames.chains.ergodicity import reducible_witness
from markovgames.errors import InputError, listed, located
from markovgames.games.game import MarkovGame
from markovgames.games.policies import Mixture, PolicyLike, parse_mixture
from markovgames.games.policy_sources import entries_by_state
from markovgames.games.revision import declaring
from markovgames.learning.flow.equations import Speeds
from markovgames.learning.flow.float_field import FloatField
from markovgames.learning.learners.automata import reward_scale
from markovgames.learning.results import Learning

_ADVICE = "give it a discount below 1, as in --discount 0.99"


def require_flow(game: MarkovGame) -> None:
    limits.require_within(len(game.states), limits.FLOW_STATES, "states in a flow")
    if not game.criterion.has_gain and any(x.weight == 1 for x in game.criteria):
        raise InputError("the flow needs an irreducible or discounted game, not total reward")
    game.require_endless("the flow")
    game.require_whole_ranges("the flow")
    if len(set(game.criteria)) > 1:
        raise InputError("the flow needs one discount for all agents, or none")
    if game.criterion.has_gain and (witness := reducible_witness(game)):
        raise InputError(
            f"the flow needs an irreducible or discounted game, but under the policy "
            f"{witness.policy}, play never leaves {{{listed(witness.states)}}}; {_ADVICE}"
        )


def learning_speeds(game: MarkovGame) -> Speeds:
    """What `learn` multiplies each agent's rewards by, exactly."""
    nothing = (ZERO,) * len(game.agents)
    paid = [
        outcome.arrivals.get(target, nothing) if outcome.arrivals else outcome.reward
        for outcome in game.distinct_outcomes
        for target in outcome.to
    ]
    scales = [reward_scale(min(rewards), max(rewards)) for rewards in zip(*paid, strict=True)]
    return [ONE / span for _, span in scales]


def _is_uniform(policy: PolicyLike) -> bool:
    return isinstance(policy, str) and policy == "uniform"


def _uniform(game: MarkovGame) -> Mixture:
    return [[dict.fromkeys(range(n), fmpq(1, n)) for n in row] for row in game.shapes.tolist()]


def numeric_policy(game: MarkovGame, policy: PolicyLike) -> Mixture:
    """Its probabilities may be rounded."""
    game.require_numeric("following the flow")
    return _uniform(game) if _is_uniform(policy) else parse_mixture(game, policy, rough=True)


def symbolic_policy(game: MarkovGame, policy: PolicyLike) -> tuple[MarkovGame, Mixture]:
    """The policy, and the game with each new symbol in it as a parameter."""
    if _is_uniform(policy):
        return game, _uniform(game)
    with located("policy"):
        chances = [
            chance
            for entries in entries_by_state(game, policy, None).values()
            for entry in (entries if isinstance(entries, list | tuple) else [entries])
            if hasattr(entry, "items")
            for _, chance in entry.items()
        ]
        # The variable of a root's polynomial is no parameter.
        game = declaring(game, *[x for x in chances if not (isinstance(x, str) and "CRootOf" in x)])
    return game, parse_mixture(game, policy, partly=True)


def policy_array(field: FloatField, starts: ArrayLike) -> Floats:
    """Users' starts, with the axis of the starts moved last."""
    axes = (
        "starts must be numbers with the axes [start, state, agent, action]; the last three "
        f"have the lengths {field.exists.shape}"
    )
    try:
        array = np.asarray(starts, float)
    except (TypeError, ValueError):
        raise InputError(axes) from None
    if array.shape[1:] != field.exists.shape:
        raise InputError(axes)
    is_strategy = (array >= 0).all(axis=3) & (np.abs(array.sum(axis=3) - 1) <= 1e-6)
    is_strategy &= (field.exists | (array == 0)).all(axis=3)
    if not is_strategy.all():
        raise InputError(
            f"starts{np.argwhere(~is_strategy)[0].tolist()} is not a strategy: its probabilities "
            "must sum to 1, with none negative, and none for an action that the agent lacks"
        )
    return np.moveaxis(array, 0, -1)


def sample_times(time: object, samples: int) -> Floats:
    with located("time"):
        if not 0 <= (length := rational(time)) <= limits.FLOW_TIME:
            raise InputError(f"it must be from 0 to {limits.FLOW_TIME:.0e}, not {time}")
    return np.linspace(0.0, float(length), samples)


def require_runs_of(game: MarkovGame, runs: Learning) -> None:
    """Refuse runs that do not follow the flow of this game."""
    settings, played = runs.settings, runs.game
    if (played.actions, played.outcomes, played.discounts) != (
        game.actions,
        game.outcomes,
        game.discounts,
    ):
        raise InputError("these runs were made in another game")
    if (
        settings.algorithm != "automata"
        or settings.opponent != "learning"
        or settings.view == "superagent"
    ):
        raise InputError(
            "only runs in which every agent learns with its own automata follow the flow"
        )
