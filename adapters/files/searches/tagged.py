"""Telling RIS and NBIB from each other, and from a table that quotes one."""

import re
from collections.abc import Iterator
from itertools import islice

from verdict_ledger.adapters.files.source import Source

_MARK = re.compile(r"\s*(?:(PMID)\s*-\s*\d+|TY\s*-\s*[A-Za-z]+|ER\s+-)\s*")


def numbered_lines(source: Source) -> Iterator[tuple[int, str]]:
    """Files that were joined end to end have a byte-order mark at each joint."""
    for number, line in enumerate(source.lines(), 1):
        yield number, line.replace("\ufeff", "").rstrip()


def tagged_format(source: Source) -> str | None:
    if source.is_archive or source.is_json:
        return None
    quotes = 0
    for _, line in islice(numbered_lines(source), 500):
        if quotes % 2 == 0 and (mark := _MARK.fullmatch(line)):
            return "nbib" if mark[1] else "ris"
        quotes += line.count('"')
    return None
