"""Timing, and the line that each benchmark reports."""

import subprocess
import sys
import time
from typing import NamedTuple


class Line(NamedTuple):
    """Seconds for the same work, ours and the peer's. `target` is the least ratio aimed for."""

    job: str
    ours: float
    peer_name: str
    peer: float
    target: float | None = None
    note: str = ""


def limit(job, ours, seconds, note=""):
    """A job with a time to beat, and no peer."""
    return Line(job, ours, "time allowed", seconds, 1, note)


def timed(work, budget=1.5, warm=True):
    """The best of several runs, after one that is not counted."""
    if warm:
        work()
    best, spent = float("inf"), 0.0
    while spent < budget:
        start = time.perf_counter()
        work()
        took = time.perf_counter() - start
        best, spent = min(best, took), spent + took
    return best


def once(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def python(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def command(*arguments):
    return python("-m", "markovgames", *arguments)


def peak_memory(code):
    """Of a new process that runs `code`. This reads Linux's /proc."""
    peak = "; print(next(x for x in open('/proc/self/status') if 'VmHWM' in x).split()[1])"
    return f"peak {int(python('-c', code + peak).stdout.split()[-1]) // 1024:,} MB"
