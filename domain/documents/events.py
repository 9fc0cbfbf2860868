"""The events of documents, and of the checks that are made against them."""

from typing import Literal, get_args

from verdict_ledger.domain.erasure import blanks
from verdict_ledger.domain.items.events import ItemEvent
from verdict_ledger.domain.record import Event
from verdict_ledger.domain.rubrics.model import Data

DOCUMENTS_STREAM = "documents"
# Each text has a stream of its own, named after its digest, so that only its readers load it.
TEXT_STREAMS = "text/"

QuotationResult = Literal["found", "near", "not_found", "unchecked"]
# The best first.
RESULTS: tuple[QuotationResult, ...] = get_args(QuotationResult)


class DocumentRead(Event):
    topic = "document.read.v1"
    free_text = {"pages": blanks.pages}
    pages: list[str]


class DocumentAttached(Event):
    """A file has this text. A later event for the same digest adds a name, or changes a paper."""

    topic = "document.attached.v1"
    free_text = {"opening": blanks.words}
    clear_text = ("sha256", "file", "papers")
    sha256: str
    file: str
    pages: int
    # Its first words. They go when the text is erased, which shows that without loading it.
    opening: str
    # By the first stage of each review that has it, the id of its paper there.
    papers: dict[str, str]


class DocumentDetached(Event):
    topic = "document.detached.v1"
    free_text = {"reason": blanks.words}
    clear_text = ("sha256", "file", "replaced_by")
    sha256: str
    file: str
    # A person gave a reason, or else another file of the same name took its place.
    reason: str | None = None
    replaced_by: str | None = None


class Passage(Data):
    """A part of a claim's evidence, and what the document has for it."""

    # Where the part begins and ends in the evidence.
    part: list[int]
    exact: bool = False
    # These are None if the document has nothing like it. `marked` is its place in `context`.
    page: int | None = None
    context: str | None = None
    marked: list[int] | None = None


class QuotationChecked(ItemEvent):
    topic = "quotation.checked.v1"
    free_text = {"passages.*.context": blanks.words}
    clear_text = ("sha256", "file", "among")
    result: QuotationResult
    # The document that came nearest, and the digests of all that the claim's source named.
    sha256: str | None = None
    file: str | None = None
    among: list[str]
    # One for each part between ellipses. If it was not found, one for each sentence.
    passages: list[Passage] | None = None
