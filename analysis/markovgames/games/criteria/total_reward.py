"""The expected sum of all rewards. docs/total-reward.md says when that is defined."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, product

from flint import fmpq

from markovgames.algebra.communicating_classes import recurrent_classes
from markovgames.algebra.fields import ONE, Number, Vector
from markovgames.algebra.m_matrices import fixed_point, restricted
from markovgames.algebra.numbers import rational
from markovgames.errors import InputError, listed
from markovgames.execution.progress import track
from markovgames.games.criteria import loops
from markovgames.games.criteria.average_reward import AverageReward
from markovgames.games.criteria.criterion import Criterion, Earnings, from_start
from markovgames.games.criteria.discounted import Discounted
from markovgames.games.criteria.loops import Choices
from markovgames.games.outcomes import Outcome, play_text

WAY_OUT = "give the game a discount below 1 or a horizon"
_SHOWN_STEPS = 12


@dataclass(frozen=True)
class TotalReward(Discounted):
    """The discount 1. What bounds a value, and what names a cycle, come from the game."""

    weight: Number = field(default=ONE)
    states: Sequence[str] = field(default=(), compare=False, repr=False)
    actions: Sequence[Sequence[Sequence[str]]] = field(default=(), compare=False, repr=False)
    outcomes: Choices = field(default=(), compare=False, repr=False)
    quantity = "expected total reward"

    def evaluate(self, steps: Sequence[Outcome], agents: Sequence[int]) -> list[Earnings]:
        """v with v = r + Pv that is 0 in every recurrent class. None of those may pay."""
        chain = [[step] for step in steps]
        stuck = set(loops.endless(chain))
        if any(steps[state].reward[k] for state in stuck for k in agents):
            members = sorted(stuck)
            classes = recurrent_classes(restricted([step.to for step in steps], members))
            recurring = [[members[position] for position in found] for found in classes]
            for found, agent in product(recurring, agents):
                self._require_unpaid(steps, found, agent)
            stuck = {state for found in recurring for state in found}
        ended = [step._replace(to={}) if s in stuck else step for s, step in enumerate(steps)]
        return super().evaluate(ended, agents)

    def _require_unpaid(self, steps: Sequence[Outcome], members: list[int], agent: int) -> None:
        chain, allowed = [[step] for step in steps], {state: [0] for state in members}
        if not (cycle := loops.recurring_steps(chain, allowed, lambda step: step.reward[agent])):
            return
        rows = restricted([step.to for step in steps], members)
        inside = [Outcome(row, steps[s].reward) for s, row in zip(members, rows, strict=True)]
        gain = AverageReward().evaluate(inside, [agent])[0].values[0]
        if not gain:
            raise self.not_converging(cycle)
        raise InputError(
            f"the total reward is {'infinite' if gain > 0 else 'minus infinity'}: play can stay "
            f"for ever in {{{listed(self.states[state] for state in members)}}}, on the cycle "
            f"{self.cycle_text(cycle)}, and earns {gain} per step there; {WAY_OUT}"
        )

    def not_converging(self, cycle: Sequence[tuple[int, Outcome]]) -> InputError:
        return InputError(
            f"the total reward does not converge: play can repeat the cycle "
            f"{self.cycle_text(cycle)} for ever, with rewards that cancel on average; {WAY_OUT}"
        )

    def cycle_text(self, cycle: Sequence[tuple[int, Outcome]]) -> str:
        """Each state, with the joint action of its step if that is a pure choice."""

        def text(state: int, step: Outcome) -> str:
            plays = zip(product(*self.actions[state]), self.outcomes[state], strict=True)
            play = next((play for play, outcome in plays if outcome == step), None)
            is_choice = len(self.outcomes[state]) > 1
            return self.states[state] + (f" {play_text(play)}" if play and is_choice else "")

        shown = [text(state, step) for state, step in cycle[:_SHOWN_STEPS]]
        if len(cycle) > _SHOWN_STEPS:
            shown.append("...")
        return " -> ".join([*shown, self.states[cycle[0][0]]])

    @cached_property
    def endless(self) -> loops.Actions:
        """The states and joint actions with which the game can be kept from ending."""
        return loops.endless(self.outcomes)

    def require_ending(self, job: str) -> None:
        if self.endless:
            cycle = loops.recurring_steps(self.outcomes, self.endless, lambda _: True)
            raise InputError(
                f"with total reward, {job} needs a game that ends whatever is played, but play "
                f"can repeat the cycle {self.cycle_text(cycle)} for ever; {WAY_OUT}"
            )

    def require_defined(self, has_parameters: bool) -> None:
        """Refuse a game in which some policy pays for ever, unless a team can avoid that policy."""
        if has_parameters:
            self.require_ending("working with free parameters")
        if all(len(set(outcome.reward)) == 1 for row in self.outcomes for outcome in row):
            return
        self.require_rest("and agents whose rewards differ", WAY_OUT)

    def require_rest(self, situation: str, way_out: str) -> None:
        """Refuse a game in which some policy pays for ever."""
        if cycle := loops.recurring_steps(self.outcomes, self.endless, lambda o: any(o.reward)):
            raise InputError(
                f"with total reward {situation}, every policy must end or come to rest at reward "
                f"0, but play can repeat the cycle {self.cycle_text(cycle)} for ever, whose first "
                f"step pays ({listed(cycle[0][1].reward)}); {way_out}"
            )

    @property
    def horizon(self) -> Number:
        return fmpq(rational(max(self.longest_play)).ceil())

    @cached_property
    def longest_play(self) -> Vector:
        """The most steps that any policy can expect, from each state."""
        self.require_ending("proving bounds on values")
        steps = [row[0] for row in self.outcomes]
        for _ in track(count(), "The length of play"):
            solved = fixed_point([step.to for step in steps], [[ONE]] * len(steps)).values()
            lengths = [length for (length,) in solved]
            # The present step comes first, so that it wins a tie.
            longer = [
                max([step, *row], key=lambda outcome: outcome.expected(lengths))
                for step, row in zip(steps, self.outcomes, strict=True)
            ]
            if longer == steps:
                break
            steps = longer
        return lengths

    def shares_of_play(self, start: Mapping[int, Number]) -> Callable[[int, Outcome], Number]:
        """A positive share for each state and outcome. Under any policy, a play's shares have
        the expected sum 1, because they are differences of one potential.
        """
        lengths = self.longest_play
        whole = from_start(lengths, start)
        return lambda state, step: (lengths[state] - step.expected(lengths)) / whole

    def payoff_words(self, has_start: bool) -> tuple[str, str]:
        if has_start:
            return "start value", f"the {self.quantity} from the start"
        return "mean value", f"the mean over all states of the {self.quantity}"


def may_never_end(criterion: Criterion) -> bool:
    """Whether it is the total reward of a game that some policy never ends."""
    return isinstance(criterion, TotalReward) and bool(criterion.endless)


def require_finite_totals(criterion: Criterion, job: str) -> None:
    """Refuse a job that needs the payoff of every policy, if some total reward is not finite."""
    if isinstance(criterion, TotalReward):
        criterion.require_rest(f"in {job}", f"use `solve` for an optimal policy, or {WAY_OUT}")
