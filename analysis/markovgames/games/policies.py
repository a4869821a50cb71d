"""Stationary policies, pure and mixed, as users write them and as the library holds them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import islice
from typing import Any, TypeAlias

from flint import fmpq

from markovgames.algebra.algebraic_numbers import NO_PARAMETERS, AlgebraicNumber
from markovgames.algebra.fields import ONE, ZERO, Number, dot, total
from markovgames.algebra.numbers import Exact, exact, public
from markovgames.algebra.rational_functions import formulas_among
from markovgames.errors import InputError, listed, located
from markovgames.frozen_map import FrozenMap
from markovgames.games.game import MarkovGame
from markovgames.games.outcomes import Outcome, play_text
from markovgames.games.policy_sources import PolicyLike as PolicyLike
from markovgames.games.policy_sources import entries_by_state
from markovgames.games.probabilities import RowChecker

Joints: TypeAlias = tuple[int, ...]  # a pure policy: the index of each state's joint action
Strategy: TypeAlias = Mapping[int, Number]  # the non-zero probabilities of one agent's actions
Mixture: TypeAlias = Sequence[Sequence[Strategy]]  # a mixed policy: by state, then by agent
Strategies: TypeAlias = Mapping[str, tuple[Mapping[str, Exact], ...]]  # the same, for users
SHOWN_STATES = 40  # states of a policy in a sentence; tables and JSON have them all
_NEVER = Fraction(0)
_ROUGH_SUM = fmpq(1, 50)  # how far from 1 rounded probabilities may sum
_ROUGH_ZERO = fmpq(1, 10**6)  # how far below 0 a solver may leave one


class Policy(FrozenMap[tuple[str, ...]]):
    """A pure policy: the joint action of each state in which someone chooses.

    It equals any mapping with the same content, whether that holds tuples or lists.

    Examples
    --------
    >>> print(Policy({"s0": ("up", "left")}))
    s0: (up, left)
    """

    __slots__ = ()
    __hash__ = FrozenMap.__hash__

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Mapping):
            return NotImplemented
        return self._entries == {
            str(state): tuple(map(str, play)) if isinstance(play, list | tuple) else play
            for state, play in other.items()
        }

    def __str__(self) -> str:
        plays = [
            f"{state}: {play_text(play)}" for state, play in islice(self.items(), SHOWN_STATES)
        ]
        if len(self) > SHOWN_STATES:
            plays.append(f"and so on, for {len(self) - SHOWN_STATES:,} more states")
        return "; ".join(plays) or "(nobody chooses)"


def named(game: MarkovGame, joints: Sequence[int]) -> Policy:
    return Policy([(game.states[s], game.play(s, joints[s])) for s in game.action_states])


def named_mixture(game: MarkovGame, mixture: Mixture) -> Strategies:
    """Each state's strategies, with every action listed."""
    return FrozenMap(
        (state, tuple(map(_named_strategy, actions, strategies)))
        for state, actions, strategies in zip(game.states, game.actions, mixture, strict=True)
    )


def _named_strategy(names: Sequence[str], strategy: Strategy) -> FrozenMap[Exact]:
    chances: dict[str, Exact] = dict.fromkeys(names, _NEVER)
    for action, chance in strategy.items():
        chances[names[action]] = public(chance)
    return FrozenMap(chances)


def parse_mixture(
    game: MarkovGame,
    policy: PolicyLike,
    free: int | None = None,
    rough: bool = False,
    partly: bool = False,
) -> Mixture:
    """Read a policy: for each state, one entry per agent, an action or {action: probability}.

    The entries of the agent `free` are ignored, so they may be "*". If `rough`, probabilities that
    nearly sum to 1 are divided by their sum. If `partly`, a formula may be negative on part of the
    ranges.
    """
    with located("policy"):
        by_name = entries_by_state(game, policy, free)
        given = {game.state_index(name): entries for name, entries in by_name.items()}
        states = range(len(game.states))
        return [_strategies(game, s, given.get(s), free, rough, partly) for s in states]


def is_algebraic(mixture: Mixture) -> bool:
    """Whether some probability is an irrational number."""
    chances = (p for strategies in mixture for strategy in strategies for p in strategy.values())
    return any(isinstance(chance, AlgebraicNumber) for chance in chances)


def parse_joints(game: MarkovGame, policy: PolicyLike) -> Joints:
    """Read a policy that must be pure."""
    joints = pure_joints(game, parse_mixture(game, policy))
    if joints is None:
        raise InputError(
            "policy: this needs a pure policy, with one action per agent in each state"
        )
    return joints


def pure_joints(game: MarkovGame, mixture: Mixture) -> Joints | None:
    """The same policy as joint actions, if it is pure."""
    weights = [joint_weights(game.shape(s), own) for s, own in enumerate(mixture)]
    return tuple(min(w) for w in weights) if all(len(w) == 1 for w in weights) else None


def as_mixture(game: MarkovGame, joints: Sequence[int]) -> Mixture:
    return [
        [{names.index(name): ONE} for names, name in zip(own, game.play(s, joint), strict=True)]
        for s, (own, joint) in enumerate(zip(game.actions, joints, strict=True))
    ]


