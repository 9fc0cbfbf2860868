"""The Senate's state, which is a fold of its stream."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from verdict_ledger.domain.agreement.alerts import Alert
from verdict_ledger.domain.errors import NotFound
from verdict_ledger.domain.handles import handle_key
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.remedies import Job, remedy
from verdict_ledger.domain.senate import events


@dataclass(slots=True)
class Motion:
    proposed: Record[events.MotionProposed]
    electorate: list[str]
    votes: dict[str, Record[events.VoteCast]] = field(default_factory=dict)
    decided: Record[events.MotionDecided] | None = None

    @property
    def needed(self) -> int:
        return len(self.electorate) // 2 + 1

    @property
    def ayes(self) -> int:
        return sum(vote.event.yes for vote in self.votes.values())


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
    def pending(self) -> Motion | None:
        return self.motions[-1] if self.motions and not self.motions[-1].decided else None

    def concerns(self, alert: Alert) -> bool:
        return any(alert.raters == own.raters for own in self.alerts)


class Senate:
    def __init__(self) -> None:
        self.members: list[str] = []
        self.cases: dict[str, Case] = {}

    def case(self, name: str | int) -> Case:
        found = self.cases.get(f"case-{str(name).strip().removeprefix('case-')}")
        if found is None:
            raise NotFound(
                f"There is no case {name!r}."
                + remedy("See ", Job("senate show"), " for the cases.")
            )
        return found

    @property
    def open_cases(self) -> list[Case]:
        return [case for case in self.cases.values() if case.closed_at is None]

    def eligible(self, alerts: Collection[Alert]) -> list[str]:
        raters = {handle_key(name) for alert in alerts for name in alert.raters}
        return [member for member in self.members if handle_key(member) not in raters]

    def can_decide(self, electorate: list[str]) -> bool:
        """Whether more than half of it is still seated. An electorate itself never shrinks."""
        return 2 * len(set(electorate) & set(self.members)) > len(electorate)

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
            senate.cases[event.case].motions[-1].votes[record.by] = record
        case events.MotionDecided():
            senate.cases[event.case].motions[-1].decided = record
            if event.result == "carried":
                senate.cases[event.case].closed_at = record.position
        case _:
            raise ValueError(f"{event.topic} is not an event of the Senate")


def voters(case: Case, motion: events.MotionProposed) -> list[str]:
    """Nobody votes on their own suspension or reinstatement."""
    subject = handle_key(motion.rater or "")
    return [name for name in case.opened.event.electorate if handle_key(name) != subject]
