"""One agent's best response."""

from typing import Any

from markovgames.chains.best_response import BestResponse
from markovgames.render.document import Parts, Style, Table, table_of
from markovgames.render.notation import Notation


def sheet(result: BestResponse, style: Style) -> Table:
    rows = [[state, action, result.values[state]] for state, action in result.actions.items()]
    return table_of(["state", "action", "value"], rows, "ll", f"Best response of {result.agent}.")


def document(result: BestResponse, style: Style) -> Parts:
    yield sheet(result, style)


def data(result: BestResponse, cells: Notation) -> dict[str, Any]:
    return {"agent": result.agent, "actions": result.actions, "values": result.values}
