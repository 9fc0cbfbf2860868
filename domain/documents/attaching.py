"""The rules for attaching a file: what is new, what it replaces, and what is left as it is."""

from typing import Literal, NamedTuple

from verdict_ledger.domain.decision import Addressed
from verdict_ledger.domain.documents.events import (
    DOCUMENTS_STREAM,
    TEXT_STREAMS,
    DocumentAttached,
    DocumentDetached,
    DocumentRead,
)
from verdict_ledger.domain.documents.library import Document, Library

AttachOutcome = Literal[
    "attached", "replaced", "updated", "unchanged", "detached", "erased", "refused"
]
_OPENING = 120


class ReadFile(NamedTuple):
    name: str
    sha256: str
    # Empty if the ledger has recorded these pages before.
    pages: list[str]


def attach(
    library: Library, file: ReadFile, papers: dict[str, str], *, again: bool = False
) -> tuple[AttachOutcome, list[Addressed]]:
    """`papers` are those that it is now known to be of. It keeps its paper in any other review.

    The same folder may be attached every night, and that must undo no erasure or correction.
    """
    digest, held = file.sha256, library.attached.get(file.sha256)
    if (known := library.known.get(digest)) and known.erased:
        return "erased", []
    if known and not (held or again):
        return "detached", []
    papers = held.papers | papers if held else papers
    if held and held.papers == papers and held.is_called(file.name):
        return "unchanged", []
    events = [Addressed(TEXT_STREAMS + digest, DocumentRead(pages=file.pages))] * bool(file.pages)
    replaced = replaced_by(library, file, papers)
    for old in replaced:
        gone = DocumentDetached(sha256=old.sha256, file=old.file, replaced_by=digest)
        events.append(Addressed(DOCUMENTS_STREAM, gone))
    first_words = next((page for page in file.pages if page.strip()), "")[: 10 * _OPENING]
    attached = DocumentAttached(
        sha256=digest,
        file=file.name,
        pages=known.pages if known and not file.pages else len(file.pages),
        opening=" ".join(first_words.split())[:_OPENING] or (known.opening if known else ""),
        papers=papers,
    )
    events.append(Addressed(DOCUMENTS_STREAM, attached))
    return "replaced" if replaced else "updated" if held else "attached", events


def replaced_by(library: Library, file: ReadFile, papers: dict[str, str]) -> list[Document]:
    """A file takes the place of one with its name only if both are of the same paper, or of none.

    Reference managers give many papers' files one name, such as "Full Text.pdf".
    """
    namesakes = (one for one in library.called(file.name) if one.sha256 != file.sha256)
    return [one for one in namesakes if one.is_of_one_paper_with(papers)]
