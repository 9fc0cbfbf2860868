"""What has changed on an item since people checked a judge there.

It is mostly the judge's mistakes that are retracted, revised or asked again, so leaving those out
would flatter it.
"""

from collections.abc import Iterator
from typing import Literal

from verdict_ledger.domain.items.events import JudgeRuled, RaterScored, RatingRetracted, TrialRated
from verdict_ledger.domain.items.evolving import take_into_account
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.judges.verdicts import JudgeVerdict, by_version, judge_verdicts
from verdict_ledger.domain.judges.versions import wording_of

Doubt = Literal["retracted", "corrected", "rated_again", "reworded"]


def withdrawn(item: Item, verdicts: list[JudgeVerdict]) -> Iterator[JudgeVerdict]:
    """Verdicts that people checked and that no longer stand, given the latest revision's."""
    latest = item.latest
    again = any(r.kind == "judge" and len(r.ratings) > 1 for r in latest.raters.values())
    if latest.number == 1 and not again and not _raters(RatingRetracted, item, latest):
        return
    now = {one[:3]: one.answer for one in verdicts}
    for who, (answer, revision) in _checked(item).items():
        # A verdict on other content is about another thing, so it takes the old one's place.
        replaced = who in now and item.revisions[revision - 1].content != latest.content
        if not replaced and now.get(who) != answer:
            yield JudgeVerdict(*who, "failed", withdrawn=True)


def doubts(item: Item) -> Iterator[Doubt]:
    """Why the people's verdict on the latest revision may not be the truth about it."""
    latest = item.latest
    people = [rater for rater in latest.raters.values() if rater.kind == "human"]
    if (gone := _raters(RatingRetracted, item, latest)) and gone & _raters(
        RaterScored, item, latest
    ):
        yield "retracted"
    if any(person.independent.verdict != person.current.verdict for person in people):
        yield "corrected"
    same_content = (r for r in item.revisions[:-1] if r.content == latest.content)
    if people and any(_raters(RaterScored, item, r) for r in same_content):
        yield "rated_again"
    seen = {latest.versions[p.ratings[0].event.rubric_version - 1] for p in people if p.ratings}
    if any(wording_of(scorer) != wording_of(latest.scorer) for scorer in seen):
        yield "reworded"


def _checked(item: Item) -> dict[tuple[str, bool, str], tuple[str, int]]:
    """For each version of a judge, the first verdict that a person checked, and its revision.

    A checked verdict on newer content takes the place of one on older content.
    """
    checked: dict[tuple[str, bool, str], tuple[str, int]] = {}
    past, with_people = item.blank(), set()
    for record in item.records:
        revision, event = take_into_account(past, record), record.event
        first = isinstance(event, RaterScored) and revision.number not in with_people
        if first:
            with_people.add(revision.number)
        if revision.number not in with_people:
            continue
        if first or isinstance(event, TrialRated):
            verdicts = judge_verdicts(revision)
        elif isinstance(event, JudgeRuled):
            verdicts = [*by_version(revision, revision.raters[event.rater])]
        else:
            continue
        for one in verdicts:
            before = checked.get(who := one[:3])
            other = before and past.revisions[before[1] - 1].content != revision.content
            if one.answer != "failed" and (not before or other):
                checked[who] = one.answer, revision.number
    return checked


def _raters(kind: type[RaterScored | RatingRetracted], item: Item, revision: Revision) -> set[str]:
    """The people who scored a revision, or the raters whose scores on it were retracted."""
    events = (record.event for record in item.records if type(record.event) is kind)
    return {event.rater for event in events if event.revision == revision.number}
