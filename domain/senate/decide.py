"""The Senate's rules: who may open, propose and vote. `rulings` has what follows from a vote."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from verdict_ledger.domain.decision import Addressed, Decision
from verdict_ledger.domain.drift.alerts import ALERTS_STREAM, Alert, AlertsClosed
from verdict_ledger.domain.drift.findings import subjects
from verdict_ledger.domain.errors import (
    Conflict,
    InvalidInput,
    NotFound,
    Refused,
    bad_option,
    suggestion,
)
from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.record import Event
from verdict_ledger.domain.remedies import Job, Option, remedy
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.senate import commands, events
from verdict_ledger.domain.senate.motions import ABOUT_A_RATER, MotionKind
from verdict_ledger.domain.senate.state import Case, Senate, evidence_id, voters
from verdict_ledger.domain.text import listed

USUAL_INSTRUCTION = "Go through the items on which you differ, and agree how to apply the rubric"


@dataclass(frozen=True, slots=True)
class Facts:
    """What the Senate's rules need to know of the rest of the ledger."""

    # Every alert, open or closed.
    alerts: Sequence[Alert]
    # Each suspended rater, with the case that ruled so.
    suspended: dict[str, str]
    # Everyone who has a rating. Only a motion to suspend needs them.
    raters: Collection[str] = ()


def decide(senate: Senate, command: commands.SenateCommand, facts: Facts) -> Decision:
    decided: list[Event]
    match command:
        case commands.Seat(member):
            seated = spelling_among(member, senate.members)
            decided = [] if seated else [events.MemberSeated(member=member)]
        case commands.Unseat(member):
            decided = [_unseat(senate, member)]
        case commands.OpenCase():
            decided = [_open_case(senate, command, facts)]
        case commands.Acknowledge():
            return [Addressed(ALERTS_STREAM, _acknowledge(senate, command, facts))]
        case commands.Propose():
            case = senate.case(command.case)
            decided = [*_late_alerts(senate, case, facts), _propose(senate, case, command, facts)]
        case commands.Vote():
            case = senate.case(command.case)
            decided = [*_late_alerts(senate, case, facts), _vote(senate, case, command, facts)]
    return [Addressed(events.SENATE_STREAM, event) for event in decided]


def _unseat(senate: Senate, member: str) -> Event:
    if member not in senate.members:
        raise NotFound(f"{member} is not seated. Members: {listed(senate.members) or 'none'}.")
    return events.MemberUnseated(member=member)


def named_alerts(known: Sequence[Alert], names: Sequence[str]) -> list[Alert]:
    alerts = {alert.id: alert for alert in known}
    for name in names:
        if name not in alerts:
            raise NotFound(f"There is no alert {name!r}.{suggestion(name, alerts)}" + _SEE_ALERTS)
    return [alerts[name] for name in dict.fromkeys(names)]


_SEE_ALERTS = remedy("See ", Job("drift"), " for the alerts.")


def _open_case(senate: Senate, command: commands.OpenCase, facts: Facts) -> Event:
    named = named_alerts(facts.alerts, command.alerts)
    for alert in named:
        _check_open_and_in_no_case(senate, alert)
    subject = subjects([alert for alert in facts.alerts if alert.open])
    matters = {subject[alert.id] for alert in named}
    alerts = [a for a in facts.alerts if subject.get(a.id) in matters and not senate.case_with(a)]
    for case in senate.open_cases:
        belong = [alert in senate.late_alerts(case, facts.alerts) for alert in alerts]
        if alerts and all(belong):
            return events.CaseExtended(case=case.id, alerts=alerts)
        if any(belong):
            raise Refused(
                f"Some of these alerts belong in {case.id}. Open those on their own first."
            )
    electorate = senate.eligible(alerts)
    if not electorate:
        why = "every member is recused" if senate.members else "no Senate is seated"
        other = (", or close the alert with ", Job("drift acknowledge")) if alerts else ()
        raise Refused(
            f"Nobody is left to vote, because {why}."
            + remedy("Seat someone with ", Job("senate seat"), *other, ".")
        )
    return events.CaseOpened(
        case=f"case-{len(senate.cases) + 1}",
        alerts=alerts,
        electorate=electorate,
        recused=[member for member in senate.members if member not in electorate],
        reason=command.reason,
    )


def _acknowledge(senate: Senate, command: commands.Acknowledge, facts: Facts) -> Event:
    if not command.alerts:
        raise InvalidInput("Name at least one alert." + _SEE_ALERTS, "alerts")
    alerts = named_alerts(facts.alerts, command.alerts)
    for alert in alerts:
        _check_open_and_in_no_case(senate, alert)
        if eligible := senate.eligible([alert]):
            raise Refused(
                f"{listed(eligible)} can vote on {alert.id}, so it goes before the Senate."
                + remedy("Use ", Job("senate open", alert.id), ".")
            )
    return AlertsClosed(alerts=alerts, reason=command.reason, only_listed=True)


def _check_open_and_in_no_case(senate: Senate, alert: Alert) -> None:
    if not alert.open:
        raise Refused(f"{alert.id} was closed at position {alert.closed_at}.")
    if case := senate.case_with(alert):
        raise Refused(f"{alert.id} is already before the Senate, in {case.id}.")


def _late_alerts(senate: Senate, case: Case, facts: Facts) -> list[Event]:
    late = senate.late_alerts(case, facts.alerts)
    return [events.CaseExtended(case=case.id, alerts=late)] if late else []


