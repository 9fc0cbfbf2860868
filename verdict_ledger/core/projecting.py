"""Running the fold over the stored log."""

from collections.abc import Iterable
from typing import Any

from verdict_ledger.adapters.postgres.log import Log
from verdict_ledger.adapters.postgres.tables import PostgresStore
from verdict_ledger.domain.errors import StoreError
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.items.state import ITEM_STREAMS
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.remedies import RUN_VERIFY
from verdict_ledger.projections.engine.fold import PROJECTIONS, TABLES, Fold
from verdict_ledger.projections.engine.store import Store

AT_ONCE = 1_000


def live_store(log: Log) -> PostgresStore:
    if log.projected != log.head:
        raise StoreError(
            f"The log ends at position {log.head}, but the projections are at {log.projected}. "
            "Something outside the ledger changed one of them." + RUN_VERIFY
        )
    return PostgresStore(log.connection, log.schema)


def project(log: Log, fold: Fold, pages: Iterable[list[Record[Any]]]) -> None:
    """Fold pages of the log, reading back the earlier events of each page's items."""
    for page in pages:
        begun = {record.originator_id for record in page if record.originator_version == 1}
        resumed = {record.originator_id for record in page} - begun - fold.items.keys()
        items = [stream for stream in resumed if stream.startswith(ITEM_STREAMS)]
        fold.recall(log.streams(items, until=page[0].position - 1))
        for record in page:
            fold.apply(record)
        with log.connection.pipeline():
            fold.flush()


def project_erasure(log: Log, store: Store, governance: Governance, positions: list[int]) -> None:
    """Write again the rows that held anything of these events' erased texts."""
    for start in range(0, len(positions), AT_ONCE):
        records = log.at(positions[start : start + AT_ONCE])
        streams = {r.originator_id for r in records if r.originator_id.startswith(ITEM_STREAMS)}
        fold = Fold(governance)
        fold.recall(log.streams(streams))
        for kind in PROJECTIONS:
            kind(store, governance).erased(records, fold.items.values())


def project_anew(log: Log) -> None:
    """After a migration, when the tables themselves may have another shape."""
    store = PostgresStore(log.connection, log.schema)
    for table in TABLES:
        store.drop(table)
        store.create(table)
    # The tracking table is left alone: if it is wrong, that is for `verify` to report.
    project(log, Fold(Governance(), store), log.pages())
