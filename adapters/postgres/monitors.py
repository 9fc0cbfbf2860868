"""The transaction that stores the monitors' rows. It goes to the server as one message.

So a process that is suspended, as by Ctrl-Z, can never be holding the lock that a vote needs.
"""

from collections.abc import Collection, Mapping
from typing import Any

from psycopg import sql

from verdict_ledger.adapters.postgres.application import MONITORS, TRACKING
from verdict_ledger.adapters.postgres.first_read import table_name
from verdict_ledger.adapters.postgres.settings import NOT_DURABLE
from verdict_ledger.adapters.postgres.tables import document_of, upsert
from verdict_ledger.projections.engine.store import Table


def moving_monitors(
    schema: str, start: int, end: int, rows: Mapping[Table[Any], Collection[Any]]
) -> sql.Composed:
    """The SQL. It changes nothing if the monitors' position is locked, or is no longer `start`."""
    tracking, documents = table_name(schema, TRACKING), []
    steps = [
        f"moved AS (UPDATE {tracking} SET notification_id = {end:d} WHERE application_name = ("
        f"SELECT application_name FROM {tracking} WHERE application_name = '{MONITORS}' "
        f"AND notification_id = {start:d} FOR UPDATE SKIP LOCKED) RETURNING 1)"
    ]
    for table in filter(rows.get, rows):
        statement = upsert(schema, table, "EXISTS (SELECT FROM moved)")
        steps.append(f"put_{table.name} AS ({statement % '{}'})")
        documents.append(document_of(rows[table]))
    # A message of several statements takes no parameters, so psycopg quotes the rows into it.
    return sql.SQL(
        f"BEGIN ISOLATION LEVEL READ COMMITTED; SELECT {NOT_DURABLE}; "
        f"WITH {', '.join(steps)} SELECT; COMMIT"
    ).format(*documents)
