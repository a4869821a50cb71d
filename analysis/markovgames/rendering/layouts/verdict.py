"""Whether one policy is an equilibrium, and if not, who leaves it."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import islice

from flint import fmpq

from markovgames.algebra.numbers import rational
from markovgames.algebra.rational_functions import variable
from markovgames.algebra.relations import Relation
from markovgames.equilibria.results import Deviation, PolicyConditions, Verdict
from markovgames.games.assumptions import assumptions
from markovgames.games.policies import SHOWN_STATES, Policy, Strategies
from markovgames.rendering import phrases
from markovgames.rendering.cells import Cell, Math, Phrase, joined
from markovgames.rendering.document import (
    Advice,
    Paragraph,
    Parts,
    Record,
    Style,
    Table,
    say,
    shown_fields,
    table_of,
)
from markovgames.rendering.layouts.conditions import condition_cell, is_short, sample_data
from markovgames.rendering.notation import Notation
from markovgames.rendering.short_numbers import (
    LONG_FRACTION,
    Shortener,
    never_zero,
    rounding_note,
    short_decimal,
    significant,
)

_ROUNDING_GAIN = Fraction(1, 1000)  # a regret that rounded probabilities may explain


def _policy(result: Verdict) -> Policy | Strategies:
    """As joint actions if it is pure."""
    game = result.game
    plays = {}
    for state in phrases.state_names(game):
        used = [[a for a, chance in mix.items() if chance != 0] for mix in result.strategies[state]]
        if any(len(actions) != 1 for actions in used):
            return result.strategies
        plays[state] = tuple(action for (action,) in used)
    return Policy(plays)


def _policy_phrase(result: Verdict, short: Shortener) -> Cell:
    policy = _policy(result)
    if isinstance(policy, Policy):
        return str(policy)
    states = phrases.state_names(result.game)
    shown = {
        state: [{a: short(p) for a, p in mix.items() if p != 0} for mix in policy[state]]
        for state in islice(states, SHOWN_STATES)
    }
    more = len(states) - len(shown)
    rest = f"; and so on, for {more:,} more states" if more else ""
    return Phrase([phrases.policy_phrase(shown), rest])


def _kind(result: Verdict) -> str:
    if result.from_start:
        return "a Nash equilibrium from the start"
    perfect = result.game.criterion.is_markov_perfect
    return "a Markov-perfect equilibrium" if perfect else "an equilibrium"


def _in_decimals(relations: Sequence[Relation]) -> Parts:
    """Bounds of a large game can have hundreds of digits, which tell a reader nothing."""
    rough: list[Cell] = [
        Phrase([bound.left, " ", Math("≈", r"\approx"), " ", significant(bound.right)])
        for bound in relations
        if isinstance(bound.right, fmpq) and len(str(bound.right)) > LONG_FRACTION
    ]
    if rough:
        yield say("The long bounds lie at ", joined(rough, " and "), ".")


def _conditional(result: Verdict, found: PolicyConditions) -> Parts:
    game, kind = result.game, f"{_kind(result)} in the {result.view} view"
    kind += f" {game.approach}" if game.approach else ""
    always = ", whatever the parameters" if game.free_parameters else ""
    if found.relations is None:
        yield say(f"No: the policy is not {kind}{always}.")
    elif not found.relations:
        yield say(f"Yes: the policy is {kind}{always}.")
    else:
        yield say(f"The policy is {kind} exactly when ", condition_cell(found.relations), ".")
        yield from _in_decimals(found.relations)
        if found.generic is None:
            yield say("Whether that can hold is undecided.")
            yield Advice("To decide it, fix some parameters with --set.")
        elif not found.generic:
            yield say("That is a knife edge: it holds on no open set of parameter values.")
        elif found.sample:
            point = [
                Relation(variable(index, game.parameters), "==", rational(found.sample[p.name]))
                for index, p in enumerate(game.parameters)
                if p.name in found.sample
            ]
            yield say("That holds, for example, at ", joined(point), ".")
    paid = phrases.payoff_cell(game, found.payoffs)
    if is_short(paid):
        yield say("It pays ", paid, f", {phrases.payoff_meaning(game)}.")
    yield from phrases.near_limit_parts(game)
    yield from phrases.where_formulas_hold(
        [*phrases.assumptions_beyond_ranges(game), *found.assumed]
    )


def _answer(result: Verdict, short: Shortener) -> Paragraph:
    kind = _kind(result)
    opening = "Yes: the policy is" if result.is_equilibrium else "No: the policy is not"
    claim = f"{opening} {kind} in the {result.view} view"
    if result.tolerance is None:
        return say(claim, ".")
    where = "the start" if result.from_start else "any state"
    return say(
        claim,
        ", to within ",
        short_decimal(result.tolerance),
        f". The most that a player can gain from {where} is ",
        short(result.regret),
        ".",
    )


def _leaving(result: Verdict, move: Deviation, short: Shortener, style: Style) -> Paragraph:
    before, after = map(short, move.values or (move.before, move.after))
    pieces: list[Cell] = [f"The player {move.player} can move to {move.policy}"]
    written = Notation(style.decimals).cell
    if written(before) != written(after):
        pieces += [", and get ", after, " in place of ", before]
    if move.state is None:
        pieces += [", a gain of ", short(move.gain)]
    elif result.tolerance is None:
        pieces += [f", gaining most from {phrases.the('state', move.state)}. "]
        pieces += ["Its mean gain over all states is ", short(move.gain)]
    else:
        pieces += [", a gain of ", short(move.gain), f" from {phrases.the('state', move.state)}"]
    return say(*pieces, ".")


def details(result: Verdict, style: Style, short: Shortener | None = None, role: str = "") -> Parts:
    """What the policy pays, and who would leave it. `role` says why this policy is shown."""
    game, short = result.game, short or Shortener(style.decimals)
    paid = phrases.payoff_cell(game, list(map(short, result.payoffs)))
    meaning = f", {phrases.payoff_meaning(game)}" if game.criterion.is_markov_perfect else ""
    policy = _policy_phrase(result, short)
    subject = [f"The policy {role} is ", policy, ". It"] if role else ["The policy ", policy]
    yield say(*subject, " pays ", paid, f"{meaning}.")
    if result.deviation and not result.is_equilibrium:
        yield _leaving(result, result.deviation, short, style)
    if short.has_rounded:
        yield from rounding_note()


def document(result: Verdict, style: Style) -> Parts:
    if result.parametric:
        yield from _conditional(result, result.parametric)
        return
    short = Shortener(style.decimals)
    yield _answer(result, short)
    yield from details(result, style, short)
    is_nearly_one = result.tolerance is None and 0 < result.regret < _ROUNDING_GAIN
    if is_nearly_one and not isinstance(_policy(result), Policy):
        yield Advice("If the probabilities are rounded, judge them with --tolerance T.")


def _terms(result: Verdict) -> dict[str, Cell]:
    """The options of `judge` that were used. A tolerance is never rounded."""
    terms: dict[str, Cell] = {}
    if result.tolerance is not None:
        terms["tolerance"] = Notation().cell(result.tolerance)
    if result.from_start:
        terms["from_start"] = True
    return terms


def sheet(result: Verdict, style: Style) -> Table:
    move, terms = result.deviation, _terms(result)
    header = phrases.payoff_names(result.game)
    if found := result.parametric:
        condition = "never" if found.relations is None else condition_cell(found.relations)
        cells = [*found.payoffs, result.is_equilibrium, condition, found.generic, *terms.values()]
        return table_of([*header, "equilibrium", "condition", "generic", *terms], [cells])
    header += ["equilibrium", "regret", "who gains most", "by moving to"]
    moved: list[str | None] = [move.player, str(move.policy)] if move else [None, None]
    if result.game.criterion.is_markov_perfect or result.tolerance is not None:
        header.append("gaining most from state")
        moved.append(move.state if move else None)
    regret = never_zero(result.regret, style.decimals)
    row = [*result.payoffs, result.is_equilibrium, regret, *moved, *terms.values()]
    return table_of([*header, *terms], [row])


def data(result: Verdict, style: Style) -> Record:
    about: Record = {
        "policy": _policy(result),
        "payoffs": result.payoffs,
        "payoff": phrases.payoff_meaning(result.game),
        "equilibrium": result.is_equilibrium,
    }
    if found := result.parametric:
        about["payoffs"] = found.payoffs
        about["conditions"] = ["False"] if found.relations is None else found.relations
        about["generic"], about["sample"] = found.generic, sample_data(found.sample)
        about |= phrases.assumption_data(result.game)
        about["assumptions"] = [*assumptions(result.game), *found.assumed]
    else:
        about["regret"] = never_zero(result.regret, style.decimals)
        about["deviation"] = result.deviation and shown_fields(result.deviation)
    return about | _terms(result)
