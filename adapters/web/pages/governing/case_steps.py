"""What a Senate case needs from one reader, and how the pages say so."""

from dataclasses import dataclass, field
from typing import Literal

from verdict_ledger.adapters.rendering.pages import link
from verdict_ledger.adapters.web.visitor import Visitor
from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.remedies import at_position
from verdict_ledger.domain.senate.choices import CaseChoices
from verdict_ledger.domain.text import counted, some_of
from verdict_ledger.projections.drift.dossier import Dossier, retestable
from verdict_ledger.projections.drift.plain_words import named
from verdict_ledger.projections.drift.sentences import retest_advice
from verdict_ledger.projections.reports.case_brief import proposal
from verdict_ledger.projections.reports.senate import MotionView, SenateView

MOST_NAMES = 5
_RECUSED = "You have no vote, since this is about your own ratings."


@dataclass(frozen=True, slots=True)
class NextStep:
    headline: str
    text: str
    # The words and the address of each link, with the likeliest first.
    links: list[tuple[str, str]] = field(default_factory=list)
    # Whether to offer to open a new case that follows this closed one.
    follow: bool = False


def awaited_from(visitor: Visitor, senate: SenateView) -> dict[str, Literal["vote", "motion"]]:
    """The open cases that wait for this user, and whether for their vote or for a motion."""
    awaited: dict[str, Literal["vote", "motion"]] = {}
    for case in senate.cases if visitor.may("vote") else ():
        if not case.open:
            continue
        # Each choice is the reason why it would be refused, so None means that it is allowed.
        refusals = visitor.ledger.case_choices(case.case)
        if not refusals.vote:
            awaited[case.case] = "vote"
        elif not refusals.propose:
            awaited[case.case] = "motion"
    return awaited


def next_step(case: Dossier, choices: CaseChoices, visitor: Visitor) -> NextStep:
    """What to tell this reader to do. `choices` has the reason why each act would be refused."""
    if not case.open:
        return _once_closed(case, choices, visitor)
    if case.motions and not case.motions[-1].result:
        return _with_pending_motion(case, case.motions[-1], choices, visitor.user.name)
    last_motion = "".join(f"A motion to {proposal(m)} has {m.result}. " for m in case.motions[-1:])
    electors = [name for name in case.electorate if name not in case.recused]
    if choices.propose:
        names = some_of(electors, MOST_NAMES, "or")
        text = f"{last_motion}It waits for a motion from the Senate: {names}."
        return NextStep(_why_no_vote(case, visitor.user.name), text, _evidence_link(case))
    links = [("Propose a motion", "#motion")]
    if not (case.alerts or case.lapses):
        ways = "give the raters an instruction, change a rubric, or close the case"
    else:
        rater = not visitor.totals_hidden and choices.named
        whose = f"the work of {named(rater)}" if rater else "a rater's work"
        ways = f"have {whose} redone or checked, or close the case"
    voters = f"It then goes to a vote of {counted(len(electors), 'member')}."
    if (
        not visitor.totals_hidden
        and retest_advice(case.alerts)
        and retestable(case, visitor.user.name)
    ):
        voters += " A retest could first show who changed."
        links.append(("Have a rater retested", "#retests"))
    return NextStep(
        "Propose what should be done.",
        f"{last_motion}For example, {ways}. {voters}",
        links,
    )


def _with_pending_motion(
    case: Dossier, motion: MotionView, choices: CaseChoices, reader: str
) -> NextStep:
    in_favour = sum(vote.yes for vote in motion.votes)
    text = (
        f"The motion, by {motion.by}, is to {proposal(motion)}. "
        f"It needs {counted(motion.needed, 'vote')} in favour, and has {in_favour}."
    )
    if motion.motion == "redo":
        text += " People get that work first. A judge is asked on its next run, so mend it by then."
    if not choices.vote:
        return NextStep("Your vote is awaited.", text, [("Vote yes or no", "#motion")])
    if their_vote := next(
        (vote for vote in motion.votes if spelling_among(reader, [vote.by])), None
    ):
        headline = (
            f"You voted {'yes' if their_vote.yes else 'no'}. Nothing more is needed from you."
        )
    elif motion.rater and spelling_among(reader, [motion.rater]):
        headline = _RECUSED
    else:
        headline = _why_no_vote(case, reader)
    text += f" Yet to vote: {some_of(motion.awaiting, MOST_NAMES)}."
    return NextStep(headline, text, [("Read the motion", "#motion")])


def _why_no_vote(case: Dossier, reader: str) -> str:
    if spelling_among(reader, case.recused):
        return _RECUSED
    return "You can read this case, but you have no vote in it."


def _evidence_link(case: Dossier) -> list[tuple[str, str]]:
    return [("Read the evidence" if case.evidence else "Read the details", "#evidence")]


def _once_closed(case: Dossier, choices: CaseChoices, visitor: Visitor) -> NextStep:
    when = at_position(case.closed_at or 0)
    if case.ruling:
        text = "The Senate decided " + when + f" to {proposal(case.motions[-1])}."
    else:
        text = "The case ended " + when + " with no ruling, as too few were left to vote."
    if case.followed_by:
        later = case.followed_by[-1]
        links = [(f"Go to {later}", link("/case", case=later))]
        return NextStep(f"The matter was taken up again, in {later}.", text, links)
    may_follow = bool(case.alerts or case.lapses) and visitor.may("open cases")
    follow, left = may_follow and not choices.follow, case.outstanding
    if visitor.totals_hidden:
        return NextStep("This case is closed.", text, _rating_link(case, visitor), follow)
    if case.redo and case.redo.waiting:
        links = [*_rating_link(case, visitor), ("See who can rate them", "/stages")]
        text += " Raters are offered that work first, and a judge is asked on its next run."
        return NextStep("The work waits to be done again.", text, links, follow)
    if left and left.flagged:
        links = [("Go to the queue", "/queue")] * visitor.may("see the queue")
        return NextStep("The flagged decisions wait for a reconciler.", text, links, follow)
    if left and left.untouched:
        headline = "A new case can have the doubted work checked or done again."
        return NextStep(headline, text, _evidence_link(case) * (not follow), follow)
    return NextStep("Nothing is left to do.", text, [], follow)


def _rating_link(case: Dossier, visitor: Visitor) -> list[tuple[str, str]]:
    return [("Go to your rating", "/work")] * (case.ruling == "redo" and visitor.may("rate"))
