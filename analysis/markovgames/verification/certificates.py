"""Writing certificates for results, and handing them to the checker."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from markovgames.algebra.fields import first_irrational
from markovgames.chains.ergodicity import obstacle_to_theorem3
from markovgames.chains.evaluation import earnings, weighing_all_states
from markovgames.display import Displayed
from markovgames.equilibria.correlated import CorrelatedEquilibrium
from markovgames.equilibria.mixed.located import Located
from markovgames.equilibria.mixed.results import MixedEquilibria
from markovgames.equilibria.results import Equilibria, Verdict
from markovgames.errors import InputError, located
from markovgames.files import Location, read_text
from markovgames.formats.game_file import parse_json
from markovgames.frozen_map import FrozenMap
from markovgames.games.criteria.criterion import Earnings, from_start
from markovgames.games.criteria.total_reward import WAY_OUT, may_never_end
from markovgames.games.game import MarkovGame
from markovgames.games.policies import Mixture, mixed_steps, parse_mixture
from markovgames.mdp.best_responses import BestResponse, Exploitability, agent_mdp, optimal_response
from markovgames.mdp.policy_iteration import Optimum, optimum
from markovgames.mdp.policy_results import PolicyResult
from markovgames.verification.checker.document import Malformed, Refuted
from markovgames.verification.checker.equilibria import can_list
from markovgames.verification.checker.game import Game
from markovgames.verification.checker.kinds import FORMAT, VERSION, check_certificate
from markovgames.verification.mixed_certificates import (
    is_irrational,
    of_correlated_equilibrium,
    of_located,
    of_mixed_equilibria,
    strategy_texts,
    texts,
)
from markovgames.zero_sum.resting_solution import RestingSolution
from markovgames.zero_sum.solution import Solution
from markovgames.zero_sum.solving import solve


def _equations(game: MarkovGame, found: Earnings | Optimum) -> dict[str, list[str]]:
    solution = {"values": texts(found.values)}
    if game.criterion.has_gain:
        solution["biases"] = texts(bias - found.potential[0] for bias in found.potential)
    return solution


def _payoffs(game: MarkovGame, found: Iterable[Earnings | Optimum]) -> list[str]:
    return texts(from_start(x.values, weighing_all_states(game).start) for x in found)


def _evaluation(game: MarkovGame, mixture: Mixture) -> dict[str, Any]:
    if is_irrational(mixture):
        raise InputError(
            "a policy with irrational probabilities is certified only as an equilibrium"
        )
    found = earnings(game, mixed_steps(game, mixture))
    return {
        "strategies": strategy_texts(game, mixture),
        "payoffs": _payoffs(game, found),
        "evaluation": {a: _equations(game, x) for a, x in zip(game.agents, found, strict=True)},
    }


def _equilibrium(game: MarkovGame, policy: Mapping[str, object], view: str) -> dict[str, Any]:
    mixture = parse_mixture(game, policy)
    proof = _evaluation(game, mixture)
    best = [
        optimum(
            game.outcomes if view == "superagent" else agent_mdp(game, mixture, k),
            k,
            game.criteria[k],
        )
        for k in range(len(game.agents))
    ]
    solutions = {agent: _equations(game, x) for agent, x in zip(game.agents, best, strict=True)}
    unbeaten = _payoffs(game, best) == proof["payoffs"]
    return proof | {"best": solutions if unbeaten else None}


def _of_equilibria(result: Equilibria) -> dict[str, Any]:
    game = result.game
    whole = result.complete and len(result) == result.found
    return {
        "kind": "equilibria",
        "view": result.view,
        "complete": whole and can_list(game.policy_count, len(game.states)),
        "equilibria": [_equilibrium(game, item.policy, result.view) for item in result],
    }


def _of_verdict(result: Verdict) -> dict[str, Any]:
    game, old = result.game, result.strategies
    if result.tolerance is not None or result.from_start:
        if result.view != "agent":
            raise InputError("with a tolerance or from the start, only the agent view is certified")
        return _of_responses(result)  # which proves each agent's gain from each state
    if is_irrational(mixture := parse_mixture(game, old)) and result.is_equilibrium:
        game.require_ending("a certificate of irrational probabilities")
        return of_located(game, [Located(mixture)])
    claim = {"kind": "policy", "view": result.view, "equilibrium": result.is_equilibrium}
    if result.deviation is None:
        return claim | {"policy": _equilibrium(game, old, result.view)}
    new = {
        state: [
            kept if action == "*" else action for action, kept in zip(play, old[state], strict=True)
        ]
        for state, play in result.deviation.policy.items()
    }
    before, after = (_evaluation(game, parse_mixture(game, policy)) for policy in (old, new))
    return claim | {"policy": before, "deviation": after}


def _of_responses(result: BestResponse | Exploitability | Verdict | Solution) -> dict[str, Any]:
    game = result.game
    mixture = parse_mixture(game, result.strategies)
    agents = [result.agent] if isinstance(result, BestResponse) else game.agents
    best = {agent: optimal_response(game, mixture, game.agent_index(agent)) for agent in agents}
    solutions = {agent: _equations(game, found) for agent, found in best.items()}
    return {
        "kind": "responses",
        "policy": _evaluation(game, mixture),
        "agents": list(agents),
        "best": solutions,
    }


def _of_guarantees(result: Solution) -> dict[str, Any]:
    """Where the checker's one step proves no value, the best responses to the strategies do."""
    if not result.strategies:
        raise InputError(
            "a certificate proves a value by stationary strategies, and none were found that come "
            f"close enough; {WAY_OUT}"
        )
    if not result.exact:
        return _of_responses(result)
    proof = _equilibrium(result.game, result.strategies, "agent")
    return {"kind": "policy", "view": "agent", "equilibrium": True, "policy": proof}


