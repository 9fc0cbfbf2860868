"""The backup archive: gzipped JSON Lines. docs/reference/events.md gives the format."""

import gzip
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from io import BufferedWriter
from os import PathLike
from typing import IO, Annotated, Any

import orjson
from pydantic import Field, TypeAdapter, ValidationError

from verdict_ledger.domain import limits
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.remedies import Job, Message

FORMAT, VERSIONS = "verdict-ledger-backup", (1, 2)
# One line of a backup: the stream, the version in it, the event's name, its hashed bytes and texts.
ArchivedEvent = tuple[str, int, str, bytes, bytes | None]

_Name = Annotated[str, Field(pattern=r"^[^\x00\n]+$")]
_Version = Annotated[int, Field(gt=0, lt=2**62)]
_LINE: TypeAdapter[tuple[Any, ...]] = TypeAdapter(
    tuple[_Name, _Version, _Name, bytes] | tuple[_Name, _Version, _Name, bytes, bytes]
)
# Commitments at most double an event's bytes, and so does writing them as a JSON string.
_LONGEST_LINE = 4 * limits.EVENT_BYTES + 10_000


@dataclass(frozen=True, slots=True)
class Archive:
    """What a backup holds.

    `ledger` names the ledger that was backed up. `events` is a count, and `root` is the Merkle root
    of those events, in hexadecimal. `text_withheld` is true for a copy that was made without text.
    """

    ledger: str
    events: int
    root: str
    text_withheld: bool = False


def write_archive(
    file: IO[bytes], header: Archive, events: Iterable[ArchivedEvent], version: int
) -> None:
    fields = {name: value for name, value in asdict(header).items() if value is not False}
    with gzip.GzipFile("", "wb", 3, file, mtime=0) as packed, BufferedWriter(packed, 2**20) as out:
        out.write(orjson.dumps({"format": FORMAT, "version": version} | fields) + b"\n")
        for *identity, state, texts in events:
            optional_texts = [] if texts is None else [texts.decode(errors="replace")]
            out.write(orjson.dumps([*identity, state.decode(), *optional_texts]) + b"\n")


@contextmanager
def read_archive(path: str | PathLike[str]) -> Iterator[tuple[Archive, Iterator[ArchivedEvent]]]:
    try:
        with gzip.open(path) as file:
            yield _read_header(file.readline(10_000), path), _read_events(file, path)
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


def _read_header(line: bytes, path: object) -> Archive:
    try:
        header = orjson.loads(line)
        if header["format"] == FORMAT and header["version"] in VERSIONS:
            return TypeAdapter(Archive).validate_python(header)
        if header["format"] == FORMAT:
            raise InvalidInput(f"{path} is from a later release. Upgrade verdict-ledger.")
    except (ValueError, LookupError, TypeError):
        pass
    raise damaged(path, "its first line is no header")


def _read_events(file: gzip.GzipFile, path: object) -> Iterator[ArchivedEvent]:
    for position, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), b""), 1):
        try:
            stream, version, topic, state, *optional_texts = _LINE.validate_json(line)
            yield stream, version, topic, state, optional_texts[0] if optional_texts else None
        except ValidationError:
            raise damaged(path, f"the event at position {position} is malformed") from None
