"""The ledger at one position: its events, its governance and its projections."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time
from functools import cached_property
from typing import Any

from verdict_ledger.adapters.files.rubrics import builtin_rubrics
from verdict_ledger.adapters.postgres.log import Log
from verdict_ledger.adapters.postgres.tables import PostgresStore
from verdict_ledger.domain.errors import InvalidInput, NotFound, StoreError, quoted
from verdict_ledger.domain.governance import GOVERNANCE_STREAMS, Governance, unknown_rubric
from verdict_ledger.domain.items.state import ITEM_STREAMS, Item, stream_of
from verdict_ledger.domain.record import Record, timestamp
from verdict_ledger.domain.research.catalogue import CATALOGUE_STREAM, SubRequirement
from verdict_ledger.domain.rubrics.scoring import Scorer, scorer_of
from verdict_ledger.domain.senate.decide import Senate
from verdict_ledger.domain.senate.events import SENATE_STREAM
from verdict_ledger.domain.text import clean_id, listed
from verdict_ledger.projections.engine.fold import Fold
from verdict_ledger.projections.engine.store import MemoryStore, Store

AsOf = int | str | date | datetime | None
ITEMS_AT_ONCE = 1_000


class Snapshot:
    def __init__(self, log: Log, as_of: AsOf = None) -> None:
        self.log = log
        if as_of is not None:
            log.size = _position(log, as_of)

    @cached_property
    def governance(self) -> Governance:
        governance = Governance()
        for record in self.log.streams(GOVERNANCE_STREAMS):
            governance.evolve(record)
        return governance

    @cached_property
    def senate(self) -> Senate:
        senate = Senate()
        for record in self.log.streams([SENATE_STREAM]):
            senate.evolve(record)
        return senate

    @cached_property
    def store(self) -> Store:
        log = self.log
        if log.size < log.head or not (log.head or log.projected):
            memory = MemoryStore()
            project(log, Fold(Governance(), memory), log.pages())
            return memory
        return live_store(log)

    def versions(self, rubric: str) -> list[Scorer]:
        """A built-in rubric that is not in use yet has the one version that it would get."""
        if rubric in self.governance.rubrics:
            return self.governance.rubrics[rubric]
        if rubric in builtin_rubrics():
            return [scorer_of(builtin_rubrics()[rubric])]
        raise unknown_rubric(rubric, sorted({*self.governance.rubrics, *builtin_rubrics()}))

    def check_rubric(self, rubric: str | None) -> None:
        if rubric is not None:
            self.versions(rubric)

    def item(self, item: str, rubric: str | None = None, preferring: str | None = None) -> Item:
        item = clean_id(item, "item")
        self.check_rubric(rubric)
        rubrics = self.governance.rubrics if rubric is None else [rubric]
        found = list(self.items([stream_of(name, item) for name in rubrics]))
        found = [one for one in found if one.rubric == preferring] or found
        if len(found) > 1:
            raise InvalidInput(
                f"{item!r} exists under the rubrics {listed([one.rubric for one in found])}. "
                "Choose one with --rubric.",
                "rubric",
            )
        if not found:
            under = f" under rubric {rubric!r}" if rubric else ""
            when = f" as of position {self.log.size}" if self.log.size < self.log.head else ""
            raise NotFound(
                f"There is no item {item!r}{under}{when}. "
                "List items with `vledger cards`, or add it with `vledger submit`."
            )
        return found[0]

    def item_streams(self, rubric: str | None, after: int = 0) -> list[str]:
        return self.log.stream_names(stream_of(rubric, "") if rubric else ITEM_STREAMS, after)

    def items(self, streams: list[str], governance: Governance | None = None) -> Iterator[Item]:
        """Those of the items that exist, in the order given, a bounded number at a time."""
        for start in range(0, len(streams), ITEMS_AT_ONCE):
            some = streams[start : start + ITEMS_AT_ONCE]
            fold = Fold(governance or self.governance)
            fold.recall(self.log.streams(some))
            yield from (fold.items[stream] for stream in some if stream in fold.items)

    def catalogue(self) -> list[SubRequirement]:
        records = self.log.streams([CATALOGUE_STREAM])
        return list(records[-1].event.entries) if records else []


def live_store(log: Log) -> PostgresStore:
    if log.projected != log.head:
        raise StoreError(
            f"The log ends at position {log.head}, but the projections are at {log.projected}. "
            "Something outside the ledger changed one of them: run `vledger verify`."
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


def _position(log: Log, as_of: int | str | date | datetime) -> int:
    try:
        when = _parse(as_of.strip()) if isinstance(as_of, str) else as_of
        if isinstance(when, datetime):
            return log.position_at(timestamp(when))
    except (ValueError, OverflowError):
        raise InvalidInput(
            f"--as-of cannot be {quoted(as_of)}. Give a position such as 120, a date such as "
            "2026-03-01, or a time such as 2026-03-01T14:30+01:00.",
            "as_of",
        ) from None
    if isinstance(when, date):
        return log.position_at(timestamp(datetime.combine(when, time.max)))
    if not 0 <= when <= log.head:
        raise InvalidInput(
            f"--as-of {when} is not a position in this log, which ends at {log.head}. "
            "For a date, write it as 2026-03-01.",
            "as_of",
        )
    return when


def _parse(text: str) -> int | date | datetime:
    if re.fullmatch(r"-?\d+", text):
        return int(text)
    return date.fromisoformat(text) if len(text) <= 10 else datetime.fromisoformat(text)
