"""Files as bytes and text: read within a limit, and replaced whole or not at all."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias
from uuid import uuid4

from markovgames.model import limits
from markovgames.model.errors import InputError

Location: TypeAlias = "str | os.PathLike[str]"


def read_bytes(path: Location) -> bytes:
    try:
        with Path(path).open("rb") as file:
            limits.require_within(os.fstat(file.fileno()).st_size, limits.FILE_BYTES, "bytes")
            data = file.read(limits.FILE_BYTES + 1)  # a pipe states no size
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None
    limits.require_within(len(data), limits.FILE_BYTES, "bytes or more")
    return data


def read_text(path: Location) -> str:
    try:
        return read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"not UTF-8 text (byte {error.start}); save it as UTF-8") from None


def write_file(path: Location, chunks: Iterable[bytes]) -> None:
    """Write beside the target and rename, so that an error or interrupt leaves the old file."""
    target = Path(path)
    try:
        if target.exists() and not target.is_file():  # a device or a pipe
            with target.open("wb") as stream:
                stream.writelines(chunks)
            return
        target = target.resolve()
        draft = target.with_name(f".{uuid4().hex}.part")
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                file.writelines(chunks)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None


def holds(path: Location, chunks: Iterable[bytes]) -> bool:
    """Whether the file is there and has exactly this content."""
    try:
        with Path(path).open("rb") as file:
            return all(file.read(len(chunk)) == chunk for chunk in chunks) and not file.read(1)
    except OSError:
        return False
