"""A case's items: those at risk, those that a motion would affect, and those left over."""

from collections.abc import Iterable, Iterator

from verdict_ledger.core.progress import Progress, split_progress
from verdict_ledger.core.service import Service
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.drift.alerts import Alert
from verdict_ledger.domain.items.retractions import rulings_on, stood_at
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.judges.certificates import LapseCause
from verdict_ledger.domain.senate.at_risk import (
    DoubtedWork,
    doubted_by_alert,
    earliest,
    in_doubt,
    raters_at_risk,
)
from verdict_ledger.domain.senate.rulings import item_sweeps, redo_rule
from verdict_ledger.domain.senate.state import Case, Senate
from verdict_ledger.projections.drift.exposure import AtRiskTally, Exposure, ItemName, Outstanding
from verdict_ledger.projections.engine.store import AnyOf, Where
from verdict_ledger.projections.reports.redo import redone_in
from verdict_ledger.projections.reports.senate import case_view


class CaseItems:
    def __init__(self, now: LedgerView, senate: Senate, case: Case) -> None:
        alerts = alerts_for_cases(now, case.closed_at)
        self._now, self._senate, self._case, self._alerts = now, senate, case, alerts
        self.view = case_view(senate, case, alerts)
        self._doubted = in_doubt(case, self.view.ruled_on, alerts, now.governance)
        # A closed case shows the items as its voters had them.
        self.as_voted = now.at(case.closed_at)

    def count_affected(self, progress: Progress | None = None) -> int:
        """How many items the pending motion would flag, or take a rating from."""
        now, motion = self._now, self._case.motions[-1].proposed.event
        if not (sweeps := item_sweeps(self._senate, self._case, motion, self._doubted)):
            return 0
        passes = split_progress(progress, now.position, [1] * len(sweeps))
        return sum(
            # Ask only for the first event, since a rule expects it to be recorded before the next.
            any(sweep.rule(item))
            for sweep, on_read in zip(sweeps, passes, strict=True)
            for item in now.items(now.item_streams(sweep.rubric, sweep.since - 1), progress=on_read)
        )

    def at_risk(self) -> list[str]:
        """The streams of the decisions at risk."""
        items = _since_the_onset(self.as_voted, self._doubted)
        return [item.stream for item in items if raters_at_risk(self._doubted, item.latest)]

    def exposures(
        self, progress: Progress | None = None
    ) -> tuple[dict[str, Exposure], Exposure, list[ItemName]]:
        """The decisions at risk by alert and in total, and the items that `redo` would spare."""
        view, alerts, adopted = self.view, self._alerts, self._now.governance
        by_alert = doubted_by_alert(view.alerts, alerts, adopted) | doubted_by_alert(
            view.ruled_on, alerts, adopted
        )
        tallies = {work: AtRiskTally([work]) for work in by_alert.values()}
        total, spared = AtRiskTally(self._doubted), []
        case = self._case
        motion = case.pending.proposed.event if case.pending else case.ruling
        redo = motion and redo_rule(self._senate, case, motion, self._doubted)
        for item in _since_the_onset(self.as_voted, [*tallies, *self._doubted], progress):
            for tally in (total, *tallies.values()):
                tally.see(item)
            if redo and redo.leaves_reconciled(item):
                spared.append(ItemName(item.id, item.rubric))
        exposures = {alert: tallies[work].exposure() for alert, work in by_alert.items()}
        return exposures, total.exposure(), spared

    def outstanding(self, progress: Progress | None = None) -> Outstanding | None:
        """For a closed case: the decisions that still rest on ratings which it had in doubt."""
        if not (closed_at := self._case.closed_at) or not self._doubted:
            return None
        matter = [case.id for case in self._senate.on_the_same_matter(self._case)]
        untouched = flagged = 0
        for item in _since_the_onset(self._now, self._doubted, progress):
            raters = raters_at_risk(self._doubted, item.latest)
            if any(stood_at(r, closed_at) for r in raters) and not rulings_on(item, matter):
                is_flagged = "manual" in item.latest.open_flags
                untouched, flagged = untouched + (not is_flagged), flagged + is_flagged
        return Outstanding(untouched, flagged)


def alerts_for_cases(now: LedgerView, closed_at: int | None = None) -> list[Alert]:
    """Every alert, for showing cases.

    Retests after `closed_at` are left out, because the voters of a closed case did not have them.
    """
    # Reading past alerts takes a fold of the log, so skip it if no case has an alert.
    if not any(case.alerts for case in now.senate.cases.values()):
        return []
    then = now.at(closed_at)
    # A later alert may be under a rubric version that did not exist then.
    alerts = now.alerts_without_retests
    return [then.with_retests(a) if a.position <= then.position else a for a in alerts]


def lapse_causes(ledger: Service, name: str) -> dict[int, LapseCause]:
    """The cause of each lapse, by its certificate's position. A case stores only its text."""
    with ledger._session.reading() as now:
        first = now.senate.on_the_same_matter(now.senate.case(name))[0]
        then = now.at(first.opened.position).certificates if first.lapses else []
        return {one.record.position: one.lapse.cause for one in then if one.lapse}


def cards_of_case(now: LedgerView, name: str) -> Where:
    """The rows of the items that a case had redone, or else of its decisions at risk."""
    case = now.senate.case(name)
    if case.ruling and case.ruling.motion == "redo":
        return redone_in(case.id)
    return {"key": AnyOf(CaseItems(now, now.senate, case).at_risk())}


def _since_the_onset(
    view: LedgerView, doubted: Iterable[DoubtedWork], progress: Progress | None = None
) -> Iterator[Item]:
    streams = [
        stream
        for rubric, since in earliest([*doubted]).items()
        for stream in view.item_streams(rubric, after=since - 1)
    ]
    return view.items(streams, progress=progress)
