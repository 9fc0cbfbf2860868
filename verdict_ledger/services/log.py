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
        """List the events, in order.

        Args:
            item: Only the events of the item with this id, and the erasures of its text.
            rubric: The rubric's name. Needed only if the id exists under several rubrics.
            after: Start after this position. The default, 0, starts at the first event.
            limit: At most this many events. The default is all.
            as_of: A position, time or date to answer as of. The default is now.
        """
        check_page(limit, after)
        with self._session.reading(as_of) as now:
            if item is None:
                records = now.log.between(after, now.position if limit is None else after + limit)
            else:
                found = now.item(item, rubric, withdrawn=True)
                erasures = now.log.streams([ERASURES_STREAM] if found.erased else [])
                history = found.history + erasures_of(found, erasures)
                later = (record for record in history if record.position > after)
                records = sorted(later, key=lambda record: record.position)[:limit]
            return [log_entry(record) for record in records]

    def follow(
        self, *, item: str | None = None, rubric: str | None = None, after: int = 0
    ) -> Generator[LogEntry, None, None]:
        """Yield each event once and in order, and wait for new ones without end.

        Args:
            item: Only the events of the item with this id, and the erasures of its text.
            rubric: The rubric's name. Needed only if the id exists under several rubrics.
            after: Start after this position. The default, 0, starts at the first event.
        """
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
        """Give the position of the last event, or 0 if there is none.

        Args:
            as_of: A position, time or date to answer as of. The default is now.
        """
        with self._session.reading(as_of) as now:
            return now.position
