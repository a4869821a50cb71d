"""An MDP with total reward, recast so that policy iteration meets only policies that end.

Wherever play can go on at reward 0 for ever, there is one more action, which stops at once.
docs/total-reward.md has the argument.
"""

from collections.abc import Sequence

from markovgames.algebra.fields import ZERO
from markovgames.errors import InputError
from markovgames.games.criteria import loops
from markovgames.games.criteria.total_reward import WAY_OUT, TotalReward
from markovgames.games.outcomes import Outcome


class StoppingProblem:
    """`choices` are the `given` ones, with stopping as a last action where it is possible."""

    def __init__(self, given: loops.Choices, agent: int, criterion: TotalReward) -> None:
        self.given, self.agent, self.criterion = given, agent, criterion
        self.endless = loops.endless(given)
        self.idle = loops.staying(
            given, loops.actions_where(given, lambda outcome: not outcome.reward[agent])
        )
        stop = Outcome({}, (ZERO,) * len(given[0][0].reward))
        self.choices = [[*row, stop] if s in self.idle else row for s, row in enumerate(given)]

    def ending_policy(self, preferred: Sequence[int]) -> list[int]:
        """A policy that ends from every state, and is `preferred` wherever that may end."""
        choices = self.choices
        ending = loops.actions_where(choices, loops.may_end)
        policy = {s: preferred[s] for s in ending if preferred[s] in ending[s]}
        policy |= loops.leading_to(choices, {s: [a] for s, a in enumerate(preferred)}, policy)
        policy = {state: actions[-1] for state, actions in ending.items()} | policy
        policy |= loops.leading_to(choices, loops.actions_where(choices, lambda _: True), policy)
        if len(policy) < len(choices):
            raise self._trapped(policy.keys() ^ range(len(choices)))
        return [policy[state] for state in range(len(choices))]

    def _trapped(self, states: set[int]) -> InputError:
        allowed = {state: list(range(len(self.given[state]))) for state in sorted(states)}
        cycle = loops.recurring_steps(self.given, allowed, lambda step: step.reward[self.agent])
        return InputError(
            f"the total reward from {self.criterion.states[cycle[0][0]]!r} is infinite or does not "
            "converge: no policy ends or comes to rest at reward 0 from there, and play can repeat "
            f"the cycle {self.criterion.cycle_text(cycle)} for ever, whose first step pays "
            f"{cycle[0][1].reward[self.agent]}; {WAY_OUT}"
        )

    def without_stopping(self, actions: Sequence[int], ties: Sequence[list[int]]) -> list[int]:
        """An optimal policy of the given MDP, from one of this problem and its tied actions."""
        given = self.given
        tied = {s: [a for a in ties[s] if a in looping] for s, looping in self.endless.items()}
        if cycle := loops.recurring_steps(given, tied, lambda step: step.reward[self.agent]):
            raise self.criterion.not_converging(cycle)
        return [a if a < len(given[s]) else self.idle[s][0] for s, a in enumerate(actions)]
