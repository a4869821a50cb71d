"""One seeded run, from its simulation to the exact verdict on where it ended."""

import math
from fractions import Fraction
from functools import cache

import numpy as np

from markovgames.algebra.array_types import Floats
from markovgames.algebra.fields import ONE
from markovgames.algebra.numbers import public, publics
from markovgames.frozen_map import FrozenMap
from markovgames.games.game import MarkovGame
from markovgames.games.policies import (
    Mixture,
    Policy,
    Strategies,
    as_mixture,
    named,
    named_mixture,
    rounded_strategy,
)
from markovgames.learning.long_run import long_run_from
from markovgames.learning.results import DECIDED, EQUILIBRIUM, NO_EQUILIBRIUM, UNDECIDED, Run, Trace
from markovgames.learning.settings import Settings
from markovgames.learning.simulation import simulate
from markovgames.learning.verdicts import judge_by_state
from markovgames.learning.world import World

_PLACES = 4  # of the probabilities that are judged when a run ends mixed
_TRACED_RUNS = 20
_BATCHES = 10  # for the standard error


def _final(
    game: MarkovGame, world: World, fixed: Mixture, chances: Floats
) -> tuple[Policy, Mixture, bool]:
    """The likeliest joint actions, the strategies to judge, and whether the run is decided."""
    likeliest = chances.argmax(axis=2)
    joints = np.zeros(len(chances), np.int64)
    for actions, counts in zip(likeliest.T, world.shapes.T, strict=True):
        joints = joints * counts + actions
    policy = named(game, joints.tolist())
    decided = bool((chances[:, world.learns].max(axis=2) >= DECIDED).all())
    if len(world.learns) < len(game.agents):  # a superagent's mixture is not independent play
        return policy, as_mixture(game, joints.tolist()), decided
    mixture = list(map(list, fixed))
    for state, agent in np.argwhere(np.broadcast_to(world.learns, world.shapes.shape)).tolist():
        mixture[state][agent] = (
            {int(likeliest[state, agent]): ONE}
            if decided
            else rounded_strategy(dict(enumerate(chances[state, agent].tolist())), _PLACES)
        )
    return policy, mixture, decided


def _strategies(game: MarkovGame, mixture: Mixture) -> Strategies:
    """The states of a pure policy share their strategies, so that a thousand runs stay small."""
    if any(len(strategy) > 1 for profile in mixture for strategy in profile):
        return named_mixture(game, mixture)

    @cache
    def certain(names: tuple[str, ...], action: int) -> FrozenMap[Fraction]:
        return FrozenMap(dict.fromkeys(names, Fraction(0)) | {names[action]: Fraction(1)})

    return FrozenMap(
        (state, tuple(map(certain, actions, map(min, profile))))
        for state, actions, profile in zip(game.states, game.actions, mixture, strict=True)
    )


def _late_rewards(trace: Trace) -> tuple[tuple[float, ...], tuple[float, ...] | None]:
    steps, earned = np.append(0, trace.steps), np.vstack([0 * trace.earned[0], trace.earned])
    cuts = np.unique(np.linspace((len(steps) - 1) // 2, len(steps) - 1, _BATCHES + 1).astype(int))
    means = np.diff(earned[cuts], axis=0) / np.diff(steps[cuts])[:, None]
    average = (earned[-1] - earned[cuts[0]]) / (steps[-1] - steps[cuts[0]])
    if len(means) < 2:
        return tuple(average.tolist()), None
    errors = means.std(axis=0, ddof=1) / math.sqrt(len(means))
    return tuple(average.tolist()), tuple(errors.tolist())


def judged_run(
    game: MarkovGame,
    world: World,
    settings: Settings,
    fixed: Mixture,
    number: int,
    step_seconds: float,
) -> Run:
    """The run that `simulate` gives for these arguments, with its verdict."""
    simulated = simulate(game, world, settings, fixed, number, step_seconds)
    chances, values, trace, last_state, converged = simulated
    policy, mixture, decided = _final(game, world, fixed, chances)
    learners = list(map(game.agent_index, settings.learners))
    verdict = judge_by_state(game, mixture, settings.view, learners)
    estimates = None
    if values is not None:
        rows = map(tuple, values[:, world.learns].tolist())
        estimates = FrozenMap(zip(game.states, rows, strict=True))
    average_rewards, standard_errors = _late_rewards(trace)
    long_run = long_run_from(game, verdict.steps, last_state)
    recurrent = map(game.state_index, long_run.states)
    return Run(
        policy=policy,
        strategies=_strategies(game, mixture),
        ending=UNDECIDED if not decided else NO_EQUILIBRIUM if verdict.regret else EQUILIBRIUM,
        payoffs=publics(verdict.payoffs),
        regret=public(verdict.regret),
        average_rewards=average_rewards,
        standard_errors=standard_errors,
        values=estimates,
        trace=trace if number < _TRACED_RUNS else None,
        steps=int(trace.steps[-1]),
        converged=converged,
        long_run=long_run,
        equilibrium_from_there=verdict.gaining_states.isdisjoint(recurrent),
        equilibrium_from_every_state=not verdict.gaining_states,
    )
