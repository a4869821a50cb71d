"""Logit equilibria at a rising precision, by Newton's method with a damping for each state.

Where one state's equilibrium vanishes, a path must turn back and undo its turns in all other
states, so its length grows exponentially. Here that state just falls into another equilibrium.
This proves nothing and need not converge.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from markovgames.algebra.array_types import Floats
from markovgames.equilibria.mixed.continuation import is_resolved
from markovgames.equilibria.mixed.local_paths import region_around, solved_within
from markovgames.equilibria.mixed.logit_equations import LogitEquations, LogitPoint, Play
from markovgames.equilibria.mixed.newton_systems import rough_solution
from markovgames.equilibria.mixed.stage_games import Mask
from markovgames.execution.progress import pulse

# These were tuned on random games. They decide the speed of a guess, and nothing that is proved.
_FIRST_PRECISION = 0.5
_GROWTH = 1.5  # of the precision
_SETTLED = 0.2  # a relative residual below which the precision may grow
_DAMPINGS = 0.5, 8  # the range of a state's damping, per unit of its residual
_VALUE_DAMPING = 0.05
# The ways to try at one precision. None is value iteration, which is cheap. A number means that
# each step solves for the values too, and is the precision from which it does so more boldly.
_WAYS = None, 30, None, 120
_LOST = 0.7  # the share of states that stay unsettled, at which a try is given up
_INERTIA = 0.25  # the share of the old values that a sweep keeps, which stops periodic swings
_STEPS = 200  # in one try, and more in a large game
_PATIENCE = 20  # steps, after which some states that stay unsettled get paths of their own
_REPAIRS = 3  # such paths at a time
_REGIONS = 1, 6, 12, 24  # states on such a path, by how often the first of them has had one


class Annealing:
    """A point that moves from precision to precision, with the bias under which it is solved."""

    def __init__(self, equations: LogitEquations, random: np.random.RandomState) -> None:
        self.equations, self.random = equations, random
        self.ways: list[int | None] = list(_WAYS)
        self.size = equations.stages.size
        self.has_struggled = False  # whether some try has failed
        self.bias = equations.normalized(random.normal(0, 0.1, len(equations.state)))
        self.point = equations.start(self.bias)._replace(precision=_FIRST_PRECISION)

    def points(self) -> Iterator[LogitPoint]:
        """A point per precision, until the steps fail to settle."""
        while is_resolved(self.point) and self._settle_somehow():
            yield self.point
            logs, values, precision = self.point
            self.point = LogitPoint(logs, values * _GROWTH, precision * _GROWTH)

    def _settle_somehow(self) -> bool:
        """Try each way from the same start. One that fails goes to the back of the queue."""
        start = self.point, self.bias
        for way in list(self.ways):
            self.point, self.bias = start
            if self._settle(None if way is None else self.point.precision / way):
                return True
            self.ways.append(self.ways.pop(0))
            self.has_struggled = True
        return False

    def _settle(self, boldness: float | None) -> bool:
        """Take steps, and give the states that stay unsettled paths of their own."""
        least, most = np.log(_DAMPINGS)
        repairs, unsettled_for = np.zeros((2, self.size), int)
        for count in range(1, _STEPS + self.size // (8 if boldness is None else 2)):
            pulse()
            play = self._unlikely_moved()
            errors = self._errors(play)
            if errors.max() < _SETTLED:
                return True
            dampings = np.exp(self.random.uniform(least, most, self.size))
            self._step(play, 1 + dampings * errors, boldness)
            unsettled_for = np.where(errors < _SETTLED, unsettled_for // 2, unsettled_for + 1)
            if count % _PATIENCE == 0:
                if boldness is not None and np.mean(unsettled_for > _PATIENCE) > _LOST:
                    break
                for _ in range(_REPAIRS):
                    if unsettled_for[worst := int(unsettled_for.argmax())] < _PATIENCE / 2:
                        break
                    region = self._repair(worst, _REGIONS[min(repairs[worst], len(_REGIONS) - 1)])
                    repairs[region] += 1
                    unsettled_for[region] = 0
        return False

    def _repair(self, state: int, count: int) -> Mask:
        """Solve `count` states around this one afresh, and say which they are."""
        equations = self.equations
        region = region_around(equations, self.point, state, min(count, self.size - 1))
        fresh = self.random.normal(0, 1, len(self.bias))
        # A bias towards what the other states play keeps them from changing needlessly.
        bias = np.where(equations.state == state, fresh, np.maximum(self.point.logs, -3))
        bias = np.where(region[equations.state], equations.normalized(bias), self.bias)
        if point := solved_within(equations, self.point, region, bias):
            self.point, self.bias = point, bias
        return region

    def _errors(self, play: Play) -> Floats:
        """How far each state's strategies, or its values, are from their equations."""
        shortfalls = self.equations.stages.totals(play.probabilities * play.residual)
        of_values = np.abs(shortfalls).reshape(self.size, -1).max(axis=1)
        errors: Floats = np.maximum(self._sizes(self._centred(play, play.residual)), of_values / 2)
        return errors

    def _unlikely_moved(self) -> Play:
        """Unlikely actions hardly affect the others, so they need no damping."""
        play, logs = self.equations.play(self.point, self.bias), self.point.logs
        unlikely = -3 - np.log1p(self.point.precision)
        aims = np.minimum(logs + self._centred(play, play.residual), unlikely)
        moved = np.where(logs < unlikely, aims, logs)
        self.point = self.point._replace(logs=self.equations.normalized(moved))
        return self.equations.play(self.point, self.bias)

    def _step(self, play: Play, diagonal: Floats, boldness: float | None) -> None:
        equations, stages = self.equations, self.equations.stages
        logs, values, precision = self.point
        blocks, residual = equations.blocks(play, diagonal), play.residual
        if boldness is not None:
            matrix, side = equations.eliminated(play, blocks, diagonal, residual[:, None])
            damped = matrix.shifted(_VALUE_DAMPING / max(1, boldness))
            reach = 1 + boldness
            change = rough_solution(damped, side[:, 0]).clip(-reach, reach).reshape(values.shape)
            values, residual = values + change, residual + equations.effect(play, change)
        step = equations.solved(blocks, self._centred(play, residual)[:, None])[:, 0]
        step = self._centred(play, step)
        logs = equations.normalized(logs + step / np.maximum(self._sizes(step), 1)[equations.state])
        if boldness is None:  # one sweep of value iteration
            play = equations.play(LogitPoint(logs, values, precision), self.bias)
            shortfall = stages.totals(play.probabilities * play.residual)
            values = values + (1 - _INERTIA) * stages.from_baseline(shortfall)
        self.point = LogitPoint(logs, values, precision)

    def _centred(self, play: Play, change: Floats) -> Floats:
        """A change of the logs without the part that only rescales the probabilities."""
        stages = self.equations.stages
        centred: Floats = change - stages.totals(play.probabilities * change)[stages.chooser]
        return centred

    def _sizes(self, change: Floats) -> Floats:
        """The size of a change of the logs in each state; unlikely actions count for little."""
        logs = self.point.logs
        relative = np.abs(change) / (1 - np.minimum(np.maximum(logs, logs + change), 0))
        return np.maximum.reduceat(relative, self.equations.first_of_state)
