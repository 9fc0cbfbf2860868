"""A row for each import, made from the events that it recorded.

An import is marked if its events carry an `import_id`. Earlier releases recorded none, so their
imports are inferred from runs of consecutive events.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.imports.events import ImportWithdrawn
from verdict_ledger.domain.imports.sources import Imported, file_in, is_unbroken
from verdict_ledger.domain.imports.withdrawing import RATINGS
from verdict_ledger.domain.items.state import Revision
from verdict_ledger.domain.record import Record
from verdict_ledger.projections.engine.packing import pack_names, unpack_names
from verdict_ledger.projections.engine.projection import InOrder, Notes
from verdict_ledger.projections.engine.store import Store, Table


class ImportRow(NamedTuple):
    # Its `import_id` or, if its events carry none, its first position.
    key: str
    marked: bool
    by: str
    recorded_at: str
    first: int
    last: int = 0
    files: str = ""
    rubrics: str = ""
    # The items that it added or revised.
    items: int = 0
    ratings: int = 0
    # If it is not marked: where and when its unbroken run of imported events ends, so far.
    run_end: int | None = None
    run_ended_at: str | None = None


IMPORTS = Table("imports", ImportRow, reread=True)


@dataclass(slots=True)
class _ImportPart:
    """Some events of one import."""

    by: str
    recorded_at: str
    first: int
    last: int = 0
    files: dict[str, None] = field(default_factory=dict)
    rubrics: dict[str, None] = field(default_factory=dict)
    items: int = 0
    ratings: int = 0

    def added_to(self, row: ImportRow | None, import_id: int | None) -> ImportRow:
        key, marked = str(import_id or self.first), bool(import_id)
        row = row or ImportRow(key, marked, self.by, self.recorded_at, self.first)
        return row._replace(
            last=self.last,
            files=pack_names(dict.fromkeys([*unpack_names(row.files), *self.files])),
            rubrics=pack_names(dict.fromkeys([*unpack_names(row.rubrics), *self.rubrics])),
            items=row.items + self.items,
            ratings=row.ratings + self.ratings,
        )


@dataclass(slots=True)
class _UnmarkedRun:
    """Consecutive imported events of one transaction that carry no `import_id`, by file."""

    by: str
    recorded_at: str
    first: int
    last: int
    parts: dict[str, _ImportPart] = field(default_factory=dict)


class _ImportNotes(Notes):
    def __init__(self) -> None:
        self.marked: dict[int, _ImportPart] = {}
        self.runs: list[_UnmarkedRun] = []
        # The last position that is known to belong to a marked import.
        self._last_marked = -1
        # The last marked import, and how the origins of its current file's rows begin. Most events
        # come from the same file as the one before, so this saves parsing each origin.
        self._origin_prefix: tuple[int, str] = 0, ""

    def see(self, record: Record[Any], revision: Revision | None, governance: Governance) -> None:
        if record.channel != "import" or record.carried_from:
            return
        position, origin = record.position, record.origin
        if record.import_id or (not origin and position == self._last_marked + 1):
            self._last_marked = position
            if not (origin and record.import_id):
                return
            part = self.marked.get(record.import_id)
            if part is None:
                part = _ImportPart(record.by, record.recorded_at, position)
                self.marked[record.import_id] = part
            if record.import_id != self._origin_prefix[0] or not origin.startswith(
                self._origin_prefix[1]
            ):
                part.files[file := file_in(origin)] = None
                self._origin_prefix = record.import_id, f"{file}, row "
        else:
            run = self._run_of(record)
            if not origin:
                return
            part = run.parts.get(file := file_in(origin))
            if part is None:
                part = run.parts[file] = _ImportPart(record.by, record.recorded_at, position)
                part.files[file] = None
        part.last = position
        if revision:
            part.rubrics[revision.scorer.rubric.name] = None
            part.items += revision.began == position
            part.ratings += type(record.event) in RATINGS

    def _run_of(self, record: Record[Any]) -> _UnmarkedRun:
        here = record.by, record.recorded_at, record.position - 1
        if not self.runs or here != ((run := self.runs[-1]).by, run.recorded_at, run.last):
            self.runs.append(
                _UnmarkedRun(record.by, record.recorded_at, record.position, record.position)
            )
        self.runs[-1].last = record.position
        return self.runs[-1]


class Imports(InOrder):
    """Keeps the table of imports. Unmarked events are grouped by file, author and unbroken run."""

    tables = (IMPORTS,)
    notes = _ImportNotes

    def __init__(self, store: Store, governance: Governance) -> None:
        super().__init__(store, governance)
        self._waiting: list[_ImportNotes] = []

    def take(self, notes: _ImportNotes) -> None:
        if notes.marked or notes.runs:
            self._waiting.append(notes)

    def flush(self) -> None:
        waiting, self._waiting = self._waiting, []
        rows = self.store.get(IMPORTS, {str(key) for seen in waiting for key in seen.marked})
        for seen in waiting:
            for import_id, part in seen.marked.items():
                rows[str(import_id)] = part.added_to(rows.get(str(import_id)), import_id)
        self.store.put(IMPORTS, rows.values())
        for run in (run for seen in waiting for run in seen.runs):
            self._add(run)

    def _add(self, run: _UnmarkedRun) -> None:
        by_file = {
            row.files: row
            for row in self.store.select(IMPORTS, {"run_end": run.first - 1, "by": run.by})
            if is_unbroken(row.run_ended_at or "", run.recorded_at)
        }
        for file, part in run.parts.items():
            by_file[file] = part.added_to(by_file.get(file), None)
        rows = (
            row._replace(run_end=run.last, run_ended_at=run.recorded_at) for row in by_file.values()
        )
        self.store.put(IMPORTS, list(rows))


@dataclass(frozen=True, slots=True)
class ListedImport:
    """One import. Imports are numbered from 1, in the order in which they began.

    `items` counts the items that it added or revised, and `ratings` the ratings that it recorded.
    `position` is that of its first event. If it was withdrawn, `withdrawn_by` and `reason` say by
    whom and why.
    """

    number: int
    files: list[str]
    by: str
    recorded_at: datetime
    items: int
    ratings: int
    withdrawn: bool
    rubrics: list[str]
    position: int
    withdrawn_by: str | None = None
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class ImportList:
    """Every import that recorded anything, oldest first."""

    imports: list[ListedImport]


def read_imports(
    store: Store, withdrawals: Iterable[Record[ImportWithdrawn]]
) -> list[tuple[Imported, ListedImport]]:
    """Every import, oldest first, both in the form that rules take and as it is listed."""
    withdrawn = {record.event.number: record for record in withdrawals}
    found = []
    for number, row in enumerate(store.select(IMPORTS, {}, ("first",)), 1):
        files, withdrawal = unpack_names(row.files), withdrawn.get(number)
        import_id = int(row.key) if row.marked else None
        listed = ListedImport(
            number=number,
            files=files,
            by=row.by,
            recorded_at=datetime.fromisoformat(row.recorded_at),
            items=row.items,
            ratings=row.ratings,
            withdrawn=withdrawal is not None,
            rubrics=unpack_names(row.rubrics),
            position=row.first,
            withdrawn_by=withdrawal.by if withdrawal else None,
            reason=withdrawal.event.reason if withdrawal else None,
        )
        found.append(
            (
                Imported(number, files, row.by, row.first, row.last, import_id, bool(withdrawal)),
                listed,
            )
        )
    return found
