"""The entry point. It runs the command in a child process, and answers for how that ends.

FLINT holds the interpreter for as long as one call takes, and aborts when memory runs out. OpenBLAS
then exits with 1, the status of a false claim. Only another process can put such things right.
This module loads nothing heavy, so that the fork is safe and costs next to nothing.
"""

import gc
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from markovgames.cli import ending
from markovgames.cli.ending import INTERRUPTED, UNFINISHED, say
from markovgames.execution.lifetime import end_with_parent

_GRACE_SECONDS = 1.4  # from an interrupt until the child is killed
_COLLECT_AFTER = 10_000  # new objects; with Python's 700, collecting slows the imports down
_SHOW_CURSOR = "\x1b[?25h"  # a progress bar hides it


def main() -> NoReturn:
    if not hasattr(os, "fork"):
        sys.exit(_run_command())
    stops = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]
    heeded = [number for number in stops if signal.getsignal(number) != signal.SIG_IGN]
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # or else the child could not be waited for
    signal.pthread_sigmask(signal.SIG_BLOCK, stops)  # until each process has its handlers
    parent = os.getpid()
    try:
        from_child, to_parent = os.pipe()
        child = os.fork()
    except OSError as error:
        say(f"Error: cannot start a process: {error.strerror}")
        sys.exit(UNFINISHED)
    if child:
        os.close(to_parent)
        sys.exit(_supervise(child, from_child, heeded))

    os.close(from_child)
    ending.to_parent = to_parent
    # A terminal signals the workers too. They inherit this, and the parent passes SIGTERM on to us.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, stops)
    sys.addaudithook(_report_drafts)
    status = _run_command(parent)
    ending.report("status", str(status))
    sys.exit(status)


def _run_command(parent: int | None = None) -> int:
    gc.set_threshold(_COLLECT_AFTER)
    try:
        import logging

        if parent is not None:
            end_with_parent(parent)
        # Dask logs pages about a fault, and loky warns as it tidies up after one. We give one line.
        logging.disable(logging.ERROR)
        sys.warnoptions.append("ignore:resource_tracker")

        from markovgames.cli import app

        app.main()
    except SystemExit as stop:
        return int(stop.code or 0)
    except KeyboardInterrupt:
        return INTERRUPTED
    except ImportError as error:  # also how a library fails that does not fit in memory
        reason = str(error).strip().rpartition("\n")[2]
        say(f"Error: a library could not be loaded: {reason}")
    except Exception:
        import traceback

        say(f"{traceback.format_exc()}Error: the job failed unexpectedly; please report this")
    finally:
        gc.freeze()  # or else, as Python exits, it spends 0.1 s taking the libraries apart
    return UNFINISHED


def _report_drafts(event: str, arguments: tuple[object, ...]) -> None:
    """Name each draft that `write_file` creates, so that none is left if this process dies."""
    if event == "open":
        path, _, flags = arguments
        if isinstance(flags, int) and flags & os.O_EXCL and str(path).endswith(".part"):
            ending.report("draft", str(path))


def _supervise(child: int, from_child: int, stops: list[signal.Signals]) -> int:
    """Wait for the child, and give the exit status. Only a status that it reports is believed."""
    interrupted, status, drafts = False, None, []

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        if not signal.getitimer(signal.ITIMER_REAL)[0]:
            signal.setitimer(signal.ITIMER_REAL, _GRACE_SECONDS)
        os.kill(child, signal.SIGTERM)

    for number in stops:
        signal.signal(number, interrupt)
    signal.signal(signal.SIGALRM, lambda *_: os.kill(child, signal.SIGKILL))
    handled = [*stops, signal.SIGALRM]
    signal.pthread_sigmask(signal.SIG_UNBLOCK, handled)
    with os.fdopen(from_child, encoding="ascii") as reports:
        for line in reports:  # until the child ends
            kind, _, digits = line.partition(":")
            value = os.fsdecode(bytes.fromhex(digits))
            if kind == "status":
                status = int(value)
            elif kind == "draft":
                drafts.append(value)
            elif kind == "finishing":
                signal.setitimer(signal.ITIMER_REAL, 0)
    signal.pthread_sigmask(signal.SIG_BLOCK, handled)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status is not None:
        return status
    for draft in drafts:
        with suppress(OSError):
            Path(draft).unlink()
    if os.isatty(2):
        say(_SHOW_CURSOR)
    if interrupted:
        return INTERRUPTED
    say(f"Error: the job {_how_it_ended(code)}")
    return UNFINISHED


def _how_it_ended(code: int) -> str:
    if code >= 0:
        return "was ended by a library, most likely for lack of memory"
    if -code in (signal.SIGKILL, signal.SIGABRT):
        return f"was killed ({signal.Signals(-code).name}), most likely for lack of memory"
    return f"was ended by a signal: {signal.strsignal(-code)}"
