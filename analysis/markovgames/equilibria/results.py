"""Equilibria and deviations, as every method reports them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar, overload

from markovgames.algebra.fields import Number, first_irrational
from markovgames.algebra.numbers import Exact, fraction, internal, public, publics
from markovgames.algebra.relations import Relation, public_relations
from markovgames.algebra.sign_conditions import Values
from markovgames.chains.evaluation import state_values
from markovgames.display import Displayed
from markovgames.frozen_map import FrozenMap
from markovgames.games.criteria.criterion import from_start
from markovgames.games.game import MarkovGame
from markovgames.games.near_limits import limit_payoffs, limit_values
from markovgames.games.outcomes import Outcome
from markovgames.games.policies import Joints, Policy, Strategies, named, pure_steps
from markovgames.limiting.views import Player

if TYPE_CHECKING:
    import sympy

_PAGE = 4096  # equilibria built at a time
Target = TypeVar("Target")


@dataclass(frozen=True)
class Equilibrium:
    """A pure equilibrium. A mark is None where the method or the game does not give it.

    `strict`: every deviation is strictly worse. `pareto_optimal`: no pure policy leaves nobody
    worse off and somebody better off. `optimal`: the same, in a team game. `values`: by state, in
    a discounted game. `conditions`: in a parametric game, the relations that must all hold.
    `generic`: they hold on an open set of parameter values, not just on a knife edge; None if that
    is undecided. `sample`: values at which they hold, if rational ones are known.
    """

    policy: Policy
    payoffs: tuple[Exact, ...]
    strict: bool | None = None
    pareto_optimal: bool | None = None
    optimal: bool | None = None
    values: Mapping[str, tuple[Exact, ...]] | None = None
    conditions: tuple[sympy.Basic, ...] = ()
    generic: bool | None = None
    sample: Mapping[str, Fraction] | None = None


@dataclass(frozen=True)
class EquilibriumRow:
    """The fields of an `Equilibrium` in the library's own number types. Users never get one."""

    policy: Policy
    payoffs: tuple[Number, ...]
    strict: bool | None
    pareto_optimal: bool | None
    optimal: bool | None
    values: Mapping[str, tuple[Number, ...]] | None
    conditions: tuple[Relation, ...]
    generic: bool | None
    sample: Mapping[str, Fraction] | None

    def published(self) -> Equilibrium:
        values = FrozenMap((s, publics(x)) for s, x in self.values.items()) if self.values else None
        marks = self.strict, self.pareto_optimal, self.optimal
        where = public_relations(self.conditions), self.generic, self.sample
        return Equilibrium(self.policy, publics(self.payoffs), *marks, values, *where)


class FoundEquilibrium(NamedTuple):
    """An equilibrium as a table or a search finds it, before anything is named."""

    joints: Joints
    payoffs: Sequence[Number]
    strict: bool | None = None
    pareto_optimal: bool | None = None
    conditions: tuple[Relation, ...] = ()
    generic: bool | None = None
    sample: Mapping[str, Fraction] | None = None

    def row(self, game: MarkovGame) -> EquilibriumRow:
        joints, payoffs, strict, pareto = self[:4]
        values = None
        if game.criterion.is_markov_perfect:
            vectors = state_values(game, pure_steps(game, joints))
            payoffs = limit_payoffs(game, [from_start(vector, game.start) for vector in vectors])
            vectors = [limit_values(game, agent, vector) for agent, vector in enumerate(vectors)]
            values = dict(zip(game.states, zip(*vectors, strict=True), strict=True))
        policy, optimal = named(game, joints), pareto if game.is_team else None
        where = self.conditions, self.generic, self.sample
        return EquilibriumRow(policy, tuple(payoffs), strict, pareto, optimal, values, *where)


def named_point(game: MarkovGame, values: Values | None) -> Mapping[str, Fraction] | None:
    """A value per free parameter, as users get it."""
    if values is None or not game.free_parameters:
        return None
    pairs = zip(game.parameters, values, strict=True)
    return FrozenMap((p.name, fraction(value)) for p, value in pairs if p.near is None)


@dataclass(frozen=True)
class Deviation:
    """`player` moves play to `policy`, and its payoff rises from `before` to `after`.

    In a discounted game these two are means over all states, as regret is. `state` is then the
    state from which the player gains most, and `values` are its values there, before and after.
    In a verdict with a tolerance they are the values from that state, and in one from the start
    they are the values from the start.
    """

    player: str
    policy: Policy
    before: Exact
    after: Exact
    state: str | None = None
    values: tuple[Exact, Exact] | None = None
    _gain: Exact | None = field(default=None, repr=False, compare=False)

    @classmethod
    def of(cls, player: str, policy: Policy, before: Number, after: Number) -> Deviation:
        """From the library's own numbers, whose difference sympy could not always simplify."""
        gain = None if first_irrational([before, after]) is None else public(after - before)
        return cls(player, policy, public(before), public(after), _gain=gain)

    @property
    def gain(self) -> Exact:
        return self.after - self.before if self._gain is None else self._gain


