"""The `markovgames` command. Exit status: 0 done, 1 a checked claim is false, 2 bad input."""

import signal
import sys
from typing import Annotated

import typer

import markovgames as mg
from markovgames.cli import analysing, converting, learning, verifying
from markovgames.cli.options import grouped, tell
from markovgames.cli.progress import Display
from markovgames.execution.progress import listening
from markovgames.model.errors import MarkovGamesError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # plain help loads at once
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    converting.examples,
    analysing.report,
    analysing.stationary,
    analysing.table,
    analysing.equilibria,
    analysing.regions,
    analysing.solve,
    verifying.verify,
    verifying.theorem3,
    verifying.check,
    learning.learn,
    converting.convert,
    converting.schema,
):
    app.command()(grouped(command))


@app.callback(invoke_without_command=True)
def overview(
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Exact analysis and verification of finite Markov games.

    Start with: markovgames report vrancx-game
    """
    if version:
        print(f"markovgames {mg.__version__}")
        raise typer.Exit


def main(arguments: list[str] | None = None) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it cleans up as Ctrl-C does
    display = Display()
    try:
        with listening(display):
            app(arguments, prog_name="markovgames")
    except (MarkovGamesError, ConnectionError) as error:
        display.close()
        tell(f"Error: {error}")
        sys.exit(2)
    except MemoryError:
        tell("Error: the job needs more memory than this machine has")
        sys.exit(2)
    finally:
        display.close()
