"""Warning of undated rows that replace one another.

Often they are different items, and the id needs a second column to tell them apart.
"""

import re
from collections import defaultdict
from collections.abc import Hashable

from verdict_ledger.adapters.files.ordering import may_repeat
from verdict_ledger.adapters.files.tables.grid import Grid
from verdict_ledger.adapters.files.tables.header import Header
from verdict_ledger.domain.errors import quoted
from verdict_ledger.domain.items.commands import Command, Rate
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.domain.text import counted, listed

_DATED = re.compile(r"(timestamp|date|time|_at)$", re.I)
_SHOWN, _COMPARED = 5, 1_000


class Overwrites:
    def __init__(self) -> None:
        # The first sets of rows that give one rater's scores for one item, each with that item.
        self.clashes: list[tuple[list[int], str]] = []
        self.count = self.sets = 0

    def see(self, commands: list[Command]) -> None:
        """Look at one item's commands. A repeat with another run, prompt or text is deliberate."""
        if not may_repeat(commands):
            return
        groups: dict[Hashable, list[Rate]] = defaultdict(list)
        for command in commands:
            if isinstance(command, Rate) and not command.occurred_at:
                revision = command.revision
                text = repr(revision.substance) if isinstance(revision, Content) else None
                groups[command.rater, command.run, command.prompt_id, text].append(command)
        for group in groups.values():
            scored, before = set[str](), self.count
            for rating in group:
                self.count += not scored.isdisjoint(rating.scores)
                scored.update(rating.scores)
            if self.count > before:
                rows = sorted({int(each.origin.place) for each in group if each.origin})
                self.clashes.append((rows, group[0].item))
                self.sets += 1
        if len(self.clashes) > 2 * _COMPARED:
            self.clashes = sorted(self.clashes)[:_COMPARED]

    def notes(self, grid: Grid, header: Header) -> list[str]:
        if not self.clashes:
            return []
        self.clashes.sort()
        shown = [f"{_rows(rows)} ({quoted(item)})" for rows, item in self.clashes[:_SHOWN]]
        more = max(self.sets - _SHOWN, 0)
        note = (
            f"A rater scores an item again with no time, in {counted(self.count, 'rating')}, and "
            f"the last counts: {'; '.join(shown)}{f'; and {more:,} more such sets' * bool(more)}."
        )
        differing, enough = self._distinguishing_columns(grid, header)
        if differing:
            note += f" Those rows differ in {listed([header.cells[at] for at in differing[:10]])}."
        if dated := [name for at in differing if _DATED.search(name := header.cells[at])]:
            when = Option("columns", f"rated_at={dated[0]}")
            note += remedy("If the latest should count, give ", when, ".")
        elif enough and "item" in header.fields:
            parts = sorted({*(header.id_parts or [header.fields["item"]]), *enough})
            joined = Option("columns", "item=" + "+".join(header.cells[at] for at in parts))
            note += remedy(
                "If they are different items, give ",
                joined,
                ", in a new ledger if these ids are already recorded.",
            )
        return [note]

    def _distinguishing_columns(self, grid: Grid, header: Header) -> tuple[list[int], list[int]]:
        """The unused columns in which such rows differ, and a few that tell all of them apart."""
        sets = [rows[:_COMPARED] for rows, _ in self.clashes[:_COMPARED]]
        wanted, width = {number for rows in sets for number in rows}, len(header.cells)
        cells = {n: [*map(str.strip, row), *[""] * width] for n, row in grid.rows() if n in wanted}
        used = {at for field, at in header.fields.items() if field != "model"}
        used.update(header.dimensions.values(), *(side.values() for side in header.wide.values()))

        def clashes_left(columns: list[int]) -> int:
            return sum(
                len(rows) - len({(*(cells[n][at] for at in columns),) for n in rows})
                for rows in sets
            )

        spare = [at for at in range(width) if header.cells[at] and at not in used]
        differing = [at for at in spare if clashes_left([at]) < clashes_left([])]
        # A row number or a remark tells all rows apart, so columns with few values come first.
        values = {at: {row[at] for row in cells.values()} for at in differing}
        enough = sorted(
            (at for at in differing if "" not in values[at]), key=lambda at: len(values[at])
        )[:10]
        if clashes_left(enough):
            return differing, []
        for at in enough[::-1]:
            if not clashes_left(fewer := [other for other in enough if other != at]):
                enough = fewer
        return differing, enough


def _rows(rows: list[int]) -> str:
    more = len(rows[_SHOWN:])
    return f"row{'s' * (len(rows) > 1)} " + listed(
        [*map(str, rows[:_SHOWN]), *[f"{more:,} more"] * bool(more)]
    )