class _StrategyReader(RowChecker):
    """Reads one agent's probabilities. If `rough`, they need be a strategy only nearly."""

    def __init__(self, game: MarkovGame, actions: Sequence[str], rough: bool, partly: bool) -> None:
        super().__init__(actions, normalize=False, shortfall=False)
        self.parameters, self.rough, self.partly = game.parameters, rough, partly

    def number(self, value: object) -> Number:
        number = exact(value, self.parameters, algebraic=True)
        if self.parameters and isinstance(number, AlgebraicNumber):
            raise InputError(NO_PARAMETERS)
        return ZERO if self.rough and -_ROUGH_ZERO <= number < 0 else number

    def checked(
        self, row: dict[int, Number], end: Number | None, rounding: float = 0.0
    ) -> dict[int, Number]:
        if self.partly and (formulas := formulas_among(row.values())):
            if (whole := total(row.values())) != 1:
                raise InputError(f"the probabilities sum to {whole}, which is not identically 1")
            if all(chance in formulas or chance >= 0 for chance in row.values()):
                return {action: chance for action, chance in row.items() if chance}
        if self.rough and -_ROUGH_SUM <= (whole := total(row.values())) - 1 <= _ROUGH_SUM:
            row = {action: chance / whole for action, chance in row.items()}
        return super().checked(row, end, rounding)

    def complaint(self, row: dict[int, Number], whole: fmpq, may_end: bool) -> str:
        message = super().complaint(row, whole, may_end).partition("; --normalize")[0]
        if abs(whole - 1) > _ROUGH_SUM:
            return message
        return f"{message}; a policy that is judged with a tolerance may be rounded"


def _strategies(
    game: MarkovGame, state: int, entries: Any, free: int | None, rough: bool, partly: bool
) -> list[Strategy]:
    name, actions = game.states[state], game.actions[state]
    if entries is None:
        if any(len(own) > 1 and agent != free for agent, own in enumerate(actions)):
            raise InputError(f"no joint action is given for state {name!r}")
        return [{0: ONE}] * len(actions)
    if not isinstance(entries, list | tuple):
        entries = [entries]
    if len(entries) != len(actions):
        example = ",".join(names[0] for names in actions)
        raise InputError(
            f"state {name!r}: give one action for each of {listed(game.agents)}, as in {example}"
        )
    strategies: list[Strategy] = []
    for agent, entry in enumerate(entries):
        if agent == free:
            strategies.append({0: ONE})
        elif not hasattr(entry, "items"):
            strategies.append({game.action_index(state, agent, entry): ONE})
        else:
            given = {game.action_index(state, agent, action): p for action, p in entry.items()}
            with located(f"state {name!r}, agent {game.agents[agent]!r}"):
                reader = _StrategyReader(game, actions[agent], rough, partly)
                strategies.append(reader.read(given, reader.number, None))
    return strategies


def rounded_strategy(chances: Mapping[int, Any], places: int) -> Strategy:
    """Floats or rationals as decimal probabilities that sum to exactly 1."""
    unit = 10**places
    scaled = {action: chance * unit for action, chance in chances.items() if chance}
    if len(scaled) == 1:
        return dict.fromkeys(scaled, ONE)
    counts = {action: round(size) for action, size in scaled.items()}
    if abs(missing := unit - sum(counts.values())) > len(counts):  # floats that do not sum to 1
        counts[max(counts, key=counts.__getitem__)] += missing
    while missing := unit - sum(counts.values()):  # adjust those that were rounded furthest
        step = 1 if missing > 0 else -1
        shortfalls = {a: step * (scaled[a] - n) for a, n in counts.items() if n + step >= 0}
        counts[max(shortfalls, key=shortfalls.__getitem__)] += step
    return {action: fmpq(count, unit) for action, count in counts.items() if count}


def joint_weights(shape: Sequence[int], strategies: Sequence[Strategy]) -> dict[int, Number]:
    """The probability of each joint action when the agents mix independently."""
    weights: dict[int, Number] = {0: ONE}
    for count, strategy in zip(shape, strategies, strict=True):
        weights = {j * count + a: w * p for j, w in weights.items() for a, p in strategy.items()}
    return weights


def blend(row: Sequence[Outcome], shape: Sequence[int], strategies: Sequence[Strategy]) -> Outcome:
    """The mean of a state's outcomes under one strategy per agent."""
    weights = joint_weights(shape, strategies)
    outcomes = [row[joint] for joint in weights]
    if len(outcomes) == 1:
        return outcomes[0]
    to: dict[int, Number] = {}
    for weight, outcome in zip(weights.values(), outcomes, strict=True):
        for target, chance in outcome.to.items():
            to[target] = to.get(target, ZERO) + weight * chance
    rewards = zip(*[outcome.reward for outcome in outcomes], strict=True)
    return Outcome(to, tuple(dot(weights.values(), column) for column in rewards))


def mixed_steps(game: MarkovGame, mixture: Mixture) -> list[Outcome]:
    """The chain, with rewards, that a mixed policy induces."""
    return [blend(game.outcomes[s], game.shape(s), own) for s, own in enumerate(mixture)]


def pure_steps(game: MarkovGame, joints: Sequence[int]) -> list[Outcome]:
    return [row[joint] for row, joint in zip(game.outcomes, joints, strict=True)]


def switched(strategies: Sequence[Strategy], agent: int, action: int) -> list[Strategy]:
    """A state's strategies, with one agent playing `action` for sure."""
    return [*strategies[:agent], {action: ONE}, *strategies[agent + 1 :]]
