"""Running the fold over the stored log."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing

from verdict_ledger.adapters.postgres.log import Log
from verdict_ledger.adapters.postgres.tables import PostgresStore
from verdict_ledger.adapters.processes import share, workers_wanted
from verdict_ledger.core.page_fold import Page, PageFolder
from verdict_ledger.domain.errors import StoreError
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.items.state import ITEM_STREAMS
from verdict_ledger.domain.remedies import RUN_VERIFY
from verdict_ledger.domain.rubrics.events import RUBRICS_STREAM
from verdict_ledger.projections.engine.fold import IN_ORDER, LONG, PER_ITEM, TABLES, Fold
from verdict_ledger.projections.engine.projector import Projector
from verdict_ledger.projections.engine.store import Store

AT_ONCE = 1_000
# A worker takes half a second to start, which fewer events would not repay.
SHARED_FROM = 30_000


def live_store(log: Log) -> PostgresStore:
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
    progress: Callable[[int, int], None] | None = None,
) -> None:
    """Fold the log from a position on. Workers take pages, and this process their results."""
    folder, workers = PageFolder(), workers_wanted() if log.size - after >= SHARED_FROM else 0
    # A worker would have to read a long item again for each of its pages.
    if workers and log.any_longer(ITEM_STREAMS, LONG):
        workers = 0
    ends: deque[int] = deque()
    with closing(share(folder, _pages(log, after, folder.fold, ends), workers)) as results:
        for folded in results:
            position = ends.popleft()
            with log.connection.pipeline():
                projector.take(folded, more=position < log.size)
            if progress:
                progress(position, log.size)


def _pages(log: Log, after: int, here: Fold, ends: deque[int]) -> Iterator[Page]:
    adoptions = log.stored_streams([RUBRICS_STREAM], log.size)
    for events in log.stored_pages(after):
        begun = {row[1] for row in events if row[2] == 1}
        resumed = {row[1] for row in events} - begun - here.items.keys()
        items = [stream for stream in resumed if stream.startswith(ITEM_STREAMS)]
        ends.append(events[-1][0])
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
        for each in PER_ITEM:
            if each.holds_text:
                store.put(each.table, each.rows(fold.items.values()))
        for kind in IN_ORDER:
            kind(store, governance).erased(records)


def project_anew(log: Log) -> None:
    """After a migration, when the tables themselves may have another shape."""
    store = PostgresStore(log.connection, log.schema)
    for table in TABLES:
        store.drop(table)
        store.create(table)
    # The tracking table is left alone: if it is wrong, that is for `verify` to report.
    project(log, Projector(store))
