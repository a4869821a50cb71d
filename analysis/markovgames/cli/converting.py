"""The commands that write game files."""

from typing import Annotated

from typer import Argument

import markovgames as mg
from markovgames.cli.options import Output, tell


def write_game(game: "mg.MarkovGame", output: Output, to_state: bool = False) -> None:
    """As a game file where the format is one, and otherwise as a table or picture of the model."""
    from markovgames.formats.dispatch import WRITTEN, written_game

    if output.form() not in WRITTEN:
        output.show(game)
        return
    content, lost = written_game(game, output.form(), to_state)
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
