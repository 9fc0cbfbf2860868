"""What follows from a retraction: who is to rate the item again, and how a redo of it ended."""

from collections.abc import Collection, Hashable
from typing import Any, NamedTuple

from verdict_ledger.domain.handles import handle_key
from verdict_ledger.domain.items.events import (
    FlagClosed,
    FlagRaised,
    ItemMoved,
    ItemReconciled,
    LegacyVerdictRecorded,
    Rating,
    RatingRetracted,
)
from verdict_ledger.domain.items.evolving import take_into_account
from verdict_ledger.domain.items.state import Item, Rater, Revision
from verdict_ledger.domain.items.status import status_of
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rubrics.model import Status

_NEW_JUDGMENTS = (Rating, LegacyVerdictRecorded, ItemReconciled)


class Redoing(NamedTuple):
    """A ruling's retraction of one of an item's ratings."""

    case: str
    # The item's status before the ruling.
    before: Status
    # The first position since then at which it was not pending, or 0 until there is one.
    decided_at: int
    # Whether anyone has rated or reconciled it since. If not, only the other ratings decide it.
    rated_again: bool = False
    # Its status when a later ruling or rubric version took it up, after it had been decided again.
    # What those did to it is no outcome of this ruling.
    ended_as: Status | None = None


def retracted_raters(item: Item) -> set[str]:
    """Those whose rating of the latest revision was retracted, and who have given no other."""
    revision = item.latest
    events = (record.event for record in item.retractions)
    return {e.rater for e in events if e.revision == revision.number} - revision.raters.keys()


def is_retracted(item: Item, rater: str) -> bool:
    """Whether the rater, in any spelling, is among `retracted_raters`. It uses an index."""
    if not item.revisions or rater in item.latest.raters:
        return False
    retractions = item.records_by(_retraction_key)[handle_key(rater), item.latest.number]
    return bool(retractions) and retractions[0].event.rater not in item.latest.raters


def _retraction_key(record: Record[Any]) -> Hashable:
    event = record.event
    return (handle_key(event.rater), event.revision) if type(event) is RatingRetracted else None


def rulings_on(item: Item, cases: Collection[str]) -> list[Record[RatingRetracted]]:
    """The retractions that these cases ruled on the latest revision."""
    number = item.latest.number
    return [r for r in item.retractions if r.event.case in cases and r.event.revision == number]


def redoings_of(item: Item) -> list[Redoing]:
    """Each ruling that had the item redone, and when the item was next decided."""
    if not any(record.event.case for record in item.retractions):
        return []
    refolded, found = item.blank(), list[Redoing]()
    for record in item.records:
        event = record.event
        is_ruling = type(event) is RatingRetracted and event.case and event.status_before
        if is_ruling:
            found = [_ended(redoing, event.status_before) for redoing in found]
        elif found and type(event) is ItemMoved:
            found = [_ended(redoing, status_of(refolded.latest)) for redoing in found]
        take_into_account(refolded, record)
        if is_ruling:
            found.append(Redoing(event.case, event.status_before, 0))
        elif isinstance(event, _NEW_JUDGMENTS):
            found = [one if one.ended_as else one._replace(rated_again=True) for one in found]
        if found and not found[-1].decided_at and status_of(refolded.latest) != "pending":
            found = [one._replace(decided_at=one.decided_at or record.position) for one in found]
    return found


def _ended(redoing: Redoing, status: Status) -> Redoing:
    """The redoing with its outcome fixed, unless the item still waits for its new rating."""
    is_open = redoing.ended_as is None and redoing.decided_at and status != "pending"
    return redoing._replace(ended_as=status) if is_open else redoing


def stood_at(rater: Rater, position: int) -> bool:
    """Whether a rating that the rater had given before this position still counts.

    A judge that is asked again answers afresh, so its new scores replace the old rating. A person
    who changes a score has seen what others said, so their rating stands until it is retracted.
    """
    if rater.legacy:
        return rater.legacy.position < position
    if rater.kind == "human":
        return rater.ratings[0].position < position
    since = {name for r in rater.ratings if r.position > position for name in r.event.scores}
    return not since.issuperset(rater.current.scores)


def senates_flag(revision: Revision) -> Record[FlagRaised] | None:
    """The open flag that a ruling raised, unless someone has added a remark to it.

    A flag with a remark needs a reconciler, like any other manual flag.
    """
    flag = revision.open_flags.get("manual")
    return flag.raised if flag and flag.raised.event.case and not flag.remarks else None


def close_rulings_flag(revision: Revision) -> FlagClosed | None:
    """Close a ruling's flag once the item is decided without the ratings that it doubted."""
    if not (flag := senates_flag(revision)) or status_of(revision) == "pending":
        return None
    # The flags of earlier releases name nobody, so they doubt every rating that the item then had.
    doubted = (revision.raters.get(name) for name in flag.event.doubted or revision.raters)
    if any(rater and stood_at(rater, flag.position) for rater in doubted):
        return None
    return FlagClosed(revision=revision.number, reason="manual")
