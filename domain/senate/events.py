"""The Senate's events."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from verdict_ledger.domain.drift.alerts import Alert
from verdict_ledger.domain.erasure import blanks
from verdict_ledger.domain.record import Event
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.senate.motions import MotionKind

SENATE_STREAM = "senate"
# Suspensions have their own stream, because every write must read them.
RATERS_STREAM = "raters"
MotionResult = Literal["carried", "failed", "lapsed"]


class MemberSeated(Event):
    """A member joins the Senate."""

    topic = "senate.seated.v1"
    clear_text = ("member",)
    member: str


class MemberUnseated(Event):
    """A member leaves the Senate."""

    topic = "senate.unseated.v1"
    clear_text = ("member",)
    member: str


class CaseEvent(Event):
    """The base of the events about one case."""

    clear_text: ClassVar[tuple[str, ...]] = ("case",)
    case: str


# This is stored in events, so a released field can never change.
@dataclass(frozen=True, slots=True)
class CaseLapse:
    """The lapse of a judge's certificate, as a case records it.

    - `certificate`: the certificate's position.
    - `onset`: the position of the first rating that the certificate no longer covers.
    - `text`: why it lapsed.
    - `sound_versions`: the judge's versions whose ratings a certificate still covers.
    """

    judge: str
    rubric: str
    certificate: int
    onset: int
    text: str
    sound_versions: list[str]


class CaseOpened(CaseEvent):
    """A case is opened.

    It holds copies of its `alerts` or `lapses`, and its `electorate`, so that its ruling outlives
    any change to them. `follows` is the closed case whose matter it takes up again, if any.
    """

    topic = "case.opened.v1"
    free_text = {"reason": blanks.words}
    clear_text = ("case", "alerts", "electorate", "recused", "follows", "lapses")
    alerts: list[Alert]
    electorate: list[str]
    recused: list[str]
    reason: str | None = None
    follows: str | None = None
    lapses: list[CaseLapse] | None = None


class CaseExtended(CaseEvent):
    """Later alerts on the same rater or pair join an open case."""

    topic = "case.extended.v1"
    clear_text = ("case", "alerts")
    alerts: list[Alert]


class CaseLapsed(CaseEvent):
    """A case ends with no ruling, because too few of its electorate can still vote."""

    topic = "case.lapsed.v1"


class MotionProposed(CaseEvent):
    """A member proposes a motion.

    For `recalibrate`, `reason` is the instruction to the raters. `redo`, `suspend` and `reinstate`
    have a `rater`. `amend` has the new `rubric`, and what its `replay` showed at the time. With
    `from_now`, existing items would keep their rubric version.
    """

    topic = "motion.proposed.v1"
    free_text = {"reason": blanks.words}
    clear_text = ("case", "rater", "rubric", "replay")
    motion: MotionKind
    reason: str | None = None
    rater: str | None = None
    rubric: Rubric | None = None
    from_now: bool = False
    replay: dict[str, Any] | None = None


class VoteCast(CaseEvent):
    """A member votes on the motion that is before a case."""

    topic = "vote.cast.v1"
    free_text = {"reason": blanks.words}
    yes: bool
    reason: str | None = None


class MotionDecided(CaseEvent):
    """A motion carries, fails or lapses. A motion that carries closes its case.

    `note` gives the count of votes, or why the motion lapsed.
    """

    topic = "motion.decided.v1"
    clear_text = ("case", "note")
    result: MotionResult
    note: str | None = None


class RaterSuspended(Event):
    """A ruling suspends a rater, whose new ratings and reconciliations are then refused."""

    topic = "rater.suspended.v1"
    clear_text = ("rater", "case")
    rater: str
    case: str


class RaterReinstated(Event):
    """A ruling ends a rater's suspension."""

    topic = "rater.reinstated.v1"
    clear_text = ("rater", "case")
    rater: str
    case: str
