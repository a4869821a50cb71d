"""Where the runs of a learning experiment ended."""

from collections.abc import Iterator
from dataclasses import asdict
from fractions import Fraction
from typing import TYPE_CHECKING

from markovgames.games.game import MarkovGame
from markovgames.learning.long_run import LongRun
from markovgames.learning.results import DECIDED, UNDECIDED, Learning, Run
from markovgames.rendering import phrases
from markovgames.rendering.cells import Cell, Decimals, Phrase
from markovgames.rendering.document import (
    Advice,
    Parts,
    Record,
    Style,
    Table,
    require_printable,
    say,
    table_of,
)

if TYPE_CHECKING:
    from markovgames.equilibria.mixed.results import MixedEquilibrium

_SOLVED_STATES = 100  # the reward under a distribution over more states is left to JSON
_SHOWN_STATES = 8  # a policy over more states is left to CSV and JSON
_EQUILIBRIUM_HEADERS = ["equilibrium from there", "from every state"]
_SHORT = 10**6  # a longer exact denominator is rounded for readers


def _short(number: Fraction, style: Style) -> Cell:
    return Decimals(number, 6) if number.denominator > _SHORT and style.decimals is None else number


def _row(result: Learning, run: Run, style: Style) -> list[Cell]:
    game = result.game
    policy = phrases.policy_phrase(run.policy)
    if run.ending == UNDECIDED and result.settings.view != "superagent":
        policy = phrases.policy_phrase(phrases.with_places(run.strategies, 3))
    errors = run.standard_errors or ()
    simulated = [
        Phrase([mean, " ± ", error])
        for mean, error in zip(run.average_rewards, errors, strict=False)
    ]
    return [
        *([policy] if len(game.action_states) <= _SHOWN_STATES else []),
        run.ending,
        phrases.payoff_cell(game, [_short(payoff, style) for payoff in run.payoffs]),
        _short(run.regret, style),
        phrases.payoff_cell(game, simulated or run.average_rewards),
    ]


def _long_run_cell(long_run: LongRun, style: Style) -> Cell:
    states = long_run.states
    if len(states) > _SHOWN_STATES:
        return (
            f"a {'cycle of' if long_run.is_cycle else 'distribution over'} {len(states):,} states"
        )
    if long_run.is_cycle:
        return f"stays in {states[0]}" if len(states) == 1 else " -> ".join([*states, states[0]])
    shares = long_run.distribution.items()
    return phrases.chances_cell([(state, _short(share, style)) for state, share in shares])


def _quick_rewards(long_run: LongRun) -> tuple[Fraction, ...]:
    is_quick = long_run.is_cycle or len(long_run.states) <= _SOLVED_STATES
    return long_run.rewards if is_quick else ()


def _rewards_cell(game: MarkovGame, long_run: LongRun, style: Style) -> Cell:
    rewards = [_short(reward, style) for reward in _quick_rewards(long_run)]
    return phrases.payoff_cell(game, rewards) if rewards else "only in JSON"


def _long_run_parts(result: Learning, style: Style) -> Parts:
    """With one state, there is no other place to end in."""
    game, runs = result.game, result.runs
    if len(game.states) == 1:
        return
    there = sum(run.equilibrium_from_there for run in runs)
    everywhere = sum(run.equilibrium_from_every_state for run in runs)
    caption = (
        "Where play ends up if each run's final policy is kept, without exploring, with the exact "
        f"reward per step there. Of {phrases.counted(len(runs), 'run')}, the policy is an "
        f"equilibrium from there in {there:,}, and from every state in {everywhere:,}."
    )
    rows: list[list[Cell]] = [
        [
            number,
            _long_run_cell(run.long_run, style),
            _rewards_cell(game, run.long_run, style),
            run.equilibrium_from_there,
            run.equilibrium_from_every_state,
        ]
        for number, run in enumerate(runs, 1)
    ]
    header = ["run", "cycle or distribution", "reward per step", *_EQUILIBRIUM_HEADERS]
    yield table_of(header, rows, "rlrll", caption)


def _equilibrium_cell(item: "MixedEquilibrium") -> Cell:
    """Its probabilities may be irrational, and are shown to the places of a run's."""
    rationals = {
        state: tuple({action: Fraction(float(p)) for action, p in mix.items()} for mix in profile)
        for state, profile in item.strategies.items()
    }
    return phrases.policy_phrase(item.policy or phrases.with_places(rationals, 3))


