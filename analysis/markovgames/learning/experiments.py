"""Many seeded runs of learners, each judged against the exact answer."""

import math
from concurrent.futures import Executor
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from flint import fmpq

from markovgames import limits
from markovgames.errors import InputError, require_at_least, require_choice
from markovgames.execution.compiling import PYTHON_SECONDS
from markovgames.execution.progress import track
from markovgames.execution.spreading import or_local, spread
from markovgames.games.game import MarkovGame
from markovgames.games.policies import Mixture, PolicyLike, parse_mixture
from markovgames.learning.judged_runs import judged_run
from markovgames.learning.learners.registry import LEARNERS, learner_for
from markovgames.learning.results import Learning
from markovgames.learning.settings import Settings
from markovgames.learning.simulation import simulate
from markovgames.learning.world import world_of

_SHARED_FROM = 5 * 10**7  # steps in all; with more, other processes start at once


def _start_kind(start: object) -> str:
    if not isinstance(start, str) or {"=", "{"} & set(start):
        return "given"
    require_choice("start", start, ["uniform", "random"])
    return start


def _learners(game: MarkovGame, opponent: str, agent: str | None) -> tuple[str, ...]:
    if opponent != "learning":
        return (game.agents[game.agent_index(agent or game.agents[0])],)
    if agent is not None:
        raise InputError("every agent learns unless the opponent is random or a fixed policy")
    return game.agents


def _given_strategies(
    game: MarkovGame, settings: Settings, start: PolicyLike, opponent: PolicyLike
) -> Mixture:
    """What those who do not learn play throughout, and the learners' start if it is given."""
    fixed: Mixture = [
        [dict.fromkeys(range(len(a)), fmpq(1, len(a))) for a in actions] for actions in game.actions
    ]
    if settings.opponent == "fixed":
        fixed = parse_mixture(game, opponent, game.agent_index(settings.learners[0]))
    if settings.start != "given":
        return fixed
    return [
        [first[k] if name in settings.learners else kept[k] for k, name in enumerate(game.agents)]
        for first, kept in zip(parse_mixture(game, start), fixed, strict=True)
    ]


def _runs(
    game: MarkovGame, settings: Settings, fixed: Mixture, runs: int, executor: Executor | None
) -> Learning:
    if game.criterion.has_gain and not game.start:  # a run starts uniformly, and is judged so
        size = len(game.states)
        game = replace(game, start=dict.fromkeys(range(size), fmpq(1, size)))
    game.require_ending("learning")
    learner, world = LEARNERS[settings.algorithm], world_of(game, settings)
    width = world.shapes.max() ** (2 if learner.sees_opponent else 1)
    numbers = int(world.shapes.size * width)
    limits.require_within(numbers, limits.LEARNED_NUMBERS, "numbers to learn")
    least_steps = runs * (settings.stop_after or settings.steps)
    step_seconds = learner.step_seconds(world)
    if least_steps * step_seconds >= PYTHON_SECONDS:
        step_seconds = math.inf
        simulate(game, world, replace(settings, steps=1), fixed, 0)  # only this process compiles
    run = partial(judged_run, game, world, settings, fixed, step_seconds=step_seconds)
    if runs == 1:
        return Learning(game, settings, (run(0),))
    with or_local(executor, patience=0.0 if least_steps > _SHARED_FROM else 1.0) as pool:
        return Learning(game, settings, tuple(track(spread(run, range(runs), pool), "Runs", runs)))


