"""What follows from a vote or from a member's leaving, and what each carried motion does."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from itertools import takewhile
from typing import Any

from verdict_ledger.domain.decision import Addressed, Decision, Sweep, on_latest
from verdict_ledger.domain.drift.alerts import ALERTS_STREAM, Alert, AlertsClosed
from verdict_ledger.domain.items.events import FlagClosed, FlagRaised, ItemHeld, ItemMoved
from verdict_ledger.domain.items.state import Revision
from verdict_ledger.domain.items.status import counting_raters
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rubrics.adoption import Adopt, adopt
from verdict_ledger.domain.rubrics.state import AdoptedRubrics
from verdict_ledger.domain.senate import events
from verdict_ledger.domain.senate.at_risk import Stretch, earliest, stretches
from verdict_ledger.domain.senate.events import RATERS_STREAM, SENATE_STREAM
from verdict_ledger.domain.senate.state import Case, Senate

# What a motion that flags items records, and what may follow from any event of an item.
_EFFECTS = (AlertsClosed, events.RaterSuspended, FlagRaised, FlagClosed, ItemMoved, ItemHeld)
# Makes a ruling's flag, given the number of a revision.
_Flag = Callable[..., FlagRaised]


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
            seen, proposed = own[: motion.alerts_seen], motion.proposed.event
            decision += _carry_out(senate, case, seen, proposed, adopted)
            return [*decision, *flagging(case, proposed, stretches(seen, alerts, adopted).values())]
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
    """A ruling closes the alerts that its voters had. `flagging` has what it does to items."""
    ruling = ruling_text(case, motion)
    decision: Decision = []
    if alerts:
        closed = AlertsClosed(alerts=alerts, reason=ruling, case=case.id, only_listed=True)
        decision.append(Addressed(ALERTS_STREAM, closed))
    if motion.motion == "suspend" and motion.rater:
        stopped = events.RaterSuspended(rater=motion.rater, case=case.id)
        decision.append(Addressed(RATERS_STREAM, stopped))
    elif motion.motion == "reinstate" and motion.rater:
        reinstated = events.RaterReinstated(rater=motion.rater, case=case.id)
        decision.append(Addressed(RATERS_STREAM, reinstated))
    elif motion.rubric:
        others = [other for other in senate.open_cases if other is not case]
        decision += adopt(adopted, Adopt(motion.rubric, ruling, motion.from_now), others, case.id)
    return decision


def ruling_text(case: Case, motion: events.MotionProposed) -> str:
    ruling = f"The Senate ruled {motion.motion} in {case.id}"
    return f"{ruling}: {motion.reason}" if motion.reason else ruling


def flagging(
    case: Case, motion: events.MotionProposed, doubted: Collection[Stretch]
) -> list[Sweep]:
    """`reopen` flags the decisions at risk, and `suspend` those that rest on its rater alone."""
    flag = partial(FlagRaised, reason="manual", note=ruling_text(case, motion), case=case.id)
    if motion.motion == "reopen":
        rule = partial(_flag_if_at_risk, doubted=set(doubted), flag=flag)
        return [
            Sweep(on_latest(rule), rubric, since) for rubric, since in earliest(doubted).items()
        ]
    if motion.motion == "suspend" and motion.rater and doubted:
        onset = min(stretch.since for stretch in doubted)
        rule = partial(_flag_if_resting_on, name=motion.rater, onset=onset, flag=flag)
        return [Sweep(on_latest(rule), since=onset)]
    return []


def flags_raised(case: Case, later: Iterable[Record[Any]]) -> int:
    """How many items a ruling flagged, from the events after it, which begin with its effects."""
    effects = takewhile(lambda event: isinstance(event, _EFFECTS), (r.event for r in later))
    return sum(isinstance(event, FlagRaised) and event.case == case.id for event in effects)


def _flag_if_at_risk(revision: Revision, doubted: set[Stretch], flag: _Flag) -> FlagRaised | None:
    at_risk = any(stretch.puts_at_risk(revision) for stretch in doubted)
    return _flag(revision, flag) if at_risk else None


def _flag_if_resting_on(
    revision: Revision, name: str, onset: int, flag: _Flag
) -> FlagRaised | None:
    alone = [(r.name, r.position >= onset) for r in counting_raters(revision)] == [(name, True)]
    return _flag(revision, flag) if alone and not revision.reconciliation else None


def _flag(revision: Revision, flag: _Flag) -> FlagRaised | None:
    return None if "manual" in revision.open_flags else flag(revision=revision.number)
