"""Progress on long work. The library reports it; whoever listens decides how to show it."""

import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")


class Listener:
    """Hears about tracked work. Each method does nothing until it is overridden."""

    def begin(self, label: str) -> None: ...
    def advance(self, label: str, done: int, total: int | None) -> None: ...
    def finish(self, label: str) -> None: ...
    def announce(self, message: str) -> None: ...


_listeners: ContextVar[tuple[Listener, ...]] = ContextVar("listeners", default=())


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listeners.set((*_listeners.get(), listener))
    try:
        yield
    finally:
        _listeners.reset(token)


def track(items: Iterable[Item], label: str, total: int | None = None) -> Iterator[Item]:
    """Pass `items` through, telling the listeners how many are done."""
    listeners = _listeners.get()
    for listener in listeners:
        listener.begin(label)
    try:
        for done, item in enumerate(items, 1):
            yield item
            for listener in listeners:
                listener.advance(label, done, total)
    finally:
        for listener in listeners:
            listener.finish(label)


def announce(message: str) -> None:
    for listener in _listeners.get():
        listener.announce(message)
    if all(isinstance(listener, Deadline) for listener in _listeners.get()):
        logging.getLogger("markovgames").warning(message)


class Deadline(Listener):
    """Raises `TimeoutError` from the first step of tracked work that ends too late."""

    def __init__(self, seconds: float) -> None:
        self.end = time.monotonic() + seconds

    def advance(self, label: str, done: int, total: int | None) -> None:
        if time.monotonic() > self.end and done != total:
            raise TimeoutError
