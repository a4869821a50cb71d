"""How the agents' payoffs relate: whether they are opposed, and whose are ranked."""

from __future__ import annotations

from collections.abc import Sequence

from markovgames.algebra.communicating_classes import communicating_classes
from markovgames.algebra.fields import ONE, total
from markovgames.errors import InputError, listed, require_choice
from markovgames.games.game import MarkovGame
from markovgames.games.outcomes import Outcome

_LARGEST_CLASS = 100  # states; the exact length of play in a larger class takes long to compute


def competition_fault(game: MarkovGame) -> str | None:
    """Why the two agents' payoffs do not always add up to the same; None if they do."""
    if len(game.agents) != 2:
        return f"the game has {len(game.agents)} agents"
    if game.criteria[0] != game.criteria[1]:
        return "the agents' discounts differ"
    constant = total(game.outcomes[0][0].reward)
    if game.arrays and game.arrays.is_zero_sum:
        return None
    if game.arrays or any(a + b != constant for _, (a, b), _ in game.distinct_outcomes):
        for state, joint, outcome in game.placed_outcomes():
            if total(outcome.reward) != constant:
                return (
                    f"{game.place(state, joint)} pays ({listed(outcome.reward)}), while "
                    f"{game.place(0, 0)} pays ({listed(game.outcomes[0][0].reward)})"
                )
    if constant and game.criterion.weight and game.can_end:
        outcomes = game.arrays.row_examples() if game.arrays else game.distinct_outcomes
        going_on = total(game.outcomes[0][0].to.values())
        varies = any(total(outcome.to.values()) != going_on for outcome in outcomes)
        if varies and not _has_fixed_length(game):
            return (
                f"both agents share {constant} per step, and the chance that the game ends is not "
                "the same at every step (subtract that sum from the rewards to make it zero-sum)"
            )
    return None


def _has_fixed_length(game: MarkovGame) -> bool:
    """Whether it is proved that no action changes the expected discounted number of steps.

    That holds in a game with a horizon, so its payoffs from each state have a constant sum.
    """
    if game.arrays:
        return False
    steps = [Outcome(row[0].to, (ONE,)) for row in game.outcomes]
    if max(map(len, communicating_classes([step.to for step in steps]))) > _LARGEST_CLASS:
        return False
    ((lengths, _),) = game.criterion.evaluate(steps, [0])
    return all(
        1 + game.criterion.weight * outcome.expected(lengths) == length
        for row, length in zip(game.outcomes, lengths, strict=True)
        for outcome in row
    )


def require_constant_sum(game: MarkovGame, job: str) -> None:
    if fault := competition_fault(game):
        raise InputError(f"{job} needs a zero-sum or constant-sum game of two agents, but {fault}")


def scored_agents(game: MarkovGame, best: str) -> Sequence[int]:
    """The agents whose payoffs add up to "welfare", or the one that `best` names."""
    require_choice("agent or measure", best, ["welfare", *game.agents])
    return [game.agent_index(best)] if best in game.agents else range(len(game.agents))
