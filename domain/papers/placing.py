"""Matching the records of a search's file with the papers that a review already has.

A search is known by a digest of all its records. A record is known by its mark, a short digest that
is the same in any copy of its file.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from hashlib import sha256
from math import inf
from typing import NamedTuple

from verdict_ledger.domain.items.papers import Paper
from verdict_ledger.domain.papers.ids import Identity, Names, free_id, id_key
from verdict_ledger.domain.papers.index import Index
from verdict_ledger.domain.papers.stored import StoredRecord
from verdict_ledger.domain.papers.traits import Match, Traits, combined, traits_of

# The most suspects that one record names. More would only repeat the same doubt.
MOST_SUSPECTS = 3
# This begins the mark of a record that a screening tool has numbered. Such a record has the same
# mark in every export of that project, whatever the file's name or format.
TOOL_MARK_PREFIX = "kept-"
# For a record's place in a file: how it was recorded before, and on which paper.
_SeenBefore = dict[int, tuple[StoredRecord, str]]


class StoredPaper(NamedTuple):
    item: str
    citation: Paper | None
    # Its title or abstract was erased, so a record can match it only by an id.
    erased: bool
    # Only its records under the rubric that is being imported into.
    records: list[StoredRecord]
    # The ids of the papers that a person merged into it.
    merged: list[str]


class NewRecord(NamedTuple):
    identity: Identity
    # Whether the file gave that id.
    named: bool
    keys: Collection[str]
    traits: Traits
    # `mark` is a digest of the whole record. `digest` covers only the fields that earlier releases
    # read, and goes into the digest of the search.
    mark: str
    digest: bytes


class RecordPlace(NamedTuple):
    """The paper that a record belongs to. These become fields of its `Find` command."""

    item: str
    search: str
    ground: str | None = None
    suspects: dict[str, str] | None = None
    restates: int | None = None


class FilePlaces(NamedTuple):
    places: list[RecordPlace]
    # For the import's report.
    notes: list[str]
    is_a_search: bool


class ReviewPapers:
    """The papers of one review, to which an import adds its records as it matches them."""

    def __init__(
        self,
        names: Names,
        read_papers: Callable[[], Iterable[StoredPaper]],
        read_others: Callable[[set[str]], dict[str, bool]],
    ) -> None:
        """The two functions read the store, so each is called only when it is needed.

        `read_others` is given the ids of the papers, and returns what `others` does.
        """
        self.names, self._read_papers, self._read_others = names, read_papers, read_others
        self.erased: set[str] = set()
        # For each search, its records with their papers.
        self._searches: dict[str, list[tuple[StoredRecord, str]]] = defaultdict(list)
        # For each mark, the paper of the first record that had it.
        self._paper_by_mark: dict[str, str] = {}
        # The ids of merged papers whose records were then withdrawn, each with the paper it joined.
        self._merged: dict[str, str] = {}
        # The record that each paper was made from.
        self._first_record: dict[str, StoredRecord] = {}

    @cached_property
    def _index(self) -> Index:
        index = Index()
        for paper in self._read_papers():
            if paper.citation:
                index.add(paper.item, traits_of(paper.citation))
            if paper.erased:
                self.erased.add(paper.item)
            lost = {*paper.merged} - {record.own_id for record in paper.records}
            self._merged |= dict.fromkeys(lost if paper.records else (), paper.item)
            for record in paper.records:
                self._remember(record, paper.item)
        return index

    @cached_property
    def others(self) -> dict[str, bool]:
        """The items that no search has brought, and whether each has any text."""
        return self._read_others(self.names.papers)

    @cached_property
    def _textless(self) -> dict[str, str]:
        return {id_key(item): item for item, has_text in self.others.items() if not has_text}

    def _remember(self, record: StoredRecord, paper: str) -> None:
        self._searches[record.search].append((record, paper))
        self._first_record.setdefault(paper, record)
        if record.mark:
            self._paper_by_mark.setdefault(record.mark, paper)

    def place(self, file: str, records: Sequence[NewRecord], *, screened: bool) -> FilePlaces:
        """Find or make the paper for each record of a file.

        `screened` is true if the file is from a screening tool, and not from a database.
        """
        index = self._index
        search = sha256(b"".join(sorted(record.digest for record in records))).hexdigest()[:32]
        before, notes = self._seen_before(file, search, records)
        if earlier := screened and self._from_earlier_searches(records, before):
            before = earlier
            notes = ["Earlier searches brought all its papers, so it is no search."]
        placed = []
        for number, record in enumerate(records):
            stored, paper = before.get(number, (None, ""))
            if stored is None:
                place = self._match(record, search)
            elif stored.mark == record.mark:
                place = RecordPlace(paper, stored.search)
            else:
                place = self._match_again(record, stored, paper)
            if not (stored and stored.mark == record.mark):
                new = StoredRecord(0, place.search, file, 0, record.mark, "", None, place.restates)
                self._remember(new, place.item)
                traits = index.traits.get(place.item)
                index.add(place.item, combined(traits, record.traits) if traits else record.traits)
                self.names.add(place.item, [id_key(place.item), *record.keys])
            placed.append(place)
        return FilePlaces(placed, notes, not earlier)

    def oldest_first(self, searches: Collection[str]) -> list[str]:
        """Sort searches by when they were first imported. Those of this import come last."""
        return sorted(searches, key=lambda name: self._searches[name][0][0].position or inf)

    def _seen_before(
        self, file: str, search: str, records: Sequence[NewRecord]
    ) -> tuple[_SeenBefore, list[str]]:
        """The records that an earlier import of this file counted, and notes for the report.

        A file counts as a mended or grown copy if it has the same name as an earlier search, and
        holds all of that search's records.
        """
        files = {name: stored[0][0].file for name, stored in self._searches.items()}
        namesakes = [name for name in files if files[name] in (file, files.get(search))]
        namesakes.sort(key=lambda name: (name != search, -len(self._searches[name])))
        every = (pair for stored in self._searches.values() for pair in stored)
        from_tools = {
            pair[0].mark: pair
            for pair in every
            if (pair[0].mark or "").startswith(TOOL_MARK_PREFIX)
        }
        seen = {
            n: from_tools[record.mark]
            for n, record in enumerate(records)
            if record.mark in from_tools
        }
        for earlier in namesakes:
            stored = [pair for pair in self._searches[earlier] if pair[0].mark not in from_tools]
            found, is_whole = _pair_off(stored, records, seen)
            mended = sum(old.mark not in (None, records[n].mark) for n, (old, _) in found.items())
            # If most records differ, this is another database's export of the same papers.
            if earlier == search or (is_whole and 2 * mended <= len(seen) + len(found)):
                seen |= found
        if search in files:
            return seen, [
                f"It was imported before, as {files[search]}, and no record counts twice."
            ]
        if seen:
            return seen, [f"Of its records, {len(seen):,} came before, and count once."]
        return seen, [
            "A different file of this name was imported before. Each counts as a search of its "
            "own, so the records that they share count twice, once as duplicates."
        ] * bool(namesakes)

    def _from_earlier_searches(
        self, records: Sequence[NewRecord], seen: _SeenBefore
    ) -> _SeenBefore:
        """Each record's earlier entry, if earlier imports brought all the papers, or else nothing.

        A screening tool's export then only returns those papers with their votes, and is no search.
        """
        found = {}
        for number, record in enumerate(records):
            paper = next(iter(self._sure_matches(record, self._index.matches(record.traits))), "")
            first = self._first_record.get(paper)
            if not (first and first.position):
                return {}
            old, paper = found[number] = seen.get(number, (first, paper))
            # This very file may be the search that brought it.
            if number in seen and not old.restates:
                return {}
        return found

    def _sure_matches(self, record: NewRecord, matches: list[tuple[str, Match]]) -> dict[str, str]:
        """The papers that a record surely is, the best first, each with the ground."""
        return self._by_id(record) or {paper: m.ground for paper, m in matches if m.sure}

    def _match(self, record: NewRecord, search: str, preferring: str = "") -> RecordPlace:
        matches = self._index.matches(record.traits)
        sure = self._sure_matches(record, matches)
        paper = preferring if preferring in sure else next(iter(sure), None)
        doubts = [(other, match.ground) for other, match in matches if other != paper]
        suspects = dict(doubts[:MOST_SUSPECTS]) or None
        return RecordPlace(paper or self._new_id(record), search, sure.get(paper or ""), suspects)

    def _match_again(self, record: NewRecord, stored: StoredRecord, paper: str) -> RecordPlace:
        """Place a record that was mended, or that an earlier release merged by its id alone."""
        first = stored.restates or stored.position
        if stored.mark or self._first_record[paper].position == first:
            return RecordPlace(paper, stored.search, restates=first)
        return self._match(record, stored.search, paper)._replace(restates=first)

    def _by_id(self, record: NewRecord) -> dict[str, str]:
        """The paper that a record's mark or id shows it to be, with the ground."""
        if paper := self._paper_by_mark.get(record.mark.partition(".")[0]):
            return {paper: "the very same text as an earlier record"}
        if not record.named and (paper := self._merged.get(record.identity.id)):
            return {paper: "the id of a paper that a person had merged into this"}
        with_its_id = [
            *self.names.called(record.identity.suffixed),
            *self.names.called(record.identity.id),
        ]
        for paper in with_its_id if record.named else ():
            traits = self._index.traits.get(paper)
            if traits and (
                traits.title == record.traits.title or "" in (traits.title, record.traits.title)
            ):
                return {paper: "the same id and title"}
        # Erased text must not come back as a new paper.
        with_its_doi_or_pmid = [
            p for name in (record.traits.doi, record.traits.pmid) for p in self.names.called(name)
        ]
        erased = (paper for paper in (*with_its_id, *with_its_doi_or_pmid) if paper in self.erased)
        return {paper: "the id of an erased paper"} if (paper := next(erased, None)) else {}

    def _new_id(self, record: NewRecord) -> str:
        """The id for a new paper. If an item with no text has one of its ids, it takes that item.

        Such an item exists when votes were imported before their search.
        """
        for key in sorted(record.keys) if record.identity.id not in self.others else ():
            if key in self._textless and not self.names.called(key):
                return self._textless.pop(key)
        return free_id(record.identity.id, record.identity.title, self._is_taken)

    def _is_taken(self, name: str) -> bool:
        return name in self.names.papers or bool(self.names.called(name))


