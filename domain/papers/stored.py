"""What the ledger knows of a stored paper: its records, its ids and its links to duplicates."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.events import ItemFound, ItemSubmitted
from verdict_ledger.domain.items.papers import Paper, paper_of
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.papers.events import PaperJoined, PapersSeparated
from verdict_ledger.domain.papers.ids import keys_of
from verdict_ledger.domain.papers.traits import ABSTRACT_CHARACTERS, COMPARED_CHARACTERS
from verdict_ledger.domain.record import Record


class StoredRecord(NamedTuple):
    """A search's record that is in the log: an `ItemFound` event, without its text."""

    position: int
    search: str
    file: str
    record: int | None
    mark: str | None
    # The id that it had, or would have had, as a paper of its own.
    own_id: str
    ground: str | None
    restates: int | None
    # Whether it was first recorded on another paper.
    carried: bool = False

    @property
    def identity(self) -> int | str | None:
        """A value that all the events of one record share. Until it is recorded, its mark."""
        return self.restates or self.position or self.mark


class DuplicateLinks(NamedTuple):
    # The ids of the papers that this one may duplicate, each with the reason.
    suspects: dict[str, str]
    # The ids of the papers that a person merged into it, and kept apart from it.
    merged: list[str]
    separated: list[str]


def records_of(item: Item) -> list[StoredRecord]:
    """A paper's records. If it was made from a record, that one comes first."""
    return [
        StoredRecord(
            record.given_at,
            event.search,
            event.file,
            event.record,
            event.mark,
            event.ids[0] if event.ids else item.id,
            event.ground,
            event.restates,
            bool(record.carried_from),
        )
        for record in item.latest.found or ()
        if type(event := record.event) is ItemFound
    ]


def current_positions(records: Iterable[StoredRecord]) -> set[int]:
    """One position for each record, since a record can be recorded more than once.

    It is that of the latest event from the file that first had the record.
    """
    chosen: dict[object, StoredRecord] = {}
    for record in sorted(records, key=lambda record: record.position):
        if chosen.setdefault(record.identity, record).file == record.file:
            chosen[record.identity] = record
    return {record.position for record in chosen.values()}


def doubts_of(item: Item) -> DuplicateLinks:
    links = DuplicateLinks({}, [], [])
    for event in (record.event for record in item.latest.found or ()):
        if type(event) is ItemFound:
            links.suspects.update(event.suspects or {})
        else:
            (links.merged if type(event) is PaperJoined else links.separated).append(event.other)
    return links


def id_keys_of(item: Item, citation: Paper | None) -> set[str]:
    """The keys of all the ids by which a paper can be found."""
    keys = keys_of([item.id], citation)
    for event in (record.event for record in item.latest.found or ()):
        if type(event) is ItemFound and (event.content or event.ids != [item.id]):
            keys |= keys_of(event.ids or (), paper_of(event.content))
        elif type(event) is PaperJoined:
            keys |= keys_of([event.other], paper_of(event.content))
    return keys


def citation_of(item: Item) -> Paper | None:
    """A paper's citation, cut to the parts that are compared.

    An item that was submitted as plain text takes the citation of its first record.
    """
    contents = (getattr(record.event, "content", None) for record in item.latest.found or ())
    paper = paper_of(item.latest.content) or next(filter(None, map(paper_of, contents)), None)
    return paper and replace(
        paper,
        title=paper.title[:COMPARED_CHARACTERS],
        abstract=paper.abstract and paper.abstract[:ABSTRACT_CHARACTERS],
        authors=paper.authors and paper.authors[:1],
    )


def has_lost_text(item: Item) -> bool:
    contents = [revision.content or Content() for revision in item.revisions] if item.erased else []
    return any({"text", "details"} & content.erased() for content in contents)


def has_seen_its_ratings(item: Item, rater: str) -> bool:
    """Whether a rater could see this paper's ratings while it was merged with another."""
    events = (record.event for record in item.latest.found or ())
    return any(type(e) is PapersSeparated and rater in (e.seen_by or ()) for e in events)


def other_papers_in(history: Iterable[Record[Any]]) -> set[str]:
    """The papers that this one was ever merged with, split from or kept apart from."""
    return {other for record in history if (other := getattr(record.event, "other", None))}


def moved_events(item: Item) -> list[Record[Any]]:
    """The events that came from another paper or left for one, and so may repeat its text."""
    unmoved = {
        r.position for r in item.records if not r.carried_from and type(r.event) is not PaperJoined
    }
    is_split_off = bool(item.records and item.records[0].carried_from)
    return [
        record
        for record in item.history
        if record.position not in unmoved and not (is_split_off and record in item.records)
    ]


def citations_by_record(item: Item) -> dict[tuple[str, int | None], Paper | None]:
    """Each record's citation, by its file and its place there.

    A record that made a paper has no content of its own. Its citation is that paper's first text.
    """
    texts = (r.event.content for r in item.records if type(r.event) is ItemSubmitted)
    latest = next(texts, None)
    citations: dict[tuple[str, int | None], Paper | None] = {}
    for record in item.latest.found or ():
        if type(event := record.event) is PaperJoined:
            latest = event.content
        elif type(event) is ItemFound:
            # An earlier release kept nothing of a duplicate.
            citations.setdefault((event.file, event.record), paper_of(event.content or latest))
            latest = None
    return citations
