"""Checking claims against their documents, for the transaction that has changed either."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.documents.checking import check_quotation, may_need_a_check, source_of
from verdict_ledger.domain.documents.quotations import FullText
from verdict_ledger.domain.items.events import ItemEvent
from verdict_ledger.domain.items.state import Item
from verdict_ledger.projections.cards.table import CARDS, check_in
from verdict_ledger.projections.engine.store import Above, AnyOf, Where

_QUOTING: Where = {"source": Above(""), "quotation": Above("")}


def text_reader(now: LedgerView) -> Callable[[str], FullText]:
    """A function that gives a document's text by its digest.

    A text is slow to prepare and large to hold, so only the last few are cached.
    """
    return lru_cache(maxsize=8)(lambda digest: FullText(now.pages_of(digest)))


def quotation_steps(now: LedgerView, items: Iterable[Item]) -> Iterator[tuple[Item, ItemEvent]]:
    """The events that bring these items' checks up to date.

    The caller must apply each event to its item before it asks for the next.
    """
    claims = [item for item in items if item.revisions and may_need_a_check(item.latest)]
    if not (claims and now.library.known):
        return
    sources = {item.stream: source_of(item.latest) or "" for item in claims}
    documents = now.tracer.documents_named({*filter(None, sources.values())})
    # Claims on one document are taken together, whatever they call it, so its text is read once.
    order = {source: [one.sha256 for one in cited] for source, cited in documents.items()}
    text_of = text_reader(now)
    for item in sorted(claims, key=lambda item: (order.get(sources[item.stream], []), item.stream)):
        cited = documents.get(sources[item.stream], [])
        yield from ((item, event) for event in check_quotation(item.latest, cited, text_of))


def claims_to_check(now: LedgerView) -> list[str]:
    """The streams of the claims whose source names other documents than at their last check."""
    if not now.library.known:
        return []
    checks = now.store.tally(CARDS, ("source", "quotation"), _QUOTING)
    documents = now.tracer.documents_named({source for source, _ in checks})
    due = {
        source
        for source, packed in checks
        if check_in(packed).among != sorted(one.sha256 for one in documents[source])
    }
    rows = now.store.tally(CARDS, ("source", "key"), {**_QUOTING, "source": AnyOf(due)})
    return [stream for _, stream in sorted(rows)]
