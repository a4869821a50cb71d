"""Wording and columns that the layouts of the flow share."""

from markovgames.games.game import MarkovGame
from markovgames.learning.flow.equations import automata_of
from markovgames.rendering import phrases
from markovgames.rendering.cells import Phrase
from markovgames.rendering.document import Record


def with_units(caption: str, game: MarkovGame, rescaled: bool) -> Phrase:
    """The caption, with sentences that say which flow this is, where that is not the plain one."""
    told = " Rewards are scaled as in learning." if rescaled else ""
    if not game.criterion.has_gain:
        told += " Play restarts uniformly with probability 1 - discount."
    return Phrase([caption, phrases.typeset(told)])


def opening_data(game: MarkovGame, rescaled: bool) -> Record:
    return {"agents": game.agents, "rescaled": rescaled}


def choices(game: MarkovGame) -> dict[tuple[int, int, int], str]:
    """The header for each state, agent and action among which there is a choice."""
    return {
        (state, agent, action): f"{game.agents[agent]} plays {name} in {game.states[state]}"
        for state, agent in automata_of(game)
        for action, name in enumerate(game.actions[state][agent])
    }
