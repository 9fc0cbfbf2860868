"""For each certificate, the first moment at which an alert named its judge."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from pydantic import TypeAdapter

from verdict_ledger.domain.drift.alerts import Alert
from verdict_ledger.domain.judges.certificates import (
    Absence,
    Lapse,
    could_name_judge,
    is_about_another_version,
    lapse_by_alert,
)
from verdict_ledger.projections.engine.store import Store, Table
from verdict_ledger.projections.judges.tracking import CERTIFICATES, absence_at, tracking_in


class NamingRow(NamedTuple):
    # The certificate's position.
    key: str
    lapse: str


NAMINGS = Table("namings", NamingRow, reread=True)
_LAPSE = TypeAdapter(Lapse)


def lapse_in(row: NamingRow) -> Lapse:
    return _LAPSE.validate_json(row.lapse)


def record_namings(
    store: Store, alerts: list[Alert], retrace: Callable[[list[Alert]], Iterable[tuple[int, Alert]]]
) -> None:
    """Record a lapse for each certificate whose judge one of these alerts has come to name.

    `alerts` are those of one rubric that a batch has raised or added to. `retrace` gives their
    state after each rating of the batch.
    """
    rows = store.select(CERTIFICATES, {"rubric": alerts[0].rubric})
    named = store.get(NAMINGS, [row.key for row in rows])
    not_yet_named = {
        row: begun for row in rows if row.key not in named and (begun := tracking_in(row).begun)
    }
    suspect = [
        alert
        for alert in alerts
        if any(could_name_judge(alert, row.judge) for row in not_yet_named)
    ]
    absences: dict[tuple[str, str], Absence | None] = {}
    for position, alert in retrace(sorted(suspect, key=lambda a: a.id)) if suspect else ():
        for row, begun in [*not_yet_named.items()]:
            if row.judge != alert.shifted_rater or position < begun:
                continue
            if (row.key, alert.id) not in absences:
                absences[row.key, alert.id] = absence_at(store, row, alert.position)
            if not is_about_another_version(alert, row.judge, absences[row.key, alert.id]):
                lapse = _LAPSE.dump_json(lapse_by_alert(alert, position)).decode()
                store.put(NAMINGS, [NamingRow(row.key, lapse)])
                del not_yet_named[row]
        if not any(
            could_name_judge(alert, row.judge) for alert in suspect for row in not_yet_named
        ):
            return
