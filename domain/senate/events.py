"""The Senate's events."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from verdict_ledger.domain.drift.alerts import Alert
from verdict_ledger.domain.erasure import blanks
from verdict_ledger.domain.record import Event
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.senate.motions import MotionKind

SENATE_STREAM = "senate"
# Suspensions have their own stream, because every write reads it.
RATERS_STREAM = "raters"
Result = Literal["carried", "failed", "lapsed"]


class MemberSeated(Event):
    topic = "senate.seated.v1"
    clear_text = ("member",)
    member: str


class MemberUnseated(Event):
    topic = "senate.unseated.v1"
    clear_text = ("member",)
    member: str


class CaseEvent(Event):
    clear_text: ClassVar[tuple[str, ...]] = ("case",)
    case: str


@dataclass(frozen=True, slots=True)
class CaseLapse:
    """The lapse of a judge's certificate. It is stored in events, so its fields are fixed."""

    judge: str
    rubric: str
    # The positions of the certificate, and of the first rating that it no longer covers.
    certificate: int
    onset: int
    text: str
    # The ids of the judge's versions whose ratings a certificate still covers.
    sound_versions: list[str]


class CaseOpened(CaseEvent):
    """Copies the evidence and the electorate, so that a ruling outlives any change to either."""

    topic = "case.opened.v1"
    free_text = {"reason": blanks.words}
    clear_text = ("case", "alerts", "electorate", "recused", "follows", "lapses")
    alerts: list[Alert]
    electorate: list[str]
    recused: list[str]
    reason: str | None = None
    # The closed case whose alerts and lapses it takes up again.
    follows: str | None = None
    lapses: list[CaseLapse] | None = None


class CaseExtended(CaseEvent):
    """Later alerts on the same matter join the open case."""

    topic = "case.extended.v1"
    clear_text = ("case", "alerts")
    alerts: list[Alert]


class CaseLapsed(CaseEvent):
    """Too few of its electorate are still seated for any motion to carry."""

    topic = "case.lapsed.v1"


class MotionProposed(CaseEvent):
    topic = "motion.proposed.v1"
    free_text = {"reason": blanks.words}
    clear_text = ("case", "rater", "rubric", "replay")
    motion: MotionKind
    # For `recalibrate`, this is the instruction to the raters.
    reason: str | None = None
    rater: str | None = None
    # For `amend`: the new version, and what its replay showed when it was proposed.
    rubric: Rubric | None = None
    from_now: bool = False
    replay: dict[str, Any] | None = None


class VoteCast(CaseEvent):
    topic = "vote.cast.v1"
    free_text = {"reason": blanks.words}
    yes: bool
    reason: str | None = None


class MotionDecided(CaseEvent):
    """A carried motion closes its case."""

    topic = "motion.decided.v1"
    clear_text = ("case", "note")
    result: Result
    note: str | None = None


class RaterSuspended(Event):
    topic = "rater.suspended.v1"
    clear_text = ("rater", "case")
    rater: str
    case: str


class RaterReinstated(Event):
    topic = "rater.reinstated.v1"
    clear_text = ("rater", "case")
    rater: str
    case: str
