"""A ledger's documents, without their texts, as worked out from their stream of events."""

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

    def has_same_paper(self, papers: dict[str, str]) -> bool:
        """Whether it shares a paper with `papers`, or neither has any paper."""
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
        # For each paper's id, the events in which it gained or lost a document.
        self.history: dict[str, list[Record[Any]]] = {}
        # Nothing is removed from these two indexes, so check their digests against `attached`.
        self._by_stem: dict[str, dict[str, None]] = defaultdict(dict)
        self._by_paper: dict[str, dict[str, None]] = defaultdict(dict)
        for record in records:
            self.evolve(record)

    def evolve(self, record: Record[Any]) -> None:
        event, digest = record.event, record.event.sha256
        before, is_detached = self.attached.get(digest), isinstance(event, DocumentDetached)
        old_papers = {*before.papers.values()} if before else set()
        new_papers = set() if is_detached else {*event.papers.values()}
        for paper in old_papers ^ new_papers:
            self.history.setdefault(paper, []).append(record)
        if is_detached:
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
        """The attached documents with this digest, or with this file name in any case."""
        if name in self.attached:
            return [self.attached[name]]
        return [document for document in self._with_stem_of(name) if document.is_called(name)]

    def called_loosely(self, name: str) -> list[Document]:
        """The attached documents with this file name, whatever its ending.

        A DOI or a link matches nothing, since its last part is not a file's name.
        """
        is_a_path = bool(_ENDING.search(name_key(name))) or name_key(name) == folded(name)
        return self._with_stem_of(name) if is_a_path else []

    def _with_stem_of(self, name: str) -> list[Document]:
        return self._attached_among(self._by_stem.get(_ENDING.sub("", name_key(name)), ()))

    def of_paper(self, stages: Iterable[str], ids: Iterable[str]) -> list[Document]:
        """A paper's documents. `ids` are its own id and those of the papers merged into it."""
        wanted = {(stage, paper) for paper in ids for stage in stages}
        digests = {digest for _, paper in wanted for digest in self._by_paper.get(paper, ())}
        return [
            one
            for one in self._attached_among(digests)
            if not wanted.isdisjoint(one.papers.items())
        ]

    def changed_at(self, paper: str) -> int:
        """The position at which a paper last gained or lost a document, or 0."""
        return self.history[paper][-1].position if paper in self.history else 0

    def versions_of(self, name: str) -> list[Document]:
        """The document of that name or digest and, for a name, those that it has replaced."""
        known = [one for one in self.known.values() if one.is_called(name)]
        earlier = [one for one in known if one.sha256 not in self.attached]
        current = self.one_called(name) if self.called(name) or not known else None
        if current is None:
            return earlier
        return [current, *(one for one in earlier if current.has_same_paper(one.papers))]

    def _attached_among(self, digests: Iterable[str]) -> list[Document]:
        found = (self.attached[digest] for digest in digests if digest in self.attached)
        return sorted(found, key=lambda document: document.position)

    def one_called(self, name: str) -> Document:
        """The one document with this name, or whose digest starts so. It may be detached."""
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
