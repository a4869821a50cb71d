"""Large MDPs proven to 1e-9, against QuantEcon's fastest method at that tolerance."""

import math

import numpy as np
from scipy import sparse

import markovgames as mg
from benchmarks.measuring import Line, once, peak_memory, timed

ACTIONS = 4
METHODS = {"mpi": "modified policy iteration", "pi": "policy iteration"}
PATIENCE = 2.5  # a peer is stopped after about this many times our time, loading included


def matrix_of(targets, chances, size):
    width = targets.shape[-1]
    starts = np.arange(0, targets.size + 1, width, dtype=np.int32)
    entries = chances.ravel(), targets.ravel().astype(np.int32), starts
    matrix = sparse.csr_matrix(entries, (len(starts) - 1, size))
    matrix.sum_duplicates()
    return matrix


def gridworld(size):
    """Each step costs 1 until the far corner, and slips sideways with chance 0.2."""
    side = math.isqrt(size)
    row, column = np.divmod(np.arange(side * side, dtype=np.int32), side)
    moved = [
        np.clip(row + down, 0, side - 1) * side + np.clip(column + right, 0, side - 1)
        for down, right in [(-1, 0), (0, 1), (1, 0), (0, -1)]
    ]
    targets = np.stack(moved, axis=1)[:, [[a, (a + 1) % 4, (a + 3) % 4] for a in range(4)]]
    rewards = np.full((len(row), ACTIONS), -1.0)
    targets[-1], rewards[-1] = len(row) - 1, 0
    return rewards, matrix_of(targets, np.tile([0.8, 0.1, 0.1], rewards.size), len(row))


def queue(size):
    """Faster service costs more. Waiting costs 0.01 per customer, and little more past 100."""
    length, service = np.arange(size)[:, None], np.array([0.2, 0.3, 0.4, 0.5])
    targets = np.clip(length[:, :, None] + np.tile([-1, 0, 1], (ACTIONS, 1)), 0, size - 1)
    chances = np.stack([service, 0.65 - service, np.full(ACTIONS, 0.35)], axis=1)
    rewards = -np.minimum(length / 100, 1 + length / size) - service**2
    return rewards, matrix_of(targets, np.tile(chances, (size, 1)), size)


def random_graph(size):
    """Each action leads to five random states."""
    random = np.random.default_rng(0)
    chances = random.random((size * ACTIONS, 5))
    chances /= chances.sum(axis=1, keepdims=True)
    targets = random.integers(size, size=chances.shape, dtype=np.int32)
    return random.random((size, ACTIONS)), matrix_of(targets, chances, size)


def pairs(rewards):
    states, actions = np.divmod(np.arange(rewards.size), ACTIONS)
    return {"s_indices": states, "a_indices": actions}


def proven(game):
    solution = mg.solve(game, tolerance=1e-9)
    low, high = solution.bounds["s0"]
    assert high - low <= 1e-9
    return solution


def loaded_and_solved(model, size, discount):
    rewards, transitions = model(size)
    return proven(mg.MarkovGame.from_mdp(rewards.ravel(), transitions, discount, **pairs(rewards)))


def peer_time(peer, method, seconds, values):
    """Its time, and whether it finished. If not, the time is that of the steps it was allowed."""
    steps = 1
    if method == "mpi":
        steps = max(20, int(seconds / once(lambda: peer.solve(method, max_iter=2))[0] * 2))
    while True:
        took, result = once(lambda s=steps: peer.solve(method, epsilon=1e-9, max_iter=s))
        finished = result.num_iter < steps or np.abs(result.v - values).max() < 1e-9
        if finished or took > seconds:
            return took, finished
        steps = max(steps + 1, int(1.2 * steps * seconds / took))


def compared(model, size, discount):
    from quantecon.markov import DiscreteDP

    rewards, transitions = model(size)
    given, indices = (rewards.ravel(), transitions, discount), pairs(rewards)
    loading, game = once(lambda: mg.MarkovGame.from_mdp(*given, **indices))
    solving, solution = once(lambda: proven(game))
    if solving < 0.3:
        solving = timed(lambda: proven(game), 0.5, False)
    peer_loading, peer = once(lambda: DiscreteDP(*given, **indices))
    # Policy iteration factorises: that fills in on a random graph, and takes 10 s on a large grid.
    factorises = model is queue or (model is gridworld and size <= 10**5)
    allowed, values = PATIENCE * (loading + solving), solution.arrays.values
    times = {m: peer_time(peer, m, allowed, values) for m in METHODS if m == "mpi" or factorises}
    method = min(times, key=lambda m: (not times[m][1], times[m][0]))
    took, finished = times[method]
    job = f"{model.__name__.replace('_', ' ').capitalize()}, {size:,} states, discount {discount}"
    name, note = f"QuantEcon, {METHODS[method]}", "" if finished else "the peer had not finished"
    yield Line(job, solving, name, took, 2, note)
    yield Line("The same, with loading", loading + solving, name, peer_loading + took, 1, note)


def run(small=10**5, large=10**6):
    for model in queue, random_graph:  # so that both sides have compiled
        list(compared(model, 10**4, 0.99))
    loaded_and_solved(gridworld, 10**4, 1)
    for model in gridworld, queue, random_graph:
        for discount in 0.9, 0.99, 0.999:
            yield from compared(model, small, discount)
        yield from compared(model, large, 0.99)
    for size in small // 10, small, large:
        took, _ = once(lambda size=size: loaded_and_solved(random_graph, size, None))
        yield Line(f"Random graph, {size:,} states, average reward, from scratch", took, "", 0)
    took, _ = once(lambda: loaded_and_solved(gridworld, small, 1))
    yield Line(f"Gridworld, {small:,} states, total reward, from scratch", took, "", 0)
    code = f"from benchmarks.large_models import *; loaded_and_solved(random_graph, {large}, 0.99)"
    took, peak = once(lambda: peak_memory(code))
    yield Line(f"Random graph, {large:,} states, in a new process", took, "", 0, None, peak)
