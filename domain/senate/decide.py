"""The Senate's rules: who may propose and vote. See also `opening` and `rulings`."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from verdict_ledger.domain.decision import Decision, StreamEvent
from verdict_ledger.domain.drift.alerts import ALERTS_STREAM, Alert
from verdict_ledger.domain.errors import (
    Conflict,
    InvalidInput,
    NotFound,
    Refused,
    bad_option,
)
from verdict_ledger.domain.handles import spelling_among, unknown_rater
from verdict_ledger.domain.record import Event
from verdict_ledger.domain.remedies import Job, Option, at_position, remedy
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.senate import commands, events
from verdict_ledger.domain.senate.motions import ABOUT_A_RATER, MotionKind
from verdict_ledger.domain.senate.opening import acknowledge, open_case
from verdict_ledger.domain.senate.state import Case, Senate, evidence_id, voters
from verdict_ledger.domain.text import listed

USUAL_INSTRUCTION = "Go through the items on which you differ, and agree how to apply the rubric"
_PROPOSE = remedy("Use ", Job("senate propose"), ".")


@dataclass(frozen=True, slots=True)
class SenateFacts:
    """What the Senate's rules need to know of the rest of the ledger."""

    # Every alert, open or closed.
    alerts: Sequence[Alert]
    # Each suspended rater, with the case that ruled so.
    suspended: dict[str, str]
    # Everyone who has a rating. Only a motion about a rater needs them.
    raters: Collection[str] = ()
    # The lapses of certificates that stand. Only a case on a lapse needs them.
    lapses: Sequence[events.CaseLapse] = ()


def decide(senate: Senate, command: commands.SenateCommand, facts: SenateFacts) -> Decision:
    """The events that a command gives rise to. `rulings.count_votes` adds what follows."""
    decided: list[Event]
    match command:
        case commands.Seat(member):
            seated = spelling_among(member, senate.members)
            decided = [] if seated else [events.MemberSeated(member=member)]
        case commands.Unseat(member):
            decided = [_unseat(senate, member)]
        case commands.OpenCase():
            decided = [open_case(senate, command, facts.alerts, facts.lapses)]
        case commands.Acknowledge():
            return [StreamEvent(ALERTS_STREAM, acknowledge(senate, command, facts.alerts))]
        case commands.Propose():
            case = senate.case(command.case)
            decided = [*_late_alerts(senate, case, facts), _propose(senate, case, command, facts)]
        case commands.Vote():
            case = senate.case(command.case)
            decided = [*_late_alerts(senate, case, facts), _vote(senate, case, command, facts)]
    return [StreamEvent(events.SENATE_STREAM, event) for event in decided]


def _unseat(senate: Senate, member: str) -> Event:
    if member not in senate.members:
        raise NotFound(f"{member} is not seated. Members: {listed(senate.members) or 'none'}.")
    return events.MemberUnseated(member=member)


def _late_alerts(senate: Senate, case: Case, facts: SenateFacts) -> list[Event]:
    """The event that adds to a case any alerts on its subject that were raised since."""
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


def check_may_propose(senate: Senate, case: Case, by: str, facts: SenateFacts) -> None:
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


def _propose(senate: Senate, case: Case, command: commands.Propose, facts: SenateFacts) -> Event:
    kind, alerts = command.motion, senate.alerts_in(case, facts.alerts)
    if kind in ("reopen", "redo") and not case.has_onset:
        raise InvalidInput(
            f"{case.id} has no alert or lapse, so no decisions are at risk to {kind}.", "motion"
        )
    rater = _subject(senate, case, command, facts) if kind in ABOUT_A_RATER else None
    check_may_propose(senate, case, command.by, facts)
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
        unable = [name for name in case.opened.event.electorate if name not in able]
        raise Refused(f"Too few are left to vote: {listed(unable)} cannot vote on this motion.")
    return motion


def named_rater(senate: Senate, case: Case, alerts: Sequence[Alert]) -> str | None:
    """The one rater whom the evidence names or, failing that, earlier rulings on the matter."""
    named = {alert.shifted_rater for alert in senate.alerts_in(case, alerts)} - {None}
    named |= {lapse.judge for lapse in case.lapses}
    rulings = (other.ruling for other in senate.on_the_same_matter(case))
    named = named or {ruling.rater for ruling in rulings if ruling and ruling.rater}
    return named.pop() if len(named) == 1 else None


