"""What a card says of a claim's quotation."""

from dataclasses import dataclass, field

from verdict_ledger.domain.documents.events import Passage, QuotationChecked, QuotationResult
from verdict_ledger.domain.erasure.blanks import ERASED
from verdict_ledger.domain.items.state import Revision


@dataclass(frozen=True, slots=True)
class QuotedPart:
    """A part of the evidence between ellipses or, if it was not found, one of its sentences.

    `quoted` is the claim's words, and `passage` is the document's. `exact` is true if they are the
    same, letter for letter. `before` and `after` are the words around the passage. `page` and
    `passage` are null if the document has nothing like this part.
    """

    quoted: str
    exact: bool
    page: int | None
    before: str
    passage: str | None
    after: str


@dataclass(frozen=True, slots=True)
class Quotation:
    """The result of looking for a claim's evidence in its source.

    `result` is `found`, `near`, `not_found` or `unchecked`. `file` and `sha256` name the document
    that matched best, and `passage` is that document's own words. `page` is where the passage
    begins, counted from the file's first page. `position` is where the check was recorded.
    """

    result: QuotationResult = "unchecked"
    page: int | None = None
    passage: str | None = None
    file: str | None = None
    sha256: str | None = None
    parts: list[QuotedPart] = field(default_factory=list)
    position: int | None = None


def quotation_of(revision: Revision) -> Quotation:
    if (record := revision.quotation) is None:
        return Quotation()
    evidence = (revision.content and revision.content.evidence) or ""
    return quotation_in(record.event, evidence, record.position)


def quotation_in(
    check: QuotationChecked, evidence: str = "", position: int | None = None
) -> Quotation:
    parts = [_part(passage, evidence) for passage in check.passages or ()]
    placed = parts if check.result != "not_found" else []
    return Quotation(
        check.result,
        placed[0].page if placed else None,
        " … ".join(part.passage or "" for part in placed) or None,
        check.file,
        check.sha256,
        parts,
        position,
    )


def _part(found: Passage, evidence: str) -> QuotedPart:
    quoted = evidence if evidence == ERASED else evidence[slice(*found.part)].strip()
    context = found.context
    if context == ERASED or not (context and found.marked):
        return QuotedPart(quoted, found.exact, found.page, "", context, "")
    start, end = found.marked
    return QuotedPart(
        quoted, found.exact, found.page, context[:start], context[start:end], context[end:]
    )
