"""Progress on long work. The library reports it; whoever listens decides how to show it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Protocol, TypeVar

Item = TypeVar("Item")


class Listener(Protocol):
    def begin(self, label: str) -> None: ...
    def advance(self, label: str, done: int, total: int | None) -> None: ...
    def finish(self, label: str) -> None: ...
    def announce(self, message: str) -> None: ...


_listeners: list[Listener] = []


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


def track(items: Iterable[Item], label: str, total: int | None = None) -> Iterator[Item]:
    """Pass `items` through, telling the listeners how many are done."""
    for listener in _listeners:
        listener.begin(label)
    try:
        for done, item in enumerate(items, 1):
            yield item
            for listener in _listeners:
                listener.advance(label, done, total)
    finally:
        for listener in _listeners:
            listener.finish(label)


def announce(message: str) -> None:
    for listener in _listeners:
        listener.announce(message)
