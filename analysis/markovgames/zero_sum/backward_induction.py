"""A zero-sum game in which play never returns to a state, solved from its end backwards."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from flint import fmpq

from markovgames import limits
from markovgames.algebra.fields import ONE, ZERO, Number, Vector
from markovgames.algebra.numbers import rational
from markovgames.execution.progress import track
from markovgames.games.policies import Strategy
from markovgames.normal_form.matrix_games import Optimal, solve_exact
from markovgames.zero_sum.stages import Bracket, Stages


def backward_order(stages: Stages) -> list[int] | None:
    """The states, each after all that it leads to. None with a cycle, or with average reward.

    An absorbing state is no cycle. The search stops at the first cycle, so that a game from arrays
    does not have to make all its exact numbers.
    """
    if stages.criterion.has_gain:
        return None

    def successors(state: int) -> Iterator[int]:
        moves = () if stages.is_absorbing(state) else stages.outcomes[state]
        return (target for outcome in moves for target in outcome.to)

    finished: dict[int, None] = {}
    path = {-1: iter(range(len(stages.shapes)))}  # -1 leads to every state
    while path:
        state = next(reversed(path))
        target = next((target for target in path[state] if target not in finished), None)
        if target is None:
            finished[path.popitem()[0]] = None
        elif target in path:
            return None
        else:
            path[target] = successors(target)
    return list(finished)[:-1]


def induced(
    stages: Stages, order: Sequence[int], solved: Callable[[Vector, int], Optimal]
) -> Bracket:
    """`solved` takes the entries of a state's matrix game, row by row, and its width."""
    values: Vector = [ZERO] * len(order)
    strategies: list[list[Strategy]] = [[{0: ONE}, {0: ONE}] for _ in order]
    for state in track(order, "Backward induction", len(order)):
        if stages.is_absorbing(state):
            values[state] = stages.absorbed_value(state)
            continue
        weight: Number = stages.criterion.weight
        entries = [own.reward[0] + weight * own.expected(values) for own in stages.outcomes[state]]
        values[state], *strategies[state] = solved(entries, stages.shapes[state][1])
    return Bracket(values, strategies, values, values)


def exact_induction(stages: Stages, order: Sequence[int], digits: int) -> Bracket:
    """Mixing can double the length of the values at every step. Past `digits`, it is refused."""

    def solved(entries: Vector, width: int) -> Optimal:
        found = solve_exact(entries, width)
        length = rational(found.value).q.bit_length() * fmpq(3, 10)
        advice = "leave out --exact for proven bounds"
        limits.require_within(int(length), digits, "digits in an exact value", advice)
        return found

    return induced(stages, order, solved)
