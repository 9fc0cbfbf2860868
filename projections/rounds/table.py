"""A row for each round. Its list of items, which may be long, stays in its event."""

from typing import Any, NamedTuple

from verdict_ledger.domain.errors import NotFound, Refused, suggestion
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rounds.events import RoundClosed, RoundOpened
from verdict_ledger.domain.text import clean_id, listed
from verdict_ledger.projections.engine.packing import pack_names
from verdict_ledger.projections.engine.projection import InOrder
from verdict_ledger.projections.engine.store import Store, Table


class RoundRow(NamedTuple):
    key: str
    rubric: str
    position: int
    items: int
    random: bool
    balanced: bool
    raters: str | None
    closed_at: int | None = None

    @property
    def open(self) -> bool:
        return self.closed_at is None


ROUNDS = Table("rounds", RoundRow, reread=True, spells=True)


class Rounds(InOrder):
    tables = (ROUNDS,)

    def __init__(self, store: Store, governance: Governance) -> None:
        super().__init__(store, governance)
        self._rows: dict[str, RoundRow] = {}
        self._closed: dict[str, int] = {}

    def govern(self, record: Record[Any]) -> None:
        if isinstance(event := record.event, RoundOpened):
            self._rows[event.round] = RoundRow(
                event.round,
                event.rubric,
                record.position,
                len(event.items),
                event.random,
                bool(event.balance),
                pack_names(event.raters or ()) or None,
            )
        elif isinstance(event, RoundClosed):
            self._closed[event.round] = record.position

    def flush(self) -> None:
        rows = (self._rows | self.store.get(ROUNDS, self._closed)).values()
        self.store.put(ROUNDS, [row._replace(closed_at=self._closed.get(row.key)) for row in rows])
        self._rows, self._closed = {}, {}


def rounds_of(store: Store, rubric: str | None = None) -> list[RoundRow]:
    return store.select(ROUNDS, {"rubric": rubric}, ("position",))


def round_named(store: Store, name: str, rubric: str | None = None) -> RoundRow:
    rounds = {row.key: row for row in rounds_of(store)}
    if not (spelt := spelling_among(clean_id(name, "round"), rounds)):
        known = f"Rounds: {listed(list(rounds)[-30:])}." if rounds else "None has been opened."
        raise NotFound(f"There is no round {name!r}.{suggestion(name, rounds)} {known}")
    if rubric not in (None, its_rubric := rounds[spelt].rubric):
        raise Refused(f"The round {spelt!r} is of rubric {its_rubric}, not {rubric}.")
    return rounds[spelt]
