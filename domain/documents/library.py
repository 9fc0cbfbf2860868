"""The documents of a ledger, without their texts. They are a fold of their stream."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from verdict_ledger.domain.documents.events import DocumentDetached
from verdict_ledger.domain.errors import InvalidInput, NotFound, quoted, suggestion
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.remedies import Job, remedy
from verdict_ledger.domain.text import clean_id, folded, listed

_ENDING = re.compile(r"\.(?:pdf|txt|text|md)\Z")
# How much of a digest is shown, and is enough to name a document.
SHORT_DIGEST = 12


@dataclass(frozen=True, slots=True)
class Document:
    """An attached file, without its text.

    - `file` is the name that it was first attached under, and `other_names` are any later ones.
    - `pages` is how many pages it has, and `opening` is its first words.
    - `papers` gives the id that its paper had when it was attached, under the name of each review's
      first stage.
    - `erased` is true if its text was erased, or is withheld from this copy of the ledger.
    - `position` is where it was attached.
    """

    file: str
    other_names: list[str]
    sha256: str
    pages: int
    opening: str
    papers: dict[str, str]
    erased: bool
    position: int

    def is_of_one_paper_with(self, papers: dict[str, str]) -> bool:
        """Or neither is of any."""
        return self.papers == papers or not self.papers.items().isdisjoint(papers.items())

    def is_called(self, name: str) -> bool:
        return name_key(name) in map(name_key, (self.file, *self.other_names))


def name_key(name: str) -> str:
    """A file's name without its folder, which differs from one machine to the next."""
    return folded(re.split(r"[/\\]", name)[-1])


class Library:
    def __init__(self, records: Iterable[Record[Any]] = ()) -> None:
        self.attached: dict[str, Document] = {}
        # Every document whose text was ever recorded, as it last was.
        self.known: dict[str, Document] = {}
        # By a paper's id, the events by which it gained or lost a document.
        self.history: dict[str, list[Record[Any]]] = {}
        # These only grow, so what they give is checked against `attached`.
        self._by_stem: dict[str, dict[str, None]] = defaultdict(dict)
        self._by_paper: dict[str, dict[str, None]] = defaultdict(dict)
        for record in records:
            self.evolve(record)

    def evolve(self, record: Record[Any]) -> None:
        event, digest = record.event, record.event.sha256
        before, is_gone = self.attached.get(digest), isinstance(event, DocumentDetached)
        had, has = (
            {*before.papers.values()} if before else set(),
            set() if is_gone else {*event.papers.values()},
        )
        for paper in had ^ has:
            self.history.setdefault(paper, []).append(record)
        if is_gone:
            del self.attached[digest]
            return
        names = [before.file, *before.other_names] if before else []
        first, *others = dict.fromkeys([*names, event.file])
        self.attached[digest] = self.known[digest] = Document(
            first,
            others,
            digest,
            event.pages,
            event.opening,
            event.papers,
            record.erased,
            before.position if before else record.position,
        )
        self._by_stem[_ENDING.sub("", name_key(event.file))][digest] = None
        for paper in event.papers.values():
            self._by_paper[paper][digest] = None

    def called(self, name: str) -> list[Document]:
        """By a file's name in any case, or by a digest."""
        if name in self.attached:
            return [self.attached[name]]
        return [document for document in self._with_stem_of(name) if document.is_called(name)]

    def called_loosely(self, name: str) -> list[Document]:
        """With another ending, or none. The end of a DOI or a link is no file's name."""
        is_a_path = bool(_ENDING.search(name_key(name))) or name_key(name) == folded(name)
        return self._with_stem_of(name) if is_a_path else []

    def _with_stem_of(self, name: str) -> list[Document]:
        return self._among(self._by_stem.get(_ENDING.sub("", name_key(name)), ()))

    def of_paper(self, stages: Iterable[str], ids: Iterable[str]) -> list[Document]:
        """`ids` are the paper's own, and those of the papers that were merged into it."""
        wanted = {(stage, paper) for paper in ids for stage in stages}
        digests = {digest for _, paper in wanted for digest in self._by_paper.get(paper, ())}
        return [one for one in self._among(digests) if not wanted.isdisjoint(one.papers.items())]

    def changed_at(self, paper: str) -> int:
        """Where a paper last gained or lost a document, or 0."""
        return self.history[paper][-1].position if paper in self.history else 0

    def versions_of(self, name: str) -> list[Document]:
        """The document of that name or digest and, for a name, those that it has replaced."""
        known = [one for one in self.known.values() if one.is_called(name)]
        earlier = [one for one in known if one.sha256 not in self.attached]
        current = self.one_called(name) if self.called(name) or not known else None
        if current is None:
            return earlier
        return [current, *(one for one in earlier if current.is_of_one_paper_with(one.papers))]

    def _among(self, digests: Iterable[str]) -> list[Document]:
        found = (self.attached[digest] for digest in digests if digest in self.attached)
        return sorted(found, key=lambda document: document.position)

    def one_called(self, name: str) -> Document:
        """The start of a digest will do too, and so will a document that is detached."""
        name = clean_id(name, "document")
        is_digest = len(name) >= SHORT_DIGEST
        found = self.called(name) or [
            one
            for digest, one in self.known.items()
            if one.is_called(name) or (is_digest and digest.startswith(name))
        ]
        if len(found) > 1:
            digests = listed([one.sha256[:SHORT_DIGEST] for one in found[:10]], "or")
            raise InvalidInput(
                f"Several documents are called {quoted(name)}. Give one's digest: {digests}.",
                "document",
            )
        if not found:
            near = suggestion(name, [one.file for one in self.known.values()])
            raise NotFound(
                f"No document {quoted(name)} is attached.{near}"
                + remedy("List them with ", Job("documents"), ".")
            )
        return found[0]
