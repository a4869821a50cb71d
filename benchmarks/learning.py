"""The learners on one core, beside plain Python loops of the same schemes."""

import random
from bisect import bisect_right
from itertools import accumulate

import numpy as np

import markovgames as mg
from benchmarks.measuring import Line, limit, once, timed


def plain_world(game):
    """For each state and joint action: the next states, their cumulative chances, and rewards."""
    world = {}
    for index, state in enumerate(game.states):
        for actions, play in zip(np.ndindex(game.shape(index)), game.plays(index), strict=True):
            to = game.transition(state, play)
            cuts = list(map(float, accumulate(to.values())))[:-1]
            world[state, actions] = list(to), cuts, list(map(float, game.reward(state, play)))
    return world


def plain_automata(game, steps, rate, fading, uniform=random.random):
    """Scheme T1 with reward-inaction, from Equations 4 to 6, for rewards in [0, 1]."""
    world = plain_world(game)
    chances = {
        s: [[1 / len(a)] * len(a) for a in own]
        for s, own in zip(game.states, game.actions, strict=True)
    }
    rho, eta, last = {}, {}, {}
    earned = [0.0] * len(game.agents)
    state = game.states[int(uniform() * len(game.states))]
    for now in range(steps):
        play = []
        for agent, p in enumerate(chances[state]):
            if len(p) == 1:
                play.append(0)
                continue
            if (state, agent) in last:
                action, then, before = last[state, agent]
                key = state, agent, action
                rho[key] = fading * rho.get(key, 0.0) + earned[agent] - before
                eta[key] = fading * eta.get(key, 0.0) + now - then
                step = rate * rho[key] / eta[key]
                p[:] = [x + step * ((i == action) - x) for i, x in enumerate(p)]
            play.append(bisect_right(list(accumulate(p[:-1])), uniform()))
            last[state, agent] = play[-1], now, earned[agent]
        targets, cuts, rewards = world[state, tuple(play)]
        earned = [a + b for a, b in zip(earned, rewards, strict=True)]
        state = targets[bisect_right(cuts, uniform())]
    return chances


def plain_minimax_q(game, steps):
    """Littman's Figure 1 for the first agent, against a random opponent, over quantecon."""
    from quantecon.optimize import minmax

    world = plain_world(game)

    def work():
        q = {state: np.ones((5, 5)) for state in game.states}
        values, chances = dict.fromkeys(q, 1.0), dict.fromkeys(q, (0.2,) * 5)
        state, alpha, decay = next(iter(game.initial)), 1.0, 0.01 ** (1 / steps)
        for _ in range(steps):
            own = (
                random.randrange(5)
                if random.random() < 0.2
                else random.choices(range(5), chances[state])[0]
            )
            play = own, random.randrange(5)
            targets, cuts, rewards = world[state, play]
            target = targets[bisect_right(cuts, random.random())]
            q[state][play] += alpha * (rewards[0] + 0.9 * values[target] - q[state][play])
            values[state], x, _ = minmax(q[state])
            chances[state], state, alpha = x.tolist(), target, alpha * decay

    return work


def run():
    from reports import littman

    game, steps = mg.load("vrancx-game"), 20_000_000
    ours = timed(lambda: mg.learn(game, "automata", steps=steps, runs=1, rate=0.05))
    peer = 100 * timed(lambda: plain_automata(game, steps // 100, 0.05, 0.98), warm=False)
    yield Line(
        "Automata on the paper's game, 20 million steps", ours, "a plain Python loop", peer, 20
    )
    soccer = mg.load("soccer")
    for steps in 1_000_000, 20_000_000:
        ours = timed(
            lambda n=steps: mg.learn(soccer, "minimax-q", steps=n, runs=1, opponent="random")
        )
        peer = timed(plain_minimax_q(soccer, 500_000)) * steps / 500_000
        job = f"Minimax-Q on soccer, {steps:,} steps, and exact judging"
        yield Line(job, ours, "a loop over quantecon's minmax", peer, 10)
    yield limit("Littman's whole table, one seed", once(lambda: littman.one_seed(0))[0], 60)
