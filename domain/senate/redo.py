"""What the motion `redo` does to an item: it retracts one rater's doubted rating."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from verdict_ledger.domain.handles import handle_key, spelling_among
from verdict_ledger.domain.items.events import (
    FlagClosed,
    ItemEvent,
    ItemReconciled,
    RatingRetracted,
)
from verdict_ledger.domain.items.retractions import rulings_on, senates_flag, stood_at
from verdict_ledger.domain.items.state import Item, Rater, Revision
from verdict_ledger.domain.items.status import status_of
from verdict_ledger.domain.items.withdrawing import withdrawal
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.senate.at_risk import DoubtedWork, raters_at_risk


@dataclass(frozen=True, slots=True)
class RedoRule:
    """Decides, item by item, what one ruling to redo retracts."""

    case: str
    rater: str
    doubted: frozenset[DoubtedWork]
    # This case and the others on the same matter.
    matter: frozenset[str]

    def rating_to_retract(self, item: Item) -> Rater | None:
        """The rater's rating of this item, if the ruling retracts it."""
        revision = item.latest
        if not (rater := self._rating(revision)):
            return None
        if final := revision.reconciliation:
            taken = self._is_by_the_rater(final) and self._is_in_doubted_period(
                revision, rater, final
            )
        elif raters_at_risk(self.doubted, revision):
            taken = True
        else:
            # The item may be pending only because an earlier ruling on the matter retracted another
            # rater's rating. The order of the rulings must not change the result.
            taken = any(stood_at(rater, r.position) for r in rulings_on(item, self.matter))
        return rater if taken else None

    def leaves_reconciled(self, item: Item) -> bool:
        """Whether the rating is kept only because someone else has reconciled the item."""
        revision, final = item.latest, item.latest.reconciliation
        if not final or self._is_by_the_rater(final) or not self._rating(revision):
            return False
        return any(stretch.doubts(revision) for stretch in self.doubted)

    def events_for(self, item: Item) -> Iterator[ItemEvent]:
        """The ruling's events for an item. The caller must fold each before asking for more."""
        if not (rater := self.rating_to_retract(item)):
            return
        reason, number = f"The Senate ruled redo in {self.case}", item.latest.number
        before = status_of(item.latest)
        if before == "pending":
            before = rulings_on(item, self.matter)[-1].event.status_before or before
        if item.latest.reconciliation:
            reconciliations = [
                record.position
                for record in item.records
                if type(record.event) is ItemReconciled
                and record.event.revision == number
                and self._is_by_the_rater(record)
            ]
            yield withdrawal(item, reconciliations, reason, case=self.case)
        yield RatingRetracted(
            revision=number, rater=rater.name, reason=reason, case=self.case, status_before=before
        )
        # Had this ruling come before the one that flagged the item, there would be no flag.
        flag = senates_flag(item.latest)
        if (
            flag
            and flag.event.case in self.matter
            and not raters_at_risk(self.doubted, item.latest)
        ):
            yield FlagClosed(revision=number, reason="manual")

    def _rating(self, revision: Revision) -> Rater | None:
        return revision.raters.get(spelling_among(self.rater, revision.raters) or "")

    def _is_by_the_rater(self, reconciliation: Record[Any]) -> bool:
        """An imported reconciliation never is, since it names only whoever imported it."""
        by_them = handle_key(reconciliation.by) == handle_key(self.rater)
        return by_them and reconciliation.channel != "import"

    def _is_in_doubted_period(self, revision: Revision, rater: Rater, final: Record[Any]) -> bool:
        """Whether the item has a doubted rating, or the rater reconciled it since the onset."""
        in_rubric = [work for work in self.doubted if work.rubric == revision.scorer.rubric.name]
        return any(
            work.doubts(revision) or (rater.name in work.people and final.position >= work.since)
            for work in in_rubric
        )
