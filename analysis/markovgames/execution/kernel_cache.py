"""Where machine code is kept between runs. Importing this module loads numba."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba.core.caching import FunctionCache, NullCache

from markovgames.execution.progress import announce


class OptionalCache(NullCache):  # type: ignore[misc]
    """numba's cache, except that a missing folder, a full disk or a damaged file only cost time."""

    announced = False

    def __init__(self, function: Callable[..., Any]) -> None:
        try:
            self.disk = FunctionCache(function)
        except RuntimeError:  # numba found no folder that it can write to
            self.disk = NullCache()

    def load_overload(self, signature: object, context: object) -> object:
        try:
            found = self.disk.load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            found = None
            with suppress(OSError):
                self.disk.flush()
        if found is None and not OptionalCache.announced:
            OptionalCache.announced = True
            how_often = "once" if self.disk.cache_path else "in each run: no cache can be written"
            announce(f"Compiling a kernel. This takes some seconds and happens {how_often}.")
        return found

    def save_overload(self, signature: object, result: object) -> None:
        with suppress(OSError):
            self.disk.save_overload(signature, result)
