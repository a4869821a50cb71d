"""The options that commands share, as groups that a command takes by naming their type."""

import functools
import inspect
import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

import markovgames as mg
from markovgames.model.errors import InputError

if TYPE_CHECKING:
    from concurrent.futures import Executor

GameName = Annotated[str, Argument(metavar="GAME", help="A file, or the name of a bundled game.")]
View = Annotated[str, Option(metavar="V", help="agent, automata or superagent.")]
PolicyText = Annotated[
    str | None,
    Option("--policy", metavar="P", help="One policy, as 's0=a,b;s1=c,d' or JSON (may be mixed)."),
]
Certificate = Annotated[
    Path | None, Option(metavar="FILE", help="Also write a proof for `markovgames check`.")
]
Plot = Annotated[Path | None, Option(metavar="FILE", help="Also draw a .png, .svg or .pdf.")]
Seed = Annotated[int, Option(metavar="S", help="The same seed gives the same result.")]


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the fields of each dataclass parameter, and give the command the dataclass."""
    own = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {p.name: p.annotation for p in own if is_dataclass(p.annotation)}
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}
    flat = [p for p in own if p.name not in groups] + [
        p for f in fields.values() for p in f.values()
    ]

    @functools.wraps(command)
    def run(**given: Any) -> None:
        built = {n: groups[n](**{key: given.pop(key) for key in fields[n]}) for n in groups}
        command(**given, **built)

    keywords = [p.replace(kind=inspect.Parameter.KEYWORD_ONLY) for p in flat]
    run.__dict__["__signature__"] = inspect.Signature(keywords)
    run.__annotations__ = {p.name: p.annotation for p in flat}
    return run


def tell(message: str) -> None:
    print(message, file=sys.stderr)


@dataclass(frozen=True)
class Reading:
    settings: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="Fix a parameter. Repeatable.")
    ] = None
    discount: Annotated[
        str | None, Option(metavar="D", help="One discount, one an agent (a,b), or 'none'.")
    ] = None
    normalize: Annotated[
        bool, Option("--normalize", help="Rescale probability rows to sum to 1.")
    ] = False
    shortfall: Annotated[
        bool, Option("--shortfall", help="Read what a discounted table's row lacks as ending.")
    ] = False

    def load(self, source: str, matrix: str = "payoff") -> "mg.MarkovGame":
        pairs = [text.partition("=") for text in self.settings or []]
        values = {name.strip(): value for name, _, value in pairs}
        if len(values) < len(pairs) or not all(mark for _, mark, _ in pairs):
            raise InputError("write --set NAME=VALUE, once for each parameter")
        discount: Any = self.discount
        if discount and "," in discount:
            discount = discount.split(",")
        flags = {"normalize": self.normalize, "shortfall": self.shortfall}
        return mg.load(source, values=values, discount=discount, matrix=matrix, **flags)


@dataclass(frozen=True)
class Output:
    format: Annotated[
        str | None,
        Option(
            metavar="F",
            help="text, markdown, latex, csv, json or html. By default, as the suffix of -o says.",
        ),
    ] = None
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Write here, whole or not at all."),
    ] = None
    check: Annotated[
        bool, Option("--check", help="Write nothing; exit with 1 if a file is out of date.")
    ] = False
    decimals: Annotated[
        int | None, Option(metavar="N", help="Round to N places in place of fractions.")
    ] = None
    caption: Annotated[str | None, Option(metavar="TEXT", help="Of the first table.")] = None
    label: Annotated[str | None, Option(metavar="KEY", help="Of the first LaTeX table.")] = None
    standalone: Annotated[bool, Option("--standalone", help="A whole LaTeX or HTML document.")] = (
        False
    )

    def prepare(self, inputs: Iterable[str | Path] = (), *others: Path | None) -> None:
        """Refuse, before any work, outputs that would fail or would destroy another file in use."""
        from markovgames.formats.dispatch import WRITTEN
        from markovgames.render.document import Style
        from markovgames.render.output import PICTURES

        if self.check and self.output is None:
            raise InputError("--check compares with a file; name it with -o")
        seen = [Path(name).resolve() for name in inputs if Path(name).is_file()]
        for path in filter(None, [self.output, *others]):
            if path.resolve() in seen:
                raise InputError(f"{path} is already an input or output of this command")
            if not self.check and (path.is_dir() or not path.resolve().parent.is_dir()):
                raise InputError(
                    f"{path}: cannot be written: it needs a file name in a folder that exists"
                )
            seen.append(path.resolve())
        if self.form() not in (*PICTURES, *WRITTEN, "junit"):
            Style(self.form(), self.decimals, label=self.label)

    def form(self) -> str:
        """The format: as given, or by the file's suffix where that names one, or text."""
        from markovgames.formats.dispatch import WRITTEN
        from markovgames.render.document import FORMATS
        from markovgames.render.output import PICTURES, SUFFIXES, format_of

        if self.format is not None:
            return SUFFIXES.get(self.format.lower(), self.format.lower())
        suffix = format_of(self.output or "")
        return suffix if suffix in (*FORMATS, *PICTURES, *WRITTEN, "junit") else "text"

    def show(self, result: object, **options: Any) -> None:
        from markovgames.render.output import chunks, notes_of

        style = {key: getattr(self, key) for key in ("decimals", "caption", "label", "standalone")}
        if self.form() not in ("text", "markdown", "latex", "json", "html"):
            for note in notes_of(result):
                tell(note)
        self.write(self.output, chunks(result, self.form(), **style, **options))

    def draw(self, result: object, path: Path | None) -> None:
        from markovgames.render.output import PICTURES, chunks, format_of

        if path is not None:
            if format_of(path) not in PICTURES:
                raise InputError(f"{path}: a picture must end in .png, .svg or .pdf")
            self.write(path, chunks(result, format_of(path)))

    def certify(self, result: Any, path: Path | None) -> None:
        if path is not None:
            proof = mg.certificate(result)
            self.write(path, [json.dumps(proof, ensure_ascii=False, indent=1).encode() + b"\n"])
            if proof.get("complete") is False:
                tell("The certificate proves each equilibrium, but not that there are no more.")

    def write(self, path: Path | None, content: Iterator[bytes] | list[bytes]) -> None:
        from markovgames.formats.files import holds, write_file

        if path is None:
            sys.stdout.buffer.writelines(content)
            sys.stdout.buffer.flush()
        elif not self.check:
            write_file(path, content)
        elif not holds(path, content):
            tell(f"{path} is {'stale' if path.exists() else 'missing'}; run again without --check")
            raise Exit(1)


@dataclass(frozen=True)
class Spreading:
    workers: Annotated[int | None, Option(metavar="N", min=1, help="Use N local processes.")] = None
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Use a Dask scheduler on a trusted network.")
    ] = None

    def executor(self) -> AbstractContextManager["Executor | None"]:
        from markovgames.execution.spreading import LocalProcesses

        if self.scheduler is not None:
            return mg.cluster(self.scheduler)
        return nullcontext() if self.workers is None else LocalProcesses(self.workers)
