"""A search's records, in whatever format they came, as one `Find` each."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any, NamedTuple

import orjson

from verdict_ledger.adapters.files.formats.votes import Unread
from verdict_ledger.adapters.files.ordering import arrange
from verdict_ledger.adapters.files.reading import Context, Reading
from verdict_ledger.adapters.files.source import Source
from verdict_ledger.domain import limits
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.items.commands import Command, Find, Origin
from verdict_ledger.domain.items.papers import Paper
from verdict_ledger.domain.items.revisions import check_content
from verdict_ledger.domain.papers.ids import doi_in, identity_of, keys_of
from verdict_ledger.domain.papers.placing import (
    TOOL_MARK_PREFIX,
    NewRecord,
    RecordPlace,
    ReviewPapers,
)
from verdict_ledger.domain.papers.traits import traits_of
from verdict_ledger.domain.text import check_text, clean_id, counted

_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d")
_PMID = re.compile(r"0*([1-9]\d{0,11})(?:\.0)?", re.ASCII)
_FIRST_FIELDS = ("title", "abstract", "authors", "year", "journal", "doi")
_MOST_OTHER_IDS = 20
# This leaves room for a suffix: "~" and eight characters.
_ID_CHARACTERS = limits.ID_CHARACTERS - 9


@dataclass(slots=True, kw_only=True)
class Citation:
    """A record's fields, as the file has them."""

    place: int | str
    title: str
    abstract: str
    authors: Sequence[str]
    year: str
    journal: str
    doi: str
    pmid: str
    volume: str = ""
    issue: str = ""
    # The first page, or a range.
    pages: str = ""
    # The file's own id for it, which a new paper takes.
    id: str = ""
    # Any other ids that votes may name it by, such as an accession number.
    other_ids: Sequence[str] = ()
    tags: Mapping[str, str] = field(default_factory=dict)
    # All of the record, which tells one database's copy of a paper from another's.
    whole: str = ""
    # The fields that earlier releases did not read from such a file. The record's id is made
    # without them, so that it stays the same.
    newly_read: Collection[str] = ()


class _CheckedRecord(NamedTuple):
    place: int | str
    # Its place among the file's records, from 1.
    number: int
    ids: list[str]
    tags: Mapping[str, str] | None
    record: NewRecord


def read_search(
    source: Source, entries: Iterable[Citation | Unread], context: Context, reading: Reading
) -> Reading:
    rubric = context.screening_rubric()
    records: list[_CheckedRecord] = []
    papers, marks = context.scratch.table("paper"), Counter[str]()
    passed_over: dict[str, list[int | str]] = defaultdict(list)
    for entry in entries:
        try:
            if isinstance(entry, Citation):
                paper = _paper(entry)
                number = len(records) + reading.invalid["items"] + 1
                records.append(_checked(entry, paper, number, marks))
                context.scratch.execute(f"INSERT INTO {papers} VALUES (?)", [orjson.dumps(paper)])
            elif entry.passed_over:
                passed_over[entry.why].append(entry.place)
            else:
                raise InvalidInput(entry.why)
        except InvalidInput as error:
            reading.refuse("items", entry.place, error)
    if not (records or reading.problems):
        raise source.fault("it holds no records")
    reading.notes += [
        f"{why}: {len(at):,}, the first at {at[0]}." for why, at in passed_over.items()
    ]
    reading.commands = arrange(_commands(records, papers, context, rubric, reading), context)
    return reading


def _tidy(text: str, name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(check_text(text, name).split()))


def _paper(entry: Citation) -> Paper:
    year, pmid = _YEAR.search(entry.year), _PMID.fullmatch(entry.pmid.strip())
    paper = Paper(
        _tidy(entry.title, "The title"),
        _tidy(entry.abstract, "The abstract") or None,
        [name for author in entry.authors if (name := _tidy(author, "An author"))] or None,
        year[0] if year else None,
        _tidy(entry.journal, "The journal") or None,
        doi_in(_tidy(entry.doi, "The DOI")),
        _tidy(entry.volume, "The volume") or None,
        _tidy(entry.issue, "The issue") or None,
        _tidy(entry.pages, "The pages") or None,
        pmid[1] if pmid else None,
    )
    if not (paper.title or paper.abstract):
        raise InvalidInput("The record has no title and no abstract. Give it a title.")
    check_content(paper.as_content())
    return paper


