"""The model itself: a row for each state and joint action."""

from collections.abc import Mapping

from markovgames.algebra.fields import Number, total
from markovgames.formats.game_writer import game_data
from markovgames.games.game import MarkovGame
from markovgames.games.outcomes import Outcome
from markovgames.rendering import phrases
from markovgames.rendering.cells import Cell, Phrase, joined
from markovgames.rendering.document import (
    Parts,
    Record,
    Style,
    Table,
    require_printable,
    say,
    table_of,
)
from markovgames.rendering.relation_chains import chained


def _chances(game: MarkovGame, row: Mapping[int, Number]) -> Cell:
    named = [(game.states[state], row[state]) for state in sorted(row)]
    if end := 1 - total(row.values()):
        named.append(("the game ends", end))
    return phrases.chances_cell(named)


def _reward(game: MarkovGame, outcome: Outcome) -> Cell:
    if outcome.arrivals is None:
        return phrases.payoff_cell(game, outcome.reward)
    arrivals = sorted(outcome.arrivals.items())
    return joined(Phrase([game.states[s], ": ", phrases.bundle(paid)]) for s, paid in arrivals)


def overview(game: MarkovGame) -> Parts:
    sizes = [
        f"{phrases.counted(len(game.agents), 'agent')} ({', '.join(game.agents)})",
        phrases.counted(len(game.states), "state"),
        phrases.counted(game.policy_count, "pure policy", "pure policies"),
    ]
    criterion: list[Cell] = [" Payoffs are long-run average rewards."]
    if game.discounts and game.discounts[0] == 1:
        criterion = [" Payoffs are expected total rewards."]
    elif game.discounts:
        discounts = game.discounts if len(set(game.discounts)) > 1 else game.discounts[:1]
        criterion = [" Discount: ", phrases.bundle(discounts), "."]
    start = [" Start: ", _chances(game, game.start), "."] if game.start else []
    team = " All agents have the same payoff." if game.is_team and len(game.agents) > 1 else ""
    yield say(f"The game has {', '.join(sizes[:2])} and {sizes[2]}.{team}", *criterion, *start)
    if game.constraints:
        yield say("The parameters satisfy ", joined(chained(game.constraints), " and "), ".")


def sheet(game: MarkovGame, style: Style) -> Table:
    rows = []
    for state, (name, outcomes) in enumerate(zip(game.states, game.outcomes, strict=True)):
        for play, outcome in zip(game.plays(state), outcomes, strict=True):
            shown = phrases.bundle(play) if len(outcomes) > 1 else None
            rows.append([name, shown, _reward(game, outcome), _chances(game, outcome.to)])
    header = ["state", "joint action", "reward", "next state"]
    return table_of(header, rows, "llrl", phrases.titled(game, "Rewards and transitions."))


def document(game: MarkovGame, style: Style) -> Parts:
    require_printable(sum(map(len, game.outcomes)), "joint actions")
    yield from overview(game)
    yield sheet(game, style)


def data(game: MarkovGame, style: Style) -> Record:
    return game_data(game)
