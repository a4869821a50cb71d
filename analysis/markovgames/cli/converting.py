"""The commands that write game files."""

import json
from dataclasses import replace
from typing import Annotated

from typer import Argument, Option

import markovgames as mg
from markovgames.cli.given import Given
from markovgames.cli.options import GameName, Loading, tell
from markovgames.cli.output import STYLE_OPTIONS, Output
from markovgames.errors import InputError, located


def write_game(game: "mg.MarkovGame", given: Given, output: Output, **forms: bool) -> None:
    """As a game file where the format is one, and otherwise as a table or picture of the model."""
    from markovgames.formats.dispatch import WRITTEN, written_game

    if output.form() not in WRITTEN:
        output.show(game)
        return
    given.refuse(STYLE_OPTIONS, f"on a game file ({output.chosen_format()}), which is exact")
    content, lost = written_game(game, output.form(), **forms)
    output.send([content])
    for note in game.notes:
        tell(note)
    if lost:
        tell(f"The {output.form()} format does not hold: {'; '.join(lost)}.")


def examples(
    given: Given,
    output: Output,
    name: Annotated[str | None, Argument(metavar="[NAME]", help="A bundled game.")] = None,
) -> None:
    """List the bundled games, or print one as a file to start from."""
    from markovgames.catalog.loading import example_file

    if name is None:
        given.refuse("--decimals", "on the list of examples, which has no numbers")
        output.prepare()
        output.show(mg.examples())
    elif output.form() in ("text", "toml"):
        given.refuse(STYLE_OPTIONS, f"on a game file ({output.chosen_format()}), which is exact")
        output.prepare()
        output.send([example_file(name)])
    else:
        output.prepare()
        write_game(mg.load(name), given, output)


def convert(
    game: GameName,
    given: Given,
    loading: Loading,
    output: Output,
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
    given.exclude("--to-state", "--outcomes --view", "they are for different formats")
    if output.format is None and output.form() == "text":
        if output.output is not None:
            raise InputError(f"the suffix of {output.output} names no format; add --format")
        output = replace(output, format="toml")
    output.require_effect(to_state=to_state, outcomes=outcomes)
    if output.form() != "nfg":
        given.refuse("--view", f"with {output.chosen_format()}; it is for nfg")
    output.prepare([game])
    model = loading.load(game)
    with located(game):
        if output.form() == "nfg" and (view is not None or len(model.states) > 1):
            view = "agent" if view is None else view
            output.show(mg.limiting_game(model, view), outcomes=outcomes)
            tell(
                "The nfg format does not hold: states and transitions. It has the limiting game in "
                f"the {view} view, whose mixed equilibria are not stationary equilibria."
            )
            if model.criterion.is_markov_perfect and model.start and len(model.states) > 1:
                tell(
                    "Its payoffs are from the start, so it may have pure equilibria that are not "
                    "Markov-perfect."
                )
        else:
            write_game(model, given, output, to_state=to_state, outcomes=outcomes)


def schema(given: Given, output: Output) -> None:
    """The JSON Schema of the game file, for editors."""
    from markovgames.formats.schema import json_schema

    given.refuse(STYLE_OPTIONS, "on `schema`, which prints a JSON Schema")
    if output.format is not None and output.form() != "json":
        raise InputError(f"a JSON Schema has no format but json, so not --format {output.format}")
    output.prepare()
    output.send([json.dumps(json_schema(), indent=2).encode() + b"\n"])
