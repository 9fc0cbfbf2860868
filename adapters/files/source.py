"""A file's bytes, unpacked if it is gzipped, as text or as a JSON document."""

import gzip
import io
import json
import re
import sys
import threading
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from os import PathLike, fspath
from pathlib import Path
from typing import IO, Any

import chardet

from verdict_ledger.adapters.files.scratch.copies import Copies
from verdict_ledger.domain import limits
from verdict_ledger.domain.errors import InvalidInput, quoted
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.domain.text import is_email

if sys.version_info >= (3, 14):
    import zipfile
else:
    # The same module, but able to read zstd.
    from backports.zstd import zipfile

# Guessing among more code pages misreads short files, so the rest must be named.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_PART = 2**24
_GZIP = b"\x1f\x8b"
# The marks of gzip, bzip2, xz, zstd, 7z, RAR and tar.
_PACKED = re.compile(
    rb"\x1f\x8b|BZh\d1AY&SY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|.{257}ustar(\0|  \0)",
    re.DOTALL,
)


class OpenFile:
    """An open file, such as an upload, that can be given in place of a path.

    It has its own name.
    """

    def __init__(self, name: str, file: IO[bytes]) -> None:
        self.name, self._file, self._lock = name, file, threading.Lock()
        self.size = file.seek(0, io.SEEK_END)

    def __fspath__(self) -> str:
        return self.name

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with self._lock:
            self._file.seek(0)
            yield self._file

    def close(self) -> None:
        self._file.close()


