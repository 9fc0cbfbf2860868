"""An item as a blind rater sees it, when they have rated it but still have other work left.

A field is shown only if it is listed here. Any other field takes its default, so a new one stays
hidden until someone decides that it gives nothing away. `domain/access/blindness.py` lists the
events and flags that may be seen.
"""

from dataclasses import replace
from typing import TypeVar, cast

from verdict_ledger.domain.access.blindness import SHOWN_FLAGS, shown_of_event
from verdict_ledger.domain.papers.events import PaperSplit
from verdict_ledger.projections.cards.card import Card, CardFlag, CardRating
from verdict_ledger.projections.cards.queue import REASONS, Queue, QueueEntry
from verdict_ledger.projections.reports.why import HistoryEntry, Why

View = TypeVar("View")
# A part with no list of its own, such as the arithmetic of a verdict, is shown whole.
SHOWN_FIELDS: dict[type, str] = {
    Card: """item status composite composite_text composite_is_mean rubric rubric_version
        needs_rerating revision position text evidence requirement query plan source details paper
        changed_after_rating ratings failures factuality flags reconciliation messages text_kind
        quotation""",
    CardRating: """rater kind verdict composite composite_text scores missing legacy stated_verdict
        stated_composite model note details call positions rubric_version""",
    CardFlag: "reason open note by position closed_at remarks case",
    Why: """card conclusion composite_basis workings clauses decisions events as_of
        requirement_text coverage quotation documents""",
    HistoryEntry: """position type by channel recorded_at occurred_at origin stream rubric item
        summary data carried_from status rubric_version composite_text""",
    QueueEntry: "item rubric reason status composite composite_text flags",
}


def blind_card(card: Card) -> Card:
    flags = [flag for flag in card.flags if flag.reason in SHOWN_FLAGS]
    return _only_listed(replace(card, flags=flags))


def blind_why(why: Why) -> Why:
    # What was split off is about another paper, which the rater may have yet to rate.
    splits = (entry for entry in why.events if entry.type == PaperSplit.topic)
    gone = {position for entry in splits for position in entry.data["positions"]}
    events = [
        replace(entry, data=data)
        for entry in why.events
        if entry.position not in gone and (data := shown_of_event(entry.type, entry.data))
    ]
    return _only_listed(replace(why, card=blind_card(why.card), events=events))


def blind_queue(queue: Queue) -> Queue:
    """An item that is in the queue only for a hidden flag leaves it, unless it is also pending."""
    entries = []
    for entry in _only_listed(queue.entries):
        flags = [flag for flag in entry.flags if flag in SHOWN_FLAGS]
        if flags or not entry.flags:
            entries.append(replace(entry, flags=flags))
        elif entry.status == "pending":
            entries.append(replace(entry, reason="pending", flags=[]))
    return Queue(sorted(entries, key=lambda entry: REASONS.index(entry.reason)), queue.more)


def _only_listed(value: View) -> View:
    if isinstance(value, list):
        return cast(View, [_only_listed(each) for each in value])
    if (names := SHOWN_FIELDS.get(type(value))) is None:
        return value
    return type(value)(**{name: _only_listed(getattr(value, name)) for name in names.split()})
