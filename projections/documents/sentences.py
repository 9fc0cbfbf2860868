"""What the terminal and the pages both say of documents and quotations."""

from collections.abc import Iterable, Mapping
from itertools import pairwise

from verdict_ledger.domain.documents.events import RESULTS
from verdict_ledger.domain.documents.words import Marked, Words, marked, with_marks
from verdict_ledger.domain.erasure.blanks import ERASED
from verdict_ledger.domain.text import counted, listed
from verdict_ledger.projections.documents.quotation import Quotation, QuotedPart

PAPER_EXCLUDED = "The paper that it rests on is excluded, so it counts as doubted."
NO_FULL_TEXT = "No full text is attached to this paper."


def result_text(check: Quotation) -> str:
    file, pages = check.file, [str(n) for n in dict.fromkeys(p.page for p in check.parts) if n]
    place = f"page{'s' * (len(pages) > 1)} {listed(pages)} of {file}"
    if check.result == "near" and all(part.exact for part in check.parts):
        return (
            f"The evidence's words are on {place}, but in pieces, in another order, or beside "
            "words that may change their sense"
        )
    return {
        "found": f"The evidence is on {place}",
        "near": f"The evidence differs from a passage on {place}",
        "not_found": f"The evidence is not in {file}",
        "unchecked": "The evidence is unchecked, since "
        + ("it has no words" if file else "the ledger has no text of its source"),
    }[check.result]


def with_passages(page: str, passages: Iterable[str]) -> Marked:
    """A page, with these passages marked.

    If a passage runs on to the next page, only its first words are marked.
    """
    words, places = Words(page), set()
    for passage in passages:
        start = " ".join(passage.split()[:3])
        places.add(words.find(Words(passage)) or words.find(Words(start)))
    ordered = sorted(filter(None, places), key=lambda place: place.start)
    apart = [p for last, p in pairwise([range(0), *ordered]) if p.start >= last.stop]
    return with_marks(words, apart)


def sides(part: QuotedPart) -> tuple[Marked, Marked]:
    """The claim's words and the document's, with the differences marked."""
    if ERASED in (part.quoted, part.passage):
        return [(part.quoted, False)], [(part.passage or "", False)]
    return marked(part.quoted, part.passage or "")


def results_text(results: Mapping[str, int]) -> str:
    """Counts of results in words, such as "21 found, 6 near"."""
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
