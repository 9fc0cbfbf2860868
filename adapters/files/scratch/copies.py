"""Copies of imported files, so that a pipe or a changing file reads the same each time."""

import io
import weakref
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from verdict_ledger.adapters.files.scratch.space import no_room

IN_MEMORY = 2**22
_BLOCK = 2**18


class Copies:
    """All the copies share one temporary file, since a process may open only so many files."""

    def __init__(self) -> None:
        self.file = SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115 - it lasts as long as any copy.
        weakref.finalize(self, self.file.close)

    def add(self, stream: IO[bytes] | io.BufferedIOBase, most: int) -> "Copy":
        start, size = self.file.seek(0, io.SEEK_END), 0
        while block := stream.read(min(_BLOCK, most - size)):
            try:
                # The stream may itself be one of these copies.
                self.file.seek(start + size)
                size += self.file.write(block)
                self.file.flush()
            except OSError as error:
                raise no_room(error.strerror) from error
        return Copy(self, start, size)


class Copy:
    """One file's bytes within `Copies`."""

    def __init__(self, copies: Copies, start: int, size: int) -> None:
        self._copies, self._start, self.size = copies, start, size

    def read(self, at: int, size: int) -> bytes:
        self._copies.file.seek(self._start + at)
        return self._copies.file.read(max(min(size, self.size - at), 0))

    def open(self) -> io.BufferedReader:
        """A new reader, with a position of its own."""
        return io.BufferedReader(_Reader(self), 2**16)


class _Reader(io.RawIOBase):
    def __init__(self, copy: Copy) -> None:
        self._copy, self._at = copy, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_SET and offset < 0:
            raise ValueError(f"negative seek value {offset}")
        self._at = max(offset + (0, self._at, self._copy.size)[whence], 0)
        return self._at

    def readinto(self, buffer: Any) -> int:
        block = self._copy.read(self._at, len(buffer)) if self._at < self._copy.size else b""
        buffer[: len(block)] = block
        self._at += len(block)
        return len(block)
