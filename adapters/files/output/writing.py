"""Writing a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import orjson

from verdict_ledger.domain.errors import InvalidInput

# A path, or a binary file that is already open.
Output = str | PathLike[str] | IO[bytes]


@contextmanager
def writing(output: Output) -> Iterator[IO[bytes]]:
    named = isinstance(output, str | PathLike)
    try:
        if not isinstance(output, str | PathLike):
            yield output
            output.flush()
        # A pipe or a device, such as /dev/stdout, cannot be replaced.
        elif (path := Path(output)).exists() and not path.is_file():
            with path.open("wb") as file:
                yield file
        else:
            # The temporary file has no name, so a job that is killed leaves no text behind.
            with TemporaryFile(dir=path.resolve().parent) as file:
                yield file
                _replace(path.resolve(), file)
    except OSError as error:
        # Whoever reads standard output may stop early, as `head` does.
        if isinstance(error, BrokenPipeError) and not named:
            raise
        name = output if named else "the file"
        raise InvalidInput(f"Cannot write {name}: {error.strerror}.", "output") from None


def _replace(path: Path, complete: IO[bytes]) -> None:
    draft = path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}.part")
    try:
        with draft.open("xb") as file:
            if path.exists():
                draft.chmod(path.stat().st_mode)
            complete.seek(0)
            shutil.copyfileobj(complete, file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_object(file: IO[bytes], members: Iterable[tuple[str, Any]]) -> int:
    """One JSON object, a member at a time. Returns how many there were."""
    count = 0
    file.write(b"{")
    for count, (key, value) in enumerate(members, 1):
        member = orjson.dumps({key: value}, option=orjson.OPT_INDENT_2)[1:-2]
        file.write(b"," * (count > 1) + member)
    file.write(b"\n}\n")
    return count


def write_values(file: IO[bytes], values: Iterable[object], *, as_array: bool) -> int:
    """Write one JSON value a line, as JSON Lines or in one array. Returns how many there were."""
    count = 0
    file.write(b"[\n" * as_array)
    for count, value in enumerate(values, 1):
        file.write(b"," * (as_array and count > 1) + to_json(value, orjson.OPT_APPEND_NEWLINE))
    file.write(b"]\n" * as_array)
    return count


def to_json(
    value: object, option: int = orjson.OPT_INDENT_2, wording: Callable[[str], str] = str
) -> bytes:
    """Encode as JSON. `wording` words each message's remedies for the terminal or for the web."""

    def plain(other: Any) -> object:
        return str(wording(other)) if isinstance(other, str) else _plain(other)

    return orjson.dumps(value, plain, option | orjson.OPT_UTC_Z | orjson.OPT_PASSTHROUGH_SUBCLASS)


def _plain(value: Any) -> object:
    kind = next((kind for kind in (dict, list, int) if isinstance(value, kind)), None)
    return kind(value) if kind else value.model_dump()
