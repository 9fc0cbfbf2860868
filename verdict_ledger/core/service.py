"""The base of `Ledger` and of each group of its methods. This is where things are wired."""

import copy
import os
import weakref
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from typing import Self

from verdict_ledger.adapters.postgres.database import Database
from verdict_ledger.adapters.processes import workers_wanted
from verdict_ledger.core.projecting import project_anew
from verdict_ledger.core.session import Session
from verdict_ledger.domain.errors import InvalidInput, quoted
from verdict_ledger.domain.rubrics.scales import spelling

WAIT_SECONDS = 30


class Service:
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
        """Open a ledger. The first write creates it.

        Args:
            db: A PostgreSQL URL, or a folder for a private server. The default is `VLEDGER_DB`, or
                else a folder in your data directory.
            ledger: Which ledger in that database. The default is `VLEDGER_LEDGER`, or else
                `default`.
            by: The handle of whoever acts. The default is `VLEDGER_USER`, or else the login name.
            channel: A name for how the events arrived, which is recorded with each of them.
            clock: A function that gives the time at which to record events. The default is the
                database server's clock.
            wait: How many seconds a write waits for another writer, up to 86,400. The default is
                `VLEDGER_WAIT`, or else 30.
        """
        self.name = ledger or os.environ.get("VLEDGER_LEDGER") or "default"
        # Check VLEDGER_WORKERS now, so that a bad value does not fail some later job.
        workers_wanted()
        location = db or os.environ.get("VLEDGER_DB")
        database = Database(location, self.name, project_anew, _wait_seconds(wait))
        by = os.environ.get("VLEDGER_USER") or None if by is None else by
        self._session = Session(database, by, channel, clock)
        # A script that forgets to close must not leave its private server running.
        self._closer = _Closer(database)

    @property
    def by(self) -> str:
        """The handle of whoever acts."""
        return self._session.by

    def acting_as(self, by: str, channel: str | None = None) -> Self:
        """Give the same ledger, on the same connections, with someone else acting.

        Args:
            by: The handle of whoever acts.
            channel: A name for how the events arrived. The default is this ledger's.
        """
        other = copy.copy(self)
        other._session = replace(
            self._session, given_name=by, channel=channel or self._session.channel
        )
        return other

    def close(self) -> None:
        """Drop the connections, and stop a private server that nobody else is using."""
        self._session.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _wait_seconds(wait: float | None) -> float:
    given = os.environ.get("VLEDGER_WAIT") or WAIT_SECONDS if wait is None else wait
    seconds = spelling(given)
    if not isinstance(seconds, float) or not 0 <= seconds <= 86_400:
        raise InvalidInput(
            f"The wait, or VLEDGER_WAIT, cannot be {quoted(given)}. Give 0 to 86,400 seconds.",
            "wait",
        )
    return seconds


class _Closer:
    """Closes the database once the last `Ledger` that shares it is collected, or at exit."""

    def __init__(self, database: Database) -> None:
        owner = os.getpid()
        # A forked child shares these connections and locks, and must leave them alone.
        weakref.finalize(self, lambda: database.close() if os.getpid() == owner else None)
