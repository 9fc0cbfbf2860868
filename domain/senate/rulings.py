"""Counting the votes after a vote or an unseating, and carrying out a motion that wins."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import takewhile
from typing import Any

from verdict_ledger.domain.decision import Decision, StreamEvent, Sweep, on_latest
from verdict_ledger.domain.drift.alerts import ALERTS_STREAM, Alert, AlertsClosed
from verdict_ledger.domain.items.events import FlagClosed, FlagRaised, ItemHeld, ItemMoved
from verdict_ledger.domain.items.state import Revision
from verdict_ledger.domain.items.status import counting_raters
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rubrics.adoption import Adopt, adopt
from verdict_ledger.domain.rubrics.state import AdoptedRubrics
from verdict_ledger.domain.senate import events
from verdict_ledger.domain.senate.at_risk import DoubtedWork, earliest, in_doubt, raters_at_risk
from verdict_ledger.domain.senate.events import RATERS_STREAM, SENATE_STREAM
from verdict_ledger.domain.senate.redo import RedoRule
from verdict_ledger.domain.senate.state import Case, Senate, was_open

# The events that a ruling records while it flags items, including those that any event of an item
# may cause.
_EFFECTS = (AlertsClosed, events.RaterSuspended, FlagRaised, FlagClosed, ItemMoved, ItemHeld)


def count_votes(
    senate: Senate, case: Case, adopted: AdoptedRubrics, alerts: Sequence[Alert]
) -> Decision:
    """Decide an open case's motion and carry it out, or lapse the case if too few can vote.

    Nothing is decided while the motion can still go either way.
    """
    decision: Decision = []
    case_alerts = case.alerts_now(alerts)
    if motion := case.pending:
        votes_to_come = len(
            (set(motion.electorate) & set(senate.eligible(case_alerts))) - motion.votes.keys()
        )
        if motion.ayes < motion.needed <= motion.ayes + votes_to_come:
            return []
        carried = motion.ayes >= motion.needed
        decided = events.MotionDecided(
            case=case.id,
            result="carried" if carried else "failed",
            note=f"{motion.ayes} of {len(motion.electorate)} voted yes, "
            f"and {motion.needed} {'was' if motion.needed == 1 else 'were'} needed",
        )
        decision.append(StreamEvent(SENATE_STREAM, decided))
        if carried:
            ruled_on, proposed = case_alerts[: motion.alerts_seen], motion.proposed.event
            decision += _carry_out(senate, case, ruled_on, proposed, adopted)
            doubted = in_doubt(case, ruled_on, alerts, adopted)
            return [*decision, *item_sweeps(senate, case, proposed, doubted)]
    if not senate.can_decide(case.opened.event.electorate, case_alerts):
        decision.append(StreamEvent(SENATE_STREAM, events.CaseLapsed(case=case.id)))
    return decision


def _carry_out(
    senate: Senate,
    case: Case,
    alerts: list[Alert],
    motion: events.MotionProposed,
    adopted: AdoptedRubrics,
) -> Decision:
    """Close the alerts that the voters saw, and suspend, reinstate or amend.

    `item_sweeps` gives what a ruling does to items.
    """
    ruling = ruling_text(case, motion)
    decision: Decision = []
    if alerts := [alert for alert in alerts if was_open(alert, case.opened.position)]:
        closed = AlertsClosed(alerts=alerts, reason=ruling, case=case.id, only_listed=True)
        decision.append(StreamEvent(ALERTS_STREAM, closed))
    if motion.motion == "suspend" and motion.rater:
        stopped = events.RaterSuspended(rater=motion.rater, case=case.id)
        decision.append(StreamEvent(RATERS_STREAM, stopped))
    elif motion.motion == "reinstate" and motion.rater:
        reinstated = events.RaterReinstated(rater=motion.rater, case=case.id)
        decision.append(StreamEvent(RATERS_STREAM, reinstated))
    elif motion.rubric:
        others = [other for other in senate.open_cases if other is not case]
        decision += adopt(adopted, Adopt(motion.rubric, ruling, motion.from_now), others, case.id)
    return decision


def ruling_text(case: Case, motion: events.MotionProposed) -> str:
    ruling = f"The Senate ruled {motion.motion} in {case.id}"
    return f"{ruling}: {motion.reason}" if motion.reason else ruling


def item_sweeps(
    senate: Senate, case: Case, motion: events.MotionProposed, doubted: frozenset[DoubtedWork]
) -> list[Sweep]:
    """What a motion does to items: `redo` retracts ratings, and `reopen` and `suspend` flag."""
    onsets = earliest(doubted)
    if redo := redo_rule(senate, case, motion, doubted):
        return [Sweep(redo.events_for, rubric, since) for rubric, since in onsets.items()]
    flag = on_latest(partial(_flag, case, motion, doubted))
    if motion.motion == "reopen":
        return [Sweep(flag, rubric, since) for rubric, since in onsets.items()]
    if motion.motion == "suspend" and onsets:
        return [Sweep(flag, since=min(onsets.values()))]
    return []


def redo_rule(
    senate: Senate, case: Case, motion: events.MotionProposed, doubted: frozenset[DoubtedWork]
) -> RedoRule | None:
    if motion.motion != "redo" or not motion.rater:
        return None
    matter = frozenset(other.id for other in senate.on_the_same_matter(case))
    return RedoRule(case.id, motion.rater, doubted, matter)


def flags_raised(case: Case, later: Iterable[Record[Any]]) -> int:
    """How many items a ruling flagged. Its effects are the first of the `later` events."""
    effects = takewhile(lambda event: isinstance(event, _EFFECTS), (r.event for r in later))
    return sum(isinstance(event, FlagRaised) and event.case == case.id for event in effects)


def _flag(
    case: Case, motion: events.MotionProposed, doubted: frozenset[DoubtedWork], revision: Revision
) -> FlagRaised | None:
    if "manual" in revision.open_flags or revision.reconciliation:
        return None
    names = sorted(rater.name for rater in raters_at_risk(doubted, revision))
    if motion.rater and not names:
        # A suspension also flags what rests on its rater alone since the onset, under any rubric.
        onset = min(work.since for work in doubted)
        raters = [(rater.name, rater.position >= onset) for rater in counting_raters(revision)]
        names = [motion.rater] if raters == [(motion.rater, True)] else []
    if not names:
        return None
    note = ruling_text(case, motion)
    return FlagRaised(
        revision=revision.number, reason="manual", note=note, case=case.id, doubted=names
    )
