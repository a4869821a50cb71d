"""Communicating classes and periods. A chain is given by each state's possible successors."""

import math
from collections.abc import Collection, Iterable, Sequence
from typing import TypeAlias

from markovgames.errors import listed

Successors: TypeAlias = Sequence[Collection[int]]

_FEW_STATES = 32  # a search from each of them is quicker than loading networkx


def is_irreducible(successors: Successors) -> bool:
    """Whether every state reaches every other. Quick, because this is the common case."""
    size = len(successors)
    if all(len(row) == size for row in successors):
        return True
    predecessors: list[list[int]] = [[] for _ in successors]
    for state, row in enumerate(successors):
        for target in row:
            predecessors[target].append(state)
    return len(depths(successors, [0])) == size == len(depths(predecessors, [0]))


def depths(successors: Successors, sources: Iterable[int]) -> dict[int, int]:
    """The states that `sources` reach, each with the least number of steps."""
    depth = dict.fromkeys(sources, 0)
    queue = list(depth)
    for state in queue:
        for target in successors[state]:
            if target not in depth:
                depth[target] = depth[state] + 1
                queue.append(target)
    return depth


def communicating_classes(successors: Successors) -> list[list[int]]:
    """The classes of states that reach each other, in order of their first states."""
    if is_irreducible(successors):
        return [list(range(len(successors)))]
    if len(successors) <= _FEW_STATES:
        reached = [depths(successors, [state]) for state in range(len(successors))]
        classes = {frozenset(t for t in row if s in reached[t]) for s, row in enumerate(reached)}
        return sorted(map(sorted, classes))
    import networkx as nx

    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(range(len(successors)))
    graph.add_edges_from((state, target) for state, row in enumerate(successors) for target in row)
    return sorted(map(sorted, nx.strongly_connected_components(graph)))


def is_closed(successors: Successors, members: Collection[int]) -> bool:
    inside = set(members)
    return len(inside) == len(successors) or all(inside.issuperset(successors[s]) for s in inside)


def recurrent_classes(successors: Successors) -> list[list[int]]:
    return [c for c in communicating_classes(successors) if is_closed(successors, c)]


def period(successors: Successors, members: Sequence[int]) -> int:
    """The greatest common divisor of the lengths of a class's cycles; 0 if it has none."""
    index = {state: position for position, state in enumerate(members)}
    inside = [[index[t] for t in successors[state] if t in index] for state in members]
    depth = depths(inside, [0])
    return math.gcd(*{depth[s] + 1 - depth[t] for s, row in enumerate(inside) for t in row})


def classes_text(states: Sequence[str], classes: Iterable[Iterable[int]]) -> str:
    return listed(f"{{{listed(states[state] for state in members)}}}" for members in classes)
