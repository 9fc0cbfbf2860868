"""Making the projections again from the events."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from verdict_ledger.adapters.postgres.database import Database
from verdict_ledger.adapters.postgres.log import Log
from verdict_ledger.adapters.postgres.tables import PostgresStore
from verdict_ledger.domain.errors import StoreError
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.record import Record
from verdict_ledger.jobs.snapshot import project
from verdict_ledger.projections.fold import TABLES, Fold


@dataclass(frozen=True, slots=True)
class Rebuilt:
    events: int
    # Rows that were missing, wrong or stray. 0 unless something outside the ledger changed them.
    corrected: int


def project_anew(log: Log) -> None:
    """After a migration, when the tables themselves may have another shape."""
    store = PostgresStore(log.connection, log.schema)
    for table in TABLES:
        store.drop(table)
        store.create(table)
    project(log, Fold(Governance(), store), log.pages())
    log.mark_projected()


def rebuild(database: Database, progress: Callable[[int, int], None] | None) -> Rebuilt:
    """Fold into temporary tables while others write, then lock, catch up and swap."""
    with database.reading() as log:
        if not (log.head or log.projected):
            return Rebuilt(0, 0)
    with database.transaction() as connection:
        fresh = PostgresStore(connection, "pg_temp")
        for table in TABLES:
            fresh.create(table, indexed=False)
        fold = Fold(Governance(), fresh)
        log = Log(connection, database.schema, exists=True)
        project(log, fold, reported(log, progress))
        folded, log = log.size, database.lock(connection)
        if log.projected > log.head:
            # Going on would erase the only sign that the log was cut short.
            raise StoreError(
                f"The log ends at position {log.head} but once reached {log.projected}, so events "
                "were removed. Restore a backup into a new ledger."
            )
        project(log, fold, log.pages(folded))
        live, corrected = PostgresStore(connection, database.schema), 0
        for table in TABLES:
            if not live.exists(table):
                live.create(table)
            corrected += live.take_from(fresh, table)
            fresh.drop(table)
        log.mark_projected()
        return Rebuilt(log.size, corrected)


def reported(log: Log, progress: Callable[[int, int], None] | None) -> Iterator[list[Record[Any]]]:
    for page in log.pages():
        yield page
        if progress:
            progress(page[-1].position, log.size)
