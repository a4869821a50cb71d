"""Wording and columns that several layouts share."""

from collections.abc import Iterable, Mapping, Sequence

from markovgames.algebra.leading_terms import approached
from markovgames.algebra.rational_functions import variable
from markovgames.algebra.relations import Relation
from markovgames.games.assumptions import assumptions
from markovgames.games.game import MarkovGame
from markovgames.games.near_limits import per_step
from markovgames.games.outcomes import IDLE
from markovgames.games.policies import Policy, Strategies
from markovgames.limiting.grid import Grid, Indices
from markovgames.limits import spelled
from markovgames.rendering.cells import Cell, Decimals, Labels, Math, Phrase, joined
from markovgames.rendering.classic_strategies import dilemma_of
from markovgames.rendering.document import Comment, Parts, Record, say
from markovgames.rendering.relation_chains import chained, is_evident

ShownStrategies = Mapping[str, Sequence[Mapping[str, Cell]]]


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{spelled(count)} {noun if count == 1 else plural or noun + 's'}"


def titled(game: MarkovGame, text: str) -> str:
    return f"{game.title}. {text}" if game.title else text


def credited(text: str) -> str:
    """With the authors after a number from their paper. Only for the library's own text."""
    for numbered_part in "Theorem 3", "Equation 6":
        text = text.replace(numbered_part, f"{numbered_part} of Vrancx, Verbeeck and Nowé")
    return text


def method_comment(method: str) -> Comment:
    """In ASCII, so that it never stands in the way of an editor or an old LaTeX."""
    return Comment(f"Method: {credited(method).replace('é', 'e')}.")


def typeset(text: str) -> Phrase:
    """The library's own text, with the chance of a restart set as a formula."""
    chance = Math("1 - discount", r"1 - \mathrm{discount}")
    before, found, after = text.partition(chance.text)
    return Phrase([before, chance, after] if found else [text])


def the(noun: str, name: str) -> str:
    """Such as "the state rich", but "state 2" if that is its name."""
    return name if name.lower().startswith(f"{noun} ") else f"the {noun} {name}"


def in_words(names: Sequence[str]) -> str:
    """A list as a sentence has it: "a, b and c"."""
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def bundle(cells: Sequence[Cell]) -> Cell:
    """Several cells in brackets, or one by itself."""
    return cells[0] if len(cells) == 1 else tuple(cells)


def payoff_cell(game: MarkovGame, payoffs: Sequence[Cell]) -> Cell:
    """One number where all agents share it."""
    return payoffs[0] if game.is_team else tuple(payoffs)


def _payoff_words(game: MarkovGame) -> tuple[str, str]:
    """With one state, there is no start to name and no mean to take."""
    if len(game.states) == 1:
        return "payoff", f"the {game.criterion.quantity}"
    return game.criterion.payoff_words(bool(game.start))


def payoff_meaning(game: MarkovGame) -> str:
    return per_step_words(game, _payoff_words(game)[1])


def payoff_sentence(game: MarkovGame) -> str:
    return f"A {payoff_header(game)} is {payoff_meaning(game)}."


def per_step_words(game: MarkovGame, words: str) -> str:
    """Near the discount 1, a discounted value is given per step."""
    return words.replace("value", "value per step") if _is_per_step(game) else words


def payoff_header(game: MarkovGame) -> str:
    return _payoff_words(game)[0]


def of_each_agent(game: MarkovGame, *quantities: str) -> list[str]:
    return [f"{quantity} of {agent}" for quantity in quantities for agent in game.agents]


def payoff_names(game: MarkovGame) -> list[str]:
    """The headers of payoffs in CSV."""
    return of_each_agent(game, game.criterion.payoff_words(bool(game.start))[0])


def choice_names(game: MarkovGame) -> list[str]:
    """The headers of a policy in CSV: one column for each agent in each action state."""
    return [f"{agent} in {game.states[s]}" for s in game.action_states for agent in game.agents]


def choice_cells(game: MarkovGame, policy: Policy | None) -> list[Cell]:
    if policy is None:
        return [None] * len(choice_names(game))
    return [action for play in policy.values() for action in play]


def choice_columns(game: MarkovGame, grid: Grid, indices: Indices) -> list[Labels]:
    positions = {(axis.state, axis.agent): position for position, axis in enumerate(grid.axes)}
    return [
        Labels(names, grid.actions(indices, positions[s, k]) if len(names) > 1 else indices * 0)
        for s in game.action_states
        for k, names in enumerate(game.actions[s])
    ]


def state_names(game: MarkovGame) -> list[str]:
    """The headers of a policy for readers: one column for each action state."""
    return [game.states[state] for state in game.action_states]


