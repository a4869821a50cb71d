"""Checking a game: its ergodicity, Theorem 3, and the claims in its `[expect]` table."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

from markovgames.catalog.loading import load
from markovgames.display import Displayed
from markovgames.equilibria.parametric.regions import regions
from markovgames.errors import InputError, TooLargeError, located
from markovgames.files import Location
from markovgames.formats import schema
from markovgames.games.criteria.total_reward import TotalReward
from markovgames.games.game import MarkovGame
from markovgames.verification import expectations
from markovgames.verification.comparison import compare_views, explanation
from markovgames.verification.ranges import Finding, over_the_ranges

_STRUCTURE = ("ergodic", "irreducible", "aperiodic")
_ABOUT_A_POLICY = ("payoffs", "values", "distribution", "equilibrium")


@dataclass(frozen=True)
class Check:
    """One line of a verification. `passed` is None for something that is only reported.

    A claim that could be neither proved nor refuted is not `decided`, and has not passed.

    Examples
    --------
    >>> first = verify("vrancx-game").checks[0]
    >>> first.game, first.decided
    ('vrancx-game', True)
    """

    game: str
    claim: str
    passed: bool | None
    detail: str
    decided: bool = True


@dataclass(frozen=True)
class Verification(Displayed):
    """The checks of one or more games. It is true, and has `passed`, if every claim is proved.

    Examples
    --------
    >>> [check.passed for check in verify("vrancx-game").checks if check.claim == "Theorem 3"]
    [True]
    """

    checks: tuple[Check, ...]

    @property
    def passed(self) -> bool:
        return all(check.passed is not False for check in self.checks)

    def __bool__(self) -> bool:
        return self.passed


def _always(game: MarkovGame) -> list[Finding]:
    """Whether the game is ergodic, and whether it is irreducible, for all parameter values."""
    test = partial(expectations.structure, {"ergodic": True, "irreducible": True})
    return over_the_ranges(game, "ergodic", test)


def _theorem3(game: MarkovGame, executor: Executor | None) -> tuple[bool | None, str]:
    if len(game.parameters) > 1:
        return None, "not checked for several free parameters; fix some with --set"
    try:
        if game.parameters:
            agent, automata = (regions(game, v, method="table") for v in ("agent", "automata"))
            agree = agent.regions == automata.regions
            return agree, f"the views {'agree' if agree else 'differ'} over the range"
        count, _, _, odd = compare_views(game, executor)
    except TooLargeError:
        return None, "not checked, because the game is too large for a table"
    if odd:
        return False, explanation(game, odd)
    return True, f"both views have the same equilibria: {count}"


def _always_checked(
    name: str, game: MarkovGame, expect: schema.Expect, executor: Executor | None
) -> Iterator[Check]:
    """Ergodicity, which is only reported unless it is claimed, and Theorem 3."""
    applies = not game.criterion.needs_irreducibility
    if game.can_end:
        yield Check(name, "ergodic", None, "has no meaning, because the game can end")
    else:
        ergodic, *irreducible = _always(game)
        applies = applies or all(finding.holds is not False for finding in irreducible)
        if expect.ergodic is None:
            told = ergodic.detail.replace("claimed true, found ", "")
            yield Check(
                name, "ergodic", None, f"undecided: {told}" if ergodic.holds is None else told
            )
    if isinstance(game.criterion, TotalReward) and game.criterion.endless:
        yield Check(name, "Theorem 3", None, "does not apply, because some policy never ends")
    elif applies:
        yield Check(name, "Theorem 3", *_theorem3(game, executor))
    else:
        yield Check(name, "Theorem 3", None, "does not apply, because the game is not irreducible")


def _mixed_count(game: MarkovGame, claimed: int, executor: Executor | None) -> Finding:
    from markovgames.equilibria.mixed.listing import mixed_equilibria

    claim = "equilibria, pure or mixed"
    if game.parameters:
        return Finding(
            claim, None, "they are counted only with values for the parameters; use --set"
        )
    result = mixed_equilibria(game, count_only=True, executor=executor)
    if result.is_infinite:
        return Finding(
            claim,
            False,
            f"claimed {claimed}, found infinitely many, {result.found} of them extreme",
        )
    if not result.complete:
        holds = False if result.found > claimed else None
        return Finding(claim, holds, f"claimed {claimed}, found {result.found} and perhaps more")
    detail = str(claimed) if result.found == claimed else f"claimed {claimed}, found {result.found}"
    return Finding(claim, result.found == claimed, detail)


def _claimed(
    game: MarkovGame, expect: schema.Expect, executor: Executor | None
) -> Iterator[Finding]:
    for key in _STRUCTURE:
        if (claimed := getattr(expect, key)) is not None:
            yield from over_the_ranges(game, key, partial(expectations.structure, {key: claimed}))
    counts = expect.equilibria
    for view, count in (counts if isinstance(counts, dict) else {"agent": counts}).items():
        if count is not None:
            test = partial(expectations.equilibrium_count, view, count, executor)
            yield from over_the_ranges(game, f"equilibria in the {view} view", test)
    if expect.mixed_equilibria is not None:
        yield _mixed_count(game, expect.mixed_equilibria, executor)
    if expect.value is not None:
        yield from over_the_ranges(game, "value", partial(expectations.value, expect))
    for number, claim in enumerate(expect.policies, 1):
        decimals = expect.decimals if claim.decimals is None else claim.decimals
        keys = [key for key in _ABOUT_A_POLICY if getattr(claim, key) not in (None, {})]
        with located(f"claim {number}"):
            if not keys and claim.condition is None:
                raise InputError(
                    "it claims nothing; add payoffs, values, distribution, equilibrium or condition"
                )
            if claim.tolerance is not None:
                game.require_numeric("a claim with a tolerance")
                if claim.equilibrium is None:
                    raise InputError("a tolerance is for the claim `equilibrium`; add that")
            for key in keys:
                test = partial(expectations.policy, number, key, claim, decimals)
                yield from over_the_ranges(game, f"{key} in claim {number}", test)
            if claim.condition is not None:
                test = partial(expectations.condition, number, claim)
                yield from over_the_ranges(game, f"condition in claim {number}", test)


def _checks(name: str, game: MarkovGame, executor: Executor | None) -> list[Check]:
    game.require_whole_ranges("verification")
    expect = schema.checked(dict(game.expect), schema.Expect)
    with located("expect"):
        claims = [
            Check(name, claim, bool(holds), detail, decided=holds is not None)
            for claim, holds, detail in _claimed(game, expect, executor)
        ]
    notes = [Check(name, "reading", None, note) for note in game.notes]
    return [*_always_checked(name, game, expect, executor), *claims, *notes]


def verify(
    games: MarkovGame | Location | Mapping[str, MarkovGame], *, executor: Executor | None = None
) -> Verification:
    """Check Theorem 3 on a game, and the claims in its `[expect]` table.

    A claim about a parametric game must hold for every value of the parameters. Ergodicity is
    only reported, unless `[expect]` makes a claim about it.

    Parameters
    ----------
    games
        A game, a file, the name of a bundled game, or several games by name.
    executor
        Spreads the work on large tables. By default, this machine's cores do it.

    Returns
    -------
    Verification
        True if every claim is proved. Its `checks` say what was found.

    Examples
    --------
    >>> verify("vrancx-game").passed
    True
    """
    if isinstance(games, MarkovGame):
        games = {games.title or "game": games}
    checks = []
    for name, game in (games if isinstance(games, Mapping) else {str(games): load(games)}).items():
        with located(name):
            checks += _checks(name, game, executor)
    return Verification(tuple(checks))
