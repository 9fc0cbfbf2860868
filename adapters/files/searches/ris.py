"""RIS. rispy passes over a record that lacks its first or last line, so they are counted here."""

import re
from collections.abc import Iterator

import rispy

from verdict_ledger.adapters.files.formats.votes import Unread
from verdict_ledger.adapters.files.searches.noted import (
    BETWEEN_NOTES,
    NotedCitation,
    other_ids,
    pages_of,
    pmid_in,
)
from verdict_ledger.adapters.files.searches.tagged import (
    BETWEEN_RECORDS,
    DASH,
    NO_END,
    numbered_lines,
)
from verdict_ledger.adapters.files.source import Source

# Each field's tags, the likeliest first.
_TITLE = ("TI", "T1", "CT", "BT")
_ABSTRACT = ("AB", "N2")
_AUTHORS = ("AU", "A1")
_YEAR = ("PY", "Y1", "DA")
_JOURNAL = ("JF", "T2", "JO", "JA", "J2")
_LINKS = ("UR", "L1", "L2", "L3", "LK", "M3", "DI")
# Where each database puts the PubMed id.
_PMID_TAGS = {"scopus": "C2", "embase": "C5", "pubmed": "AN", "medline": "AN"}
_LISTS = (*_ABSTRACT, *_AUTHORS, *_YEAR, *_LINKS, *_PMID_TAGS.values(), "DO", "DB", "C3")
_READ = {"TY", *_TITLE, *_JOURNAL, *_LISTS}
# A loosely spaced line with one of these tags is taken for wrapped text.
_ALSO_READ = {"VL", "IS", "SP", "EP", "C7", "ID", "U2"}

_TAG = re.compile(rf"(\s*)([A-Z][A-Z0-9])(\s*)({DASH})(\s*)(.*)")
# A line that was taken for wrapped text, though it begins much as a field does.
_LIKE_A_TAG = re.compile(r" {6}(?i:TI|T1|AB|N2|AU|A1|PY|Y1|DO|N1)(?:\s\s|\t)")
_DOI_LINK = re.compile(r"(?:https?://(?:dx\.|www\.)?doi\.org/|doi:\s*)?10\.\d+(?:/|%2F)", re.I)
_LATE_START = re.compile(r"TY  - [A-Z]+$")
_NO_START = "The record has no TY line at its start. Add one, such as: TY  - JOUR"


def citations(source: Source) -> Iterator[NotedCitation | Unread]:
    parser = rispy.RisParser(
        mapping={tag: tag for tag in _READ | _ALSO_READ},
        list_tags=[*_LISTS],
        skip_unknown_tags=True,
    )
    for start, lines in _records(source):
        place = f"line {start}"
        if not lines or _is_stray(lines):
            yield from [Unread(place, BETWEEN_RECORDS, passed_over=True)] * (len(lines) or 1)
        elif not lines[0].startswith("TY"):
            yield Unread(place, _NO_START)
        elif lines[-1] != "ER  - ":
            yield Unread(place, NO_END)
        elif _runs_on(lines):
            yield Unread(place, "Two records run together. Put an ER and a TY line between them.")
        else:
            if _repeats(lines, "TI", "T1"):
                yield Unread(place, "Records whose second title was not read", passed_over=True)
            if any(map(_LIKE_A_TAG.match, lines)):
                doubt = "Records with a damaged tag, whose line was read as part of the one before"
                yield Unread(place, doubt, passed_over=True)
            [fields] = parser.parse_lines(iter(lines))
            yield _citation(place, fields, lines)


