"""The answer to `duplicates list`: which records were merged, and which papers may be one."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import NamedTuple

import orjson

from verdict_ledger.domain.items.papers import Paper
from verdict_ledger.domain.papers.index import Index
from verdict_ledger.domain.papers.placing import MOST_SUSPECTS
from verdict_ledger.domain.papers.stored import DuplicateLinks, StoredRecord, current_positions
from verdict_ledger.domain.papers.traits import traits_of
from verdict_ledger.projections.engine.store import Above, AnyOf, Store, Where
from verdict_ledger.projections.papers.table import PAPERS, citation_in, doubts_in, records_in

# Two papers' ids, the older first, with the reason to think that they are one.
Pairs = dict[tuple[str, str], str]
# The latest answers of `_among_unmatched`, by a digest of what they were worked out from.
_cached_pairs: dict[bytes, Pairs] = {}


@dataclass(frozen=True, slots=True)
class FileRecord:
    """One record of a search's file.

    `record` is its place in the file, counted from 1. It is null if an earlier release imported it.
    """

    file: str
    record: int | None


@dataclass(frozen=True, slots=True)
class Group:
    """A paper that has several records, or that a person merged another paper into.

    `grounds` and `citations` have an entry for each of the `records`: why the import took the
    record to be this paper, and the record's citation in brief. Either is null if it was not
    recorded. `merged` has the ids of the papers that a person merged into this one. `rubric` is the
    first stage of the review.
    """

    item: str
    records: list[FileRecord]
    grounds: list[str | None]
    citations: list[str | None]
    merged: list[str]
    rubric: str


@dataclass(frozen=True, slots=True)
class Suspect:
    """Two papers that may be one, for a person to merge or separate.

    `items` are their ids, `papers` their citations, and `records` the records that they were made
    from. `reason` says which fields agree and which differ. `rubric` is the first stage of the
    review.
    """

    items: list[str]
    records: list[FileRecord]
    reason: str
    papers: list[Paper | None]
    rubric: str


@dataclass(frozen=True, slots=True)
class Duplicates:
    """The papers that have several records (`groups`), and the pairs that may be one (`suspects`).

    The two totals count every entry, whatever the limit.
    """

    groups: list[Group]
    suspects: list[Suspect]
    total_groups: int
    total_suspects: int
    as_of: int


class DuplicateCounts(NamedTuple):
    # The pairs that wait for a person, the papers that people merged, and the pairs kept apart.
    suspects: int
    merged: int
    separated: int


class SuspectedPairs:
    """One review's suspected pairs, and the merges and separations that people have made."""

    def __init__(self, store: Store, stages: Collection[str]) -> None:
        self._store = store
        self._where: Where = {"rubric": AnyOf(stages)}
        rows = store.tally(
            PAPERS, ("found_at", "item", "doubts"), {**self._where, "doubts": Above("")}
        )
        self._doubts: list[tuple[str, DuplicateLinks]] = [
            (r[1], doubts_in(r[2])) for r in sorted(rows)
        ]
        # For the id of each paper that was merged, the paper that it is now part of.
        self.merged_into = {other: item for item, doubts in self._doubts for other in doubts.merged}
        pairs = ((item, other) for item, doubts in self._doubts for other in doubts.separated)
        self._apart = {
            frozenset(self.merged_into.get(name, name) for name in pair) for pair in pairs
        }

    def are_apart(self, one: str, other: str) -> bool:
        return frozenset((one, other)) in self._apart

    def waiting(self) -> Pairs:
        """The suspected pairs that nobody has merged or kept apart."""
        recorded = {
            (other, item): reason
            for item, doubts in self._doubts
            for other, reason in doubts.suspects.items()
        }
        pairs, seen = {}, set(self._apart)
        for names, reason in (recorded | self._among_unmatched()).items():
            older, newer = (self.merged_into.get(name, name) for name in names)
            if older != newer and (pair := frozenset((older, newer))) not in seen:
                seen.add(pair)
                pairs[older, newer] = reason
        # The other paper may have been withdrawn since.
        named: Where = {**self._where, "item": AnyOf({name for pair in pairs for name in pair})}
        existing = (
            {item for (item,) in self._store.tally(PAPERS, ("item",), named)} if pairs else set()
        )
        return {pair: reason for pair, reason in pairs.items() if existing.issuperset(pair)}

    def counts(self) -> DuplicateCounts:
        return DuplicateCounts(
            len(self.waiting()), len(self.merged_into), sum(len(p) > 1 for p in self._apart)
        )

    def _among_unmatched(self) -> Pairs:
        """The suspects among papers that an earlier release imported, since it recorded none."""
        where: Where = {**self._where, "unmatched": True, "citation": Above("")}
        if not (rows := self._store.tally(PAPERS, ("records", "item", "citation"), where)):
            return {}
        papers = sorted((records_in(row[0])[0].position, row[1], row[2]) for row in rows)
        if (pairs := _cached_pairs.get(key := sha256(orjson.dumps(papers)).digest())) is None:
            pairs, index = {}, Index()
            for _, item, citation in papers:
                traits = traits_of(citation_in(citation) or Paper(""))
                for other, match in index.matches(traits)[:MOST_SUSPECTS]:
                    pairs[other, item] = match.ground
                index.add(item, traits)
            if len(_cached_pairs) > 8:
                _cached_pairs.clear()
            _cached_pairs[key] = pairs
        return pairs


def read_duplicates(store: Store, stages: Sequence[str]) -> tuple[list[Group], list[Suspect]]:
    """A review's groups, the most recently changed first, and its suspects.

    The caller fills in their `citations` and `papers`, which need the items' events.
    """
    pairs = SuspectedPairs(store, stages)
    by_paper: dict[str, list[StoredRecord]] = defaultdict(list)
    columns = ("found_at", "item", "records")
    for _, item, records in sorted(
        store.tally(PAPERS, columns, {"rubric": AnyOf(stages)}), key=lambda row: -row[0]
    ):
        by_paper[item] += records_in(records)
    listed = current_positions(
        record for paper_records in by_paper.values() for record in paper_records
    )
    merged: dict[str, list[str]] = defaultdict(list)
    for other, item in pairs.merged_into.items():
        merged[item].append(other)
    groups = []
    for item, paper_records in by_paper.items():
        paper_records[:] = [record for record in paper_records if record.position in listed]
        paper_records.sort(key=lambda r: (r.carried, r.restates or r.position))
        if len(paper_records) > 1 or item in merged:
            grounds = [record.ground for record in paper_records]
            groups.append(
                Group(
                    item, _file_records(paper_records), grounds, [], merged.get(item, []), stages[0]
                )
            )
    suspects = [
        Suspect(
            [*pair],
            _file_records([*by_paper[pair[0]][:1], *by_paper[pair[1]][:1]]),
            reason,
            [],
            stages[0],
        )
        for pair, reason in pairs.waiting().items()
    ]
    return groups, suspects


def _file_records(records: list[StoredRecord]) -> list[FileRecord]:
    return [FileRecord(record.file, record.record) for record in records]
