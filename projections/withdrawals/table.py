"""A row for each item that has had events withdrawn, so that reports can disclose it."""

from collections.abc import Collection
from typing import NamedTuple

from verdict_ledger.domain.drift.withdrawn import PastRating
from verdict_ledger.domain.items.events import ItemEnrolled, ItemTagged, Rating
from verdict_ledger.domain.items.papers import paper_of
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.papers.events import PaperMerged
from verdict_ledger.domain.papers.ids import keys_of
from verdict_ledger.projections.engine import packing
from verdict_ledger.projections.engine.projection import PerItem
from verdict_ledger.projections.engine.store import Above, Store, Table


class WithdrawnRow(NamedTuple):
    key: str
    rubric: str
    # These two positions are of its whole stream, including withdrawn events.
    first_position: int
    changed_at: int
    # The position at which the whole item was last withdrawn, or 0. It may have been imported again
    # since.
    left_at: int
    # Who gave each withdrawn rating.
    raters: str
    # If any of its ratings was withdrawn: all of its ratings, withdrawn or not.
    ratings: str | None
    # The tags that it has or last had, and every round that it was ever in. These let a question
    # about some items count the withdrawn ones too.
    tags: str | None
    rounds: str
    # The rounds that it has left.
    rounds_left: str
    # If the whole item is withdrawn: the keys of its ids, by which a claim may still name it.
    ids: str | None


WITHDRAWN = Table("withdrawn", WithdrawnRow, erasable=("ids",))


def _rows(items: Collection[Item]) -> list[WithdrawnRow]:
    return [_row(item) for item in items if item.withdrawals]


WITHDRAWN_ROWS = PerItem(WITHDRAWN, _rows, holds_text=True, outlasts_item=True)


def _row(item: Item) -> WithdrawnRow:
    withdrawn_at = {at: r.position for r in item.withdrawals for at in r.event.positions}
    # The ratings that a merge or a split takes away go on counting, on another paper.
    moved = {r.position for r in item.withdrawals if isinstance(r.event, PaperMerged)}
    ratings: list[PastRating] = []
    tags: dict[str, str] = {}
    # Each round, and whether the item's place in it was withdrawn.
    rounds: dict[str, bool] = {}
    for record in item.history:
        event, gone = record.event, withdrawn_at.get(record.position, 0)
        if isinstance(event, Rating) and gone not in moved:
            ratings.append(
                PastRating(event.kind, event.rater, event.revision, record.position, gone)
            )
        elif type(event) is ItemTagged:
            tags |= event.tags
        elif type(event) is ItemEnrolled:
            rounds[event.round] = bool(gone)
    tags = {name: value for name, value in tags.items() if value}
    raters = packing.pack_panel((one.kind, one.rater) for one in ratings if one.withdrawn_at)
    began = item.records[0].position if item.records else item.changed_at + 1
    return WithdrawnRow(
        item.stream,
        item.rubric,
        item.history[0].position,
        item.changed_at,
        max((r.position for r in item.withdrawals if r.position < began), default=0),
        raters,
        packing.pack_rows(ratings) if raters else None,
        packing.pack_tags(tags | (item.latest.tags if item.revisions else {})),
        packing.pack_set(rounds),
        packing.pack_set(name for name, left in rounds.items() if left),
        packing.pack_set(sorted(_id_keys(item)))
        if item.withdrawn and not item.merged_into
        else None,
    )


def _id_keys(item: Item) -> set[str]:
    keys = keys_of([item.id], None)
    for fields in (record.event.__dict__ for record in item.history):
        if fields.get("ids") or fields.get("content"):
            keys |= keys_of(fields.get("ids") or (), paper_of(fields.get("content")))
    return keys


def past_ratings(store: Store, rubric: str) -> list[list[PastRating]]:
    """For each item that has had a rating withdrawn, all of its ratings."""
    rows = store.tally(WITHDRAWN, ("ratings",), {"rubric": rubric, "ratings": Above("")})
    return [
        [
            PastRating("human" if kind == "human" else "judge", rater, *map(int, numbers))
            for kind, rater, *numbers in packing.unpack_rows(packed)
        ]
        for (packed,) in rows
    ]


def left_round(store: Store, name: str) -> set[str]:
    """The streams of a round's withdrawn items. One that is imported again does not rejoin."""
    return {
        key for (key,) in store.tally(WITHDRAWN, ("key",), {"rounds_left": packing.in_set(name)})
    }
