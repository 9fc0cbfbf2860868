"""Where invitations and sessions are kept, by their hashes.

None of it is in the log or follows from it. If it is lost, people must sign in again.
"""

from psycopg.rows import tuple_row

from verdict_ledger.adapters.postgres.first_read import table_name
from verdict_ledger.adapters.postgres.log import Log
from verdict_ledger.domain.access.passes import Pass, PassKind

_COLUMNS = ", ".join(Pass._fields)


class StoredPasses:
    def __init__(self, log: Log) -> None:
        self._cursor = log.connection.cursor(row_factory=tuple_row)
        self._table = table_name(log.schema, "passes")

    def may_write(self) -> bool:
        """Whether the role and the server allow writing. A read-only transaction may ask too."""
        [(allowed,)] = self._cursor.execute(
            "SELECT NOT pg_is_in_recovery() "
            "AND current_setting('default_transaction_read_only') = 'off' "
            "AND bool_and(has_table_privilege(%s, privilege)) "
            "FROM unnest(ARRAY['SELECT', 'INSERT', 'UPDATE', 'DELETE']) privilege",
            [self._table],
        )
        return bool(allowed)

    def live(self, now: str) -> list[Pass]:
        query = f"SELECT {_COLUMNS} FROM {self._table} WHERE expires > %s"
        return [Pass(*row) for row in self._cursor.execute(query, [now])]

    def find(self, secret_hash: str, kind: PassKind, now: str) -> Pass | None:
        row = self._cursor.execute(
            f"SELECT {_COLUMNS} FROM {self._table} "
            "WHERE secret_hash = %s AND kind = %s AND expires > %s",
            [secret_hash, kind, now],
        ).fetchone()
        return Pass(*row) if row else None

    def add(self, new: Pass, now: str) -> None:
        # Delete expired passes. A locked one is skipped, since another caller is deleting it.
        self._cursor.execute(
            f"DELETE FROM {self._table} WHERE secret_hash IN (SELECT secret_hash "
            f"FROM {self._table} WHERE expires <= %s FOR UPDATE SKIP LOCKED)",
            [now],
        )
        self._cursor.execute(f"INSERT INTO {self._table} ({_COLUMNS}) VALUES (%s, %s, %s, %s)", new)

    def update(self, changed: Pass) -> None:
        """Change a pass, unless it has been removed meanwhile."""
        self._cursor.execute(
            f"UPDATE {self._table} SET token_hash = %s, expires = %s WHERE secret_hash = %s",
            [changed.token_hash, changed.expires, changed.secret_hash],
        )

    def remove(self, secret_hash: str) -> bool:
        """Whether the pass was there. If several callers remove it at once, only one gets True."""
        query = f"DELETE FROM {self._table} WHERE secret_hash = %s"
        return bool(self._cursor.execute(query, [secret_hash]).rowcount)


class PassesInMemory:
    """The sessions of a server that cannot write. They end with its process."""

    def __init__(self) -> None:
        self._passes: dict[str, Pass] = {}

    def live(self, now: str) -> list[Pass]:
        return [each for each in tuple(self._passes.values()) if each.expires > now]

    def find(self, secret_hash: str, kind: PassKind, now: str) -> Pass | None:
        found = self._passes.get(secret_hash)
        return found if found and found.kind == kind and found.expires > now else None

    def add(self, new: Pass, now: str) -> None:
        for each in tuple(self._passes.values()):
            if each.expires <= now:
                self.remove(each.secret_hash)
        self._passes[new.secret_hash] = new

    def update(self, changed: Pass) -> None:
        if changed.secret_hash in self._passes:
            self._passes[changed.secret_hash] = changed

    def remove(self, secret_hash: str) -> bool:
        return self._passes.pop(secret_hash, None) is not None
