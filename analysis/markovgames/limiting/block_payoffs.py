"""Every policy of a box, through the elimination: exactly, in floats, or modulo a prime."""

from __future__ import annotations

import math
import sys
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from markovgames.algebra.fields import ONE, Number
from markovgames.algebra.parameters import Parameters
from markovgames.algebra.rational_functions import polynomial_parts
from markovgames.chains.evaluation import pure_payoffs
from markovgames.execution.progress import track
from markovgames.execution.spreading import cores, spread
from markovgames.games.near_limits import limit_parts
from markovgames.limiting.elimination import Nodes, descend, descend_from_start, leaves, positions
from markovgames.limiting.elimination_rows import PayoffSystem, cleared_positively
from markovgames.limiting.grid import Grid

EXACT_BLOCK = 2**14
COMPILE_FROM = 2**24  # policies; below this numpy is done before numba has loaded
COMPILED_FROM = 2**14  # the same once the kernel is loaded
_ARRAY_BLOCK = 2**16
_COMPILED_BLOCK = 2**20
_SUBTREE = 2**12  # leaves that the kernel keeps in the processor's cache
_TINY = 2.0**-1000


class Ratios(NamedTuple):
    """Exact numbers, unreduced: integers or polynomials over positive ones."""

    tops: Nodes
    bottoms: Nodes


def _leaves(system: PayoffSystem, grid: Grid, matrix: Nodes, modulus: int | None = None) -> Nodes:
    """[denominator, then each numerator][policy], in the grid's order."""
    plan = system.arranged(grid)
    places = positions(plan.offsets)
    if system.anchor is not None:
        found = leaves(plan.root(matrix), plan.counts, modulus)
    else:
        (found,), classes = descend_from_start(
            plan.root(matrix), plan.counts, len(plan.counts), modulus, matrix is system.rows
        )
        if system.game.start is None and classes.max() > 1:
            pure_payoffs(system.game, grid.joints(int(places[classes > 1].min())))  # raises
    ordered = np.empty_like(found)
    ordered[:, places] = found
    return ordered


def exact_block(system: PayoffSystem, grid: Grid) -> list[Ratios]:
    """Each payoff of every policy in a small box."""
    if system.anchor is not None or not system.game.parameters:
        time, *rewards = _leaves(system, grid, system.integers)
        return [Ratios(reward, time) for reward in rewards]
    # Unreduced polynomials would grow with each class that closes.
    _, *gains = _leaves(system, grid, system.rows)  # the sink's weight has reached 1
    return [as_ratios(column.tolist(), system.game.parameters) for column in gains]


def as_ratios(numbers: list[Any], parameters: Parameters) -> Ratios:
    if parameters:
        split = [cleared_positively([number], parameters) for number in numbers]
        tops, bottoms = [top for (top,), _ in split], [bottom for _, bottom in split]
    else:
        tops, bottoms = [int(x.p) for x in numbers], [int(x.q) for x in numbers]
    return Ratios(np.fromiter(tops, object), np.fromiter(bottoms, object))


def limit_ratios(numbers: Ratios, parameters: Parameters, scale: Number = ONE) -> Ratios:
    """The limits of scale * numbers, for a game that is taken near a limit."""
    top, bottom = polynomial_parts(scale, len(parameters))
    pairs = zip(*numbers, strict=True)
    found = [limit_parts(t * top, b * bottom, parameters) for t, b in pairs]
    return Ratios(*(np.fromiter(side, object, len(found)) for side in zip(*found, strict=True)))


def estimate(system: PayoffSystem, grid: Grid, table: NDArray[np.float64]) -> None:
    """Fill table[payoff, policy], scaled into [0, 1], to within the system's slack.

    An estimate is 0 only where the scaled payoff is exactly 0.
    """
    if system.floats is not None:
        _fill(system, grid, system.floats, table, None)
        return
    _, low, span = system.scaled_rates
    for place, block in track(grid.runs(EXACT_BLOCK), "Exact table", _count(grid, EXACT_BLOCK)):
        for column, (tops, bottoms) in enumerate(exact_block(system, block)):
            shift, scale = low[column], span[column] or low[column] ** 0
            above = (tops * int(shift.q) - bottoms * int(shift.p)) * int(scale.q)
            values = (above / (bottoms * int(shift.q * scale.p))).astype(np.float64)
            table[column, place] = np.where(above.astype(bool), np.maximum(values, _TINY), 0.0)


def residues(
    system: PayoffSystem, grid: Grid, column: int, prime: int, passes: int
) -> NDArray[Any]:
    """[time, reward][policy] modulo a prime below 2**31, each policy's pair times some residue.

    The prime itself may stand for 0.
    """
    integers = system.integers
    matrix = np.where(integers.astype(bool), (integers - 1) % prime + 1, 0).astype(np.uint64)
    matrix[:, system.time + 1] = matrix[:, system.time + 1 + column]
    table = np.empty((2, grid.size), np.uint32)
    matrix = matrix[:, : system.time + 2]
    if system.anchor is None:
        matrix = np.pad(matrix, [(0, 0), (0, 1)])  # nothing is locked in yet
    _fill(system, grid, matrix, table, prime, passes)
    return table


def _count(grid: Grid, limit: int) -> int:
    return grid.tile_count(grid.widths(limit))


def _fill(
    system: PayoffSystem,
    grid: Grid,
    matrix: Nodes,
    table: Nodes,
    modulus: int | None,
    passes: int = 1,
) -> None:
    least = COMPILED_FROM if f"{__package__}.elimination_kernel" in sys.modules else COMPILE_FROM
    counts_classes = system.anchor is None and system.game.start is None  # the kernel does not
    fast = not counts_classes and len(system.states) > 1 and grid.size * passes >= least
    limit = min(_COMPILED_BLOCK, max(_ARRAY_BLOCK, grid.size // 8)) if fast else _ARRAY_BLOCK

    def fill(run: tuple[slice, Grid]) -> None:
        place, block = run
        if fast:
            _compiled(system, block, matrix, table, place.start, modulus)
        else:
            found = _leaves(system, block, matrix, modulus)
            table[:, place] = found if modulus else found[1:] / found[0]

    if grid.size <= limit:
        fill((slice(0, grid.size), grid))
        return
    with ThreadPoolExecutor(cores()) as threads:  # numpy and the kernel release the interpreter
        filled = spread(fill, grid.runs(limit), threads)
        deque(track(filled, "Limiting game", _count(grid, limit)), maxlen=0)


def _compiled(
    system: PayoffSystem, grid: Grid, matrix: Nodes, table: Nodes, first: int, modulus: int | None
) -> None:
    from markovgames.limiting.elimination_kernel import walk

    plan, top = system.arranged(grid), 0
    while len(plan.counts) - top > 2 and math.prod(plan.counts[top:]) > _SUBTREE:
        top += 1
    if system.anchor is None:
        nodes, _ = descend_from_start(plan.root(matrix), plan.counts, top, modulus)
        counts, locked = [*plan.counts[top:], 1], (matrix.shape[1] - system.time - 1) // 2
    else:
        nodes = descend(plan.root(matrix), plan.counts, top, modulus)
        counts, locked = plan.counts[top:], 0
    offsets = positions(plan.offsets[top:])
    order = np.argsort(offsets)
    walk(
        np.ascontiguousarray(nodes.transpose(2, 0, 1)),
        np.array(counts),
        first + positions(plan.offsets[:top]),
        order.astype(np.uint64),
        offsets[order].astype(np.uint64),
        table,
        modulus and np.uint64(modulus),
        modulus and np.uint64(pow(-modulus, -1, 2**32)),
        locked,
    )
