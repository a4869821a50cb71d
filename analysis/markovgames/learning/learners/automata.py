"""Learning automata, one per agent and state: scheme T1 of Vrancx, Verbeeck and Nowé."""

from typing import TypeVar

import numpy as np

from markovgames.algebra.array_types import Floats
from markovgames.algebra.fields import Number
from markovgames.algebra.numbers import public
from markovgames.errors import InputError, require_choice
from markovgames.games.game import MarkovGame
from markovgames.learning.kernels import run_automata
from markovgames.learning.learners.learner import Given, Learner, Started, unit_option
from markovgames.learning.settings import Settings
from markovgames.learning.world import World

Reward = TypeVar("Reward", float, Number)

# Each scheme's penalty, as a share of the rate.
SCHEMES = {"reward-inaction": 0.0, "reward-penalty": 1.0, "reward-epsilon-penalty": 0.01}
_RESPONSES = {1.0: "Equation 6 as printed, which never forgets", 0.0: "the latest response alone"}


def reward_scale(low: Reward, high: Reward) -> tuple[Reward | int, Reward | int]:
    """What is subtracted from rewards in this range, and what they are then divided by.

    An agent's rewards are scaled into [0, 1] only if some lie outside it.
    """
    if 0 <= low <= high <= 1:
        return 0, 1
    return low, (high - low) or 1


class Automata(Learner):
    name = "automata"
    options = ("rate", "scheme", "penalty", "fading")
    restarts_by_discount = True

    def require_fit(self, game: MarkovGame) -> None:
        game.require_endless("learning average rewards with automata")
        if len(set(game.criteria)) > 1:
            raise InputError("automata need one discount for all agents, or none")

    def validated(self, game: MarkovGame, steps: int, given: Given) -> dict[str, float | str]:
        usual = "reward-epsilon-penalty" if given.get("penalty") else "reward-inaction"
        scheme = str(given.get("scheme") or usual)
        require_choice("scheme", scheme, SCHEMES)
        if "penalty" in given and scheme != "reward-epsilon-penalty":
            raise InputError(f"the scheme {scheme} fixes its own penalty")
        rate = unit_option(given, "rate", 0.01, zero=False)
        penalty = unit_option(given, "penalty", rate * SCHEMES[scheme])
        fading = unit_option(given, "fading", 0.98)
        return {"scheme": scheme, "rate": rate, "penalty": penalty, "fading": fading}

    def start(self, game: MarkovGame, world: World, settings: Settings, chances: Floats) -> Started:
        ranges = map(reward_scale, world.rewards.min(axis=0), world.rewards.max(axis=0))
        scaling = [np.array(by_agent, float) for by_agent in zip(*ranges, strict=True)]
        sums = np.zeros_like(chances), np.zeros_like(chances)  # Equation 6's rewards and times
        shape = world.shapes.shape
        last_visit = np.zeros(shape, np.int64), np.zeros(shape), np.full(len(chances), -1)
        rates = settings.rate, settings.penalty, settings.fading
        going_on = float(public(game.criterion.weight))
        return run_automata, (*sums, *last_visit, *scaling, *rates, going_on), None

    def description(self, game: MarkovGame, settings: Settings) -> list[str]:
        fading = settings.fading or 0.0
        response = _RESPONSES.get(fading, f"Equation 6 with averages fading by {fading}")
        penalty = f", penalty {settings.penalty:g}" if settings.penalty else ""
        rates = f"rate {settings.rate:g}{penalty}"
        told = [f"Learning automata, {settings.scheme}, {rates}; response: {response}"]
        if not game.criterion.has_gain:
            told.append("Play restarts uniformly with probability 1 - discount")
        return told
