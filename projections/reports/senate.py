"""The Senate as it is shown: members, cases, motions and votes."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from verdict_ledger.domain.access.accounts import Accounts, revoked_keys
from verdict_ledger.domain.drift.alerts import Alert
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.handles import handle_key
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.senate.events import CaseLapse, CaseOpened, MotionResult
from verdict_ledger.domain.senate.motions import MotionKind
from verdict_ledger.domain.senate.state import Case, Motion, Senate, evidence_id, was_open
from verdict_ledger.domain.text import listed


@dataclass(frozen=True, slots=True)
class VoteView:
    """A member's vote.

    `recused_since` is true if later evidence has recused the voter. The vote still stands.
    """

    by: str
    yes: bool
    reason: str | None
    position: int
    recused_since: bool = False


@dataclass(frozen=True, slots=True)
class MotionView:
    """A motion, with its votes and its result.

    - `rater`: whom a motion to redo, suspend or reinstate is about.
    - `rubric`, `replay`: for `amend`, the new version and its replay when it was proposed, with
      long lists cut short. With `from_now`, existing items keep their version.
    - `needed`: how many votes in favour carry it.
    - `awaiting`: who has yet to vote, while it is pending.
    - `result`: `carried`, `failed` or `lapsed`, or null while it is pending. `note` says why.
    - `flags`, `retracts`: how many items it would flag, or take a rating from, or did so. Only
      `dossier`, `propose` and `vote` count these, and not for a blind rater.
    """

    motion: MotionKind
    by: str
    position: int
    reason: str | None
    rater: str | None
    rubric: Rubric | None
    from_now: bool
    replay: dict[str, Any] | None
    votes: list[VoteView]
    needed: int
    awaiting: list[str]
    result: MotionResult | None
    note: str | None
    flags: int | None = None
    retracts: int | None = None


@dataclass(frozen=True, slots=True)
class CaseView:
    """A case before the Senate.

    - `position`, `closed_at`: the positions at which it was opened and closed.
    - `ruling`: the motion that carried. A closed case with no ruling has lapsed.
    - `evidence_id`: changes when an alert joins the case, or another rater is named. Pass it to
      `vote`.
    - `left_open`: the alerts that came after voting began, which the last motion does not close.
    - `lapses`: the lapses of certificates that the case is about.
    - `follows`, `followed_by`: the closed case that it was opened on, and the later cases on the
      same matter.
    """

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
    ruling: MotionKind | None
    closed_at: int | None
    evidence_id: str = field(default="", kw_only=True)
    left_open: list[str] = field(default_factory=list, kw_only=True)
    lapses: list[CaseLapse] = field(default_factory=list, kw_only=True)
    follows: str | None = field(default=None, kw_only=True)
    followed_by: list[str] = field(default_factory=list, kw_only=True)

    @property
    def ruled_on(self) -> list[Alert]:
        """The alerts that a ruling would be about, or was."""
        return [alert for alert in self.alerts if alert.id not in self.left_open]

    @property
    def closes(self) -> list[Alert]:
        """The alerts in `ruled_on` that an earlier case has not closed already."""
        return [alert for alert in self.ruled_on if was_open(alert, self.position)]


@dataclass(frozen=True, slots=True)
class SenateView:
    """The Senate's members, the suspended raters and every case.

    `revoked` lists the members whose account is revoked. They cannot sign in to vote, but count in
    each new electorate until they are unseated.
    """

    members: list[str]
    suspended: list[str]
    cases: list[CaseView]
    revoked: list[str] = field(default_factory=list)


def senate_view(
    senate: Senate, governance: Governance, alerts: Sequence[Alert], accounts: Accounts
) -> SenateView:
    cases = [case_view(senate, case, alerts) for case in senate.cases.values()]
    revoked_accounts = revoked_keys(accounts)
    revoked = [name for name in senate.members if handle_key(name) in revoked_accounts]
    return SenateView(list(senate.members), sorted(governance.suspended), cases, revoked)


def case_view(senate: Senate, case: Case, alerts: Sequence[Alert]) -> CaseView:
    """An open case shows each alert that belongs in it, before any event has added it."""
    opened, case_alerts = case.opened, senate.alerts_in(case, alerts)
    last = case.motions[-1] if case.motions else None
    ruling, matter = case.ruling.motion if case.ruling else None, senate.on_the_same_matter(case)
    count_ruled_on = last.alerts_seen if last and (case.closed_at or case.pending) else None
    # An alert that stays open after its case has closed may go on to name someone else. For such an
    # alert, take the recusals from the case's own copy.
    count_closed = len(case_alerts[:count_ruled_on]) if ruling else 0
    recusing = (
        case_alerts[:count_closed] + case.alerts[count_closed:] if case.closed_at else case_alerts
    )
    concerned = {handle_key(name) for alert in recusing for name in alert.recused}
    newly_recused = [name for name in opened.event.electorate if handle_key(name) in concerned]
    motions = [
        _motion(senate.eligible(case_alerts), newly_recused, motion) for motion in case.motions
    ]
    view = CaseView(
        case=case.id,
        open=case.closed_at is None,
        electorate=opened.event.electorate,
        recused=opened.event.recused + newly_recused,
        reason=opened.event.reason,
        opened_by=opened.by,
        opened_at=datetime.fromisoformat(opened.recorded_at),
        position=opened.position,
        alerts=case_alerts,
        motions=motions,
        ruling=ruling,
        closed_at=case.closed_at,
        evidence_id=evidence_id(case_alerts),
        left_open=[]
        if count_ruled_on is None
        else [alert.id for alert in case_alerts[count_ruled_on:]],
        lapses=case.lapses,
        follows=opened.event.follows,
        followed_by=[other.id for other in matter if other.opened.position > opened.position],
    )
    # The Senate's events are cached between transactions, so a caller must not be able to change
    # them through the view.
    return deepcopy(view)


def motion_words(motion: MotionKind, subject: str | None) -> str:
    """A motion as the words after "to". `subject` is the rater or rubric that it is about."""
    return f"{motion} {'the work of ' * (motion == 'redo')}{subject}" if subject else motion


def opened_on(event: CaseOpened) -> str:
    """The words that follow a case's name, such as ` on case-1`. A question has none."""
    if event.follows:
        return f" on {event.follows}"
    if event.lapses:
        return f" on the lapsed certificate of {event.lapses[0].judge}"
    return f" on {listed([alert.id for alert in event.alerts])}" if event.alerts else ""


def _motion(eligible: list[str], recused: list[str], motion: Motion) -> MotionView:
    proposed, decided = motion.proposed.event, motion.decided
    able = [] if decided else [name for name in motion.electorate if name in eligible]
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
            VoteView(v.by, v.event.yes, v.event.reason, v.position, v.by in recused)
            for v in motion.votes.values()
        ],
        needed=motion.needed,
        awaiting=[name for name in able if name not in motion.votes],
        result=decided.event.result if decided else None,
        note=decided.event.note if decided else None,
    )