def _records(source: Source) -> Iterator[tuple[int, list[str]]]:
    """Each record's first line number, and its lines with the spacing that rispy expects.

    A line that belongs to no record gives its number and no lines.
    """
    start, spaced = 0, True
    lines: list[str] = []
    for number, line in numbered_lines(source):
        tag, value = _parts(line, spaced=spaced and bool(lines))
        if tag == "ER":
            yield (start if lines else number), [*lines, "ER  - "]
            # Files that were joined may have no line end between them.
            lines, line = [], value
            tag, value = _parts(line, spaced=False)
        if tag == "TY" and lines:
            yield start, lines
            lines = []
        if tag and not lines:
            start, spaced = number, bool(re.search(f"  {DASH}", line))
        if tag:
            lines.append(f"{tag}  - {value}")
        elif lines and value:
            lines.append(f"      {value}")
        elif value:
            yield number, []
    if lines:
        yield start, lines


def _parts(line: str, *, spaced: bool) -> tuple[str | None, str]:
    """A line's tag and value.

    A wrapped line of an abstract has no tag, though it may begin `ER-positive` or `UK - based`.
    """
    if found := _TAG.fullmatch(line):
        indent, tag, before, dash, after, value = found.groups()
        if len(before) > 1:
            return tag, value
        if tag == "ER":
            loose = not value
        elif dash != "-":
            loose = bool(after) and tag in _READ and not spaced
        else:
            loose = bool(after or not value) and not (spaced and (indent or tag not in _READ))
        if loose:
            return tag, value
    return None, line.strip()


def _is_stray(lines: list[str]) -> bool:
    """Whether tagged lines are no record, like the search history that Ovid puts between them."""
    return not any(line.startswith(("TY", "ER", *_TITLE, *_ABSTRACT, *_AUTHORS)) for line in lines)


def _notes(lines: list[str]) -> str:
    """A record's notes.

    They are read here, since rispy cannot tell two notes from a wrapped one.
    """
    parts, in_note = [], False
    for line in lines:
        wrapped = line.startswith(" ")
        if in_note := in_note if wrapped else line.startswith(("N1", "RN")):
            parts += [" " if wrapped else BETWEEN_NOTES, line[6:]]
    return "".join(parts)


def _runs_on(lines: list[str]) -> bool:
    """Whether two records have run together, as when a file was cut short and joined to another."""
    return any(_LATE_START.search(line, 1) for line in lines) or (
        _repeats(lines, "TI", "T1") and _repeats(lines, "PY", "Y1", "DO")
    )


def _repeats(lines: list[str], *tags: str) -> bool:
    found = [line[:2] for line in lines if line.startswith(tags)]
    return len(set(found)) < len(found)


def _citation(place: str, fields: dict[str, str | list[str]], lines: list[str]) -> NotedCitation:
    def first(*tags: str) -> list[str]:
        for tag in tags:
            if (value := fields.get(tag)) and any(value):
                return [value] if isinstance(value, str) else value
        return [""]

    links = [link for tag in (*_LINKS, "C3") for link in first(tag)]
    databases = " ".join(first("DB")).lower()
    pmids = [first(tag)[0] for name, tag in _PMID_TAGS.items() if name in databases]
    pmid = next(filter(str.isdecimal, [*pmids, *map(pmid_in, links)]), "")
    return NotedCitation(
        place=place,
        title=first(*_TITLE)[0],
        abstract=" ".join(first(*_ABSTRACT)),
        authors=first(*_AUTHORS),
        year=" ".join(value for tag in _YEAR for value in first(tag)),
        journal=first(*_JOURNAL)[0],
        doi=" ".join(first("DO")).strip() or next(filter(_DOI_LINK.match, links), ""),
        pmid=pmid,
        volume=first("VL")[0],
        issue=first("IS")[0],
        pages=pages_of(first("SP")[0], first("EP")[0], first("C7")[0]),
        other_ids=other_ids(
            *first("AN"),
            *first("ID"),
            *(first("U2") if "embase" in databases else ()),
            links=" ".join(links),
            pmid=pmid,
        ),
        # ASReview rewrites its note as people vote, and the record is still the same.
        whole=" ".join(line for line in lines if not line.startswith("N1  - ASReview_")),
        notes=_notes(lines),
    )
