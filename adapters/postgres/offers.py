"""Who holds which item, and what each rater has skipped.

None of it is in the log or follows from it. If it is lost, an item may be rated once too often.
"""

from psycopg.rows import tuple_row

from verdict_ledger.adapters.postgres.first_read import table_name
from verdict_ledger.adapters.postgres.log import Log
from verdict_ledger.domain.sharing import Hold


class Offers:
    """Raters are named by their handles' keys. Until `writable` is set, a change does nothing."""

    def __init__(self, log: Log) -> None:
        self.writable = False
        self._exists = log.exists
        self._cursor = log.connection.cursor(row_factory=tuple_row)
        self._table = table_name(log.schema, "offers")

    def may_write(self) -> bool:
        """False for a role that lacks the rights, and in a read-only transaction or a replica."""
        if not self._exists:
            return False
        [(allowed,)] = self._cursor.execute(
            "SELECT current_setting('transaction_read_only') = 'off' "
            "AND bool_and(has_table_privilege(%s, privilege)) "
            "FROM unnest(ARRAY['INSERT', 'UPDATE', 'DELETE']) privilege",
            [self._table],
        )
        return bool(allowed)

    def holds(self, now: str) -> list[Hold]:
        if not self._exists:
            return []
        query = f"SELECT rater, stream, held_until FROM {self._table} WHERE held_until > %s"
        return [Hold(*row) for row in self._cursor.execute(query, [now])]

    def skipped(self, rater: str) -> list[str]:
        """The streams that a rater has skipped, earliest skip first."""
        if not self._exists:
            return []
        query = (
            f"SELECT stream FROM {self._table} WHERE rater = %s AND skipped > 0 ORDER BY skipped"
        )
        return [stream for (stream,) in self._cursor.execute(query, [rater])]

    def hold(self, hold: Hold) -> None:
        self._change(
            f"INSERT INTO {self._table} (rater, stream, held_until) VALUES (%s, %s, %s) "
            "ON CONFLICT (rater, stream) DO UPDATE SET held_until = excluded.held_until",
            *hold,
        )

    def release(self, rater: str, prefix: str) -> None:
        """End a rater's holds on the streams under a prefix, expired or not. Skips stay."""
        their_holds = "WHERE rater = %s AND starts_with(stream, %s) AND held_until IS NOT NULL"
        self._change(
            f"WITH ended AS (DELETE FROM {self._table} {their_holds} AND skipped IS NULL) "
            f"UPDATE {self._table} SET held_until = NULL {their_holds} AND skipped IS NOT NULL",
            *(rater, prefix) * 2,
        )

    def skip(self, rater: str, stream: str) -> None:
        """Record a skip and end the hold. Skips are numbered, as two may share a clock time."""
        self._change(
            f"INSERT INTO {self._table} (rater, stream, skipped) "
            f"SELECT %s, %s, coalesce(max(skipped), 0) + 1 FROM {self._table} WHERE rater = %s "
            "ON CONFLICT (rater, stream) DO UPDATE SET skipped = excluded.skipped, held_until = "
            "NULL",
            rater,
            stream,
            rater,
        )

    def forget(self, rater: str, stream: str) -> None:
        self._change(f"DELETE FROM {self._table} WHERE rater = %s AND stream = %s", rater, stream)

    def _change(self, statement: str, *values: object) -> None:
        if self.writable:
            self._cursor.execute(statement, values)
