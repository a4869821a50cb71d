"""All pure equilibria without the table. Both methods rest on Theorem 3."""

from __future__ import annotations

import math
from collections.abc import Iterator
from concurrent.futures import Executor
from functools import cached_property
from operator import methodcaller

from markovgames import limits
from markovgames.equilibria.pure.box_search import BoxTask
from markovgames.equilibria.pure.duplicate_actions import MergedGame
from markovgames.equilibria.pure.local_search import local_search
from markovgames.equilibria.pure.patience import (
    FRUITLESS_COST,
    LONGEST_WAIT,
    PARTIAL_LIST,
    Fruitless,
    Patience,
    announce_if_long,
)
from markovgames.equilibria.pure.reply_search import ReplyTask
from markovgames.equilibria.pure.search_space import (
    SearchSpace,
    Task,
    TaskResult,
    require_searchable,
)
from markovgames.equilibria.results import FoundEquilibrium
from markovgames.errors import InputError
from markovgames.execution.progress import track
from markovgames.execution.spreading import or_local, spread
from markovgames.games.game import MarkovGame
from markovgames.games.policies import Joints

_ROUND = 16  # tasks at a time; fixed, so that results come in one order on any number of workers
_TRIAL = 4  # boxes get a quarter of what replies would cost, before replies take over
_FORECAST_AFTER = 1_000_000  # microseconds of a search by boxes, after which its size is estimated
_FAR_DEARER = 100  # if boxes seem to cost this many times as much, replies take over at once
_ALWAYS_REPLIES = 64  # policies of the other agents


class OverBudget(Exception):
    """The search has cost more than another method would."""


class Search:
    """Iterates over exactly confirmed equilibria. `method` names the one that is in use.

    Raises `OverBudget` once its estimated cost, in microseconds, passes `budget`. `patience` says
    what becomes of a search that could never finish.
    """

    def __init__(
        self,
        game: MarkovGame,
        view: str,
        method: str,
        executor: Executor | None,
        budget: float = math.inf,
        patience: Patience = Patience.NONE,
    ) -> None:
        require_searchable(game, view)
        self.merged = MergedGame(game)
        self.space = SearchSpace(self.merged.game, view)
        self.executor, self.budget, self.patience = executor, budget, patience
        self.replies = ReplyTask.root(self.space)
        count = self.replies.stop
        wanted = method == "boxes" or (method != "replies" and count > _ALWAYS_REPLIES)
        self.boxes = BoxTask.root(self.space) if wanted else None
        if self.boxes is None and method == "boxes":
            raise InputError("the game mixes too slowly for the method boxes; use replies")
        if self.boxes is None and patience is Patience.NONE:
            advice = f"the game mixes too slowly to prune; {PARTIAL_LIST}"
            limits.require_within(count, limits.ENUMERATED_POLICIES, "policies to reply to", advice)
        feasible = method != "boxes" and count <= limits.ENUMERATED_POLICIES
        self.cost_of_replies = count * ReplyTask.unit_cost(self.space) if feasible else math.inf
        self.method = "boxes" if self.boxes else "replies"
        self.is_endless = self.boxes is None and not feasible  # that of boxes shows only later

    @cached_property
    def _nodes(self) -> int:
        """About how many the search by boxes has."""
        return self.boxes.estimated_nodes() if self.boxes else 0

    @property
    def _cost_of_boxes(self) -> float:
        return self._nodes * self.boxes.node_cost if self.boxes else math.inf

    def _refuse_or_warn(self) -> None:
        """For a caller who wants the whole list."""
        if self.cost_of_replies == math.inf:
            advice = f"the game mixes too slowly to prune enough; {PARTIAL_LIST}"
            what = "nodes in the search, by an estimate,"
            limits.require_within(self._nodes, limits.ENUMERATED_POLICIES, what, advice)
        announce_if_long(min(self._cost_of_boxes, self.cost_of_replies))

    def _give_up_or_warn(self) -> None:
        """For a caller who wants a few equilibria, and has waited long for the next."""
        if (cost := min(self._cost_of_boxes, self.cost_of_replies)) > LONGEST_WAIT:
            raise Fruitless
        announce_if_long(cost)

    def __iter__(self) -> Iterator[FoundEquilibrium]:
        for merged in self._merged_equilibria():
            for found in track(self.merged.expanded(merged), "Tied policies"):
                self.budget -= 1
                if self.budget < 0:
                    raise OverBudget
                yield found

    def _merged_equilibria(self) -> Iterator[FoundEquilibrium]:
        seen: set[Joints] = set()

        def fresh(found: list[FoundEquilibrium], remember: bool) -> list[FoundEquilibrium]:
            found = [item for item in found if item.joints not in seen]
            seen.update(item.joints for item in found if remember)
            return found

        needs_forecast = self.patience is Patience.NONE and self.budget == math.inf
        with or_local(self.executor) as pool:
            if self.boxes:
                spent, wasted = 0, 0
                for number, step in enumerate(track(self._steps(self.boxes, pool), "Search steps")):
                    yield from fresh(step.found, self.cost_of_replies < math.inf or not number)
                    if self.patience is not Patience.NONE and step.tasks and not number:
                        for policies in track(local_search(self.space), "Local search"):
                            yield from fresh(self.space.confirmed(policies), True)
                    spent += step.cost
                    if step.tasks and spent > _FORECAST_AFTER:
                        if needs_forecast:
                            self._refuse_or_warn()
                            needs_forecast = False
                        if self._cost_of_boxes > _FAR_DEARER * self.cost_of_replies:
                            break
                    wasted += step.cost - len(step.found) * self.space.confirmation_cost
                    if step.tasks and wasted > self.cost_of_replies / _TRIAL:
                        break
                else:
                    return
            if self.cost_of_replies > self.budget:
                raise OverBudget
            if needs_forecast:
                announce_if_long(self.cost_of_replies)
            self.method, self.boxes = "replies", None
            for step in track(self._steps(self.replies, pool), "Search steps"):
                yield from fresh(step.found, False)

    def _steps(self, root: Task, pool: Executor) -> Iterator[TaskResult]:
        stack, fruitless = [root], 0
        may_give_up = self.patience is Patience.WHILE_FINDING and self.budget == math.inf
        while stack:
            if self.budget < 0:
                raise OverBudget
            if may_give_up and fruitless > FRUITLESS_COST:
                self._give_up_or_warn()
                may_give_up = False
            tasks = [stack.pop() for _ in stack[:_ROUND]]
            bottom = len(stack)
            for step in spread(methodcaller("run", self.space), tasks, pool):
                stack[bottom:bottom] = step.tasks
                self.budget -= step.cost
                fruitless = 0 if step.found else fruitless + step.cost
                yield step
