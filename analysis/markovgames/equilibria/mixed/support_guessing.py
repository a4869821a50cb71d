"""Guesses at an equilibrium in floating point, good enough to be worth a proof."""

from __future__ import annotations

import numpy as np

from markovgames.algebra.array_types import Floats
from markovgames.equilibria.mixed.stage_games import Mask, StageGames
from markovgames.equilibria.mixed.support_equations import SupportEquations
from markovgames.execution.progress import pulse

_NOISE = 1e-12  # a relative advantage, or a probability, that may be rounding
_SETBACKS = 3  # rounds of best responses that change no fewer actions than an earlier round
_IMPROVEMENTS = 100  # steps of policy iteration in one best response
_MENDINGS = 4


def pure_guess(stages: StageGames, probabilities: Floats) -> Floats | None:
    """A pure policy at which the agents stop if they take turns to respond, starting from here.

    Most games have none, so this gives up as soon as the rounds stop settling. `ResponseRounds`,
    which looks for pure equilibria alone, is slower to give up, and allows reducible games.
    """
    chosen = stages.best_slots(probabilities)
    fewest, setbacks = np.inf, 0
    while setbacks < _SETBACKS:
        before = chosen.copy()
        for agent in range(stages.agents):
            for _ in range(_IMPROVEMENTS):
                pulse()
                probabilities = np.bincount(chosen, minlength=len(probabilities)).astype(float)
                if (values := stages.values(probabilities)) is None:
                    return None
                advantages = stages.advantages(probabilities, values)
                best = stages.best_slots(advantages)
                gains = advantages[best] - advantages[chosen] > _NOISE * (1 + np.abs(values).max())
                if not gains.any():
                    return probabilities
                movers = agent + stages.agents * np.flatnonzero(gains[agent :: stages.agents])
                if not len(movers):
                    break
                chosen[movers] = best[movers]
        if (changed := int(np.count_nonzero(chosen != before))) >= fewest:
            setbacks += 1
        fewest = min(fewest, changed)
    return None


def solved_on(stages: StageGames, support: Mask, probabilities: Floats) -> Floats | None:
    """An equilibrium near `probabilities` with this support, or with one a few mendings away."""
    tied, dropped = np.zeros_like(support), np.zeros_like(support)
    for _ in range(_MENDINGS):
        probabilities = stages.normalized(np.where(support, np.maximum(probabilities, 0), 0))
        point, is_solved = SupportEquations(stages, support, probabilities, tied).newton(
            probabilities
        )
        if not is_solved:
            return None
        probabilities = point.probabilities
        faults = probabilities < -_NOISE
        if not faults.any():
            faults = stages.advantages(*point) > _NOISE * (1 + np.abs(point.values).max())
            faults &= ~support
        if not faults.any():
            return probabilities
        tied |= faults & dropped
        dropped |= faults & support
        support = (support ^ faults) & ~tied
    return None
