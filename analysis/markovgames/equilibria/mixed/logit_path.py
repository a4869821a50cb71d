"""One stationary equilibrium of a game of any size: guesses in floats, until one is proved."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, takewhile

import numpy as np
from flint import fmpq

from markovgames import limits
from markovgames.algebra.array_types import Floats
from markovgames.equilibria.mixed.annealing import Annealing
from markovgames.equilibria.mixed.continuation import followed
from markovgames.equilibria.mixed.located import Located
from markovgames.equilibria.mixed.logit_equations import LogitEquations, LogitPoint
from markovgames.equilibria.mixed.polishing import polished_slots
from markovgames.equilibria.mixed.stage_games import Mask, StageGames, stage_games
from markovgames.equilibria.mixed.support_guessing import pure_guess, solved_on
from markovgames.errors import TooLargeError
from markovgames.execution.progress import track
from markovgames.games.game import MarkovGame

_SPREADS = 0.1, 1, 1, 3, 1, 3, 10, 1, 3, 10, 30, 100  # of the random bias of each path
_ANNEALED_FROM = 12  # states; in a smaller game, a path has few turns
# In a smaller game, even slow annealing is quick. In a larger one, a short path costs more than it.
_SHORT_PATH_STATES = range(20, 101)
_SHORT_PATH = 50  # steps
_FIRST_LOOK = 10  # the precision at which the support is first read
_LOOK_EVERY = 3  # the growth of the precision between two readings
_SECOND_CHANCES = 4  # further starts, in the hope of an exact or regular equilibrium


def one_equilibrium(game: MarkovGame, tolerance: fmpq) -> Located:
    """An equilibrium of a discounted or irreducible game without parameters."""
    stages = stage_games(game)
    with np.errstate(all="ignore"):  # a guess may overflow; the proofs check what they use
        by_start = (_first_proved(stages, guesses, tolerance) for guesses in _starts(stages))
        if found := next(filter(None, by_start), None):
            chances = _SECOND_CHANCES if stages.size < _ANNEALED_FROM else 0
            candidates = filter(None, chain([found], islice(by_start, chances)))
            return next(filter(_is_pinned_down, candidates), found)
    raise TooLargeError(
        f"no equilibrium could be proved from {len(_SPREADS)} starts, with up to "
        f"{limits.spelled(limits.PATH_STEPS)} steps on each path; a larger --tolerance or a "
        "discount further from 1 may help"
    )


def _first_proved(stages: StageGames, guesses: Iterable[Floats], tolerance: fmpq) -> Located | None:
    return next(filter(None, (polished_slots(stages, guess, tolerance) for guess in guesses)), None)


def _is_pinned_down(found: Located) -> bool:
    return found.approximation is None or found.approximation.radius is not None


def _starts(stages: StageGames) -> Iterator[Iterator[Floats]]:
    """For each start, cheapest first, the probabilities that it suggests."""
    yield _responses(stages, np.zeros(len(stages.chooser)))
    equations = LogitEquations(stages)
    random = np.random.RandomState(0)  # the generator whose sequence numpy guarantees
    may_try_short_path = stages.size in _SHORT_PATH_STATES
    for spread in _SPREADS:
        if stages.size >= _ANNEALED_FROM:
            # The larger the game, the more tries it takes to outweigh the cost of one path.
            for _ in range(1 + stages.size // 50):
                annealing = Annealing(equations, random)
                yield _annealed(annealing, may_try_short_path)
                may_try_short_path = False
        # A random bias breaks every symmetry, so that the path does not fork.
        bias = equations.normalized(random.normal(0, spread, len(stages.chooser)))
        yield _guesses(stages, followed(equations, bias, limits.PATH_STEPS))
        yield _responses(stages, bias)


def _annealed(annealing: Annealing, may_try_short_path: bool) -> Iterator[Floats]:
    """Annealing is slow where the values move slowly, and a path then often has few turns."""
    equations, bias, points = annealing.equations, annealing.bias, annealing.points()
    stages = equations.stages
    if may_try_short_path:
        smooth = takewhile(lambda _: not annealing.has_struggled, points)
        last = yield from _confirmed_guesses(stages, smooth)
        if not annealing.has_struggled:  # it went as far as floating point can
            yield from _last_guesses(stages, last)
        yield from _confirmed_guesses(stages, followed(equations, bias, _SHORT_PATH))
    yield from _guesses(stages, points)


def _responses(stages: StageGames, preferences: Floats) -> Iterator[Floats]:
    if (policy := pure_guess(stages, preferences)) is not None:
        yield policy


def _guesses(stages: StageGames, points: Iterable[LogitPoint]) -> Iterator[Floats]:
    last = yield from _confirmed_guesses(stages, points)
    yield from _last_guesses(stages, last)


def _confirmed_guesses(
    stages: StageGames, points: Iterable[LogitPoint]
) -> Generator[Floats, None, LogitPoint | None]:
    """The equilibria that logit equilibria seem to approach, each time that the support holds.

    Returns the last point whose support was read.
    """
    next_look, earlier, last = float(_FIRST_LOOK), None, None
    with suppress(np.linalg.LinAlgError):
        for point in track(points, "Following logit equilibria"):
            if point.precision < next_look:
                continue
            next_look, last = point.precision * _LOOK_EVERY, point
            support = _support(stages, point)
            if earlier is not None and np.array_equal(support, earlier):
                found = solved_on(stages, support, np.exp(point.logs))
                if found is not None:
                    yield found
            earlier = support
    return last


def _last_guesses(stages: StageGames, last: LogitPoint | None) -> Iterator[Floats]:
    """Where floats cannot confirm a support, the refinement in rationals still may."""
    if last is not None:
        yield np.where(_support(stages, last), np.exp(last.logs), 0)
        yield np.exp(last.logs)


def _support(stages: StageGames, point: LogitPoint) -> Mask:
    """The probability of an action that is worse falls exponentially with the precision."""
    return np.array(
        stages.maxima(point.logs)[stages.chooser] - point.logs < np.log(point.precision)
    )
