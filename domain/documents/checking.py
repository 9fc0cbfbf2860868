"""Keeping a claim's check, and its flag, in line with the documents that its source names."""

from collections.abc import Callable, Iterator, Sequence

from verdict_ledger.domain import limits
from verdict_ledger.domain.documents.events import QuotationChecked
from verdict_ledger.domain.documents.library import Document
from verdict_ledger.domain.documents.quotations import Finding, FullText
from verdict_ledger.domain.erasure.blanks import ERASED
from verdict_ledger.domain.items.events import FlagClosed, FlagRaised, FlagReason, ItemEvent
from verdict_ledger.domain.items.state import Revision

QUOTATION_FLAG: FlagReason = "quotation_not_found"
_NOTES = {
    "near": "The evidence is close to a passage of {}, but is not the same",
    "not_found": "The evidence is not in {}",
}


def source_of(revision: Revision) -> str | None:
    """The name that a claim gives its paper.

    If that name was erased, this gives the digest of the document that the claim was checked
    against.
    """
    content = revision.content
    if not (content and content.source and (content.evidence or content.requirement)):
        return None
    if content.source == ERASED:
        return revision.quotation.event.sha256 if revision.quotation else None
    # No file's name or paper's id is longer.
    return content.source.strip() if len(content.source) <= limits.ID_CHARACTERS else None


def may_need_a_check(revision: Revision) -> bool:
    content = revision.content
    return bool(revision.quotation or (content and content.evidence and content.source))


def check_quotation(
    revision: Revision, documents: Sequence[Document], text_of: Callable[[str], FullText]
) -> Iterator[ItemEvent]:
    """The events that bring a claim's check and its flag up to date.

    The caller must apply each event to the item before it asks for the next.
    """
    before = revision.quotation.event if revision.quotation else None
    if new := _new_check(revision, before, documents, text_of):
        yield new
    if not (check := new or before):
        return
    is_open, number = QUOTATION_FLAG in revision.open_flags, revision.number
    if check.result not in _NOTES:
        if is_open:
            yield FlagClosed(revision=number, reason=QUOTATION_FLAG)
        return
    # If a reconciler cleared the flag for this result and file, it is not raised again.
    was_raised = any(flag.raised.event.reason == QUOTATION_FLAG for flag in revision.flags)
    is_settled = (
        was_raised and before and (before.result, before.file) == (check.result, check.file)
    )
    if not (is_open or is_settled):
        note = _NOTES[check.result].format(check.file)
        yield FlagRaised(revision=number, reason=QUOTATION_FLAG, note=note)


def _new_check(
    revision: Revision,
    before: QuotationChecked | None,
    documents: Sequence[Document],
    text_of: Callable[[str], FullText],
) -> QuotationChecked | None:
    """A new check of the claim, or None if the last one still holds.

    A claim whose evidence or source was erased cannot be checked again, so its last check stays.
    """
    content, among = revision.content, sorted(document.sha256 for document in documents)
    if among == (before.among if before else []) or (
        content and ERASED in (content.evidence, content.source)
    ):
        return None
    evidence = (content and content.evidence) or ""
    findings = []
    for document in documents:
        if not document.erased:
            findings.append((text_of(document.sha256).check(evidence), document))
        elif before and before.sha256 == document.sha256:
            # The document's text was erased, so keep the result that it gave before.
            findings.append((Finding(before.result, before.passages or []), document))
    if not findings:
        return QuotationChecked(revision=revision.number, result="unchecked", among=among)
    finding, document = max(findings, key=lambda pair: pair[0].rank)
    return QuotationChecked(
        revision=revision.number,
        result=finding.result,
        sha256=document.sha256,
        file=document.file,
        among=among,
        passages=finding.passages or None,
    )
