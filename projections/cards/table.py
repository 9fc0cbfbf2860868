"""A row per item, by which items are found, counted and queued."""

from fractions import Fraction
from typing import NamedTuple
from zlib import crc32

from verdict_ledger.domain.handles import handle_key
from verdict_ledger.domain.items.events import (
    Content,
)
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.items.status import (
    composite_of,
    finished_raters,
    needs_a_person,
    ratings_needed,
    status_of,
)
from verdict_ledger.domain.rubrics.model import Status
from verdict_ledger.domain.text import clean_handle
from verdict_ledger.projections.cards.searching import searchable
from verdict_ledger.projections.engine.packing import (
    in_set,
    pack_counts,
    pack_names,
    pack_set,
    pack_tags,
)
from verdict_ledger.projections.engine.projection import PerItem
from verdict_ledger.projections.engine.store import Holding, Table
from verdict_ledger.projections.replay.plain_items import plain_ratings

FLAGGED, BORDERLINE, NEEDS_RERATING, PENDING = range(4)
LACKS_ONE, BEGUN, UNTOUCHED = TURNS = range(3)
_SORTED_BY = 500


class CardRow(NamedTuple):
    key: str
    rubric: str
    item: str
    version: int
    awaits: int | None
    status: str
    # An exact fraction, such as 53/60.
    composite: str | None
    requirement: str | None
    open_flags: str | None
    queue: int | None
    first_position: int
    last_position: int
    # Unlike the one above, this counts the events of trials.
    changed_at: int
    # A hash of the key, which lays the items out in no meaningful order.
    shuffled: int
    # The set of raters who have finished it.
    rated_by: str
    # What a search looks in.
    words: str
    # All that a replay needs to know of its ratings, or None if it needs the item's events.
    plain_ratings: str | None
    tags: str | None
    # The rounds that it has too few ratings for, each with how many more.
    rounds: str | None
    # The start of that, which is enough to sort by and fits an index.
    rounds_order: str | None
    # How many more people its rubric needs and, if any, how soon it is offered to them.
    needs: int
    turn: int | None


CARDS = Table(
    "cards",
    CardRow,
    indexes=(
        ("queue", "first_position"),
        ("rubric", "shuffled"),
        ("rounds_order", "shuffled"),
        ("turn", "rubric", "shuffled"),
    ),
    erasable=("words",),
)


CARD_ROWS = PerItem(CARDS, lambda items: [*map(card_row, items)], holds_text=True)


def card_row(item: Item) -> CardRow:
    revision = item.latest
    status, composite = status_of(revision), composite_of(revision)
    needs = ratings_needed(revision, status, composite)
    rounds = pack_counts(revision.unfinished_rounds())
    return CardRow(
        item.stream,
        item.rubric,
        item.id,
        revision.version,
        revision.awaits,
        status,
        None if composite is None else str(composite),
        revision.content.requirement if revision.content else None,
        pack_names(revision.open_flags) or None,
        _place_in_queue(revision, status, composite),
        item.records[0].position,
        item.position,
        item.records[-1].position,
        crc32(item.stream.encode()),
        pack_set(map(handle_key, finished_raters(revision))),
        _words(item.id, revision.content),
        plain_ratings(item),
        pack_tags(revision.tags),
        rounds,
        rounds and rounds[:_SORTED_BY],
        needs,
        _turn(revision, needs),
    )


def _turn(revision: Revision, needs: int) -> int | None:
    if not needs:
        return None
    return UNTOUCHED if not revision.raters else LACKS_ONE if needs == 1 else BEGUN


def _words(item: str, content: Content | None) -> str:
    if content is None:
        return searchable(item)
    return searchable(
        item, content.query, content.text, content.evidence, content.requirement, content.source
    )


def rated_by(rater: str | None, *, wanted: bool = True) -> Holding | None:
    return None if rater is None else in_set(handle_key(clean_handle(rater)), wanted=wanted)


def _place_in_queue(revision: Revision, status: Status, composite: Fraction | None) -> int | None:
    if revision.open_flags:
        return FLAGGED
    if needs_a_person(revision, composite):
        return BORDERLINE
    if revision.awaits:
        return NEEDS_RERATING
    return PENDING if status == "pending" else None
