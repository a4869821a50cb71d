"""All the policies that are optimal from every state of an MDP.

As a rule they are those whose actions satisfy the optimality equations. With a total reward that
may never end, such actions can loop for ever without earning the value. A policy of them is then
optimal just if, from every state, it can lead to the end or to a state of value 0.
"""

from collections.abc import Collection, Iterator, Sequence

from markovgames.execution.progress import pulse
from markovgames.games.criteria import loops
from markovgames.games.criteria.criterion import Criterion
from markovgames.games.criteria.total_reward import may_never_end
from markovgames.mdp.policy_iteration import optimum


class OptimalPolicies:
    """Iterates over the pure ones, as an action per state. `best` is one of them, with its values.

    `ties` has the actions of each state that satisfy the optimality equations.
    """

    def __init__(
        self,
        choices: loops.Choices,
        agent: int,
        criterion: Criterion,
        first: list[int] | None = None,
    ) -> None:
        self.choices, self.best = choices, optimum(choices, agent, criterion, first)
        self.ties, values = self.best.ties, self.best.values
        self._may_loop = may_never_end(criterion)
        if self._may_loop:
            self.ties = [
                [a for a, o in enumerate(row) if o.reward[agent] + o.expected(values) == value]
                for row, value in zip(choices, values, strict=True)
            ]

    def include(self, supports: Sequence[Collection[int]]) -> bool:
        """Whether a policy that plays just these actions in each state is optimal."""
        pairs = zip(supports, self.ties, strict=True)
        return all(set(used) <= set(tied) for used, tied in pairs) and self._can_earn(supports)

    def _can_earn(self, actions: Sequence[Collection[int]]) -> bool:
        """Whether some policy of these tied actions earns the values."""
        if not self._may_loop:
            return True
        choices, allowed = self.choices, dict(enumerate(map(list, actions)))
        settled = [
            state
            for state, value in enumerate(self.best.values)
            if not value or any(loops.may_end(choices[state][a]) for a in allowed[state])
        ]
        return len(settled) + len(loops.leading_to(choices, allowed, settled)) == len(choices)

    def __iter__(self) -> Iterator[list[int]]:
        """Depth first. A choice is followed up only if it is part of an optimal policy."""
        tied_states = [state for state, tied in enumerate(self.ties) if len(tied) > 1]
        stack = [(0, self.ties)]
        while stack:
            pulse()
            depth, allowed = stack.pop()
            if not self._can_earn(allowed):
                continue
            if depth == len(tied_states):
                yield [action for (action,) in allowed]
                continue
            state = tied_states[depth]
            for action in reversed(allowed[state]):
                stack.append((depth + 1, [*allowed[:state], [action], *allowed[state + 1 :]]))