def _nearest_parts(result: Learning) -> Parts:
    if not (listed := result.mixed_equilibria):
        return
    rows: list[list[Cell]] = []
    for number, found in enumerate(result.nearest_equilibria, 1):
        if found:
            policy = _equilibrium_cell(found.equilibrium)
            rows.append([number, found.position + 1, policy, found.distance])
    caption = (
        "The nearest equilibrium to each undecided run, numbered among the "
        f"{len(listed):,} that were found. The distance is the largest difference in any "
        "probability."
    )
    if listed.is_infinite:
        caption += " Some mixtures of these are equilibria too, and may be nearer."
    elif not listed.complete:
        caption += " The game may have other equilibria, which may be nearer."
    yield table_of(["run", "number", "nearest equilibrium", "distance"], rows, "rrl", caption)
    yield Advice("`equilibria --mixed` lists the equilibria with these numbers.")


def _setup(result: Learning) -> str:
    settings, runs = result.settings, phrases.counted(len(result.runs), "run")
    steps = phrases.counted(settings.steps, "step")
    origin = f"from {settings.start} starts, with seed {settings.seed}"
    if not settings.stop_after:
        return f"{runs} of {steps}, {origin}."
    setup = f"{runs} of at most {steps}, {origin}."
    if not (lengths := [run.steps for run in result.runs if run.converged]):
        return f"{setup} None converged."
    mean = phrases.counted(round(sum(lengths) / len(lengths)), "step")
    return f"{setup} {len(lengths):,} converged, after {mean} on average."


def document(result: Learning, style: Style) -> Parts:
    require_printable(len(result.runs), "runs")
    game, settings = result.game, result.settings
    method = phrases.typeset(phrases.credited(result.method))
    yield say(phrases.titled(game, ""), method, f" {_setup(result)}")
    shown = len(game.action_states) <= _SHOWN_STATES
    shares = []
    for share in result.shares:
        policy = str(share.policy) if share.policy and shown else None
        shares.append((share.ending, policy, share.runs, share.share, (share.low, share.high)))
    caption = (
        "Where the runs ended. A run is undecided, or mixed, unless every learner gives one "
        f"action {DECIDED:.0%} in each state."
    )
    header = ["ending", "policy", "runs", "share", "95% interval"]
    if any(policy for _, policy, *_ in shares):
        yield table_of(header, shares, "ll", caption)
    else:
        yield table_of([header[0], *header[2:]], [(x[0], *x[2:]) for x in shares], "l", caption)
    opening = ["run", "final policy", "ending"] if shown else ["run", "ending"]
    header = [*opening, phrases.payoff_header(game), "regret", "average reward"]
    caption = (
        "Each run. Payoffs and regret are computed exactly; the average reward is simulated, "
        "over the second half of the run, with its standard error."
    )
    rows = [[number, *_row(result, run, style)] for number, run in enumerate(result.runs, 1)]
    if settings.stop_after:
        header += ["steps", "converged"]
        rows = [
            [*row, run.steps, run.converged] for row, run in zip(rows, result.runs, strict=True)
        ]
    yield table_of(header, rows, "r".ljust(len(opening), "l"), caption)
    yield from _long_run_parts(result, style)
    yield from _nearest_parts(result)


def sheet(result: Learning, style: Style) -> Table:
    game, told = result.game, result.method
    header = ["run", *phrases.choice_names(game), "ending", *phrases.payoff_names(game), "regret"]
    header += phrases.of_each_agent(game, "average reward", "standard error")
    endings = zip(result.runs, result.nearest_equilibria, strict=True)
    rows = [
        [
            number,
            *phrases.choice_cells(game, run.policy),
            run.ending,
            *run.payoffs,
            run.regret,
            *run.average_rewards,
            *(run.standard_errors or [None] * len(game.agents)),
            told,
            run.steps,
            run.converged,
            _long_run_cell(run.long_run, style),
            *(_quick_rewards(run.long_run) or [None] * len(game.agents)),
            run.equilibrium_from_there,
            run.equilibrium_from_every_state,
            *([found.position + 1, found.distance] if found else [None, None]),
        ]
        for number, (run, found) in enumerate(endings, 1)
    ]
    header += ["method", "steps", "converged", "cycle or distribution"]
    header += phrases.of_each_agent(game, "reward per step")
    header += ["equilibrium from there", "equilibrium from every state"]
    return table_of([*header, "nearest equilibrium", "distance"], rows)


def _run_records(result: Learning) -> Iterator[Record]:
    for run, found in zip(result.runs, result.nearest_equilibria, strict=True):
        record: Record = {key: value for key, value in vars(run).items() if key != "trace"}
        details = "states", "is_cycle", "distribution", "rewards"
        record["long_run"] = {key: getattr(run.long_run, key) for key in details}
        record["nearest_equilibrium"] = found and {
            "position": found.position,
            "strategies": found.equilibrium.strategies,
            "exact": found.equilibrium.exact,
            "distance": found.distance,
        }
        yield record


def data(result: Learning, style: Style) -> Record:
    runs = _run_records(result)
    settings = {key: value for key, value in asdict(result.settings).items() if value is not None}
    shares = map(vars, result.shares)
    return {"method": result.method, "settings": settings, "shares": shares, "runs": runs}
