"""Papers, as a search's results give them."""

from dataclasses import dataclass, replace

from verdict_ledger.domain.items.content import Content

_CITATION = ("title", "authors", "year", "journal", "doi", "volume", "issue", "pages", "pmid")
_FIELDS = (*_CITATION, "abstract")


@dataclass(frozen=True, slots=True)
class Paper:
    """A paper's citation and abstract, from the records that searches found."""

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
    citation = {name: value for name, value in details.items() if isinstance(value, str)}
    authors, title = details.get("authors"), citation.get("title", "")
    return Paper(
        title,
        (content.text or "").removeprefix(title).strip() or None,
        [str(author) for author in authors] if isinstance(authors, list) else None,
        *map(citation.get, _CITATION[2:]),
    )


def with_what_it_lacks(own: Paper, other: Paper) -> Paper:
    gained = {name: getattr(other, name) for name in _FIELDS if not getattr(own, name)}
    return replace(own, **{name: value for name, value in gained.items() if value})


def filled(own: Content, duplicate: Content) -> Content:
    """A paper's content, with the fields that only its duplicate has. Erased text stays erased."""
    mine, theirs = paper_of(own), paper_of(duplicate)
    if not (mine and theirs):
        return own
    if "text" in own.erased() | duplicate.erased():
        theirs = replace(theirs, title="", abstract=None)
    if (both := with_what_it_lacks(mine, theirs)) == mine:
        return own
    new = both.as_content()
    text = own.text if (both.title, both.abstract) == (mine.title, mine.abstract) else new.text
    details = (own.details or {}) | (new.details or {})
    return own.model_copy(update={"text": text, "details": details})