def check_motion_options(
    motion: MotionKind, *, rater: object, rubric: object, from_now: bool, trial: object
) -> None:
    """Refuse an option that this kind of motion does not take, or an amendment with no rubric."""
    if (rubric is not None) != (motion == "amend") or (from_now and motion != "amend"):
        how = remedy("Give it with ", Option("file"), ".") if motion == "amend" else ""
        raise InvalidInput("A new rubric goes with amend, and only with amend." + how, "rubric")
    if trial is not None and motion != "amend":
        raise bad_option("trial", "goes only with amend.")
    if rater is not None and motion not in ABOUT_A_RATER:
        raise bad_option("rater", f"goes only with {listed([*ABOUT_A_RATER])}.")


def check_may_propose(senate: Senate, case: Case, by: str, facts: Facts) -> None:
    _check_member(senate, case, by, "propose", facts)
    if case.pending:
        raise Refused(
            f"The motion to {case.pending.proposed.event.motion} is still before {case.id}. "
            "It must be voted on first."
        )


def check_not_pending(senate: Senate, rubric: Rubric) -> None:
    """Refuse to open a case for an amendment that another case is already voting on."""
    for case in senate.open_cases:
        if case.pending and case.pending.proposed.event.rubric == rubric:
            raise Refused(f"This amendment is already before the Senate, in {case.id}.")


def _propose(senate: Senate, case: Case, command: commands.Propose, facts: Facts) -> Event:
    kind, alerts = command.motion, senate.before_the_senate(case, facts.alerts)
    rater = _subject(alerts, command, facts) if kind in ABOUT_A_RATER else None
    check_may_propose(senate, case, command.by, facts)
    if kind == "reopen" and not case.alerts:
        raise InvalidInput(
            f"{case.id} has no alert, so there is no onset to reopen from.", "motion"
        )
    motion = events.MotionProposed(
        case=case.id,
        motion=kind,
        reason=command.reason or (USUAL_INSTRUCTION if kind == "recalibrate" else None),
        rater=rater,
        rubric=command.rubric,
        from_now=command.from_now,
        replay=command.replay,
    )
    if not senate.can_decide(voters(case, motion), alerts):
        able = set(voters(case, motion)) & set(senate.eligible(alerts))
        out = [name for name in case.opened.event.electorate if name not in able]
        raise Refused(f"Too few are left to vote: {listed(out)} cannot vote on this motion.")
    return motion


def _subject(alerts: list[Alert], command: commands.Propose, facts: Facts) -> str:
    """The rater whom a suspension or reinstatement is about."""
    suspended, suspending = facts.suspended, command.motion == "suspend"
    likely = {a.shifted_rater for a in alerts} - {None} if suspending else {*suspended}
    named = command.rater or (likely.pop() if len(likely) == 1 else None)
    if named is None:
        why = ", since the evidence singles out no one rater" * suspending
        how = remedy("Give ", Option("rater", "NAME"), ".")
        raise InvalidInput(f"Say whom to {command.motion}{why}." + how, "rater")
    known = [*suspended, *(name for alert in alerts for name in alert.people), *facts.raters]
    rater = spelling_among(named, known) or named
    if not suspending and rater not in suspended:
        raise Refused(f"{rater} is not suspended. Suspended: {listed([*suspended]) or 'none'}.")
    if suspending and rater in suspended:
        raise Refused(f"{rater} is already suspended, by {suspended[rater]}.")
    if rater not in known:
        raise NotFound(f"{rater!r} has rated nothing in this ledger.{suggestion(rater, known)}")
    return rater


def _vote(senate: Senate, case: Case, command: commands.Vote, facts: Facts) -> Event:
    if not isinstance(command.yes, bool):
        raise InvalidInput("A vote is True or False.", "yes")
    by, motion = command.by, case.pending
    if motion and command.motion not in (None, motion.proposed.position):
        raise Conflict(f"Another motion is now before {case.id}. Read it, then vote.")
    _check_member(senate, case, by, "vote", facts)
    if command.evidence_id not in (None, evidence_id(senate.before_the_senate(case, facts.alerts))):
        raise Conflict(
            f"The evidence in {case.id} has grown since you read it. Read it, then vote."
        )
    if by not in case.opened.event.electorate:
        raise Refused(f"{by} was seated after {case.id} was opened, and is not in its electorate.")
    if not motion:
        last = case.motions[-1].decided if case.motions else None
        ended = f" The last one {last.event.result}: {last.event.note}." if last else ""
        raise Refused(
            f"No motion is before {case.id}.{ended}" + remedy("Use ", Job("senate propose"), ".")
        )
    if by not in motion.electorate:
        raise Refused(f"{by} is recused from a motion about their own ratings.")
    if by in motion.votes:
        raise Refused(f"{by} has already voted on this motion, and a vote is final.")
    return events.VoteCast(case=case.id, yes=command.yes, reason=command.reason)


def _check_member(senate: Senate, case: Case, by: str, verb: str, facts: Facts) -> None:
    if case.closed_at:
        raise Refused(f"{case.id} was closed at position {case.closed_at}. Open a new case.")
    if by not in senate.members:
        raise Refused(f"{by} is not a member of the Senate, so cannot {verb}.")
    if by not in senate.eligible(senate.before_the_senate(case, facts.alerts)):
        raise Refused(f"{by} is recused from {case.id}, as one of the raters that it concerns.")
