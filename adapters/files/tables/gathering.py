"""A table's commands on their way to disk, and the notes that only all of them can give."""

import re
from collections.abc import Iterator

from verdict_ledger.adapters.files.ordering import join_partial_ratings, order_for, settled
from verdict_ledger.adapters.files.reading import Context
from verdict_ledger.adapters.files.scratch.spool import Spool
from verdict_ledger.adapters.files.tables.grid import Grid
from verdict_ledger.adapters.files.tables.header import Header
from verdict_ledger.adapters.files.tables.overwrites import Overwrites
from verdict_ledger.domain.items.commands import Command, Rate
from verdict_ledger.domain.text import counted

_WHOLE_FLOAT = re.compile(r"(.*/)?\d+\.0")


class Gathering:
    def __init__(self, context: Context, header: Header) -> None:
        self.spool, self._header = Spool(context.scratch), header
        self._in_order = context.options.in_order
        self._overwrites = Overwrites()
        self._first: str | None = None
        self._all_floats, self._dated, self._exported = True, False, False
        self._undated = 0

    def add(self, command: Command, position: str) -> None:
        """`position` is the cell in which an export says where the ledger had this row."""
        self._first = self._first or command.item
        self._all_floats = self._all_floats and bool(_WHOLE_FLOAT.fullmatch(command.item))
        if command.occurred_at:
            self._dated = True
        elif type(command) is Rate:
            self._undated += 1
        if position and (position := position.strip()).isdecimal():
            self._exported = True
            self.spool.append(command, command.occurred_at, int(position[:18]))
        else:
            self.spool.append(command, command.occurred_at)

    def finish(self, grid: Grid) -> list[str]:
        """Put the commands in order, and return the notes."""
        by_rule = order_for(dated=self._dated, in_order=self._in_order)
        self.spool.order = ("position",) if self._exported else by_rule
        self.spool.revise(self._settled)
        notes = []
        if self._first and self._all_floats:
            notes.append(f"Ids are kept as typed, so {self._first} is not {self._first[:-2]}.")
        if self._exported:
            return notes
        if self._undated and self._dated:
            notes.append(f"{counted(self._undated, 'rating')} with no time went before the rest.")
        return notes + self._overwrites.notes(grid, self._header)

    def _settled(self, items: list[list[Command]]) -> Iterator[list[Command]]:
        for commands in items:
            if "dimension" in self._header.fields:
                self._undated -= _count_undated(commands)
                commands = join_partial_ratings(commands)
                self._undated += _count_undated(commands)
            self._overwrites.see(commands)
            yield settled(commands)


def _count_undated(commands: list[Command]) -> int:
    return sum(isinstance(command, Rate) and not command.occurred_at for command in commands)
