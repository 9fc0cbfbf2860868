"""Taking turns to write. A writer who waits says for whom, and gives up in the end."""

import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from typing import Any
from urllib.parse import quote, unquote

from psycopg import Connection, errors, sql
from psycopg.rows import tuple_row

from verdict_ledger.domain.errors import Busy

# A shorter wait than this is ordinary, and is not mentioned.
QUIET_SECONDS = 2.0
# Between its batches, a long job waits for others for up to GIVING_WAY_SECONDS, or until nobody has
# written for _LULL_SECONDS. The lull is needed because another process's queue is invisible here,
# and shows only as one writer closely following another.
GIVING_WAY_SECONDS, _LULL_SECONDS = 2.0, 0.1

_THE_LOCK = """
    locktype = 'advisory' AND granted AND (classid::bigint << 32 | objid::bigint) = %s
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
"""
_HELD = f"SELECT FROM pg_locks WHERE {_THE_LOCK}"
_HOLDER = f"""
    SELECT pid, usename, application_name FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE {_THE_LOCK}
"""

# With no handler of the program's own, Python prints a warning on standard error.
_logger = logging.getLogger("verdict_ledger")


class WriteLock:
    """An advisory lock in the server, with a queue in this process in front of it.

    Because of the queue, only one of a process's writers ties up a connection. Otherwise waiting
    writers would use up the pool, and leave none for reads.
    """

    def __init__(self, schema: str, wait_seconds: float, settings: str) -> None:
        """`settings` are SQL expressions for the statement that takes the lock to run as well."""
        self._settings = settings
        self._key = int.from_bytes(sha256(schema.encode()).digest()[:7])
        self._wait_seconds = wait_seconds
        self._queue = threading.Lock()
        self._writer_ahead = "another writer"
        self._waiting: set[int] = set()

    @contextmanager
    def turn(self) -> Iterator[float]:
        """Wait for this process's other writers. It gives the time at which to give up."""
        deadline = time.monotonic() + self._wait_seconds
        self._waiting.add(threading.get_ident())
        try:
            if not self._queue.acquire(timeout=min(QUIET_SECONDS, self._wait_seconds)):
                self._warn_of_wait()
                if not self._queue.acquire(timeout=max(0.0, deadline - time.monotonic())):
                    raise self._timed_out()
        finally:
            self._waiting.discard(threading.get_ident())
        try:
            yield deadline
        finally:
            self._queue.release()

    def give_way(self, connection: Connection[Any]) -> None:
        """Wait until other writers are done. Otherwise only one would get in after each batch."""
        start, last_busy = time.monotonic(), None
        while (now := time.monotonic()) < start + GIVING_WAY_SECONDS:
            if (
                self._waiting
                or self._queue.locked()
                or connection.execute(_HELD, [self._key]).rowcount
            ):
                last_busy = now
            elif last_busy is None or now > last_busy + _LULL_SECONDS:
                return
            time.sleep(0.005)

    def take(self, connection: Connection[Any], writer: str, deadline: float) -> None:
        """Wait for other processes, and then hold the lock until the transaction ends."""
        cursor = connection.cursor(row_factory=tuple_row)
        # This name is how a writer in another process learns whom it waits for.
        name = f"vledger {os.getpid()} {quote(writer)}"[:63]
        [(taken, *_)] = cursor.execute(
            "SELECT pg_try_advisory_xact_lock(%s), set_config('application_name', %s, true), "
            + self._settings,
            [self._key, name],
        )
        if not taken:
            self._writer_ahead = self._holder(connection)
            if not self._wait(connection, min(deadline, time.monotonic() + QUIET_SECONDS)):
                self._writer_ahead = self._holder(connection)
                self._warn_of_wait()
                if not self._wait(connection, deadline):
                    self._writer_ahead = self._holder(connection)
                    raise self._timed_out()
        self._writer_ahead = f"{writer!r} in this process"

    def _wait(self, connection: Connection[Any], until: float) -> bool:
        milliseconds = max(1, round((until - time.monotonic()) * 1000))
        waiting = sql.SQL(
            "SAVEPOINT waiting; SET LOCAL lock_timeout = {}; SELECT pg_advisory_xact_lock({}); "
            "SET LOCAL lock_timeout = DEFAULT; RELEASE waiting"
        )
        try:
            connection.execute(waiting.format(milliseconds, self._key), prepare=False)
        except errors.LockNotAvailable:
            connection.execute("ROLLBACK TO waiting; RELEASE waiting", prepare=False)
            return False
        return True

    def _holder(self, connection: Connection[Any]) -> str:
        cursor = connection.cursor(row_factory=tuple_row)
        # Within a transaction the server would otherwise repeat its first answer.
        cursor.execute("SELECT pg_stat_clear_snapshot()")
        for backend, role, name in cursor.execute(_HOLDER, [self._key]):
            match name.split(" "):
                case ["vledger", process, writer]:
                    return f"{unquote(writer)!r} (process {process}, server process {backend})"
                case _:
                    return f"the database role {role!r} (server process {backend})"
        return "another writer"

    def _warn_of_wait(self) -> None:
        if self._wait_seconds > QUIET_SECONDS:
            _logger.warning(
                "Waiting up to %g s for %s, who is writing to this ledger.",
                self._wait_seconds,
                self._writer_ahead,
            )

    def _timed_out(self) -> Busy:
        return Busy(
            f"Gave up after waiting {self._wait_seconds:g} s for {self._writer_ahead}, "
            "who is writing to this ledger. This step was not recorded. "
            "If that process is suspended, resume or end it; "
            "otherwise try again, or wait longer by setting VLEDGER_WAIT."
        )
