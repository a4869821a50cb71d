"""The commands that write game files."""

import json
from dataclasses import replace
from typing import Annotated

from typer import Argument, Option

import markovgames as mg
from markovgames.cli.options import GameName, Output, Reading, tell
from markovgames.model.errors import InputError, located


def write_game(game: "mg.MarkovGame", output: Output, **forms: bool) -> None:
    """As a game file where the format is one, and otherwise as a table or picture of the model."""
    from markovgames.formats.dispatch import WRITTEN, written_game

    if output.form() not in WRITTEN:
        output.show(game)
        return
    content, lost = written_game(game, output.form(), **forms)
    output.write(output.output, [content])
    for note in game.notes:
        tell(note)
    if lost:
        tell(f"The {output.form()} format does not hold: {'; '.join(lost)}.")


def examples(
    output: Output,
    name: Annotated[str | None, Argument(metavar="[NAME]", help="A bundled game.")] = None,
) -> None:
    """List the bundled games, or print one as a file to start from."""
    from markovgames.catalog.loading import example_file

    output.prepare()
    if name is None:
        output.show(mg.examples())
        return
    text = example_file(name)
    if output.form() in ("text", "toml"):
        output.write(output.output, [text])
    else:
        write_game(mg.load(name), output)


def convert(
    game: GameName,
    reading: Reading,
    output: Output,
    matrix: Annotated[
        str, Option(metavar="KIND", help="What a bare matrix is: payoff or transition.")
    ] = "payoff",
    to_state: Annotated[
        bool, Option("--to-state", help="In csv or xlsx, one to_state column for all phi_ ones.")
    ] = False,
    outcomes: Annotated[bool, Option("--outcomes", help="In nfg, the outcome form.")] = False,
    view: Annotated[
        str | None, Option(metavar="V", help="In nfg, the view of the limiting game to write.")
    ] = None,
) -> None:
    """Write a game as toml, json, nfg, csv, tsv or xlsx.

    Values stay exact. Whatever the target cannot hold is named, or refused. Other formats show
    the model as a table or a picture.
    """
    output.prepare([game])
    if output.format is None and output.form() == "text":
        if output.output is not None:
            raise InputError(f"the suffix of {output.output} names no format; add --format")
        output = replace(output, format="toml")
    model = reading.load(game, matrix)
    with located(game):
        if output.form() == "nfg" and (view or len(model.states) > 1):
            output.show(mg.limiting_game(model, view or "agent"))
            tell(
                "The nfg format does not hold: states and transitions. It has the limiting game in "
                f"the {view or 'agent'} view, whose mixed equilibria are not stationary equilibria."
            )
        else:
            write_game(model, output, to_state=to_state, outcomes=outcomes)


def schema(output: Output) -> None:
    """The JSON Schema of the game file, for editors."""
    from markovgames.formats.schema import json_schema

    output.prepare()
    if output.format not in (None, "json"):
        raise InputError("a JSON Schema has no format but json")
    output.write(output.output, [json.dumps(json_schema(), indent=2).encode() + b"\n"])
