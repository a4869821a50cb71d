"""What a game consists of, and what can be read from that directly."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

from markovgames.algebra.fields import Number, total
from markovgames.algebra.numbers import Exact, public, publics
from markovgames.algebra.parameters import Parameters
from markovgames.algebra.relations import Relation
from markovgames.errors import InputError, listed, located, unknown
from markovgames.frozen_map import ByName
from markovgames.games.constructors import Constructors
from markovgames.games.criteria.criterion import Criterion
from markovgames.games.criteria.selection import criteria_for, is_total
from markovgames.games.criteria.total_reward import TotalReward
from markovgames.games.outcomes import Outcome, play_text
from markovgames.games.resting import with_rest_as_ending
from markovgames.lazy_sequences import LazySequence, positions_in

if TYPE_CHECKING:
    from markovgames.algebra.array_types import Integers
    from markovgames.games.array_outcomes import ArrayOutcomes
    from markovgames.games.float_form import FloatForm


@dataclass(frozen=True, repr=False, eq=False)
class Model(Constructors):
    """The fields and queries of a `MarkovGame`. Code that transforms a game builds on these."""

    agents: tuple[str, ...]
    # The next three are tuples, or in a large game from arrays, lazy sequences that equal tuples.
    states: Sequence[str]
    actions: Sequence[tuple[tuple[str, ...], ...]]
    outcomes: Sequence[tuple[Outcome, ...]]  # by state; the last agent's action varies fastest
    discounts: tuple[Number, ...] | None = None
    start: Mapping[int, Number] | None = None
    parameters: Parameters = ()
    title: str = ""
    expect: Mapping[str, Any] = field(default_factory=dict, compare=False)
    notes: tuple[str, ...] = field(default=(), compare=False)
    constraints: tuple[Relation, ...] = ()  # what the parameters satisfy, beside their ranges
    # After `with_errors`: the same game without them, and their chance.
    before_errors: tuple[Self, Number] | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if is_total(self.discounts):
            outcomes, notes = with_rest_as_ending(self.outcomes)
            object.__setattr__(self, "outcomes", outcomes)
            object.__setattr__(self, "notes", (*self.notes, *notes))

    def __getstate__(self) -> dict[str, object]:
        """Without what is cached."""
        return {f.name: getattr(self, f.name) for f in fields(self)}

    @property
    def arrays(self) -> ArrayOutcomes | None:
        """The outcomes, if they are kept in arrays and made on demand."""
        is_lazy = isinstance(self.outcomes, LazySequence)
        return cast("ArrayOutcomes", self.outcomes) if is_lazy else None

    @property
    def discount(self) -> tuple[Exact, ...] | None:
        """One discount per agent, or None for long-run average reward."""
        return None if self.discounts is None else publics(self.discounts)

    @property
    def initial(self) -> dict[str, Exact] | None:
        return None if self.start is None else self.by_state(self.start)

    @cached_property
    def criteria(self) -> tuple[Criterion, ...]:
        """How each agent's rewards add up."""
        if not is_total(self.discounts):
            return criteria_for(self.discounts, len(self.agents))
        criterion = TotalReward(states=self.states, actions=self.actions, outcomes=self.outcomes)
        if self.parameters or len(self.agents) > 1:  # which reads every outcome
            criterion.require_defined(bool(self.parameters))
        return (criterion,) * len(self.agents)

    @property
    def criterion(self) -> Criterion:
        """The first agent's, which answers for all wherever the weight does not matter."""
        return self.criteria[0]

    @cached_property
    def floats(self) -> FloatForm:
        """The outcomes of a game without parameters as arrays, which must not be changed."""
        from markovgames.games.float_form import FloatForm

        return self.arrays.floats if self.arrays else FloatForm(self.outcomes)

    @cached_property
    def shapes(self) -> Integers:
        """How many actions each agent has, as an array with the axes [state, agent]."""
        import numpy as np

        if self.arrays:
            return self.arrays.states.shapes
        return np.array(list(map(self.shape, range(len(self.states)))))

    @cached_property
    def choice_counts(self) -> Sequence[int]:
        """The number of joint actions in each state."""
        return self.shapes.prod(axis=1).tolist() if self.arrays else list(map(len, self.outcomes))

    def reward(self, state: str, play: Sequence[str] = ()) -> tuple[Exact, ...]:
        """Each agent's expected reward for a joint action."""
        return publics(self._outcome(state, play).reward)

    def transition(self, state: str, play: Sequence[str] = ()) -> dict[str, Exact]:
        """The non-zero probabilities of the next states."""
        return self.by_state(self._outcome(state, play).to)

    def _outcome(self, state: str, play: Sequence[str]) -> Outcome:
        index = self.state_index(state)
        return self.outcomes[index][self.joint_index(index, play or self.play(index, 0))]

    def by_state(self, values: Mapping[int, Number]) -> dict[str, Exact]:
        return ByName({self.states[state]: public(values[state]) for state in sorted(values)})

    @cached_property
    def policy_count(self) -> int:
        """The number of pure stationary joint policies."""
        return math.prod(count**times for count, times in Counter(self.choice_counts).items())

    @cached_property
    def action_states(self) -> tuple[int, ...]:
        """The indices of the states in which someone chooses."""
        return tuple(state for state, count in enumerate(self.choice_counts) if count > 1)

    @cached_property
    def distinct_outcomes(self) -> tuple[Outcome, ...]:
        """Every outcome, but only once where joint actions share the same object."""
        return tuple({id(outcome): outcome for row in self.outcomes for outcome in row}.values())

    @cached_property
    def payoff_owners(self) -> tuple[int, ...]:
        """For each agent, the first agent that has the same rewards and discount."""
        if (arrays := self.arrays) is not None:
            agents, criteria = range(len(self.agents)), self.criteria
            return tuple(
                next(j for j in agents if criteria[j] == criteria[k] and not arrays.differ(j, k))
                for k in agents
            )
        columns = list(zip(*[outcome.reward for outcome in self.distinct_outcomes], strict=True))
        stakes = list(zip(self.criteria, columns, strict=True))
        return tuple(map(stakes.index, stakes))

    @cached_property
    def owners_by_criterion(self) -> dict[Criterion, list[int]]:
        """The agents with distinct payoffs, in groups that one linear solve can serve."""
        groups: dict[Criterion, list[int]] = {}
        for agent in sorted(set(self.payoff_owners)):
            groups.setdefault(self.criteria[agent], []).append(agent)
        return groups

    @property
    def is_team(self) -> bool:
        """Whether all agents have the same payoff."""
        return not any(self.payoff_owners)

    @cached_property
    def state_position(self) -> Callable[[str], int | None]:
        """The function that gives a state's index, or None for any other name."""
        return positions_in(self.states)

    def state_index(self, name: object) -> int:
        if (index := self.state_position(str(name))) is None:
            raise unknown("state", name, self.states)
        return index

    def agent_index(self, name: str) -> int:
        if name not in self.agents:
            raise unknown("agent", name, self.agents)
        return self.agents.index(name)

    def action_index(self, state: int, agent: int, name: object) -> int:
        names = self.actions[state][agent]
        if str(name) not in names:
            with located(f"state {self.states[state]!r}, agent {self.agents[agent]!r}"):
                raise unknown("action", name, names)
        return names.index(str(name))

    def joint_index(self, state: int, play: Sequence[object]) -> int:
        """The position of a joint action among the outcomes of a state."""
        if len(play) != len(self.agents):
            raise InputError(
                f"state {self.states[state]!r}: give one action for each of {listed(self.agents)}"
            )
        index = 0
        for agent, name in enumerate(play):
            index = index * len(self.actions[state][agent]) + self.action_index(state, agent, name)
        return index

    def shape(self, state: int) -> tuple[int, ...]:
        """How many actions each agent has in a state."""
        return tuple(map(len, self.actions[state]))

    def plays(self, state: int) -> Iterator[tuple[str, ...]]:
        """The joint actions of a state, in the order of its outcomes."""
        return product(*self.actions[state])

    def play(self, state: int, joint: int) -> tuple[str, ...]:
        names = []
        for options in reversed(self.actions[state]):
            joint, action = divmod(joint, len(options))
            names.append(options[action])
        return tuple(reversed(names))

    def place(self, state: int, joint: int) -> str:
        """Where an outcome is, for a message."""
        return f"state {self.states[state]!r}, joint action {play_text(self.play(state, joint))}"

    @cached_property
    def approach(self) -> str:
        """Words such as "near eps = 0" if the game is taken near a limit, and otherwise none."""
        return "".join(f"near {p.name} = {p.near}" for p in self.parameters if p.near is not None)

    @property
    def free_parameters(self) -> Parameters:
        """The parameters on which results depend: all but one that is taken near a limit."""
        return tuple(parameter for parameter in self.parameters if parameter.near is None)

    def require_whole_ranges(self, job: str) -> None:
        if self.approach:
            raise InputError(
                f"{job} is not possible {self.approach}; --near (in Python, game.near) is for "
                "distributions, tables, pure equilibria, judging a policy and solving an MDP"
            )

    def require_numeric(self, job: str) -> None:
        self.require_whole_ranges(job)
        if self.parameters:
            names = [parameter.name for parameter in self.parameters]
            raise InputError(
                f"{job} needs numbers, but the game has the parameters {listed(names)}; give "
                f"them values with --set {names[0]}=VALUE (in Python, game.substitute)"
            )

    @cached_property
    def can_end(self) -> bool:
        """Whether some outcome of a discounted game may end it."""
        if self.arrays:
            return self.arrays.floats.endings is not None
        outcomes = self.distinct_outcomes
        return self.criterion.allows_ending and any(total(o.to.values()) != 1 for o in outcomes)

    def require_endless(self, job: str) -> None:
        if self.can_end:
            raise InputError(f"{job} needs play that goes on for ever, but this game can end")

    def require_ending(self, job: str) -> None:
        """Refuse a game with total reward that some policy never ends."""
        if isinstance(self.criterion, TotalReward):
            self.criterion.require_ending(job)

    def require_team(self, job: str) -> None:
        if self.is_team:
            return
        for state, joint, outcome in self.placed_outcomes():
            if any(reward != outcome.reward[0] for reward in outcome.reward):
                cause = f"{self.place(state, joint)} pays ({listed(outcome.reward)})"
                raise InputError(f"{job} needs a team game, but {cause}")
        raise InputError(f"{job} needs a team game, but the agents' discounts differ")

    def placed_outcomes(self) -> Iterator[tuple[int, int, Outcome]]:
        """States, joint actions and outcomes in order. Repeated rewards may be left out."""
        if self.arrays:
            return self.arrays.reward_examples()
        rows = enumerate(self.outcomes)
        return ((state, joint, outcome) for state, row in rows for joint, outcome in enumerate(row))


Game = TypeVar("Game", bound=Model)
