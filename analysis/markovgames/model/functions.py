"""Games from Python functions of a state and a joint action."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import islice, product
from typing import Any

from markovgames.model import limits
from markovgames.model.building import Draft, Move, build_game, require_size
from markovgames.model.errors import InputError, MarkovGamesError, quoted, relocated, unknown
from markovgames.model.game import IDLE, MarkovGame, play_text
from markovgames.model.numbers import exact, public


def game_from_functions(
    agents: Sequence[str],
    states: Iterable[Any],
    actions: Sequence[Iterable[Any]] | Callable[[Any], Sequence[Iterable[Any]] | None],
    transition: Callable[[Any, tuple[Any, ...]], Any],
    reward: Callable[[Any, tuple[Any, ...]], Any],
    **options: Any,
) -> MarkovGame:
    states = list(islice(states, limits.STATES + 1))
    limits.require_within(len(states), limits.STATES, "states")
    indices = {state: index for index, state in enumerate(states)}
    if callable(actions):
        choices = [_choices(actions(state), len(agents)) for state in states]
    else:
        choices = [_choices(actions, len(agents))] * len(states)
    require_size([list(map(len, own)) for own in choices])
    drafts = []
    for state, own in zip(states, choices, strict=True):
        moves = []
        for play in product(*own):
            try:
                to = _chances(transition(state, play), indices)
                moves.append(Move(to, _rewards(reward(state, play), indices)))
            except MarkovGamesError as error:
                place = f"state {str(state)!r}, joint action {play_text(map(str, play))}"
                raise relocated(error, place) from None
        drafts.append(Draft(str(state), [list(map(str, names)) for names in own], moves))
    return build_game(agents, drafts, **options)


def _choices(actions: Sequence[Iterable[Any]] | None, agents: int) -> list[list[Any]]:
    given = [list(own) if isinstance(own, Iterable) else None for own in actions or [[]] * agents]
    if len(given) != agents or None in given or any(isinstance(x, str) for x in actions or []):
        raise InputError(f"actions must hold {agents} lists, one an agent, not {quoted(actions)}")
    return [own or [IDLE] for own in given]


def _index(state: Any, indices: Mapping[Any, int]) -> int:
    if not isinstance(state, Hashable) or state not in indices:
        raise unknown("state", state, map(str, indices))
    return indices[state]


def _chances(given: Any, indices: Mapping[Any, int]) -> dict[int, Any]:
    if not isinstance(given, dict | list | Mapping):
        return {_index(given, indices): 1}
    chances: dict[int, Any] = {}
    for state, chance in given if isinstance(given, list) else given.items():
        index = _index(state, indices)
        chances[index] = _addend(chances[index]) + _addend(chance) if index in chances else chance
    return chances


def _addend(chance: Any) -> Any:
    """Exact before it is added, so that 0.1 and 0.2 make 3/10."""
    return chance if getattr(chance, "free_symbols", None) else public(exact(chance))


def _rewards(given: Any, indices: Mapping[Any, int]) -> Any:
    if isinstance(given, dict):
        return {_index(state, indices): _rewards(row, indices) for state, row in given.items()}
    return given if hasattr(given, "__len__") and not isinstance(given, str) else [given]
