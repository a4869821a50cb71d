"""The commands whose exit status says whether a claim is true."""

from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import markovgames as mg
from markovgames.cli.options import GameName, Output, Reading, Seed, Spreading, tell

Size = Annotated[int | None, Option(metavar="N")]


def verify(
    games: Annotated[list[str], Argument(metavar="GAME...", help="Files or bundled games.")],
    reading: Reading,
    output: Output,
    spreading: Spreading,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Also write JUnit XML.")] = None,
) -> None:
    """Check ergodicity, Theorem 3 and each file's [expect] claims. Exits with 1 if one is false."""
    from markovgames.render.output import chunks

    output.prepare(games, junit)
    models = {name: reading.load(name) for name in games}
    with spreading.executor() as executor:
        result = mg.verify(models, executor=executor)
    if junit is not None:
        output.write(junit, chunks(result, "junit"))
    output.show(result)
    raise Exit(0 if result.passed else 1)


@dataclass(frozen=True)
class Sizes:
    min_states: Size = None
    max_states: Size = None
    min_agents: Size = None
    max_agents: Size = None
    min_actions: Size = None
    max_actions: Size = None
    max_policies: Size = None
    kind: Annotated[str | None, Option(metavar="K", help="general-sum, team or zero-sum.")] = None
    discount: Annotated[str | None, Option(metavar="D", help="Draw discounted games.")] = None


def theorem3(
    sizes: Sizes,
    output: Output,
    spreading: Spreading,
    games: Annotated[int, Option(metavar="N", help="How many to try.")] = 1000,
    seed: Seed = 0,
    assume: Annotated[
        str, Option(metavar="A", help="ergodic, irreducible, unichain or none.")
    ] = "ergodic",
    save: Annotated[
        Path | None, Option(metavar="FILE", help="For a counterexample; else a new file here.")
    ] = None,
    checkpoint: Annotated[
        Path | None, Option(metavar="FILE", help="Record progress here, and resume from it.")
    ] = None,
) -> None:
    """Compare the agent and automata views on random games. Exits with 1 on a counterexample.

    By default games have 2 to 4 states, 1 to 3 agents and actions, and at most 5,000 policies.
    """
    output.prepare([], save, checkpoint)
    given = {key: value for key, value in asdict(sizes).items() if value is not None}
    with spreading.executor() as executor:
        result = mg.theorem3(
            games, seed, assume=assume, executor=executor, checkpoint=checkpoint, **given
        )
    output.show(result)
    if result.counterexample is not None:
        if not output.check:
            names = (Path(f"counterexample{f'-{n}' * (n > 1)}.toml") for n in count(1))
            save = save or next(path for path in names if not path.exists())
            mg.save(
                result.counterexample, save, "json" if save.suffix.lower() == ".json" else "toml"
            )
            tell(f"The counterexample is saved as {save}")
        raise Exit(1)


def check(
    game: GameName,
    certificate: Annotated[Path, Argument(help="What --certificate wrote.")],
    reading: Reading,
    output: Output,
) -> None:
    """Re-check a certificate without any solver. Exits with 1 if it is false."""
    output.prepare([game, certificate])
    result = mg.check(reading.load(game), certificate)
    output.show(result)
    raise Exit(0 if result.passed else 1)
