"""What has changed on an item since people checked a judge there.

It is mostly the judge's mistakes that are retracted, withdrawn, revised or asked again, so leaving
those out would flatter it.
"""

from collections.abc import Iterator
from typing import Any, Literal

from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.events import JudgeRuled, RaterScored, RatingRetracted, TrialRated
from verdict_ledger.domain.items.evolving import as_it_was, take_into_account
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.judges.verdicts import JudgeVerdict, by_version, judge_verdicts
from verdict_ledger.domain.judges.versions import wording_of
from verdict_ledger.domain.record import Record

Doubt = Literal["retracted", "corrected", "rated_again", "reworded", "labels_withdrawn"]
# A judge's or a trial's name, whether it is a trial, and a version's id.
_JudgeVersion = tuple[str, bool, str]


def withdrawn(item: Item, verdicts: list[JudgeVerdict]) -> Iterator[JudgeVerdict]:
    """The verdicts that people checked and that no longer stand, each as a failure.

    `verdicts` are those of the item's latest revision.
    """
    latest = item.latest
    rated_again = any(r.kind == "judge" and len(r.ratings) > 1 for r in latest.raters.values())
    undone = item.withdrawals or _raters(RatingRetracted, item, latest)
    if latest.number == 1 and not rated_again and not undone:
        return
    current = {verdict[:3]: verdict.answer for verdict in verdicts}
    for judge, (answer, content) in _ever_checked(item).items():
        # A verdict on new content replaces the checked one, and does not withdraw it.
        replaced = judge in current and content != latest.content
        if not replaced and current.get(judge) != answer:
            yield JudgeVerdict(*judge, "failed", withdrawn=True)


def doubts(item: Item) -> Iterator[Doubt]:
    """Why the people's verdict on the latest revision may not be the truth about it."""
    latest = item.latest
    people = [rater for rater in latest.raters.values() if rater.kind == "human"]
    if (retracted := _raters(RatingRetracted, item, latest)) and retracted & _raters(
        RaterScored, item, latest
    ):
        yield "retracted"
    if any(person.independent.verdict != person.current.verdict for person in people):
        yield "corrected"
    same_content = (r for r in item.revisions[:-1] if r.content == latest.content)
    if people and any(_raters(RaterScored, item, r) for r in same_content):
        yield "rated_again"
    scorers_seen = {
        latest.versions[p.ratings[0].event.rubric_version - 1] for p in people if p.ratings
    }
    if any(wording_of(scorer) != wording_of(latest.scorer) for scorer in scorers_seen):
        yield "reworded"
    if item.withdrawals and _label_positions(item.history) != _label_positions(item.records):
        yield "labels_withdrawn"


def _ever_checked(item: Item) -> dict[_JudgeVersion, tuple[str, Content | None]]:
    """Each checked verdict with its content, though the verdict may since have been withdrawn.

    A check no longer counts once the people's labels have been withdrawn too.
    """
    checked: dict[_JudgeVersion, tuple[str, Content | None]] = {}
    counting_labels = _label_positions(item.records)
    for then in [*(as_it_was(item, record.position - 1) for record in item.withdrawals), item]:
        labelled = {r.event.revision for r in then.records if r.position in counting_labels}
        for judge, (answer, number) in _first_checked(then).items():
            content = then.revisions[number - 1].content
            if number in labelled and (judge not in checked or checked[judge][1] != content):
                checked[judge] = answer, content
    return checked


def _label_positions(records: list[Record[Any]]) -> set[int]:
    return {record.position for record in records if type(record.event) is RaterScored}


def _first_checked(item: Item) -> dict[_JudgeVersion, tuple[str, int]]:
    """For each version of a judge, the first verdict that a person checked, and its revision.

    A checked verdict on newer content takes the place of one on older content.
    """
    checked: dict[_JudgeVersion, tuple[str, int]] = {}
    past, with_people = item.blank(), set()
    for record in item.records:
        revision, event = take_into_account(past, record), record.event
        is_first_label = isinstance(event, RaterScored) and revision.number not in with_people
        if is_first_label:
            with_people.add(revision.number)
        if revision.number not in with_people:
            continue
        if is_first_label or isinstance(event, TrialRated):
            verdicts = judge_verdicts(revision)
        elif isinstance(event, JudgeRuled):
            verdicts = [*by_version(revision, revision.raters[event.rater])]
        else:
            continue
        for verdict in verdicts:
            before = checked.get(judge := verdict[:3])
            is_new_content = before and past.revisions[before[1] - 1].content != revision.content
            if verdict.answer != "failed" and (not before or is_new_content):
                checked[judge] = verdict.answer, revision.number
    return checked


def _raters(kind: type[RaterScored | RatingRetracted], item: Item, revision: Revision) -> set[str]:
    """The people who scored a revision, or the raters whose scores on it were retracted."""
    events = (record.event for record in item.records if type(record.event) is kind)
    return {event.rater for event in events if event.revision == revision.number}
