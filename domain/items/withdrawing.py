"""Withdrawing some of an item's events, together with the later events that depend on them."""

from collections.abc import Collection
from typing import Any

from verdict_ledger.domain.items import events
from verdict_ledger.domain.items.evolving import records_left_by, take_into_account
from verdict_ledger.domain.items.flags import review_flags
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.record import Record

_NOT_FROM_RATINGS = ("manual", "lost_approval", "quotation_not_found")


def withdrawal(
    item: Item,
    positions: Collection[int],
    reason: str,
    *,
    revisions: Collection[int] = (),
    number: int | None = None,
    case: str | None = None,
) -> events.EventsWithdrawn:
    """The event that withdraws these events, and any later ones that make no sense without them.

    The event lists all their positions, so that folding it does not depend on rules that a later
    release may change.
    """
    event = events.EventsWithdrawn(
        revision=item.latest.number,
        positions=sorted(positions),
        revisions=sorted(revisions) or None,
        reason=reason,
        number=number,
        case=case,
    )
    first, refolded, dependent = event.positions[0], item.blank(), []
    for record in records_left_by(item.records, event):
        if record.position < first or _still_follows(refolded, record):
            take_into_account(refolded, record)
        else:
            dependent.append(record.position)
    if dependent:
        return event.model_copy(update={"positions": sorted([*positions, *dependent])})
    return event


def _still_follows(item: Item, record: Record[Any]) -> bool:
    """Whether the event could be recorded on the item as it now stands."""
    event = record.event
    if event.revision > len(item.revisions):
        # A revision takes its rubric version from its first event.
        return hasattr(event, "rubric_version")
    revision = item.revisions[event.revision - 1]
    match event:
        case events.RatingRetracted():
            return event.rater in revision.raters
        case events.FlagRemarked():
            return "manual" in revision.open_flags
        case events.FlagRaised() | events.FlagClosed() if event.reason in _NOT_FROM_RATINGS:
            return (event.reason in revision.open_flags) == (type(event) is events.FlagClosed)
        case events.FlagRaised() | events.FlagClosed():
            due = [(type(flag), flag.__dict__["reason"]) for flag in review_flags(revision)]
            return (type(event), event.reason) in due
    return True
