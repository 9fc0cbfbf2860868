"""Retracting many of one rater's ratings at once."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from verdict_ledger.domain.handles import handle_key
from verdict_ledger.domain.items.decide import consequences
from verdict_ledger.domain.items.events import ItemEvent, JudgeRuled, RatingRetracted
from verdict_ledger.domain.items.rated_since import Since, rated_since
from verdict_ledger.domain.items.state import Item, Rater, Revision
from verdict_ledger.domain.record import Record


@dataclass(slots=True)
class Retracting:
    """A rule for a `Sweep`, which retracts a rater's ratings from each item that it is given."""

    rater: str
    reason: str
    since: Since
    model: str | None
    # How many ratings it has retracted, and on how many items a reconciliation stands.
    ratings: int = 0
    reconciled: int = 0

    def chosen(self, item: Item) -> list[tuple[Revision, Rater]]:
        """The item's ratings that this rule would retract."""
        rated = rated_since(item, self.rater, self.since)
        return [(revision, rater) for revision, rater in rated if self._is_by_the_model(rater)]

    def models_on(self, item: Item) -> set[str]:
        """Each model that this rater has used on the item, even in a retracted rating."""
        key = handle_key(self.rater)
        judged = (record for record in item.history if type(record.event) is JudgeRuled)
        return {m for r in judged if handle_key(r.event.rater) == key for m in _models_in(r)}

    def __call__(self, item: Item) -> Iterator[ItemEvent]:
        chosen = self.chosen(item)
        self.ratings += len(chosen)
        self.reconciled += bool(chosen and item.latest.reconciliation)
        for revision, rater in chosen:
            yield RatingRetracted(revision=revision.number, rater=rater.name, reason=self.reason)
            yield from consequences(revision)

    def _is_by_the_model(self, rater: Rater) -> bool:
        """A rating that another model has since replaced is left alone."""
        latest = {name: rating for rating in rater.in_effect for name in rating.event.scores}
        return self.model is None or any(
            self.since.covers(rating) and self.model in _models_in(rating)
            for rating in latest.values()
        )


def _models_in(rating: Record[Any]) -> set[str]:
    """The model that was asked for, and the one that the server said had answered."""
    call = getattr(rating.event, "provenance", None)
    served = [exchange.served_model for exchange in call.exchanges] if call else []
    return {name for name in (rating.event.model, *served) if name}
