"""A large MDP with total reward, in which each end component at reward 0 is one state.

Play moves within such a component for free, so its states have one value. The merged state has
their other choices, and one more, which stops. docs/methods/large-models.md has the argument.
"""

from __future__ import annotations

from typing import NamedTuple, cast

import numpy as np
from scipy.sparse import csr_array, vstack

from markovgames.algebra.array_types import Floats, Integers
from markovgames.errors import InputError
from markovgames.execution.progress import track
from markovgames.games.criteria.total_reward import WAY_OUT, TotalReward
from markovgames.games.float_loops import ChoiceGraph, Mask
from markovgames.games.game import MarkovGame
from markovgames.games.outcomes import Outcome

_UNDERFLOW = 1e-300
_NAMED_STEPS = 100  # of a cycle, which is more than a message shows


class Signs(NamedTuple):
    """The choices whose exact rewards may be positive, and those whose rewards may be negative."""

    gains: Mask
    losses: Mask

    @classmethod
    def of(cls, game: MarkovGame, agent: int) -> Signs:
        """Those of the joint actions, none of which is in both."""
        if (arrays := game.arrays) is None:
            paid = [outcome.reward[agent] for outcome in game.floats.distinct]
            signs = np.array([(reward > 0, reward < 0) for reward in paid])[game.floats.which]
            return cls(signs[:, 0], signs[:, 1])
        given, rows = arrays.states.rewards[:, agent], arrays.states.rows
        if not arrays.states.by_arrival:
            return cls(given > 0, given < 0)
        given = np.where(arrays.checked.chances > 0, given, 0)
        row_of = np.repeat(np.arange(len(rows)), np.diff(rows.starts))
        gains, losses = (
            np.bincount(row_of[s], None, len(rows)) > 0 for s in (given > 0, given < 0)
        )
        (means, error), has_both = game.floats.paid(agent), gains & losses
        gains[has_both], losses[has_both] = means[has_both] > 0, means[has_both] < 0
        unclear = np.flatnonzero(has_both & ~(np.abs(means) > 2 * error + _UNDERFLOW)).tolist()
        for row in track(unclear, "Reading rewards that may cancel", len(unclear)):
            reward = arrays.outcome(row).reward[agent]
            gains[row], losses[row] = reward > 0, reward < 0
        return cls(gains, losses)

    @property
    def unpaid(self) -> Mask:
        return ~(self.gains | self.losses)

    def mixed(self, weights: csr_array) -> Signs:
        return Signs(*(weights @ sign.astype(float) > 0 for sign in self))


class MergedLoops:
    """State s of `given` is part of the state groups[s] of `graph`.

    The choice c of `graph` is origins[c] of `given`. Past the last of those, it is a stop: the
    first in the state resting[0] of `given`, and so on.
    """

    def __init__(self, given: ChoiceGraph, unpaid: Mask, groups: Integers | None = None) -> None:
        """`groups` may merge more than the end components, which can only raise the values."""
        self.given, self.unpaid = given, unpaid
        idle, components = given.end_components(unpaid)
        groups = components if groups is None else groups
        self.inner = unpaid & given.stays_within(groups)
        # Groups keep the order of their states, on which sweeps rely, and the end stays last.
        _, firsts, groups = np.unique(groups, return_index=True, return_inverse=True)
        self.groups: Integers = np.argsort(np.argsort(firsts))[groups]
        self.resting: Integers = np.unique(firsts[groups[given.states[idle]]])
        size, stops = len(firsts) - 1, len(self.resting)
        entries = given.chances.data, self.groups[given.chances.indices], given.chances.indptr
        moves = csr_array(entries, (len(given.states), size + 1), copy=True)
        ends = np.ones(stops), np.full(stops, size), np.arange(stops + 1)
        chances = csr_array(vstack([moves, csr_array(ends, (stops, size + 1))], format="csr"))
        chances.sum_duplicates()
        states = self.groups[np.append(given.states, self.resting)]
        # A choice that cannot leave its group is of no use, whatever it costs.
        useful = np.flatnonzero(np.append(~given.stays_within(self.groups), np.ones(stops, bool)))
        self.origins: Integers = useful[np.argsort(states[useful], kind="stable")]
        self.graph = ChoiceGraph(states, chances).among(self.origins)

    def plateaus(self, values: Floats, gap: float) -> MergedLoops:
        """As if play could move freely between neighbours whose values are within `gap`."""
        given, size = self.given, self.given.size
        links = given.among(self.unpaid).links()[:size, :size].tocoo()
        is_level = np.abs(values[links.row] - values[links.col]) <= gap
        pairs = links.row[is_level], links.col[is_level]
        sources, targets = np.append(*pairs), np.append(*pairs[::-1])
        entries = np.ones(len(targets)), targets, np.arange(len(targets) + 1)
        moves = vstack([given.chances, csr_array(entries, (len(targets), size + 1))], format="csr")
        states: Integers = np.append(given.states, sources).astype(np.int64)
        order = np.argsort(states, kind="stable")
        unpaid = np.append(self.unpaid, np.ones(len(sources), bool))[order]
        _, groups = ChoiceGraph(states, csr_array(moves)).among(order).end_components(unpaid)
        return MergedLoops(given, self.unpaid, groups)

    def given_policy(self, policy: Integers) -> Integers:
        """The choices of `given` that earn what a policy of `graph` does."""
        given, inner = self.given, np.flatnonzero(self.inner)
        taken = self.origins[policy]
        exits = taken[taken < len(given.states)]
        found = np.empty(given.size, np.int64)
        if len(inner):
            states, firsts = np.unique(given.states[inner], return_index=True)
            found[states] = inner[firsts]  # which is how a component stops
            way_out = given.among(inner).towards(given.states[exits])
            found[way_out >= 0] = inner[way_out[way_out >= 0]]
        found[given.states[exits]] = exits
        return found


def require_finite(
    game: MarkovGame, merged: MergedLoops, signs: Signs, weights: csr_array | None
) -> None:
    """Refuse the totals that the signs of the rewards show to be infinite or undefined."""
    given = merged.given

    def text(cycle: list[int]) -> str:
        steps = [_step(game, int(given.states[c]), c, weights) for c in cycle[:_NAMED_STEPS]]
        return cast("TotalReward", game.criterion).cycle_text(steps)

    if cycle := given.cycle(~signs.losses, signs.gains):
        raise InputError(
            f"the total reward is infinite: play can repeat the cycle {text(cycle)} for ever, "
            f"whose first step gains and in which no step loses; {WAY_OUT}"
        )
    distances = given.distances(np.append(merged.resting, given.size))
    trapped = np.isinf(distances)[given.states]
    if trapped.any() and not (trapped & signs.gains & signs.losses).any():
        cycle = given.cycle(trapped, ~signs.unpaid)
        raise InputError(
            f"the total reward from {game.states[int(given.states[cycle[0]])]!r} is infinite or "
            "does not converge: no policy ends or comes to rest at reward 0 from there, and play "
            f"can repeat the cycle {text(cycle)} for ever; {WAY_OUT}"
        )


def _step(
    game: MarkovGame, state: int, choice: int, weights: csr_array | None
) -> tuple[int, Outcome]:
    """A step for `cycle_text`, which names no joint action for a mixture of them."""
    joints = [choice] if weights is None else weights[[choice]].indices.tolist()
    if len(joints) > 1:
        return state, Outcome({}, ())
    return state, game.outcomes[state][joints[0] - int(game.floats.first[state])]