def play_cells(policy: Policy) -> list[Cell]:
    return [bundle(play) for play in policy.values()]


def classic_names(game: MarkovGame, policies: Sequence[Policy]) -> list[Cell]:
    """A cell per policy that names its classic strategies; no cells if none has such a name."""
    if (dilemma := dilemma_of(game)) is None:
        return []
    cells: list[Cell] = []
    for policy in policies:
        first, second = (
            dilemma.name_of({s: play[k] for s, play in policy.items()}, k) for k in (0, 1)
        )
        cells.append(first if first == second else f"{first or 'other'} / {second or 'other'}")
    return cells if any(cells) else []


def classic_labels(game: MarkovGame, agent: int, choices: Iterable[Sequence[str]]) -> list[Cell]:
    """Labels for an agent's strategies, each its actions by state, with any classic name."""
    dilemma = dilemma_of(game)
    labels: list[Cell] = []
    for actions in choices:
        name = dilemma and dilemma.name_of(dict(zip(game.states, actions, strict=True)), agent)
        labels.append(Phrase([bundle(actions), f" {name}"]) if name else bundle(actions))
    return labels


def policy_data(game: MarkovGame, grid: Grid, indices: Indices) -> Iterable[Record]:
    """Policies as JSON has them."""
    if not game.action_states:
        return ({} for _ in indices)
    columns = []
    for state in game.action_states:
        joints = grid.joints_at(indices, state).tolist()
        plays = {joint: game.play(state, joint) for joint in set(joints)}
        columns.append(map(plays.__getitem__, joints))
    names = state_names(game)
    return (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))


def chances_cell(chances: Sequence[tuple[str, Cell]]) -> Cell:
    """One name that is certain, or several with their probabilities."""
    if len(chances) == 1:
        return chances[0][0]
    return joined(Phrase([name, ": ", chance]) for name, chance in chances)


def strategy_cell(strategy: Mapping[str, Cell]) -> Cell:
    """One action, or the actions that have a chance, with their probabilities."""
    return chances_cell([(action, chance) for action, chance in strategy.items() if chance != 0])


def with_places(strategies: Strategies, places: int) -> ShownStrategies:
    """Strategies that are not exact, to be written as decimals."""
    return {
        state: [{action: p and Decimals(p, places) for action, p in mix.items()} for mix in profile]
        for state, profile in strategies.items()
    }


def policy_phrase(policy: Policy | ShownStrategies) -> Cell:
    if isinstance(policy, Policy):
        return str(policy)
    states = [
        Phrase([f"{state}: (", joined(map(strategy_cell, profile), " / "), ")"])
        for state, profile in policy.items()
        if any(list(strategy) != [IDLE] for strategy in profile)
    ]
    return joined(states, "; ")


def near_limit_parts(game: MarkovGame) -> Parts:
    """What it means that a game is taken near a limit."""
    if (index := approached(game.parameters)) is None:
        return
    symbol, end = variable(index, game.parameters), game.parameters[index].near
    yield say(
        Phrase(["This holds for every ", symbol, " close enough to ", end, ". Numbers are limits"]),
        ", and values are per step." if _is_per_step(game) else ".",
        " How close that is may depend on the other parameters." if game.free_parameters else "",
    )


def _is_per_step(game: MarkovGame) -> bool:
    agents = range(len(game.agents))
    return bool(game.approach) and any(per_step(game, agent) != 1 for agent in agents)


def assumptions_beyond_ranges(game: MarkovGame) -> list[Relation]:
    """`assumptions` starts with the declared ranges, which readers know from the model."""
    ends = [end for p in game.free_parameters for end in p.ends if end is not None]
    return assumptions(game)[len(ends) :]


def where_formulas_hold(relations: Sequence[Relation]) -> Parts:
    if relations:
        yield say("The formulas hold where ", joined(chained(relations), " and "), ".")


def assumption_parts(game: MarkovGame, stated: Sequence[Sequence[Relation]] = ((),)) -> Parts:
    """`stated` has the conditions that each table shows. What they all say is not repeated."""
    yield from near_limit_parts(game)
    needed = assumptions_beyond_ranges(game)
    yield from where_formulas_hold(
        [x for x in needed if not all(is_evident(x, given) for given in stated)]
    )


def assumption_data(game: MarkovGame) -> Record:
    about: Record = {"assumptions": assumptions(game)} if game.parameters else {}
    if near := {p.name: str(p.near) for p in game.parameters if p.near is not None}:
        about |= {"near": near, "per_step": _is_per_step(game)}
    return about
