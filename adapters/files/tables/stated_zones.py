"""The time zone that a survey's header states."""

from contextlib import suppress
from datetime import datetime

from verdict_ledger.adapters.files.dates import read_time
from verdict_ledger.adapters.files.tables.cells import Cells
from verdict_ledger.adapters.files.tables.grid import Grid
from verdict_ledger.adapters.files.tables.ids import Ids
from verdict_ledger.domain.errors import InvalidInput


def use_stated_zone(zone: str, grid: Grid, cells: Cells, ids: Ids) -> str:
    """Read the times in the stated zone, and return a note for the report.

    If the ledger already holds these times as UTC, keep to UTC. Otherwise every rating would look
    new.
    """
    at, as_utc = cells.header.fields["rated_at"], set()
    for number, row in grid.rows():
        row += [""] * len(cells.header.cells)
        with suppress(InvalidInput):
            moment = read_time(when := row[at].strip(), "", cells.dates())
            if moment != read_time(when, "", cells.dates(), zone):
                as_utc.add((ids.of(number, row), moment))
    if any(
        record.occurred_at and (item.id, datetime.fromisoformat(record.occurred_at)) in as_utc
        for item in cells.context.stored_items(cells.rubric, {item for item, _ in as_utc})
        for record in item.records
    ):
        return (
            f"It says that its times are in {zone}, but the ledger holds them as UTC, so they "
            "were read as UTC again. A new ledger would get the right times."
        )
    cells.zone = zone
    return f"Its times were read in the zone that it states, {zone}."
