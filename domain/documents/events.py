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
    """The text of each page of a file. The stream's name holds the file's digest."""

    topic = "document.read.v1"
    free_text = {"pages": blanks.pages}
    pages: list[str]


class DocumentAttached(Event):
    """A file was attached. A later event for the same digest adds a name, or changes the paper.

    `pages` is how many pages the file has, and `opening` is its first words. `papers` gives the id
    of the file's paper in each review, under the name of that review's first stage.
    """

    topic = "document.attached.v1"
    free_text = {"opening": blanks.words}
    clear_text = ("sha256", "file", "papers")
    sha256: str
    file: str
    pages: int
    # This is erased with the text, so an erasure can be seen without loading the whole text.
    opening: str
    papers: dict[str, str]


class DocumentDetached(Event):
    """A document was taken out of use.

    Either a person did that and gave a `reason`, or a new file of the same name took its place.
    Then `replaced_by` is the new file's digest.
    """

    topic = "document.detached.v1"
    free_text = {"reason": blanks.words}
    clear_text = ("sha256", "file", "replaced_by")
    sha256: str
    file: str
    reason: str | None = None
    replaced_by: str | None = None


class Passage(Data):
    """One part of a claim's evidence, and the document's words that match it.

    `part` is where the part begins and ends in the evidence, and `exact` is true if the document
    has those very words. `context` is the passage with the words around it, and `marked` is where
    the passage begins and ends in `context`. Those two and `page` are null if the document has
    nothing like the part.
    """

    part: list[int]
    exact: bool = False
    page: int | None = None
    context: str | None = None
    marked: list[int] | None = None


class QuotationChecked(ItemEvent):
    """The result of looking for a claim's evidence in the documents that its source names.

    `among` has the digests of those documents. `sha256` and `file` name the one that matched best.
    `passages` has an entry for each part of the evidence between ellipses or, if the evidence was
    not found, for each of its sentences.
    """

    topic = "quotation.checked.v1"
    free_text = {"passages.*.context": blanks.words}
    clear_text = ("sha256", "file", "among")
    result: QuotationResult
    sha256: str | None = None
    file: str | None = None
    among: list[str]
    passages: list[Passage] | None = None
