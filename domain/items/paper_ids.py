"""The id that a search's record gets, and so which records are one paper."""

import html
import re
import unicodedata
from hashlib import sha256
from typing import NamedTuple
from urllib.parse import unquote

from verdict_ledger.domain.items.papers import Paper, paper_of
from verdict_ledger.domain.items.state import Item

_DOI = re.compile(r"\b10\.\d{4,9}(?:\.\d{1,9}){0,3}/\S+")
_MARKUP = re.compile(r"</?(?:i|b|em|strong|sub|sup|inf|scp|italic)>", re.I)
_INITIALS = re.compile(r"(?:[A-Z][.-]*){1,3}")


class Identity(NamedTuple):
    id: str
    # A digest of the title, or nothing if the record has none.
    title: str

    @property
    def suffixed(self) -> str:
        """Made from the title, so it does not depend on how many others share the id."""
        return f"{self.id}~{self.title[:8]}"


def doi_in(text: str) -> str | None:
    """Bare, after `doi:`, or as a link."""
    found = _DOI.search(unquote(text) if "doi.org/" in text.lower() else text)
    return found[0].rstrip(".,;").lower() if found else None


def identity_of(paper: Paper, given: str | None = None, pmid: str | None = None) -> Identity:
    own = given or paper.doi or (pmid and f"pmid-{pmid}")
    if not own:
        author = _surname(paper.authors[0]) if paper.authors else ""
        own = "paper-" + _digest(paper.title or paper.abstract or "", paper.year or "", author)
    return Identity(own, paper.title and _digest(paper.title))


class Shelf:
    """The titles that ids have, in the ledger and in the records that have come since."""

    def __init__(self) -> None:
        # None takes any title: the item's text was erased, and must not return under a suffix.
        self._titles: dict[str, set[str] | None] = {}

    def hold(self, item: Item) -> None:
        contents = [revision.content for revision in item.revisions if revision.content]
        titles = {_digest(p.title) for p in map(paper_of, contents) if p and p.title}
        erased = any({"text", "details"} & content.erased() for content in contents)
        self._titles.setdefault(item.id, None if erased else titles)

    def is_erased(self, item: str) -> bool:
        return self._titles.get(item, ()) is None

    def place(self, record: Identity) -> str:
        """Its item's id. The first title to come takes an id that has none."""
        if record.title and record.suffixed in self._titles:
            return record.suffixed
        titles = self._titles.setdefault(record.id, set())
        if titles is None or not record.title or record.title in titles:
            return record.id
        if not titles:
            titles.add(record.title)
            return record.id
        return record.suffixed


def _digest(*parts: str) -> str:
    return sha256("\n".join(map(_letters, parts)).encode()).hexdigest()[:16]


def _letters(text: str) -> str:
    """Databases differ in case, accents, punctuation and markup."""
    text = unicodedata.normalize("NFKD", _MARKUP.sub("", html.unescape(text))).casefold()
    # Only Latin accents go: in other scripts a mark can be all that tells two words apart.
    kept = (c for c in text if c.isalnum() or (c > "\u036f" and unicodedata.category(c)[0] == "M"))
    return "".join(kept) or text


def _surname(author: str) -> str:
    """Its last word, from `de Vries, Ann`, `de Vries AB` or `Ann de Vries`."""
    words = author.partition(",")[0].split() or [""]
    while "," not in author and len(words) > 1 and _INITIALS.fullmatch(words[-1]):
        words.pop()
    return words[-1]
