"""For which parameter values one policy, pure or mixed, is an equilibrium. No table is built."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from markovgames import limits
from markovgames.algebra.clauses import Clause, extent_of_clauses, readable_relations
from markovgames.algebra.fields import ZERO, Number
from markovgames.algebra.inequalities import Inequalities, near_the_limit
from markovgames.algebra.leading_terms import leading_coefficient
from markovgames.algebra.near_conditions import nonnegative_clauses, series_of
from markovgames.algebra.rational_functions import RationalFunction, formulas_among
from markovgames.algebra.relations import Relation
from markovgames.algebra.satisfiability import solvable
from markovgames.algebra.sign_conditions import used_parameters
from markovgames.algebra.solved_forms import solved_form
from markovgames.chains.ergodicity import obstacle_to_theorem3
from markovgames.chains.evaluation import earnings
from markovgames.equilibria.moves import local_policies, mixed_payoffs
from markovgames.equilibria.results import PolicyConditions, named_point
from markovgames.errors import InputError, located
from markovgames.execution.progress import track
from markovgames.games.assumptions import domain, parameters_to_solve_for
from markovgames.games.game import MarkovGame
from markovgames.games.near_limits import limit_payoffs
from markovgames.games.outcomes import Outcome
from markovgames.games.policies import Mixture, PolicyLike, mixed_steps, parse_mixture, switched
from markovgames.games.policy_sources import entries_by_state
from markovgames.games.revision import declaring
from markovgames.limiting.views import Player, View, view_of
from markovgames.mdp.best_responses import agent_mdp


def declaring_symbols(game: MarkovGame, policy: PolicyLike) -> tuple[MarkovGame, PolicyLike]:
    """The game with the policy's new symbols as parameters, and the policy as a mapping."""
    with located("policy"):
        by_state = entries_by_state(game, policy, None)
    plays = (x if isinstance(x, list | tuple) else [x] for x in by_state.values())
    chances = (p for play in plays for x in play if hasattr(x, "items") for _, p in x.items())
    # The unknown in the text of an algebraic number is no parameter.
    candidates = [p for p in chances if not (isinstance(p, str) and "CRootOf" in p)]
    return declaring(game, *candidates), by_state


def policy_formulas(mixture: Mixture) -> list[RationalFunction]:
    """The distinct probabilities of a policy that depend on a parameter."""
    return formulas_among(p for strategies in mixture for mix in strategies for p in mix.values())


def parse_formulas(game: MarkovGame, policy: PolicyLike) -> Mixture:
    """Read a policy whose formulas need be probabilities only for some parameter values."""
    mixture = parse_mixture(game, policy, partly=True)
    valid = [Relation(chance, ">=", ZERO) for chance in policy_formulas(mixture)]
    if valid and solvable(game.parameters, [*game.constraints, *valid]) is False:
        raise InputError("policy: at every value of the parameters, some probability is negative")
    return mixture


def margins(
    game: MarkovGame, mixture: Mixture, view: str, from_start: bool = False
) -> list[Number]:
    """What each deviation that counts would lose. At an equilibrium no margin is negative."""
    seats = view_of(game, view)
    if obstacle_to_theorem3(game) or (from_start and game.criterion.is_markov_perfect):
        return list(dict.fromkeys(_payoff_margins(game, mixture, seats)))
    return list(dict.fromkeys(_step_margins(game, mixture, view)))


def _step_margins(game: MarkovGame, mixture: Mixture, view: str) -> Iterator[Number]:
    """By Theorem 3, it is enough that no single step has an advantage."""
    steps = mixed_steps(game, mixture)
    for agent, (_, potential) in enumerate(earnings(game, steps)):
        weight = game.criteria[agent].weight
        choices = game.outcomes if view == "superagent" else agent_mdp(game, mixture, agent)
        for step, options in track(zip(steps, choices, strict=True), "Conditions", len(steps)):
            held, *others = (
                outcome.reward[agent] + weight * outcome.expected(potential)
                for outcome in (step, *options)
            )
            yield from (held - other for other in others)


