"""Kernels: functions that numba compiles, and that Python runs as they are for a small job.

numba is loaded when machine code is first needed, not when a kernel is defined.
"""

from collections.abc import Callable, Mapping
from functools import cached_property, partial, update_wrapper
from hashlib import sha256
from inspect import getfile, ismodule
from pathlib import Path
from types import FunctionType
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np

from markovgames import __version__

AnyFunction: TypeAlias = Callable[..., Any]
Function = TypeVar("Function", bound=AnyFunction)

PYTHON_SECONDS = 0.3  # per kernel and process; loading numba takes longer, even with a full cache


def compiled(function: Function) -> Function:
    """Compile on first use, and cache on disk if possible. Floating point keeps to IEEE 754.

    A kernel calls another by its bare name, not as an attribute of a module.
    """
    return cast("Function", _Kernel(function, partial(_jitted, nogil=True)))


def reordered(function: Function) -> Function:
    """The same for a sum whose error bound holds in any order, which lets it be vectorised."""
    compiler = partial(_jitted, fastmath={"reassoc", "contract"}, forceinline=True)
    return cast("Function", _Kernel(function, compiler))


def intrinsic(definition: AnyFunction) -> AnyFunction:
    """numba's `intrinsic`: instructions written for LLVM, which only machine code can call."""

    def compiler(function: AnyFunction) -> AnyFunction:
        from numba import extending

        return cast("AnyFunction", extending.intrinsic(function))

    return _Kernel(definition, compiler)


def interpreted(
    kernel: Function, stand_ins: Mapping[AnyFunction, AnyFunction] | None = None
) -> Function:
    """The kernel's source, run by Python. `stand_ins` replace some of the kernels that it calls.

    It gives the same bits as the machine code if it is not `reordered`, no integer overflows or
    mixes signed with unsigned, and it uses `math.exp` and `math.pow`, not numpy's or `**`.
    """

    def in_python(called: _Kernel) -> AnyFunction:
        return (stand_ins or {}).get(called) or called.calling(in_python)

    return cast("Function", np.errstate(all="ignore")(in_python(cast("_Kernel", kernel))))


def claim_python(kernel: AnyFunction, seconds: float) -> bool:
    """Whether Python should do work that takes it about this long, to spare loading numba.

    The time granted adds up, so that a long series of small jobs does get machine code.
    """
    claimed = cast("_Kernel", kernel)
    if seconds >= claimed.python_seconds:
        return False
    claimed.python_seconds -= seconds
    return True


def quickest(kernel: Function, seconds: float, calls: int = 1) -> Function:
    """The form of a kernel for one call, which would take Python about this long.

    `calls` is how many the job usually makes, so that a long job does not begin in Python.
    """
    is_short = calls * seconds < PYTHON_SECONDS
    return interpreted(kernel) if is_short and claim_python(kernel, seconds) else kernel


class _Kernel:
    """Calling it runs machine code."""

    def __init__(
        self, function: AnyFunction, compiler: Callable[[AnyFunction], AnyFunction]
    ) -> None:
        update_wrapper(self, function)
        self.function, self.compiler = function, compiler
        self.fingerprint = _fingerprint(function)  # now, while the files are as they were imported
        self.python_seconds = PYTHON_SECONDS

    def __call__(self, *arguments: object, **keywords: object) -> object:
        return self.machine_code(*arguments, **keywords)

    @cached_property
    def machine_code(self) -> AnyFunction:
        self.python_seconds = 0.0
        function = self.calling(lambda called: called.machine_code)
        # numba names a cache file after the function, so changed code never finds an older file.
        function.__qualname__ += f"_{self.fingerprint}"
        return self.compiler(function)

    def calling(self, form: Callable[["_Kernel"], AnyFunction]) -> AnyFunction:
        """A copy of the function, which calls this form of each kernel that it names."""
        function = self.function
        names = dict(function.__globals__)
        for name in function.__code__.co_names:
            if isinstance(called := names.get(name), _Kernel):
                names[name] = form(called)
        return FunctionType(
            function.__code__, names, None, function.__defaults__, function.__closure__
        )


def _jitted(function: AnyFunction, **options: object) -> AnyFunction:
    import numba

    from markovgames.execution.kernel_cache import OptionalCache

    dispatcher = numba.njit(error_model="numpy", **options)(function)
    dispatcher._cache = OptionalCache(function)  # where `cache=True` would put numba's own
    return cast("AnyFunction", dispatcher)


def _fingerprint(function: AnyFunction) -> str:
    """A digest of what goes into a kernel's machine code.

    numba looks only at the function's own file, and in some versions only at its date and size.
    Yet it builds in our options, and the kernels and constants that the file imports.
    """
    files, facts = [__file__, getfile(function)], [__version__]
    for name, value in function.__globals__.items():
        if isinstance(value, _Kernel):
            facts.append(f"{name}={value.fingerprint}")
        elif isinstance(value, int | float):
            facts.append(f"{name}={value!r}")
        elif ismodule(value) and value.__name__.startswith("markovgames."):
            files.append(getfile(value))
    sources = [Path(file).read_bytes() for file in files]
    return sha256(repr((facts, sources)).encode()).hexdigest()[:16]
