"""Whether the structure of a zero-sum game gives a reason to expect fractions as its values."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from fractions import Fraction

from markovgames.algebra.communicating_classes import communicating_classes
from markovgames.algebra.fields import Number
from markovgames.algebra.numbers import fraction
from markovgames.games.policies import Mixture, Strategy
from markovgames.zero_sum.stages import Stages

Block = list[list[dict[int, Number]]]  # by row and column, the probability of each next state
_PLACES = 7  # strategies that agree to this many decimals count as the same


def promises_fractions(stages: Stages, strategies: Mixture) -> bool:
    """A guess from nearly optimal strategies, and from the actions that they use.

    A state's equation is linear if the moves that can lead back to it depend on one agent at
    most. The other states are harmless if they all play the same matrix game, up to a constant,
    as in a repeated game with memory.
    """
    blocks = [
        [[dict(outcomes[i * width + j].to) for j in y] for i in x]
        for outcomes, (_, width), (x, y) in zip(
            stages.outcomes, stages.shapes, strategies, strict=True
        )
    ]
    successors = [{state for row in block for to in row for state in to} for block in blocks]
    nonlinear_plays = {
        _rounded_chances(strategies[state])
        for members in map(set, communicating_classes(successors))
        for state in members
        if not _has_one_controller(blocks[state], members)
    }
    return len(nonlinear_plays) <= 1


def _rounded_chances(pair: Sequence[Strategy]) -> tuple[Fraction, ...]:
    return tuple(sorted(round(fraction(p), _PLACES) for x in pair for p in x.values()))


def _has_one_controller(block: Block, members: Collection[int]) -> bool:
    within = [[{s: p for s, p in to.items() if s in members} for to in row] for row in block]
    by_rows_alone = all(to == row[0] for row in within for to in row)
    return by_rows_alone or all(row == within[0] for row in within)
