"""Reading the game file: TOML, or JSON with the same structure."""

import json
import re
import tomllib
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice, product
from typing import Any

import msgspec
import numpy as np

from markovgames import limits
from markovgames.errors import (
    InputError,
    MarkovGamesError,
    listed,
    located,
    quoted,
    relocated,
    unknown,
)
from markovgames.formats import schema
from markovgames.games.constraints import one_by_one
from markovgames.games.game import MarkovGame
from markovgames.games.new_parameters import symbols_in
from markovgames.games.outcomes import IDLE, play_text
from markovgames.games.revision import without_unused
from markovgames.games.validation import (
    Draft,
    GameDraft,
    Move,
    Settings,
    distinct_names,
    require_size,
)


def parse_toml(text: str) -> Any:
    """Decimals stay text, so that 0.1 can be read as exactly 1/10."""
    try:
        return tomllib.loads(text, parse_float=lambda digits: digits.replace("_", ""))
    except (ValueError, RecursionError) as error:
        hint = ""
        if at := re.search(r"line (\d+), column (\d+)", str(error)):
            line = text.split("\n")[int(at[1]) - 1]
            if line[int(at[2]) - 1 :].startswith(("/", "%")):
                hint = '; put a fraction or percentage in quotes, as in "1/3"'
        raise InputError(f"not valid TOML: {_cause(error)}{hint}") from None


def parse_json(text: str) -> Any:
    try:
        data = json.loads(text, parse_float=str, parse_constant=str, object_pairs_hook=_distinct)
        if re.search(r"\\u[dD]", text):  # half of a surrogate pair could never be written out
            json.dumps(data, ensure_ascii=False).encode()
        return data
    except MarkovGamesError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid JSON: {_cause(error)}") from None


