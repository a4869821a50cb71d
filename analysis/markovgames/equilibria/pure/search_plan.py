"""Which methods look for a game's pure equilibria, and in what order."""

from __future__ import annotations

import math
from collections.abc import Iterator
from concurrent.futures import Executor

from markovgames import limits
from markovgames.chains.evaluation import weighing_all_states
from markovgames.equilibria.pure.patience import Fruitless, Patience
from markovgames.equilibria.pure.response_rounds import ResponseRounds
from markovgames.equilibria.pure.resting_search import RestingSearch
from markovgames.equilibria.pure.search import OverBudget, Search
from markovgames.equilibria.pure.search_space import deviation_count
from markovgames.equilibria.results import FoundEquilibrium
from markovgames.errors import MarkovGamesError, TooLargeError, relocated, require_choice
from markovgames.games.criteria.total_reward import may_never_end, require_finite_totals
from markovgames.games.game import MarkovGame
from markovgames.games.policies import Joints
from markovgames.limiting.views import view_of

METHODS = ("auto", "table", "search", "boxes", "replies")
_ROUNDS = "rounds of best responses"
_ALWAYS_TABLE = 2**22  # policies; so small a table is quick, and gives more marks
# Costs are in microseconds, as the searches estimate them. No clock is read.
_TABLE_COST = 0.02  # per policy
_FIRST_EFFORT = 30_000  # on rounds of best responses, before a search is set up
_LAST_EFFORT = 2_000_000  # on them without a new result, where no search could finish
_REMEMBERED = 100_000  # results of a search; after more, the rounds could not tell what is new


class SearchPlan:
    """Iterates over distinct equilibria, and ends once there are no others.

    It raises `OverBudget` where the table should take over, and an error where nothing can. A
    caller with any `patience` may stop early, so rounds of best responses come before anything
    costly. A search that is asked for by name is never given up.
    `method` names the method in use.
    """

    def __init__(
        self,
        game: MarkovGame,
        view: str,
        method: str,
        executor: Executor | None,
        patience: Patience,
    ) -> None:
        require_choice("method", method, METHODS)
        view_of(game, view)
        require_finite_totals(game.criterion, "a list of equilibria")
        self.game, self.view = weighing_all_states(game), view
        self.wanted, self.executor, self.patience = method, executor, patience
        if method != "auto" and patience is Patience.WHILE_FINDING:
            self.patience = Patience.UNLIMITED
        self.has_table = method == "auto" and game.policy_count <= limits.STREAMED_POLICIES
        self._running: Search | RestingSearch | str = "table"

    @property
    def method(self) -> str:
        running = self._running
        return running if isinstance(running, str) else f"search by {running.method}"

    def __iter__(self) -> Iterator[FoundEquilibrium]:
        if self.wanted == "table":
            raise OverBudget
        if self.wanted == "auto":
            yield from self._by_cost()
        else:
            self._running = search = self._search(math.inf)
            yield from search

    def _by_cost(self) -> Iterator[FoundEquilibrium]:
        if self.game.parameters or self.game.policy_count <= _ALWAYS_TABLE:
            raise OverBudget
        rounds = None
        if self.patience is not Patience.NONE:
            self._running = _ROUNDS
            rounds = ResponseRounds(self.game, self.view)
            yield from rounds.run(_FIRST_EFFORT)
        try:
            search = self._affordable_search()
        except MarkovGamesError as error:
            context = f"{limits.spelled(self.game.policy_count)} policies are too many for a table"
            if rounds:
                yield from rounds.run(_LAST_EFFORT, renewed=True)
                outcome = "no more" if rounds.found else "no equilibrium"
                context = f"rounds of best responses found {outcome}, and {context}"
            if self.game.is_team:
                context = f"`solve` gives an optimal policy, but for all equilibria, {context}"
            raise relocated(error, context) from None
        if rounds:
            yield from self._beside_rounds(search, rounds)
        else:
            self._running = search
            yield from search

    def _beside_rounds(
        self, search: Search | RestingSearch, rounds: ResponseRounds
    ) -> Iterator[FoundEquilibrium]:
        """The rounds get a long turn before an endless search, or after one that is given up."""
        if search.is_endless:
            yield from rounds.run(_LAST_EFFORT, renewed=True)
        self._running = search
        given: set[Joints] = set()
        try:
            for item in search:
                if item.joints not in rounds.found:
                    if len(given) < _REMEMBERED:
                        given.add(item.joints)
                    yield item
        except Fruitless:
            if not search.is_endless and len(given) < _REMEMBERED:
                self._running = _ROUNDS
                rounds.found |= given
                yield from rounds.run(_LAST_EFFORT, renewed=True)
            reason = (
                f"a whole search of {limits.spelled(self.game.policy_count)} policies would take "
                "hours or more, and a part of it found"
            )
            outcome = "no more" if rounds.found or given else "no pure equilibrium"
            advice = "--time-limit tries for longer"
            if not (rounds.found or given or isinstance(search, RestingSearch)):
                advice += ", and --mixed --limit 1 finds an equilibrium that may be mixed"
            raise TooLargeError(f"{reason} {outcome}; {advice}") from None

    def _affordable_search(self) -> Search | RestingSearch:
        """A search that gives up once it has cost as much as the table would."""
        if not self.has_table:
            return self._search(math.inf)
        budget = self.game.policy_count * _TABLE_COST
        if deviation_count(self.game, self.view) > budget:  # listing each takes a microsecond
            raise OverBudget
        try:
            return self._search(budget)
        except MarkovGamesError:
            raise OverBudget from None

    def _search(self, budget: float) -> Search | RestingSearch:
        if may_never_end(self.game.criterion):
            return RestingSearch(self.game, self.view, self.wanted, budget, self.patience)
        return Search(self.game, self.view, self.wanted, self.executor, budget, self.patience)
