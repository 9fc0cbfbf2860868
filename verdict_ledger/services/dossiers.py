"""Gathering a case's evidence, and counting the items that its motion affects."""

from dataclasses import fields, replace
from itertools import chain
from typing import Any

from verdict_ledger.core.progress import Progress, split_progress
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.drift.alerts import Alert, Retested
from verdict_ledger.domain.drift.series import NEAR
from verdict_ledger.domain.retests.bearing import each_once, retests_in, since_lapse
from verdict_ledger.domain.senate.events import CaseLapse, MotionProposed
from verdict_ledger.domain.senate.motions import FLAGGING
from verdict_ledger.domain.senate.rulings import flags_raised
from verdict_ledger.domain.senate.state import Case, Senate
from verdict_ledger.projections.drift.dossier import Dossier, RetracedSeries
from verdict_ledger.projections.replay.proposed import as_proposed, trial_of
from verdict_ledger.projections.reports.redo import redo_of, redone_items
from verdict_ledger.projections.reports.senate import CaseView
from verdict_ledger.services.case_items import CaseItems
from verdict_ledger.services.rubrics.candidates import replay


def dossier_of(now: LedgerView, case: Case, progress: Progress | None) -> Dossier:
    items = CaseItems(now, now.senate, case)
    # The passes over the items, in order. One that this case does not need has no weight.
    weights = [bool(case.pending), 1, *[1] * len(items.view.alerts), bool(case.closed_at)]
    on_motion, on_exposures, *on_alerts, on_outstanding = split_progress(
        progress, now.position, weights
    )
    view = _view_with_count(now, case, items, on_motion)
    replay_now = _replay_now(now, case.pending.proposed.event, on_motion) if case.pending else None
    by_alert, at_risk, left_reconciled = items.exposures(on_exposures)
    evidence = [
        _retraced(items.as_voted, alert, on_alert).evidence(by_alert[alert.id])
        for alert, on_alert in zip(view.alerts, on_alerts, strict=True)
    ]
    redone = redone_items(now.store, case.id) if view.ruling == "redo" else []
    return Dossier(
        **{field.name: getattr(view, field.name) for field in fields(view)},
        evidence=evidence,
        at_risk=at_risk if case.has_onset else None,
        replay_now=replay_now,
        redo=redo_of(redone) if view.ruling == "redo" else None,
        redone=redone,
        left_reconciled=left_reconciled,
        outstanding=items.outstanding(on_outstanding),
        retests=_retests(now, view.alerts, case.lapses),
    )


def _replay_now(
    now: LedgerView, motion: MotionProposed, progress: Progress
) -> dict[str, Any] | None:
    if motion.rubric is None:
        return None
    return as_proposed(replay(now, motion.rubric, progress, trial_of(motion.replay or {})))


def counted_case_view(
    now: LedgerView, senate: Senate, name: str, progress: Progress | None
) -> CaseView:
    case = senate.case(name)
    return _view_with_count(now, case, CaseItems(now, senate, case), progress)


def _view_with_count(
    now: LedgerView, case: Case, items: CaseItems, progress: Progress | None
) -> CaseView:
    """A case's view, with the number of items that its last motion would affect, or did."""
    view, last = items.view, items.view.motions[-1] if case.motions else None
    if not last or last.result not in (None, "carried"):
        return view
    if last.motion == "redo":
        count = (
            items.count_affected(progress)
            if case.pending
            else len(redone_items(now.store, case.id))
        )
        last = replace(last, retracts=count)
    elif last.motion in FLAGGING:
        later = chain.from_iterable(now.log.pages(after=case.closed_at or now.position))
        last = replace(
            last,
            flags=items.count_affected(progress) if case.pending else flags_raised(case, later),
        )
    return replace(view, motions=[*view.motions[:-1], last])


def _retests(now: LedgerView, alerts: list[Alert], lapses: list[CaseLapse]) -> list[Retested]:
    """Every retest of a case's raters, as it stands now."""
    of_lapses = (
        since_lapse(retest, now.retest_outcome(retest), lapse.onset)
        for lapse in lapses
        for retest in now.retests.values()
        if retest.event.rubric == lapse.rubric and retest.is_of(lapse.judge)
    )
    return each_once([*of_lapses, *retests_in([*map(now.with_retests, alerts)])])


def _retraced(now: LedgerView, alert: Alert, progress: Progress | None) -> RetracedSeries:
    """Retrace an alert's series, from far enough before its onset to find a judge's changes."""
    reach = 20 * NEAR
    while True:
        after = max(0, alert.onset_position - reach)
        items = now.items(now.item_streams(alert.rubric, after=after), progress=progress)
        series = RetracedSeries(alert, items, after)
        if not after or series.count_before_onset >= min(NEAR, alert.onset - 1):
            return series
        # Only the first try reports, so that the bar never moves back.
        reach, progress = reach * 8, None
