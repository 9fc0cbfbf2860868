"""`Ledger`'s methods for someone who works through the queue."""

from collections.abc import Collection

from verdict_ledger.core.arguments import check_choice, check_page
from verdict_ledger.core.service import Service
from verdict_ledger.projections.cards.queue import Reason
from verdict_ledger.projections.cards.table import rated_by
from verdict_ledger.projections.work.worklist import (
    QueueRows,
    Standpoints,
    Worklist,
    standpoints_of,
)


class Reconciling(Service):
    def worklist(
        self,
        *,
        rubric: str | None = None,
        reason: Reason | None = None,
        rater: str | None = None,
        hidden_flags: Collection[str] = (),
        after: str | None = None,
        limit: int = 50,
        offset: int = 0,
    ) -> Worklist:
        """The queue with its counts, and with each item's text and open flags.

        `rater` keeps to the items that they have rated, and `after` to those added after that one.
        """
        check_choice("reason", reason, Reason)
        check_page(limit, offset)
        with self._session.reading() as now:
            now.check_rubric(rubric)
            queue = QueueRows(now.store, {"rated_by": rated_by(rater)}, hidden_flags)
            since = now.item(after, rubric).records[0].position if after else 0
            rows = queue.select(rubric, reason, since, limit, offset) if limit else []
            reasons = {row.key: why for row, why in rows}
            items = now.items(list(reasons))
            entries = [queue.waiting(item, reasons[item.stream], self.by) for item in items]
            return Worklist(entries, queue.counts())

    def standpoints(self, item: str, *, rubric: str | None = None) -> Standpoints:
        """Who gave which score, what is settled, and whether whoever is acting may reconcile."""
        with self._session.reading() as now:
            return standpoints_of(now.item(item, rubric), self.by)
