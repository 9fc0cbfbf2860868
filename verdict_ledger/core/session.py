"""What all of `Ledger`'s methods share: the database, who is acting, and transactions."""

import copy
import getpass
import os
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Self

from verdict_ledger.adapters.postgres.database import Database
from verdict_ledger.adapters.postgres.log import Log
from verdict_ledger.core.unit_of_work import Actor, Batch
from verdict_ledger.core.view import AsOf, Snapshot
from verdict_ledger.domain.errors import InvalidInput, quoted
from verdict_ledger.domain.record import timestamp
from verdict_ledger.domain.rubrics.scales import spelling
from verdict_ledger.domain.text import clean_handle
from verdict_ledger.services.integrity.rebuild import project_anew

WAIT_SECONDS = 30

# Called during long work with how much is done, and how much there is.
Progress = Callable[[int, int], None]


class Session:
    def __init__(
        self,
        db: str | os.PathLike[str] | None = None,
        ledger: str | None = None,
        *,
        by: str | None = None,
        channel: str = "python",
        clock: Callable[[], datetime] | None = None,
        wait: float | None = None,
    ) -> None:
        """`db`, `ledger` and `by` default to VLEDGER_DB, VLEDGER_LEDGER and VLEDGER_USER.

        Recording times come from the database server, unless `clock` is given. A write waits
        for another writer for `wait` seconds, which defaults to VLEDGER_WAIT or 30.
        """
        self.name = ledger or os.environ.get("VLEDGER_LEDGER") or "default"
        self._by = os.environ.get("VLEDGER_USER") or None if by is None else by
        self._channel = channel
        self._clock = clock
        self._database = Database(
            db or os.environ.get("VLEDGER_DB"), self.name, project_anew, _patience(wait)
        )
        # A script that forgets to close must not leave its private server running.
        self._closer = _Closer(self._database)

    @property
    def by(self) -> str:
        """The handle of whoever acts."""
        try:
            return clean_handle(getpass.getuser() if self._by is None else self._by, "--by")
        except (KeyError, OSError):
            raise InvalidInput("There is no login name. Say who acts with --by.", "by") from None

    def acting_as(self, by: str, channel: str | None = None) -> Self:
        """The same ledger and connections, with another person acting."""
        other = copy.copy(self)
        other._by, other._channel = by, channel or self._channel
        return other

    def close(self) -> None:
        """Drop the connections, and stop a private server that nobody else is using."""
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @contextmanager
    def _reading(self, as_of: AsOf = None) -> Iterator[Snapshot]:
        with self._database.reading() as log:
            yield Snapshot(log, as_of)

    @contextmanager
    def _writing(self) -> Iterator[Batch]:
        actor = Actor(self.by, clean_handle(self._channel, "channel"))
        with self._database.writing(actor.by) as log:
            batch = Batch(log, actor, self._now(log), self._database.application.recorder)
            yield batch
            batch.flush()

    @contextmanager
    def _rehearsing(self) -> Iterator[Batch]:
        with self._database.reading() as log:
            yield Batch(log, Actor(self.by, self._channel), self._now(log), None)

    def _now(self, log: Log) -> str:
        """One client's wrong clock would date every later event, since times never run back."""
        return timestamp(self._clock() if self._clock else log.server_time)


def _patience(wait: float | None) -> float:
    given = os.environ.get("VLEDGER_WAIT") or WAIT_SECONDS if wait is None else wait
    seconds = spelling(given)
    if not isinstance(seconds, float) or not 0 <= seconds <= 86_400:
        raise InvalidInput(
            f"The wait, or VLEDGER_WAIT, cannot be {quoted(given)}. Give 0 to 86,400 seconds.",
            "wait",
        )
    return seconds


class _Closer:
    def __init__(self, database: Database) -> None:
        owner = os.getpid()
        # A forked child shares these connections and locks, and must leave them alone.
        weakref.finalize(self, lambda: database.close() if os.getpid() == owner else None)
