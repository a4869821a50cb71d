"""One document about a game."""

from dataclasses import replace

from markovgames.equilibria.report import Report
from markovgames.rendering import phrases
from markovgames.rendering.document import Heading, Parts, Record, Style, Table, say
from markovgames.rendering.layouts import (
    distributions,
    equilibria,
    ergodicity,
    limiting_game,
    markov_game,
    mixed_equilibria,
)

_SHOWN_OUTCOMES = 1000


def document(result: Report, style: Style) -> Parts:
    """Where the formulas hold is said once, with the model, and not under each table."""
    game = result.game
    yield Heading(game.title or "Markov game", 1)
    yield Heading("Model")
    yield from markov_game.overview(game)
    yield from phrases.assumption_parts(game, [game.constraints])
    said = list(phrases.assumption_parts(game))
    yield from (part for part in _sections(result, style) if part not in said)


def _sections(result: Report, style: Style) -> Parts:
    game = result.game
    small = sum(map(len, game.outcomes)) <= _SHOWN_OUTCOMES
    if small:
        yield markov_game.sheet(replace(game, title=""), style)
    if result.ergodicity:
        yield Heading("Ergodicity")
        yield from ergodicity.document(result.ergodicity, style)
    if result.distributions and len(game.states) > 1:
        yield Heading("Stationary distributions")
        yield from distributions.document(result.distributions, style)
    for view, found in result.equilibria.items():
        yield Heading(f"The {view} view")
        if view == "automata" and len(game.action_states) == 1:
            yield say("Agents choose in only one state, so this is the same as the agent view.")
            continue
        if view in result.tables:
            yield from limiting_game.document(result.tables[view], style)
        yield from equilibria.document(found, style)
    if result.mixed is not None:
        yield Heading("Stationary equilibria, pure or mixed")
        yield from mixed_equilibria.document(result.mixed, style)
    if result.omitted:
        yield Heading("Left out")
        yield from map(say, result.omitted)


def sheet(result: Report, style: Style) -> Table:
    """CSV holds one table: the agent view or, failing that, its equilibria or the model."""
    if "agent" in result.tables:
        return limiting_game.sheet(result.tables["agent"], style)
    if "agent" in result.equilibria:
        return equilibria.sheet(result.equilibria["agent"], style)
    return markov_game.sheet(result.game, style)


def data(result: Report, style: Style) -> Record:
    views = {view: equilibria.data(found, style) for view, found in result.equilibria.items()}
    for view, table in result.tables.items():
        views[view] |= limiting_game.data(table, style)
    return {
        "game": markov_game.data(result.game, style),
        "ergodicity": result.ergodicity and ergodicity.data(result.ergodicity, style),
        **(distributions.data(result.distributions, style) if result.distributions else {}),
        "views": views,
        "mixed": None if result.mixed is None else mixed_equilibria.data(result.mixed, style),
        "omitted": result.omitted,
    }
