"""Which documents a judge is shown with each item."""

from collections.abc import Iterable, Iterator
from itertools import islice

from verdict_ledger.core.progress import ITEMS_AT_ONCE
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.documents.showing import ShownToJudge
from verdict_ledger.domain.items.evolving import as_it_was
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.judges.events import TrialOpened
from verdict_ledger.domain.retests.state import Retest


def shown_with(
    now: LedgerView, items: Iterable[Item], trial: TrialOpened | None, retest: Retest | None
) -> Iterator[tuple[Item, ShownToJudge]]:
    """Each item with its documents and its quotation check. No document's text is loaded.

    A retest shows the check as it was at the earlier rating.
    """

    def reads(item: Item) -> bool:
        scorer = now.scorer_of(retest) if retest else item.latest.rating_scorer
        return bool((trial.definition if trial else scorer.rubric).reads)

    remaining = iter(items)
    while batch := list(islice(remaining, ITEMS_AT_ONCE)):
        readers = [item for item in batch if reads(item)]
        texts = now.tracer.full_texts(readers) if readers else {}
        for item in batch:
            documents, drawn = texts.get(item.stream), retest and retest.drawn.get(item.stream)
            check = (as_it_was(item, drawn.rated_at) if drawn else item).latest.quotation
            yield (
                item,
                ShownToJudge(
                    documents and [document for document in documents if not document.erased],
                    check.event if check else None,
                ),
            )
