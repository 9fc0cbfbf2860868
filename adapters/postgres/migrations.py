"""The schema's versions. Append a step; never change what a released one makes.

Steps cover no projection. After any step the projections are made anew from the events, so a
change to a projection needs only an empty step here. Every step after the first must be safe to
repeat, because `rebuild` takes a ledger that has lost its version to be at the first.
"""

from typing import Any

from psycopg import Connection, errors, sql
from psycopg.rows import tuple_row

from verdict_ledger.adapters.postgres import erasing
from verdict_ledger.domain.errors import StoreError
from verdict_ledger.domain.remedies import RUN_REBUILD

_VERSIONS = "CREATE TABLE {schema}.schema_version (version integer PRIMARY KEY);"
FORGET_VERSION = f"""
    DROP TABLE IF EXISTS {{schema}}.schema_version;
    {_VERSIONS}
    INSERT INTO {{schema}}.schema_version VALUES (1);
"""
TRACKING = """
    CREATE TABLE {schema}.ledger_tracking (
        application_name text PRIMARY KEY,
        notification_id bigint NOT NULL
    );
"""
REFUSAL = """
    BEGIN
        RAISE EXCEPTION 'The log is append-only: % is refused', TG_OP;
    END """
APPEND_ONLY = f"""
    CREATE OR REPLACE FUNCTION {{schema}}.refuse_change() RETURNS trigger LANGUAGE plpgsql
        AS $${REFUSAL}$$;
    CREATE OR REPLACE TRIGGER append_only
        BEFORE UPDATE OR DELETE OR TRUNCATE ON {{schema}}.ledger_events
        FOR EACH STATEMENT EXECUTE FUNCTION {{schema}}.refuse_change();
    ALTER TABLE {{schema}}.ledger_events ENABLE ALWAYS TRIGGER append_only;
"""
OFFERS = """
    CREATE TABLE IF NOT EXISTS {schema}.offers (
        rater text COLLATE "C",
        stream text COLLATE "C",
        held_until text COLLATE "C",
        skipped bigint,
        PRIMARY KEY (rater, stream)
    );
    CREATE INDEX IF NOT EXISTS offers_held ON {schema}.offers (held_until)
        WHERE held_until IS NOT NULL;
"""
PASSES = """
    CREATE TABLE IF NOT EXISTS {schema}.passes (
        secret_hash text COLLATE "C" PRIMARY KEY,
        kind text COLLATE "C" NOT NULL,
        token_hash text COLLATE "C" NOT NULL,
        expires text COLLATE "C" NOT NULL
    );
"""
# Seals are a column of the log, so they come with the same COPY and under the same trigger.
_LOG = """
    CREATE TABLE {schema}.ledger_events (
        notification_id bigint PRIMARY KEY CHECK (notification_id > 0),
        originator_version bigint NOT NULL,
        originator_id text COLLATE "C" NOT NULL,
        topic text NOT NULL,
        state bytea NOT NULL,
        seal bytea NOT NULL,
        UNIQUE (originator_id, originator_version)
    );
"""

STEPS: list[str] = [
    _VERSIONS + _LOG + TRACKING + APPEND_ONLY,
    "-- The handles projection.",
    "-- Tags, and series for each rater and the team.",
    erasing.TEXTS + erasing.GUARD + erasing.ERASING,
    # This step also brought the projections of rounds, trials and certificates.
    OFFERS + PASSES,
    "-- Where each row's item last changed.",
    erasing.NO_STATISTICS,
    "-- The monitors follow the log from a position of their own.",
    "-- Imports, withdrawals, retests and work to be done again.",
    "-- Each item's system.",
    "-- Each paper's records, ids and suspected duplicates.",
    "-- Each claim's source, and the check of its quotation.",
    "-- A search finds a paper by its authors, journal, year and ids.",
    "-- How each redone item ended, and whether it was rated again.",
]
# The first versions that have the column of texts, and the tables of offers and passes.
WITH_TEXTS = 4
WITH_OFFERS = 5

# With a join in place of the subquery, PostgreSQL would read these rows of every other ledger too.
_COLUMNS = """
    SELECT relname, attname FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
    WHERE relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = %s)
    AND (relname = 'ledger_events' OR (relname = 'schema_version' AND atttypid = 'int'::regtype))
"""


def in_schema(statements: str, schema: str) -> sql.Composed:
    return sql.SQL(statements).format(schema=sql.Identifier(schema))


def stored_version(connection: Connection[Any], schema: str) -> int | None:
    """0 if the ledger does not exist yet, and None if it does but has lost its version."""
    cursor = connection.cursor(row_factory=tuple_row)
    columns = cursor.execute(_COLUMNS, [schema]).fetchall()
    if ("schema_version", "version") not in columns:
        return None if columns else 0
    [(version,)] = cursor.execute(
        in_schema("SELECT max(version) FROM {schema}.schema_version WHERE version > 0", schema)
    )
    if version and version > len(STEPS):
        raise StoreError(
            f"This ledger's schema has version {version}, and this release reads up to "
            f"{len(STEPS)}. Upgrade verdict-ledger."
        )
    return version and int(version)


def known_version(connection: Connection[Any], schema: str) -> int:
    if (version := stored_version(connection, schema)) is None:
        raise StoreError(
            "This ledger's table schema_version was dropped, emptied or changed." + RUN_REBUILD
        )
    return version


def migrate(connection: Connection[Any], schema: str, version: int) -> None:
    """Apply the steps after a version.

    The caller holds the ledger's lock. eventsourcing would create tables at start-up, which races.
    """
    # An administrator may have made the schema for a role that cannot make one itself.
    if not connection.execute("SELECT FROM pg_namespace WHERE nspname = %s", [schema]).rowcount:
        connection.execute(in_schema("CREATE SCHEMA {schema}", schema))
    for number, step in enumerate(STEPS[version:], version + 1):
        record = in_schema("INSERT INTO {schema}.schema_version VALUES (%s)", schema)
        try:
            connection.execute(in_schema(step, schema))
            connection.execute(record, [number])
        except (errors.InsufficientPrivilege, errors.ReadOnlySqlTransaction) as error:
            if not version:
                raise
            raise StoreError(
                "This ledger's tables are an earlier release's, and this login cannot upgrade "
                "them. Their owner must open the ledger first, on the primary server."
            ) from error
