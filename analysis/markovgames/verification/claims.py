"""Checking a game: its ergodicity, Theorem 3, and the claims in its `[expect]` table."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

from flint import fmpq

from markovgames.catalog.loading import load
from markovgames.chains.ergodicity import ergodicity
from markovgames.chains.evaluation import state_values
from markovgames.equilibria.judging import mixed_payoffs, outline, verdict_on
from markovgames.equilibria.regions import regions
from markovgames.formats import schema
from markovgames.formats.files import Location
from markovgames.limiting.distributions import stationary_distributions
from markovgames.limiting.limiting_game import limiting_game
from markovgames.minimax.solving import solve
from markovgames.model.display import Displayed
from markovgames.model.errors import InputError, TooLargeError, listed, located
from markovgames.model.game import MarkovGame, Outcome
from markovgames.model.numbers import Number, decimal_text, exact, rational
from markovgames.model.policies import mixed_steps, parse_mixture
from markovgames.verification.comparison import compare_views, explanation


@dataclass(frozen=True)
class Check:
    """`passed` is None for something that is only reported, or could not be checked."""

    game: str
    claim: str
    passed: bool | None
    detail: str


@dataclass(frozen=True)
class Verification(Displayed):
    checks: tuple[Check, ...]

    @property
    def passed(self) -> bool:
        return all(check.passed is not False for check in self.checks)

    def __bool__(self) -> bool:
        return self.passed


Finding = tuple[str, bool | None, str]


def _compared(claim: str, claimed: object, found: object) -> Finding:
    words = [
        str(value).lower() if isinstance(value, bool) else str(value) for value in (claimed, found)
    ]
    return (
        claim,
        claimed == found,
        words[1] if claimed == found else f"claimed {words[0]}, found {words[1]}",
    )


def _number(
    game: MarkovGame, claim: str, given: Any, found: Number, decimals: int | None
) -> Finding:
    """With `decimals`, a claim must be within half a unit of the last place."""
    with located(claim):
        claimed = exact(given, game.parameters)
    if not isinstance(found, fmpq) or not isinstance(claimed, fmpq):
        return _compared(claim, claimed, found)
    places = max(6, (decimals or 0) + 2)
    shown = str(found) if found.q == 1 else f"{found} = {decimal_text(found, places)}"
    if abs(claimed - found) <= (0 if decimals is None else fmpq(1, 2 * 10**decimals)):
        return claim, True, shown
    printed = len(str(given).partition(".")[2])
    rounded = decimals is None and printed and 2 * 10**printed * abs(claimed - found) <= 1
    hint = f"; to claim a rounded value, add decimals = {printed}" if rounded else ""
    return claim, False, f"claimed {given}, found {shown}{hint}"


def _structure(
    game: MarkovGame, expect: schema.Expect, executor: Executor | None
) -> Iterator[Finding]:
    names = ("ergodic", "irreducible", "aperiodic")
    claims = {name: value for name in names if (value := getattr(expect, name)) is not None}
    applies = game.discounts is not None
    if game.can_end and not claims:
        yield "ergodic", None, "has no meaning, because the game can end"
    else:
        found = ergodicity(game)
        applies = applies or found.irreducible
        witness = found.reducible_witness or found.periodic_witness
        why = (
            f"; see the class {{{listed(witness.states)}}} under {witness.policy}"
            if witness
            else ""
        )
        if "ergodic" not in claims:
            yield (
                "ergodic",
                None,
                {True: "true", False: "false", None: "undecided"}[found.ergodic] + why,
            )
        for name, claimed in claims.items():
            claim, passed, detail = _compared(name, claimed, getattr(found, name))
            yield claim, passed, detail + why * (not passed)
    yield "Theorem 3", *_theorem3(game, applies, executor)


def _theorem3(
    game: MarkovGame, applies: bool, executor: Executor | None
) -> tuple[bool | None, str]:
    if not applies:
        return None, "does not apply, because the game is not irreducible"
    if len(game.parameters) > 1:
        return None, "not checked for several free parameters; fix some with --set"
    try:
        if game.parameters:
            agent, automata = (
                regions(game, view, method="table").regions for view in ("agent", "automata")
            )
            return (
                agent == automata,
                f"the views {'agree' if agent == automata else 'differ'} over the range",
            )
        count, _, _, odd = compare_views(game, executor)
    except TooLargeError:
        return None, "not checked, because the game is too large for a table"
    return (
        (False, explanation(game, odd))
        if odd
        else (True, f"both views have the same equilibria: {count}")
    )


def _counts(
    game: MarkovGame, expect: schema.Expect, executor: Executor | None
) -> Iterator[Finding]:
    given = expect.equilibria
    for view, count in (given if isinstance(given, dict) else {"agent": given}).items():
        if count is not None:
            game.require_numeric("counting equilibria")
            found = len(limiting_game(game, view, executor=executor).equilibria())
            yield _compared(f"equilibria in the {view} view", count, found)


def _values(game: MarkovGame, expect: schema.Expect) -> Iterator[Finding]:
    if expect.value is None:
        return
    solution = solve(game, tolerance=fmpq(1, 10 ** min((expect.decimals or 0) + 12, 1000)))
    if solution.conditions:
        raise InputError(
            "the value has different formulas over the ranges; fix parameters with --set"
        )
    low, high = solution.proof.low, solution.proof.high
    rows: dict[str, Mapping[int, Number]]
    if isinstance(expect.value, dict):
        claims = {f"value of {state}": given for state, given in expect.value.items()}
        rows = {f"value of {state}": {game.state_index(state): fmpq(1)} for state in expect.value}
    elif solution.value is None:
        raise InputError("value: it differs by state; give a table by state, or an initial state")
    else:
        claims, rows = {"value": expect.value}, {"value": game.start or {0: fmpq(1)}}
    for claim, given in claims.items():
        ends = [Outcome(rows[claim], ()).expected(bound) for bound in (low, high)]
        findings = [_number(game, claim, given, end, expect.decimals) for end in ends]
        if solution.exact:
            yield findings[0]
            continue
        passed = all(finding[1] for finding in findings)
        a, b = (decimal_text(rational(end), (expect.decimals or 0) + 10) for end in ends)
        hint = "; it is not known exactly, so give `decimals`" if expect.decimals is None else ""
        yield (
            claim,
            passed,
            f"claimed {given}, " * (not passed) + f"found between {a} and {b}{hint}",
        )


def _policy(game: MarkovGame, claim: schema.Claim, decimals: int | None) -> Iterator[Finding]:
    mixture = parse_mixture(game, claim.policy)
    under = f"under {outline(game, mixture)}"

    def each_agent(what: str, given: Sequence[Any], found: Sequence[Number]) -> Iterator[Finding]:
        if len(given) != len(game.agents):
            raise InputError(f"give one {what} for each of {listed(game.agents)}")
        for agent, own, value in zip(game.agents, given, found, strict=True):
            yield _number(game, f"{what} of {agent} {under}", own, value, decimals)

    if claim.payoffs is not None:
        yield from each_agent("payoff", claim.payoffs, mixed_payoffs(game, mixture))
    if claim.values:
        values = state_values(game, mixed_steps(game, mixture))
        for state, given in claim.values.items():
            yield from each_agent(
                f"value in {state}", given, [own[game.state_index(state)] for own in values]
            )
    if claim.distribution:
        first, *others = stationary_distributions(game, claim.policy)
        if others:
            yield (
                f"distribution {under}",
                False,
                f"claimed one, found {1 + len(others)}, one a recurrent class",
            )
        for state, share in () if others else claim.distribution.items():
            found = exact(first.distribution[game.states[game.state_index(state)]], game.parameters)
            yield _number(game, f"share of {state} {under}", share, found, decimals)
    if claim.equilibrium is not None:
        move = verdict_on(game, mixture, claim.view).deviation
        name, passed, detail = _compared(f"equilibrium {under}", claim.equilibrium, move is None)
        why = (
            f"; {move.player} gets {move.after} in place of {move.before} at {move.policy}"
            if move
            else ""
        )
        yield name, passed, detail + why


def _findings(game: MarkovGame, executor: Executor | None) -> Iterator[Finding]:
    expect = schema.checked(dict(game.expect), schema.Expect)
    yield from _structure(game, expect, executor)
    with located("expect"):
        yield from _counts(game, expect, executor)
        yield from _values(game, expect)
        for number, claim in enumerate(expect.policies, 1):
            with located(f"claim {number}"):
                found = list(
                    _policy(
                        game, claim, expect.decimals if claim.decimals is None else claim.decimals
                    )
                )
                if not found:
                    raise InputError(
                        "it claims nothing; add payoffs, values, distribution or equilibrium"
                    )
            yield from found


def verify(
    games: MarkovGame | Location | Mapping[str, MarkovGame], *, executor: Executor | None = None
) -> Verification:
    """Check a game, a file, or several games by name. The result is true if no claim is false.

    Ergodicity is only reported, unless `[expect]` makes a claim about it.

    >>> verify("vrancx-game").passed
    True
    """
    if isinstance(games, MarkovGame):
        games = {games.title or "game": games}
    checks = []
    for name, game in (games if isinstance(games, Mapping) else {str(games): load(games)}).items():
        with located(name):
            checks += [Check(name, *finding) for finding in _findings(game, executor)]
        checks += [Check(name, "reading", None, note) for note in game.notes]
    return Verification(tuple(checks))
