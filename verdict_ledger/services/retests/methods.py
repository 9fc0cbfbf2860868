"""`Ledger`'s methods for retests."""

from verdict_ledger.core.as_of import AsOf, Moment, start_of
from verdict_ledger.core.progress import Progress, split_progress
from verdict_ledger.core.service import Service
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.retests.events import RETESTS_STREAM
from verdict_ledger.domain.retests.opening import check_not_own
from verdict_ledger.domain.retests.outcome import ending
from verdict_ledger.domain.retests.state import Retest, retest_named
from verdict_ledger.domain.text import check_reason, clean_handle
from verdict_ledger.projections.retests.report import RetestView, retest_view
from verdict_ledger.services.retests.opening import draft_retest, end_of_earlier_work, record_retest


class Retesting(Service):
    def open_retest(
        self,
        name: str,
        *,
        rubric: str,
        rater: str,
        before: Moment | None = None,
        progress: Progress | None = None,
    ) -> RetestView:
        """Draw a random sample of a rater's earlier work, for them to rate again.

        A retest changes no item's status. Nobody may open a retest of their own work.

        Args:
            name: A name that no retest or trial has yet. Ratings for the retest give it as their
                `trial`.
            rubric: The rubric's name.
            rater: The person or judge to retest.
            before: Draw from the ratings before this position or date. The default is the onset of
                the alert on that rater, or of the judge's lapse.
            progress: Called with how much is done and the total, as the work goes on.
        """
        check_not_own(self.by, clean_handle(rater), "open")
        # The long search comes before the lock, so that others can go on writing.
        with self._session.reading() as now:
            since = None if before is None else start_of(now.log, before, "before")
            # Only a date or a time needs a pass over the items to find its position.
            weights = [bool(since and since.after), 2]
            on_dated, on_read = split_progress(progress, now.position, weights)
            until = end_of_earlier_work(now, rubric, rater, since, on_dated) if since else None
            drafted = draft_retest(now, name, rubric, rater, before=until, progress=on_read)
        with self._session.writing() as work:
            retest = record_retest(work, drafted)
            return _view_of(work.view, retest)

    def close_retest(self, name: str, *, reason: str) -> RetestView:
        """End a retest that will not be finished.

        Its result stays `unsettled`. Closing it again records nothing. Nobody may close a retest of
        their own work.

        Args:
            name: The retest's name.
            reason: Why, for whoever audits this later.
        """
        reason = check_reason(reason)
        with self._session.writing() as work:
            retest = retest_named(work.retests, name)
            if retest.event.kind == "human":
                check_not_own(self.by, retest.event.rater, "close")
            if event := ending(retest, work.view.retest_outcome(retest), reason):
                work.append(RETESTS_STREAM, event)
                work.flush()
            return _view_of(work.view, work.retests[retest.name])

    def retest(self, name: str, *, as_of: AsOf = None) -> RetestView:
        """Give a retest's result, with the table of old labels against new.

        Args:
            name: The retest's name.
            as_of: A position, time or date to answer as of. The default is now.
        """
        with self._session.reading(as_of) as now:
            return _view_of(now, retest_named(now.retests, name))

    def retests(self, *, rubric: str | None = None, as_of: AsOf = None) -> list[RetestView]:
        """List every retest, in the order of opening.

        Args:
            rubric: Only this rubric. The default is all.
            as_of: A position, time or date to answer as of. The default is now.
        """
        with self._session.reading(as_of) as now:
            now.check_rubric(rubric)
            return [
                _view_of(now, r) for r in now.retests.values() if rubric in (None, r.event.rubric)
            ]


def items_retested(ledger: Service) -> set[str]:
    """The ids of the items in the actor's open retests, whose ratings they must not see."""
    with ledger._session.reading() as now:
        return {one.item for retest in now.open_retests_of(ledger.by) for one in retest.event.drawn}


def _view_of(now: LedgerView, retest: Retest) -> RetestView:
    return retest_view(retest, now.scorer_of(retest), now.retest_outcome(retest))
