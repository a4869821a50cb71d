"""The structure of a game file. The reader checks against it, and the JSON Schema comes from it."""

from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from markovgames.errors import InputError, quoted, unknown

FORMAT_VERSION = 1
Name = str | int
Value = int | float | str


class Range(Struct, forbid_unknown_fields=True):
    """The open interval that a parameter ranges over. Either end may be absent."""

    min: Value | None = None
    max: Value | None = None


class Line(Struct, forbid_unknown_fields=True):
    """What some joint actions do. The first line that matches applies."""

    play: Annotated[list[Name] | None, Meta(description='One action per agent; "*" is any.')] = None
    reward: Annotated[
        list[Value] | dict[str, list[Value] | Value] | Value | None,
        Meta(
            description="One number per agent, or a table of those by next state. Zero if absent."
        ),
    ] = None
    to: Annotated[
        Name | dict[str, Value] | None, Meta(description="The next state, or their probabilities.")
    ] = None
    end: Annotated[Value | None, Meta(description="The chance that a discounted game ends.")] = None


class State(Struct, forbid_unknown_fields=True):
    """A state. `actions` has one list per agent, and is absent where nobody chooses."""

    name: Name
    outcomes: list[Line]
    actions: list[list[Name]] | None = None


class Claim(Struct, forbid_unknown_fields=True):
    """Claims about one pure or mixed policy: exact, or to `decimals` places."""

    policy: dict[str, list[Name | dict[str, Value]]] | str
    payoffs: list[Value] | None = None
    distribution: dict[str, Value] | None = None
    values: dict[str, list[Value]] | None = None
    equilibrium: bool | None = None
    tolerance: Value | None = None
    condition: str | None = None
    view: str = "agent"
    decimals: Annotated[int, Meta(ge=0, le=10_000)] | None = None


class Expect(Struct, forbid_unknown_fields=True):
    """Claims for `markovgames verify`. `decimals` applies wherever a claim gives none."""

    ergodic: bool | None = None
    irreducible: bool | None = None
    aperiodic: bool | None = None
    equilibria: int | dict[str, int] | None = None
    mixed_equilibria: int | None = None
    value: Value | dict[str, Value] | None = None
    decimals: Annotated[int, Meta(ge=0, le=10_000)] | None = None
    policies: list[Claim] = []


class GameFile(Struct, forbid_unknown_fields=True):
    """A finite Markov game. Without a discount, payoffs are long-run average rewards."""

    agents: list[Name]
    states: list[State]
    title: Name = ""
    discount: Value | list[Value] | None = None
    initial: Name | dict[str, Value] | None = None
    parameters: dict[str, Range] = {}
    constraints: Annotated[
        list[str] | str, Meta(description='Inequalities between parameters, as in "T > R > P".')
    ] = []
    expect: Expect | None = None
    version: int = FORMAT_VERSION
    schema: str | None = msgspec.field(default=None, name="$schema")


Part = TypeVar("Part", bound=Struct)


def known_keys(table: object, kind: type[Struct]) -> dict[str, Any]:
    """A table with its keys in lower case, all of them known to `kind`."""
    if not isinstance(table, dict):
        raise InputError(f"expected a table of keys and values, found {quoted(table)}")
    fields = kind.__struct_encode_fields__
    folded = {key.strip().lower(): value for key, value in table.items()}
    for key in folded:
        if key not in fields:
            raise unknown("key", key, fields)
    if len(folded) < len(table):
        raise InputError(f"a key is used twice among {quoted(list(table))}")
    return folded


def checked(table: object, kind: type[Part], **parts: object) -> Part:
    """A table as a `kind`. `parts` stand in for nested tables that the caller checks itself."""
    try:
        return msgspec.convert(known_keys(table, kind) | parts, kind)
    except msgspec.ValidationError as error:
        message = str(error).replace("$.", "").replace("Object missing required field", "needs")
        raise InputError(message[0].lower() + message[1:]) from None


def json_schema() -> dict[str, Any]:
    """The JSON Schema of a game file, for editors."""
    draft = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return draft | msgspec.json.schema(GameFile)
