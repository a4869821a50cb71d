"""How long a caller waits for a search that is long, or that could never finish.

Costs are in microseconds, as the searches estimate them. No clock is read.
"""

from __future__ import annotations

from enum import Enum, auto

from markovgames.execution.progress import announce

PARTIAL_LIST = "--limit or --time-limit allows a part"
FRUITLESS_COST = 5_000_000  # without a new result, after which a long search may be given up
_MINUTE = 60_000_000
LONGEST_WAIT = 60 * _MINUTE  # the cost of a whole search, past which it then is
_DURATIONS = (24 * 60 * _MINUTE, "days"), (60 * _MINUTE, "hours"), (_MINUTE, "minutes")


class Patience(Enum):
    """What becomes of a search that could never finish."""

    NONE = auto()  # it is refused
    WHILE_FINDING = auto()  # it goes on while it finds new equilibria, as does one that takes hours
    UNLIMITED = auto()  # it goes on until the caller stops it


class Fruitless(Exception):
    """A search that would take hours or more has found nothing new for `FRUITLESS_COST`."""


def announce_if_long(cost: float) -> None:
    """Warn of a search that will finish, but not soon."""
    for least, duration in _DURATIONS:
        if cost >= least:
            announce(f"This search may take {duration} on one core; --time-limit stops it sooner.")
            return
