"""What the terminal and the pages both say of documents and quotations."""

from collections.abc import Mapping

from verdict_ledger.domain.documents.events import RESULTS
from verdict_ledger.domain.documents.words import Marked, marked
from verdict_ledger.domain.erasure.blanks import ERASED
from verdict_ledger.domain.text import counted
from verdict_ledger.projections.documents.quotation import QuotedPart

PAPER_EXCLUDED = "The paper that it rests on is excluded, so it counts as doubted."
NO_FULL_TEXT = "No full text is attached to this paper."


def result_text(result: str, file: str | None, page: int | None) -> str:
    return {
        "found": f"The evidence is on page {page} of {file}",
        "near": f"The evidence differs from a passage on page {page} of {file}",
        "not_found": f"The evidence is not in {file}",
        "unchecked": "The evidence is unchecked, since "
        + ("it has no words" if file else "no text is attached for its source"),
    }[result]


def sides(part: QuotedPart) -> tuple[Marked, Marked]:
    """The claim's words and the document's, with the differences marked."""
    if ERASED in (part.quoted, part.passage):
        return [(part.quoted, False)], [(part.passage or "", False)]
    return marked(part.quoted, part.passage or "")


def results_text(results: Mapping[str, int]) -> str:
    """Such as "21 found, 6 near"."""
    return ", ".join(
        f"{n:,} {name.replace('_', ' ')}" for name in RESULTS if (n := results.get(name))
    )


def checked_text(results: Mapping[str, int]) -> str:
    if not (claims := sum(results.values())):
        return ""
    return f"Checked {counted(claims, 'quotation')}: {results_text(results)}."


def doubted_text(claims: int) -> str:
    return (
        f"Doubted, and so not counted as evidence: {counted(claims, 'approved claim')} whose "
        "quotation is not in the paper, or whose paper is excluded"
    )
