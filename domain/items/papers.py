"""Papers, as a search's results give them."""

from dataclasses import dataclass
from typing import Any

from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.items.commands import Find
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.events import ItemFound
from verdict_ledger.domain.items.revisions import check_content
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.record import Record

_CITATION = ("title", "authors", "year", "journal", "doi", "volume", "issue", "pages", "pmid")


@dataclass(frozen=True, slots=True)
class Paper:
    title: str
    abstract: str | None = None
    authors: list[str] | None = None
    year: str | None = None
    journal: str | None = None
    doi: str | None = None
    volume: str | None = None
    issue: str | None = None
    pages: str | None = None
    pmid: str | None = None

    def as_content(self) -> Content:
        """The text holds the title too, so that a search, or an export of text alone, has it."""
        details = {name: value for name in _CITATION if (value := getattr(self, name))}
        text = "\n\n".join(filter(None, [self.title, self.abstract]))
        return Content(text=text, details={"type": "paper"} | details)


def paper_of(content: Content | None) -> Paper | None:
    """Anyone may write an item's details, so each is taken only if it has the right form."""
    details = content.details if content else None
    if not (content and details and details.get("type") == "paper"):
        return None
    citation = {name: value for name in _CITATION if isinstance(value := details.get(name), str)}
    authors, title = details.get("authors"), citation.get("title", "")
    return Paper(
        title,
        (content.text or "").removeprefix(title).strip() or None,
        [str(author) for author in authors] if isinstance(authors, list) else None,
        *map(citation.get, _CITATION[2:]),
    )


def find(item: Item, command: Find) -> ItemFound | None:
    if command.origin is None:
        raise InvalidInput("A search's record comes only from a file.")
    check_content(command.content)
    if command.origin.occurrence <= len(item.records_by(_search_of)[command.search]):
        return None
    revision, version = item.place
    return ItemFound(
        revision=revision, rubric_version=version, search=command.search, file=command.origin.file
    )


def _search_of(record: Record[Any]) -> str | None:
    return record.event.search if isinstance(record.event, ItemFound) else None
