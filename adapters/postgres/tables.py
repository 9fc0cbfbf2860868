"""Projection tables in PostgreSQL. Names come from the code, and values go in as parameters."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import Any, get_args

import orjson
from psycopg import Connection, sql
from psycopg.rows import tuple_row

from verdict_ledger.adapters.postgres.structure import TEXT, shape_of
from verdict_ledger.projections.engine.store import (
    Above,
    AnyOf,
    Below,
    Containing,
    Joined,
    Piece,
    Row,
    Table,
    Where,
)

_TYPES = {str: "text", int: "bigint", bool: "boolean"}


class PostgresStore:
    indexed = True

    def __init__(self, connection: Connection[Any], schema: str) -> None:
        self.schema = schema
        self._cursor = connection.cursor(row_factory=tuple_row)

    def name(self, table: Table[Any]) -> str:
        return _quoted(self.schema, table.name)

    def create(self, table: Table[Any], *, indexed: bool = True) -> None:
        columns = ", ".join(f"{_quoted(name)} {kind}" for name, kind in _columns(table).items())
        # The monitors rewrite their rows at every catching up, which compressing would slow.
        storage = "WITH (toast_tuple_target = 8160)" if table.reread else ""
        self._cursor.execute(
            f"CREATE TABLE {self.name(table)} ({columns}, PRIMARY KEY (key)) {storage}"
        )
        for column in table.erasable:
            self._cursor.execute(
                f"ALTER TABLE {self.name(table)} ALTER {_quoted(column)} SET STATISTICS 0"
            )
        for index in table.indexes if indexed else ():
            self._cursor.execute(
                f"CREATE INDEX ON {self.name(table)} ({_list(index)}) "
                f"WHERE {_quoted(index[0])} IS NOT NULL"
            )

    def is_sound(self, table: Table[Any]) -> bool:
        """Whether the table is there, with its columns, its key and at least its indexes."""
        shape = shape_of(self._cursor.connection, self.schema, table.name)
        return (
            shape is not None
            and shape.plain
            and list(shape.columns.items()) == list(_columns(table).items())
            and shape.constraints == ["PRIMARY KEY (key)"]
            and shape.indexes > len(table.indexes)
        )

    def drop(self, table: Table[Any]) -> None:
        self._cursor.execute(f"DROP TABLE IF EXISTS {self.name(table)}")

    def put(self, table: Table[Row], rows: Collection[Row]) -> None:
        if rows:
            # On a cursor of its own. In a pipeline its reply comes later, and a read on the same
            # cursor could take that reply for its own.
            self._cursor.connection.execute(upsert(self.schema, table), [document_of(rows)])

    def remove(self, table: Table[Any], keys: Collection[str]) -> None:
        given_keys = "ARRAY(SELECT jsonb_array_elements_text(%s::jsonb))"
        self._cursor.connection.execute(
            f"DELETE FROM {self.name(table)} WHERE key = ANY({given_keys})",
            [orjson.dumps(list(keys)).decode()],
        )

    def get(self, table: Table[Row], keys: Collection[str]) -> dict[str, Row]:
        return {row[0]: row for row in self.select(table, {"key": AnyOf(keys)})} if keys else {}

    def select(
        self,
        table: Table[Row],
        where: Where,
        order: Sequence[str] = ("key",),
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Row]:
        condition, values = _condition(where)
        self._cursor.execute(
            f"SELECT {_list(table.columns)} FROM {self.name(table)} WHERE {condition} "
            f"ORDER BY {_list(order)} LIMIT %s OFFSET %s",
            [*values, limit, offset],
        )
        return [table.row(*row) for row in self._cursor.fetchall()]

    def tally(
        self, table: Table[Any], columns: Sequence[str | Piece], where: Where
    ) -> Mapping[tuple[Any, ...], int]:
        condition, values = _condition(where)
        groups = ", ".join(_tallied(column) for column in columns if not isinstance(column, Joined))
        self._cursor.execute(
            f"SELECT {', '.join(map(_tallied, columns))}, count(*) FROM {self.name(table)} "
            f"WHERE {condition} GROUP BY {groups}",
            values,
        )
        return {row[:-1]: row[-1] for row in self._cursor.fetchall()}

    def take_from(self, other: "PostgresStore", table: Table[Any]) -> int:
        """Make a table equal to the `other` store's, and return how many rows differed.

        Unlike swapping the tables, this keeps grants and lets readers finish on the old rows.
        """
        mine, theirs = self.name(table), other.name(table)
        self._cursor.execute(
            f"DELETE FROM {mine} mine WHERE NOT EXISTS (SELECT FROM {theirs} WHERE key = mine.key)"
        )
        deleted = self._cursor.rowcount
        self._cursor.execute(
            f"INSERT INTO {mine} SELECT theirs.* FROM {theirs} theirs "
            f"LEFT JOIN {mine} mine USING (key) WHERE ROW(mine.*) IS DISTINCT FROM ROW(theirs.*) "
            f"{_on_conflict(table)}"
        )
        return deleted + self._cursor.rowcount


class TemporaryStore(PostgresStore):
    """Tables that only this connection sees, for a rebuild to fill."""

    def __init__(self, connection: Connection[Any]) -> None:
        super().__init__(connection, "pg_temp")
        # A mark at the hash of each key that was stored. Most keys come once, and a key with no
        # mark has no old row to remove. Two keys that share a mark cost only a needless look.
        self._marks = bytearray(2**22)

    def put(self, table: Table[Row], rows: Collection[Row]) -> None:
        """Write by COPY, which costs the server a third as much as an upsert.

        COPY cannot replace a row or join a pipeline, so only a rebuild uses it.
        """
        if rows:
            marks, keys = self._marks, []
            for row in rows:
                if marks[at := hash((table.name, row[0])) % len(marks)]:
                    keys.append(row[0])
                marks[at] = 1
            self.remove(table, keys)
            with self._cursor.copy(f"COPY {self.name(table)} FROM STDIN (FORMAT BINARY)") as copy:
                copy.set_types(list(_types(table).values()))
                for row in rows:
                    copy.write_row(row)


def _types(table: Table[Any]) -> dict[str, str]:
    return {name: _TYPES[(get_args(kind) or [kind])[0]] for name, kind in table.columns.items()}


def _columns(table: Table[Any]) -> dict[str, str]:
    # Byte order, so that rows sort as they do in Python on every server.
    return {name: TEXT if kind == "text" else kind for name, kind in _types(table).items()}


@cache
def _quoted(*name: str) -> str:
    return sql.Identifier(*name).as_string()


def _list(columns: Collection[str]) -> str:
    return ", ".join(map(_quoted, columns))


def _tallied(column: str | Piece) -> str:
    if isinstance(column, Piece):
        return f"split_part({_quoted(column.column)}, ',', {column.index + 1:d})"
    return f"string_agg({_quoted(column)}, ',')" if isinstance(column, Joined) else _quoted(column)


def _on_conflict(table: Table[Any]) -> str:
    changes = ", ".join(f"{c} = excluded.{c}" for c in map(_quoted, list(table.columns)[1:]))
    return f"ON CONFLICT (key) DO UPDATE SET {changes}"


def document_of(rows: Collection[Any]) -> str:
    """One JSON document carries all the rows, so any number of them takes one statement."""
    return orjson.dumps(list(map(tuple, rows))).decode()


@cache
def upsert(schema: str, table: Table[Any], condition: str = "true") -> str:
    """The SQL that inserts or replaces rows. Its one parameter is the `document_of` the rows."""
    values = ", ".join(f"(r ->> {i})::{kind}" for i, kind in enumerate(_types(table).values()))
    return (
        f"INSERT INTO {_quoted(schema, table.name)} ({_list(table.columns)}) SELECT {values} "
        f"FROM jsonb_array_elements(%s::jsonb) r WHERE {condition} {_on_conflict(table)}"
    )


def _condition(where: Where) -> tuple[str, list[object]]:
    parts = ["true"]
    values: list[object] = []
    for name, wanted in where.items():
        column = _quoted(name)
        if isinstance(wanted, AnyOf):
            parts.append(f"{column} = ANY(%s)")
            values.append(list(wanted.values))
        elif isinstance(wanted, Above | Below):
            parts.append(f"{column} {'>' if isinstance(wanted, Above) else '<'} %s")
            values.append(wanted.value)
        elif isinstance(wanted, Containing):
            for group in wanted.groups:
                contains_any = " OR ".join([f"strpos({column}, %s) > 0"] * len(group))
                parts.append(f"{'' if wanted.wanted else 'NOT '}({contains_any})")
                values += group
        elif wanted is not None:
            parts.append(f"{column} = %s")
            values.append(wanted)
    return " AND ".join(parts), values