def best_deviation(
    game: MarkovGame,
    steps: Sequence[Outcome],
    before: Sequence[Number],
    moves: Iterable[tuple[Player, Number, Target]],
    played: Callable[[Target], tuple[Policy, Sequence[Outcome]]],
) -> Deviation | None:
    """The first of the moves that gain most, or None if none gains.

    Play follows the chain `steps` and pays each agent `before`. A move is a player, its new payoff
    and the policy that it moves play to, in any form that `played` can name and give the chain of.
    """
    best = max(moves, key=lambda move: move[1] - before[move[0].agent], default=None)
    if best is None or best[1] <= before[best[0].agent]:
        return None
    (name, agent, _), after, target = best
    policy, new_steps = played(target)
    deviation = Deviation.of(name, policy, before[agent], after)
    if not game.criterion.is_markov_perfect:
        return deviation
    old, new = (game.criteria[agent].evaluate(s, [agent])[0].values for s in (steps, new_steps))
    state = max(range(len(old)), key=lambda s: new[s] - old[s])
    values = public(old[state]), public(new[state])
    return replace(deviation, state=game.states[state], values=values)


class PolicyConditions(NamedTuple):
    """When a policy is an equilibrium, in the library's own types. `relations` is None if never.

    `assumed` is what the answer takes for granted, beside the game's own assumptions.
    """

    relations: tuple[Relation, ...] | None
    generic: bool | None
    sample: Mapping[str, Fraction] | None
    assumed: tuple[Relation, ...]
    payoffs: tuple[Number, ...]


@dataclass(frozen=True)
class Verdict(Displayed):
    """Whether a policy is an equilibrium. `deviation` is the one that gains most, if any gains.

    Where the policy is mixed, the deviation's policy holds "*" for whoever goes on mixing.
    With a `tolerance`, the policy passes if `regret`, then the most that a player can gain from any
    state, is at most that. With `from_start`, only gains from the game's start count.

    With parameters there is no one deviation. The policy is an equilibrium where all `conditions`
    hold, and `generic` and `sample` are as in an `Equilibrium`.
    """

    game: MarkovGame = field(repr=False)
    view: str
    strategies: Strategies
    payoffs: tuple[Exact, ...]
    deviation: Deviation | None
    tolerance: Fraction | None = None
    from_start: bool = False
    parametric: PolicyConditions | None = field(default=None, repr=False)

    @property
    def conditions(self) -> tuple[sympy.Basic, ...]:
        """Empty if it is always an equilibrium, and sympy's `false` alone if it never is."""
        if self.is_equilibrium is False:
            import sympy

            return (sympy.false,)
        return public_relations(self.parametric.relations or ()) if self.parametric else ()

    @property
    def generic(self) -> bool | None:
        return self.parametric.generic if self.parametric else None

    @property
    def sample(self) -> Mapping[str, Fraction] | None:
        return self.parametric.sample if self.parametric else None

    @property
    def is_equilibrium(self) -> bool | None:
        """None if that depends on the values of parameters."""
        if self.parametric:
            return None if self.parametric.relations else self.parametric.relations is not None
        if self.tolerance is None:
            return self.deviation is None
        return internal(self.regret) <= internal(self.tolerance)

    @property
    def exact(self) -> bool:
        """If not, the answer is still proved, but the numbers are rounded from proven bounds."""
        return True

    @property
    def regret(self) -> Exact:
        """The most that any player can gain."""
        self.game.require_numeric("the regret")
        return self.deviation.gain if self.deviation else Fraction(0)


class EquilibriumTable(Protocol):
    """A table, which works out the details of its equilibria only when they are read."""

    def found_at(self, positions: range) -> Iterator[FoundEquilibrium]: ...
    def least_regret(self) -> Verdict | None: ...


@dataclass(frozen=True, eq=False)
class Equilibria(Displayed, Sequence[Equilibrium]):
    """The pure equilibria of one view. Items are built when they are read.

    `complete` says that the game has no others. `found` is how many were found, which is more
    than the length where only the best, or a count, was asked for. `remark` says so, or says why
    the work stopped early.

    With parameters, the generic equilibria come first, and then the `knife_edges`, which count as
    found. Last come the `undecided` policies, which do not; with any, the list is not `complete`.
    """

    game: MarkovGame = field(repr=False)
    view: str
    method: str
    complete: bool
    found: int
    _length: int = field(repr=False)
    _source: EquilibriumTable | tuple[FoundEquilibrium, ...] = field(repr=False)
    remark: str = ""
    knife_edges: int = 0
    undecided: int = 0

    @cached_property
    def least_regret(self) -> Verdict | None:
        """Where the table shows no equilibrium, the policy that comes closest to being one."""
        return (
            None if self.found or isinstance(self._source, tuple) else self._source.least_regret()
        )

    def __len__(self) -> int:
        return self._length

    def _found_at(self, positions: range) -> Iterator[FoundEquilibrium]:
        if isinstance(self._source, tuple):
            return map(self._source.__getitem__, positions)
        pages = (positions[first : first + _PAGE] for first in range(0, len(positions), _PAGE))
        return chain.from_iterable(map(self._source.found_at, pages))

    def unpublished(self, positions: range | None = None) -> Iterator[EquilibriumRow]:
        """The items in the library's own number types, which render without loading sympy."""
        wanted = range(len(self)) if positions is None else positions
        return (found.row(self.game) for found in self._found_at(wanted))

    def __iter__(self) -> Iterator[Equilibrium]:
        return map(EquilibriumRow.published, self.unpublished())

    @overload
    def __getitem__(self, index: int) -> Equilibrium: ...
    @overload
    def __getitem__(self, index: slice) -> list[Equilibrium]: ...
    def __getitem__(self, index: int | slice) -> Equilibrium | list[Equilibrium]:
        chosen = range(len(self))[index]
        if isinstance(chosen, int):
            return self[chosen : chosen + 1][0]
        order = 1 if chosen.step > 0 else -1  # a table is read in increasing order
        return [x.row(self.game).published() for x in self._found_at(chosen[::order])][::order]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Sequence):
            return NotImplemented
        return len(self) == len(other) and list(self) == list(other)
