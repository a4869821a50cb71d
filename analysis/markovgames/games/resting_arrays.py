"""A large game with total reward, which ends where it has come to rest and stays in arrays."""

from __future__ import annotations

import numpy as np

from markovgames.algebra.fields import ZERO
from markovgames.games.array_outcomes import ArrayOutcomes
from markovgames.games.float_loops import ChoiceGraph, Mask
from markovgames.games.outcomes import Outcome


class RestingOutcomes(ArrayOutcomes):
    """The `given` outcomes, except that the game ends in the `resting` states."""

    def __init__(self, given: ArrayOutcomes, resting: Mask) -> None:
        states, checked = given.states, given.checked
        ended = np.repeat(resting, np.diff(states.first))
        checked = checked._replace(
            chances=np.where(np.repeat(ended, np.diff(states.rows.starts)), 0.0, checked.chances),
            doubtful=None if checked.doubtful is None else checked.doubtful & ~ended,
            endings=np.where(ended, 1.0, 0.0 if checked.endings is None else checked.endings),
            has_zeros=True,
        )
        super().__init__(given.agents, given.names, states, checked, given.reading)
        self.given, self.resting = given, resting
        self.end = Outcome({}, (ZERO,) * len(given.agents))

    def __reduce__(self) -> tuple[object, ...]:
        return RestingOutcomes, (self.given, self.resting)

    def item(self, index: int) -> tuple[Outcome, ...]:
        if self.resting[index]:
            return (self.end,) * int(self.states.shapes[index].prod())
        return super().item(index)

    def outcome(self, row: int) -> Outcome:
        return self.end if self.resting[self.states.place(row)[0]] else super().outcome(row)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, RestingOutcomes) and self.given == other.given:
            return True
        return super(ArrayOutcomes, self).__eq__(other)  # state by state


def ended_at_rest(outcomes: ArrayOutcomes) -> tuple[ArrayOutcomes, int]:
    """The outcomes that end in the states of `loops.resting_states`, and how many those are."""
    states = outcomes.states
    paying = (states.rewards != 0).any(axis=1)
    if states.by_arrival:
        rows = np.repeat(np.arange(len(states.rows)), np.diff(states.rows.starts))
        paying = (
            np.bincount(rows[paying & (outcomes.checked.chances > 0)], None, len(states.rows)) > 0
        )
    paid_in = np.flatnonzero(np.logical_or.reduceat(paying, states.first[:-1]))
    if len(paid_in) == len(states):
        return outcomes, 0
    graph = ChoiceGraph.of(outcomes.floats)
    recurring, _ = graph.end_components(np.isinf(graph.distances(paid_in))[graph.states])
    resting = np.bincount(graph.states[recurring], minlength=len(states)) > 0
    count = int(np.count_nonzero(resting))
    return (RestingOutcomes(outcomes, resting) if count else outcomes), count
