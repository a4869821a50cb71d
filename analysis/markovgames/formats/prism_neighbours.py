"""The files that belong to a PRISM model, and lie beside its .tra file."""

import re
from collections.abc import Callable
from glob import escape
from pathlib import Path
from typing import TypeVar

from markovgames.errors import listed, located
from markovgames.files import read_text

Content = TypeVar("Content")
_REWARD_ENDING = re.compile(r"([0-9]*)\.[st]rew")


class Neighbours:
    """Files by what follows the model's name, such as ".sta" or "2.srew", in lower case."""

    def __init__(self, path: Path) -> None:
        self.stem = path.stem
        found = sorted(path.parent.glob(f"{escape(path.stem)}*"))
        self.files = {other.name[len(path.stem) :].lower(): other for other in found}
        self.used: list[str] = []

    def read(self, ending: str, parse: Callable[[str], Content]) -> Content | None:
        if (path := self.files.get(ending)) is None:
            return None
        self.used.append(path.name)
        with located(path.name):
            return parse(read_text(path))

    def reward_structure(self) -> tuple[str | None, list[str]]:
        """The number of the reward files to read, and the names of the other reward files.

        The number is empty for files without one, and None if the user has to choose.
        """
        numbers = {
            path.name: match[1]
            for ending, path in self.files.items()
            if (match := _REWARD_ENDING.fullmatch(ending)) and not self._is_of_another(match[1])
        }
        first, *others = sorted(set(numbers.values())) or [""]
        chosen = None if first and others else first
        return chosen, [name for name, number in numbers.items() if number != chosen]

    def _is_of_another(self, number: str) -> bool:
        """Whether another model may claim them, as model1.tra does model1.srew and model12.srew."""
        return any(f"{number[: last + 1]}.tra" in self.files for last in range(len(number)))

    def how_to_choose(self, names: list[str]) -> str:
        return (
            f"{listed(names)}; to use one, copy its files to {self.stem}.srew and {self.stem}.trew"
        )
