"""One trajectory of a flow."""

from markovgames.learning.flow.results import Trajectory
from markovgames.rendering import flow_phrases, phrases
from markovgames.rendering.document import Parts, Record, Style, Table, require_printable, table_of


def sheet(result: Trajectory, style: Style) -> Table:
    game, choices = result.game, flow_phrases.choices(result.game)
    rows = [
        [time, *[float(policy[choice]) for choice in choices]]
        for time, policy in zip(result.times.tolist(), result.probabilities, strict=True)
    ]
    subject = "The probabilities along the flow of slow automata, integrated in floating point."
    caption = flow_phrases.with_units(phrases.titled(game, subject), game, result.rescaled)
    return table_of(["time", *choices.values()], rows, caption=caption)


def document(result: Trajectory, style: Style) -> Parts:
    require_printable(len(result), "times")
    yield sheet(result, style)


def data(result: Trajectory, style: Style) -> Record:
    samples = zip(result.times.tolist(), result, strict=True)
    return {
        **flow_phrases.opening_data(result.game, result.rescaled),
        "trajectory": ({"time": time, "strategies": policy} for time, policy in samples),
    }
