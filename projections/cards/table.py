"""A row per item, by which items are found, counted and queued."""

from collections.abc import Collection
from fractions import Fraction
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple, cast
from zlib import crc32

from verdict_ledger.domain.documents.checking import may_need_a_check, source_of
from verdict_ledger.domain.handles import handle_key
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.conversations import words_in
from verdict_ledger.domain.items.papers import paper_of
from verdict_ledger.domain.items.retractions import (
    Redoing,
    redoings_of,
    retracted_raters,
)
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.items.status import (
    composite_of,
    finished_raters,
    needs_a_person,
    ratings_needed,
    status_of,
)
from verdict_ledger.domain.items.systems import SYSTEM
from verdict_ledger.domain.items.tags import value_of
from verdict_ledger.domain.rubrics.model import Status
from verdict_ledger.domain.text import clean_handle
from verdict_ledger.projections.cards.searching import searchable
from verdict_ledger.projections.engine.packing import (
    in_set,
    pack_counts,
    pack_names,
    pack_rows,
    pack_set,
    pack_tags,
    unpack_names,
    unpack_rows,
)
from verdict_ledger.projections.engine.projection import PerItem
from verdict_ledger.projections.engine.store import Containing, Table
from verdict_ledger.projections.replay.plain_items import plain_ratings
from verdict_ledger.projections.write_up.item_facts import pack_facts

# The values of the column `queue`, in the order of the queue.
FLAGGED, BORDERLINE, NEEDS_RERATING, PENDING = range(4)
# The values of the column `turn`: the order in which items are offered to raters. An item that
# needs nobody is offered only as an extra.
TURNS = range(5)
RETRACTED_NEEDS_ONE, RETRACTED_NEEDS_MORE, BEGUN_NEEDS_ONE, BEGUN_NEEDS_MORE, UNTOUCHED = TURNS
NEEDS_NOBODY = 5
# The turns of the items that need a rating after a retraction.
RETRACTED = (RETRACTED_NEEDS_ONE, RETRACTED_NEEDS_MORE)
# An index entry has a limited size, so only this many characters of `rounds` go into one.
_INDEXED_CHARACTERS = 500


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
    # Unlike `last_position`, this counts the events of trials.
    changed_at: int
    # A hash of the key, which lays the items out in no meaningful order.
    shuffled: int
    # The set of raters who have finished it.
    rated_by: str
    # While it needs a rating: the set of those whose own rating of it was retracted.
    retracted: str | None
    # Items with the same panel can be offered to the same people. It is a digest, to fit an index.
    panel: int
    # The text that a search looks in.
    words: str
    # All that a replay needs to know of its ratings, or None if it needs the item's events.
    plain_ratings: str | None
    tags: str | None
    # The value of its tag `system`, by which one system's items are found among many.
    system: str | None
    # The rounds that it has too few ratings for, each with how many more.
    rounds: str | None
    # The same for all items that have the same `rounds` and `panel`. It sorts as `rounds` does.
    round_panel: str | None
    # How many more people its rubric needs, and how soon it is offered to them.
    needs: int
    turn: int
    # Each ruling that had it redone, and how many there are. The count is there to be indexed.
    redoings: str | None
    redone: int | None
    # For a claim: the name of its paper, and the last check of its quotation. See `check_in`.
    source: str | None
    quotation: str | None
    # What the methods section counts about the item. See `pack_facts`.
    facts: str
    fact_details: str | None


CARDS = Table(
    "cards",
    CardRow,
    indexes=(
        ("queue", "first_position"),
        ("rubric", "turn", "panel", "shuffled"),
        ("round_panel", "shuffled"),
        ("redone",),
        ("system", "first_position"),
    ),
    erasable=("words", "source"),
)


def _card_rows(items: Collection[Item]) -> list[CardRow]:
    return [*map(card_row, items)]


CARD_ROWS = PerItem(CARDS, _card_rows, holds_text=True)


