"""The limiting game: the normal-form game whose strategies are pure stationary policies."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import DTypeLike

from markovgames import limits
from markovgames.algebra.fields import Number
from markovgames.algebra.numbers import Exact, publics
from markovgames.algebra.relations import Relation
from markovgames.chains.evaluation import weighing_all_states
from markovgames.display import Displayed
from markovgames.equilibria.pure.best_response_graph import gaining_replies
from markovgames.equilibria.pure.normal_form_view import as_normal_form
from markovgames.equilibria.pure.resting_payoffs import table_payoffs
from markovgames.equilibria.pure.table_deviations import all_deviations, deviation_among
from markovgames.equilibria.results import (
    Deviation,
    Equilibria,
    FoundEquilibrium,
    Verdict,
    named_point,
)
from markovgames.errors import InputError
from markovgames.games.assumptions import domain, parameters_to_solve_for
from markovgames.games.criteria.total_reward import require_finite_totals
from markovgames.games.game import MarkovGame
from markovgames.games.policies import (
    Policy,
    PolicyLike,
    as_mixture,
    named,
    named_mixture,
    parse_joints,
)
from markovgames.limiting.block_payoffs import EXACT_BLOCK, Ratios
from markovgames.limiting.conditions import Conditions, equilibrium_conditions
from markovgames.limiting.grid import Indices
from markovgames.limiting.least_regret import least_regret
from markovgames.limiting.pareto import pareto_optimal
from markovgames.limiting.payoff_table import Mask, Payoffs, PayoffTable
from markovgames.limiting.stable_policies import Stable, best_on_line, stable, streamed_stable
from markovgames.limiting.views import View, split, view_of

if TYPE_CHECKING:
    import networkx as nx


@dataclass(frozen=True, eq=False)
class LimitingGame(Displayed, Mapping[Policy, tuple[Exact, ...]]):
    """Maps each pure policy to its exact payoffs, one per agent. Work is done when first needed."""

    game: MarkovGame = field(repr=False)
    view: str
    seats: View = field(repr=False)
    payoffs: Payoffs = field(repr=False)
    executor: Executor | None = field(default=None, repr=False)
    solve_for: str | None = field(default=None, repr=False)

    @cached_property
    def table(self) -> PayoffTable:
        return PayoffTable(self.payoffs, self.seats.grid)

    def __getstate__(self) -> dict[str, Any]:
        """Without the executor, and without the tables, which are large and can be made again."""
        kept = "game", "view", "seats", "stable", "solve_for"
        return {key: value for key, value in vars(self).items() if key in kept}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, payoffs=table_payoffs(state["game"]))

    @cached_property
    def _over_all_states(self) -> LimitingGame | None:
        game = weighing_all_states(self.game)
        return None if game is self.game else replace(self, game=game, payoffs=table_payoffs(game))

    @property
    def deciding(self) -> LimitingGame:
        """The table that decides equilibria: this one, unless a discounted game has a start."""
        return self if self._over_all_states is None else self._over_all_states

    def in_view(self, view: str) -> LimitingGame:
        """The same game's table in another view.

        Parameters
        ----------
        view : {"agent", "automata", "superagent"}
            Who the players are: the agents, each agent in each state, or the states of a team game.

        Returns
        -------
        LimitingGame

        Examples
        --------
        >>> import markovgames as mg
        >>> table = mg.limiting_game(mg.load("vrancx-game"))
        >>> len(table.players), len(table.in_view("automata").players)
        (2, 4)
        """
        return replace(self, view=view, seats=view_of(self.game, view))

    @property
    def players(self) -> tuple[str, ...]:
        """The players that have a choice."""
        return tuple(player.name for player in self.seats.players)

    @property
    def is_held(self) -> bool:
        """Whether the table fits in memory. A larger one is streamed."""
        return len(self) * len(set(self.game.payoff_owners)) <= limits.TABLE_CELLS

    def __len__(self) -> int:
        return self.seats.grid.size

    def __iter__(self) -> Iterator[Policy]:
        return map(self.policy, range(len(self)))

    def __getitem__(self, policy: PolicyLike) -> tuple[Exact, ...]:
        index = self.seats.grid.index(parse_joints(self.game, policy))
        return publics(self.numbers(np.array([index]))[0])

    def __contains__(self, policy: object) -> bool:
        try:
            parse_joints(self.game, cast("PolicyLike", policy))
        except InputError:
            return False
        return True

    def items(self) -> Iterator[tuple[Policy, tuple[Exact, ...]]]:  # type: ignore[override]
        """Every policy with its payoffs; much quicker than looking each one up."""
        return zip(self, self.values(), strict=True)

    def values(self) -> Iterator[tuple[Exact, ...]]:  # type: ignore[override]
        for _, block in self.seats.grid.runs(EXACT_BLOCK):
            yield from map(publics, self.payoffs.numbers(self.payoffs.block(block)))

    def policy(self, index: int) -> Policy:
        return named(self.game, self.seats.grid.joints(index))

    def numbers(self, indices: Indices) -> list[list[Number]]:
        """The payoffs of some policies, given in increasing order, in the library's own types."""
        if self.game.parameters:
            columns = [Ratios(tops[indices], bottoms[indices]) for tops, bottoms in self.formulas]
            return self.payoffs.numbers(columns)
        return self.payoffs.numbers(self.table.exact(indices))

    @cached_property
    def formulas(self) -> list[Ratios]:
        """The whole table of a parametric game, over polynomials."""
        return self.payoffs.block(self.seats.grid)

    @cached_property
    def conditions(self) -> Conditions:
        """When each policy is an equilibrium, where the game's formulas hold."""
        return self.conditions_where(domain(self.game))

    def conditions_where(self, assumed: Sequence[Relation]) -> Conditions:
        deciding = self.deciding
        return equilibrium_conditions(deciding.payoffs, self.seats, deciding.formulas, assumed)

    @cached_property
    def stable(self) -> Stable:
        if self.is_held and self.executor is None:
            return stable(self.deciding.table, self.seats.players)
        return streamed_stable(self.deciding.payoffs, self.seats, self.executor)

    @cached_property
    def _pareto(self) -> Mask:
        return pareto_optimal(self.table, self.stable.indices)

    def equilibria(self) -> Equilibria:
        """All pure equilibria, from the whole table, by the view's own definition.

        Returns
        -------
        Equilibria

        Examples
        --------
        >>> import markovgames as mg
        >>> len(mg.limiting_game(mg.load("vrancx-mmdp")).equilibria())
        4
        """
        if not self.game.parameters:
            count = len(self.stable.indices)
            return Equilibria(self.game, self.view, "table", True, count, count, self)
        marks = [where.generic for where in self.conditions.extents.values()]
        edges, undecided = marks.count(False), marks.count(None)
        sizes = len(marks) - undecided, len(marks)
        result = Equilibria(self.game, self.view, "table", not undecided, *sizes, self)
        return replace(result, knife_edges=edges, undecided=undecided)

    def found_at(self, positions: range) -> Iterator[FoundEquilibrium]:
        """The equilibria at some increasing positions in the list of them all."""
        if self.game.parameters:
            yield from map(self._conditional, map(self.conditions.ranked.__getitem__, positions))
            return
        indices = self.stable.indices[positions]
        for at, index, paid in zip(positions, indices.tolist(), self.numbers(indices), strict=True):
            pareto = bool(self._pareto[at]) if self.is_held else None
            strict = bool(self.stable.strict[at])
            yield FoundEquilibrium(self.seats.grid.joints(index), paid, strict, pareto)

    def _conditional(self, index: int) -> FoundEquilibrium:
        generic, values = self.conditions.extents[index]
        wanted = parameters_to_solve_for(self.game, self.solve_for)
        joints, payoffs = self.seats.grid.joints(index), self.numbers(np.array([index]))[0]
        if not self.game.free_parameters:
            return FoundEquilibrium(joints, payoffs)
        return FoundEquilibrium(
            joints,
            payoffs,
            conditions=self.conditions.relations(index, wanted),
            generic=generic,
            sample=named_point(self.game, values),
        )

    def least_regret(self) -> Verdict | None:
        """The policy that comes closest to an equilibrium, if the table is numeric and is held."""
        if self.game.parameters or not self.is_held:
            return None
        return self.verdict(self.policy(least_regret(self.deciding.table, self.seats.players)))

    def deviation(self, policy: PolicyLike) -> Deviation | None:
        """The change from a pure policy by which one player gains most.

        Parameters
        ----------
        policy : mapping or str
            The joint action of each state, as a mapping or as "s0=a,b; s1=c,d".

        Returns
        -------
        Deviation or None
            None at an equilibrium.

        Examples
        --------
        >>> import markovgames as mg
        >>> table = mg.limiting_game(mg.load("vrancx-game"))
        >>> table.deviation("s0=0,1; s1=0,0").gain
        Fraction(5, 42)
        """
        self.game.require_numeric("a deviation")
        index, deciding = self.seats.grid.index(parse_joints(self.game, policy)), self.deciding
        replies = [best_on_line(deciding.table, player, index) for player in self.seats.players]
        payoffs = {i: deciding.numbers(np.array([i]))[0] for i in {index, *replies}}
        return deviation_among(self.game, self.seats, index, replies, payoffs)

    def deviations(self) -> Iterator[Deviation | None]:
        """The best deviation from every policy, in the table's order."""
        self.game.require_numeric("a deviation")
        return all_deviations(self.game, self.seats, self.deciding.numbers(np.arange(len(self))))

    def verdict(self, policy: PolicyLike) -> Verdict:
        """What `judge` says of a pure policy, read from the table."""
        mixture = as_mixture(self.game, parse_joints(self.game, policy))
        strategies = named_mixture(self.game, mixture)
        return Verdict(self.game, self.view, strategies, self[policy], self.deviation(policy))

    def normal_form(self) -> MarkovGame:
        """The same table as a game with one state, whose agents are the view's players.

        Examples
        --------
        >>> import markovgames as mg
        >>> mg.limiting_game(mg.load("vrancx-game")).normal_form().actions[0][0]
        ('0,0', '0,1', '1,0', '1,1')
        """
        self.game.require_whole_ranges("a normal-form game")
        limits.require_within(len(self), limits.JOINT_ACTIONS, "policies in a normal-form game")
        return as_normal_form(self.game, self.seats, self.numbers(np.arange(len(self))))

    def to_numpy(self, dtype: DTypeLike = float) -> np.ndarray:
        """The payoffs as an array.

        Parameters
        ----------
        dtype : data-type
            `float` rounds, and `object` keeps the exact numbers.

        Returns
        -------
        numpy.ndarray
            It has one axis per player, for its strategies, and a last axis for the agents.

        Examples
        --------
        >>> import markovgames as mg
        >>> table = mg.limiting_game(mg.load("vrancx-game"))
        >>> table.to_numpy().shape
        (4, 4, 2)
        """
        limits.require_within(len(self), limits.TABLE_CELLS // 8, "policies in one array")
        if dtype is not object and self.game.free_parameters:
            self.game.require_numeric("an array of floats")
        shape = [split(self.seats.grid, player)[1] for player in self.seats.players]
        flat = (payoff for payoffs in self.values() for payoff in payoffs)
        return np.fromiter(flat, dtype).reshape(*shape, -1)

    def best_response_graph(self) -> nx.DiGraph[Policy]:
        """The graph with an edge for each best reply that gains. Equilibria have no way out.

        Returns
        -------
        networkx.DiGraph
            Its nodes are policies, with `payoffs`. Its edges have `player` and `gain`.

        Examples
        --------
        >>> import markovgames as mg
        >>> table = mg.limiting_game(mg.load("vrancx-game"))
        >>> len(table.best_response_graph())
        16
        """
        import networkx as nx

        self.game.require_numeric("a best-response graph")
        limits.require_within(len(self), limits.PRINTED_ROWS, "policies in a graph")
        policies, payoffs = list(self), list(self.values())
        graph: nx.DiGraph[Policy] = nx.DiGraph(title=self.game.title, view=self.view)
        graph.add_nodes_from((p, {"payoffs": x}) for p, x in zip(policies, payoffs, strict=True))
        deciding = payoffs if self.deciding is self else list(self.deciding.values())
        for source, reply, player, gain in gaining_replies(self.seats, deciding):
            graph.add_edge(policies[source], policies[reply], player=player, gain=gain)
        return graph


def limiting_game(
    game: MarkovGame, view: str = "agent", *, executor: Executor | None = None
) -> LimitingGame:
    """The normal-form game whose strategies are the players' pure stationary policies.

    A payoff is the long-run average reward, the discounted value or the total reward: from the
    game's `initial`, and without one as a mean over all states.

    Parameters
    ----------
    game : MarkovGame
        The game.
    view : {"agent", "automata", "superagent"}
        Who the players are: the agents, each agent in each state, or the states of a team game.
    executor : concurrent.futures.Executor, optional
        Runs the parts of the work. By default this machine's cores do.

    Returns
    -------
    LimitingGame
        A mapping from each pure policy to its exact payoffs, one per agent.

    Examples
    --------
    >>> import markovgames as mg
    >>> table = mg.limiting_game(mg.load("vrancx-game"))
    >>> table[{"s0": ["0", "0"], "s1": ["1", "1"]}]
    (Fraction(1, 5), Fraction(2, 7))
    """
    seats = view_of(game, view)
    require_finite_totals(game.criterion, "a table of payoffs")
    if game.parameters:
        limit = limits.SYMBOLIC_POLICIES
        advice = (
            "give the parameters values with --set, or ask when one policy is an equilibrium, "
            "with --policy P on `equilibria` or `regions`"
        )
        if game.is_team:
            advice = "`solve` gives the optimal policy piece by piece, also with --discount d"
    else:
        limit, advice = limits.STREAMED_POLICIES, "`equilibria` can search without the table"
    limits.require_within(game.policy_count, limit, "policies in a table", advice)
    return LimitingGame(game, view, seats, table_payoffs(game), executor)
