"""The Senate's state, which is a fold of its stream."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from verdict_ledger.domain.drift.alerts import Alert, series_of
from verdict_ledger.domain.drift.findings import subjects
from verdict_ledger.domain.errors import NotFound
from verdict_ledger.domain.handles import handle_key
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.senate import events
from verdict_ledger.domain.text import some_of


@dataclass(slots=True)
class Motion:
    proposed: Record[events.MotionProposed]
    electorate: list[str]
    votes: dict[str, Record[events.VoteCast]] = field(default_factory=dict)
    decided: Record[events.MotionDecided] | None = None
    # How many of the case's alerts were before the first voter. A ruling closes only those.
    alerts_seen: int | None = None

    @property
    def needed(self) -> int:
        return len(self.electorate) // 2 + 1

    @property
    def ayes(self) -> int:
        return sum(vote.event.yes for vote in self.votes.values())

    @property
    def carried(self) -> Record[events.MotionDecided] | None:
        """Its decision, if that was in favour."""
        return self.decided if self.decided and self.decided.event.result == "carried" else None


@dataclass(slots=True)
class Case:
    opened: Record[events.CaseOpened]
    alerts: list[Alert]
    motions: list[Motion] = field(default_factory=list)
    closed_at: int | None = None

    @property
    def id(self) -> str:
        return self.opened.event.case

    @property
    def lapses(self) -> list[events.CaseLapse]:
        return self.opened.event.lapses or []

    @property
    def has_onset(self) -> bool:
        """False for a case on a question, which therefore puts no decisions at risk."""
        return bool(self.alerts or self.lapses)

    @property
    def ruling(self) -> events.MotionProposed | None:
        """The motion that carried, if one did."""
        last = self.motions[-1] if self.motions else None
        return last.proposed.event if last and last.carried else None

    @property
    def pending(self) -> Motion | None:
        return self.motions[-1] if self.motions and not self.motions[-1].decided else None

    def amendment(self, position: int | None) -> tuple[Rubric, dict[str, Any]]:
        """The rubric and the replay of the motion to amend at a position, or of the last one."""
        for motion in reversed(self.motions):
            event = motion.proposed.event
            if event.rubric and event.replay and position in (None, motion.proposed.position):
                return event.rubric, event.replay
        raise NotFound(f"{self.id} has no {'such ' * (position is not None)}motion to amend.")

    def alerts_now(self, alerts: Sequence[Alert]) -> list[Alert]:
        """Its alerts with the evidence that has come since they were copied into it."""
        current = {alert.id: alert for alert in alerts}
        return [current.get(alert.id, alert) for alert in self.alerts]


class Senate:
    def __init__(self) -> None:
        self.members: list[str] = []
        self.cases: dict[str, Case] = {}

    def case(self, name: str | int) -> Case:
        found = self.cases.get(f"case-{str(name).strip().removeprefix('case-')}")
        if found is None:
            raise NotFound(f"There is no case {name!r}. Cases: {some_of([*self.cases])}.")
        return found

    def on_the_same_matter(self, case: Case) -> list[Case]:
        """The chain of cases that this one is part of, oldest first."""
        first: dict[str, str] = {}
        for each in self.cases.values():
            first[each.id] = first.get(each.opened.event.follows or "", each.id)
        return [each for each in self.cases.values() if first[each.id] == first[case.id]]

    @property
    def open_cases(self) -> list[Case]:
        return [case for case in self.cases.values() if case.closed_at is None]

    def eligible(self, alerts: Collection[Alert]) -> list[str]:
        """The members whom none of these alerts recuses."""
        raters = {handle_key(name) for alert in alerts for name in alert.recused}
        return [member for member in self.members if handle_key(member) not in raters]

    def can_decide(self, electorate: list[str], alerts: Collection[Alert]) -> bool:
        """Whether more than half of an electorate can still vote. Its size never shrinks."""
        return 2 * len(set(electorate) & set(self.eligible(alerts))) > len(electorate)

    def late_alerts(self, case: Case, alerts: Sequence[Alert]) -> list[Alert]:
        """The open alerts that are in no case yet, and have the same subject as this case's."""
        if case.closed_at:
            return []
        in_a_case = {alert.id for other in self.open_cases for alert in other.alerts}
        case_alerts, subject = case.alerts_now(alerts), subjects([a for a in alerts if a.open])
        case_subjects = {subject.get(alert.id, series_of(alert)) for alert in case_alerts}
        return [
            a for a in alerts if a.open and a.id not in in_a_case and subject[a.id] in case_subjects
        ]

    def alerts_in(self, case: Case, alerts: Sequence[Alert]) -> list[Alert]:
        """A case's alerts as they now stand, with the late ones that are about to join it."""
        return case.alerts_now(alerts) + self.late_alerts(case, alerts)

    def case_with(self, alert: Alert) -> Case | None:
        return next((c for c in self.open_cases if alert.id in [a.id for a in c.alerts]), None)


def evolve(senate: Senate, record: Record[Any]) -> None:
    match event := record.event:
        case events.MemberSeated():
            senate.members.append(event.member)
        case events.MemberUnseated():
            senate.members.remove(event.member)
        case events.CaseOpened():
            senate.cases[event.case] = Case(record, list(event.alerts))
        case events.CaseExtended():
            senate.cases[event.case].alerts += event.alerts
        case events.CaseLapsed():
            senate.cases[event.case].closed_at = record.position
        case events.MotionProposed():
            case = senate.cases[event.case]
            case.motions.append(Motion(record, voters(case, event)))
        case events.VoteCast():
            case = senate.cases[event.case]
            if not (motion := case.motions[-1]).votes:
                motion.alerts_seen = len(case.alerts)
            motion.votes[record.by] = record
        case events.MotionDecided():
            senate.cases[event.case].motions[-1].decided = record
            if event.result == "carried":
                senate.cases[event.case].closed_at = record.position
        case _:
            raise ValueError(f"{event.topic} is not an event of the Senate")


def was_open(alert: Alert, at: int) -> bool:
    """Whether an alert was open at a position. A case can take over alerts that were not."""
    return (alert.closed_at or at) >= at


def voters(case: Case, motion: events.MotionProposed) -> list[str]:
    """A motion's electorate: that of its case, less the rater whom it is about."""
    subject = handle_key(motion.rater or "")
    return [name for name in case.opened.event.electorate if handle_key(name) != subject]


def evidence_id(alerts: Sequence[Alert]) -> str:
    """A digest that changes when an alert joins a case, or when another rater is named."""
    return sha256(repr([(a.id, a.shifted_rater) for a in alerts]).encode()).hexdigest()[:12]
