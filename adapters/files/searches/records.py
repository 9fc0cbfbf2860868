"""A search's records, in whatever format they came, as one `Find` each."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any, NamedTuple

import orjson

from verdict_ledger.adapters.files.formats.votes import Unread
from verdict_ledger.adapters.files.ordering import arrange
from verdict_ledger.adapters.files.reading import Context, Reading
from verdict_ledger.adapters.files.searches.repeats import EarlierSearches
from verdict_ledger.adapters.files.source import Source
from verdict_ledger.domain import limits
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.items.commands import Command, Find, Origin
from verdict_ledger.domain.items.paper_ids import Identity, doi_in, identity_of
from verdict_ledger.domain.items.papers import Paper
from verdict_ledger.domain.items.revisions import check_content
from verdict_ledger.domain.text import check_text, clean_id, counted

_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d")
_PMID = re.compile(r"0*([1-9]\d{0,11})(?:\.0)?", re.ASCII)
_FIRST_FIELDS = ("title", "abstract", "authors", "year", "journal", "doi")
_NUMBERS = ("volume", "issue", "pages")
# Room for the suffix.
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


class _Checked(NamedTuple):
    place: int | str
    identity: Identity
    tags: Mapping[str, str] | None
    digest: bytes


def read_search(
    source: Source, entries: Iterable[Citation | Unread], context: Context, reading: Reading
) -> Reading:
    rubric = context.screening_rubric()
    records: list[_Checked] = []
    papers = context.scratch.table("paper")
    passed: dict[str, list[int | str]] = defaultdict(list)
    for entry in entries:
        try:
            if isinstance(entry, Citation):
                record, paper = _checked(entry)
                records.append(record)
                context.scratch.execute(f"INSERT INTO {papers} VALUES (?)", [paper])
            elif entry.passed_over:
                passed[entry.why].append(entry.place)
            else:
                raise InvalidInput(entry.why)
        except InvalidInput as error:
            reading.refuse("items", entry.place, error)
    if not (records or reading.problems):
        raise source.fault("it holds no records")
    reading.notes += [f"{why}: {len(at):,}, the first at {at[0]}." for why, at in passed.items()]
    reading.commands = arrange(_commands(records, papers, context, rubric, reading), context)
    return reading


def _tidy(text: str, name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(check_text(text, name).split()))


def _checked(entry: Citation) -> tuple[_Checked, bytes]:
    year, pmid = _YEAR.search(entry.year), _PMID.fullmatch(entry.pmid.strip())
    paper = Paper(
        _tidy(entry.title, "The title"),
        _tidy(entry.abstract, "The abstract") or None,
        [name for author in entry.authors if (name := _tidy(author, "An author"))] or None,
        year[0] if year else None,
        _tidy(entry.journal, "The journal") or None,
        doi_in(_tidy(entry.doi, "The DOI")),
    )
    # Earlier releases kept only these fields, and a search is known by their digest.
    first_fields = orjson.dumps({name: getattr(paper, name) for name in _FIRST_FIELDS})
    numbers: dict[str, Any] = {
        name: _tidy(getattr(entry, name), f"The {name}") or None for name in _NUMBERS
    }
    paper = replace(paper, **numbers, pmid=pmid[1] if pmid else None)
    if not (paper.title or paper.abstract):
        raise InvalidInput("The record has no title and no abstract. Give it a title.")
    check_content(paper.as_content())
    identity = identity_of(paper, entry.id, pmid[1] if pmid else None)
    identity = identity._replace(id=clean_id(identity.id, "item", _ID_CHARACTERS))
    packed = orjson.dumps(paper)
    whole = _tidy(entry.whole or entry.id, "The record").encode()
    digest = sha256(whole + first_fields).digest()
    return _Checked(entry.place, identity, entry.tags or None, digest), packed


def _placed(
    records: list[_Checked], context: Context, rubric: str, reading: Reading
) -> list[tuple[str, str]]:
    """Each record's item and search, given what the ledger holds under its possible ids."""
    shelf, earlier = context.shelves[rubric], EarlierSearches(reading.file)
    ids = {name: None for r in records for name in (r.identity.id, r.identity.suffixed)}
    for stored in context.stored_items(rubric, ids):
        shelf.hold(stored)
        earlier.see(stored)
    items = [shelf.place(record.identity) for record in records]
    reading.paper_at = {record.place: item for record, item in zip(records, items, strict=True)}
    digests: dict[str, list[bytes]] = defaultdict(list)
    for item, record in zip(items, records, strict=True):
        digests[item].append(record.digest)
    searches, notes = earlier.sort_out(digests)
    reading.searches = list(dict.fromkeys(searches.values()))
    reading.notes += notes
    suffixed = [item for item, r in zip(items, records, strict=True) if item != r.identity.id]
    for what, some in {
        "Kept under a suffix, since another title has the id": suffixed,
        "Taken for duplicates of erased items, by id alone": [*filter(shelf.is_erased, items)],
    }.items():
        if some:
            reading.notes.append(f"{what}: {counted(len(some), 'record')}, such as {some[0]}.")
    return [(item, searches[item]) for item in items]


def _commands(
    records: list[_Checked], papers: str, context: Context, rubric: str, reading: Reading
) -> Iterator[Command]:
    """`papers` is the table that holds each record's text."""
    lacking = {"title": 0, "abstract": 0}
    places = _placed(records, context, rubric, reading)
    texts = context.scratch.execute(f"SELECT paper FROM {papers} ORDER BY rowid")
    for record, (item, search), (packed,) in zip(records, places, texts, strict=True):
        origin = Origin(reading.file, record.place)
        if record.tags:
            try:
                context.tagging.check_row((rubric, item), record.tags)
                context.tagging.add_row((rubric, item), record.tags, origin, create=False)
            except InvalidInput as error:
                reading.refuse("tags", record.place, error)
        paper = Paper(**orjson.loads(packed))
        lacking["title"] += not paper.title
        lacking["abstract"] += not paper.abstract
        content = paper.as_content()
        yield Find(rubric=rubric, item=item, content=content, search=search, origin=origin)
    reading.notes += [
        f"With no {name}: {counted(n, 'record')}." for name, n in lacking.items() if n
    ]
