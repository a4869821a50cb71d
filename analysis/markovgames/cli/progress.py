"""Progress on standard error, for work that lasts more than a moment."""

import sys
import time
from typing import TYPE_CHECKING

from markovgames.execution.progress import Listener

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 1.0
_LOG_SECONDS = 10.0  # between lines, where standard error is not a terminal


class Display(Listener):
    """Follows the outermost piece of work: a bar in a terminal, an occasional line in a log."""

    def __init__(self) -> None:
        self.labels: list[str] = []
        self.bar: Progress | None = None
        self.terminal = sys.stderr.isatty()
        self.due = time.monotonic() + (_QUIET_SECONDS if self.terminal else _LOG_SECONDS / 2)

    def begin(self, label: str) -> None:
        self.labels.append(label)

    def advance(self, label: str, done: int, total: int | None) -> None:
        if self.labels[:1] != [label] or time.monotonic() < self.due:
            return
        if not self.terminal:
            self.due = time.monotonic() + _LOG_SECONDS
            self.announce(f"{label}: {done:,}" + (f" of {total:,}" if total else ""))
            return
        if self.bar is None:
            from rich.console import Console
            from rich.progress import MofNCompleteColumn, Progress

            columns = (*Progress.get_default_columns(), MofNCompleteColumn())
            console = Console(stderr=True)
            self.bar = Progress(*columns, console=console, transient=True, redirect_stdout=False)
            self.bar.add_task(label, total=total)
            self.bar.start()
        self.bar.update(self.bar.task_ids[0], completed=done)

    def finish(self, label: str) -> None:
        if label in self.labels:
            self.labels.remove(label)
        if not self.labels:
            self.close()

    def announce(self, message: str) -> None:
        print(message, file=sys.stderr)

    def close(self) -> None:
        if self.bar is not None:
            self.bar.stop()
            self.bar = None
