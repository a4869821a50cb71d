"""Where a numbered list of pure policies shows their actions and their values."""

from collections.abc import Sequence
from dataclasses import dataclass

from markovgames import limits
from markovgames.equilibria.results import EquilibriumRow
from markovgames.games.game import MarkovGame
from markovgames.games.policies import Policy
from markovgames.rendering import phrases
from markovgames.rendering.cells import Cell, joined
from markovgames.rendering.document import Parts, require_printable, table_of

_STATE_COLUMNS = 8  # a policy over more states does not get a column per state
_SPELLED_OUT = 20  # more policies than this take a line each, so that they can be compared


@dataclass(frozen=True)
class Listing:
    """Policies numbered from `first`. Long ones go into a second table, with a row per state."""

    game: MarkovGame
    items: Sequence[EquilibriumRow]
    has_values: bool
    first: int = 1

    @property
    def _is_wide(self) -> bool:
        return len(self.game.action_states) > _STATE_COLUMNS

    @property
    def _has_actions_by_state(self) -> bool:
        most = min(_SPELLED_OUT, limits.PRINTED_ROWS // len(self.game.states))
        return self._is_wide and (self.has_values or len(self.items) <= most)

    @property
    def header(self) -> list[str]:
        """The columns that a policy takes in the list itself."""
        if not self._is_wide:
            return phrases.state_names(self.game)
        return [] if self._has_actions_by_state else ["joint actions, in the order of the states"]

    def cells(self, policy: Policy) -> list[Cell]:
        if self._has_actions_by_state:
            return []
        plays = phrases.play_cells(policy)
        return [joined(plays, " ")] if self._is_wide else plays

    def by_state(self) -> Parts:
        """The table with a row per policy and state, unless it would only repeat the list."""
        game, has_actions = self.game, self._has_actions_by_state
        if not has_actions and (not self.has_values or len(game.states) == 1):
            return
        states = game.states if self.has_values else phrases.state_names(game)
        require_printable(len(self.items) * len(states), "values", ", or --limit N")
        rows = []
        for number, item in enumerate(self.items, self.first):
            for state in states:
                row: list[Cell] = [number, state]
                if has_actions:
                    row.append(phrases.bundle(item.policy[state]) if state in item.policy else None)
                rows.append(
                    [*row, *(item.values[state] if self.has_values and item.values else ())]
                )
        header, subjects = ["no.", "state"], []
        if has_actions:
            header.append("joint action" if len(game.agents) > 1 else "action")
            subjects.append("actions")
        align = "r".ljust(len(header), "l")
        if self.has_values:
            header += phrases.of_each_agent(game, "value") if has_actions else game.agents
            subjects.append(f"{game.criterion.quantity}s")
        yield table_of(header, rows, align, f"{' and '.join(subjects).capitalize()} by state.")
