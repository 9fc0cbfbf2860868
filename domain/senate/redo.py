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
from verdict_ledger.domain.senate.at_risk import Stretch, raters_at_risk


@dataclass(frozen=True, slots=True)
class RedoRule:
    case: str
    rater: str
    doubted: frozenset[Stretch]
    # This case and the others on the same matter.
    matter: frozenset[str]

    def takes(self, item: Item) -> Rater | None:
        """The rating that it would retract."""
        revision = item.latest
        if not (rater := self._rating(revision)):
            return None
        if final := revision.reconciliation:
            taken = self._is_theirs(final) and self._since_the_onset(revision, rater, final)
        elif raters_at_risk(self.doubted, revision):
            taken = True
        else:
            # Another rater's work was redone first. That must not spare this one's.
            taken = any(stood_at(rater, r.position) for r in rulings_on(item, self.matter))
        return rater if taken else None

    def leaves_reconciled(self, item: Item) -> bool:
        """Whether only someone else's reconciliation keeps it from taking the item."""
        revision, final = item.latest, item.latest.reconciliation
        if not final or self._is_theirs(final) or not self._rating(revision):
            return False
        return any(stretch.doubts(revision) for stretch in self.doubted)

    def events_for(self, item: Item) -> Iterator[ItemEvent]:
        """The caller folds each event into the item before it asks for the next."""
        if not (rater := self.takes(item)):
            return
        reason, number = f"The Senate ruled redo in {self.case}", item.latest.number
        before = status_of(item.latest)
        if before == "pending":
            before = rulings_on(item, self.matter)[-1].event.status_before or before
        if item.latest.reconciliation:
            own = [
                record.position
                for record in item.records
                if type(record.event) is ItemReconciled
                and record.event.revision == number
                and self._is_theirs(record)
            ]
            yield withdrawal(item, own, reason, case=self.case)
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

    def _is_theirs(self, reconciliation: Record[Any]) -> bool:
        """An imported one names only whoever imported it."""
        by_them = handle_key(reconciliation.by) == handle_key(self.rater)
        return by_them and reconciliation.channel != "import"

    def _since_the_onset(self, revision: Revision, rater: Rater, final: Record[Any]) -> bool:
        """Whether a rating is in doubt, or else the rater is and reconciled it since."""
        own = [s for s in self.doubted if s.rubric == revision.scorer.rubric.name]
        return any(
            s.doubts(revision) or (rater.name in s.people and final.position >= s.since)
            for s in own
        )