def _of_solution(result: Solution) -> dict[str, Any]:
    """A certificate holds fractions, so for irrational numbers it proves narrow bounds."""
    if not result.proof.strategies and obstacle_to_theorem3(result.game):
        raise InputError(
            "a certificate proves a value by stationary strategies, which an average-reward game "
            "that is not irreducible may lack; give it a discount, as in --discount 0.99"
        )
    can_rest = may_never_end(result.game.criterion)
    chances = [p for pair in result.proof.strategies for mix in pair for p in mix.values()]
    if not chances or first_irrational([*chances, *result.proof.potential, *result.proof.low]):
        result = solve(result.game, tolerance="1e-12" if can_rest else "1e-30")
    game, proof = result.game, result.proof
    if not game.is_team and (can_rest or not Game(game).is_strictly_competitive()):
        return _of_guarantees(result)
    strategies = {"strategies": strategy_texts(game, proof.strategies)}
    if game.is_team and result.exact:
        solution = _equations(game, Earnings(proof.low, proof.potential))
        return {"kind": "optimum", **strategies, "optimum": {game.agents[0]: solution}}
    low, high = zip(*result.bounds.values(), strict=True)
    vectors = {
        "values": result.values.values(),
        "low": low,
        "high": high,
        "potential": proof.potential,
    }
    return {
        "kind": "value",
        "places": result.places,
        **{k: texts(v) for k, v in vectors.items()},
        **strategies,
    }


def certificate(
    result: Equilibria
    | MixedEquilibria
    | CorrelatedEquilibrium
    | Verdict
    | Solution
    | BestResponse
    | Exploitability,
) -> dict[str, Any]:
    """Write a proof of a result, which `check` can verify without any solver.

    Parameters
    ----------
    result
        What `pure_equilibria`, `judge`, `solve`, `best_response` or `exploitability` returned,
        for a game without free parameters.

    Returns
    -------
    dict
        Data for `json.dump`, in the format of docs/certificates.md.

    Examples
    --------
    >>> import markovgames as mg
    >>> proof = certificate(mg.pure_equilibria(mg.load("vrancx-game")))
    >>> proof["kind"], proof["complete"]
    ('equilibria', True)
    """
    writers: dict[type, Callable[..., dict[str, Any]]] = {
        Equilibria: _of_equilibria,
        MixedEquilibria: of_mixed_equilibria,
        CorrelatedEquilibrium: of_correlated_equilibrium,
        Verdict: _of_verdict,
        Solution: _of_solution,
        RestingSolution: _of_solution,
        BestResponse: _of_responses,
        Exploitability: _of_responses,
    }
    if isinstance(result, Solution):
        result = result.certifiable()
    elif isinstance(result, PolicyResult | Verdict) and not result.exact:
        raise InputError(
            "only an exact result of this kind can be certified; use --exact (in Python, "
            "exact=True), or judge without a tolerance"
        )
    if type(result) not in writers:
        raise InputError(
            "certificates are for equilibria, verdicts, best responses and the results of solve; "
            "for a matrix, solve MarkovGame.from_matrix"
        )
    result.game.require_numeric("a certificate")
    header = {"format": FORMAT, "version": VERSION, "game": Game(result.game).fingerprint()}
    return header | writers[type(result)](result)


@dataclass(frozen=True)
class Checked(Displayed):
    """The result of `check`. It is true if the certificate has `passed`.

    Attributes
    ----------
    detail
        What the certificate proves or, if it has not passed, the step that fails.
    header, rows
        The proved policies and numbers. A strategy is a mapping from actions to probabilities.
    notes
        Remarks on how the game's file was read.

    Examples
    --------
    >>> import markovgames as mg
    >>> proof = mg.certificate(mg.solve(mg.load("big-match")))
    >>> mg.check(mg.load("taxicab"), proof).detail
    'game: the certificate was written for a game with other content'
    """

    passed: bool
    detail: str
    header: tuple[str, ...] = field(default=(), repr=False)
    rows: tuple[tuple[object, ...], ...] = field(default=(), repr=False)
    notes: tuple[str, ...] = field(default=(), repr=False)

    def __bool__(self) -> bool:
        return self.passed


def check(game: MarkovGame, certificate: Mapping[str, Any] | Location) -> Checked:
    """Check a certificate against a game, in exact arithmetic and without any solver.

    Parameters
    ----------
    game
        The game that the certificate is about.
    certificate
        What `certificate` returned, or a JSON file of it. A malformed one raises `InputError`.

    Returns
    -------
    Checked
        True if the certificate proves its claim. Its `detail` says what is proved, or what fails.

    Examples
    --------
    >>> import markovgames as mg
    >>> game = mg.load("big-match")
    >>> check(game, mg.certificate(mg.solve(game)))
    Checked(passed=True, detail='The values are exact.')
    """
    game.require_numeric("a certificate")
    given = isinstance(certificate, Mapping)
    with located("certificate" if given else certificate):
        document = (
            certificate if isinstance(certificate, Mapping) else parse_json(read_text(certificate))
        )
        try:
            summary, header, rows = check_certificate(game, document)
        except Refuted as step:
            return Checked(False, str(step), notes=game.notes)
        except Malformed as step:
            raise InputError(f"malformed: {step}") from None
    frozen = (tuple(FrozenMap(c) if isinstance(c, dict) else c for c in row) for row in rows)
    return Checked(True, summary, tuple(header), tuple(frozen), game.notes)
