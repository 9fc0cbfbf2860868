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
        """The text includes the title, so that a search or an export of the text alone has it."""
        details = {name: value for name in _CITATION if (value := getattr(self, name))}
        text = "\n\n".join(filter(None, [self.title, self.abstract]))
        return Content(text=text, details={"type": "paper"} | details)


def paper_of(content: Content | None) -> Paper | None:
    """The paper that an item's content describes, if any.

    Anyone may write an item's details, so each field is used only if it has the right type.
    """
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


def with_gaps_filled(paper: Paper, other: Paper) -> Paper:
    """The paper, with its empty fields filled from the other."""
    gained = {name: getattr(other, name) for name in _FIELDS if not getattr(paper, name)}
    return replace(paper, **{name: value for name, value in gained.items() if value})


def filled(content: Content, duplicate: Content) -> Content:
    """A paper's content, with the fields that only its duplicate has. Erased text stays erased."""
    paper, other = paper_of(content), paper_of(duplicate)
    if not (paper and other):
        return content
    if "text" in content.erased() | duplicate.erased():
        other = replace(other, title="", abstract=None)
    if (merged := with_gaps_filled(paper, other)) == paper:
        return content
    new = merged.as_content()
    text = (
        content.text
        if (merged.title, merged.abstract) == (paper.title, paper.abstract)
        else new.text
    )
    details = (content.details or {}) | (new.details or {})
    return content.model_copy(update={"text": text, "details": details})
