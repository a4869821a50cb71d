"""Search for games that mix quickly: bound the relative values, and drop what they rule out.

With any weights q of positive sum, the relative values that have q . h = gain satisfy
h = r + (P - q) h. docs/methods.md gives the argument and the rounding margin.
"""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from markovgames.algebra.array_types import Floats
from markovgames.equilibria.pure.search_space import TASK_COST, BoxProblem, SearchSpace, TaskResult
from markovgames.execution.progress import pulse
from markovgames.limiting.payoff_table import Mask

_ROUNDS = 300
_SAMPLE = 32  # nodes per depth, from which the size of a search is estimated
_LARGEST = 1e6  # a box wider than this would prune nothing


def _radius(space: SearchSpace, gaps: Floats, rewards: Floats) -> Floats | None:
    """A vector w with |r| + |P - q| w < w in every row, which proves |h| <= w for every policy."""

    def image(radius: Floats) -> Floats:
        return np.maximum.reduceat(np.abs(rewards) + gaps @ radius, space.first[:-1])

    radius = np.zeros(len(space.states))
    for _ in range(_ROUNDS):
        pulse()
        radius = image(radius) + 0.01
        if (image(radius) * (1 + 1e-9) + 1e-9 * radius.max() < radius).all():
            return radius
        if radius.max() > _LARGEST:
            break
    return None


@dataclass(frozen=True)
class BoxTask:
    """A task: the subtrees of a stack of nodes, each with its allowed rows and its box."""

    problem: BoxProblem
    allowed: Mask
    boxes: Floats

    @classmethod
    def root(cls, space: SearchSpace) -> BoxTask | None:
        """None if the game mixes too slowly for any box to be proved."""
        moves, rewards = space.moves(), space.floats[1] - 0.5
        pins, radii = [], []
        for chances, paid in zip(moves, rewards, strict=True):
            tried = [pin for pin in (chances.mean(axis=0), chances.min(axis=0)) if pin.sum() > 1e-9]
            attempts = [(_radius(space, abs(chances - pin), paid), pin) for pin in tried]
            proved = [(radius, pin) for radius, pin in attempts if radius is not None]
            if not proved:
                return None
            radius, pin = min(proved, key=lambda pair: pair[0].sum())
            pins.append(pin)
            radii.append(radius)
        box = np.array([np.zeros_like(radii), radii])
        margin = 16 * (len(space.states) + 16) * 2.0**-53 * (1 + box.max())
        problem = (space.first, space.changes, moves, rewards, np.array(pins), margin)
        return cls(problem, np.ones((1, moves.shape[1]), bool), box[None])

    @property
    def node_cost(self) -> int:
        """In microseconds, roughly."""
        rows, states = self.allowed.shape[1], self.boxes.shape[-1]
        return int(2 + rows * states // 200)

    def _with_room(self) -> tuple[Mask, Floats]:
        """A copy of the stack. Each level of a descent adds fewer nodes than its state has rows."""
        nodes, rows = self.allowed.shape
        allowed = np.resize(self.allowed, (nodes + rows, rows))
        return allowed, np.resize(self.boxes, (len(allowed), *self.boxes.shape[1:]))

    def estimated_nodes(self) -> int:
        """The size of the search, from a random sample of the nodes at each depth.

        The estimate is unbiased, so it is k times too large with a chance of at most 1/k.
        """
        from markovgames.equilibria.pure.box_kernel import explore

        random = np.random.RandomState(0)
        allowed, boxes = self._with_room()
        leaf = np.empty((1, boxes.shape[-1]), np.int64)
        sample = list(zip(self.allowed, self.boxes, strict=True))
        total, width = Fraction(0), Fraction(len(sample))  # the nodes so far, and at this depth
        while sample:
            total += width
            children: list[tuple[Mask, Floats]] = []
            for node in sample:
                pulse()
                allowed[0], boxes[0] = node
                count, _, _ = explore(self.problem, allowed, boxes, 1, leaf, 1)
                children += zip(allowed[:count].copy(), boxes[:count].copy(), strict=True)
            width *= Fraction(len(children), len(sample))
            sample = [children[i] for i in random.permutation(len(children))[:_SAMPLE]]
        return round(total)

    def run(self, space: SearchSpace) -> TaskResult:
        from markovgames.equilibria.pure.box_kernel import explore

        states, (allowed, boxes) = len(space.states), self._with_room()
        leaves = np.empty((1 + TASK_COST // space.confirmation_cost, states), np.int64)
        budget = 1 + TASK_COST // self.node_cost
        depth, found, visited = explore(
            self.problem, allowed, boxes, len(self.allowed), leaves, budget
        )
        halves = [part for part in np.array_split(np.arange(depth), 2) if len(part)]
        return TaskResult(
            space.confirmed(leaves[:found].tolist()),
            [BoxTask(self.problem, allowed[part], boxes[part]) for part in halves],
            visited * self.node_cost + found * space.confirmation_cost,
        )
