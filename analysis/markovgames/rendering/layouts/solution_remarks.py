"""What a reader must know about a solution that is given by formulas, or without strategies."""

from collections.abc import Iterator

from markovgames.algebra.algebraic_functions import PolynomialRoot
from markovgames.algebra.algebraic_numbers import AlgebraicNumber
from markovgames.algebra.fields import ONE, is_rational
from markovgames.algebra.relations import Relation
from markovgames.chains.ergodicity import obstacle_to_theorem3
from markovgames.games.criteria.total_reward import may_never_end
from markovgames.games.game import MarkovGame
from markovgames.games.near_limits import per_step
from markovgames.rendering.cells import Cell, Math
from markovgames.rendering.document import Advice, Paragraph, say
from markovgames.rendering.notation import Notation
from markovgames.zero_sum.solution import Solution

_LONGEST_END = 150  # characters of an irrational end of a piece that a caption spells out
_ROW = Math("i", "i")


def is_long(relation: object) -> bool:
    is_irrational = isinstance(relation, Relation) and isinstance(relation.right, AlgebraicNumber)
    return is_irrational and len(str(relation)) > _LONGEST_END


def _roots(has_pieces: bool, latex: bool) -> Paragraph:
    root, number = Math("root_of(p, x, k)", r"\mathrm{root}_{k}(p)"), Math("k", "k")
    counting = f", counted upwards from {1 if latex else 0}."
    ends = " The value is continuous, so between two ranges it is the limit from either side."
    meaning: list[Cell] = [
        " is real root number ",
        number,
        " of the polynomial ",
        Math("p", "p"),
        counting,
    ]
    return say("Here ", root, *meaning, ends if has_pieces else "")


def _unknowns(game: MarkovGame) -> Paragraph:
    from markovgames.zero_sum.value_equations import unknown_letters

    letters = unknown_letters(game)
    value, relative = (Math(f"{x}_i", f"{x}_{{i}}") for x in (letters.value, letters.relative))
    unknowns: list[Cell] = [value, " is the value"]
    if game.criterion.has_gain:
        gain = Math(letters.gain, letters.gain)
        unknowns = [gain, " is the value, and ", relative, " is the relative value"]
    unique = ". The equations have just one solution with all probabilities between 0 and 1."
    return say("Here ", *unknowns, " of the state in row ", _ROW, unique)


def _without_strategies(game: MarkovGame) -> Iterator[Paragraph | Advice]:
    if game.free_parameters:
        yield Advice("Where no strategies are shown, fix the parameter with --set to get them.")
    elif obstacle_to_theorem3(game):
        yield say(
            "The game is not irreducible, so optimal play may need memory, and may only come "
            "arbitrarily close to the value."
        )
        yield Advice("No strategies are given; a discounted game has them.")
    elif may_never_end(game.criterion):
        yield say(
            "Play can wait for ever, so optimal strategies may not exist, and none were found."
        )
        yield Advice("Give --tolerance, without --exact, for nearly optimal ones.")
    else:
        yield Advice("No exact strategies were found; leave out --exact for nearly optimal ones.")


def remarks(result: Solution, latex: bool) -> Iterator[Paragraph | Advice]:
    """`latex` tells whether formulas are written in LaTeX, which counts roots from 1."""
    game, cases = result.game, [result, *result.others]
    if any(isinstance(value, PolynomialRoot) for case in cases for value in case.proof.low):
        yield _roots(bool(result.others), latex)
    has_equations = any(case.proof.equations for case in cases)
    if has_equations:
        yield _unknowns(game)
    discount = game.discounts[0] if game.discounts else ONE
    if not is_rational(discount) and per_step(game, 0) == 1 and len(game.states) > 1:
        yield say("Multiply a value by ", 1 - discount, " for the value per step.")
    if has_equations:
        yield Advice("For numbers, fix the parameter with --set.")
    if any(is_long(relation) for case in cases for relation in case.relations):
        yield Advice("JSON and CSV have the exact ends of the ranges.")
    if not all(case.proof.strategies for case in cases):
        yield from _without_strategies(game)


def remarks_as_text(result: Solution) -> str:
    parts = remarks(result, latex=False)
    return " ".join(
        Notation().cell(part.cell) if isinstance(part, Paragraph) else part.text for part in parts
    )
