"""Which commands the Senate would accept now, found by trying each against its rules."""

from collections.abc import Callable, Collection
from copy import copy
from dataclasses import dataclass, field

from verdict_ledger.domain.decision import StreamEvent
from verdict_ledger.domain.drift.findings import findings
from verdict_ledger.domain.errors import Conflict, InvalidInput, NotFound, Refused
from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.rubrics.state import AdoptedRubrics
from verdict_ledger.domain.senate.commands import (
    Acknowledge,
    OpenCase,
    Propose,
    SenateCommand,
    Vote,
)
from verdict_ledger.domain.senate.decide import (
    SenateFacts,
    check_may_propose,
    decide,
    named_rater,
    raters_known,
)
from verdict_ledger.domain.senate.events import CaseLapsed
from verdict_ledger.domain.senate.motions import ABOUT_A_RATER, MOTIONS, MotionKind
from verdict_ledger.domain.senate.rulings import count_votes
from verdict_ledger.domain.senate.state import Case, Senate
from verdict_ledger.domain.text import listed


@dataclass(frozen=True, slots=True)
class SenateChoices:
    """What the Senate would accept now.

    Each text is the reason that an action would be refused. Null means that it would be accepted.

    - `question`: opening a case on a question.
    - `open`, `acknowledge`: opening a case on, or acknowledging, each open alert that is in no
      case.
    - `lapses`: opening a case on each judge whose certificate has lapsed.
    - `lapsing`: for each member, the cases that would lapse if they were unseated.
    """

    question: str | None
    open: dict[str, str | None]
    acknowledge: dict[str, str | None]
    lapsing: dict[str, list[str]]
    lapses: dict[str, str | None]


@dataclass(frozen=True, slots=True)
class CaseChoices:
    """What one member could do in a case now.

    Each text is the reason that an action would be refused. Null means that it would be accepted.

    - `vote`, `propose`: voting, and proposing any motion.
    - `motions`: proposing each motion. It is empty if none can be proposed.
    - `follow`: opening a new case on this one, which must be closed for that.
    - `redo`, `suspend`, `reinstate`: the raters whom each of these motions could be about.
    - `named`: the rater whom `redo` or `suspend` is about by default.
    """

    vote: str | None
    propose: str | None
    motions: dict[MotionKind, str | None]
    follow: str | None
    redo: list[str] = field(default_factory=list)
    suspend: list[str] = field(default_factory=list)
    reinstate: list[str] = field(default_factory=list)
    named: str | None = None


def refusal(attempt: Callable[[], object]) -> str | None:
    """The message with which an attempt is refused, or None if it is accepted."""
    try:
        attempt()
    except (InvalidInput, NotFound, Refused) as error:
        return error.message
    return None


def senate_choices(senate: Senate, adopted: AdoptedRubrics, facts: SenateFacts) -> SenateChoices:
    def refusal_of(command: SenateCommand) -> str | None:
        return refusal(lambda: decide(senate, command, facts))

    in_a_case = {a.id for c in senate.open_cases for a in senate.alerts_in(c, facts.alerts)}
    opening: dict[str, str | None] = {}
    for alerts in findings(facts.alerts).values():
        if in_no_case := [alert.id for alert in alerts if alert.id not in in_a_case]:
            opening |= dict.fromkeys(in_no_case, refusal_of(OpenCase(in_no_case)))
    return SenateChoices(
        question=refusal_of(OpenCase()),
        open=opening,
        acknowledge={alert: refusal_of(Acknowledge([alert], "")) for alert in opening},
        lapsing={name: lapsing_without(senate, name, adopted, facts) for name in senate.members},
        lapses={lapse.judge: refusal_of(OpenCase(lapse=lapse.judge)) for lapse in facts.lapses},
    )


def lapsing_without(
    senate: Senate, member: str, adopted: AdoptedRubrics, facts: SenateFacts
) -> list[str]:
    """The open cases that would lapse if this member were unseated."""
    rest = copy(senate)
    rest.members = [name for name in senate.members if name != member]
    return [
        part.event.case
        for case in rest.open_cases
        for part in count_votes(rest, case, adopted, facts.alerts)
        if isinstance(part, StreamEvent) and isinstance(part.event, CaseLapsed)
    ]


def would_lapse(member: str, cases: list[str]) -> str:
    return (
        f"Without {member}, too few are left to vote in {listed(cases)}, "
        "which would lapse with no ruling."
    )


def check_lapses_expected(
    senate: Senate,
    member: str,
    expected: Collection[str],
    adopted: AdoptedRubrics,
    facts: SenateFacts,
) -> None:
    """Refuse to unseat a member if that would end a case that the caller was not warned of."""
    lapsing = lapsing_without(senate, member, adopted, facts) if member in senate.members else []
    if set(lapsing) - set(expected):
        raise Conflict(would_lapse(member, lapsing))


def case_choices(senate: Senate, case: Case, by: str, facts: SenateFacts) -> CaseChoices:
    def refusal_of_motion(kind: MotionKind, rater: str | None = None) -> str | None:
        return refusal(lambda: decide(senate, Propose(case.id, by, kind, rater=rater), facts))

    def possible_subjects(kind: MotionKind, names: list[str]) -> list[str]:
        """Only electors need trying, since a motion about one of them loses a voter."""
        electors = case.opened.event.electorate
        return [
            n for n in names if not (spelling_among(n, electors) and refusal_of_motion(kind, n))
        ]

    vote = refusal(lambda: decide(senate, Vote(case.id, by, yes=True), facts))
    cannot_propose = refusal(
        lambda: check_may_propose(senate, case, by, facts)
    ) or refusal_of_motion("dismiss")
    follow = refusal(lambda: decide(senate, OpenCase(follows=case.id), facts))
    if cannot_propose:
        return CaseChoices(vote, cannot_propose, {}, follow)
    motions = {kind: refusal_of_motion(kind) for kind in MOTIONS if kind not in ABOUT_A_RATER}
    raters, can_name = raters_known(senate, case, facts), {}
    active = [name for name in raters if not spelling_among(name, facts.suspended)]
    candidates: list[tuple[MotionKind, list[str], str]] = [
        ("redo", raters, "Nobody has rated anything."),
        ("suspend", active, "There is no rater to suspend."),
        ("reinstate", sorted(facts.suspended), "Nobody is suspended."),
    ]
    for kind, names, if_nobody in candidates:
        possible = possible_subjects(kind, names)
        motions[kind] = refusal_of_motion(kind, (possible or names)[0]) if names else if_nobody
        can_name[kind] = [] if motions[kind] else possible
    named = named_rater(senate, case, facts.alerts)
    return CaseChoices(
        vote,
        None,
        motions,
        follow,
        can_name["redo"],
        can_name["suspend"],
        can_name["reinstate"],
        named,
    )
