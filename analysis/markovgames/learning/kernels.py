"""The learners' inner loops. Each call takes some more steps of a run.

`world` is `World.arrays`, and `memory` comes from `Learner.start`. `chances[state, agent, action]`
is the policy being learned. `clock` holds the state, the time and, for Q-learning, the number of
steps since the greedy policy changed.

A seed has to give the same run in every version, so the order of the random draws is fixed, and
a draw is made even where its result is certain. It also has to give the same run whether these
loops are compiled or `interpreted`, which is how a short job runs them.
"""

import math
from typing import Any

import numpy as np

from markovgames.algebra.array_types import Floats, Integers
from markovgames.execution.compiling import compiled
from markovgames.learning.random_stream import Stream, uniform
from markovgames.normal_form.simplex_kernel import float_minimax, workspace

_FORGOTTEN = 1e-200  # a smaller probability is 0, because subnormal floats are slow
_MOST_BY_SQUARING = 2**16


@compiled
def _draw(chances: Floats, state: int | np.uint64, agent: int, count: int, u: float) -> int:
    action = 0
    for candidate in range(count - 1):
        u -= chances[state, agent, candidate]
        action += u >= 0.0
    return action


@compiled
def _arrival(starts: Integers, cumulative: Floats, outcome: int, u: float) -> int:
    entry = first = starts[outcome]
    for candidate in range(first, starts[outcome + 1] - 1):
        entry += u >= cumulative[candidate]
    return int(entry)


@compiled
def reinforce(
    chances: Floats, state: int, agent: int, count: int, action: int, rise: float, fall: float
) -> None:
    """Equations 4 and 5 with beta as a reward: rise = lambda1 beta, fall = lambda2 (1 - beta)."""
    shared = fall / (count - 1) if fall else 0.0
    for other in range(count):
        p = chances[state, agent, other] * (1.0 - rise - fall) + (
            rise if other == action else shared
        )
        chances[state, agent, other] = p if p > _FORGOTTEN else 0.0


@compiled
def run_automata(
    world: Any,
    rng: Stream,
    steps: int,
    clock: Integers,
    earned: Floats,
    chances: Floats,
    memory: Any,
) -> None:
    """Scheme T1: an automaton learns when play returns to its state, from Equation 6 alone."""
    first, which, starts, targets, cumulative, rewards, shapes, learns, _, _ = world
    rho, eta, actions, marks, visits, low, span, rate, penalty, fading, going_on = memory
    state, now = clock[0], clock[1]
    for _ in range(steps):
        joint = 0
        for agent in range(shapes.shape[1]):
            count = shapes[state, agent]
            if count > 1:
                if learns[agent] and visits[state] >= 0:
                    last = actions[state, agent]
                    reward = fading * rho[state, agent, last] + (
                        earned[agent] - marks[state, agent]
                    )
                    time = fading * eta[state, agent, last] + (now - visits[state])
                    rho[state, agent, last], eta[state, agent, last] = reward, time
                    beta = min(max((reward - low[agent] * time) / (span[agent] * time), 0.0), 1.0)
                    reinforce(chances, state, agent, count, last, rate * beta, penalty * (1 - beta))
                actions[state, agent] = action = _draw(chances, state, agent, count, uniform(rng))
                marks[state, agent] = earned[agent]
                joint = joint * count + action
        visits[state] = now
        entry = _arrival(starts, cumulative, which[first[state] + joint], uniform(rng))
        for agent in range(len(earned)):
            earned[agent] += rewards[entry, agent]
        state, now = targets[entry], now + 1
        if going_on < 1.0 and uniform(rng) >= going_on:
            state = int(uniform(rng) * len(shapes))
    clock[0], clock[1] = state, now


@compiled
def _faded(chance: float, factor: float) -> float:
    return chance * factor if chance > _FORGOTTEN else 0.0


@compiled
def _power(base: float, exponent: int) -> float:
    """In place of `**`, which Python and numba round differently. This is numba's way."""
    if exponent > _MOST_BY_SQUARING:
        return math.pow(base, float(exponent))
    power = 1.0
    while exponent:
        if exponent & 1:
            power *= base
        base, exponent = base * base, exponent >> 1
    return power


