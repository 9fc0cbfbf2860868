"""Ridding a private server's folder of text that has been erased.

PostgreSQL overwrites nothing: the text is still in dead rows, in the write-ahead log, and perhaps
in old statistics. Every step here is safe to repeat.
"""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import psycopg
from psycopg import Connection, errors

from verdict_ledger.adapters.postgres.local.server import LocalServer, tries
from verdict_ledger.domain.errors import StoreError

# A plain VACUUM is left out, because it changes no rows and keeps no dead row alive.
_OLDER_THAN = """
    SELECT application_name, pid FROM pg_stat_activity
    WHERE greatest(age(backend_xmin), age(backend_xid)) >= age(%s::xid)
        AND pid <> pg_backend_pid() AND pid NOT IN (SELECT pid FROM pg_stat_progress_vacuum)
"""
_SEGMENTS = "SELECT min(name), max(name) FROM pg_ls_waldir() WHERE name ~ '^[0-9A-F]{24}$'"
_TABLE_FILE = re.compile(r"(\d+)(?:_[a-z]+)?(?:\.\d+)?")


def clear(server: LocalServer, conninfo: str, rewrites: Iterable[str], wait_seconds: float) -> None:
    """Run the `rewrites`, and drop the old files. Each step waits `wait_seconds` for others."""
    with psycopg.connect(conninfo, autocommit=True) as connection:
        connection.execute("SET statement_timeout = 0")
        # A segment of the write-ahead log is otherwise kept for reuse, with all that is in it.
        connection.execute("ALTER SYSTEM SET wal_recycle = off")
        connection.execute("SELECT pg_reload_conf()")
        [(database,)] = connection.execute(
            "SELECT oid FROM pg_database WHERE datname = current_database()"
        )
        files = list((server.data / "base" / str(database)).iterdir())
        _wait_for_older_transactions(connection, wait_seconds)
        for statement in rewrites:
            _rewrite(connection, statement, wait_seconds)
        connection.execute("CHECKPOINT")
        _remove_orphans(connection, files)
        _renew_write_ahead_log(connection)
    server.empty_log()


def _wait_for_older_transactions(connection: Connection[Any], wait_seconds: float) -> None:
    """A rewrite would keep the dead rows for any transaction that is old enough to see them."""
    [(now,)] = connection.execute("SELECT pg_current_xact_id()::xid::text")
    for _ in tries(wait_seconds):
        if not (older := connection.execute(_OLDER_THAN, [now]).fetchone()):
            return
    assert older is not None
    raise StoreError(
        f"A transaction of {older[0] or 'another client'!r} (server process {older[1]}) began "
        f"before the erasure, and was still open after {wait_seconds:g} s. "
        "Let it finish, or end it."
    )


def _rewrite(connection: Connection[Any], statement: str, wait_seconds: float) -> None:
    # Everyone else queues behind a wait for the table, so each wait is short. Autovacuum gives
    # way once the deadlock check has run.
    connection.execute("SET lock_timeout = '1s'; SET deadlock_timeout = '100ms'")
    for _ in tries(wait_seconds):
        try:
            connection.execute(statement)
        except (errors.LockNotAvailable, errors.DeadlockDetected):
            continue
        return
    raise StoreError(
        f"Another client was still using the ledger's tables after {wait_seconds:g} s. "
        "Let it finish."
    )


def _remove_orphans(connection: Connection[Any], files: list[Path]) -> None:
    """Delete the files that a crash left of tables that were being made or rewritten.

    `files` was listed before the wait for open transactions. So whatever made one of them has
    ended, and if no table owns it by now, none ever will.
    """
    numbers = {path: int(found[1]) for path in files if (found := _TABLE_FILE.fullmatch(path.name))}
    rows = connection.execute(
        "SELECT number FROM unnest(%s::bigint[]) number "
        "WHERE pg_filenode_relation(0, number::oid) IS NULL",
        [list(numbers.values())],
    )
    orphans = {number for (number,) in rows}
    for path, number in numbers.items():
        if number in orphans:
            path.unlink(missing_ok=True)


def _renew_write_ahead_log(connection: Connection[Any]) -> None:
    """Move past every segment, even those that wait for reuse, so that a checkpoint drops them."""
    [(_, last)] = connection.execute(_SEGMENTS)
    switched_from = ""
    while switched_from < last:
        # The server leaves a segment only if something has been written to it.
        connection.execute("SELECT pg_current_xact_id()")
        [(switched_from,)] = connection.execute("SELECT pg_walfile_name(pg_switch_wal())")
    connection.execute("CHECKPOINT")
    [(first, _)] = connection.execute(_SEGMENTS)
    if first <= last:
        raise StoreError(
            "The server keeps its old write-ahead log, for a replication slot, an archive or "
            "wal_keep_size. Remove that setting or slot."
        )
