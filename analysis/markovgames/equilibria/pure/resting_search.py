"""All pure equilibria of the agent view, where a total reward may come to rest without ending.

Theorem 3 fails in such a game, so nothing is pruned by single steps. Each policy of the other
agents is answered with all the exact best responses of one, and those are tested for the others.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import islice, product

from markovgames import limits
from markovgames.algebra.fields import ONE
from markovgames.chains.evaluation import pure_payoffs
from markovgames.equilibria.pure.patience import FRUITLESS_COST, PARTIAL_LIST, Fruitless, Patience
from markovgames.equilibria.pure.search import OverBudget
from markovgames.equilibria.results import FoundEquilibrium
from markovgames.errors import InputError
from markovgames.execution.progress import track
from markovgames.games.game import MarkovGame
from markovgames.games.policies import joint_weights
from markovgames.mdp.best_responses import agent_mdp
from markovgames.mdp.optimal_policies import OptimalPolicies

_DEARER = 2**16  # than a compiled reply, so that this many times fewer policies can be answered
_COST_PER_STATE = 100  # of one exact best response, in microseconds

Actions = list[list[int]]  # by agent and state


class RestingSearch:
    """The counterpart of `Search`, with the same meaning of `budget` and `patience`."""

    method = "replies"

    def __init__(
        self, game: MarkovGame, view: str, method: str, budget: float, patience: Patience
    ) -> None:
        if method == "boxes":
            game.require_ending("the method boxes")
        if view != "agent":
            raise InputError(
                "where a total reward may come to rest without ending, the search is only for the "
                f"agent view; the {view} view needs the table"
            )
        self.game, self.budget = game, budget
        self._counts: Actions = game.shapes.T.tolist()
        sizes = list(map(math.prod, self._counts))
        self._replier = sizes.index(max(sizes))
        self._replies, most = game.policy_count // max(sizes), limits.ENUMERATED_POLICIES // _DEARER
        self._response_cost = _COST_PER_STATE * len(game.states)
        self.is_endless = self._replies > most
        self._may_give_up = self.is_endless and patience is Patience.WHILE_FINDING
        self._fruitless = 0  # the cost since the last result
        if patience is Patience.NONE:
            limits.require_within(self._replies, most, "policies to reply to exactly", PARTIAL_LIST)

    def __iter__(self) -> Iterator[FoundEquilibrium]:
        if self._replies * self._response_cost > self.budget:
            raise OverBudget
        size, replier = len(self.game.states), self._replier
        others = [counts if k != replier else [1] * size for k, counts in enumerate(self._counts)]
        policies = product(*(range(count) for counts in others for count in counts))
        for flat in track(policies, "Replies", None if self.is_endless else self._replies):
            actions = [list(flat[first : first + size]) for first in range(0, len(flat), size)]
            replies = self._responses(actions, replier)
            is_only_reply = _is_unique(replies)
            for reply in replies:
                actions[replier] = reply
                if found := self._confirmed(actions, is_only_reply):
                    self._fruitless = 0
                    yield found

    def _spend(self) -> None:
        self.budget -= self._response_cost
        self._fruitless += self._response_cost
        if self.budget < 0:
            raise OverBudget
        if self._may_give_up and self._fruitless > FRUITLESS_COST:
            raise Fruitless

    def _responses(self, actions: Actions, agent: int) -> OptimalPolicies:
        self._spend()
        mixture = [[{action: ONE} for action in play] for play in zip(*actions, strict=True)]
        choices = agent_mdp(self.game, mixture, agent)
        return OptimalPolicies(choices, agent, self.game.criterion, actions[agent])

    def _confirmed(self, actions: Actions, is_only_reply: bool) -> FoundEquilibrium | None:
        """The equilibrium, if the agents beside the replier make best responses too."""
        is_strict = is_only_reply
        for agent, chosen in enumerate(actions):
            if agent != self._replier:
                responses = self._responses(actions, agent)
                if not responses.include([[action] for action in chosen]):
                    return None
                is_strict = is_strict and _is_unique(responses)
        self._spend()
        joints = tuple(
            min(joint_weights(self.game.shape(state), [{action: ONE} for action in play]))
            for state, play in enumerate(zip(*actions, strict=True))
        )
        return FoundEquilibrium(joints, pure_payoffs(self.game, joints), is_strict)


def _is_unique(policies: OptimalPolicies) -> bool:
    return len(list(islice(policies, 2))) == 1
