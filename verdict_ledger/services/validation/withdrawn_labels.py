"""Finding the certificates whose evidence a withdrawal takes away."""

from collections.abc import Iterator

from verdict_ledger.core.unit_of_work import UnitOfWork
from verdict_ledger.domain.decision import Rule
from verdict_ledger.domain.items.events import EventsWithdrawn, ItemEvent
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.judges.certificates import CertificateState
from verdict_ledger.domain.judges.events import CERTIFICATES_STREAM
from verdict_ledger.domain.judges.revoking import counted_by, revocations
from verdict_ledger.projections.judges.standing import Certificate, certificate_of


class WithdrawnLabels:
    """Watches a withdrawal, and lapses the certificates that counted what it takes away."""

    def __init__(self, work: UnitOfWork, first: int) -> None:
        """`first` is the earliest position that may be withdrawn."""
        self._work, now = work, work.view
        # The certificates that may have counted such events, each with the ids of its round.
        self._unaffected: list[tuple[CertificateState, set[str] | None]] = []
        self._affected: list[CertificateState] = []
        for standing in now.certificates:
            if standing.record.position > first and not standing.revoked:
                name = standing.record.event.round
                sample = set(now.round(name)[0].event.items) if name else None
                self._unaffected.append((standing, sample))

    def watching(self, rule: Rule) -> Rule:
        """The same rule, which also notes the certificates that its withdrawals affect."""

        def watched(item: Item) -> Iterator[ItemEvent]:
            for event in rule(item):
                if type(event) is EventsWithdrawn:
                    self._see(item, set(event.positions))
                yield event

        return watched if self._unaffected else rule

    def lapse(self, reason: str) -> list[Certificate]:
        """Record their lapses, and give the certificates as they were before."""
        affected = sorted(self._affected, key=lambda standing: standing.record.position)
        for event in revocations(affected, "withdrawn", reason):
            self._work.append(CERTIFICATES_STREAM, event)
        return [certificate_of(standing) for standing in affected]

    def _see(self, item: Item, positions: set[int]) -> None:
        for standing, sample in [*self._unaffected]:
            if counted_by(standing.record, sample, item, positions):
                self._unaffected.remove((standing, sample))
                self._affected.append(standing)
