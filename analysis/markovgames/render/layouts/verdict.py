"""Whether one policy is an equilibrium, and if not, who leaves it."""

from typing import Any

from markovgames.limiting.results import Verdict
from markovgames.model.policies import Policy
from markovgames.render import phrases
from markovgames.render.document import Parts, Style, Table, say, table_of
from markovgames.render.notation import Notation


def _policy(result: Verdict) -> Any:
    """As joint actions if it is pure."""
    game = result.game
    plays = {
        s: tuple(map(phrases.strategy_cell, result.strategies[s]))
        for s in phrases.state_names(game)
    }
    pure = all(isinstance(action, str) for play in plays.values() for action in play)
    return Policy(plays) if pure else result.strategies


def document(result: Verdict, style: Style) -> Parts:
    paid = phrases.payoff_cell(result.game, result.payoffs)
    opening = ["The policy ", phrases.policy_phrase(_policy(result)), " pays ", paid]
    if (move := result.deviation) is None:
        yield say(*opening, f" and is an equilibrium in the {result.view} view.")
    else:
        yield say(
            *opening,
            f" and is not an equilibrium in the {result.view} view: {move.player} can move to ",
            f"{move.policy}, and get ", move.after, " in place of ", move.before,
            ", a gain of ", move.gain, ".",
        )  # fmt: skip


def sheet(result: Verdict, style: Style) -> Table:
    move = result.deviation
    header = [
        *phrases.payoff_names(result.game),
        "equilibrium",
        "regret",
        "who gains most",
        "by moving to",
    ]
    moved = [move.player, str(move.policy)] if move else [None, None]
    return table_of(header, [[*result.payoffs, result.is_equilibrium, result.regret, *moved]])


def data(result: Verdict, cells: Notation) -> dict[str, Any]:
    return {
        "policy": _policy(result),
        "payoffs": result.payoffs,
        "equilibrium": result.is_equilibrium,
        "regret": result.regret,
        "deviation": result.deviation and vars(result.deviation),
    }
