"""Large zero-sum games proven to 1e-9, and the default method against value iteration."""

import math

import numpy as np

import markovgames as mg
from benchmarks.large_models import matrix_of, proven
from benchmarks.measuring import Line, limit, once

STEPS = np.array([(-1, 0), (0, 1), (1, 0), (0, -1)])


def on_grid(size, steps):
    """The cell that each of `steps` leads to from each cell of a square with walls."""
    side = math.isqrt(size)
    cells = np.stack(np.divmod(np.arange(side * side), side), axis=1)
    moved = np.clip(cells.reshape(-1, *[1] * (steps.ndim - 1), 2) + steps, 0, side - 1)
    return moved[..., 0] * side + moved[..., 1]


def arrays(paid, targets, chances):
    """`paid` is by [state, row, column], and the others by [state, row, column, move]."""
    chances = np.broadcast_to(chances, targets.shape).copy()
    return np.stack([paid, -paid], axis=1), matrix_of(targets, chances, len(paid))


def random_grid(size):
    """The joint action picks a direction, which slips with chance 0.2. Rewards are random."""
    turns = (np.arange(4).reshape(2, 2, 1) + np.array([0, 1, 3])) % 4
    targets = on_grid(size, STEPS[turns])
    return arrays(np.random.default_rng(0).random(targets.shape[:3]), targets, [0.8, 0.1, 0.1])


def tug_of_war(size):
    """A coin says who moves the token over a hilly field. Equal choices favour the second agent."""
    row, column = np.indices((4, 4))
    targets = on_grid(size, STEPS[np.stack([row, column], axis=2)])
    down, right = np.divmod(np.arange(len(targets)), math.isqrt(size))
    height = np.sin(down / 17) * np.cos(right / 23)
    chances = np.where(row == column, 0.3, 0.55)
    paid = height[:, None, None] - 0.1 * (row == column)
    return arrays(paid, targets, np.stack([chances, 1 - chances], axis=2))


def pursuit(size):
    """The state is the evader's place relative to the pursuer, who pays 1 per step until capture.

    The evader stumbles with chance 0.2, and the pursuer with chance 0.1.
    """
    evader, pursuer = STEPS[np.indices((4, 4))]
    targets = on_grid(size, np.stack([evader - pursuer, -pursuer, evader, 0 * evader], axis=2))
    side = math.isqrt(size)
    paid, caught = np.ones(targets.shape[:3]), side // 2 * (side + 1)
    paid[caught], targets[caught] = 0, caught
    return arrays(paid, targets, [0.72, 0.18, 0.08, 0.02])


def queue(size):
    """An attacker floods one of two ports, and the server loses speed if it guards the other."""
    length = np.arange(size)[:, None, None]
    service, arrival = np.array([[0.45, 0.25], [0.3, 0.4]]), np.array([[0.3, 0.4], [0.38, 0.33]])
    targets = np.clip(length[..., None] + np.tile([-1, 0, 1], (2, 2, 1)), 0, size - 1)
    paid = np.minimum(length / 100, 1 + length / size) + service**2
    return arrays(paid, targets, np.stack([service, 1 - service - arrival, arrival], axis=2))


def random_graph(size):
    """Each of 3 x 3 joint actions leads to five random states."""
    random = np.random.default_rng(0)
    chances = random.random((size, 3, 3, 5))
    chances /= chances.sum(axis=3, keepdims=True)
    return arrays(random.random((size, 3, 3)), random.integers(size, size=chances.shape), chances)


def built(model, size, discount):
    return mg.MarkovGame.from_arrays(*model(size), discount)


def title(model, size, discount):
    return f"{model.__name__.replace('_', ' ').capitalize()}, {size:,} states, discount {discount}"


def against_value_iteration(model, size, discount):
    def seconds(method):
        """Each run gets a new game, since a game keeps what was computed from it."""
        games = (built(model, size, discount) for _ in range(3 if size < 10**4 else 1))
        return min(once(lambda g=game: mg.solve(g, method=method))[0] for game in games)

    job = title(model, size, discount)
    return Line(job, seconds("auto"), "value iteration", seconds("value-iteration"), 0.5)


def run(large=10**5, medium=10**4):
    for size in 100, 3000:  # so that both methods have compiled
        against_value_iteration(queue, size, 0.9)
    for model in random_grid, tug_of_war, pursuit, queue, random_graph:
        given = model(large)
        for discount in 0.9, 0.99, 0.999:
            took, _ = once(lambda g=given, d=discount: proven(mg.MarkovGame.from_arrays(*g, d)))
            yield limit(f"{title(model, large, discount)}, with loading", took, 10)
    for model in random_grid, queue, random_graph:
        for size in 9, 100, medium:
            for discount in 0.5, 0.9, 0.99:
                yield against_value_iteration(model, size, discount)
        yield against_value_iteration(model, medium, 0.999)
