"""The claims of a game's `[expect]` table, each tested at one point of the parameters."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING, cast

from flint import fmpq

from markovgames.algebra.algebraic_numbers import AlgebraicNumber
from markovgames.algebra.communicating_classes import recurrent_classes
from markovgames.algebra.enclosures import Enclosure
from markovgames.algebra.fields import ONE, ZERO, Number, Vector, total
from markovgames.algebra.numbers import decimal_text, exact, internal, rational
from markovgames.algebra.rational_functions import formulas_among, quotient
from markovgames.algebra.relations import SIGNS, Relation, parse_relations
from markovgames.chains.ergodicity import ergodicity
from markovgames.chains.evaluation import mixture_values
from markovgames.chains.stationary import class_distribution
from markovgames.equilibria.judging import judge, verdict_on
from markovgames.equilibria.moves import mixed_payoffs, outline
from markovgames.equilibria.parametric.policy_conditions import (
    margins,
    parse_formulas,
    policy_formulas,
)
from markovgames.equilibria.pure.limiting_game import limiting_game
from markovgames.equilibria.pure.listing import pure_equilibria, simplest_view
from markovgames.errors import InputError, TooLargeError, listed, located
from markovgames.formats import schema
from markovgames.games.criteria.criterion import from_start
from markovgames.games.criteria.total_reward import may_never_end
from markovgames.games.game import MarkovGame
from markovgames.games.policies import Mixture, mixed_steps, parse_mixture, pure_joints
from markovgames.mdp.best_responses import equilibrium_values
from markovgames.verification.details import deviation_text, number_text
from markovgames.verification.ranges import Finding, Point
from markovgames.zero_sum.solution import Solution
from markovgames.zero_sum.solving import solve

if TYPE_CHECKING:
    import sympy

_NAMED_POLICY = 60  # characters; a longer policy is referred to by the number of its claim
_EXTRA_PLACES = 12, 60  # to which a value is computed beyond its claim, at first and when in doubt


def _compared(claim: str, claimed: object, found: object, why: str = "") -> Finding:
    if claimed == found:
        return Finding(claim, True, str(found).lower())
    return Finding(claim, False, f"claimed {claimed}, found {found}".lower() + why)


def _allowance(decimals: int | None) -> fmpq:
    """With `decimals`, a claim must be within half a unit of the last place."""
    return ZERO if decimals is None else fmpq(1, 2 * 10**decimals)


def _number(
    game: MarkovGame,
    point: Point,
    claim: str,
    given: schema.Value,
    found: Number,
    decimals: int | None,
) -> Finding:
    with located(claim):
        claimed = exact(given, game.parameters, algebraic=True)
        gap = claimed - found if formulas_among([claimed, found]) else None

    def is_within(places: int | None) -> bool:
        allowance = _allowance(places)
        if gap is None:  # irrational numbers can be compared even where they cannot be subtracted
            return found - allowance <= claimed <= found + allowance
        return not any(point.positive(side - allowance) for side in (gap, -gap))

    shown = number_text(found, max(6, (decimals or 0) + 2))
    if is_within(decimals):
        return Finding(claim, True, shown)
    printed = len(str(given).partition(".")[2])
    if decimals is None and printed and gap is None and is_within(printed):
        shown += f"; to claim a rounded value, add decimals = {printed}"
    return Finding(claim, False, f"claimed {given}, found {shown}")


def structure(claims: Mapping[str, bool], game: MarkovGame, point: Point) -> Iterator[Finding]:
    """`claims` are about "ergodic", "irreducible" or "aperiodic"."""
    found = ergodicity(game)
    for name, claimed in claims.items():
        witness = {
            "ergodic": found.reducible_witness or found.periodic_witness,
            "irreducible": found.reducible_witness,
            "aperiodic": found.periodic_witness,
        }[name]
        why = (
            f"; see the class {{{listed(witness.states)}}} under {witness.policy}"
            if witness
            else ""
        )
        if getattr(found, name) is None:
            yield Finding(name, None, "the search for a periodic policy ran out of steps")
        else:
            yield _compared(name, claimed, getattr(found, name), why)


def _count_at(game: MarkovGame, view: str, point: Point) -> int:
    """The number of pure equilibria of a parametric game at one point."""

    def margins_by_policy() -> list[list[Number]]:
        table = limiting_game(game, simplest_view(game, view, "auto"))
        conditions = table.conditions_where(game.constraints)
        products = (map(conditions.algebra.polynomial, x) for x in conditions.by_policy.values())
        return [[quotient(x, x**0, game.parameters) for x in needed] for needed in products]

    policies = point.once(game, margins_by_policy)
    return sum(not any(point.positive(-margin) for margin in needed) for needed in policies)


def equilibrium_count(
    view: str, claimed: int, executor: Executor | None, game: MarkovGame, point: Point
) -> Iterator[Finding]:
    if game.parameters:
        found = _count_at(game, view, point)
    else:
        found = pure_equilibria(game, view, count_only=True, executor=executor).found
    yield _compared(f"equilibria in the {view} view", claimed, found)


def _meets(game: MarkovGame, point: Point, relation: sympy.Rel) -> bool:
    if relation.rhs.is_number and not relation.rhs.is_Rational:
        # The parameter against an irrational end of a piece. Asking for the sign of the end's
        # polynomial cuts the range there.
        end = cast("AlgebraicNumber", internal(relation.rhs)).root
        parameter = exact(relation.lhs, game.parameters)
        point.positive(total(c * parameter**k for k, c in enumerate(end.coefficients)))
        (here,) = point.values
        return (end < here) - (here < end) in SIGNS[relation.rel_op]
    left, right = (exact(side, game.parameters) for side in relation.args)
    return point.meets(Relation(left, relation.rel_op, right))


def _bounded(claim: str, given: schema.Value, found: Enclosure, decimals: int | None) -> Finding:
    """A claim about a value that is known only within bounds."""
    with located(claim):
        claimed = exact(given, algebraic=True)
    least, most = (claimed + side * _allowance(decimals) for side in (-1, 1))
    places = (decimals or 0) + 10
    wide = found.widened(places)
    shown = f"found between {decimal_text(wide.low, places)} and {decimal_text(wide.high, places)}"
    if least <= found.low and found.high <= most:
        return Finding(claim, True, shown)
    hint = "; it is not known exactly, so give `decimals`" if decimals is None else ""
    is_false = found.high < least or most < found.low
    return Finding(claim, False if is_false else None, f"claimed {given}, {shown}{hint}")


def _exact_values(solution: Solution) -> Vector | None:
    """The values, if the optimal strategies that the solution comes close to can be recovered."""
    from markovgames.equilibria.mixed.exact_recovery import algebraic_equilibrium

    game = solution.game
    if may_never_end(game.criterion):
        with suppress(TooLargeError):
            return solve(game, exact=True).proof.low
        return None
    mixture = algebraic_equilibrium(game, solution.proof.strategies, within=ONE)
    values = None if mixture is None else equilibrium_values(game, mixture)
    return None if values is None else values[0]


def _value_findings(expect: schema.Expect, solution: Solution, point: Point) -> Iterator[Finding]:
    game = solution.game
    assert expect.value is not None
    recovered = cache(partial(_exact_values, solution))

    def finding(claim: str, given: schema.Value, start: Mapping[int, Number]) -> Finding:
        low, high = solution.proof.from_start(start)
        if solution.exact:
            return _number(game, point, claim, given, low, expect.decimals)
        bounded = _bounded(claim, given, Enclosure(rational(low), rational(high)), expect.decimals)
        if bounded.holds is not None or (values := recovered()) is None:
            return bounded
        return _number(game, point, claim, given, from_start(values, start), expect.decimals)

    if isinstance(expect.value, dict):
        for state, given in expect.value.items():
            yield finding(f"value of {state}", given, {game.state_index(state): ONE})
    elif game.start or len(game.states) == 1:
        yield finding("value", expect.value, game.start or {0: ONE})
    else:  # the claim covers every state
        each = [finding("value", expect.value, {state: ONE}) for state in range(len(game.states))]
        worst = min(
            range(len(each)), key=lambda state: [False, None, True].index(each[state].holds)
        )
        where = "every state" if each[worst].holds else f"state {game.states[worst]}"
        yield each[worst]._replace(detail=f"{each[worst].detail}, in {where}")


def value(expect: schema.Expect, game: MarkovGame, point: Point) -> list[Finding]:
    findings = [Finding("value", None, "no formula covers every value of the parameters")]
    for extra in _EXTRA_PLACES:
        solution = solve(game, tolerance=fmpq(1, 10 ** ((expect.decimals or 0) + extra)))
        for case in solution, *solution.others:
            if all(_meets(game, point, relation) for relation in case.conditions):
                findings = list(_value_findings(expect, case, point))
                break
        if solution.exact or expect.decimals is None or all(f.holds is not None for f in findings):
            break
    return findings


def _is_equilibrium_at(game: MarkovGame, mixture: Mixture, view: str, point: Point) -> bool:
    key = game, tuple(tuple(mix.items()) for strategies in mixture for mix in strategies)
    needed = point.once(key, partial(margins, game, mixture, view))
    return not any(point.positive(-margin) for margin in needed)


def condition(
    number: int, claim: schema.Claim, game: MarkovGame, point: Point
) -> Iterator[Finding]:
    """That the policy is an equilibrium exactly where the claimed condition holds."""
    text = (claim.condition or "").strip()
    mixture = point.once("policy", partial(parse_formulas, game, claim.policy))
    if text.lower() in ("always", "never"):
        is_claimed = text.lower() == "always"
    else:
        with located("condition"):
            relations = point.once("claimed", partial(parse_relations, text, game.parameters))
        is_claimed = all(map(point.meets, relations))
    name, holds = f"condition {_under(game, mixture, number)}", False
    if any(point.positive(-chance) for chance in policy_formulas(mixture)):
        found = "a probability of the policy is negative"
    else:
        mixture = [list(map(point.row, strategies)) for strategies in mixture]
        if game.parameters:
            holds = _is_equilibrium_at(game, mixture, claim.view, point)
        else:
            holds = verdict_on(game, mixture, claim.view).deviation is None
        found = f"the policy is {'an' if holds else 'no'} equilibrium"
    if holds == is_claimed:
        yield Finding(name, True, text)
    else:
        yield Finding(name, False, f"'{text}' is {str(is_claimed).lower()}, but {found}")


def _under(game: MarkovGame, mixture: Mixture, number: int) -> str:
    """Names the policy of a claim if it is pure and short, and otherwise the claim."""
    words = f"under {outline(game, mixture)}"
    is_plain = len(words) <= _NAMED_POLICY and pure_joints(game, mixture) is not None
    return words if is_plain else f"in claim {number}"


def policy(
    number: int, key: str, claim: schema.Claim, decimals: int | None, game: MarkovGame, point: Point
) -> Iterator[Finding]:
    """One key of a claim about a policy: payoffs, values, distribution or equilibrium."""
    mixture = parse_mixture(game, claim.policy, rough=claim.tolerance is not None)
    under = _under(game, mixture, number)
    mixture = [list(map(point.row, strategies)) for strategies in mixture]

    def each_agent(
        what: str, given: Sequence[schema.Value], found: Sequence[Number]
    ) -> Iterator[Finding]:
        if len(given) != len(game.agents):
            raise InputError(f"give one {what} for each of {listed(game.agents)}")
        for agent, claimed, actual in zip(game.agents, given, found, strict=True):
            yield _number(game, point, f"{what} of {agent} {under}", claimed, actual, decimals)

    if key == "payoffs":
        yield from each_agent("payoff", claim.payoffs or [], mixed_payoffs(game, mixture))
    elif key == "values":
        values = list(zip(*mixture_values(game, mixture), strict=True))
        for state, given in (claim.values or {}).items():
            yield from each_agent(f"value in {state}", given, values[game.state_index(state)])
    elif key == "distribution":
        game.require_endless("a stationary distribution")
        rows = [step.to for step in mixed_steps(game, mixture)]
        first, *others = recurrent_classes(rows)
        if others:
            detail = f"claimed one, found {1 + len(others)}, one per recurrent class"
            yield Finding(f"distribution {under}", False, detail)
            return
        shares = class_distribution(rows, first)
        for state, share in (claim.distribution or {}).items():
            found = shares[game.state_index(state)]
            yield _number(game, point, f"share of {state} {under}", share, found, decimals)
    elif claim.tolerance is not None:
        verdict = judge(game, claim.policy, claim.view, tolerance=claim.tolerance)
        why = deviation_text(verdict.deviation) if verdict.deviation else ""
        name = f"equilibrium to within {claim.tolerance} {under}"
        yield _compared(name, claim.equilibrium, verdict.is_equilibrium, why)
    elif not game.parameters:
        move = verdict_on(game, mixture, claim.view).deviation
        why = deviation_text(move) if move else ""
        yield _compared(f"equilibrium {under}", claim.equilibrium, move is None, why)
    else:
        is_one = _is_equilibrium_at(game, mixture, claim.view, point)
        yield _compared(f"equilibrium {under}", claim.equilibrium, is_one)
