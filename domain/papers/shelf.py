"""The papers of a review, and the place of each new record among them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from hashlib import sha256
from math import inf
from typing import NamedTuple

from verdict_ledger.domain.items.papers import Paper
from verdict_ledger.domain.papers.held import HeldRecord
from verdict_ledger.domain.papers.ids import Identity, Names, free_id, id_key
from verdict_ledger.domain.papers.index import Index
from verdict_ledger.domain.papers.traits import Match, Traits, combined, traits_of

# For one record. More would only repeat the same doubt.
MOST_SUSPECTS = 3
# Begins the mark of a record that a screening tool has numbered. It is the same record in every
# export of that project, whatever the file's name or format.
IN_ANY_FILE = "kept-"
# By its place in a file, how a record was recorded before, and on which paper.
_Seen = dict[int, tuple[HeldRecord, str]]


class HeldPaper(NamedTuple):
    item: str
    citation: Paper | None
    # Its title or abstract was erased, so only its ids can tell a record of it.
    erased: bool
    # Those under the rubric that is being imported into.
    records: list[HeldRecord]
    # The ids of the papers that a person merged into it.
    merged: list[str]


class NewRecord(NamedTuple):
    identity: Identity
    # Whether the file gave that id.
    named: bool
    keys: Collection[str]
    traits: Traits
    # Of all of it, and of the part that earlier releases knew a search by.
    mark: str
    digest: bytes


class Placed(NamedTuple):
    item: str
    search: str
    ground: str | None = None
    suspects: dict[str, str] | None = None
    restates: int | None = None


class Placing(NamedTuple):
    places: list[Placed]
    # For the import's report.
    notes: list[str]
    is_a_search: bool


class Shelf:
    def __init__(
        self,
        names: Names,
        held: Callable[[], Iterable[HeldPaper]],
        others: Callable[[set[str]], dict[str, bool]],
    ) -> None:
        """The two functions are called only if they are needed. `others` is given the papers."""
        self.names, self._held, self._others = names, held, others
        self.erased: set[str] = set()
        # By search, each of its records with its paper. And by its mark, any record's paper.
        self._searches: dict[str, list[tuple[HeldRecord, str]]] = defaultdict(list)
        self._marked: dict[str, str] = {}
        # The ids of merged papers whose records were then withdrawn, each with the paper it joined.
        self._merged: dict[str, str] = {}
        # The record that each paper was made from.
        self._first: dict[str, HeldRecord] = {}

    @cached_property
    def _index(self) -> Index:
        index = Index()
        for paper in self._held():
            if paper.citation:
                index.add(paper.item, traits_of(paper.citation))
            if paper.erased:
                self.erased.add(paper.item)
            lost = {*paper.merged} - {record.own_id for record in paper.records}
            self._merged |= dict.fromkeys(lost if paper.records else (), paper.item)
            for record in paper.records:
                self._hold(record, paper.item)
        return index

    @cached_property
    def others(self) -> dict[str, bool]:
        """The items that no search has brought, and whether each has any text."""
        return self._others(self.names.papers)

    @cached_property
    def _textless(self) -> dict[str, str]:
        return {id_key(item): item for item, has_text in self.others.items() if not has_text}

    def _hold(self, record: HeldRecord, paper: str) -> None:
        self._searches[record.search].append((record, paper))
        self._first.setdefault(paper, record)
        if record.mark:
            self._marked.setdefault(record.mark, paper)

    def place(self, file: str, records: Sequence[NewRecord], *, screened: bool) -> Placing:
        """`screened` says that the file is from a screening tool, and not from a database."""
        index = self._index
        search = sha256(b"".join(sorted(record.digest for record in records))).hexdigest()[:32]
        before, notes = self._seen_before(file, search, records)
        if came_back := screened and self._come_back(records, before):
            before, notes = (
                came_back,
                ["Earlier searches brought all its papers, so it is no search."],
            )
        placed = []
        for number, record in enumerate(records):
            held, paper = before.get(number, (None, ""))
            if held is None:
                place = self._match(record, search)
            elif held.mark == record.mark:
                place = Placed(paper, held.search)
            else:
                place = self._match_again(record, held, paper)
            if not (held and held.mark == record.mark):
                new = HeldRecord(0, place.search, file, 0, record.mark, "", None, place.restates)
                self._hold(new, place.item)
                own = index.traits.get(place.item)
                index.add(place.item, combined(own, record.traits) if own else record.traits)
                self.names.add(place.item, [id_key(place.item), *record.keys])
            placed.append(place)
        return Placing(placed, notes, not came_back)

    def oldest_first(self, searches: Collection[str]) -> list[str]:
        """The records that this import brings have no position yet, and come last."""
        return sorted(searches, key=lambda name: self._searches[name][0][0].position or inf)

    def _seen_before(
        self, file: str, search: str, records: Sequence[NewRecord]
    ) -> tuple[_Seen, list[str]]:
        """By their place, the records that were counted when this file came before.

        A file that was mended or has grown holds an earlier search whole, under the same name.
        """
        files = {name: held[0][0].file for name, held in self._searches.items()}
        namesakes = [name for name in files if files[name] in (file, files.get(search))]
        namesakes.sort(key=lambda name: (name != search, -len(self._searches[name])))
        every = (pair for held in self._searches.values() for pair in held)
        kept = {
            pair[0].mark: pair for pair in every if (pair[0].mark or "").startswith(IN_ANY_FILE)
        }
        seen = {n: kept[record.mark] for n, record in enumerate(records) if record.mark in kept}
        for earlier in namesakes:
            held = [pair for pair in self._searches[earlier] if pair[0].mark not in kept]
            found, is_whole = _pair_off(held, records, seen)
            mended = sum(was.mark not in (None, records[n].mark) for n, (was, _) in found.items())
            # Another database's export of the same papers would seem to be mended throughout.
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

    def _come_back(self, records: Sequence[NewRecord], seen: _Seen) -> _Seen:
        """Each record's first showing, if all are of papers that earlier imports brought."""
        found = {}
        for number, record in enumerate(records):
            paper = next(iter(self._sure(record, self._index.matches(record.traits))), "")
            first = self._first.get(paper)
            if not (first and first.position):
                return {}
            was, paper = found[number] = seen.get(number, (first, paper))
            # This very file may be the search that brought it.
            if number in seen and not was.restates:
                return {}
        return found

    def _sure(self, record: NewRecord, matches: list[tuple[str, Match]]) -> dict[str, str]:
        """The papers that it surely is, the best first, each with the ground."""
        return self._by_id(record) or {paper: m.ground for paper, m in matches if m.sure}

    def _match(self, record: NewRecord, search: str, preferring: str = "") -> Placed:
        matches = self._index.matches(record.traits)
        sure = self._sure(record, matches)
        paper = preferring if preferring in sure else next(iter(sure), None)
        doubts = [(other, match.ground) for other, match in matches if other != paper]
        suspects = dict(doubts[:MOST_SUSPECTS]) or None
        return Placed(paper or self._new_id(record), search, sure.get(paper or ""), suspects)

    def _match_again(self, record: NewRecord, held: HeldRecord, paper: str) -> Placed:
        """For a record that was mended, or that an earlier release merged by its id alone."""
        first = held.restates or held.position
        if held.mark or self._first[paper].position == first:
            return Placed(paper, held.search, restates=first)
        return self._match(record, held.search, paper)._replace(restates=first)

    def _by_id(self, record: NewRecord) -> dict[str, str]:
        """The paper that it is for a reason other than its fields, with that ground."""
        if paper := self._marked.get(record.mark.partition(".")[0]):
            return {paper: "the very same text as an earlier record"}
        if not record.named and (paper := self._merged.get(record.identity.id)):
            return {paper: "the id of a paper that a person had merged into this"}
        own = [*self.names.called(record.identity.suffixed), *self.names.called(record.identity.id)]
        for paper in own if record.named else ():
            held = self._index.traits.get(paper)
            if held and (
                held.title == record.traits.title or "" in (held.title, record.traits.title)
            ):
                return {paper: "the same id and title"}
        # Erased text must not come back as a new paper.
        named = [
            p for name in (record.traits.doi, record.traits.pmid) for p in self.names.called(name)
        ]
        erased = (paper for paper in (*own, *named) if paper in self.erased)
        return {paper: "the id of an erased paper"} if (paper := next(erased, None)) else {}

    def _new_id(self, record: NewRecord) -> str:
        """An item that is not yet a paper, as when its votes came first, becomes this one."""
        for key in sorted(record.keys) if record.identity.id not in self.others else ():
            if key in self._textless and not self.names.called(key):
                return self._textless.pop(key)
        return free_id(record.identity.id, record.identity.title, self._is_taken)

    def _is_taken(self, name: str) -> bool:
        return name in self.names.papers or bool(self.names.called(name))


def _pair_off(
    held: list[tuple[HeldRecord, str]], records: Sequence[NewRecord], taken: Collection[int]
) -> tuple[_Seen, bool]:
    """Which of a file's records are those of one search, and whether all of those are there.

    A record is known by its mark. If it was mended, or an earlier release recorded it with no
    mark, it is known by its id.
    """
    marked = {pair[0].mark: pair for pair in held}
    found = {
        n: marked[new.mark]
        for n, new in enumerate(records)
        if new.mark in marked and n not in taken
    }
    # One record may have been recorded in several wordings, and the latest stands for them all.
    latest = {
        pair[0].identity: pair for pair in sorted(held, key=lambda pair: bool(pair[0].restates))
    }
    for was, _ in found.values():
        latest.pop(was.identity, None)
    waiting: dict[str, list[tuple[HeldRecord, str]]] = defaultdict(list)
    for pair in sorted(latest.values(), key=lambda pair: -pair[0].position):
        waiting[pair[0].own_id].append(pair)
    for number, new in enumerate(records):
        names = (
            () if number in taken or number in found else (new.identity.suffixed, new.identity.id)
        )
        if name := next(filter(waiting.get, names), None):
            found[number] = waiting[name].pop()
    return found, not any(waiting.values())
