"""The regions of a parameter, and the policies that are equilibria in each."""

from fractions import Fraction
from typing import Any, cast

from markovgames.algebra.numbers import rational
from markovgames.algebra.rational_functions import variable
from markovgames.equilibria.parametric.regions import Region, Regions
from markovgames.rendering import phrases
from markovgames.rendering.cells import Cell, Math, Phrase, joined
from markovgames.rendering.document import Parts, Record, Style, Table, filled, say, table_of
from markovgames.rendering.notation import Notation
from markovgames.rendering.short_numbers import LONG_FRACTION, rounding_note, significant

_PLACES = 6


def _irrational(end: Any) -> bool:
    return not isinstance(end, Fraction) and bool(end.is_finite)


def _is_long(end: object) -> bool:
    return isinstance(end, Fraction) and len(str(rational(end))) > LONG_FRACTION


def _decimal(end: Any, places: int | None) -> str:
    return Notation(_PLACES if places is None else places).cell(end)


def _end(end: Any, style: Style, roots: dict[Any, Cell]) -> Cell:
    """A root with no radicals gets a short name, which a sentence below the table defines."""
    if style.decimals is None and _is_long(end):
        return Phrase([Math("≈", r"\approx"), " ", significant(rational(end))])
    if not _irrational(end):
        return cast("Cell", end)
    decimal = _decimal(end, style.decimals)
    if style.decimals is not None:
        return Math(decimal, decimal)
    scale, root = end.as_coeff_Mul()  # sympy may write a root as a multiple of another
    if hasattr(root, "poly"):
        name = roots.setdefault(root, Math(f"x{len(roots) + 1}", f"x_{{{len(roots) + 1}}}"))
        end = name if scale == 1 else Phrase([scale, Math("*", r"\cdot"), name])
    return Phrase([end, " ", Math(f"≈ {decimal}", f"\\approx {decimal}")])


def _which_root(root: Any) -> str:
    count, number = root.poly.count_roots(), root.index + 1
    if count == 1:
        return "the only real root"
    if number in (1, count):
        return f"the {'smallest' if number == 1 else 'largest'} real root"
    return f"real root number {number}, counted upwards from 1,"


def _interval(region: Region, style: Style, roots: dict[Any, Cell]) -> Cell:
    if region.low == region.high:
        return _end(region.low, style, roots)
    ends = joined(_end(end, style, roots) for end in (region.low, region.high))
    return Phrase(["[" if region.includes_low else "(", ends, "]" if region.includes_high else ")"])


def _listed(result: Regions, region: Region) -> list[Cell]:
    """A line per equilibrium, with the names of classic strategies."""
    if region.remark or region.equilibria is None:
        return [region.remark or "the game is not defined"]
    policies = list(region.equilibria)
    names = phrases.classic_names(result.game, policies) or [""] * len(policies)
    lines: list[Cell] = []
    for policy, name in zip(policies, names, strict=True):
        plays = [Phrase([state, ": ", phrases.bundle(play)]) for state, play in policy.items()]
        line = joined(plays, "; ") if plays else str(policy)
        lines.append(Phrase([line, " - ", name]) if name else line)
    return lines or ["none"]


def document(result: Regions, style: Style) -> Parts:
    game = result.game
    roots: dict[Any, Cell] = {}
    rows: list[list[Cell]] = []
    for region in result:
        interval = _interval(region, style, roots)
        if result.strategies is None or region.equilibria is None:
            first, *others = _listed(result, region)
            rows += [[interval, first], *[[None, policy] for policy in others]]
        else:
            rows.append([interval, f"no: {region.remark}" if region.remark else _holds(region)])
    perfect = game.criterion.is_markov_perfect
    names = [parameter.name for parameter in game.parameters]
    symbol = variable(names.index(result.parameter), game.parameters)
    if result.strategies is None:
        column, subject = "equilibria", f"{'Markov-perfect pure' if perfect else 'Pure'} equilibria"
    else:
        column = "equilibrium"
        subject = f"Whether the policy is {'a Markov-perfect' if perfect else 'an'} equilibrium"
    opening = phrases.titled(game, f"{subject} in the {result.view} view, for every value of ")
    yield table_of([symbol, column], rows, "ll", Phrase([opening, symbol, "."]))
    ends = (end for region in result for end in (region.low, region.high))
    if style.decimals is None and any(map(_is_long, ends)):
        yield from rounding_note()
    if roots:
        defined = [
            Phrase([name, f" is {_which_root(root)} of ", root.poly.as_expr()])
            for root, name in roots.items()
        ]
        yield say("Here ", joined(defined, "; "), ".")


def _holds(region: Region) -> bool | None:
    return None if region.equilibria is None else bool(region.equilibria)


def sheet(result: Regions, style: Style) -> Table:
    game, rows = result.game, []
    for region in result:
        ends = [region.low, region.high, region.includes_low, region.includes_high]
        if result.strategies is not None:
            rows.append([*ends, region.remark, _holds(region)])
            continue
        for policy in region.equilibria or [None]:
            rows.append([*ends, region.remark, *phrases.choice_cells(game, policy)])
    header = ["from", "to", "includes_from", "includes_to", "remark"]
    header += phrases.choice_names(game) if result.strategies is None else ["equilibrium"]
    return table_of(header, rows)


def data(result: Regions, style: Style) -> Record:
    def entry(region: Region) -> Record:
        ends = {"from": region.low, "to": region.high}
        decimals = {
            f"{key}_decimal": _decimal(end, 15) for key, end in ends.items() if _irrational(end)
        }
        included = {"includes_from": region.includes_low, "includes_to": region.includes_high}
        found = {"equilibria": region.equilibria} | filled(remark=region.remark)
        if result.strategies is not None:
            found["equilibrium"] = _holds(region)
        return {**ends, **decimals, **included, **found}

    about: Record = {"parameter": result.parameter, "view": result.view}
    return about | filled(strategies=result.strategies) | {"regions": map(entry, result)}
