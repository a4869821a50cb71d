"""The velocity of a flow at one policy."""

from markovgames.algebra.fields import ZERO
from markovgames.learning.flow.results import Velocity
from markovgames.rendering import flow_phrases, phrases
from markovgames.rendering.cells import Cell
from markovgames.rendering.document import Parts, Record, Style, Table, table_of


def sheet(result: Velocity, style: Style) -> Table:
    game, rates = result.game, result.unpublished()
    rows: list[list[Cell]] = [
        [game.states[s], game.agents[k], game.actions[s][k][a], rates[s][k].get(a, ZERO)]
        for s, k, a in flow_phrases.choices(game)
    ]
    subject = "How fast slow automata change each probability at this policy."
    caption = flow_phrases.with_units(phrases.titled(game, subject), game, result.rescaled)
    return table_of(["state", "agent", "action", "velocity"], rows, "lll", caption)


def document(result: Velocity, style: Style) -> Parts:
    yield sheet(result, style)
    yield from phrases.assumption_parts(result.game)


def data(result: Velocity, style: Style) -> Record:
    game = result.game
    velocity = {
        state: [
            {name: rates.get(action, ZERO) for action, name in enumerate(names)}
            for names, rates in zip(actions, row, strict=True)
        ]
        for state, actions, row in zip(game.states, game.actions, result.unpublished(), strict=True)
    }
    opening = flow_phrases.opening_data(game, result.rescaled)
    return {**opening, "velocity": velocity, **phrases.assumption_data(game)}
