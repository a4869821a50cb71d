"""Which layout shows each type of result. A new type needs one layout and one line here.

A layout is a module of `layouts/`. It has `sheet(result, style)`, the one table that CSV and
records hold. It may also have `document(result, style)` for readers, which defaults to the sheet,
and `data(result, style)` for JSON, which defaults to the result's fields.

Types, layouts and pictures are given by name, so that showing one result loads no other.
"""

from collections.abc import Iterable
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from markovgames.errors import InputError
from markovgames.rendering.document import Part, Record, Style, Table, shown_fields


class Layout(NamedTuple):
    """`picture` names a function of this package that draws the result."""

    name: str
    picture: str | None = None
    has_deviations: bool = False

    @property
    def module(self) -> ModuleType:
        return import_module(f"markovgames.rendering.layouts.{self.name}")

    def sheet(self, result: object, style: Style) -> Table:
        table: Table = self.module.sheet(result, style)
        return table

    def document(self, result: object, style: Style) -> Iterable[Part]:
        document = getattr(self.module, "document", None)
        return document(result, style) if document else [self.sheet(result, style)]

    def data(self, result: object, style: Style) -> Record:
        data = getattr(self.module, "data", None)
        return data(result, style) if data else shown_fields(result)


LAYOUTS = {
    "Absorption": Layout("absorption"),
    "Basins": Layout("basins", "flow_plots:basins_figure"),
    "BestResponse": Layout("best_response"),
    "BoundedVerdict": Layout("bounded_verdict"),
    "Campaign": Layout("campaign"),
    "Checked": Layout("checked"),
    "CorrelatedEquilibrium": Layout("correlated_equilibrium"),
    "Distributions": Layout("distributions"),
    "Dynamics": Layout("rest_points", "portrait_plots:portrait_figure"),
    "Equilibria": Layout("equilibria"),
    "Ergodicity": Layout("ergodicity"),
    "Evaluation": Layout("evaluation"),
    "Examples": Layout("examples"),
    "Exploitability": Layout("exploitability"),
    "HittingTimes": Layout("hitting_times"),
    "Learning": Layout("learning", "learning_plots:learning_figure"),
    "LimitingGame": Layout(
        "limiting_game", "best_response_plots:responses_figure", has_deviations=True
    ),
    "LinearProgram": Layout("linear_program"),
    "MarkovChain": Layout("markov_chain"),
    "MarkovGame": Layout("markov_game", "graph_plots:transition_figure"),
    "Minimax": Layout("minimax"),
    "MixedEquilibria": Layout("mixed_equilibria", "response_plots:correspondence_figure"),
    "PhaseDiagram": Layout("phase_diagram", "phase_plots:phase_figure"),
    "Regions": Layout("regions", "region_plots:regions_figure"),
    "Report": Layout("report", "graph_plots:report_figure", has_deviations=True),
    "RoundedDistributions": Layout("rounded_distributions"),
    "RestPoints": Layout("rest_points"),
    "Solution": Layout("solution", "solution_plots:solution_figure"),
    "Trajectory": Layout("trajectory", "flow_plots:trajectory_figure"),
    "Velocity": Layout("velocity"),
    "Verdict": Layout("verdict"),
    "Verification": Layout("verification"),
}


def layout_of(result: object) -> Layout:
    """The layout of the result's type, or of its nearest base class that has one."""
    for kind in type(result).__mro__:
        if kind.__module__.startswith("markovgames.") and kind.__name__ in LAYOUTS:
            return LAYOUTS[kind.__name__]
    raise InputError(f"a {type(result).__name__} is not a game or a result of this library")
