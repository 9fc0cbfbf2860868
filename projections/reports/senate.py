"""The Senate as it is shown: members, cases, motions and votes."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from verdict_ledger.domain.agreement.alerts import Alert
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.senate.events import MotionKind, Result
from verdict_ledger.domain.senate.state import Case, Motion, Senate


@dataclass(frozen=True, slots=True)
class VoteView:
    by: str
    yes: bool
    reason: str | None
    position: int


@dataclass(frozen=True, slots=True)
class MotionView:
    motion: MotionKind
    by: str
    position: int
    reason: str | None
    rater: str | None
    # For `amend`: the new version, and its replay when it was proposed, with long lists cut short.
    rubric: Rubric | None
    from_now: bool
    replay: dict[str, Any] | None
    votes: list[VoteView]
    needed: int
    # Who has yet to vote, while it is pending.
    awaiting: list[str]
    # None while it is pending.
    result: Result | None
    note: str | None


@dataclass(frozen=True, slots=True)
class CaseView:
    case: str
    open: bool
    electorate: list[str]
    recused: list[str]
    reason: str | None
    opened_by: str
    opened_at: datetime
    position: int
    alerts: list[Alert]
    motions: list[MotionView]
    # The motion that carried. A case that closed without one lapsed.
    ruling: MotionKind | None
    closed_at: int | None


@dataclass(frozen=True, slots=True)
class SenateView:
    members: list[str]
    suspended: list[str]
    cases: list[CaseView]


def senate_view(senate: Senate, governance: Governance) -> SenateView:
    cases = [case_view(senate, case) for case in senate.cases.values()]
    return SenateView(list(senate.members), sorted(governance.suspended), cases)


def case_view(senate: Senate, case: Case) -> CaseView:
    opened, motions = case.opened, [_motion(senate, motion) for motion in case.motions]
    ruling = motions[-1].motion if motions and motions[-1].result == "carried" else None
    return CaseView(
        case=case.id,
        open=case.closed_at is None,
        electorate=opened.event.electorate,
        recused=opened.event.recused,
        reason=opened.event.reason,
        opened_by=opened.by,
        opened_at=datetime.fromisoformat(opened.recorded_at),
        position=opened.position,
        # The event that closes a ruling's alerts comes straight after the ruling.
        alerts=[
            replace(alert, open=False, closed_at=case.closed_at + 1)
            if ruling and case.closed_at
            else alert
            for alert in case.alerts
        ],
        motions=motions,
        ruling=ruling,
        closed_at=case.closed_at,
    )


def _motion(senate: Senate, motion: Motion) -> MotionView:
    proposed, decided = motion.proposed.event, motion.decided
    able = [] if decided else [name for name in motion.electorate if name in senate.members]
    return MotionView(
        motion=proposed.motion,
        by=motion.proposed.by,
        position=motion.proposed.position,
        reason=proposed.reason,
        rater=proposed.rater,
        rubric=proposed.rubric,
        from_now=proposed.from_now,
        replay=proposed.replay,
        votes=[
            VoteView(v.by, v.event.yes, v.event.reason, v.position) for v in motion.votes.values()
        ],
        needed=motion.needed,
        awaiting=[name for name in able if name not in motion.votes],
        result=decided.event.result if decided else None,
        note=decided.event.note if decided else None,
    )