def learn(
    game: MarkovGame,
    algorithm: str,
    *,
    steps: int = 200_000,
    runs: int = 20,
    rate: float | Fraction | str | None = None,
    start: PolicyLike = "uniform",
    seed: int = 0,
    view: str = "agent",
    opponent: PolicyLike = "learning",
    agent: str | None = None,
    scheme: str | None = None,
    penalty: float | Fraction | str | None = None,
    fading: float | Fraction | str | None = None,
    explore: float | Fraction | str | None = None,
    decay: float | Fraction | str | None = None,
    explore_decay: float | Fraction | str | None = None,
    initial_q: float | Fraction | str | None = None,
    stop_after: int | None = None,
    executor: Executor | None = None,
) -> Learning:
    """Run seeded learners in a game, and judge exactly where each run ends.

    A run is decided once each learner gives one action a probability of 0.99 in every state.
    Those actions are then an equilibrium, or not. Each run also has the cycle or distribution that
    play ends in, and says whether it is an equilibrium from there and from every state.

    Parameters
    ----------
    game
        A game without free parameters.
    algorithm
        "automata", "q" or "minimax-q".
    steps, runs, seed
        The length of a run, the number of runs, and the seed that determines them all.
    rate
        The learning rate, in (0, 1]. By default it is 0.01 for automata and 1 for Q-learners.
    start
        The learners' first strategies: "uniform", "random" or a mixed policy.
    view
        Which equilibria count: those of the "agent", "automata" or "superagent" view. In the last,
        one learner also takes the joint action.
    opponent, agent
        With "learning", all agents learn. With "random" or a fixed policy, only `agent` does, who
        is by default the first.
    scheme, penalty
        For automata: "reward-inaction" (the default), "reward-penalty" or
        "reward-epsilon-penalty". The last has the `penalty`, by default a hundredth of the rate.
    fading
        For automata: it multiplies the sums of Equation 6 before each addition, and is 0.98 by
        default. 1 is that equation as printed, and 0 uses the latest response alone.
    explore
        For Q-learners: the chance of a uniformly random action, by default 0.2.
    decay
        For Q-learners: it multiplies the rate at each step. By default the rate falls to a
        hundredth by the last step, and 1 keeps it constant.
    explore_decay
        For Q-learners: after t steps the chance of exploring is `explore * exp(-explore_decay t)`.
        By default it is 0.
    initial_q
        For Q-learners: the first Q-values, by default 1. With "uniform", each is the action's mean
        reward against uniformly random rivals, divided by 1 - discount.
    stop_after
        For "q": a run stops after this many steps in a row with no change of any learner's greedy
        action in any state. `steps` is then the most that it may take.
    executor
        Spreads the runs, without changing them. By default, this machine's cores do it.

    Returns
    -------
    Learning
        The `runs`, and the `shares` of their endings.

    Examples
    --------
    >>> import markovgames as mg
    >>> learn(mg.load("vrancx-mmdp"), "automata", runs=3, rate=0.05).runs[0].payoffs[0]
    Fraction(2, 7)
    """
    require_at_least(1, runs=runs, steps=steps)
    require_at_least(0, seed=seed)
    require_choice("view", view, ["agent", "automata", "superagent"])
    limits.require_within(steps, limits.STEPS, "steps in one run")
    game.require_numeric("learning")
    learner, start_kind = learner_for(game, algorithm), _start_kind(start)
    options = {"rate": rate, "explore": explore, "decay": decay}
    options |= {"scheme": scheme, "penalty": penalty, "fading": fading}
    options |= {"explore_decay": explore_decay, "initial_q": initial_q, "stop_after": stop_after}
    given = {name: value for name, value in options.items() if value is not None}
    if foreign := [name for name in given if name not in learner.options]:
        raise InputError(f"{foreign[0]} has no meaning for the algorithm {algorithm}")
    others = (
        opponent if isinstance(opponent, str) and opponent in ("learning", "random") else "fixed"
    )
    learners = _learners(game, others, agent)
    if view == "superagent":
        game.require_team("the superagent view")
        if others != "learning" or learner.sees_opponent or start_kind == "given":
            raise InputError("a superagent has no opponent, and starts uniformly or at random")
    chosen: dict[str, Any] = learner.validated(game, steps, given)
    settings = Settings(algorithm, steps, start_kind, seed, view, learners, others, **chosen)
    return _runs(game, settings, _given_strategies(game, settings, start, opponent), runs, executor)
