"""Exact analysis and verification of finite Markov games.

Each public name loads its module on first use, so that importing the package is instant.
`__init__.pyi` lists the names, for this loader and for type checkers alike.
"""

import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    words[-1]: words[1]
    for words in map(str.split, Path(__file__).with_suffix(".pyi").read_text("utf-8").splitlines())
    if words[:1] == ["from"]
}
__all__ = sorted(_HOMES)


class _Package(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'markovgames' has no attribute {name!r}")
        return self.__dict__.setdefault(name, getattr(import_module(_HOMES[name], __name__), name))

    def __setattr__(self, name: str, value: object) -> None:
        # Importing the folders `minimax` and `render` must not hide the functions of those names.
        if not (name in _HOMES and isinstance(value, ModuleType)):
            super().__setattr__(name, value)

    def __reduce__(self) -> tuple[Any, ...]:
        return import_module, (__name__,)  # so that a function using `mg` can go to a worker

    def __dir__(self) -> list[str]:
        return __all__


sys.modules[__name__].__class__ = _Package
