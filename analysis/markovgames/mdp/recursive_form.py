"""A game of total reward as a recursive game: one of average reward that pays only once absorbed.

Let the size L(s) of each state be such that no step raises it on average, and every step that pays
lowers it. The new game moves from s to t with the old chance times L(t) / L(s). With the chance
that is left, it is absorbed at the step's reward over the fall in L. Loops at reward 0 stay as they
are. Under any policy, the total reward from s is then L(s) times the new average reward.
"""

from dataclasses import replace
from typing import NamedTuple

from flint import fmpq

from markovgames.algebra.fields import ONE, ZERO, Number, Vector
from markovgames.execution.progress import track
from markovgames.games.criteria import loops
from markovgames.games.criteria.criterion import from_start
from markovgames.games.game import MarkovGame
from markovgames.games.outcomes import IDLE, Outcome
from markovgames.mdp.policy_iteration import optimum


class RecursiveForm(NamedTuple):
    """`game` has the old states and actions, and then some absorbing states.

    Its payoff from its start is the old one. Its value from an old state s, times `scales[s]`, is
    the old value there.
    """

    game: MarkovGame
    scales: Vector


def _sizes(game: MarkovGame) -> Vector:
    """1 wherever a reward may still come, if that will do; else the most paying steps to expect."""
    outcomes = game.outcomes
    active = loops.active_states(outcomes)
    sizes: Vector = [ONE if state in active else ZERO for state in range(len(outcomes))]
    if all(step.expected(sizes) < 1 for step in game.distinct_outcomes if any(step.reward)):
        return sizes
    counting = [[Outcome(o.to, (ONE if any(o.reward) else ZERO,)) for o in row] for row in outcomes]
    return optimum(counting, 0, game.criterion).values


def _corners(prizes: list[Vector], owners: list[int]) -> tuple[Vector, Vector]:
    """The least prize of each owner, and the edges of a simplex from there that holds them all."""
    columns = [[prize[owner] for prize in prizes] for owner in owners]
    least = [min(ZERO, *column) for column in columns]
    spans = [max(ZERO, *column) - low for column, low in zip(columns, least, strict=True)]
    return least, [len(owners) * span or ONE for span in spans]


def recursive_form(game: MarkovGame) -> RecursiveForm:
    """For a numeric game in which every policy ends or comes to rest at reward 0."""
    count, sizes, owners = len(game.states), _sizes(game), sorted(set(game.payoff_owners))
    start = game.start or dict.fromkeys(range(count), fmpq(1, count))
    whole = from_start(sizes, start) or ONE
    nothing = (ZERO,) * len(game.agents)

    def prize(state: int, step: Outcome) -> Vector:
        fall = sizes[state] - step.expected(sizes)
        return [reward and reward * whole / fall for reward in step.reward]

    prizes = [prize(s, step) for s, row in enumerate(game.outcomes) for step in row]
    least, edges = _corners(prizes, owners)

    def moved(state: int, step: Outcome) -> Outcome:
        if not (size := sizes[state]):
            return Outcome({state: ONE}, nothing)
        to = {target: chance * sizes[target] / size for target, chance in step.to.items()}
        if absorbed := 1 - step.expected(sizes) / size:
            won = prize(state, step)
            shares = [(won[k] - x) / edge for k, x, edge in zip(owners, least, edges, strict=True)]
            for corner, share in enumerate([*shares, 1 - sum(shares, ZERO)]):
                to[count + corner] = absorbed * share
        return Outcome({target: chance for target, chance in to.items() if chance}, nothing)

    def paid_in(corner: int) -> tuple[Number, ...]:
        columns = map(owners.index, game.payoff_owners)
        return tuple(least[c] + edges[c] if c == corner else least[c] for c in columns)

    corners = range(len(owners) + 1)
    rows = track(enumerate(game.outcomes), "The recursive form", count)
    prefix = max(game.states, key=len)  # so that no new name is taken
    recursive = MarkovGame(
        game.agents,
        (*game.states, *(f"{prefix} {corner}" for corner in corners)),
        (*game.actions, *[((IDLE,),) * len(game.agents)] * len(corners)),
        (
            *(tuple(moved(state, step) for step in row) for state, row in rows),
            *((Outcome({count + corner: ONE}, paid_in(corner)),) for corner in corners),
        ),
    )
    weights = {s: chance * sizes[s] / whole for s, chance in start.items() if sizes[s]}
    return RecursiveForm(replace(recursive, start=weights or start), [x / whole for x in sizes])