def _pair_off(
    stored: list[tuple[StoredRecord, str]], records: Sequence[NewRecord], taken: Collection[int]
) -> tuple[_SeenBefore, bool]:
    """Pair a file's records with an earlier search's, and say whether all of those were found.

    Records are paired by their marks. One that was mended, or that an earlier release recorded with
    no mark, is paired by its id.
    """
    marked = {pair[0].mark: pair for pair in stored}
    found = {
        n: marked[new.mark]
        for n, new in enumerate(records)
        if new.mark in marked and n not in taken
    }
    # One record may have been recorded in several wordings, and the latest stands for them all.
    latest = {
        pair[0].identity: pair for pair in sorted(stored, key=lambda pair: bool(pair[0].restates))
    }
    for old, _ in found.values():
        latest.pop(old.identity, None)
    waiting: dict[str, list[tuple[StoredRecord, str]]] = defaultdict(list)
    for pair in sorted(latest.values(), key=lambda pair: -pair[0].position):
        waiting[pair[0].own_id].append(pair)
    for number, new in enumerate(records):
        names = (
            () if number in taken or number in found else (new.identity.suffixed, new.identity.id)
        )
        if name := next(filter(waiting.get, names), None):
            found[number] = waiting[name].pop()
    return found, not any(waiting.values())