def _payoff_margins(game: MarkovGame, mixture: Mixture, seats: View) -> Iterator[Number]:
    """By the definition: a player's best reply can always be taken to be pure."""
    moves = _replies(game, mixture, seats) if seats.name == "agent" else None
    paid = mixed_payoffs(game, mixture)
    for player, moved in track(moves or local_policies(mixture, seats), "Deviations"):
        yield paid[player.agent] - mixed_payoffs(game, moved)[player.agent]


def _replies(game: MarkovGame, mixture: Mixture, seats: View) -> Iterator[tuple[Player, Mixture]]:
    """Each agent's pure policies, but only once if they differ just where play never goes."""
    starts = sorted(game.start or range(len(game.states)))
    for player in seats.players:
        choices = agent_mdp(game, mixture, player.agent)
        plans = list(islice(_plans(choices, starts), limits.SYMBOLIC_POLICIES + 1))
        limits.require_within(
            len(plans),
            limits.SYMBOLIC_POLICIES,
            f"or more deviations of {player.name}, each with a formula of its own,",
            "give the parameters values with --set, or judge a discounted game from every state",
        )
        for plan in plans:
            moved = [switched(x, player.agent, plan.get(s, 0)) for s, x in enumerate(mixture)]
            yield player, moved


def _plans(choices: Sequence[Sequence[Outcome]], starts: list[int]) -> Iterator[dict[int, int]]:
    """Each way to choose an action in every state that the choices themselves can lead to."""
    stack: list[tuple[dict[int, int], list[int]]] = [({}, starts)]
    while stack:
        plan, waiting = stack.pop()
        if not waiting:
            yield plan
            continue
        for action, outcome in enumerate(choices[waiting[0]]):
            reached = [state for state in outcome.to if state not in plan and state not in waiting]
            stack.append((plan | {waiting[0]: action}, waiting[1:] + reached))


def policy_conditions(
    game: MarkovGame, mixture: Mixture, view: str, from_start: bool, solve_for: object
) -> PolicyConditions:
    """That the policy's formulas are probabilities, and that no deviation gains."""
    wanted, chances = parameters_to_solve_for(game, solve_for), policy_formulas(mixture)
    wanted += [index for x in chances for index in used_parameters(x.numerator * x.denominator)]
    assumed = []
    if obstacle_to_theorem3(game):  # then payoffs may jump where a probability reaches 0
        assumed = [Relation(x, ">", ZERO) for x in chances if x.signs().possible != {1}]
    payoffs = mixed_payoffs(game, mixture)
    if game.approach and chances:
        assumed += _for_limits(game, [*chances, *payoffs])
    algebra = Inequalities(game.parameters, [*domain(game), *assumed])
    needed = [*chances, *margins(game, mixture, view, from_start)]
    if game.approach:
        clauses = nonnegative_clauses(algebra, (series_of(algebra, number) for number in needed))
    else:
        defined = [inequality for x in chances for inequality in algebra.nonzero(x.denominator)]
        shorter = algebra.conjunction([*defined, *map(algebra.not_below_zero, needed)])
        clauses = None if shorter is None else list(map(Clause, shorter))
    paid, shown = (
        tuple(limit_payoffs(game, payoffs)),
        tuple(near_the_limit(assumed, game.parameters)),
    )
    if clauses is None or (where := extent_of_clauses(algebra, clauses)) is None:
        return PolicyConditions(None, False, None, shown, paid)
    relations = readable_relations(algebra, clauses, where.generic, wanted)
    return PolicyConditions(relations, where.generic, named_point(game, where.sample), shown, paid)


def _for_limits(game: MarkovGame, numbers: Sequence[Number]) -> list[Relation]:
    """That the leading terms of the denominators are not 0, so that the limits' formulas hold."""
    algebra = Inequalities(game.parameters, domain(game))
    bottoms = (leading_coefficient(x.denominator, game.parameters) for x in formulas_among(numbers))
    needed = dict.fromkeys(inequality for x in bottoms for inequality in algebra.nonzero(x))
    return [solved_form(algebra, inequality, []) for inequality in needed]
