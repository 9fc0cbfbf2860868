"""Erasing a document's text also erases every passage and prompt that repeats it."""

from collections.abc import Callable, Collection, Iterator
from typing import Any

from verdict_ledger.domain.documents.events import (
    TEXT_STREAMS,
    DocumentAttached,
    DocumentRead,
    QuotationChecked,
)
from verdict_ledger.domain.erasure.texts import Text, strings_in, texts_of
from verdict_ledger.domain.record import Record


def document_in(record: Record[Any]) -> str | None:
    """The digest of the document whose text this event holds, if it holds any."""
    if type(record.event) is DocumentRead:
        return record.originator_id.removeprefix(TEXT_STREAMS)
    return record.event.sha256 if type(record.event) is DocumentAttached else None


def copies_in(
    record: Record[Any], digests: Collection[str], repeats: Callable[[str, str], bool]
) -> Iterator[Text]:
    """The texts in an event that must be erased along with these documents.

    `repeats(stream, text)` says whether a text on that item repeats one of the documents.
    """
    event, call = record.event, getattr(record.event, "provenance", None)
    if document_in(record) in digests or (
        type(event) is QuotationChecked and event.sha256 in digests
    ):
        yield from texts_of(event)
    elif call and (
        any(digest in digests for digest in call.documents or ())
        # A prompt from a user's own pipeline lists no documents, so compare its words.
        or (
            not call.endpoint
            and repeats(record.originator_id, "\n".join(strings_in(call.exchanges)))
        )
    ):
        # The reply may quote the document, and the note and details were read out of the reply.
        yield from texts_of(event)
