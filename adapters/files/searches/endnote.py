"""EndNote's XML, which Zotero and Mendeley also write."""

import io
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import XMLParser

from verdict_ledger.adapters.files.formats.votes import Unread
from verdict_ledger.adapters.files.searches.noted import (
    BETWEEN_NOTES,
    NotedCitation,
    other_ids,
    pages_of,
    pmid_in,
)
from verdict_ledger.adapters.files.source import Source

_DECLARATION = re.compile(r"^(\s*)<\?xml[^>]*>")
_FROM_PUBMED = re.compile(r"pubmed|medline|\bnlm\b", re.I)


class _Records(TreeBuilder):
    """Reads each record as soon as it ends, so that the whole tree is never in memory."""

    def __init__(self) -> None:
        super().__init__()
        self.parser = XMLParser(target=self)
        self.finished: list[NotedCitation] = []
        self._count, self._place = 0, ""

    def start(self, tag: str, attributes: dict[str, str], /) -> Element:
        if tag == "record":
            self._count += 1
            self._place = f"line {self.parser.parser.CurrentLineNumber}, record {self._count}"
        return super().start(tag, attributes)

    def end(self, tag: str, /) -> Element:
        element = super().end(tag)
        if tag == "record":
            self.finished.append(_citation(self._place, element))
            element.clear()
        return element


def citations(source: Source) -> Iterator[NotedCitation | Unread]:
    records = _Records()
    text = io.TextIOWrapper(source.open(), source.checked_encoding)
    # The declaration may name an encoding that the file has since lost.
    part = _DECLARATION.sub(r"\1", text.read(2**20).removeprefix("\ufeff"))
    try:
        while part:
            records.parser.feed(part)
            yield from records.finished
            records.finished, part = [], text.read(2**20)
        records.parser.close()
    except DefusedXmlException:
        raise source.fault(
            "it defines XML entities, which EndNote does not. Export it again"
        ) from None
    except ParseError as error:
        yield from records.finished
        line, column = error.position
        cause = str(error).partition(":")[0]
        yield Unread(
            f"line {line}, character {column + 1}",
            f"The XML is damaged or cut short here ({cause}), and nothing after it can be read.",
        )
    else:
        yield from records.finished


def _citation(place: str, record: Element) -> NotedCitation:
    def every(path: str) -> list[str]:
        return ["".join(element.itertext()).strip() for element in record.iterfind(path)]

    def first(*paths: str) -> str:
        return next((text for path in paths for text in every(path) if text), "")

    links, accession = every("urls//url"), first("accession-num")
    database = " ".join(every("remote-database-name") + every("remote-database-provider"))
    from_pubmed = accession.isdecimal() and _FROM_PUBMED.search(database)
    pmid = accession if from_pubmed else pmid_in(" ".join(links))
    return NotedCitation(
        place=place,
        title=first("titles/title", "titles/translated-title"),
        abstract=" ".join(every("abstract")),
        authors=every("contributors/authors/author"),
        year=first("dates/year", "dates/pub-dates/date"),
        journal=first("titles/secondary-title", "periodical/full-title", "titles/alt-title"),
        doi=first("electronic-resource-num") or next((u for u in links if "doi.org/" in u), ""),
        pmid=pmid,
        volume=first("volume"),
        issue=first("number", "issue"),
        pages=pages_of(first("pages"), article_number=first("custom7")),
        other_ids=other_ids(first("rec-number"), accession, links=" ".join(links), pmid=pmid),
        whole=" ".join(record.itertext()),
        notes=BETWEEN_NOTES.join(every("notes") + every("research-notes")),
    )
