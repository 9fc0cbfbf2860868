"""A row for each paper that a search brought, or that a person merged or kept apart."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import orjson

from verdict_ledger.domain.items.papers import Paper
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.papers.ids import Names, id_key
from verdict_ledger.domain.papers.placing import StoredPaper
from verdict_ledger.domain.papers.stored import (
    DuplicateLinks,
    StoredRecord,
    citation_of,
    doubts_of,
    has_lost_text,
    id_keys_of,
    records_of,
)
from verdict_ledger.projections.engine.packing import in_set, pack_set, unpack_names
from verdict_ledger.projections.engine.projection import PerItem
from verdict_ledger.projections.engine.store import AnyOf, Containing, Store, Table, Where

# Past this many ids, it is quicker to read every paper's than to search for each.
_SEARCHED_FOR = 20


class PaperRow(NamedTuple):
    key: str
    rubric: str
    item: str
    changed_at: int
    # Where it last gained a record, or was merged or kept apart.
    found_at: int
    # The set of the keys of all its ids.
    ids: str
    citation: str | None
    erased: bool
    records: str
    doubts: str | None
    # An earlier release brought it, and did not look for its duplicates.
    unmatched: bool
    # Whether it has events that were first recorded on another paper.
    has_copies: bool


# `ids` is erasable because it may hold a DOI that was only in an erased text.
PAPERS = Table("papers", PaperRow, indexes=(("found_at",),), erasable=("citation", "ids"))


def _rows(items: Collection[Item]) -> list[PaperRow]:
    return [_row(item) for item in items if item.revisions[-1].found]


PAPER_ROWS = PerItem(PAPERS, _rows, holds_text=True)


def _row(item: Item) -> PaperRow:
    records, doubts, citation = records_of(item), doubts_of(item), citation_of(item)
    found = item.latest.found or []
    return PaperRow(
        item.stream,
        item.rubric,
        item.id,
        item.changed_at,
        found[-1].position,
        pack_set(sorted(id_keys_of(item, citation))),
        orjson.dumps(citation).decode() if citation else None,
        has_lost_text(item),
        orjson.dumps([*map(tuple, records)]).decode(),
        orjson.dumps(tuple(doubts)).decode() if any(doubts) else None,
        bool(records) and records[0].mark is None,
        bool(doubts.merged) or any(record.carried_from for record in found),
    )


def records_in(packed: str) -> list[StoredRecord]:
    return [StoredRecord(*fields) for fields in orjson.loads(packed)]


def doubts_in(packed: str) -> DuplicateLinks:
    return DuplicateLinks(*orjson.loads(packed))


def citation_in(packed: str | None) -> Paper | None:
    return Paper(**orjson.loads(packed)) if packed else None


def stored_papers(store: Store, stages: Collection[str], rubric: str) -> Iterator[StoredPaper]:
    """The papers of these stages, oldest first, each with its records under `rubric`."""
    columns = ("found_at", "rubric", "item", "citation", "erased", "records", "doubts")
    rows = store.tally(PAPERS, columns, {"rubric": AnyOf(stages)})
    for _, stage, item, citation, erased, records, doubts in sorted(rows, key=lambda row: row[0]):
        in_rubric = records_in(records) if stage == rubric else []
        yield StoredPaper(
            item,
            citation_in(citation),
            erased,
            in_rubric,
            doubts_in(doubts).merged if doubts else [],
        )


def read_names(
    store: Store, stages: Collection[str], wanted: Collection[str] | None = None
) -> Names:
    """The ids of these stages' papers. With `wanted`, ids that are not wanted may be left out."""
    where: Where = {"rubric": AnyOf(stages)}
    if wanted is not None and len(wanted) <= _SEARCHED_FOR:
        texts = tuple(str(text) for name in wanted for text in in_set(id_key(name)).texts)
        where = {**where, "ids": Containing([texts])}
    rows = sorted(store.tally(PAPERS, ("item", "ids"), where))
    return Names(((item, filter(None, unpack_names(ids))) for item, ids in rows))
