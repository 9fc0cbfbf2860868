"""The rules for attaching a file: what is new, what it replaces, and what is left as it is."""

from typing import Literal, NamedTuple

from verdict_ledger.domain.decision import StreamEvent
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
_OPENING_CHARACTERS = 120


class ReadFile(NamedTuple):
    name: str
    sha256: str
    # Empty if the ledger has recorded this text before.
    pages: list[str]


def attach(
    library: Library, file: ReadFile, papers: dict[str, str], *, again: bool = False
) -> tuple[AttachOutcome, list[StreamEvent]]:
    """The outcome of attaching a file, and the events to record.

    `papers` has the file's paper in each review where that is now known. In any other review, the
    file keeps the paper that it had.

    A user may attach the same folder every night, so this must not bring back a file that was
    erased or detached.
    """
    digest, current = file.sha256, library.attached.get(file.sha256)
    if (known := library.known.get(digest)) and known.erased:
        return "erased", []
    if known and not (current or again):
        return "detached", []
    papers = current.papers | papers if current else papers
    if current and current.papers == papers and current.is_called(file.name):
        return "unchanged", []
    events = [StreamEvent(TEXT_STREAMS + digest, DocumentRead(pages=file.pages))] * bool(file.pages)
    replaced = replaced_by(library, file, papers)
    for old in replaced:
        detached = DocumentDetached(sha256=old.sha256, file=old.file, replaced_by=digest)
        events.append(StreamEvent(DOCUMENTS_STREAM, detached))
    first_words = next((page for page in file.pages if page.strip()), "")[
        : 10 * _OPENING_CHARACTERS
    ]
    attached = DocumentAttached(
        sha256=digest,
        file=file.name,
        pages=known.pages if known and not file.pages else len(file.pages),
        opening=" ".join(first_words.split())[:_OPENING_CHARACTERS]
        or (known.opening if known else ""),
        papers=papers,
    )
    events.append(StreamEvent(DOCUMENTS_STREAM, attached))
    return "replaced" if replaced else "updated" if current else "attached", events


def replaced_by(library: Library, file: ReadFile, papers: dict[str, str]) -> list[Document]:
    """The documents that a file replaces: those with its name and the same paper, or no paper.

    The name alone is not enough. Reference managers give many papers' files one name, such as "Full
    Text.pdf".
    """
    namesakes = (one for one in library.called(file.name) if one.sha256 != file.sha256)
    return [one for one in namesakes if one.has_same_paper(papers)]