def _checked(entry: Citation, paper: Paper, number: int, marks: Counter[str]) -> _CheckedRecord:
    """Work out a record's ids and its mark. `marks` counts the marks seen in this file so far."""
    unread: dict[str, Any] = dict.fromkeys(entry.newly_read)
    as_first_read = replace(paper, **unread) if unread else paper
    identity = identity_of(as_first_read, entry.id)
    identity = identity._replace(id=clean_id(identity.id, "item", _ID_CHARACTERS))
    others = (_tidy(name, "An id") for name in entry.other_ids)
    usable = [name for name in others if 0 < len(name) <= _ID_CHARACTERS and name.isprintable()]
    ids = list(dict.fromkeys([identity.id, *usable[:_MOST_OTHER_IDS]]))
    whole = _tidy(entry.whole or entry.id, "The record").encode()
    # Earlier releases kept only these fields, and a search is known by their digest.
    digest = sha256(
        whole + orjson.dumps({n: getattr(as_first_read, n) for n in _FIRST_FIELDS})
    ).digest()
    mark = sha256(digest + orjson.dumps([paper.volume, paper.pages, paper.pmid])).hexdigest()[:16]
    if key := next((name for name in ids if name.startswith("rayyan-")), None):
        mark = TOOL_MARK_PREFIX + sha256(f"{key} {identity.title}".encode()).hexdigest()[:16]
    # A file may hold the very same record twice.
    marks[mark] += 1
    mark += f".{marks[mark]}" if marks[mark] > 1 else ""
    keys = tuple(keys_of(ids, paper))
    record = NewRecord(identity, bool(entry.id), keys, traits_of(paper), mark, digest)
    return _CheckedRecord(entry.place, number, ids, entry.tags or None, record)


def _placed(
    records: list[_CheckedRecord], review: ReviewPapers, reading: Reading
) -> list[RecordPlace]:
    new = [checked.record for checked in records]
    placed, notes, reading.is_a_search = review.place(reading.file, new, screened=reading.screened)
    pairs = [*zip(records, placed, strict=True)]
    reading.paper_at = {checked.place: place.item for checked, place in pairs}
    reading.searches = review.oldest_first({place.search for place in placed})
    reading.suspects = sum(bool(place.suspects) for place in placed)
    reading.notes += notes
    suffixed = [p.item for checked, p in pairs if p.item.startswith(f"{checked.ids[0]}~")]
    erased = [place.item for place in placed if place.item in review.erased]
    for what, some in {
        "Kept under a suffix, since another paper has the id": suffixed,
        "Taken for duplicates of erased items": erased,
    }.items():
        if some:
            reading.notes.append(f"{what}: {counted(len(some), 'record')}, such as {some[0]}.")
    return placed


def _commands(
    records: list[_CheckedRecord], papers: str, context: Context, rubric: str, reading: Reading
) -> Iterator[Command]:
    """`papers` is the table that holds each record's text."""
    lacking = {"title": 0, "abstract": 0}
    places = _placed(records, context.papers_of(rubric), reading)
    texts = context.scratch.execute(f"SELECT paper FROM {papers} ORDER BY rowid")
    for checked, place, (packed,) in zip(records, places, texts, strict=True):
        origin = Origin(reading.file, checked.place)
        # Where a paper's records differ on a tag, the first one's value holds.
        if checked.tags:
            context.tagging.add_row((rubric, place.item), checked.tags, origin, create=False)
        paper = Paper(**orjson.loads(packed))
        lacking["title"] += not paper.title
        lacking["abstract"] += not paper.abstract
        yield Find(
            rubric=rubric,
            origin=origin,
            content=paper.as_content(),
            record=checked.number,
            mark=checked.record.mark,
            ids=checked.ids,
            **place._asdict(),
        )
    reading.notes += [
        f"With no {name}: {counted(n, 'record')}." for name, n in lacking.items() if n
    ]
