"""PubMed's own format, which it also calls MEDLINE."""

import re
from collections.abc import Iterator

from verdict_ledger.adapters.files.formats.votes import Unread
from verdict_ledger.adapters.files.searches.noted import NotedCitation, other_ids, pages_of
from verdict_ledger.adapters.files.searches.tagged import DASH, numbered_lines
from verdict_ledger.adapters.files.source import Source

# A line that goes on from the one before is indented by six spaces.
_TAG = re.compile(rf"\s{{0,3}}([A-Z][A-Z0-9]{{1,3}})\s{{0,3}}{DASH}(?:\s+|$)(.*)")
_Fields = dict[str, list[str]]


def citations(source: Source) -> Iterator[NotedCitation | Unread]:
    # PubMed ends every article with its SO line, but other programs write none.
    with_ends = False
    for start, fields, last in _records(source):
        place = f"line {start}"
        if not fields.get("PMID", [""])[0].isdecimal():
            yield Unread(place, "The record does not start with a PMID line that has its number.")
        elif len(fields.get("TI", ())) > 1:
            yield Unread(place, "The record has two titles. Has the next one lost its PMID line?")
        elif fields.keys() & {"TY", "ER"}:
            yield Unread(place, "The record runs on into RIS. Put each format in its own file.")
        elif last and with_ends and not fields.keys() & {"SO", "BTI"}:
            yield Unread(place, "The record has no SO line at its end, so it may be cut short.")
        else:
            yield _citation(place, fields)
        with_ends |= "SO" in fields


def _records(source: Source) -> Iterator[tuple[int, _Fields, bool]]:
    """Each record's first line number, its values by tag, and whether it is the last."""
    start, after_blank = 0, False
    record: dict[str, list[list[str]]] = {}
    value: list[str] = []
    for number, line in numbered_lines(source):
        if found := _TAG.fullmatch(line):
            if record and (found[1] == "PMID" or (after_blank and "SO" in record)):
                yield start, _joined(record), False
                record = {}
            start = start if record else number
            record.setdefault(found[1], []).append(value := [found[2]])
        elif line:
            value.append(line.strip())
        after_blank = not line
    if record:
        yield start, _joined(record), True


def _joined(record: dict[str, list[list[str]]]) -> _Fields:
    return {tag: [*map(" ".join, values)] for tag, values in record.items()}


def _citation(place: str, fields: _Fields) -> NotedCitation:
    def first(*tags: str) -> list[str]:
        return next((fields[tag] for tag in tags if any(fields.get(tag, ()))), [""])

    titles, ids = first("TI", "BTI", "TT"), [*first("LID"), *first("AID")]
    if titles == ["[Not Available]."]:
        titles = first("TT", "TI")
    article_number = next((value for value in first("LID") if not value.endswith("]")), "")
    return NotedCitation(
        place=place,
        title=titles[0],
        abstract=" ".join(first("AB", "OAB")),
        authors=first("FAU", "AU", "CN"),
        year=first("DP")[0],
        journal=first("JT", "TA", "BTI")[0],
        doi=next((value.removesuffix("[doi]") for value in ids if value.endswith("[doi]")), ""),
        pmid=fields["PMID"][0],
        volume=first("VI")[0],
        issue=first("IP")[0],
        pages=pages_of(first("PG")[0], article_number=article_number),
        other_ids=other_ids(*first("PMC")),
        whole=" ".join(f"{tag} {' '.join(values)}" for tag, values in fields.items()),
    )
