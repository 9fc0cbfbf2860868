"""The attached documents, and how the claims on each have fared."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from verdict_ledger.domain.documents.events import RESULTS
from verdict_ledger.projections.cards.table import CARDS, check_in
from verdict_ledger.projections.documents.tracing import Tracer
from verdict_ledger.projections.engine.store import Above, Store


@dataclass(frozen=True, slots=True)
class ListedDocument:
    """An attached document, with the results of the claims that quote it.

    `file` is the name that it was first attached under, and `opening` is its first words. `papers`
    has the id of its paper in each review. `quotations` counts its claims by their result.
    """

    file: str
    other_names: list[str]
    sha256: str
    pages: int
    opening: str
    papers: list[str]
    erased: bool
    quotations: dict[str, int]


@dataclass(frozen=True, slots=True)
class Documents:
    """The attached documents, the latest first.

    `total` counts them all, whatever the limit. `quotations` counts, by result, every claim that
    has both evidence and a source. `missing` has each source that leads to no text, with the number
    of claims that cite it.
    """

    documents: list[ListedDocument]
    total: int
    quotations: dict[str, int]
    missing: dict[str, int]
    as_of: int


def read_documents(store: Store, tracer: Tracer, page: slice, as_of: int) -> Documents:
    by_document, whole = defaultdict[str, Counter[str]](Counter), Counter[str]()
    missing = Counter[str]()
    checks = store.tally(CARDS, ("source", "quotation"), {"quotation": Above("")})
    for (source, packed), claims in checks.items():
        check = check_in(packed)
        by_document[check.sha256][check.result] += claims
        whole[check.result] += claims
        if source and not check.among:
            missing[source] += claims
    shown = [*reversed(tracer.library.attached.values())][page]
    papers = tracer.papers_of(shown)
    documents = [
        ListedDocument(
            one.file,
            [*one.other_names],
            one.sha256,
            one.pages,
            one.opening,
            [*dict.fromkeys(paper.item for paper in papers[one.sha256])],
            one.erased,
            _by_result(by_document[one.sha256]),
        )
        for one in shown
    ]
    waiting = dict(sorted(missing.items(), key=lambda pair: (-pair[1], pair[0])))
    return Documents(documents, len(tracer.library.attached), _by_result(whole), waiting, as_of)


def _by_result(counts: Counter[str]) -> dict[str, int]:
    return {result: counts[result] for result in RESULTS}
