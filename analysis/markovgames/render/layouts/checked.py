"""The verdict on a certificate."""

from typing import Any

from markovgames.render.document import Parts, Style, Table, say, table_of
from markovgames.render.notation import Notation
from markovgames.verification.certificates import Checked


def document(result: Checked, style: Style) -> Parts:
    yield say(
        "The certificate holds. " if result.passed else "The certificate is refused at ",
        result.detail,
    )


def sheet(result: Checked, style: Style) -> Table:
    return table_of(["passed", "detail"], [[result.passed, result.detail]])


def data(result: Checked, cells: Notation) -> dict[str, Any]:
    return vars(result)
