"""Best responses to a stationary policy, and how exploitable that makes it."""

from functools import partial

from markovgames.algebra.fields import Vector, total
from markovgames.algebra.numbers import public
from markovgames.chains.evaluation import by_state, mixture_values, named_values
from markovgames.frozen_map import FrozenMap
from markovgames.games.game import MarkovGame
from markovgames.games.lazy_results import read_policy
from markovgames.games.outcomes import Outcome
from markovgames.games.policies import (
    Mixture,
    PolicyLike,
    blend,
    named_mixture,
    switched,
)
from markovgames.mdp.accuracy import Accuracy
from markovgames.mdp.exact_cost import needs_bounds
from markovgames.mdp.optimal_policies import OptimalPolicies
from markovgames.mdp.policy_iteration import Optimum, optimum
from markovgames.mdp.policy_results import BestResponse as BestResponse
from markovgames.mdp.policy_results import Exploitability as Exploitability


def optimal_response(game: MarkovGame, mixture: Mixture, agent: int) -> Optimum:
    game.require_numeric("a best response")
    return optimum(agent_mdp(game, mixture, agent), agent, game.criteria[agent])


def equilibrium_values(game: MarkovGame, mixture: Mixture) -> list[Vector] | None:
    """The values by agent and state, if each agent's strategy is among its `OptimalPolicies`.

    That proves an equilibrium from every state. None proves that it is none, except with average
    reward in a game that is not irreducible. No agent's probabilities are multiplied by those it
    responds to, so the strategies of two agents may lie in unrelated fields.
    """
    values = []
    for agent, criterion in enumerate(game.criteria):
        supports = [strategies[agent].keys() for strategies in mixture]
        choices = agent_mdp(game, mixture, agent)
        optimal = OptimalPolicies(choices, agent, criterion, list(map(min, supports)))
        if not optimal.include(supports):
            return None
        values.append(optimal.best.values)
    return values


def responding(mixture: Mixture, agent: int, found: Optimum) -> Mixture:
    return [
        switched(own, agent, action) for own, action in zip(mixture, found.actions, strict=True)
    ]


def _response(game: MarkovGame, mixture: Mixture, agent: int, found: Optimum) -> BestResponse:
    own = zip(game.states, game.actions, found.actions, strict=True)
    actions = FrozenMap((state, names[agent][action]) for state, names, action in own)
    strategies = named_mixture(game, responding(mixture, agent, found))
    return BestResponse(
        game, game.agents[agent], actions, named_values(game, found.values), strategies
    )


def best_response(
    game: MarkovGame,
    policy: PolicyLike,
    agent: str,
    *,
    tolerance: object = None,
    exact: bool = False,
) -> BestResponse:
    """The best that `agent` can do against the others' pure or mixed stationary policy.

    Parameters
    ----------
    game
        A game without free parameters.
    policy
        A joint policy. The agent's own entries are ignored, and may be "*".
    agent
        The name of the agent that responds.
    tolerance
        How far apart the bounds on a value may be, in a game that is too large for exact values
        to be quick; by default 1e-9.
    exact
        Insists on exact values, whatever they cost.

    Returns
    -------
    BestResponse
        Pure `actions` that are best from every state, and the `values` that they earn. Unless
        the result is `exact`, both those and the best values lie within its proven `bounds`.

    Examples
    --------
    >>> import markovgames as mg
    >>> game = mg.load("rock-paper-scissors")
    >>> best_response(game, {"play": [{"rock": 0.5, "paper": 0.5}, "*"]}, "opponent").values
    {'play': Fraction(1, 2)}
    """
    index = game.agent_index(agent)
    accuracy, mixture = Accuracy.of(tolerance, exact=exact), read_policy(game, policy, index)
    if not exact and needs_bounds(game, mixture):
        from markovgames.mdp.bounded_results import bounded_response
        from markovgames.mdp.policy_bounds import by_bounds

        if bounded := by_bounds(game, mixture, accuracy, partial(bounded_response, index)):
            return bounded
    return _response(game, mixture, index, optimal_response(game, mixture, index))


def exploitability(
    game: MarkovGame, policy: PolicyLike, *, tolerance: object = None, exact: bool = False
) -> Exploitability:
    """Every agent's best response to a joint policy, and what it gains by it.

    Parameters
    ----------
    game
        A game without free parameters.
    policy
        A pure or mixed stationary policy of all agents.
    tolerance
        How far apart the bounds on a value may be, in a game that is too large for exact values
        to be quick; by default 1e-9.
    exact
        Insists on exact values, whatever they cost.

    Returns
    -------
    Exploitability
        The `responses`, their `gains` by state, and as `value` the largest sum of the gains.
        Unless the result is `exact`, that sum lies within its proven `bounds`.

    Examples
    --------
    >>> import markovgames as mg
    >>> exploitability(mg.load("rock-paper-scissors"), "play=rock,rock").value
    Fraction(2, 1)
    """
    accuracy, mixture = Accuracy.of(tolerance, exact=exact), read_policy(game, policy)
    if not exact and needs_bounds(game, mixture):
        from markovgames.mdp.bounded_results import bounded_exploitability
        from markovgames.mdp.policy_bounds import by_bounds

        if bounded := by_bounds(game, mixture, accuracy, bounded_exploitability):
            return bounded
    best = [optimal_response(game, mixture, agent) for agent in range(len(game.agents))]
    gains = [
        [after - before for after, before in zip(found.values, own, strict=True)]
        for found, own in zip(best, mixture_values(game, mixture), strict=True)
    ]
    responses = tuple(_response(game, mixture, agent, found) for agent, found in enumerate(best))
    value = public(max(map(total, zip(*gains, strict=True))))
    strategies = named_mixture(game, mixture)
    return Exploitability(game, strategies, responses, by_state(game, gains), value)


def agent_mdp(game: MarkovGame, mixture: Mixture, agent: int) -> list[list[Outcome]]:
    """The MDP that one agent faces while the others keep to `mixture`."""
    return [
        [
            blend(game.outcomes[state], game.shape(state), switched(own, agent, action))
            for action in range(len(game.actions[state][agent]))
        ]
        for state, own in enumerate(mixture)
    ]
