"""Telling the text formats of searches from each other, and from a table that quotes one."""

import re
from collections.abc import Iterator
from itertools import islice

from verdict_ledger.adapters.files.source import Source

# A word processor turns the hyphen after a tag into one of the others.
DASH = "[-\u2010-\u2015\u2212]"
BETWEEN_RECORDS = "Lines between records, such as a database's headings"
NO_END = "The record has no ER line at its end, so it may be cut short."

_MARKS = {
    "ris": re.compile(rf"TY\s*{DASH}\s*[A-Za-z]+|ER\s+{DASH}"),
    "nbib": re.compile(rf"PMID\s*{DASH}\s*\d+"),
    "web-of-science": re.compile(r"PT[ \xa0][A-Z]|VR[ \xa0]1\.0"),
    "bibtex": re.compile(
        r"@(?:string|comment|preamble)\s*\{.*|@[a-z]+\s*[{(][^,{}]*+,(?:[\w\s-]++=.*)?", re.I
    ),
}
_ENDNOTE = re.compile(r"(?:^|<xml>|\?>)\s*<records\b", re.I)


def numbered_lines(source: Source) -> Iterator[tuple[int, str]]:
    """A file's lines, without the byte-order mark at each place where two files were joined."""
    for number, line in enumerate(source.lines(), 1):
        yield number, line.replace("\ufeff", "").rstrip()


def tagged_format(source: Source) -> str | None:
    if source.is_archive or source.is_json:
        return None
    # EndNote writes one line, which may be longer than the limit on lines.
    if source.opening.startswith("<") and _ENDNOTE.search(source.opening):
        return "endnote"
    quotes = 0
    for _, line in islice(numbered_lines(source), 500):
        for name, mark in _MARKS.items() if quotes % 2 == 0 else ():
            if mark.fullmatch(line.lstrip()):
                return name
        quotes += line.count('"')
    return None
