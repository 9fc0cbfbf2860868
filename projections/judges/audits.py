"""What each random round has shown so far about each certificate that came before it."""

from collections import defaultdict
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.items.events import ItemEnrolled
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.judges.audits import Audit, Sighting, audit_of, sighting_of
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rounds.events import RoundOpened
from verdict_ledger.projections.engine.projection import InOrder, Notes
from verdict_ledger.projections.engine.store import AnyOf, Store, Table
from verdict_ledger.projections.judges.table import item_id_in
from verdict_ledger.projections.judges.tracking import CERTIFICATES, tracking_in, with_tracking


class AuditRow(NamedTuple):
    key: str
    round: str
    # The key of the certificate's row.
    certificate: str
    audit: str


AUDITS = Table("audits", AuditRow, indexes=(("round",),), reread=True)
_AUDIT = TypeAdapter(Audit)


class _Sightings(Notes):
    def __init__(self) -> None:
        self.by_round: dict[str, list[Sighting]] = defaultdict(list)

    def see(self, record: Record[Any], revision: Revision | None, governance: Governance) -> None:
        if revision and revision.rounds:
            sighting = sighting_of(item_id_in(record.originator_id), record.position, revision)
            for name in revision.rounds:
                self.by_round[name].append(sighting)

    def see_withdrawal(self, record: Record[Any], item: Item) -> None:
        holding = {name: revision for revision in item.revisions for name in revision.rounds}
        for name in (r.event.round for r in item.history if type(r.event) is ItemEnrolled):
            sighting = Sighting(item.id, record.position, 0, {}, [], {}, None, 0)
            if name in holding:
                sighting = sighting_of(item.id, record.position, holding[name])
            self.by_round[name].append(sighting._replace(withdrawal=True))


class Auditor(InOrder):
    """Follows random rounds. It updates the certificates' rows, so it must run after `Tracker`."""

    tables = (AUDITS,)
    notes = _Sightings

    def __init__(self, store: Store, governance: Governance) -> None:
        super().__init__(store, governance)
        self._waiting: dict[str, list[Sighting]] = defaultdict(list)

    def take(self, notes: _Sightings) -> None:
        for name, sightings in notes.by_round.items():
            self._waiting[name] += sightings

    def flush(self) -> None:
        waiting, self._waiting = self._waiting, defaultdict(list)
        if not waiting or not (rows := self.store.select(AUDITS, {"round": AnyOf([*waiting])})):
            return
        certificates = self.store.get(CERTIFICATES, {row.certificate for row in rows})
        trackings = {key: tracking_in(row) for key, row in certificates.items()}
        changed = []
        for row in rows:
            audit = _AUDIT.validate_json(row.audit)
            for sighting in waiting[row.round]:
                audit.see(sighting, trackings[row.certificate])
            changed.append(row._replace(audit=_AUDIT.dump_json(audit).decode()))
        self.store.put(AUDITS, changed)
        self.store.put(
            CERTIFICATES, [with_tracking(row, trackings[key]) for key, row in certificates.items()]
        )

    def govern(self, record: Record[Any]) -> None:
        if not isinstance(event := record.event, RoundOpened) or not event.random:
            return
        self.flush()
        rows = [
            AuditRow(
                f"{row.key}/{record.position}",
                event.round,
                row.key,
                _AUDIT.dump_json(audit).decode(),
            )
            for row in self.store.select(CERTIFICATES, {"rubric": event.rubric})
            if (audit := audit_of(record, row.judge, row.position, tracking_in(row)))
        ]
        self.store.put(AUDITS, rows)