class Source:
    """One file to import. Its bytes are copied once, and decoded only when they are asked for."""

    def __init__(
        self,
        path: str | PathLike[str],
        encoding: str | None = None,
        limit: int = limits.FILE_BYTES,
        *,
        unpacked: int = 0,
        copies: Copies | None = None,
    ) -> None:
        """`unpacked` is how many bytes other files have taken of the limit on unpacking."""
        self._set_name(Path(path))
        self.stated_encoding, self.limit, self.unpacked = encoding, limit, unpacked
        self.notes: dict[str, str] = {}
        # The options that this file used, among those that only some files of a format need.
        self.used_options: set[str] = set()
        self.copies = copies or Copies()
        try:
            size = path.size if isinstance(path, OpenFile) else self.path.stat().st_size
            with path.open() if isinstance(path, OpenFile) else self.path.open("rb") as file:
                # A pipe has no size.
                self._copy = self.copies.add(file, 0 if size > limit else size or limit + 1)
        except OSError as error:
            raise InvalidInput(f"Cannot read {fspath(path)}: {error.strerror}.") from None
        if max(size, self._copy.size) > limit:
            raise self.fault(f"it is larger than the limit of {limit // 2**20} MiB. Split it")
        if self._starts_with(_GZIP):
            self._gunzip()
        if _PACKED.match(self.first_bytes):
            raise self.fault("it is packed otherwise than once, by gzip or ZIP. Unpack it first")

    def _set_name(self, path: Path) -> None:
        self.path = path
        # The log names the file but not its folder, which may say who and where its owner is.
        name = path.name.encode(errors="replace").decode()
        self.name = f"[address]{path.suffix}" if is_email(name) else name

    def _gunzip(self) -> None:
        try:
            with gzip.GzipFile(fileobj=self.open()) as stream:
                # Seeking holds nothing, so a file that is too large is refused in little memory.
                self.count_unpacked(size := stream.seek(self.limit - self.unpacked + 1))
                stream.seek(0)
                self._copy = self.copies.add(stream, size)
        except (OSError, EOFError, zlib.error) as error:
            raise self.fault(f"it is a damaged or unfinished archive ({error})") from None
        # Drop the ending, so that raters and ids made from the name match the unpacked file's.
        if self.path.suffix.lower() in (".gz", ".gzip"):
            self._set_name(self.path.with_suffix(""))

    def count_unpacked(self, size: int) -> None:
        if self.unpacked + size > self.limit:
            others = " with the other packed files" if self.unpacked else ""
            raise self.fault(
                f"unpacked{others}, it is over the limit of {self.limit // 2**20} MiB. Split it"
            )
        self.unpacked += size

    def open(self) -> IO[bytes]:
        return self._copy.open()

    @property
    def first_bytes(self) -> bytes:
        return self._copy.read(0, 512)

    def _starts_with(self, mark: bytes) -> bool:
        return self._copy.read(0, len(mark)) == mark

    def _parts(self, size: int = 2**20) -> Iterator[bytes]:
        return (self._copy.read(at, size) for at in range(0, self._copy.size, size))

    def holds(self, byte: bytes) -> bool:
        return any(byte in part for part in self._parts())

    @property
    def is_blank(self) -> bool:
        return all(part.isspace() for part in self._parts())

    def release(self) -> None:
        """Free the parsed document now.

        Reference cycles would keep it until a garbage collection.
        """
        vars(self).pop("document", None)

    def fault(self, problem: str) -> InvalidInput:
        """An error that refuses the whole file, and names it."""
        stop = "" if problem.endswith((".", "?")) else "."
        return InvalidInput(f"{self.name}: " + problem + stop)

    @cached_property
    def encoding(self) -> str:
        if self.stated_encoding:
            return self.stated_encoding
        # chardet copies its input several times, so give it only the first part that is not ASCII.
        not_ascii = (part for part in self._parts(_PART) if not part.isascii())
        part = next(not_ascii, None) or self._copy.read(0, _PART)
        # chardet tries each plus sign as the start of UTF-7, which takes quadratic time.
        data = part.replace(b"+", b",")
        guess = chardet.detect(data, max_bytes=len(data) or 1, include_encodings=_ENCODINGS)
        found = guess["encoding"]
        if found is None:
            raise self.fault(
                "it is no kind of file that can be imported, or is text with NUL characters. "
                "Export it as CSV or RIS, in UTF-8"
            )
        return found

    @property
    def is_archive(self) -> bool:
        return self._starts_with(b"PK\x03\x04")

    def archive(self) -> zipfile.ZipFile:
        try:
            archive = zipfile.ZipFile(self.open())
        except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
            raise self.fault(f"it is a damaged or unfinished archive ({error})") from None
        if sum(member.file_size for member in archive.infolist()) > limits.UNPACKED_BYTES:
            raise self.fault(
                f"unpacked, it is over the limit of {limits.UNPACKED_BYTES // 2**30} GiB"
            )
        return archive

    @cached_property
    def _first_lines(self) -> list[str]:
        """The first two lines that are not empty."""
        stream = io.TextIOWrapper(
            io.BytesIO(self._copy.read(0, 2**22)), self.checked_encoding, "replace"
        )
        return list(islice(filter(None, (line.strip("\ufeff \t\n") for line in stream)), 2))

    @cached_property
    def opening(self) -> str:
        """The start of the text, from its first character that is not a space."""
        start = self._copy.read(0, 2**13).decode(self.checked_encoding, "replace")
        return start.lstrip("\ufeff \t\r\n")

    @property
    def is_json(self) -> bool:
        if self.is_archive:
            return False
        first = "".join(self._first_lines)
        return self.path.suffix.lower() == ".json" or bool(re.match(r"\{|\[\s*\{", first))

    @property
    def is_json_lines(self) -> bool:
        return self.path.suffix.lower() in (".jsonl", ".ndjson") or (
            self.is_json and [line[0] + line[-1] for line in self._first_lines] == ["{}", "{}"]
        )

    @property
    def is_json_document(self) -> bool:
        return self.is_json and not self.is_json_lines

    @cached_property
    def checked_encoding(self) -> str:
        """The encoding, once all of the file is known to be in it."""
        try:
            stream = io.TextIOWrapper(self.open(), self.encoding, newline="\n")
            while stream.read(2**20):
                pass
        except (UnicodeError, LookupError):
            # Decode it all at once, to raise an error that gives the place in the whole file.
            self.text()
        return self.encoding

    def text(self) -> str:
        try:
            return self._copy.read(0, self._copy.size).decode(self.encoding).removeprefix("\ufeff")
        except (UnicodeError, LookupError) as error:
            raise self.fault(
                f"it cannot be read as {self.encoding} ({error})."
                + remedy("Save it as UTF-8, or name its encoding with ", Option("encoding"), ".")
            ) from None

    def lines(self) -> Iterator[str]:
        """The text, a line at a time.

        It is streamed, since StringIO would use four bytes a character.
        """
        stream = io.TextIOWrapper(self.open(), self.checked_encoding, newline="")
        while line := stream.readline(limits.LINE_CHARACTERS + 1):
            if len(line) > limits.LINE_CHARACTERS:
                raise self.fault(
                    f"a line is over the limit of {limits.LINE_CHARACTERS:,} characters"
                )
            yield line

    @cached_property
    def document(self) -> Any:
        return self.parse_json(self.text())

    def parse_json(self, text: str, first_line: int = 1) -> Any:
        # Unlike orjson this accepts NaN, so that it can be refused by the name of its field.
        try:
            return json.loads(text, object_pairs_hook=self._without_repeats)
        except json.JSONDecodeError as error:
            line = error.lineno + first_line - 1
            cause = re.sub(" at$", " here", error.msg)
            raise self.fault(
                f"line {line}, column {error.colno} is not valid JSON: {cause}"
            ) from None
        except RecursionError:
            raise self.fault(f"it is nested deeper than the limit of {limits.NESTING}") from None
        except ValueError:
            raise self.fault("it holds a number that is too long") from None

    def _without_repeats(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found = dict(pairs)
        if len(found) < len(pairs):
            [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
            raise self.fault(f"the key {quoted(key)} appears twice in one object. Keep one")
        return found
