"""What follows from a vote or from a member's leaving, and what each carried motion does."""

from collections.abc import Sequence
from functools import partial

from verdict_ledger.domain.agreement.alerts import ALERTS_STREAM, Alert, AlertsClosed
from verdict_ledger.domain.decision import Addressed, Decision, Sweep
from verdict_ledger.domain.items.events import FlagRaised
from verdict_ledger.domain.items.state import Revision
from verdict_ledger.domain.items.status import counting_raters
from verdict_ledger.domain.rubrics.adoption import Adopt, adopt
from verdict_ledger.domain.rubrics.state import AdoptedRubrics
from verdict_ledger.domain.senate import events
from verdict_ledger.domain.senate.events import RATERS_STREAM, SENATE_STREAM
from verdict_ledger.domain.senate.state import Case, Senate


def count_votes(
    senate: Senate, case: Case, adopted: AdoptedRubrics, alerts: Sequence[Alert]
) -> Decision:
    """Nothing, while the motion before an open case can still go either way."""
    decision: Decision = []
    own = case.alerts_now(alerts)
    if motion := case.pending:
        to_come = len((set(motion.electorate) & set(senate.eligible(own))) - motion.votes.keys())
        if motion.ayes < motion.needed <= motion.ayes + to_come:
            return []
        carried = motion.ayes >= motion.needed
        decided = events.MotionDecided(
            case=case.id,
            result="carried" if carried else "failed",
            note=f"{motion.ayes} of {len(motion.electorate)} voted yes, "
            f"and {motion.needed} {'was' if motion.needed == 1 else 'were'} needed",
        )
        decision.append(Addressed(SENATE_STREAM, decided))
        if carried:
            seen = own[: motion.alerts_seen]
            return decision + _carry_out(senate, case, seen, motion.proposed.event, adopted)
    if not senate.can_decide(case.opened.event.electorate, own):
        decision.append(Addressed(SENATE_STREAM, events.CaseLapsed(case=case.id)))
    return decision


def _carry_out(
    senate: Senate,
    case: Case,
    alerts: list[Alert],
    motion: events.MotionProposed,
    adopted: AdoptedRubrics,
) -> Decision:
    """A ruling closes the alerts that its voters had. To dismiss or recalibrate does no more."""
    ruling = f"The Senate ruled {motion.motion} in {case.id}"
    ruling += f": {motion.reason}" if motion.reason else ""
    decision: Decision = []
    if alerts:
        closed = AlertsClosed(alerts=alerts, reason=ruling, case=case.id, only_listed=True)
        decision.append(Addressed(ALERTS_STREAM, closed))
    if motion.motion == "reopen":
        decision += reopen(alerts, ruling)
    elif motion.motion == "suspend" and motion.rater:
        decision += suspend(case, alerts, motion.rater, ruling)
    elif motion.motion == "reinstate" and motion.rater:
        reinstated = events.RaterReinstated(rater=motion.rater, case=case.id)
        decision.append(Addressed(RATERS_STREAM, reinstated))
    elif motion.rubric:
        others = [other for other in senate.open_cases if other is not case]
        decision += adopt(adopted, Adopt(motion.rubric, ruling, motion.from_now), others, case.id)
    return decision


def reopen(alerts: list[Alert], ruling: str) -> Decision:
    """Flag what an alert's raters have rated since its onset."""
    stretches = dict.fromkeys((a.rubric, tuple(a.people), a.onset_position) for a in alerts)
    return [
        Sweep(partial(_flag_if_rated, names=names, onset=onset, note=ruling), rubric, onset)
        for rubric, names, onset in stretches
    ]


def suspend(case: Case, alerts: list[Alert], rater: str, ruling: str) -> Decision:
    """Stop the rater, and flag the decisions since the onset that rest on them alone."""
    stopped = Addressed(RATERS_STREAM, events.RaterSuspended(rater=rater, case=case.id))
    if not alerts:
        return [stopped]
    onset = min(alert.onset_position for alert in alerts)
    rule = partial(_flag_if_resting_on, name=rater, onset=onset, note=ruling)
    return [stopped, Sweep(rule, since=onset)]


def _flag_if_rated(
    revision: Revision, names: tuple[str, ...], onset: int, note: str
) -> FlagRaised | None:
    rated = any(r.name in names and r.position >= onset for r in revision.raters.values())
    return _flag(revision, note) if rated else None


def _flag_if_resting_on(revision: Revision, name: str, onset: int, note: str) -> FlagRaised | None:
    alone = [(r.name, r.position >= onset) for r in counting_raters(revision)] == [(name, True)]
    return _flag(revision, note) if alone and not revision.reconciliation else None


def _flag(revision: Revision, note: str) -> FlagRaised | None:
    if "manual" in revision.open_flags:
        return None
    return FlagRaised(revision=revision.number, reason="manual", note=note)
