"""Finding a document's paper from a DOI or a title on its first pages, without guessing."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from verdict_ledger.domain.documents.words import Words
from verdict_ledger.domain.papers.ids import dois_in
from verdict_ledger.domain.papers.traits import bare_title

# Two pages, since a library may have put a cover sheet first. A text file may have no pages.
_PAGES, _CHARACTERS = 2, 12_000
_REFERENCES = re.compile(
    r"^\W{0,9}(?:references|bibliography|literature cited)\W{0,9}$", re.I | re.M
)
_IN_BRACKETS = re.compile(r"(?:(?!10\.\d{4}).)*[(\[][^()\[\]]{0,80}?10\.\d{4}", re.S)
# A shorter title turns up by chance in any text, so it counts only as a line of its own.
_DISTINCTIVE_LETTERS = 30


class TitleAndDois(NamedTuple):
    paper: str
    title: str
    dois: set[str]


class PaperMatch(NamedTuple):
    paper: str | None
    # If no paper is sure, the papers that the document may be.
    candidates: list[str]


class PaperMatcher:
    """The DOIs and titles of one review's papers, indexed for matching documents."""

    def __init__(self, citations: Iterable[TitleAndDois]) -> None:
        self._by_doi: dict[str, set[str]] = defaultdict(set)
        # Keyed by a title's first letters. The value maps each such paper to its whole title.
        self._by_title: dict[str, dict[str, str]] = defaultdict(dict)
        self._with_doi: set[str] = set()
        for paper, title, dois in citations:
            for doi in dois:
                self._by_doi[doi].add(paper)
                self._with_doi.add(paper)
            if key := Words(bare_title(title)).key:
                self._by_title[key[:_DISTINCTIVE_LETTERS]][paper] = key

    def match(self, pages: Sequence[str]) -> PaperMatch:
        """The paper that these pages belong to.

        The first DOI is taken to be the document's own. A later one may be that of a cited work.
        """
        text = _REFERENCES.split("\n".join(pages[:_PAGES])[:_CHARACTERS], maxsplit=1)[0]
        dois, titled = dois_in(text), self._titled(text)
        first = self._by_doi.get(dois[0], set()) if dois else set()
        cited = {paper for doi in dois for paper in self._by_doi.get(doi, ())}
        possible = (first & titled) or (cited | titled)
        if len(possible) == 1:
            [paper] = possible
            # A DOI in brackets is most likely of a cited work. And an erratum or a comment
            # repeats a paper's title, under a DOI of its own.
            by_doi = paper in first and (paper in titled or not _IN_BRACKETS.match(text))
            if by_doi or (paper in titled and not (dois and paper in self._with_doi)):
                return PaperMatch(paper, [])
        return PaperMatch(None, sorted(possible))

    def _titled(self, text: str) -> set[str]:
        """The papers whose title is in the text."""
        words, found = Words(text), dict[str, range]()
        for at in words.key_starts:
            for paper, title in self._by_title.get(
                words.key[at : at + _DISTINCTIVE_LETTERS], {}
            ).items():
                if words.key.startswith(title, at):
                    found.setdefault(paper, range(at, at + len(title)))
        # "Walking and health" is not the title of "Walking and health: a second trial".
        whole = {
            paper
            for paper, span in found.items()
            if not any(span != at and span[0] in at and span[-1] in at for at in {*found.values()})
        }
        lines = {
            key for line in text.split("\n") if len(key := Words(line).key) < _DISTINCTIVE_LETTERS
        }
        short = {paper for line in lines for paper in self._by_title.get(line, ())}
        return whole or short
