"""A private SQLite database for one import. It moves from memory to disk as it grows."""

import logging
import os
import pickle
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import count
from typing import Generic, TypeVar

from verdict_ledger.domain.errors import StoreError

Value = TypeVar("Value")
Key = tuple[str, ...]

KEPT_IN_MEMORY = 20_000
_CACHE_KIB = 16_000


def no_room(cause: object) -> StoreError:
    return StoreError(
        f"The temporary folder cannot hold the working copy ({cause}). Free some space there, or "
        "set TMPDIR to a folder that has more."
    )


class Scratch:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.execute, self.execute_many = connection.execute, connection.executemany
        self._numbers = count()

    def table(self, columns: str) -> str:
        """Make a table, and return its name."""
        self.execute(f"CREATE TABLE {(name := f't{next(self._numbers)}')} ({columns})")
        return name


@contextmanager
def scratch_space() -> Iterator[Scratch]:
    # Python and SQLite both ignore an unwritable TMPDIR without saying so.
    if (folder := os.environ.get("TMPDIR")) and not os.access(f"{folder}/.", os.W_OK):
        logging.getLogger("verdict_ledger").warning(
            "TMPDIR is not a folder that can be written to, so working copies go to the usual one."
        )
    try:
        with closing(sqlite3.connect("", isolation_level=None)) as connection:
            connection.executescript(
                "PRAGMA journal_mode = OFF; PRAGMA temp_store = FILE; PRAGMA secure_delete = OFF; "
                f"PRAGMA page_size = 16384; PRAGMA cache_size = -{_CACHE_KIB}; BEGIN"
            )
            yield Scratch(connection)
    except sqlite3.OperationalError as error:
        raise no_room(error) from error


class DiskDict(Generic[Value]):
    """A dictionary that keeps only its latest entries in memory.

    A value may come back as a copy, so set it again after changing it.
    """

    def __init__(self, scratch: Scratch) -> None:
        self._scratch, self._table = scratch, ""
        self._latest: dict[Key, Value] = {}

    def get(self, key: Key) -> Value | None:
        if (value := self._latest.get(key)) is not None or not self._table:
            return value
        query = f"SELECT value FROM {self._table} WHERE key = ?"
        row = self._scratch.execute(query, [ascii(key)]).fetchone()
        return pickle.loads(row[0])[1] if row else None

    def pop(self, key: Key) -> Value | None:
        value = self.get(key)
        self._latest.pop(key, None)
        if value is not None and self._table:
            self._scratch.execute(f"DELETE FROM {self._table} WHERE key = ?", [ascii(key)])
        return value

    def __setitem__(self, key: Key, value: Value) -> None:
        if len(self._latest) >= KEPT_IN_MEMORY:
            self._spill()
        self._latest[key] = value

    def __bool__(self) -> bool:
        return bool(self._latest or self._table)

    def items(self) -> Iterator[tuple[Key, Value]]:
        """In the order in which the keys first came."""
        self._spill()
        rows = self._scratch.execute(f"SELECT value FROM {self._table} ORDER BY rowid")
        return (pickle.loads(packed) for (packed,) in rows)

    def _spill(self) -> None:
        self._table = self._table or self._scratch.table("key TEXT UNIQUE, value BLOB")
        self._scratch.execute_many(
            f"INSERT INTO {self._table} VALUES (?, ?) "
            "ON CONFLICT (key) DO UPDATE SET value = excluded.value",
            ((ascii(entry[0]), pickle.dumps(entry)) for entry in self._latest.items()),
        )
        self._latest = {}