def raters_known(senate: Senate, case: Case, facts: SenateFacts) -> list[str]:
    """The raters whom a motion can be about, including any whose ratings are all retracted."""
    alerts = senate.alerts_in(case, facts.alerts)
    concerned = [name for alert in alerts for name in alert.people]
    return sorted({*facts.suspended, *concerned, *(x.judge for x in case.lapses), *facts.raters})


def _subject(senate: Senate, case: Case, command: commands.Propose, facts: SenateFacts) -> str:
    """The rater whom a motion is about."""
    kind, suspended = command.motion, facts.suspended
    if kind == "reinstate":
        named = command.rater or (next(iter(suspended)) if len(suspended) == 1 else None)
    else:
        named = command.rater or named_rater(senate, case, facts.alerts)
    if named is None:
        whom = "whose work" if kind == "redo" else "whom"
        why = ", since the evidence singles out no one rater" * (kind != "reinstate")
        how = remedy("Give ", Option("rater", "NAME"), ".")
        raise InvalidInput(f"Say {whom} to {kind}{why}." + how, "rater")
    known = raters_known(senate, case, facts)
    rater = spelling_among(named, suspended) or spelling_among(named, known) or named
    if kind == "reinstate" and rater not in suspended:
        raise Refused(f"{rater} is not suspended. Suspended: {listed([*suspended]) or 'none'}.")
    if kind == "suspend" and rater in suspended:
        raise Refused(f"{rater} is already suspended, by {suspended[rater]}.")
    if rater not in known:
        raise unknown_rater(rater, known)
    return rater


def _vote(senate: Senate, case: Case, command: commands.Vote, facts: SenateFacts) -> Event:
    if not isinstance(command.yes, bool):
        raise InvalidInput("A vote is True or False.", "yes")
    by, motion = command.by, case.pending
    _check_undecided(case, command.motion)
    if motion and command.motion not in (None, motion.proposed.position):
        raise Conflict(f"Another motion is now before {case.id}. Read it, then vote.")
    _check_member(senate, case, by, "vote", facts)
    if command.evidence_id not in (None, evidence_id(senate.alerts_in(case, facts.alerts))):
        raise Conflict(
            f"The evidence in {case.id} has grown since you read it. Read it, then vote."
        )
    if by not in case.opened.event.electorate:
        raise Refused(f"{by} was seated after {case.id} was opened, and is not in its electorate.")
    if not motion:
        raise Refused(f"No motion is before {case.id}." + _PROPOSE)
    if by not in motion.electorate:
        raise Refused(f"{by} is recused from a motion about their own ratings.")
    if by in motion.votes:
        raise Refused(f"{by} has already voted on this motion, and a vote is final.")
    return events.VoteCast(case=case.id, yes=command.yes, reason=command.reason)


def _check_undecided(case: Case, read: int | None) -> None:
    """Refuse a vote on a motion that is already decided, and say how it ended.

    `read` is the position of the motion that the voter read. None means the case's last.
    """
    meant = [motion for motion in case.motions if read in (None, motion.proposed.position)]
    if not (meant and (decided := meant[-1].decided)):
        return
    result, note = decided.event.result, decided.event.note
    text = (
        f"The motion to {meant[-1].proposed.event.motion} in {case.id} takes no more votes. "
        f"It has already {result}{f': {note}' if note else ''}."
    )
    if case.pending:
        raise Conflict(f"{text} Another motion is now before {case.id}. Read it, then vote.")
    raise Refused(text if case.closed_at else f"{text} The case is open for another motion.")


def _check_member(senate: Senate, case: Case, by: str, verb: str, facts: SenateFacts) -> None:
    if case.closed_at:
        raise Refused(
            f"{case.id} was closed "
            + at_position(case.closed_at)
            + "."
            + remedy("Open a new case on it with ", Job("senate open", case.id), ".")
        )
    if by not in senate.members:
        raise Refused(f"{by} is not a member of the Senate, so cannot {verb}.")
    eligible = senate.eligible(senate.alerts_in(case, facts.alerts))
    if by not in eligible or spelling_among(by, [lapse.judge for lapse in case.lapses]):
        raise Refused(f"{by} is recused from {case.id}, as one of the raters that it concerns.")
