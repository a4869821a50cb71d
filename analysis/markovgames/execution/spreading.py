"""The one way in which work is spread: over any `concurrent.futures.Executor`."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")
_AHEAD = 3  # tasks in flight for each worker


def cores() -> int:
    """The cores that this process may use."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class InPlace(Executor):
    """Runs each task at once, in the caller's thread."""

    workers = 0

    def submit(self, fn: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        future: Future[Result] = Future()
        future.set_result(fn(*args, **kwargs))
        return future


@contextmanager
def local_processes(workers: int | None = None) -> Iterator[Executor]:
    """A pool for work in Python. Unlike the standard one it needs no `__main__` guard."""
    if (workers or cores()) == 1:
        yield InPlace()
        return
    import loky

    quiet = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    pool = loky.ProcessPoolExecutor(workers or cores(), initializer=_leave_interrupts, env=quiet)
    try:
        yield pool
    finally:
        pool.shutdown(kill_workers=True)


def _leave_interrupts() -> None:
    """Ctrl-C reaches the workers too; only the caller should act on it."""
    import signal

    signal.signal(signal.SIGINT, signal.SIG_IGN)


def spread(
    function: Callable[[Task], Result],
    tasks: Iterable[Task],
    executor: Executor | None = None,
    *,
    local: str = "processes",
) -> Iterator[Result]:
    """The results in the order of the tasks, with few tasks in flight at any time.

    Without an executor, `local` chooses this machine's "processes", its "threads" (for compiled
    work, which releases the interpreter lock), or "none" for a job too short to share.
    """
    if executor is None:
        if local == "none":
            yield from map(function, tasks)
            return
        with ThreadPoolExecutor(cores()) if local == "threads" else local_processes() as pool:
            yield from spread(function, tasks, pool)
        return
    workers = getattr(executor, "workers", getattr(executor, "_max_workers", 4 * cores()))
    pending: deque[Future[Result]] = deque()
    try:
        for task in tasks:
            pending.append(executor.submit(function, task))
            if len(pending) > _AHEAD * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BaseException:
        if not type(executor).__module__.startswith("loky"):  # which is shut down by force
            for future in pending:
                future.cancel()
        raise
