"""The forms in which a policy arrives: a mapping, text, an array, or a file."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from markovgames.algebra.numbers import exact
from markovgames.errors import InputError, listed, located, quoted
from markovgames.files import read_text
from markovgames.games.game import MarkovGame

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Array: TypeAlias = NDArray[Any]
else:
    Array = Sequence  # reading a policy does not load numpy

PolicyLike: TypeAlias = str | Mapping[Any, Any] | Sequence[Any] | Array | os.PathLike[str]
_AXES = "an array of probabilities has the axes [state, agent, action]"


def entries_by_state(game: MarkovGame, policy: object, free: int | None) -> Mapping[Any, Any]:
    """Any form of a policy as a mapping from states. The agent `free` may have any entries."""
    if isinstance(policy, os.PathLike):
        with located(os.fspath(policy)):
            return entries_by_state(game, _from_text(read_text(policy), ";\n"), free)
    if isinstance(policy, str):
        policy = _from_text(policy, ";")
    if isinstance(policy, Mapping):
        inner = _within_result(game, policy)
        if inner is None:
            return _with_default(game, policy)
        return entries_by_state(game, inner, free)
    if _is_array(policy):
        return _from_array(game, policy, free)
    raise InputError(f"map each state to its joint action; found {quoted(policy)}")


def _with_default(game: MarkovGame, policy: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """The entries of "*" go to every other state, and there to every agent who has a choice."""
    if "*" not in policy or game.state_position("*") is not None:
        return policy
    filled = {state: entries for state, entries in policy.items() if state != "*"}
    named = {game.state_index(state) for state in filled}
    default = policy["*"] if isinstance(policy["*"], list | tuple) else [policy["*"]]
    if len(default) != len(game.agents):
        raise InputError(f"'*': give one action for each of {listed(game.agents)}")
    for state in game.action_states:
        if state not in named:
            pairs = zip(default, game.actions[state], strict=True)
            filled[game.states[state]] = [x if len(names) > 1 else names[0] for x, names in pairs]
    return filled


def _from_text(text: str, separators: str) -> object:
    start = text.lstrip()[:1]
    if start == "{" or (start == "[" and "=" not in text):
        try:
            return json.loads(text, parse_float=str, parse_int=str)
        except (ValueError, RecursionError) as error:
            raise InputError(f"not valid JSON: {error}") from None
    lines = text.translate(dict.fromkeys(map(ord, separators), ";")).split(";")
    parts = [part.partition("=") for part in lines if part.strip()]
    policy = {state.strip(): [a.strip() for a in play.split(",")] for state, _, play in parts}
    if len(policy) < len(parts) or not all(mark for _, mark, _ in parts):
        advice = "" if "=" in text else "; a file must exist, and in Python be given as a Path"
        raise InputError(
            f"write it as 's0=a,b;s1=c,d', each state once, not {quoted(text)}{advice}"
        )
    return policy


def _within_result(game: MarkovGame, record: Mapping[Any, Any]) -> object:
    """The policy inside the JSON of a result; None if `record` is a policy itself."""
    if None not in map(game.state_position, map(str, record)):
        return None
    for key in "strategies", "policy":
        inner = record.get(key)
        if isinstance(inner, Mapping) or (key not in game.states and _is_array(inner)):
            return inner
    listed = record.get("equilibria")
    if "equilibria" in game.states or not isinstance(listed, list):
        return None
    if len(listed) != 1:
        advice = "; keep one, or save the list with --limit 1" if listed else ""
        raise InputError(f"one policy is needed, but this lists {len(listed)} equilibria{advice}")
    return listed[0] if isinstance(listed[0], Mapping) else None


def _is_array(value: object) -> bool:
    return isinstance(value, list | tuple) or (
        type(value).__module__.startswith("numpy") and getattr(value, "ndim", 0) > 0
    )


def _require_axis(values: Any, least: int, what: str, padded: bool = False) -> None:
    if not _is_array(values):
        raise InputError(f"{_AXES}, but {quoted(values)} stands where the {what} should be")
    if len(values) < least or (len(values) > least and not padded):
        raise InputError(f"{_AXES}; the number of {what} is {least}, not {len(values)}")


def _from_array(game: MarkovGame, array: Any, free: int | None) -> dict[str, list[object]]:
    _require_axis(array, len(game.states), "states")
    policy: dict[str, list[object]] = {}
    for state, actions, row in zip(game.states, game.actions, array, strict=True):
        with located(f"state {state!r}"):
            _require_axis(row, len(game.agents), "agents")
        policy[state] = []
        for agent, (names, chances) in enumerate(zip(actions, row, strict=True)):
            with located(f"state {state!r}, agent {game.agents[agent]!r}"):
                policy[state].append("*" if agent == free else _without_padding(names, chances))
    return policy


def _without_padding(names: Sequence[str], chances: Any) -> dict[str, object]:
    _require_axis(chances, len(names), "actions", padded=True)
    for extra in chances[len(names) :]:
        if extra is not None and str(extra).lower() != "nan" and exact(extra) != 0:
            raise InputError(
                f"the number of actions is {len(names)}, so later entries must be NaN or 0, "
                f"not {extra}"
            )
    return dict(zip(names, chances, strict=False))
