"""Equilibria of a game with parameters: when each policy is one."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from markovgames.algebra.relations import TieBroken
from markovgames.equilibria.results import Equilibria, EquilibriumRow
from markovgames.games.game import MarkovGame
from markovgames.rendering import phrases
from markovgames.rendering.cells import Cell, Phrase, joined
from markovgames.rendering.document import Advice, Parts, Record, say, table_of
from markovgames.rendering.layouts.policy_lists import Listing
from markovgames.rendering.notation import Notation

_LISTED_KNIFE_EDGES = 8  # more are only counted, unless no equilibrium is generic
_PAYOFF_WIDTH = 60  # characters; longer formulas would hide the conditions


def condition_cell(conditions: Sequence[Cell]) -> Cell:
    if len(conditions) == 1:
        return _alternatives(conditions[0])
    parts = [
        Phrase(["(", _alternatives(x), ")"]) if isinstance(x, TieBroken) else x for x in conditions
    ]
    return joined(parts, " and ") if parts else "always"


def _alternatives(relation: Cell) -> Cell:
    if not isinstance(relation, TieBroken):
        return relation
    strict, tied = relation.alternatives()
    return Phrase([strict, " or (", condition_cell(tied), ")"])


def is_short(payoffs: Cell) -> bool:
    return len(Notation().cell(payoffs)) <= _PAYOFF_WIDTH


def sample_data(sample: Mapping[str, Fraction] | None) -> Record | None:
    """Never rounded, since that could move the point across a boundary."""
    return None if sample is None else {name: str(value) for name, value in sample.items()}


def _counts(result: Equilibria) -> str:
    game = result.game
    noun = "Markov-perfect pure equilibri" if game.criterion.is_markov_perfect else "pure equilibri"
    policies = phrases.counted(game.policy_count, "policy", "policies")
    how = f"in the {result.view} view, of {policies}"
    generic = result.found - result.knife_edges
    count = phrases.counted(generic, f"generic {noun}um", f"generic {noun}a")
    if result.complete and not result.found:
        return f"There is no {noun}um {how}, whatever the parameters."
    if result.complete:
        return f"{count} {how}."
    return f"Incomplete: {count} found so far {how}. There may be more."


def _tables(game: MarkovGame, items: Sequence[EquilibriumRow], first: int, caption: str) -> Parts:
    """The list that starts at number `first`. Payoffs are shown if all their formulas are short."""
    paid = [phrases.payoff_cell(game, item.payoffs) for item in items]
    has_payoffs = all(map(is_short, paid))
    has_values = first == 1 and has_payoffs and game.criterion.is_markov_perfect
    listing = Listing(game, items, has_values, first)
    states = listing.header
    rows = [
        [number, *listing.cells(item.policy), condition_cell(item.conditions)]
        for number, item in enumerate(items, first)
    ]
    header = ["no.", *states, "equilibrium when"]
    if has_payoffs:
        header.append(phrases.payoff_header(game))
        rows = [[*row, cell] for row, cell in zip(rows, paid, strict=True)]
    if first == 1 and has_payoffs:
        caption += f" {phrases.payoff_sentence(game)}"
    align = ("r" + "l" * (len(states) + 1)).ljust(len(header), "r")
    if names := phrases.classic_names(game, [item.policy for item in items]):
        rows = [[*row, name] for row, name in zip(rows, names, strict=True)]
        header, align = [*header, "strategies"], align + "l"
    yield table_of(header, rows, align, caption)
    yield from listing.by_state()
    if first == 1 and not has_payoffs:
        yield Advice("JSON and CSV also have the payoffs, whose formulas are long.")


def document(result: Equilibria) -> Parts:
    """The generic equilibria; then the knife edges, and the policies that are undecided."""
    game = result.game
    text = phrases.titled(game, f"{_counts(result)} {result.remark}".strip())
    generic = result.found - result.knife_edges
    if len(result) and generic:
        yield from _tables(game, list(result.unpublished(range(generic))), 1, text)
    else:
        yield say(text)
    if result.knife_edges:
        subject = phrases.counted(result.knife_edges, "policy is", "policies are")
        kind = "an equilibrium" if result.knife_edges == 1 else "equilibria"
        text = f"{subject} {kind} only on a knife edge, where the parameters solve an equation."
        if len(result) and (result.knife_edges <= _LISTED_KNIFE_EDGES or not generic):
            edges = list(result.unpublished(range(generic, result.found)))
            yield from _tables(game, edges, generic + 1, text)
        else:
            yield say(text)
            if len(result):
                yield Advice("JSON and CSV list them.")
    if result.undecided:
        count = phrases.counted(result.undecided, "policy", "policies")
        text = (
            f"Undecided, and not counted: {count}. The conditions are exact, but whether they can "
            "hold was not settled."
        )
        doubtful = list(result.unpublished(range(result.found, len(result))))
        yield from _tables(game, doubtful, result.found + 1, text) if doubtful else [say(text)]
        yield Advice("To settle it, fix some parameters with --set.")
    yield from phrases.assumption_parts(game)
