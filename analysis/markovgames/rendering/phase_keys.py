"""What the picture of a phase diagram says about each phase: in its area, or in a key below."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from markovgames.equilibria.parametric.phase_diagrams import PhaseDiagram
from markovgames.games.policies import Policy
from markovgames.rendering import phrases
from markovgames.rendering.layouts.phase_diagram import phase_letter
from markovgames.rendering.lettering import (
    PAGE_WIDTH,
    SMALL,
    actions_note,
    classic_names,
    text_size,
    wrapped,
)
from markovgames.rendering.pictures import caption

Ink = tuple[float, float, float]

_COLUMNS, _ROWS, _NAMED, _ONE_LINE = 16, 10, 4, 34
_COLUMN, _MARGIN, _PADDING = 0.2, 0.3, 0.06  # inches
_LETTERS_PER_INCH = 16


class Contents(NamedTuple):
    """The names of each phase's equilibria, or why it has none; and how to read those names."""

    names: dict[int, list[str]]
    note: str


class Row(NamedTuple):
    """A line of the key, with a dot under each of its `phases`."""

    text: str
    phases: Sequence[int] = ()

    @property
    def height(self) -> float:
        return text_size(self.text)[1] + _PADDING


def _joint_actions(policy: Policy) -> str:
    """Long ones will take several lines, so a semicolon shows that the policy goes on."""
    plays = [caption(cell, 1000) for cell in phrases.play_cells(policy)]
    return ("; " if len(" ".join(plays)) > _ONE_LINE else " ").join(plays)


def contents_of(result: PhaseDiagram) -> Contents:
    game, phases = result.game, result.all_phases
    policies = list(dict.fromkeys(policy for phase in phases for policy in phase or ()))
    classic = classic_names(game, policies)
    written = {policy: classic.get(policy) or _joint_actions(policy) for policy in policies}
    undefined = "not allowed" if game.constraints else "not defined"
    names = {
        number: [written[policy] for policy in phase or ()]
        or [undefined if phase is None else "no pure equilibrium"]
        for number, phase in enumerate(phases)
    }
    needs_note = len(classic) < len(policies) and len(game.action_states) > 1
    return Contents(names, f"A policy lists {actions_note(game)}." if needs_note else "")


def _telling_apart(
    groups: Sequence[tuple[int, ...]], phases: Sequence[int]
) -> set[tuple[int, ...]]:
    """Some of the groups of phases: enough that no two phases belong to the same ones."""
    chosen: list[tuple[int, ...]] = []

    def kinds(among: Sequence[tuple[int, ...]]) -> int:
        return len({tuple(phase in group for group in among) for phase in phases})

    for group in groups:
        if kinds([*chosen, group]) > kinds(chosen):
            chosen.append(group)
    return set(chosen)


def _listed(names: Sequence[str], width: int) -> str:
    """Side by side while they fit, and one that is too long on lines of its own."""
    shown = names if len(names) <= _NAMED else names[: _NAMED - 1]
    entries = [wrapped(name, width) for name in shown]
    if len(shown) < len(names):
        entries.append(f"and {len(names) - len(shown):,} more")
    lines = entries[:1]
    for entry in entries[1:]:
        if len(lines[-1]) + len(entry) + 5 <= width:
            lines[-1] += f"  |  {entry}"
        else:
            lines.append(entry)
    return "\n".join(lines)


class Key:
    """A table with a column per phase, and a row for the equilibria that the same phases have."""

    def __init__(self, names: Mapping[int, Sequence[str]], notes: Sequence[str]) -> None:
        self.phases = list(names)[:_COLUMNS]
        self.rows = list(self._rows(names))
        self.notes = [Row(wrapped(note, 90)) for note in notes]
        if len(self.phases) < len(names):
            self.notes.append(Row("The table of the result has the other phases."))

    def _rows(self, names: Mapping[int, Sequence[str]]) -> Iterator[Row]:
        where: dict[str, list[int]] = {}
        for phase in self.phases:
            for name in names[phase]:
                where.setdefault(name, []).append(phase)
        groups: dict[tuple[int, ...], list[str]] = {}
        for name, phases in sorted(where.items(), key=lambda pair: -len(pair[1])):
            groups.setdefault(tuple(phases), []).append(name)
        kept = _telling_apart(list(groups), self.phases)
        kept |= set([group for group in groups if group not in kept][: max(0, _ROWS - len(kept))])
        width = int(_LETTERS_PER_INCH * (PAGE_WIDTH - 2 * _MARGIN - _COLUMN * len(self.phases)))
        yield from (Row(_listed(groups[group], width), group) for group in groups if group in kept)
        if left_out := sum(len(groups[group]) for group in groups.keys() - kept):
            yield Row(f"and {left_out:,} more, in the table of the result")

    @property
    def height(self) -> float:
        heading = _COLUMN + _PADDING if self.rows else 0
        return heading + sum(row.height for row in [*self.rows, *self.notes]) + _PADDING

    def draw(self, figure: Figure, inks: Sequence[Ink]) -> None:
        """At the foot of the figure, in inches."""
        inches = figure.dpi_scale_trans
        widest = max((text_size(row.text)[0] for row in self.rows), default=0)
        width = _COLUMN * len(self.phases) + 0.1 + max(widest, 1)
        left, top = (PAGE_WIDTH - width) / 2, self.height
        columns = {phase: left + _COLUMN * (i + 0.5) for i, phase in enumerate(self.phases)}
        start = left + _COLUMN * len(columns) + 0.1

        def write(x: float, y: float, text: str, side: str, weight: str = "normal") -> None:
            figure.text(
                x, y, text, ha=side, va="center", size=SMALL, weight=weight, transform=inches
            )

        def mark(x: float, y: float, phase: int, marker: str, size: float) -> None:
            dot = Line2D([x], [y], marker=marker, ms=size, mfc=inks[phase], mec="0.2", mew=0.5)
            figure.add_artist(dot).set_transform(inches)

        if self.rows:
            for phase, x in columns.items():
                mark(x, top - _COLUMN / 2, phase, "s", 13)
                write(x, top - _COLUMN / 2 - 0.01, phase_letter(phase), "center", "bold")
            write(start, top - _COLUMN / 2, "equilibria", "left", "bold")
            top -= _COLUMN + _PADDING
        for row in self.rows:
            rule = Line2D([left, left + width], [top, top], color="0.8", linewidth=0.5)
            figure.add_artist(rule).set_transform(inches)
            for phase in row.phases:
                mark(columns[phase], top - row.height / 2, phase, "o", 6)
            write(start, top - row.height / 2, row.text, "left")
            top -= row.height
        for note in self.notes:
            write(PAGE_WIDTH / 2, top - note.height / 2, note.text, "center")
            top -= note.height
