"""Finding the documents that an erasure removes, and the items that repeat their text."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from verdict_ledger.core.quotations import text_reader
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.documents.erasing import copies_in, document_in
from verdict_ledger.domain.documents.events import TEXT_STREAMS
from verdict_ledger.domain.erasure.choosing import ChosenTexts
from verdict_ledger.domain.items.state import Item, stream_of
from verdict_ledger.domain.record import Record
from verdict_ledger.projections.cards.table import CARDS, check_in
from verdict_ledger.projections.engine.store import Above


def texts_of_paper(now: LedgerView, paper: Item) -> list[Record[Any]]:
    """The events that hold the text of a paper's documents, even detached or replaced ones."""
    name, known = now.tracer.name_of(paper), now.library.known.values()
    owners = now.tracer.papers_of(known)
    return now.log.streams(
        [TEXT_STREAMS + one.sha256 for one in known if name in owners[one.sha256]]
    )


def add_document_copies(choice: ChosenTexts, now: LedgerView, log: Iterable[Record[Any]]) -> None:
    """Add to an erasure every text that repeats a document that it erases.

    The log is read only if the erasure includes a document.
    """
    digests = {digest for record in choice.records.values() if (digest := document_in(record))}
    if not digests:
        return
    related, text_of = _related(now, digests), text_reader(now)

    def repeats(stream: str, text: str) -> bool:
        return any(text_of(digest).is_repeated_in(text) for digest in related.get(stream, ()))

    for record in log:
        choice.take(record, copies_in(record, digests, repeats))


def _related(now: LedgerView, digests: set[str]) -> dict[str, set[str]]:
    """For the stream of each paper and each claim, which of these documents it has or quotes."""
    related, tracer = defaultdict[str, set[str]](set), now.tracer
    for digest, papers in tracer.papers_of([now.library.known[each] for each in digests]).items():
        for review, item in papers:
            for stage in tracer.stages_of(review):
                related[stream_of(stage, item)].add(digest)
    for stream, packed in now.store.tally(CARDS, ("key", "quotation"), {"quotation": Above("")}):
        related[stream] |= digests.intersection(check_in(packed).among)
    return related
