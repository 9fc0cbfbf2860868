"""The Senate's state, which is a fold of its stream, and its rules."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from verdict_ledger.domain.agreement.alerts import Alert
from verdict_ledger.domain.errors import InvalidInput, NotFound, Refused
from verdict_ledger.domain.handles import handle_key, spelling_among
from verdict_ledger.domain.record import Event, Record
from verdict_ledger.domain.senate import events
from verdict_ledger.domain.text import listed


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

    def evolve(self, record: Record[Any]) -> None:
        match event := record.event:
            case events.MemberSeated():
                self.members.append(event.member)
            case events.MemberUnseated():
                self.members.remove(event.member)
            case events.CaseOpened():
                self.cases[event.case] = Case(record, list(event.alerts))
            case events.CaseExtended():
                self.cases[event.case].alerts += event.alerts
            case events.CaseLapsed():
                self.cases[event.case].closed_at = record.position
            case events.MotionProposed():
                case = self.cases[event.case]
                case.motions.append(Motion(record, _voters(case, event)))
            case events.VoteCast():
                self.cases[event.case].motions[-1].votes[record.by] = record
            case events.MotionDecided():
                self.cases[event.case].motions[-1].decided = record
                if event.result == "carried":
                    self.cases[event.case].closed_at = record.position
            case _:
                raise ValueError(f"{event.topic} is not an event of the Senate")

    def case(self, name: str | int) -> Case:
        found = self.cases.get(f"case-{str(name).strip().removeprefix('case-')}")
        if found is None:
            raise NotFound(f"There is no case {name!r}. `vledger senate show` lists the cases.")
        return found

    @property
    def open_cases(self) -> list[Case]:
        return [case for case in self.cases.values() if case.closed_at is None]

    def eligible(self, alerts: Collection[Alert]) -> list[str]:
        raters = {handle_key(name) for alert in alerts for name in alert.raters}
        return [member for member in self.members if handle_key(member) not in raters]

    def case_with(self, alert: Alert) -> Case | None:
        return next((c for c in self.open_cases if alert.id in [a.id for a in c.alerts]), None)


def _voters(case: Case, motion: events.MotionProposed) -> list[str]:
    """Nobody votes on their own suspension or reinstatement."""
    subject = handle_key(motion.rater or "")
    return [name for name in case.opened.event.electorate if handle_key(name) != subject]


def seat(senate: Senate, member: str) -> list[Event]:
    return [] if spelling_among(member, senate.members) else [events.MemberSeated(member=member)]


def unseat(senate: Senate, member: str) -> list[Event]:
    if member not in senate.members:
        raise NotFound(f"{member!r} is not seated. Members: {listed(senate.members) or 'none'}.")
    return [events.MemberUnseated(member=member)]


def open_case(
    senate: Senate, named: list[Alert], still_open: list[Alert], reason: str | None
) -> events.CaseOpened | events.CaseExtended:
    for alert in named:
        _check_unheard(senate, alert)
    pairs = [alert.raters for alert in named]
    alerts = [a for a in still_open if a.raters in pairs and not senate.case_with(a)]
    for case in senate.open_cases:
        if alerts and all(map(case.concerns, alerts)):
            return events.CaseExtended(case=case.id, alerts=alerts)
        if any(map(case.concerns, alerts)):
            raise Refused(
                f"Some of these alerts belong in {case.id}. Open those on their own first."
            )
    electorate = senate.eligible(alerts)
    if not electorate:
        why = "every member is recused" if senate.members else "no Senate is seated"
        other = ", or close the alert with `vledger drift acknowledge`" if alerts else ""
        raise Refused(
            f"Nobody is left to vote, because {why}. "
            f"Seat someone with `vledger senate seat`{other}."
        )
    return events.CaseOpened(
        case=f"case-{len(senate.cases) + 1}",
        alerts=alerts,
        electorate=electorate,
        recused=[member for member in senate.members if member not in electorate],
        reason=reason,
    )


def check_acknowledgement(senate: Senate, alerts: list[Alert]) -> None:
    for alert in alerts:
        _check_unheard(senate, alert)
        if eligible := senate.eligible([alert]):
            raise Refused(
                f"{listed(eligible)} can vote on {alert.id}, so it goes before the Senate. "
                f"Run `vledger senate open {alert.id}`."
            )


def _check_unheard(senate: Senate, alert: Alert) -> None:
    if not alert.open:
        raise Refused(f"{alert.id} was closed at position {alert.closed_at}.")
    if case := senate.case_with(alert):
        raise Refused(f"{alert.id} is already before the Senate, in {case.id}.")


def check_proposal(senate: Senate, case: Case, by: str, motion: events.MotionProposed) -> None:
    _check_standing(senate, case, by, "propose")
    if case.pending:
        raise Refused(
            f"The motion to {case.pending.proposed.event.motion} is still before {case.id}. "
            "It must be voted on first."
        )
    if motion.motion == "reopen" and not case.alerts:
        raise InvalidInput(
            f"{case.id} has no alert, so there is no onset to reopen from.", "motion"
        )
    voters = _voters(case, motion)
    if 2 * len(set(voters) & set(senate.members)) <= len(voters):
        raise Refused(f"Too few are left to vote: {motion.rater} cannot vote on this motion.")


def vote(senate: Senate, case: Case, by: str, yes: bool, reason: str | None) -> events.VoteCast:
    _check_standing(senate, case, by, "vote")
    if by not in case.opened.event.electorate:
        raise Refused(
            f"{by!r} was seated after {case.id} was opened, and is not in its electorate."
        )
    if not (motion := case.pending):
        last = case.motions[-1].decided if case.motions else None
        ended = f" The last one {last.event.result}: {last.event.note}." if last else ""
        raise Refused(f"No motion is before {case.id}.{ended} Use `vledger senate propose`.")
    if by not in motion.electorate:
        raise Refused(f"{by!r} is recused from a motion about their own ratings.")
    if by in motion.votes:
        raise Refused(f"{by!r} has already voted on this motion, and a vote is final.")
    return events.VoteCast(case=case.id, yes=yes, reason=reason)


def _check_standing(senate: Senate, case: Case, by: str, verb: str) -> None:
    if case.closed_at:
        raise Refused(f"{case.id} was closed at position {case.closed_at}. Open a new case.")
    if by not in senate.members:
        raise Refused(f"{by!r} is not a member of the Senate, so cannot {verb}.")
    if by not in senate.eligible(case.alerts):
        raise Refused(f"{by!r} is recused from {case.id}, as one of the raters that it concerns.")


def count_votes(senate: Senate, case: Case) -> list[Event]:
    """What follows from a vote, or from a member's leaving. The electorate never shrinks."""
    outcomes: list[Event] = []
    if motion := case.pending:
        to_come = len((set(motion.electorate) & set(senate.members)) - motion.votes.keys())
        tally = (
            f"{motion.ayes} of {len(motion.electorate)} voted yes, and {motion.needed} were needed"
        )
        if motion.ayes >= motion.needed:
            return [events.MotionDecided(case=case.id, result="carried", note=tally)]
        if motion.ayes + to_come >= motion.needed:
            return []
        outcomes.append(events.MotionDecided(case=case.id, result="failed", note=tally))
    electorate = case.opened.event.electorate
    if 2 * len(set(electorate) & set(senate.members)) <= len(electorate):
        outcomes.append(events.CaseLapsed(case=case.id))
    return outcomes


def lapse_amendments(senate: Senate, rubric: str, version: int) -> list[Event]:
    """Their voters were shown a replay against a version that is no longer in force."""
    note = f"rubric {rubric} moved on to version {version} after it was proposed"
    return [
        events.MotionDecided(case=case.id, result="lapsed", note=note)
        for case in senate.open_cases
        if case.pending
        and (amended := case.pending.proposed.event.rubric)
        and amended.name == rubric
    ]
