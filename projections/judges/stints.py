"""Stints: unbroken runs of a judge's ratings by one version.

They show which version the judge is on once its latest ratings have been withdrawn.
"""

from bisect import bisect
from functools import cached_property
from typing import NamedTuple

from verdict_ledger.domain.judges.events import Version
from verdict_ledger.projections.engine.store import Store, Table


class StintRow(NamedTuple):
    key: str
    # The key of the judge's row.
    judge: str
    start: int
    # How many of its ratings have not been withdrawn.
    ratings: int
    version: str


STINTS = Table("stints", StintRow, reread=True)


class Stints:
    """One judge's stints. Only the last is loaded, unless a withdrawal or a new rule needs all."""

    def __init__(self, store: Store, judge: str, last_start: int | None) -> None:
        self._store, self._judge = store, judge
        self._rows: dict[int, StintRow] = {}
        self._changed: set[int] = set()
        self.last_start = last_start
        if last_start:
            [self._rows[last_start]] = store.get(STINTS, [f"{last_start}"]).values()

    @cached_property
    def _starts(self) -> list[int]:
        stored = self._store.select(STINTS, {"judge": self._judge})
        self._rows |= {row.start: row for row in stored if row.start not in self._rows}
        return sorted(self._rows)

    def add(self, version: Version | None, position: int) -> None:
        """Count a rating. Its version is None if it is that of the rating before."""
        last = self._rows.get(self.last_start or 0)
        packed = version.model_dump_json() if version else None
        if last and packed in (None, last.version):
            self._put(last._replace(ratings=last.ratings + 1))
        elif packed:
            self.last_start = position
            self._put(StintRow(f"{position}", self._judge, position, 1, packed))
            self.__dict__.pop("_starts", None)

    def withdraw(self, position: int) -> Version | None:
        """Discount a withdrawn rating, and return the version of the last one that still counts."""
        starts = self._starts
        row = self._rows[starts[bisect(starts, position) - 1]]
        self._put(row._replace(ratings=row.ratings - 1))
        left = (self._rows[start] for start in reversed(starts) if self._rows[start].ratings)
        return next((Version.model_validate_json(row.version) for row in left), None)

    def move_to(self, rule: str) -> None:
        """Put every stint under a new approval rule, which now decides its ratings."""
        for row in [self._rows[start] for start in self._starts]:
            version = Version.model_validate_json(row.version).model_copy(update={"rule": rule})
            self._put(row._replace(version=version.model_dump_json()))

    def save(self) -> None:
        self._store.put(STINTS, [self._rows[start] for start in self._changed])

    def _put(self, row: StintRow) -> None:
        self._rows[row.start] = row
        self._changed.add(row.start)