@compiled
def run_q(
    world: Any,
    rng: Stream,
    steps: int,
    clock: Integers,
    earned: Floats,
    chances: Floats,
    memory: Any,
) -> None:
    """Q-learning, which ignores the others' actions. It stops early if the policy has settled.

    `greedy` is the first action with the highest Q-value, and no other action's value is above
    `runner_up`, so few updates need a search. Until a state `is_visited`, play follows `chances`.

    Two things save a quarter of the time: `learns` and `discounts` are tuples, so that the loops
    over them are unrolled, and indices are unsigned, so that numba does not test their sign.
    """
    first, which, starts, targets, cumulative, rewards, shapes, _, restart, absorbing = world
    q, values, learns, discounts, schedule, greedy, runner_up, is_visited, stop_after = memory
    rate, decay, explore, explore_decay = schedule
    actions = np.zeros(len(learns), np.uint64)
    state, now, unchanged = np.uint64(clock[0]), clock[1], clock[2]
    alpha, end = rate * _power(decay, now), now + steps
    explore, fading = explore * math.exp(-explore_decay * now), math.exp(-explore_decay)
    while now < end and unchanged < stop_after:
        joint, is_new = 0, not is_visited[state]
        for agent in range(len(learns)):
            count = shapes[state, agent]
            explores = learns[agent] and uniform(rng) < explore
            u = uniform(rng)
            if explores:
                action = int(u * count)
            elif learns[agent] and not is_new:
                action = greedy[state, agent]
            else:
                action = _draw(chances, state, agent, count, u)
            actions[agent], joint = action, joint * count + action
        outcome, u = which[np.uint64(first[state] + joint)], uniform(rng)
        entry = np.uint64(starts[np.uint64(outcome)])
        if cumulative[entry] < 1.0:  # a certain move is spared the call
            entry = np.uint64(_arrival(starts, cumulative, outcome, u))
        target, unchanged = targets[entry], unchanged + 1
        for agent in range(len(discounts)):
            earned[agent] += rewards[entry, agent]
        for agent in range(len(learns)):
            if not learns[agent]:
                continue
            taken, best = actions[agent], greedy[state, agent]
            onward = discounts[agent] * values[np.uint64(target), agent] if target >= 0 else 0.0
            learned = q[state, agent, taken]
            learned += alpha * (rewards[entry, agent] + onward - learned)
            q[state, agent, taken] = learned
            if taken == np.uint64(best):
                values[state, agent] = learned
            else:
                runner_up[state, agent] = max(runner_up[state, agent], learned)
            if values[state, agent] <= runner_up[state, agent] or is_new:
                top, second, leader = -np.inf, -np.inf, 0
                for other in range(shapes[state, agent]):
                    value = q[state, agent, other]
                    leader = other if value > top else leader
                    top, second = max(top, value), max(second, min(top, value))
                values[state, agent], runner_up[state, agent] = top, second
                if is_new:
                    for other in range(shapes[state, agent]):
                        chances[state, agent, other] = 0.0
                chances[state, agent, best], chances[state, agent, leader] = 0.0, 1.0
                greedy[state, agent] = leader
                if leader != best:
                    unchanged = 0
        is_visited[state] = True
        if target < 0 or (absorbing[state] and uniform(rng) < 0.5):
            target = np.searchsorted(restart, uniform(rng), side="right")
        state, now = np.uint64(target), now + 1
        alpha, explore = alpha * decay, _faded(explore, fading)
    clock[0], clock[1], clock[2] = state, now, unchanged


@compiled
def run_minimax_q(
    world: Any,
    rng: Stream,
    steps: int,
    clock: Integers,
    earned: Floats,
    chances: Floats,
    memory: Any,
) -> None:
    """Littman's Figure 1, for two agents."""
    first, which, starts, targets, cumulative, rewards, shapes, learns, restart, absorbing = world
    q, values, discounts, (rate, decay, explore, explore_decay) = memory
    tableau, labels = workspace(q.shape[2], q.shape[3])
    x, y, actions = np.empty(q.shape[2]), np.empty(q.shape[3]), np.zeros(2, np.int64)
    state, alpha = clock[0], rate * _power(decay, clock[1])
    explore, fading = explore * math.exp(-explore_decay * clock[1]), math.exp(-explore_decay)
    for _ in range(steps):
        for agent in range(2):
            count = shapes[state, agent]
            if learns[agent] and uniform(rng) < explore:
                actions[agent] = int(uniform(rng) * count)
            else:
                actions[agent] = _draw(chances, state, agent, count, uniform(rng))
        joint = actions[0] * shapes[state, 1] + actions[1]
        entry = _arrival(starts, cumulative, which[first[state] + joint], uniform(rng))
        target = targets[entry]
        for agent in range(2):
            earned[agent] += rewards[entry, agent]
            if not learns[agent]:
                continue
            count, action = shapes[state, agent], actions[agent]
            replies, theirs = shapes[state, 1 - agent], actions[1 - agent]
            goal = rewards[entry, agent] + (
                discounts[agent] * values[target, agent] if target >= 0 else 0.0
            )
            q[state, agent, action, theirs] += alpha * (goal - q[state, agent, action, theirs])
            for i in range(count):
                for j in range(replies):
                    tableau[i, j] = q[state, agent, i, j]
            values[state, agent] = float_minimax(tableau, labels, count, replies, x, y)
            for i in range(count):
                chances[state, agent, i] = x[i]
        if target < 0 or (absorbing[state] and uniform(rng) < 0.5):
            target = np.searchsorted(restart, uniform(rng), side="right")
        state, alpha, explore = target, alpha * decay, _faded(explore, fading)
    clock[0], clock[1] = state, clock[1] + steps
