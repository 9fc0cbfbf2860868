"""Drafting a motion, and carrying out one that has carried."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from verdict_ledger.core.unit_of_work import Batch
from verdict_ledger.core.view import Snapshot
from verdict_ledger.domain.agreement.alerts import ALERTS_STREAM, AlertsClosed
from verdict_ledger.domain.errors import InvalidInput, NotFound, Refused, suggestion
from verdict_ledger.domain.governance import RATERS_STREAM, RaterReinstated, RaterSuspended
from verdict_ledger.domain.items.events import FlagRaised
from verdict_ledger.domain.items.state import Revision
from verdict_ledger.domain.items.status import counting_raters
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.senate import events
from verdict_ledger.domain.senate.decide import Case
from verdict_ledger.domain.text import listed
from verdict_ledger.projections.agreement.report import known_raters
from verdict_ledger.projections.drift.report import read_alerts
from verdict_ledger.services.rubrics import adoption

USUAL_INSTRUCTION = "Go through the items on which you differ, and agree how to apply the rubric"
FLIPS_KEPT = 200


def subject_of(now: Snapshot, case: Case, motion: str, named: str | None) -> str:
    """The rater whom a suspension or reinstatement is about."""
    suspended = now.governance.suspended
    likely = (
        {a.shifted_rater for a in case.alerts} - {None} if motion == "suspend" else {*suspended}
    )
    rater = named or (likely.pop() if len(likely) == 1 else None)
    if rater is None:
        raise InvalidInput(f"Say whom to {motion}, with --rater NAME.", "rater")
    if motion == "reinstate":
        if rater not in suspended:
            raise Refused(
                f"{rater!r} is not suspended. Suspended: {listed([*suspended]) or 'none'}."
            )
        return rater
    if rater in suspended:
        raise Refused(f"{rater!r} is already suspended, by {suspended[rater]}.")
    known = {name for alert in case.alerts for name in alert.raters}
    if rater not in known:
        known = {
            name for rubric in now.governance.rubrics for name in known_raters(now.store, rubric)
        }
    if rater not in known:
        raise NotFound(f"{rater!r} has rated nothing in this ledger.{suggestion(rater, known)}")
    return rater


def amendment(now: Snapshot, candidate: Rubric, *, from_now: bool) -> dict[str, Any]:
    """The fields of a motion to amend. Its replay is kept as the voters were shown it."""
    rubric = adoption.completed(now, candidate)
    if adoption.changes_nothing(now, rubric, from_now=from_now):
        raise Refused(f"This is the version of {rubric.name} that is already in force.")
    replay = adoption.replay(now, rubric)
    long_lists = ("flips", "needs_rerating", "overruled", "legacy")
    short = replace(replay, **{name: getattr(replay, name)[:FLIPS_KEPT] for name in long_lists})
    totals = {name: len(getattr(replay, name)) for name in long_lists}
    return {"rubric": rubric, "from_now": from_now, "replay": asdict(short) | {"totals": totals}}


def join_late_alerts(batch: Batch, case: Case) -> None:
    alerts = read_alerts(batch.store)
    if late := [a for a in alerts if a.open and case.concerns(a) and not batch.senate.case_with(a)]:
        batch.append(events.SENATE_STREAM, events.CaseExtended(case=case.id, alerts=late))


def carry_out(batch: Batch, case: Case) -> None:
    motion = case.motions[-1].proposed.event
    ruling = f"The Senate ruled {motion.motion} in {case.id}"
    ruling += f": {motion.reason}" if motion.reason else ""
    if case.alerts:
        batch.append(ALERTS_STREAM, AlertsClosed(alerts=case.alerts, reason=ruling, case=case.id))
    if motion.motion == "reopen":
        for alert in {(a.rubric, *a.raters, a.onset_position): a for a in case.alerts}.values():
            _flag(batch, alert.rubric, alert.onset_position, ruling, _rated_by(alert.raters))
    elif motion.motion == "suspend" and motion.rater:
        batch.append(RATERS_STREAM, RaterSuspended(rater=motion.rater, case=case.id))
        if case.alerts:
            onset = min(alert.onset_position for alert in case.alerts)
            _flag(batch, None, onset, ruling, _resting_on(motion.rater))
    elif motion.motion == "reinstate" and motion.rater:
        batch.append(RATERS_STREAM, RaterReinstated(rater=motion.rater, case=case.id))
    elif motion.rubric:
        adoption.adopt(batch, motion.rubric, ruling, from_now=motion.from_now)


# Whether to flag a revision, given the position of the onset.
Affected = Callable[[Revision, int], bool]


def _rated_by(names: list[str]) -> Affected:
    return lambda revision, onset: any(
        rater.name in names and rater.position >= onset for rater in revision.raters.values()
    )


def _resting_on(name: str) -> Affected:
    return lambda revision, onset: (
        not revision.reconciliation
        and [(r.name, r.position >= onset) for r in counting_raters(revision)] == [(name, True)]
    )


def _flag(batch: Batch, rubric: str | None, onset: int, note: str, affected: Affected) -> None:
    for item in batch.editing(batch.item_streams(rubric, after=onset - 1)):
        revision = item.latest
        if "manual" not in revision.open_flags and affected(revision, onset):
            batch.emit(item, FlagRaised(revision=revision.number, reason="manual", note=note))
