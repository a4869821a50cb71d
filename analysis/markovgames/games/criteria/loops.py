"""Where play can go on for ever. These depend only on which probabilities are positive."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from markovgames.algebra.communicating_classes import communicating_classes
from markovgames.algebra.fields import total
from markovgames.execution.progress import pulse
from markovgames.games.outcomes import Outcome

Choices: TypeAlias = Sequence[Sequence[Outcome]]  # the outcome of each action of each state
Actions: TypeAlias = dict[int, list[int]]  # some states, each with some of its actions


def may_end(outcome: Outcome) -> bool:
    return bool(total(outcome.to.values()) != 1)


def actions_where(choices: Choices, test: Callable[[Outcome], object]) -> Actions:
    found = {s: [a for a, o in enumerate(row) if test(o)] for s, row in enumerate(choices)}
    return {state: actions for state, actions in found.items() if actions}


def _entrances(choices: Choices, allowed: Actions) -> dict[int, list[tuple[int, int]]]:
    """For each state, the states and allowed actions that can lead to it."""
    entrances = defaultdict(list)
    for state, actions in allowed.items():
        pulse()
        for action in actions:
            for target in choices[state][action].to:
                entrances[target].append((state, action))
    return entrances


def leading_to(choices: Choices, allowed: Actions, goals: Iterable[int]) -> dict[int, int]:
    """The other states that can reach `goals`, each with an allowed action that may get nearer."""
    entrances, queue = _entrances(choices, allowed), list(goals)
    seen, found = set(queue), {}
    for target in queue:
        for state, action in entrances.get(target, ()):
            if state not in seen:
                seen.add(state)
                found[state] = action
                queue.append(state)
    return found


def staying(choices: Choices, allowed: Actions) -> Actions:
    """The largest part of `allowed` whose actions lead only to its own states."""
    entrances = _entrances(choices, allowed)
    kept = {state: set(actions) for state, actions in allowed.items() if actions}
    lost = [state for state in entrances if state not in kept]
    for target in lost:
        for state, action in entrances.get(target, ()):
            if state in kept:
                kept[state].discard(action)
                if not kept[state]:
                    del kept[state]
                    lost.append(state)
    return {state: sorted(actions) for state, actions in kept.items()}


def endless(choices: Choices) -> Actions:
    """The states and actions with which play can be kept from ever ending."""
    return staying(choices, actions_where(choices, lambda outcome: not may_end(outcome)))


def repeatable(choices: Choices, allowed: Actions) -> Actions:
    """Those of the allowed actions, none of which may end the game, that can recur for ever.

    They make up the maximal end components of the MDP.
    """
    while allowed := staying(choices, allowed):
        successors = [
            {target for action in allowed.get(state, ()) for target in row[action].to}
            for state, row in enumerate(choices)
        ]
        classes = communicating_classes(successors)
        place = {state: index for index, members in enumerate(classes) for state in members}
        inside = {
            s: [a for a in actions if all(place[t] == place[s] for t in choices[s][a].to)]
            for s, actions in allowed.items()
        }
        if inside == allowed:
            break
        allowed = inside
    return allowed


def recurring_steps(
    choices: Choices, allowed: Actions, test: Callable[[Outcome], object]
) -> list[tuple[int, Outcome]]:
    """A cycle that allowed actions can repeat for ever, whose first step passes `test`; or [].

    No allowed action may end the game.
    """

    def first_in(actions: Actions) -> tuple[int, int] | None:
        return next(((s, a) for s in actions for a in actions[s] if test(choices[s][a])), None)

    if not first_in(allowed := staying(choices, allowed)):
        return []
    if not (first := first_in(allowed := repeatable(choices, allowed))):
        return []
    origin, action = first
    way_back = leading_to(choices, allowed, [origin])
    nearness = {state: rank for rank, state in enumerate([origin, *way_back])}
    cycle = [(origin, choices[origin][action])]
    while (state := min(cycle[-1][1].to, key=nearness.__getitem__)) != origin:
        cycle.append((state, choices[state][way_back[state]]))
    return cycle


def active_states(choices: Choices) -> set[int]:
    """The states from which somebody can still be paid."""
    paying = actions_where(choices, lambda outcome: outcome.arrivals or any(outcome.reward))
    if len(paying) == len(choices):
        return set(paying)
    return {*paying, *leading_to(choices, actions_where(choices, lambda _: True), paying)}


def resting_states(choices: Choices) -> list[int]:
    """The states that play can return to for ever, and from which nobody can be paid again."""
    if len(active := active_states(choices)) == len(choices):
        return []
    quiet = {
        state: [action for action, outcome in enumerate(row) if not may_end(outcome)]
        for state, row in enumerate(choices)
        if state not in active
    }
    return sorted(repeatable(choices, quiet))
