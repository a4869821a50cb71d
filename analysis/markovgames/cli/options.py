"""The options that commands share, as groups that a command takes by naming their type."""

import functools
import inspect
import os
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

import markovgames as mg
from markovgames.cli.given import Given
from markovgames.errors import InputError, located

if TYPE_CHECKING:
    from concurrent.futures import Executor

GameName = Annotated[str, Argument(metavar="GAME", help="A file, or the name of a bundled game.")]
View = Annotated[str, Option(metavar="V", help="agent, automata or superagent.")]
PolicyText = Annotated[
    str | None,
    Option(
        "--policy", metavar="P", help="One policy: 's0=a,b;s1=c,d', JSON (may be mixed), or a file."
    ),
]
Certificate = Annotated[
    Path | None, Option(metavar="FILE", help="Also write a proof for `markovgames check`.")
]
Plot = Annotated[Path | None, Option(metavar="FILE", help="Also draw a .png, .svg or .pdf.")]
Seed = Annotated[int, Option(metavar="S", help="The same seed gives the same result.")]
SPREADING_OPTIONS = "--workers --scheduler"


def policy_of(text: str) -> str | Path:
    """The value of --policy: a file if there is one of that name, and otherwise the policy."""
    return Path(text) if os.path.isfile(text) else text  # noqa: PTH113 - no error on long text


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the fields of each dataclass parameter, and give the command the dataclass.

    A parameter of the type `Given` receives the names of the options that were typed.
    """
    parameters = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {
        p.name: p.annotation for p in parameters if is_dataclass(p.annotation)
    }
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}
    wants_given = [p.name for p in parameters if p.annotation is Given]
    flat = [
        inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=Context),
        *[p for p in parameters if p.name not in (*groups, *wants_given)],
        *[p for group in fields.values() for p in group.values()],
    ]

    @functools.wraps(command)
    def run(context: Context, **values: Any) -> None:
        given = Given.from_context(context)
        given.exclude("--scheduler", "--workers", "a cluster has its own workers")
        given.exclude("--normalize", "--shortfall", "they are two readings of the same rows")
        built = {n: groups[n](**{key: values.pop(key) for key in fields[n]}) for n in groups}
        command(**values, **built, **dict.fromkeys(wants_given, given))

    keywords = [p.replace(kind=inspect.Parameter.KEYWORD_ONLY) for p in flat]
    run.__dict__["__signature__"] = inspect.Signature(keywords)
    run.__annotations__ = {p.name: p.annotation for p in flat}
    return run


def tell(message: str) -> None:
    print(message, file=sys.stderr)


@dataclass(frozen=True)
class Loading:
    settings: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="Fix a parameter. Repeatable.")
    ] = None
    where: Annotated[
        list[str] | None,
        Option(metavar="CONDITION", help="Constrain parameters, as in 'T > R > P'. Repeatable."),
    ] = None
    near: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="What holds near this end of a parameter's range."),
    ] = None
    discount: Annotated[
        str | None,
        Option(
            metavar="D",
            help="One discount (1 for total reward), one per agent (a,b), a new symbol, or 'none'.",
        ),
    ] = None
    horizon: Annotated[int | None, Option(metavar="N", help="Cut the game off after N steps.")] = (
        None
    )
    memory: Annotated[
        int | None, Option(metavar="K", help="Let states record the last K joint actions.")
    ] = None
    errors: Annotated[
        str | None,
        Option(metavar="E", help="The chance of playing another action: a number or a symbol."),
    ] = None
    initial: Annotated[str | None, Option(metavar="STATE", help="Where play starts.")] = None
    normalize: Annotated[
        bool, Option("--normalize", help="Rescale probability rows to sum to 1.")
    ] = False
    shortfall: Annotated[
        bool, Option("--shortfall", help="Read what a discounted table's row lacks as ending.")
    ] = False
    matrix: Annotated[
        str | None,
        Option(metavar="KIND", help="What a bare matrix is: payoff, pairs, transition or counts."),
    ] = None
    header: Annotated[
        bool | None,
        Option("--header/--no-header", help="Whether a bare matrix's first row names its columns."),
    ] = None
    labels: Annotated[
        bool | None,
        Option("--labels/--no-labels", help="Whether a bare matrix's first column names its rows."),
    ] = None
    transpose: Annotated[
        bool | None,
        Option("--transpose/--no-transpose", help="Whether to read a bare matrix by columns."),
    ] = None

    def limit(self) -> dict[str, str]:
        """The parameter of --near, if there is one, with the value that it approaches."""
        pairs = [text.partition("=") for text in self.near or []]
        if len(pairs) > 1 or not all(name.strip() and value for name, _, value in pairs):
            raise InputError("write --near NAME=VALUE, for one parameter")
        return {name.strip(): value for name, _, value in pairs}

    def load(self, source: str, *, chain: bool = False) -> "mg.MarkovGame":
        """With `chain`, a bare matrix holds transitions unless --matrix says otherwise."""
        from markovgames.catalog.loading import load, load_chain

        pairs = [text.partition("=") for text in self.settings or []]
        values = {name.strip(): value for name, _, value in pairs}
        if len(values) < len(pairs) or not all(mark for _, mark, _ in pairs):
            raise InputError("write --set NAME=VALUE, once for each parameter")
        limit = self.limit()
        discount: Any = self.discount
        if discount and "," in discount:
            discount = discount.split(",")
        game = (load_chain if chain else load)(
            source,
            values=values,
            discount=discount,
            constraints=self.where,
            memory=self.memory,
            errors=self.errors,
            normalize=self.normalize,
            shortfall=self.shortfall,
            matrix=self.matrix,
            header=self.header,
            labels=self.labels,
            transpose=self.transpose,
        )
        with located(source):
            if self.initial is not None:
                game = game.with_initial(self.initial)
            if self.horizon is not None:
                game = game.with_horizon(self.horizon)
            names = [parameter.name for parameter in game.parameters]
            for name, value in limit.items():
                if name == "discount" and self.discount not in (None, *names):
                    raise InputError("--discount has no effect with --near discount=1")
                game = game.near(**{name: value})
        return game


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