def card_row(item: Item) -> CardRow:
    revision = item.latest
    status, composite = status_of(revision), composite_of(revision)
    needs = ratings_needed(revision, status, composite)
    rounds = pack_counts(revision.unfinished_rounds()) if revision.rounds else None
    raters = _packed_handles(*finished_raters(revision))
    retracted, redoings, panel = None, [], raters
    if item.retractions:
        redoings = redoings_of(item)
        if (needs or rounds) and (names := retracted_raters(item)):
            retracted = _packed_handles(*names)
            panel = f"{item.rubric}{raters}{retracted}{needs}{rounds}"
    return CardRow(
        item.stream,
        item.rubric,
        item.id,
        revision.version,
        revision.awaits,
        status,
        None if composite is None else str(composite),
        revision.content.requirement if revision.content else None,
        pack_names(revision.open_flags) if revision.open_flags else None,
        _place_in_queue(revision, status, composite),
        item.records[0].position,
        item.position,
        item.changed_at,
        crc32(item.stream.encode()),
        raters,
        retracted,
        _digest(panel),
        _words(item.id, revision.content),
        plain_ratings(item),
        pack_tags(revision.tags),
        value_of(revision.tags, SYSTEM) if revision.tags else None,
        rounds,
        rounds and f"{rounds[:_INDEXED_CHARACTERS]}{_digest(rounds + panel)}",
        needs,
        _turn(revision, needs, retracted=bool(retracted)),
        _packed_redoings(redoings) if redoings else None,
        len(redoings) or None,
        source_of(revision) if revision.content else None,
        _packed_check(revision) if revision.content and may_need_a_check(revision) else None,
        *pack_facts(item, status),
    )


class RowCheck(NamedTuple):
    """The last check of a claim's quotation, as the column `quotation` holds it."""

    result: str
    # The digest of the document with the nearest match, or "", and those of all that were searched.
    sha256: str
    among: list[str]


def _packed_check(revision: Revision) -> str:
    if not revision.quotation:
        return pack_names(["unchecked", ""])
    check = revision.quotation.event
    return pack_names([check.result, check.sha256 or "", *check.among])


def check_in(packed: str) -> RowCheck:
    result, nearest, *among = unpack_names(packed)
    return RowCheck(result, nearest, among)


def _packed_redoings(redoings: list[Redoing]) -> str | None:
    return pack_rows((*one[:3], int(one.rated_again), one.ended_as or "") for one in redoings)


def redoings_in(packed: str | None) -> list[Redoing]:
    rows = unpack_rows(packed)
    return [
        Redoing(case, cast(Status, before), int(at), again == "1", cast(Status, ended) or None)
        for case, before, at, again, ended in rows
    ]


@lru_cache(maxsize=5_000)
def _packed_handles(*names: str) -> str:
    return pack_set(sorted(map(handle_key, names)))


@lru_cache(maxsize=1_000)
def _digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=7).digest())


def _turn(revision: Revision, needs: int, *, retracted: bool) -> int:
    if not needs:
        return NEEDS_NOBODY
    if retracted:
        return RETRACTED_NEEDS_ONE if needs == 1 else RETRACTED_NEEDS_MORE
    return UNTOUCHED if not revision.raters else BEGUN_NEEDS_ONE if needs == 1 else BEGUN_NEEDS_MORE


def _words(item: str, content: Content | None) -> str:
    if content is None:
        return searchable(item)
    texts = content.query, content.text, content.evidence, content.requirement, content.source
    turns = words_in(content.messages) if content.messages else ()
    return searchable(item, *texts, _citation(content), *turns)


def _citation(content: Content) -> str | None:
    """A paper's citation as one text, which is quicker to make searchable than several.

    The title is left out, since it is in the item's text.
    """
    if not (paper := content.details and paper_of(content)):
        return None
    pmid = paper.pmid and f"pmid-{paper.pmid}"
    parts = *(paper.authors or ()), paper.journal, paper.year, paper.doi, pmid
    return "; ".join(filter(None, parts))


def rated_by(*raters: str | None, wanted: bool = True) -> Containing | None:
    """A condition on the column `rated_by`: that these raters have finished the item, or not."""
    keys = [handle_key(clean_handle(rater)) for rater in raters if rater is not None]
    return (
        Containing([text for key in keys for text in in_set(key).texts], wanted) if keys else None
    )


def _place_in_queue(revision: Revision, status: Status, composite: Fraction | None) -> int | None:
    if revision.open_flags:
        return FLAGGED
    if needs_a_person(revision, composite):
        return BORDERLINE
    if revision.awaits:
        return NEEDS_RERATING
    return PENDING if status == "pending" else None
