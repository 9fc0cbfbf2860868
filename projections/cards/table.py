"""A row per item, by which items are found, counted and queued."""

from collections.abc import Collection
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
    status_of,
)
from verdict_ledger.domain.rubrics.model import Status
from verdict_ledger.domain.text import clean_handle
from verdict_ledger.projections.engine.projection import Projection
from verdict_ledger.projections.engine.store import Holding, Table

FLAGGED, BORDERLINE, NEEDS_RERATING, PENDING = range(4)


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
    # A hash of the key, which lays the items out in no meaningful order.
    lot: int
    # Each rater who has finished it, between line feeds.
    rated_by: str
    # What a search looks in.
    words: str
    # Where categories tell all that a replay needs: a line per rater, of kind, code and name.
    basis: str | None


CARDS = Table("cards", CardRow, indexes=(("queue", "first_position"), ("lot",)))


class Cards(Projection):
    tables = (CARDS,)

    def flush(self, items: Collection[Item]) -> None:
        self.store.put(CARDS, [card_row(item) for item in items])


def card_row(item: Item) -> CardRow:
    revision = item.latest
    status, composite = status_of(revision), composite_of(revision)
    return CardRow(
        item.stream,
        item.rubric,
        item.id,
        revision.version,
        revision.awaits,
        status,
        None if composite is None else str(composite),
        revision.content.requirement if revision.content else None,
        ",".join(revision.open_flags) or None,
        _place_in_queue(revision, status, composite),
        item.records[0].position,
        item.records[-1].position,
        crc32(item.stream.encode()),
        "\n".join(["", *map(handle_key, finished_raters(revision)), ""]),
        _words(item.id, revision.content).casefold(),
        _basis(item),
    )


def _basis(item: Item) -> str | None:
    revision = item.revisions[0]
    if (
        len(item.revisions) > 1
        or revision.reconciliation
        or revision.awaits
        or revision.scorer.has_numbers
    ):
        return None
    lines = []
    for rater in revision.raters.values():
        if (
            len(rater.ratings) != 1
            or rater.legacy
            or rater.ratings[0].event.rubric_version != revision.version
        ):
            return None
        lines.append(f"{rater.kind[0]}{rater.current.code}{rater.name}")
    return None if revision.has_plan else "\n".join(lines)


def _words(item: str, content: Content | None) -> str:
    if content is None:
        return item
    return " ".join(
        filter(None, [item, content.query, content.text, content.requirement, content.source])
    )


def rated_by(rater: str | None, *, wanted: bool = True) -> Holding | None:
    return None if rater is None else Holding([f"\n{handle_key(clean_handle(rater))}\n"], wanted)


def _place_in_queue(revision: Revision, status: Status, composite: Fraction | None) -> int | None:
    if revision.open_flags:
        return FLAGGED
    if needs_a_person(revision, composite):
        return BORDERLINE
    if revision.awaits:
        return NEEDS_RERATING
    return PENDING if status == "pending" else None
