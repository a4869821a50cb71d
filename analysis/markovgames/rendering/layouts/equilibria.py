"""A list of pure equilibria, with their marks or conditions."""

from collections.abc import Iterator
from itertools import islice

from markovgames.equilibria.results import Equilibria, Equilibrium, EquilibriumRow
from markovgames.errors import require_at_least
from markovgames.rendering import phrases
from markovgames.rendering.cells import Cell
from markovgames.rendering.document import (
    Advice,
    Parts,
    Record,
    Style,
    Table,
    filled,
    require_printable,
    say,
    table_of,
)
from markovgames.rendering.exports import line_encoder
from markovgames.rendering.layouts import conditions, verdict
from markovgames.rendering.layouts.policy_lists import Listing
from markovgames.rendering.notation import Json

_MARKS = {"strict": "strict", "pareto_optimal": "Pareto-optimal", "optimal": "optimal"}


def _marks(items: list[EquilibriumRow]) -> list[str]:
    """The marks that a list has."""
    return [mark for mark in _MARKS if items and getattr(items[0], mark) is not None]


def summary(result: Equilibria) -> str:
    game = result.game
    noun = "Markov-perfect pure equilibri" if game.criterion.is_markov_perfect else "pure equilibri"
    count = phrases.counted(result.found, f"{noun}um", f"{noun}a")
    policies = phrases.counted(game.policy_count, "policy", "policies")
    how = f"in the {result.view} view, of {policies}"
    if not result.complete:
        return f"Incomplete: {count} found so far {how}. There may be more."
    if not result.found:
        return f"There is no {noun}um {how}."
    return f"{count} {how}."


def document(result: Equilibria, style: Style) -> Parts:
    require_printable(len(result), "equilibria", ", or --count or --limit N")
    yield phrases.method_comment(result.method)
    if result.game.free_parameters:
        yield from conditions.document(result)
    else:
        yield from _without_conditions(result, style)
        yield from phrases.near_limit_parts(result.game)


def _without_conditions(result: Equilibria, style: Style) -> Parts:
    game, items = result.game, list(result.unpublished())
    marks = [mark for mark in _marks(items) if mark != "pareto_optimal" or not game.is_team]
    text = phrases.titled(game, f"{summary(result)} {result.remark}".strip())
    if not items:
        yield say(text)
        if result.least_regret:
            yield from verdict.details(result.least_regret, style, role="with the least regret")
        if result.complete and not result.found and not game.approach:
            yield Advice("For mixed equilibria, use --mixed (in Python, mixed_equilibria).")
        return
    listing = Listing(game, items, has_values=game.criterion.is_markov_perfect)
    states = listing.header
    header = ["no.", *states, phrases.payoff_header(game), *[_MARKS[mark] for mark in marks]]
    align = ("r" + "l" * len(states) + "r").ljust(len(header), "l")
    rows = []
    for number, item in enumerate(items, 1):
        row: list[Cell] = [number, *listing.cells(item.policy)]
        row += [phrases.payoff_cell(game, item.payoffs), *[getattr(item, mark) for mark in marks]]
        rows.append(row)
    if names := phrases.classic_names(game, [item.policy for item in items]):
        rows = [[*row, name] for row, name in zip(rows, names, strict=True)]
        header, align = [*header, "strategies"], align + "l"
    yield table_of(header, rows, align, f"{text} {phrases.payoff_sentence(game)}")
    yield from listing.by_state()


def sheet(result: Equilibria, style: Style) -> Table:
    game = result.game
    if not result and (result.found or not result.complete):
        return table_of(["count", "complete"], [[result.found, result.complete]])
    items = list(result.unpublished())
    marks = _marks(items)
    valued = game.states if game.criterion.is_markov_perfect else ()
    header = [*phrases.choice_names(game), *phrases.payoff_names(game), *marks]
    header += [f"value of {agent} in {state}" for state in valued for agent in game.agents]
    rows = (
        [
            *phrases.choice_cells(game, item.policy),
            *item.payoffs,
            *[getattr(item, mark) for mark in marks],
            *[value for in_state in (item.values or {}).values() for value in in_state],
            *(
                [conditions.condition_cell(item.conditions), item.generic]
                if game.free_parameters
                else []
            ),
            *([] if result.complete else [False]),
        ]
        for item in items
    )
    header += ["condition", "generic"] if game.free_parameters else []
    header += [] if result.complete else ["complete"]
    return table_of(header, rows)


def _entry(item: Equilibrium | EquilibriumRow, parametric: bool) -> Record:
    known = {key: value for key, value in vars(item).items() if value is not None}
    if parametric:
        return known | {"generic": item.generic, "sample": conditions.sample_data(item.sample)}
    return {key: known[key] for key in known if key != "conditions"}


def json_lines(
    items: Iterator[Equilibrium], limit: int | None, decimals: int | None
) -> Iterator[bytes]:
    """A line for each equilibrium. Only a list that has ended gets a last line, with its count."""
    require_at_least(1, limit=limit)
    encode, count = line_encoder(Json(decimals)), 0
    undecided = 0
    for count, item in enumerate(islice(items, limit), 1):  # noqa: B007
        if item.conditions and item.generic is None:
            undecided += 1
        yield encode(_entry(item, bool(item.conditions or item.generic))) + b"\n"
    last = {"count": count - undecided, "complete": count != limit and not undecided}
    yield encode(last) + b"\n"


def data(result: Equilibria, style: Style) -> Record:
    game = result.game
    about: Record = {
        "view": result.view,
        "agents": game.agents,
        "payoff": phrases.payoff_meaning(game),
        "method": result.method,
        "complete": result.complete,
        "count": result.found,
    }
    if game.free_parameters:
        about |= {"knife_edges": result.knife_edges, "undecided": result.undecided}
    least_regret = result.least_regret and verdict.data(result.least_regret, style)
    about |= filled(remark=result.remark, least_regret=least_regret) | phrases.assumption_data(game)
    entries = (_entry(item, bool(game.free_parameters)) for item in result.unpublished())
    return about | {"equilibria": entries}
