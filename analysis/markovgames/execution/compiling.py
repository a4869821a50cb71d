"""Compiled kernels. Importing this module loads numba, so only kernel modules do, and late."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from markovgames.execution.progress import announce

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile on first use and cache on disk. Floating point keeps to IEEE 754."""
    return cast("Function", numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def reordered(function: Function) -> Function:
    """The same for a sum whose error bound holds in any order, which lets it be vectorised."""
    options = {"fastmath": {"reassoc", "contract"}, "forceinline": True}
    return cast("Function", numba.njit(cache=True, error_model="numpy", **options)(function))


class _Announcer(event.Listener):  # type: ignore[misc]
    """numba signals this event only when a kernel is not in its cache."""

    announced = False

    def on_start(self, started: Any) -> None:
        if not self.announced and started.data["dispatcher"].__module__.startswith("markovgames"):
            self.announced = True
            announce("Compiling a kernel. This takes some seconds and happens once.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
