"""What is known of a paper that the ledger holds: its records, its ids and its doubts."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.events import ItemFound, ItemSubmitted
from verdict_ledger.domain.items.papers import Paper, paper_of
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.papers.events import PaperJoined, PapersSeparated
from verdict_ledger.domain.papers.ids import keys_of
from verdict_ledger.domain.papers.traits import LONGEST, OPENING
from verdict_ledger.domain.record import Record


class HeldRecord(NamedTuple):
    """An `ItemFound`, without its text."""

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
        """The same for all the events of one record. One that is not yet recorded has its mark."""
        return self.restates or self.position or self.mark


class Doubts(NamedTuple):
    # By another paper's id, why this may be that one.
    suspects: dict[str, str]
    # The ids of the papers that a person merged into it, and kept apart from it.
    merged: list[str]
    separated: list[str]


def records_of(item: Item) -> list[HeldRecord]:
    """The first is the one that the paper was made from, if it was made from any."""
    return [
        HeldRecord(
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


def standing(records: Iterable[HeldRecord]) -> set[int]:
    """Of each record, one position: where it was last recorded from the file that first had it."""
    chosen: dict[object, HeldRecord] = {}
    for record in sorted(records, key=lambda record: record.position):
        if chosen.setdefault(record.identity, record).file == record.file:
            chosen[record.identity] = record
    return {record.position for record in chosen.values()}


def doubts_of(item: Item) -> Doubts:
    doubts = Doubts({}, [], [])
    for event in (record.event for record in item.latest.found or ()):
        if type(event) is ItemFound:
            doubts.suspects.update(event.suspects or {})
        else:
            (doubts.merged if type(event) is PaperJoined else doubts.separated).append(event.other)
    return doubts


def id_keys_of(item: Item, own: Paper | None) -> set[str]:
    """`own` is its citation."""
    keys = keys_of([item.id], own)
    for event in (record.event for record in item.latest.found or ()):
        if type(event) is ItemFound and (event.content or event.ids != [item.id]):
            keys |= keys_of(event.ids or (), paper_of(event.content))
        elif type(event) is PaperJoined:
            keys |= keys_of([event.other], paper_of(event.content))
    return keys


def citation_of(item: Item) -> Paper | None:
    """As much of it as is compared. An item that came as plain text has its first record's."""
    contents = (getattr(record.event, "content", None) for record in item.latest.found or ())
    paper = paper_of(item.latest.content) or next(filter(None, map(paper_of, contents)), None)
    return paper and replace(
        paper,
        title=paper.title[:LONGEST],
        abstract=paper.abstract and paper.abstract[:OPENING],
        authors=paper.authors and paper.authors[:1],
    )


def has_lost_text(item: Item) -> bool:
    contents = [revision.content or Content() for revision in item.revisions] if item.erased else []
    return any({"text", "details"} & content.erased() for content in contents)


def has_seen_its_ratings(item: Item, rater: str) -> bool:
    """Whether they had rated it, or another paper, while the two were merged."""
    events = (record.event for record in item.latest.found or ())
    return any(type(e) is PapersSeparated and rater in (e.seen_by or ()) for e in events)


def other_papers_in(history: Iterable[Record[Any]]) -> set[str]:
    """The papers that one was ever merged with, or split from."""
    return {other for record in history if (other := getattr(record.event, "other", None))}


def moved_events(item: Item) -> list[Record[Any]]:
    """Those that came from another paper or have left for one, and so may repeat its text."""
    own = {
        r.position for r in item.records if not r.carried_from and type(r.event) is not PaperJoined
    }
    is_split_off = bool(item.records and item.records[0].carried_from)
    return [
        record
        for record in item.history
        if record.position not in own and not (is_split_off and record in item.records)
    ]


def said_by_records(item: Item) -> dict[tuple[str, int | None], Paper | None]:
    """By its file and place, what each record said. The first one's words are the first text."""
    texts = (r.event.content for r in item.records if type(r.event) is ItemSubmitted)
    latest = next(texts, None)
    said: dict[tuple[str, int | None], Paper | None] = {}
    for record in item.latest.found or ():
        if type(event := record.event) is PaperJoined:
            latest = event.content
        elif type(event) is ItemFound:
            # An earlier release kept nothing of a duplicate.
            said.setdefault((event.file, event.record), paper_of(event.content or latest))
            latest = None
    return said
