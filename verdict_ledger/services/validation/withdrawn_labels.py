"""Finding the certificates whose evidence a withdrawal takes away."""

from collections.abc import Iterator

from verdict_ledger.core.unit_of_work import UnitOfWork
from verdict_ledger.domain.decision import Rule
from verdict_ledger.domain.items.events import EventsWithdrawn, ItemEvent
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.judges.certificates import Standing
from verdict_ledger.domain.judges.events import CERTIFICATES_STREAM
from verdict_ledger.domain.judges.revoking import counted_by, revocations
from verdict_ledger.projections.judges.standing import Certificate, certificate_of


class WithdrawnLabels:
    def __init__(self, work: UnitOfWork, first: int) -> None:
        """`first` is the earliest position that may be withdrawn."""
        self._work, now = work, work.view
        # The certificates that may have counted such events, each with the ids of its round.
        self._unharmed: list[tuple[Standing, set[str] | None]] = []
        self._harmed: list[Standing] = []
        for standing in now.certificates:
            if standing.record.position > first and not standing.revoked:
                name = standing.record.event.round
                sample = set(now.round(name)[0].event.items) if name else None
                self._unharmed.append((standing, sample))

    def watching(self, rule: Rule) -> Rule:
        def watched(item: Item) -> Iterator[ItemEvent]:
            for event in rule(item):
                if type(event) is EventsWithdrawn:
                    self._see(item, set(event.positions))
                yield event

        return watched if self._unharmed else rule

    def lapse(self, reason: str) -> list[Certificate]:
        """Record their lapses, and give the certificates as they were before."""
        harmed = sorted(self._harmed, key=lambda standing: standing.record.position)
        for event in revocations(harmed, "withdrawn", reason):
            self._work.append(CERTIFICATES_STREAM, event)
        return [certificate_of(standing) for standing in harmed]

    def _see(self, item: Item, positions: set[int]) -> None:
        for standing, sample in [*self._unharmed]:
            if counted_by(standing.record, sample, item, positions):
                self._unharmed.remove((standing, sample))
                self._harmed.append(standing)
