"""The schema's versions. Append a step; never edit one that was released.

Steps cover the log alone. After any step the projections are made anew from the events, so a
change to a projection needs only an empty step here.
"""

from typing import Any

from psycopg import Connection
from psycopg.rows import tuple_row

from verdict_ledger.domain.errors import StoreError

STEPS: list[str] = [
    """
    CREATE TABLE {schema}.schema_version (version integer PRIMARY KEY);

    CREATE TABLE {schema}.ledger_events (
        notification_id bigint PRIMARY KEY CHECK (notification_id > 0),
        originator_version bigint NOT NULL,
        originator_id text COLLATE "C" NOT NULL,
        topic text NOT NULL,
        state bytea NOT NULL,
        seal bytea NOT NULL,
        UNIQUE (originator_id, originator_version)
    );

    CREATE TABLE {schema}.ledger_tracking (
        application_name text PRIMARY KEY,
        notification_id bigint NOT NULL
    );

    CREATE FUNCTION {schema}.refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        RAISE EXCEPTION 'The log is append-only: % is refused', TG_OP;
    END $$;

    CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON {schema}.ledger_events
        FOR EACH STATEMENT EXECUTE FUNCTION {schema}.refuse_change();
    ALTER TABLE {schema}.ledger_events ENABLE ALWAYS TRIGGER append_only;
    """,
]


def stored_version(connection: Connection[Any], schema: str) -> int:
    """0 if the ledger does not exist yet."""
    cursor = connection.cursor(row_factory=tuple_row)
    listed = "SELECT FROM pg_tables WHERE schemaname = %s AND tablename = 'schema_version'"
    if not cursor.execute(listed, [schema]).rowcount:
        return 0
    [(version,)] = cursor.execute(f'SELECT max(version) FROM "{schema}".schema_version')
    if version > len(STEPS):
        raise StoreError(
            f"This ledger has format {version}, and this release reads up to {len(STEPS)}. "
            "Upgrade verdict-ledger."
        )
    return int(version)


def migrate(connection: Connection[Any], schema: str) -> bool:
    """Apply what is missing, under the ledger's lock. Returns whether anything was."""
    version = stored_version(connection, schema)
    # An administrator may have made the schema for a role that cannot make one itself.
    if not connection.execute("SELECT FROM pg_namespace WHERE nspname = %s", [schema]).rowcount:
        connection.execute(f'CREATE SCHEMA "{schema}"')
    for number, step in enumerate(STEPS[version:], version + 1):
        connection.execute(step.format(schema=f'"{schema}"'))
        connection.execute(f'INSERT INTO "{schema}".schema_version VALUES ({number})')
    return version < len(STEPS)
