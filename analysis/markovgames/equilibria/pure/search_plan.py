"""Which methods look for a game's pure equilibria, and in what order."""

from __future__ import annotations

import math
from collections.abc import Iterator
from concurrent.futures import Executor

from markovgames import limits
from markovgames.chains.evaluation import weighing_all_states
from markovgames.equilibria.pure.response_rounds import ResponseRounds
from markovgames.equilibria.pure.resting_search import RestingSearch
from markovgames.equilibria.pure.search import OverBudget, Search
from markovgames.equilibria.pure.search_space import deviation_count
from markovgames.equilibria.results import FoundEquilibrium
from markovgames.errors import MarkovGamesError, relocated, require_choice
from markovgames.games.criteria.total_reward import may_never_end, require_finite_totals
from markovgames.games.game import MarkovGame
from markovgames.limiting.views import view_of

METHODS = ("auto", "table", "search", "boxes", "replies")
_ALWAYS_TABLE = 2**22  # policies; so small a table is quick, and gives more marks
# Costs are in microseconds, as the searches estimate them. No clock is read.
_TABLE_COST = 0.02  # per policy
_FIRST_EFFORT = 30_000  # on rounds of best responses, before a search is set up
_LAST_EFFORT = 2_000_000  # on them without a new result, where no search could finish


class SearchPlan:
    """Iterates over distinct equilibria, and ends once there are no others.

    It raises `OverBudget` where the table should take over, and an error where nothing can. A
    `patient` caller may stop early, so rounds of best responses come before anything costly.
    `method` names the method in use.
    """

    def __init__(
        self, game: MarkovGame, view: str, method: str, executor: Executor | None, patient: bool
    ) -> None:
        require_choice("method", method, METHODS)
        view_of(game, view)
        require_finite_totals(game.criterion, "a list of equilibria")
        self.game, self.view = weighing_all_states(game), view
        self.wanted, self.executor, self.patient = method, executor, patient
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
        if self.patient:
            self._running = "rounds of best responses"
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
            raise relocated(error, context) from None
        if rounds and search.is_endless:
            yield from rounds.run(_LAST_EFFORT, renewed=True)
        self._running = search
        yield from (item for item in search if not rounds or item.joints not in rounds.found)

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
            return RestingSearch(self.game, self.view, self.wanted, budget, self.patient)
        return Search(self.game, self.view, self.wanted, self.executor, budget, self.patient)
