"""Where the flow leads from random starts."""

from markovgames.learning.flow.results import Basins
from markovgames.rendering import flow_phrases, phrases
from markovgames.rendering.document import Parts, Record, Style, Table, table_of


def document(result: Basins, style: Style) -> Parts:
    rows = [
        (x.ending, str(x.policy) if x.policy else None, x.runs, x.share, (x.low, x.high))
        for x in result
    ]
    starts = phrases.counted(result.starts, "random start")
    caption = (
        f"Where the flow of slow automata leads from {starts}, with seed {result.seed}, within "
        f"{phrases.counted(result.steps, 'step')} of the integrator."
    )
    told = flow_phrases.with_units(
        phrases.titled(result.game, caption), result.game, result.rescaled
    )
    header = ["ending", "policy", "starts", "share", "95% interval"]
    yield table_of(header, rows, "ll", told)


def sheet(result: Basins, style: Style) -> Table:
    game = result.game
    rows = [
        [x.ending, *phrases.choice_cells(game, x.policy), x.runs, x.share, x.low, x.high]
        for x in result
    ]
    return table_of(["ending", *phrases.choice_names(game), "runs", "share", "low", "high"], rows)


def data(result: Basins, style: Style) -> Record:
    settings = {"starts": result.starts, "seed": result.seed, "steps": result.steps}
    opening = flow_phrases.opening_data(result.game, result.rescaled)
    return {**opening, **settings, "basins": map(vars, result)}
