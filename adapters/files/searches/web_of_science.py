"""Web of Science's plain text. rispy passes over a damaged record, so each is checked here."""

import re
from collections.abc import Iterator

import rispy

from verdict_ledger.adapters.files.formats.votes import Unread
from verdict_ledger.adapters.files.searches.noted import NotedCitation, other_ids, pages_of
from verdict_ledger.adapters.files.searches.tagged import BETWEEN_RECORDS, NO_END, numbered_lines
from verdict_ledger.adapters.files.source import Source

_READ = "PT TI AB AF AU CA PY EA SO DI PM VL IS BP EP AR UT"
_TAG = re.compile(r"([A-Z][A-Z0-9])(?:\s|$)")
# These begin and end a file, and so come between the records of files that were joined.
_FILE_LINE = re.compile(r"(?:EF)?(?:FN\s.*|VR\s.*)?")


def citations(source: Source) -> Iterator[NotedCitation | Unread]:
    tags = _READ.split()
    parser = rispy.WokParser(
        mapping={tag: tag for tag in tags}, list_tags=tags[1:], skip_unknown_tags=True
    )
    for start, lines in _records(source):
        place, found = f"line {start}", [line[:2] for line in lines]
        if not lines:
            yield Unread(place, BETWEEN_RECORDS, passed_over=True)
        elif found[0] != "PT":
            yield Unread(place, "The record has no PT line at its start. Add one, such as: PT J")
        elif found[-1] != "ER":
            yield Unread(place, NO_END)
        elif found.count("TI") > 1 or found.count("UT") > 1:
            yield Unread(place, "Two records run together. Put an ER and a PT line between them.")
        else:
            [fields] = parser.parse_lines(iter(lines))
            yield _citation(place, fields, " ".join(lines))


def _records(source: Source) -> Iterator[tuple[int, list[str]]]:
    """Each record's first line number and its lines. A line outside them all has no lines."""
    start = 0
    lines: list[str] = []
    for number, line in numbered_lines(source):
        tag = found[1] if (found := _TAG.match(line)) else None
        # An editor that wraps an abstract does not indent it, so a line may begin with `ER `.
        if tag in ("PT", "ER") and len(line) > (4 if tag == "PT" else 2):
            tag = None
        if tag == "PT" and lines:
            yield start, lines
            lines = []
        if not line or (not lines and _FILE_LINE.fullmatch(line)):
            continue
        if not (tag or lines):
            yield number, []
            continue
        start = start if lines else number
        lines.append(line if tag else f"   {line.strip()}")
        if tag == "ER":
            yield start, lines
            lines = []
    if lines:
        yield start, lines


def _citation(place: str, fields: dict[str, list[str]], whole: str) -> NotedCitation:
    def text(tag: str) -> str:
        return " ".join(fields.get(tag, ()))

    return NotedCitation(
        place=place,
        title=text("TI"),
        abstract=text("AB"),
        authors=fields.get("AF") or fields.get("AU") or fields.get("CA", ()),
        # A paper in early access has only the date of that.
        year=text("PY") or text("EA"),
        journal=text("SO"),
        doi=text("DI"),
        pmid=text("PM"),
        volume=text("VL"),
        issue=text("IS"),
        pages=pages_of(text("BP"), text("EP"), text("AR")),
        other_ids=other_ids(text("UT")),
        whole=whole,
    )
