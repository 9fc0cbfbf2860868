"""The id that a new paper gets, and the ids by which it is found.

Stored ledgers hold these ids, so the way in which they are made must never change.
"""

import html
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from hashlib import sha256
from itertools import count
from typing import NamedTuple
from urllib.parse import unquote

from verdict_ledger.domain import limits
from verdict_ledger.domain.errors import InvalidInput, quoted
from verdict_ledger.domain.items.papers import Paper
from verdict_ledger.domain.papers.traits import surname
from verdict_ledger.domain.text import listed

_DOI = re.compile(r"\b10\.\d{4,9}(?:\.\d{1,9}){0,3}/\S+")
_BROKEN_DOI = re.compile(r"\b(10\.(?:\d{4,9}(?:\S{0,200}[/_-])?)?) ?\n ?(?=[\w/])")
_MARKUP = re.compile(r"</?(?:i|b|em|strong|sub|sup|inf|scp|italic)>", re.I)
_IS_DOI = re.compile(r"(?:(?:https?://)?(?:\w+\.)?doi\.org/|doi:? ?)?10\.\d")
_IS_PMID = re.compile(r"(?:pmid[-: ]*|\S*nih\.gov/(?:pubmed/)?)(\d+)/?")


class Identity(NamedTuple):
    id: str
    # A digest of the title, or nothing if the record has none.
    title: str

    @property
    def suffixed(self) -> str:
        """The id to use if another paper has this one.

        The suffix comes from the title, so it does not depend on how many papers share the id.
        """
        return f"{self.id}~{self.title[:8]}"


def doi_in(text: str) -> str | None:
    """The first DOI in a field. It may be bare, follow `doi:`, or be a link."""
    found = _DOI.search(unquote(text) if "doi.org/" in text.lower() else text)
    return found[0].rstrip(".,;").lower() if found else None


def dois_in(text: str) -> list[str]:
    """The DOIs in running text, where a bracket may follow one or a line may break inside it."""
    found = []
    for match in _DOI.finditer(_BROKEN_DOI.sub(r"\1", text)):
        doi = match[0][: limits.ID_CHARACTERS]
        while doi[-1] in ".,;:\"'" or any(
            doi[-1] == end and doi.count(end) > doi.count(start)
            for start, end in ("()", "[]", "<>")
        ):
            doi = doi[:-1]
        found.append(unquote(doi).lower())
    return found


def identity_of(paper: Paper, given: str | None = None) -> Identity:
    name = given or paper.doi or (paper.pmid and f"pmid-{paper.pmid}")
    if not name:
        author = surname(paper.authors[0]) if paper.authors else ""
        name = "paper-" + _digest(paper.title or paper.abstract or "", paper.year or "", author)
    return Identity(name, paper.title and _digest(paper.title))


def id_key(name: str) -> str:
    """A key that all spellings of an id share: in any case, after a label, or as a link."""
    name = name.strip().casefold()
    if _IS_DOI.match(name):
        return doi_in(name) or name
    return f"pmid-{found[1]}" if (found := _IS_PMID.fullmatch(name)) else name


def keys_of(ids: Iterable[str], paper: Paper | None) -> set[str]:
    """The `id_key` of everything that a record with these ids may be called."""
    pmids = (paper.pmid, f"pmid-{paper.pmid}") if paper and paper.pmid else ()
    return {id_key(name) for name in {*ids, *pmids, paper.doi if paper else None} if name}


def free_id(name: str, suffix: str, is_taken: Callable[[str], bool]) -> str:
    """The name itself if it is free, or else the name with a suffix."""
    if not is_taken(name):
        return name
    suffixes = (sha256(f"{suffix}{n}".encode()).hexdigest() if n else suffix for n in count())
    return next(new for end in suffixes if end and not is_taken(new := f"{name}~{end[:8]}"))


class Names:
    """Which paper each id means."""

    def __init__(self, papers: Iterable[tuple[str, Iterable[str]]]) -> None:
        """`papers` has each paper's own id, with the keys of all its ids."""
        self.papers: set[str] = set()
        self._by_key: dict[str, tuple[str, ...]] = {}
        for paper, keys in papers:
            self.add(paper, keys)

    def add(self, paper: str, keys: Iterable[str]) -> None:
        self.papers.add(paper)
        for key in keys:
            # A few are enough to show that an id is shared, as a conference's DOI is by thousands.
            if paper not in (papers := self._by_key.get(key, ())) and len(papers) < 5:
                self._by_key[key] = (*papers, paper)

    def called(self, name: str) -> Sequence[str]:
        """The papers that have a record with this id."""
        return self._by_key.get(id_key(name), ())

    def paper_called(self, name: str) -> str | None:
        """The paper that an id means. An id that several papers share is refused.

        A paper's own id always means that paper, even if another paper's record had it too.
        """
        if name in self.papers:
            return name
        if len(papers := self.called(name)) > 1:
            raise InvalidInput(
                f"Records of several papers had the id {quoted(name)}, such as "
                f"{listed([*papers])}. Use the paper's own id.",
                "item",
            )
        return papers[0] if papers else None


def _digest(*parts: str) -> str:
    return sha256("\n".join(map(_letters, parts)).encode()).hexdigest()[:16]


def _letters(text: str) -> str:
    """A text without case, accents, punctuation and markup, in which databases differ."""
    text = unicodedata.normalize("NFKD", _MARKUP.sub("", html.unescape(text))).casefold()
    # Only Latin accents go: in other scripts a mark can be all that tells two words apart.
    kept = (c for c in text if c.isalnum() or (c > "\u036f" and unicodedata.category(c)[0] == "M"))
    return "".join(kept) or text
