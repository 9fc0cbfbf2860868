"""Finding damage to the tables, by comparing the server's catalogue with what the ledger made."""

from dataclasses import dataclass
from typing import Any

from psycopg import Connection, sql
from psycopg.rows import tuple_row

from verdict_ledger.adapters.postgres import erasing, migrations
from verdict_ledger.adapters.postgres.application import EVENTS, READABLE, TRACKING
from verdict_ledger.domain.text import listed

TEXT = 'text COLLATE "C"'
_LOG_COLUMNS = {
    "notification_id": "bigint",
    "originator_version": "bigint",
    "originator_id": TEXT,
    "topic": "text",
    "state": "bytea",
    "seal": "bytea",
}
_LOG_CONSTRAINTS = (
    "PRIMARY KEY (notification_id)",
    "CHECK ((notification_id > 0))",
    "UNIQUE (originator_id, originator_version)",
)
_TRACKING_COLUMNS = {"application_name": "text", "notification_id": "bigint"}
_TRACKING_KEY = "PRIMARY KEY (application_name)"
# The tables that do not follow from the log: each one's columns, its key, and the SQL that makes
# it.
_TRANSIENT_TABLES = {
    "offers": (
        {"rater": TEXT, "stream": TEXT, "held_until": TEXT, "skipped": "bigint"},
        "PRIMARY KEY (rater, stream)",
        migrations.OFFERS,
    ),
    "passes": (
        dict.fromkeys(("secret_hash", "kind", "token_hash", "expires"), TEXT),
        "PRIMARY KEY (secret_hash)",
        migrations.PASSES,
    ),
}
# pg_trigger's bits for a trigger before DELETE, UPDATE and TRUNCATE, once per statement.
_BEFORE_ANY_CHANGE = 2 | 8 | 16 | 32

_SHAPE = """
    SELECT
        relkind = 'r' AND NOT relrowsecurity
            AND NOT EXISTS (SELECT FROM pg_rewrite WHERE ev_class = c.oid)
            AND NOT EXISTS (SELECT FROM pg_inherits WHERE c.oid IN (inhparent, inhrelid)),
        (SELECT json_object_agg(attname, format_type(atttypid, atttypmod) || coalesce(
            ' COLLATE ' || quote_ident(nullif(collname, 'default')), '') ORDER BY attnum)
         FROM pg_attribute LEFT JOIN pg_collation l ON l.oid = attcollation
         WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped),
        ARRAY(SELECT pg_get_constraintdef(oid) FROM pg_constraint
              WHERE conrelid = c.oid AND contype <> 'n'),
        (SELECT count(*) FROM pg_index WHERE indrelid = c.oid),
        (SELECT json_object_agg(tgname, json_build_array(
            tgtype, tgenabled = 'A' AND tgqual IS NULL AND tgattr::text = '', prosrc))
         FROM pg_trigger JOIN pg_proc p ON p.oid = tgfoid WHERE tgrelid = c.oid)
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = %s AND relname = %s
"""
_FUNCTIONS = """
    SELECT proname, prosrc FROM pg_proc JOIN pg_namespace n ON n.oid = pronamespace
    WHERE nspname = %s
"""


@dataclass(frozen=True, slots=True)
class TableShape:
    # False for a view, and for a table whose policies, rules or children change what is read.
    plain: bool
    columns: dict[str, str]
    constraints: list[str]
    indexes: int
    # By name: the trigger's type, whether it always fires, and its function's body.
    triggers: dict[str, list[Any]]


def shape_of(connection: Connection[Any], schema: str, table: str) -> TableShape | None:
    cursor = connection.cursor(row_factory=tuple_row)
    for plain, columns, constraints, indexes, triggers in cursor.execute(_SHAPE, [schema, table]):
        return TableShape(plain, columns or {}, constraints, indexes, triggers or {})
    return None


@dataclass(frozen=True, slots=True)
class Damage:
    description: str
    repair: sql.Composed


def unreadable_log(connection: Connection[Any], schema: str) -> str | None:
    """Why the log's table cannot be read as a log, if it cannot."""
    shape = shape_of(connection, schema, EVENTS)
    if shape is None:
        return "The log's table was dropped."
    if not shape.plain:
        return "The log's table was replaced by a view, or given a policy, a rule or a child table."
    columns = dict(_LOG_COLUMNS)
    version = migrations.stored_version(connection, schema) or 0
    if "texts" in shape.columns or version >= migrations.WITH_TEXTS:
        columns["texts"] = "bytea"
    wrong = [name for name, kind in columns.items() if shape.columns.get(name) != kind]
    return f"The log's table has lost or changed the column {listed(wrong)}." if wrong else None


def has_texts(connection: Connection[Any], schema: str) -> bool:
    shape = shape_of(connection, schema, EVENTS)
    return shape is not None and "texts" in shape.columns


def _can_erase_and_fill_in(connection: Connection[Any], schema: str) -> bool:
    cursor = connection.cursor(row_factory=tuple_row)
    functions: dict[str, str] = dict(cursor.execute(_FUNCTIONS, [schema]).fetchall())
    return shape_of(connection, schema, READABLE) is not None and all(
        functions.get(name) == erasing.BODIES[name] for name in ("erase_text", "filled_in")
    )


def has_tracking(connection: Connection[Any], schema: str) -> bool:
    shape = shape_of(connection, schema, TRACKING)
    return shape is not None and (shape.columns, shape.constraints) == (
        _TRACKING_COLUMNS,
        [_TRACKING_KEY],
    )


def damage_to(connection: Connection[Any], schema: str) -> list[Damage]:
    """What is wrong with the guards of a readable log, and with the tables beside it."""
    log = shape_of(connection, schema, EVENTS)
    assert log is not None
    found = [
        (
            f"The log's constraint {rule} was dropped.",
            f"ALTER TABLE {{schema}}.{EVENTS} ADD {rule}",
        )
        for rule in _LOG_CONSTRAINTS
        if rule not in log.constraints
    ]
    erasable = "texts" in log.columns
    refusal = erasing.BODIES["refuse_change"] if erasable else migrations.REFUSAL
    if log.triggers.get("append_only") != [_BEFORE_ANY_CHANGE, True, refusal]:
        description = "The trigger that keeps the log append-only was dropped, disabled or changed."
        found.append((description, migrations.APPEND_ONLY + erasing.GUARD * erasable))
    if erasable and not _can_erase_and_fill_in(connection, schema):
        description = f"The view {READABLE}, or a function for texts, was dropped or changed."
        found.append((description, erasing.ERASING))
    if not has_tracking(connection, schema):
        description = f"The table {TRACKING} was dropped or changed."
        found.append(
            (description, f"DROP TABLE IF EXISTS {{schema}}.{TRACKING}; {migrations.TRACKING}")
        )
    version = migrations.stored_version(connection, schema) or 0
    for table, (columns, key, create) in _TRANSIENT_TABLES.items():
        shape = shape_of(connection, schema, table)
        intact = shape is not None and (shape.columns, shape.constraints) == (columns, [key])
        if version >= migrations.WITH_OFFERS and not intact:
            description = f"The table {table} was dropped or changed."
            found.append((description, f"DROP TABLE IF EXISTS {{schema}}.{table}; {create}"))
    if not version:
        description = "The table schema_version was dropped, emptied or changed."
        found.append((description, migrations.FORGET_VERSION))
    return [
        Damage(description, migrations.in_schema(repair, schema)) for description, repair in found
    ]
