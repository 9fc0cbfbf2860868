"""Where projections keep their rows, and what a query may ask of them."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any, Generic, Protocol, TypeVar

PAGE = 5_000

Row = TypeVar("Row", bound=tuple[Any, ...])


@dataclass(frozen=True)
class Table(Generic[Row]):
    """Rows are named tuples of str, int and bool. The first field, `key`, is unique."""

    name: str
    row: type[Row]
    # Each index covers only the rows in which its first column is not null. An entry holds
    # about 2,700 bytes at most, so no column whose length has no limit may be in one.
    indexes: tuple[tuple[str, ...], ...] = ()
    # Whether the fold reads rows back. `verify` keeps only a digest of those that it does not.
    reread: bool = False
    # Whether each row is a spell of time: it is made at its `position`, and changes only when it
    # gets its `closed_at`. A view of the past can then be read from today's rows.
    spells: bool = False
    # The columns that hold anything that can be erased. The server keeps no samples of them.
    erasable: tuple[str, ...] = ()

    @property
    def columns(self) -> dict[str, Any]:
        return self.row.__annotations__


@dataclass(frozen=True)
class AnyOf:
    values: Collection[str | int]


@dataclass(frozen=True)
class Above:
    value: str | int


@dataclass(frozen=True)
class Below:
    value: int


@dataclass(frozen=True)
class Containing:
    """A condition: a text column contains all of these texts or, if `wanted` is false, none.

    A tuple counts as contained if any one of its texts is.
    """

    texts: Collection[str | tuple[str, ...]]
    wanted: bool = True

    @cached_property
    def groups(self) -> list[tuple[str, ...]]:
        return [(text,) if isinstance(text, str) else text for text in self.texts]


@dataclass(frozen=True)
class Piece:
    """One comma-separated piece of a text column, counted from 0."""

    column: str
    index: int


class Joined(str):
    """A text column to tally. The store may join the values of a group with commas, as one value.

    That is much quicker to fetch than a group for each row, where no two rows have the same value.
    """


# Conditions by column. A plain value means equality, and None means no condition.
Where = Mapping[str, str | int | AnyOf | Above | Below | Containing | None]


class Store(Protocol):
    # Whether a page of rows costs less than all of them.
    indexed: bool

    def put(self, table: Table[Row], rows: Collection[Row]) -> None: ...

    def remove(self, table: Table[Any], keys: Collection[str]) -> None: ...

    def get(self, table: Table[Row], keys: Collection[str]) -> dict[str, Row]: ...

    def select(
        self,
        table: Table[Row],
        where: Where,
        order: Sequence[str] = ("key",),
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Row]: ...

    def tally(
        self, table: Table[Any], columns: Sequence[str | Piece], where: Where
    ) -> Mapping[tuple[Any, ...], int]:
        """How many rows have each combination of values."""


def pages(store: Store, table: Table[Row], where: Where) -> Iterator[list[Row]]:
    """All the matching rows, in order of key."""
    size, after = PAGE if store.indexed else None, None
    while rows := store.select(table, {**where, "key": after}, limit=size):
        yield from (rows[start : start + PAGE] for start in range(0, len(rows), PAGE))
        after = Above(rows[-1][0])


class MemoryStore:
    indexed = False

    def __init__(self) -> None:
        self._tables: dict[str, dict[str, Any]] = {}

    def rows(self, table: Table[Row]) -> dict[str, Row]:
        return self._tables.setdefault(table.name, {})

    def put(self, table: Table[Row], rows: Collection[Row]) -> None:
        # A long fold gives plain tuples.
        self.rows(table).update((row[0], table.row(*row)) for row in rows)

    def remove(self, table: Table[Any], keys: Collection[str]) -> None:
        for key in keys:
            self.rows(table).pop(key, None)

    def get(self, table: Table[Row], keys: Collection[str]) -> dict[str, Row]:
        rows = self.rows(table)
        return {key: rows[key] for key in keys if key in rows}

    def select(
        self,
        table: Table[Row],
        where: Where,
        order: Sequence[str] = ("key",),
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Row]:
        return sorted(self._matching(table, where), key=attrgetter(*order))[offset:][:limit]

    def tally(
        self, table: Table[Any], columns: Sequence[str | Piece], where: Where
    ) -> Mapping[tuple[Any, ...], int]:
        readers = [_reader(column) for column in columns]
        return Counter(tuple(read(row) for read in readers) for row in self._matching(table, where))

    def _matching(self, table: Table[Row], where: Where) -> Iterable[Row]:
        conditions = [
            (name, AnyOf(set(wanted.values)) if isinstance(wanted, AnyOf) else wanted)
            for name, wanted in where.items()
            if wanted is not None
        ]
        return (
            row
            for row in self.rows(table).values()
            if all(_satisfies(getattr(row, name), wanted) for name, wanted in conditions)
        )


def _reader(column: str | Piece) -> Callable[[Any], Any]:
    if isinstance(column, str):
        return attrgetter(column)
    return lambda row: getattr(row, column.column).split(",")[column.index]


def _satisfies(value: Any, condition: object) -> bool:
    if isinstance(condition, AnyOf):
        return value in condition.values
    if isinstance(condition, Above):
        return value is not None and value > condition.value
    if isinstance(condition, Below):
        return value is not None and value < condition.value
    if isinstance(condition, Containing):
        contained = (any(text in value for text in group) for group in condition.groups)
        return value is not None and all(each == condition.wanted for each in contained)
    return bool(value == condition)
