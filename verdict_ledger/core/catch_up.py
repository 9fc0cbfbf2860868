"""The only way to read a following table, so that no alert or lapse is ever stale.

The monitors' rows are stored as of a position of their own. A reader folds the events after that
position, the tail, in memory. Once its transaction is over it saves the result for the next reader,
if it can. So a replica or an auditor's login gives the same answers, and nobody waits for a fold.
"""

import logging
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any

from verdict_ledger.adapters.postgres.database import Database
from verdict_ledger.adapters.postgres.log import Log
from verdict_ledger.adapters.processes import share, workers_wanted
from verdict_ledger.core.projecting import live_store, project
from verdict_ledger.core.states import governance_at
from verdict_ledger.domain.errors import StoreError
from verdict_ledger.domain.remedies import RUN_REBUILD
from verdict_ledger.projections.engine.kinds import FOLLOWING
from verdict_ledger.projections.engine.layered import LayeredStore
from verdict_ledger.projections.engine.projector import Projector
from verdict_ledger.projections.engine.store import Piece, Row, Store, Table, Where

# A writer catches the monitors up once the tail is this long. It bounds what a reader must fold.
LONG_TAIL = 2_000
# A worker takes a second to start and connect, which fewer events would not repay.
WORTH_A_WORKER = 15_000
BACKGROUND_SECONDS = 2.0
_FOLLOWING = frozenset(table.name for table in FOLLOWING.tables)


class CurrentStore:
    """Every projection as of the end of the log. The tail is folded when it is first needed."""

    indexed = True

    def __init__(self, log: Log) -> None:
        self._log = log.until(log.head)
        self._inline = live_store(log)
        # The monitors' stored position, and the rows that the tail changes.
        self._unsaved: tuple[int, LayeredStore] | None = None

    def put(self, table: Table[Row], rows: Collection[Row]) -> None:
        raise TypeError("A query cannot write.")

    def remove(self, table: Table[Any], keys: Collection[str]) -> None:
        self.put(table, [])

    def get(self, table: Table[Row], keys: Collection[str]) -> dict[str, Row]:
        return self._store_of(table).get(table, keys)

    def select(
        self,
        table: Table[Row],
        where: Where,
        order: Sequence[str] = ("key",),
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Row]:
        return self._store_of(table).select(table, where, order, limit, offset)

    def tally(
        self, table: Table[Any], columns: Sequence[str | Piece], where: Where
    ) -> Mapping[tuple[Any, ...], int]:
        return self._store_of(table).tally(table, columns, where)

    def _store_of(self, table: Table[Any]) -> Store:
        return self.following if table.name in _FOLLOWING else self._inline

    @cached_property
    def following(self) -> Store:
        """A store with the monitors' rows as of the end of the log."""
        log = self._log
        start = log.hold_monitors()
        if start == log.head:
            return self._inline
        layered = LayeredStore(self._inline)
        fold_tail(log, start, layered)
        if start is not None and log.writable():
            self._unsaved = start, layered
        return layered

    def save(self, database: Database) -> None:
        """Store the folded tail, unless another process is storing one or already has."""
        if self._unsaved is None:
            return
        start, layered = self._unsaved
        rows = {table: layered.rows(table).values() for table in FOLLOWING.tables}
        with _ignoring_store_errors():
            database.move_monitors(start, self._log.head, rows)


def fold_tail(log: Log, start: int | None, store: Store) -> None:
    """Bring a store of the monitors' rows from their stored position to the end of the log."""
    if start is None or not 0 <= start <= log.head:
        raise StoreError("The monitors' position was removed or changed." + RUN_REBUILD)
    try:
        project(log, Projector(FOLLOWING, store, governance_at(log.until(start))), start)
    except (LookupError, TypeError, ValueError) as error:
        raise StoreError("The monitors' rows cannot be read." + RUN_REBUILD) from error


def catch_up(database: Database, shortest: int = 1) -> None:
    """Bring the monitors' stored rows up to date, if the tail has at least `shortest` events.

    It does nothing while another process is doing the same, as an import's worker may be.
    """
    with _ignoring_store_errors():
        with database.reading() as log:
            if log.tail < shortest or not (log.writable() and log.claim_tail()):
                return
            store = CurrentStore(log)
            _ = store.following
        store.save(database)


def catch_up_if_far_behind(database: Database, written: Log) -> None:
    """For a writer, after its commit. With a short tail, it sends nothing to the server."""
    if written.tail >= LONG_TAIL and not database.followed_in_background:
        catch_up(database, LONG_TAIL)


def catch_up_beside(database: Database, batches: Iterable[object], events: int) -> None:
    """Run `batches`, each of which commits, while a worker catches the monitors up."""
    workers = min(1, workers_wanted()) if events >= WORTH_A_WORKER else 0
    # The worker may fall a few batches behind, as while it starts, before the writer must wait.
    for _ in share(partial(catch_up, database), (LONG_TAIL for _ in batches), workers, queued=3):
        pass


@contextmanager
def catching_up_in_background(database: Database) -> Iterator[None]:
    """Keep the monitors caught up from a thread, so that no rater's click has to do it."""
    stopped = threading.Event()

    def keep_up() -> None:
        while not stopped.wait(BACKGROUND_SECONDS):
            catch_up(database)

    thread = threading.Thread(target=keep_up, name="monitors", daemon=True)
    thread.start()
    database.followed_in_background = True
    try:
        yield
    finally:
        stopped.set()
        database.followed_in_background = False
        # It may be waiting for a database that is down, which must not delay the exit.
        thread.join(BACKGROUND_SECONDS)


@contextmanager
def _ignoring_store_errors() -> Iterator[None]:
    """Saving only spares later readers work. Its failure must not fail a committed write."""
    try:
        yield
    except StoreError as error:
        logging.getLogger("verdict_ledger").info("The monitors did not catch up. %s", error)
