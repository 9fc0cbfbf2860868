"""Running the fold over the stored log.

Workers share a long log by page, not by stream. Results then come back in log order with no
merging, and no worker has to remember an item. The price is that an item's earlier events are
folded again for each page that it is on.
"""

from collections.abc import Iterator
from contextlib import closing

from verdict_ledger.adapters.postgres.log import Log
from verdict_ledger.adapters.postgres.mapper import StoredRow
from verdict_ledger.adapters.postgres.tables import PostgresStore
from verdict_ledger.adapters.processes import share, workers_wanted
from verdict_ledger.core.page_fold import Page, PageFolder
from verdict_ledger.core.progress import Progress
from verdict_ledger.domain.errors import StoreError
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.items.state import ITEM_STREAMS
from verdict_ledger.domain.remedies import RUN_VERIFY
from verdict_ledger.domain.rubrics.events import RUBRICS_STREAM
from verdict_ledger.projections.engine.fold import LONG_HISTORY, Fold
from verdict_ledger.projections.engine.kinds import EVERY, INLINE
from verdict_ledger.projections.engine.projector import Projector
from verdict_ledger.projections.engine.store import Store

AT_ONCE = 1_000
# A worker takes half a second to start, which fewer events would not repay.
EVENTS_WORTH_WORKERS = 30_000


def live_store(log: Log) -> PostgresStore:
    """The tables as they are stored. To read a following one, use `CurrentStore`."""
    if log.projected != log.head:
        raise StoreError(
            f"The log ends at position {log.head}, but the projections are at {log.projected}. "
            "Something outside the ledger changed one of them." + RUN_VERIFY
        )
    return PostgresStore(log.connection, log.schema)


def project(
    log: Log,
    projector: Projector,
    after: int = 0,
    progress: Progress | None = None,
) -> None:
    """Fold the events after a position. Workers take pages, and this process stores the results."""
    workers = workers_wanted() if log.size - after >= EVENTS_WORTH_WORKERS else 0
    # A worker would have to read a long item again for each of its pages.
    if workers and log.has_stream_longer_than(ITEM_STREAMS, LONG_HISTORY):
        workers = 0
    # Scorers cannot be sent to a worker, so it gets the rubrics as events, with its pages.
    adoptions = log.stored_streams([RUBRICS_STREAM], log.size) if workers else []
    governance = Governance() if workers else projector.governance.copy()
    folder = PageFolder(projector.projections, governance)
    with closing(share(folder, _pages(log, after, adoptions, folder.fold), workers)) as results:
        for position, folded in results:
            projector.take(folded, more=position < log.size)
            if progress:
                progress(position, log.size)


def _pages(log: Log, after: int, adoptions: list[StoredRow], local_fold: Fold) -> Iterator[Page]:
    for events in log.stored_pages(after):
        begun = {row[1] for row in events if row[2] == 1}
        resumed = {row[1] for row in events} - begun - local_fold.items.keys()
        items = [stream for stream in resumed if stream.startswith(ITEM_STREAMS)]
        yield Page(
            [row for row in adoptions if row[0] <= after], log.stored_streams(items, after), events
        )
        after = events[-1][0]


def project_erasure(log: Log, store: Store, governance: Governance, positions: list[int]) -> None:
    """Write again the rows that held anything of these events' erased texts."""
    for start in range(0, len(positions), AT_ONCE):
        records = log.at(positions[start : start + AT_ONCE])
        streams = {r.originator_id for r in records if r.originator_id.startswith(ITEM_STREAMS)}
        fold = Fold(governance)
        fold.recall(log.streams(streams))
        for per_item in INLINE.per_item:
            if per_item.holds_text:
                store.put(per_item.table, per_item.rows_of(fold.items.values()))
        for projection in INLINE.in_order:
            projection(store, governance).erased(records)


def project_anew(log: Log) -> None:
    """Drop, create and fill every projection, since a migration may have changed their shape."""
    store = PostgresStore(log.connection, log.schema)
    log.mark_followed()
    for table in EVERY.tables:
        store.drop(table)
        store.create(table)
    # The inline position is left alone: if it is wrong, that is for `verify` to report.
    project(log, Projector(EVERY, store))
