"""A chain or MDP from PRISM's .tra file, and the .sta, .lab, .srew and .trew files beside it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from flint import fmpq

from markovgames import limits
from markovgames.algebra.fields import ZERO
from markovgames.algebra.numbers import rational
from markovgames.errors import InputError, listed
from markovgames.files import read_text
from markovgames.formats import prism_files
from markovgames.formats.numeric_models import with_settings
from markovgames.formats.prism_choices import Choices
from markovgames.formats.prism_files import read_entries, read_labels, read_states
from markovgames.formats.prism_neighbours import Neighbours
from markovgames.games.from_arrays import numbered
from markovgames.games.game import MarkovGame
from markovgames.games.validation import Draft, GameDraft, Move, Settings

Arrivals = dict[int, dict[int, fmpq]]  # rewards by row of `Choices`, then by next state


def read_prism(path: Path, settings: Settings) -> MarkovGame:
    text, beside = read_text(path), Neighbours(path)
    prism_files.require_discrete(text)
    choices = Choices(read_entries(text))
    choices.require_probabilities(may_end=bool(settings.get("shortfall")))
    size = choices.size
    variables, names, labels = _names_and_labels(beside, size)
    number, others = beside.reward_structure()
    if number is None and choices.is_mdp:
        raise InputError(f"there are several reward structures, in {beside.how_to_choose(others)}")
    by_state, arrivals = None, None
    if number is not None:
        by_state = beside.read(f"{number}.srew", partial(_state_rewards, size))
        arrivals = beside.read(f"{number}.trew", partial(_transition_rewards, choices))
    starts = labels.pop("init", [])
    kind = "an MDP" if choices.is_mdp else "a chain"
    notes = [
        f"Read as {kind} from PRISM" + (f", with {listed(beside.used)}." if beside.used else ".")
    ]
    if others:
        notes.append(f"Rewards were not read from {beside.how_to_choose(others)}.")
    if variables:
        notes.append(f"States are named by the values of {variables}.")
    if by_state is None and arrivals is None and choices.is_mdp:
        notes.append("No .srew or .trew file of the same name is beside it, so all rewards are 0.")
    if choices.deadlocks:
        notes.append(
            f"States with no transition, which stay where they are: {choices.deadlocks:,}."
        )
    if len(starts) > 1:
        notes.append("Several states are initial, so the game has no start; --initial gives one.")
    for label, states in labels.items():
        if states:
            notes.append(f"The label {label!r} marks {listed(names[s] for s in states)}.")
    initial = names[starts[0]] if len(starts) == 1 else None
    settings = settings | Settings(initial=initial, notes=notes)
    return _game(choices, names, by_state or {}, arrivals or {}, settings)


def labelled_states(path: Path) -> dict[str, list[str]]:
    """The names of the states that bear each label of the model in a .tra file."""
    _, header = next(prism_files.content_lines(read_text(path)))
    _, names, labels = _names_and_labels(Neighbours(path), int(header.split()[0]))
    return {label: [names[state] for state in states] for label, states in labels.items()}


def _names_and_labels(
    beside: Neighbours, size: int
) -> tuple[str, Sequence[str], dict[str, list[int]]]:
    """The variables, the names of the states, and the states that bear each label."""
    variables, names = beside.read(".sta", partial(read_states, size=size)) or (
        "",
        numbered(size, "s"),
    )
    return variables, names, beside.read(".lab", partial(read_labels, size=size)) or {"init": [0]}


def _state_rewards(size: int, text: str) -> dict[int, fmpq]:
    entries = read_entries(text, by_state=True)
    if entries.counts[0] != size:
        raise InputError(
            f"line {entries.header_line}: the header announces {entries.counts[0]:,} states, and "
            f"that of the .tra file {size:,}"
        )
    rewards = {}
    states = entries.indices[:, 0].tolist()
    for line, state, value in zip(entries.lines, states, entries.values, strict=True):
        if state in rewards:
            raise InputError(f"line {line}: state {state} is there twice")
        rewards[state] = rational(value)
    return rewards


def _transition_rewards(choices: Choices, text: str) -> Arrivals:
    entries = read_entries(text)
    if entries.counts[:-1] != choices.counts[:-1]:
        raise InputError(
            f"line {entries.header_line}: the header starts with {listed(entries.counts[:-1])}, "
            f"and that of the .tra file with {listed(choices.counts[:-1])}"
        )
    rewards: Arrivals = {}
    places = entries.indices.tolist()
    for line, (state, *choice, target), value in zip(
        entries.lines, places, entries.values, strict=True
    ):
        row = choices.first[state] + sum(choice)
        times = choices.targets_of(row).count(target) if row < choices.first[state + 1] else 0
        if not times:
            raise InputError(f"line {line}: the .tra file has no such transition")
        if times > 1 or target in rewards.setdefault(row, {}):
            raise InputError(
                f"line {line}: this transition is listed twice, here or in the .tra file, so its "
                "reward is ambiguous; merge the lines"
            )
        rewards[row][target] = rational(value)
    return rewards


def _game(
    choices: Choices,
    names: Sequence[str],
    by_state: dict[int, fmpq],
    arrivals: Arrivals,
    settings: Settings,
) -> MarkovGame:
    """A step pays the reward of the state that it leaves, plus that of its transition."""
    agents, actions = ("agent" if choices.is_mdp else "chain",), choices.action_names()
    rewards = [by_state.get(state, ZERO) for state in choices.states.tolist()]
    uneven = {}
    for row, paid in arrivals.items():
        amounts = {t: rewards[row] + paid.get(t, ZERO) for t in choices.targets_of(row)}
        rewards[row], *others = set(amounts.values())
        if others:
            uneven[row] = {target: [amount] for target, amount in amounts.items()}
    is_large = len(choices.values) >= limits.ARRAYS_FROM
    if is_large and not uneven and choices.suits_floats() and all(map(_is_float, set(rewards))):
        indices: dict[str, Any] = {"s_indices": choices.states, "a_indices": choices.numbers}
        paid_floats = np.array(rewards, float)
        build = partial(MarkovGame.from_mdp, paid_floats, choices.matrix(), states=names, **indices)
        return replace(with_settings(build, settings), agents=agents, actions=actions)

    def move(row: int) -> Move:
        to: dict[int, object] = {}
        repeats = []
        for target, chance in zip(choices.targets_of(row), choices.values_of(row), strict=True):
            if target in to:
                repeats.append((target, chance))
            else:
                to[target] = chance
        return Move(to, uneven.get(row) or [rewards[row]], None, choices.origin(row), repeats)

    drafts = [
        Draft(name, own_actions, list(map(move, range(*rows))))
        for name, own_actions, rows in zip(names, actions, pairwise(choices.first), strict=True)
    ]
    return MarkovGame.from_draft(GameDraft(agents, drafts), **settings)


def _is_float(number: fmpq) -> bool:
    """Whether the number comes back unchanged from a float."""
    return bool(abs(number) < 2**53 and rational(float(number)) == number)
