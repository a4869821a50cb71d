"""How long exact values would take. The estimate reads the input alone, and never a clock."""

from __future__ import annotations

import math
from collections.abc import Iterable
from graphlib import TopologicalSorter

from flint import fmpq

from markovgames import limits
from markovgames.algebra.fields import Number, is_rational
from markovgames.games.criteria.selection import is_total
from markovgames.games.game import MarkovGame
from markovgames.games.policies import Mixture

_FEW_STATES = 30
_SAMPLES = 16  # states whose numbers are measured
# Seconds, fitted to exact policy iteration on grids, queues and random graphs.
_PER_ENTRY, _PER_ARRAY_ENTRY = 4e-6, 1.5e-5
_PER_LONG_NUMBER = 5e-10  # times its bits to the power 1.5
_PER_DENSE_STEP = 2e-11  # times the bits of a row


def _bits(numbers: Iterable[Number]) -> float:
    return math.log2(math.lcm(*(int(number.q) for number in numbers if is_rational(number))))


def _row_bits(game: MarkovGame, mixture: Mixture | None) -> float:
    """By how many bits one more state lengthens the denominator of a value."""
    size, found = len(game.states), []
    for state in range(0, size, -(-size // _SAMPLES)):
        row = game.outcomes[state]
        bits = max(_bits(row[0].to.values()), _bits(row[-1].to.values()))
        strategies = () if mixture is None else mixture[state]
        found.append(bits + sum(_bits(strategy.values()) for strategy in strategies))
    return 1 + sum(found) / len(found) + _bits(game.discounts or ())


def _class_sizes(game: MarkovGame) -> tuple[list[int], list[tuple[int, int]]]:
    """The size of each class of states that can reach each other, and the links between them."""
    import numpy as np
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    floats = game.floats
    sources, targets, _ = floats.moves(np.ones(len(floats.which)))
    graph = csr_array((np.ones(len(sources)), (sources, targets)), (floats.size, floats.size))
    count, labels = connected_components(graph, connection="strong")
    links = np.unique(labels[sources].astype(np.int64) * count + labels[targets]).tolist()
    return np.bincount(labels).tolist(), [divmod(link, count) for link in links]


def _deepest(sizes: list[int], links: list[tuple[int, int]]) -> int:
    """The most states in the classes along one path."""
    later: dict[int, list[int]] = {label: [] for label in range(len(sizes))}
    for source, target in links:
        if source != target:
            later[source].append(target)
    depths = sizes.copy()
    for label in TopologicalSorter(later).static_order():
        depths[label] += max((depths[target] for target in later[label]), default=0)
    return max(depths)


def is_affordable(
    game: MarkovGame, seconds: float | None = None, mixture: Mixture | None = None
) -> bool:
    """Whether exact values take about `seconds` at most. With `mixture`, those of that policy."""
    seconds = limits.EXACT_SECONDS if seconds is None else seconds
    size = len(game.states)
    if game.arrays:
        seconds -= _PER_ARRAY_ENTRY * len(game.floats.chances)
    elif size <= _FEW_STATES:
        return seconds > 0
    else:
        seconds -= _PER_ENTRY * sum(len(outcome.to) for outcome in game.distinct_outcomes)
    if seconds <= 0:
        return False
    bits = _row_bits(game, mixture)

    def cost(largest_class: int, depth: int) -> float:
        long_numbers = _PER_LONG_NUMBER * size * math.pow(depth * bits, 1.5)
        return long_numbers + _PER_DENSE_STEP * largest_class**3 * bits

    if cost(size, size) <= seconds:
        return True
    sizes, links = _class_sizes(game)
    largest = max(sizes)
    return cost(largest, largest) <= seconds and cost(largest, _deepest(sizes, links)) <= seconds


def needs_bounds(game: MarkovGame, mixture: Mixture | None = None) -> bool:
    """Whether exact values would take too long, in a game that floating point can bound."""
    if game.parameters or is_affordable(game, mixture=mixture):
        return False
    if not is_total(game.discounts):
        return True
    return game.is_team if mixture is None else not _has_tiny_chances(mixture, len(game.agents))


def _has_tiny_chances(mixture: Mixture, agents: int) -> bool:
    """Whether a joint action may be too rare for floats, which would then see other loops."""
    from markovgames.games.array_policies import ArrayMixture, ListedMixture, Responding

    while isinstance(mixture, Responding):
        mixture = mixture.others
    if isinstance(mixture, ListedMixture):
        mixture = mixture.listed
    elif isinstance(mixture, ArrayMixture):  # pure, or the short decimals of two opponents
        return False
    least = fmpq(1, 10 ** (150 // agents))
    chances = (chance for row in mixture for strategy in row for chance in strategy.values())
    return any(is_rational(chance) and 0 < chance < least for chance in chances)
