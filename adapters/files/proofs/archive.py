"""The backup archive: gzipped JSON Lines. docs/events.md gives the format."""

import gzip
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from io import BufferedWriter
from os import PathLike
from typing import IO, Annotated

import orjson
from pydantic import Field, TypeAdapter, ValidationError

from verdict_ledger.domain import limits
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.remedies import Job, Message

FORMAT, VERSION = "verdict-ledger-backup", 1
# Stream, version in the stream, event name and stored bytes.
Stored = tuple[str, int, str, bytes]

_Name = Annotated[str, Field(pattern=r"^[^\x00\n]+$")]
_LINE = TypeAdapter(tuple[_Name, Annotated[int, Field(gt=0, lt=2**62)], _Name, bytes])
# Writing the stored bytes as a JSON string at most doubles them.
_LONGEST = 2 * limits.EVENT_BYTES + 10_000


@dataclass(frozen=True, slots=True)
class Archive:
    ledger: str
    events: int
    # The Merkle root, in hexadecimal.
    root: str


def write_archive(file: IO[bytes], head: Archive, events: Iterable[Stored]) -> None:
    with gzip.GzipFile("", "wb", 3, file, mtime=0) as packed, BufferedWriter(packed, 2**20) as out:
        out.write(orjson.dumps({"format": FORMAT, "version": VERSION} | asdict(head)) + b"\n")
        for stream, version, topic, state in events:
            out.write(orjson.dumps([stream, version, topic, state.decode()]) + b"\n")


@contextmanager
def read_archive(path: str | PathLike[str]) -> Iterator[tuple[Archive, Iterator[Stored]]]:
    try:
        with gzip.open(path) as file:
            yield _head(file.readline(10_000), path), _events(file, path)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise damaged(path, str(error)) from None
    except OSError as error:
        raise InvalidInput(f"Cannot read {path}: {error.strerror}.") from None


def damaged(path: object, how: str) -> InvalidInput:
    return InvalidInput(
        Message(
            f"{path} is damaged, or is not from ",
            Job("backup"),
            ": ",
            how,
            ". Nothing was restored.",
        )
    )


def _head(line: bytes, path: object) -> Archive:
    try:
        said = orjson.loads(line)
        if (said["format"], said["version"]) == (FORMAT, VERSION):
            return TypeAdapter(Archive).validate_python(said)
        if said["format"] == FORMAT:
            raise InvalidInput(f"{path} is from a later release. Upgrade verdict-ledger.")
    except (ValueError, LookupError, TypeError):
        pass
    raise damaged(path, "its first line is no header")


def _events(file: gzip.GzipFile, path: object) -> Iterator[Stored]:
    for position, line in enumerate(iter(lambda: file.readline(_LONGEST), b""), 1):
        try:
            yield _LINE.validate_json(line)
        except ValidationError:
            raise damaged(path, f"the event at position {position} is malformed") from None
