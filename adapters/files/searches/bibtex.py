"""BibTeX. Exports often repeat a key or a field, which the library alone would refuse."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator

from bibtexparser.entrypoint import parse_string
from bibtexparser.middlewares.names import split_multiple_persons_names
from bibtexparser.model import Entry, ImplicitComment, ParsingFailedBlock, String

from verdict_ledger.adapters.files.formats.votes import Unread
from verdict_ledger.adapters.files.searches.latex import plain_text
from verdict_ledger.adapters.files.searches.noted import (
    BETWEEN_NOTES,
    NotedCitation,
    other_ids,
    pages_of,
    pmid_in,
)
from verdict_ledger.adapters.files.searches.tagged import BETWEEN_RECORDS, numbered_lines
from verdict_ledger.adapters.files.source import Source
from verdict_ledger.domain.errors import InvalidInput, quoted

# The report names each damaged entry, so the library need not print it too.
logging.getLogger("bibtexparser").addHandler(logging.NullHandler())

_DAMAGED = "The entry is cut short, or has a brace, comma or quotation mark too many or too few."
_STRAY_FIELD = re.compile(r'^[ \t,]*+[\w-]+[ \t]*=[ \t]*[{"]', re.MULTILINE)
# Some databases write a name with spaces in it, such as `Early Access Date`.
_FIELD_NAME = re.compile(r"(?i)[\w.:+/-]+(?: (?!(?:abstract|author|doi|title|year)$)[\w.:+/-]+)*")
_MARK = re.compile(r'\\.|[{}"#]')


def citations(source: Source) -> Iterator[NotedCitation | Unread]:
    text = "\n".join(line for _, line in numbered_lines(source))
    abbreviations: dict[str, str] = {}
    last_line = 0
    for count, block in enumerate(parse_string(text, parse_stack=[]).blocks, 1):
        line = (block.start_line or 0) + 1
        place, last_line = f"line {line}" + f", entry {count}" * (line == last_line), line
        while isinstance(block, ParsingFailedBlock) and block.ignore_error_block:
            block = block.ignore_error_block
        try:
            if isinstance(block, Entry):
                yield _citation(place, block, abbreviations)
            elif isinstance(block, String):
                abbreviations[block.key.lower()] = _value(block.key, block.value, {})
            elif isinstance(block, ParsingFailedBlock):
                yield Unread(place, _DAMAGED)
            elif isinstance(block, ImplicitComment):
                yield from _between_entries(place, block.comment)
        except InvalidInput as error:
            yield Unread(place, error.message)


def _between_entries(place: str, text: str) -> Iterator[Unread]:
    if _STRAY_FIELD.search(text):
        yield Unread(place, "These fields are in no entry. Look above for a stray } or a lost @.")
    else:
        lines = [line for line in text.splitlines() if line.strip()[:1] not in ("", "%", ",")]
        yield from [Unread(place, BETWEEN_RECORDS, passed_over=True)] * len(lines)


def _value(name: str, written: str, abbreviations: dict[str, str]) -> str:
    """A field's value. It is written as parts joined by `#`, each in braces, in quotes or bare.

    If a comma is missing, the library takes the next field for part of this one, so that is checked
    here.
    """
    parts, start, depth, in_quotes, closed_at = [], 0, 0, False, None
    for mark in _MARK.finditer(written + "#"):
        if mark[0] == "#" and not (depth or in_quotes):
            part = written[start : mark.start()].strip()
            if closed_at is None and "=" not in part:
                parts.append(abbreviations.get(part.lower(), part))
            elif part[:1] in '{"' and closed_at and not written[closed_at : mark.start()].strip():
                parts.append(part[1:-1])
            else:
                break
            start, closed_at = mark.end(), None
        elif mark[0] in "{}" or (mark[0] == '"' and not depth):
            depth += {"{": 1, "}": -1}.get(mark[0], 0)
            in_quotes ^= mark[0] == '"'
            if not (depth or in_quotes or closed_at):
                closed_at = mark.end()
    if start <= len(written):
        raise InvalidInput(
            f"The field {quoted(name)} lacks a comma after it, or has a stray brace."
        )
    return "".join(parts)


def _citation(place: str, entry: Entry, abbreviations: dict[str, str]) -> NotedCitation:
    fields: dict[str, list[str]] = defaultdict(list)
    for field in entry.fields:
        # The library takes any stray words before a field for part of its name.
        if not _FIELD_NAME.fullmatch(field.key):
            raise InvalidInput(f"There is stray text before a field, in {quoted(field.key)}.")
        fields[field.key.lower()].append(_value(field.key, field.value, abbreviations))
    if len(set(fields["title"])) > 1:
        raise InvalidInput("The entry has two titles. Has the next one lost its first line?")

    def first(*names: str) -> str:
        return plain_text(next((value for name in names for value in fields[name] if value), ""))

    written = [*fields["note"], *fields["notes"], *fields["annote"], *fields["annotation"]]
    # Rayyan's own braces are not escaped, and are part of its list of decisions.
    notes = [note if "RAYYAN-INCLUSION: {" in note else plain_text(note) for note in written]
    link = first("url")
    pmid = first("pmid", "pubmed_id", "pubmed-id") or pmid_in(link)
    lists = (" ".join(names.split()) for names in fields["author"])
    authors = [name for names in lists for name in split_multiple_persons_names(names)]
    return NotedCitation(
        place=place,
        title=first("title", "booktitle"),
        abstract=plain_text(" ".join(fields["abstract"])),
        authors=[plain_text(name) for name in authors if name != "others"],
        year=first("year", "date"),
        journal=first("journal", "journaltitle", "booktitle"),
        doi=first("doi") or (link if "doi.org/" in link else ""),
        pmid=pmid,
        volume=first("volume"),
        issue=first("number", "issue"),
        pages=pages_of(first("pages"), article_number=first("article-number", "art_number", "eid")),
        other_ids=other_ids(entry.key, first("unique-id"), links=link, pmid=pmid),
        whole=entry.raw or "",
        notes=BETWEEN_NOTES.join(notes),
    )
