"""Pure equilibria by whichever method suits the game."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import TypeAlias

from markovgames.algebra.fields import ZERO, Number, total
from markovgames.chains.ergodicity import obstacle_to_theorem3
from markovgames.chains.evaluation import pure_payoffs
from markovgames.equilibria.pure.limiting_game import limiting_game
from markovgames.equilibria.pure.patience import Patience
from markovgames.equilibria.pure.search import OverBudget
from markovgames.equilibria.pure.search_plan import SearchPlan
from markovgames.equilibria.results import Equilibria, Equilibrium, FoundEquilibrium
from markovgames.equilibria.stopping import Stopping, require_list_options
from markovgames.errors import (
    MarkovGamesError,
    require_choice,
)
from markovgames.games.assumptions import parameters_to_solve_for
from markovgames.games.game import MarkovGame

Score: TypeAlias = Callable[[Sequence[Number]], Number]  # of the payoffs of an equilibrium


def simplest_view(game: MarkovGame, view: str, method: str) -> str:
    """For formulas, Theorem 3 spares the inequalities of deviations in several states."""
    shortcut = game.parameters and (method, view) == ("auto", "agent")
    return "automata" if shortcut and not obstacle_to_theorem3(game) else view


def _from_table(
    game: MarkovGame, view: str, method: str, executor: Executor | None, solve_for: str | None
) -> Equilibria:
    table = limiting_game(game, simplest_view(game, view, method), executor=executor)
    found = replace(table, solve_for=solve_for).equilibria()
    if found.view == view:
        return found
    return replace(found, view=view, method="table, with Theorem 3")


def stream_equilibria(
    game: MarkovGame,
    view: str = "agent",
    *,
    method: str = "auto",
    solve_for: str | None = None,
    executor: Executor | None = None,
) -> Iterator[Equilibrium]:
    """The pure equilibria one by one, each as soon as it is confirmed. Stop whenever you like.

    Parameters
    ----------
    game : MarkovGame
        The game.
    view : {"agent", "automata", "superagent"}
        Who the players are: the agents, each agent in each state, or the states of a team game.
    method : {"auto", "table", "search", "boxes", "replies"}
        "table" goes through every policy. "search" needs no table, but an irreducible or
        discounted game; "boxes" and "replies" are its two kinds. "auto" chooses by cost.
    solve_for : str, optional
        The parameter for which conditions are solved where they allow it; by default the discount.
    executor : concurrent.futures.Executor, optional
        Runs the parts of the work. By default this machine's cores do.

    Returns
    -------
    iterator of Equilibrium
        The equilibria that `pure_equilibria` lists, perhaps in another order. In a game that it
        refuses, those that are quick to find come first, and then the refusal.

    Examples
    --------
    >>> import markovgames as mg
    >>> next(mg.stream_equilibria(mg.load("vrancx-mmdp"))).payoffs[0]
    Fraction(2, 7)
    """
    parameters_to_solve_for(game, solve_for)
    seen = set()
    plan = SearchPlan(game, view, method, executor, Patience.WHILE_FINDING)
    with suppress(OverBudget):
        for found in plan:
            yield (item := found.row(game).published())
            if plan.has_table:
                seen.add(item.policy)
        return
    table = _from_table(game, view, method, executor, solve_for)
    yield from (item for item in table if item.policy not in seen)


@dataclass
class _Tally:
    """Counts what goes by, and keeps all of it, or only the best, or none."""

    score: Score | None
    keep: bool
    count: int = 0
    best: Number | None = None
    kept: list[FoundEquilibrium] = field(default_factory=list)

    def add(self, item: FoundEquilibrium) -> None:
        self.count += 1
        score = self.score(item.payoffs) if self.score else ZERO
        if self.best is None or score > self.best:
            self.best, self.kept = score, []
        if self.keep and score == self.best:
            self.kept.append(item)


def _score(game: MarkovGame, best: str | None) -> Score | None:
    if best is None:
        return None
    require_choice("agent or measure", best, ["welfare", *game.agents])
    return (lambda payoffs: payoffs[game.agent_index(best)]) if best in game.agents else total


def pure_equilibria(
    game: MarkovGame,
    view: str = "agent",
    *,
    method: str = "auto",
    limit: int | None = None,
    time_limit: float | None = None,
    best: str | None = None,
    count_only: bool = False,
    solve_for: str | None = None,
    executor: Executor | None = None,
) -> Equilibria:
    """All pure equilibria of a view, exactly, by the table or by a search that needs none.

    A pure stationary policy is an equilibrium if no player gains by changing what it controls. In a
    discounted game that must hold from every state. With parameters, each policy that is an
    equilibrium for some of their values is listed with its `conditions`.

    Parameters
    ----------
    game : MarkovGame
        The game.
    view : {"agent", "automata", "superagent"}
        Who the players are: the agents, each agent in each state, or the states of a team game.
    method : {"auto", "table", "search", "boxes", "replies"}
        "table" goes through every policy. "search" needs no table, but an irreducible or
        discounted game; "boxes" and "replies" are its two kinds. "auto" chooses by cost.
    limit : int, optional
        Stops after this many equilibria. With this or `time_limit`, "auto" first tries rounds of
        best responses in a large game, even one that is too large to search, or reducible.
        With no `time_limit`, it gives up a search that would take hours and finds nothing new.
    time_limit : float, optional
        After this many seconds the result holds what was found, and is not `complete`.
    best : str, optional
        "welfare" keeps only those with the highest sum of payoffs, and an agent's name only those
        with the highest payoff to that agent.
    count_only : bool
        Counts the equilibria, as `found`, and lists none.
    solve_for : str, optional
        The parameter for which conditions are solved where they allow it; by default the discount.
    executor : concurrent.futures.Executor, optional
        Runs the parts of the work. By default this machine's cores do.

    Returns
    -------
    Equilibria
        A sequence of `Equilibrium`. A `KeyboardInterrupt` carries a partial one as `found`.

    Examples
    --------
    >>> import markovgames as mg
    >>> [str(e.payoffs[0]) for e in mg.pure_equilibria(mg.load("vrancx-mmdp"))]
    ['2/7', '1/5', '2/7', '1/5']
    """
    require_list_options(game, limit, time_limit, best, count_only)
    parameters_to_solve_for(game, solve_for)
    tally = _Tally(_score(game, best), not count_only)
    remarks = [f"Listed: the best by {best}, among those found."] if best else []
    patience = Patience.WHILE_FINDING if limit else Patience.NONE
    plan = SearchPlan(game, view, method, executor, Patience.UNLIMITED if time_limit else patience)
    complete = False
    with (stopping := Stopping(time_limit)).watching():
        try:
            if _tallied(game, plan, tally, limit):
                complete = tally.count != limit
            else:
                table = _from_table(game, view, method, executor, solve_for)
                return _selected(table, _Tally(tally.score, tally.keep), limit, remarks)
        except MarkovGamesError as error:
            if plan.patience is Patience.NONE or not tally.count:
                raise
            remarks.append(f"Stopped because {error}.")
    kept = tuple(sorted(tally.kept, key=lambda found: found.joints))
    remark = " ".join(remarks + stopping.remarks)
    result = Equilibria(game, view, plan.method, complete, tally.count, len(kept), kept, remark)
    return stopping.delivered(result)


def _tallied(game: MarkovGame, plan: SearchPlan, tally: _Tally, limit: int | None) -> bool:
    """Add what the plan finds. False if the table has to take over."""
    try:
        for found in islice(plan, limit):
            if tally.score and game.criterion.is_markov_perfect and game.start:
                found = found._replace(payoffs=pure_payoffs(game, found.joints))
            tally.add(found)
    except OverBudget:
        return False
    return True


def _selected(
    table: Equilibria, tally: _Tally, limit: int | None, remarks: list[str]
) -> Equilibria:
    count = min(len(table), limit or len(table))
    found = min(count, table.found)  # undecided policies come last, and knife edges before them
    table = replace(
        table,
        complete=table.complete and count == len(table),
        found=found,
        remark=" ".join(remarks),
        knife_edges=max(0, table.knife_edges - (table.found - found)),
        undecided=count - found,
    )
    if tally.score is None or not count:
        return replace(table, _length=count if tally.keep else 0)
    for item in table._found_at(range(count)):
        tally.add(item)
    return replace(table, _length=len(tally.kept), _source=tuple(tally.kept))
