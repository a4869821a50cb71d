"""With total reward, a game ends where it has come to rest."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from markovgames.algebra.fields import ZERO
from markovgames.games.criteria import loops
from markovgames.games.criteria.loops import Choices
from markovgames.games.outcomes import Outcome
from markovgames.lazy_sequences import LazySequence

if TYPE_CHECKING:
    from markovgames.games.array_outcomes import ArrayOutcomes


def with_rest_as_ending(outcomes: Choices) -> tuple[Choices, tuple[str, ...]]:
    """The outcomes with the game ending where it has come to rest, and a note if that is anywhere.

    No total reward changes, and a game with absorbing goals becomes one that every policy ends.
    """
    rows, ended = outcomes, 0
    if isinstance(outcomes, LazySequence):
        from markovgames.games.resting_arrays import ended_at_rest

        rows, ended = ended_at_rest(cast("ArrayOutcomes", outcomes))
    elif resting := set(loops.resting_states(outcomes)):
        end, ended = Outcome({}, (ZERO,) * len(outcomes[0][0].reward)), len(resting)
        rows = tuple((end,) * len(row) if s in resting else row for s, row in enumerate(outcomes))
    note = "The number of states that rest at reward 0, and so count as an end, is"
    return rows, (f"{note} {ended:,}.",) if ended else ()
