"""`Ledger`'s methods for retests."""

from verdict_ledger.core.as_of import AsOf, Moment, start_of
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
        self, name: str, *, rubric: str, rater: str, before: Moment | None = None
    ) -> RetestView:
        """Draw a sample of what a rater rated before an onset, for them to rate again.

        `before` is a position or a date. It defaults to the onset of the alert on that rater.
        """
        check_not_own(self.by, clean_handle(rater), "open")
        # The long search comes before the lock, so that others can go on writing.
        with self._session.reading() as now:
            since = None if before is None else start_of(now.log, before, "before")
            until = None if since is None else end_of_earlier_work(now, rubric, rater, since)
            drafted = draft_retest(now, name, rubric, rater, before=until)
        with self._session.writing() as work:
            retest = record_retest(work, drafted)
            return shown(work.view, retest)

    def close_retest(self, name: str, *, reason: str) -> RetestView:
        """End a retest that will not be finished. It stays unsettled. A repeat records nothing."""
        reason = check_reason(reason)
        with self._session.writing() as work:
            retest = retest_named(work.retests, name)
            if retest.event.kind == "human":
                check_not_own(self.by, retest.event.rater, "close")
            if event := ending(retest, work.view.retest_outcome(retest), reason):
                work.append(RETESTS_STREAM, event)
                work.flush()
            return shown(work.view, work.retests[retest.name])

    def retest(self, name: str, *, as_of: AsOf = None) -> RetestView:
        """A retest's result, with the table of old labels against new."""
        with self._session.reading(as_of) as now:
            return shown(now, retest_named(now.retests, name))

    def retests(self, *, rubric: str | None = None, as_of: AsOf = None) -> list[RetestView]:
        """Every retest, in the order of opening."""
        with self._session.reading(as_of) as now:
            now.check_rubric(rubric)
            return [shown(now, r) for r in now.retests.values() if rubric in (None, r.event.rubric)]


def items_retested(ledger: Service) -> set[str]:
    """The ids of the items that whoever is acting must not see the ratings of, for now."""
    with ledger._session.reading() as now:
        return {one.item for retest in now.open_retests_of(ledger.by) for one in retest.event.drawn}


def shown(now: LedgerView, retest: Retest) -> RetestView:
    return retest_view(retest, now.scorer_of(retest), now.retest_outcome(retest))
