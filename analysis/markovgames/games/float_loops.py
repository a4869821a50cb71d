"""Where play can go on for ever in a large game. Only which probabilities are stored matters."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack
from scipy.sparse.csgraph import connected_components, dijkstra

from markovgames.algebra.array_types import Floats, Integers
from markovgames.execution.compiling import compiled
from markovgames.execution.progress import pulse
from markovgames.games.float_form import FloatForm

Mask: TypeAlias = NDArray[np.bool_]


@compiled
def _drop_dead_ends(
    starts: Integers, entering: Integers, states: Integers, allowed: Mask, left: Integers
) -> None:
    """Disallow the choices that may lead to a state with none `left`, until there are no more."""
    lost, count = np.empty(len(left), np.int64), 0
    for state in range(len(left)):
        if not left[state]:
            lost[count], count = state, count + 1
    while count:
        count -= 1
        state = lost[count]
        for choice in entering[starts[state] : starts[state + 1]]:
            if allowed[choice]:
                allowed[choice] = False
                left[states[choice]] -= 1
                if not left[states[choice]]:
                    lost[count], count = states[choice], count + 1


@dataclass(frozen=True, eq=False)
class ChoiceGraph:
    """Choice c belongs to states[c], and has row c of `chances`. The last column is the end.

    Choices are in the order of their states, and no row is empty.
    """

    states: Integers
    chances: csr_array[np.float64]

    @classmethod
    def of(cls, form: FloatForm) -> ChoiceGraph:
        """The graph whose choices are the joint actions."""
        count = len(form.starts) - 1
        moves = csr_array((form.chances, form.targets, form.starts), (count, form.size))
        endings = np.zeros(count) if form.endings is None else form.endings
        chances = csr_array(hstack([moves, csr_array(endings[:, None])], format="csr"))
        return cls(np.repeat(np.arange(form.size), np.diff(form.first)), chances[form.which])

    @property
    def size(self) -> int:
        """The number of states, which is also the index of the end."""
        return self.chances.shape[1] - 1

    def among(self, choices: Mask | Integers) -> ChoiceGraph:
        return ChoiceGraph(self.states[choices], self.chances[choices])

    @cached_property
    def _sources(self) -> Integers:
        return np.repeat(self.states, np.diff(self.chances.indptr))

    def links(self) -> csr_array[np.float64]:
        """From each state to those that its choices may lead to."""
        starts = self.chances.indptr[np.searchsorted(self.states, np.arange(self.size + 2))]
        entries = np.ones(self.chances.nnz), self.chances.indices.copy(), starts
        links: csr_array[np.float64] = csr_array(entries, (self.size + 1, self.size + 1))
        links.sum_duplicates()
        return links

    def stays_within(self, groups: Integers) -> Mask:
        """The choices that surely stay in their state's group. The end has a group of its own."""
        stays = groups[self.chances.indices] == groups[self._sources]
        found: Mask = np.logical_and.reduceat(stays, self.chances.indptr[:-1])
        return found

    def end_components(self, allowed: Mask) -> tuple[Mask, Integers]:
        """The allowed choices that can recur for ever, and a group for each state and the end.

        Each maximal end component is one group, and so is each other state.
        """
        groups: Integers = np.arange(self.size + 1)
        if not allowed.any():
            return allowed, groups
        # Loops are set aside, since they would let only one state drop out in each round.
        loops = allowed & self.stays_within(groups)
        moving, entering = allowed & ~loops, self.chances.tocsc()
        pattern = entering.indptr.astype(np.int64), entering.indices.astype(np.int64)
        while True:
            pulse()
            left = np.bincount(self.states[moving], minlength=self.size + 1)
            _drop_dead_ends(*pattern, self.states, moving, left)
            links = self.among(moving).links()
            groups = connected_components(links, connection="strong")[1].astype(np.int64)
            if not (leaving := moving & ~self.stays_within(groups)).any():
                return moving | loops, groups
            moving &= ~leaving

    def distances(self, goals: Integers) -> Floats:
        """The fewest steps in which each state, and then the end, may reach one of `goals`."""
        pulse()
        found: Floats = dijkstra(self.links().T, indices=goals, unweighted=True, min_only=True)
        return found

    def towards(self, goals: Integers) -> Integers:
        """For each state, a choice that may get nearer to `goals`, or -1 if it has none.

        Of several, it is the one that comes nearest on average.
        """
        distances = self.distances(goals)
        nearest = np.minimum.reduceat(distances[self.chances.indices], self.chances.indptr[:-1])
        nearer = np.flatnonzero(nearest < distances[self.states])
        means = (self.chances @ np.minimum(distances, self.size + 1))[nearer]
        nearer = nearer[np.lexsort((means, self.states[nearer]))]
        states, firsts = np.unique(self.states[nearer], return_index=True)
        found = np.full(self.size, -1)
        found[states] = nearer[firsts]
        return found

    def cycle(self, allowed: Mask, marked: Mask) -> list[int]:
        """Allowed choices that can be repeated in turn for ever, the first one marked; or []."""
        if not marked.any():
            return []
        recurring, _ = self.end_components(allowed)
        if not (recurring & marked).any():
            return []
        choices, found = np.flatnonzero(recurring), [int((recurring & marked).argmax())]
        inside, origin = self.among(choices), self.states[found]
        distances, way_back = inside.distances(origin), inside.towards(origin)
        starts, targets = self.chances.indptr, self.chances.indices
        while True:
            following = targets[starts[found[-1]] : starts[found[-1] + 1]]
            if (state := following[distances[following].argmin()]) == origin[0]:
                return found
            found.append(int(choices[way_back[state]]))
