"""The lower levels of `elimination.descend`, compiled, for floats and for residues."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from markovgames.execution.compiling import compiled

_LOW_WORD = np.uint64(2**32 - 1)
_WORD_BITS = np.uint64(32)


@compiled
def _product(left: np.uint64, right: np.uint64) -> np.uint64:
    """Of the low words. A processor multiplies several of those at once, unlike whole numbers."""
    return (left & _LOW_WORD) * (right & _LOW_WORD)


@compiled
def _eliminate(old: Any, new: Any, out: Any, weights: int, modulus: Any, inverse: Any) -> None:
    rows, columns, count, batch = new.shape
    skipped = old.shape[1] - columns
    for joint in range(count):
        out[:batch] = 0
        for column in range(1, weights):
            weight = old[joint, column]
            for n in range(batch):
                out[n] += weight[n]
                if modulus is not None:
                    out[n] = out[n] - modulus if out[n] > modulus else out[n]
        if modulus is None:
            for n in range(batch):
                out[n] = 1.0 / out[n]
        for row in range(rows):
            entering = old[count + row, 0]
            for column in range(columns):
                entry, pivot = old[count + row, column + skipped], old[joint, column + skipped]
                target = new[row, column, joint]
                for n in range(batch):
                    if modulus is None:
                        target[n] = entry[n] + entering[n] * (pivot[n] * out[n])
                    else:
                        # Montgomery's reduction also divides by 2**32. That scales the whole row,
                        # which changes no payoff.
                        wide = _product(entry[n], out[n]) + _product(entering[n], pivot[n])
                        wide += _product(_product(wide, inverse), modulus)
                        wide >>= _WORD_BITS
                        target[n] = wide - modulus if np.int64(wide) > np.int64(modulus) else wide


@compiled
def _close_classes(old: Any, out: Any, count: int, weights: int, locked: int) -> None:
    """Send each pivot row that has no way out to the sink, with its gain locked in."""
    batch = old.shape[2]
    for joint in range(count):
        out[:batch] = 0
        for column in range(1, weights):
            weight = old[joint, column]
            for n in range(batch):
                out[n] += weight[n]
        for payoff in range(locked + 1):
            source = old[joint, weights + payoff]
            target = old[joint, weights + locked + payoff if payoff else weights - 1]
            for n in range(batch):
                target[n] = source[n] if out[n] == 0 else target[n]


@compiled
def walk(
    nodes: NDArray[Any],
    counts: NDArray[np.int64],
    bases: NDArray[np.int64],
    order: NDArray[np.int64],
    offsets: NDArray[np.int64],
    table: NDArray[Any],
    modulus: Any,
    inverse: Any,
    locked: int,
) -> None:
    """Finish each node's tree in the cache, and write leaf order[i] at bases[node] + offsets[i].

    With no modulus, `table` gets the payoffs; otherwise time and the rewards. `inverse` is
    -1 / modulus modulo 2**32. Without an anchor, `locked` is the number of payoffs, and the sink
    counts as a last state whose one row is the start. Otherwise `locked` is 0.
    """
    room, batch = 0, 1
    for level in range(len(counts)):
        room = max(room, counts[level:].sum() * (nodes.shape[2] - level) * batch)
        batch *= counts[level]
    front, back = np.empty(room, nodes.dtype), np.empty(room, nodes.dtype)
    out = np.empty(batch, nodes.dtype)
    for node in range(len(nodes)):
        old = nodes[node].reshape(nodes.shape[1], nodes.shape[2], 1)
        for level in range(len(counts) - 1):
            count, weights, batch = counts[level], len(counts) - level, old.shape[2]
            rows, columns = old.shape[0] - count, old.shape[1] - 1
            if locked:
                _close_classes(old, out, count, weights, locked)
                if weights == 2:  # only the sink's weight and what it has locked in are left to use
                    columns = locked + 1
                    for row in range(old.shape[0]):
                        sink, beside_locked = old[row, 1], old[row, old.shape[1] - columns]
                        for n in range(batch):
                            beside_locked[n] = sink[n]
            elif weights == 2:
                columns -= 1
            flat = front[: rows * columns * count * batch]
            _eliminate(
                old, flat.reshape(rows, columns, count, batch), out, weights, modulus, inverse
            )
            old = flat.reshape(rows, columns, count * batch)
            front, back = back, front
        batch = old.shape[2]
        for column in range(len(table)):
            for joint in range(len(old)):
                source, time = old[joint, column + old.shape[1] - len(table)], old[joint, 0]
                if modulus is not None and column == 0:
                    source = time
                leaves = out[joint * batch : (joint + 1) * batch]
                for n in range(batch):
                    leaves[n] = source[n] / time[n] if modulus is None else source[n]
            target = table[column, bases[node] :]
            for i in range(len(order)):
                target[offsets[i]] = out[order[i]]
