"""Where a case stands for one reader, and what they may do next. `case_choices` has the rules."""

from dataclasses import dataclass, field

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
from verdict_ledger.projections.reports.senate import MotionView

NAMED = 5
_RECUSED = "You have no vote, since this is about your own ratings."


@dataclass(frozen=True, slots=True)
class Step:
    headline: str
    text: str
    # The words and the address of each. The first is the likeliest.
    links: list[tuple[str, str]] = field(default_factory=list)
    # Whether to offer a new case on this one.
    follow: bool = False


def next_step(case: Dossier, choices: CaseChoices, visitor: Visitor) -> Step:
    if not case.open:
        return _closed(case, choices, visitor)
    if case.motions and not case.motions[-1].result:
        return _pending(case, case.motions[-1], choices, visitor.user.name)
    ended = "".join(f"A motion to {proposal(m)} has {m.result}. " for m in case.motions[-1:])
    able = [name for name in case.electorate if name not in case.recused]
    if choices.propose:
        text = f"{ended}It waits for a motion from the Senate: {some_of(able, NAMED, 'or')}."
        return Step(_no_say(case, visitor.user.name), text, _reading(case))
    links = [("Propose a motion", "#motion")]
    if not (case.alerts or case.lapses):
        ways = "give the raters an instruction, change a rubric, or close the case"
    else:
        rater = not visitor.has_work and choices.named
        whose = f"the work of {named(rater)}" if rater else "a rater's work"
        ways = f"have {whose} redone or checked, or close the case"
    voters = f"It then goes to a vote of {counted(len(able), 'member')}."
    if not visitor.has_work and retest_advice(case.alerts) and retestable(case, visitor.user.name):
        voters += " A retest could first show who changed."
        links.append(("Have a rater retested", "#retests"))
    return Step(
        "Propose what should be done.",
        f"{ended}For example, {ways}. {voters}",
        links,
    )


def _pending(case: Dossier, motion: MotionView, choices: CaseChoices, reader: str) -> Step:
    ayes = sum(vote.yes for vote in motion.votes)
    text = (
        f"The motion, by {motion.by}, is to {proposal(motion)}. "
        f"It needs {counted(motion.needed, 'vote')} in favour, and has {ayes}."
    )
    if motion.motion == "redo":
        text += " People get that work first. A judge is asked on its next run, so mend it by then."
    if not choices.vote:
        return Step("Your vote is awaited.", text, [("Vote yes or no", "#motion")])
    if own := next((vote for vote in motion.votes if spelling_among(reader, [vote.by])), None):
        headline = f"You voted {'yes' if own.yes else 'no'}. Nothing more is needed from you."
    elif motion.rater and spelling_among(reader, [motion.rater]):
        headline = _RECUSED
    else:
        headline = _no_say(case, reader)
    text += f" Yet to vote: {some_of(motion.awaiting, NAMED)}."
    return Step(headline, text, [("Read the motion", "#motion")])


def _no_say(case: Dossier, reader: str) -> str:
    if spelling_among(reader, case.recused):
        return _RECUSED
    return "You can read this case, but you have no vote in it."


def _reading(case: Dossier) -> list[tuple[str, str]]:
    return [("Read the evidence" if case.evidence else "Read the details", "#evidence")]


def _closed(case: Dossier, choices: CaseChoices, visitor: Visitor) -> Step:
    when = at_position(case.closed_at or 0)
    if case.ruling:
        text = "The Senate decided " + when + f" to {proposal(case.motions[-1])}."
    else:
        text = "The case ended " + when + " with no ruling, as too few were left to vote."
    if case.followed_by:
        later = case.followed_by[-1]
        links = [(f"Go to {later}", link("/case", case=later))]
        return Step(f"The matter was taken up again, in {later}.", text, links)
    may_follow = bool(case.alerts or case.lapses) and visitor.may("open cases")
    follow, left = may_follow and not choices.follow, case.outstanding
    if visitor.has_work:
        return Step("This case is closed.", text, _rating(case, visitor), follow)
    if case.redo and case.redo.waiting:
        links = [*_rating(case, visitor), ("See who can rate them", "/stages")]
        text += " Raters are offered that work first, and a judge is asked on its next run."
        return Step("The work waits to be done again.", text, links, follow)
    if left and left.flagged:
        links = [("Go to the queue", "/queue")] * visitor.may("see the queue")
        return Step("The flagged decisions wait for a reconciler.", text, links, follow)
    if left and left.untouched:
        headline = "A new case can have the doubted work checked or done again."
        return Step(headline, text, _reading(case) * (not follow), follow)
    return Step("Nothing is left to do.", text, [], follow)


def _rating(case: Dossier, visitor: Visitor) -> list[tuple[str, str]]:
    return [("Go to your rating", "/work")] * (case.ruling == "redo" and visitor.may("rate"))
