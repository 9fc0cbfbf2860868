"""`Ledger`'s methods that read the events themselves."""

from collections.abc import Generator

from verdict_ledger.adapters.postgres.log import PAGE
from verdict_ledger.core.arguments import check_page
from verdict_ledger.core.as_of import AsOf
from verdict_ledger.core.service import Service
from verdict_ledger.domain.erasure.events import ERASURES_STREAM
from verdict_ledger.projections.reports.narration import LogEntry, log_entry
from verdict_ledger.projections.reports.why import erasures_of


class Events(Service):
    def log(
        self,
        *,
        item: str | None = None,
        rubric: str | None = None,
        after: int = 0,
        limit: int | None = None,
        as_of: AsOf = None,
    ) -> list[LogEntry]:
        """Events in order, from the one after a position."""
        check_page(limit, after)
        with self._session.reading(as_of) as now:
            if item is None:
                records = now.log.between(after, now.position if limit is None else after + limit)
            else:
                found = now.item(item, rubric, withdrawn=True)
                erasures = now.log.streams([ERASURES_STREAM] if found.erased else [])
                own = found.history + erasures_of(found, erasures)
                later = (record for record in own if record.position > after)
                records = sorted(later, key=lambda record: record.position)[:limit]
            return [log_entry(record) for record in records]

    def follow(
        self, *, item: str | None = None, rubric: str | None = None, after: int = 0
    ) -> Generator[LogEntry, None, None]:
        """Every event after a position, once and in order, waiting for new ones for ever."""
        check_page(None, after)
        with self._session.database.listening() as wait:
            while True:
                if item is None:
                    entries = [log_entry(r) for r in self._session.database.events_after(after)]
                else:
                    entries = self.log(item=item, rubric=rubric, after=after, limit=PAGE)
                if entries:
                    yield from entries
                    after = entries[-1].position
                else:
                    wait()

    def position(self, *, as_of: AsOf = None) -> int:
        """The position of the last event, or 0 if there is none."""
        with self._session.reading(as_of) as now:
            return now.position