def _cause(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    return "put a very long number in quotes" if "integer string" in str(error) else str(error)


def _distinct(pairs: list[tuple[str, object]]) -> dict[str, object]:
    table = dict(pairs)
    if len(table) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise InputError(f"the key {quoted(key)} is used twice")
    return table


def game_from_data(data: object, settings: Settings) -> MarkovGame:
    """A game from a parsed file. `settings` replace those of the file, but add constraints."""
    top = schema.known_keys(data, schema.GameFile)
    if top.get("version", schema.FORMAT_VERSION) != schema.FORMAT_VERSION:
        raise InputError(f"format version {quoted(top['version'])} needs a newer markovgames")
    file = schema.checked(top, schema.GameFile, states=[], parameters={}, expect=None)
    agents = distinct_names("agent", file.agents, limits.AGENTS)
    tables = _each(top.get("states", []), "states")
    states = [_state(table, number) for number, table in enumerate(tables, 1)]
    names = distinct_names("state", [state.name for state, _ in states], limits.STATES)
    require_size([len(choices) or 1 for choices in state.actions or []] for state, _ in states)
    indices = {name: index for index, name in enumerate(names)}
    drafts = []
    for state, lines in states:
        with located(f"state {str(state.name)!r}"):
            drafts.append(_draft(state, lines, agents, indices))
    stated = Settings(discount=file.discount, initial=file.initial, title=str(file.title))
    stated["expect"] = _expect(top.get("expect", {}))
    draft = GameDraft(agents, drafts, _ranges(top.get("parameters", {})))
    constraints = [*one_by_one(file.constraints), *one_by_one(settings.get("constraints"))]
    game = MarkovGame.from_draft(draft, **(stated | settings | Settings(constraints=constraints)))
    if "discount" not in settings:
        return game
    wanted = symbols_in(list(settings.get("declaring", ())))
    return without_unused(game, symbols_in(file.discount).keys() - wanted.keys(), file.discount)


def _each(value: object, key: str) -> list[object]:
    if not isinstance(value, list):
        raise InputError(f"`{key}` must be a list of tables, as in [[{key}]]")
    return value


def _ranges(table: object) -> dict[str, tuple[object, object]]:
    if not isinstance(table, dict):
        raise InputError("`parameters` must be a table, as in p = { min = 0, max = 1 }")
    ranges: dict[str, tuple[object, object]] = {}
    for name, given in table.items():
        if name.lower() == "constraints" and not isinstance(given, dict):
            raise InputError("`constraints` is not a parameter; put it above [parameters]")
        with located(f"parameter {quoted(name)}"):
            ends = schema.checked(given, schema.Range)
        ranges[name] = ends.min, ends.max
    return ranges


def _expect(table: object) -> dict[str, Any]:
    with located("expect"):
        expect = schema.known_keys(table, schema.Expect)
        if "policies" in expect:
            claims = _each(expect["policies"], "expect.policies")
            expect["policies"] = [schema.known_keys(claim, schema.Claim) for claim in claims]
        schema.checked(expect, schema.Expect)
    return expect


def _state(table: object, number: int) -> tuple[schema.State, list[object]]:
    name = table.get("name") if isinstance(table, dict) else None
    with located(f"state {quoted(str(name))}" if name is not None else f"state number {number}"):
        fields = schema.known_keys(table, schema.State)
        state = schema.checked(fields, schema.State, outcomes=[])
        return state, _each(fields.get("outcomes", []), "outcomes")


def _draft(
    state: schema.State, lines: list[object], agents: Sequence[str], states: Mapping[str, int]
) -> Draft:
    given = state.actions or [[] for _ in agents]
    if len(given) != len(agents):
        raise InputError(f"give one list of actions for each of {listed(agents)}")
    actions = [distinct_names("action", names or [IDLE], limits.JOINT_ACTIONS) for names in given]
    indices = [{name: index for index, name in enumerate(names)} for names in actions]
    applies = np.full([len(names) for names in actions if len(names) > 1] + [1], -1, np.int32)
    moves = []
    for number, table in enumerate(lines):
        origin = f"outcome {number + 1}"
        line = None
        try:
            line = _line(table)
            matched = applies[_pattern(line.play, agents, indices)]
            fresh = matched < 0
            if not fresh.any():
                raise InputError("this line never applies, because earlier lines cover it")
            matched[fresh] = number
            moves.append(_move(line, len(agents), states, origin))
        except MarkovGamesError as error:
            if line and line.play:
                origin = f"joint action {play_text(map(str, line.play))} ({origin})"
            raise relocated(error, origin) from None
    order = applies.ravel().tolist()
    if -1 in order:
        play = next(islice(product(*actions), order.index(-1), None))
        raise InputError(f"no outcome covers the joint action {play_text(play)}")
    return Draft(str(state.name), actions, [moves[number] for number in order])


def _line(table: object) -> schema.Line:
    try:
        return msgspec.convert(table, schema.Line)
    except msgspec.ValidationError:
        return schema.checked(table, schema.Line)  # which forgives letter case, or explains


def _pattern(
    play: Sequence[object] | None, agents: Sequence[str], indices: Sequence[Mapping[str, int]]
) -> tuple[int | slice, ...]:
    if play is None:
        return ()
    if len(play) != len(agents):
        raise InputError(f"give one action for each of {listed(agents)}")
    pattern: list[int | slice] = []
    for agent, name, positions in zip(agents, map(str, play), indices, strict=True):
        if name != "*" and name not in positions:
            raise relocated(unknown("action", name, positions), f"agent {agent!r}")
        if len(positions) > 1:
            pattern.append(positions.get(name, slice(None)))
    return tuple(pattern)


def _as_list(reward: object) -> list[object]:
    return reward if isinstance(reward, list) else [reward]


def _move(line: schema.Line, agents: int, states: Mapping[str, int], origin: str) -> Move:
    def indexed(table: Mapping[str, object]) -> dict[int, object]:
        try:
            return {states[name]: value for name, value in table.items()}
        except KeyError as missing:
            raise unknown("state", missing.args[0], states) from None

    if line.to is None and line.end is None:
        raise InputError("needs `to`, the next state or their probabilities")
    to = {} if line.to is None else line.to if isinstance(line.to, dict) else {str(line.to): 1}
    reward = [0] * agents if line.reward is None else line.reward
    if isinstance(reward, dict):
        arrivals = {state: _as_list(row) for state, row in indexed(reward).items()}
        return Move(indexed(to), arrivals, line.end, origin)
    return Move(indexed(to), _as_list(reward), line.end, origin)
