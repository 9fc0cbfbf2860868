"""Gathering a table's commands on disk, with the notes that need the whole table."""

import re
from collections.abc import Iterator

from verdict_ledger.adapters.files.ordering import join_partial_ratings, order_for, ready_to_record
from verdict_ledger.adapters.files.reading import Context
from verdict_ledger.adapters.files.scratch.spool import Spool
from verdict_ledger.adapters.files.tables.grid import Grid
from verdict_ledger.adapters.files.tables.header import Header
from verdict_ledger.adapters.files.tables.overwrites import Overwrites
from verdict_ledger.domain.items.commands import Command, Rate
from verdict_ledger.domain.text import counted

_WHOLE_FLOAT = re.compile(r"(.*/)?\d+\.0")


class TableCommands:
    def __init__(self, context: Context, header: Header) -> None:
        self.spool, self._header = Spool(context.scratch), header
        self._in_order = context.options.in_order
        self._overwrites = Overwrites()
        self._first_id: str | None = None
        self._ids_end_in_point_zero, self._dated, self._exported = True, False, False
        self._undated = 0

    def add(self, command: Command, position: str) -> None:
        """`position` is the row's `ledger_position` cell, which only an export has."""
        self._first_id = self._first_id or command.item
        self._ids_end_in_point_zero = self._ids_end_in_point_zero and bool(
            _WHOLE_FLOAT.fullmatch(command.item)
        )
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
        self.spool.revise(self._ready_to_record)
        notes = []
        if self._first_id and self._ids_end_in_point_zero:
            notes.append(
                f"Ids are kept as typed, so {self._first_id} is not {self._first_id[:-2]}."
            )
        if self._exported:
            return notes
        if self._undated and self._dated:
            notes.append(f"{counted(self._undated, 'rating')} with no time went before the rest.")
        return notes + self._overwrites.notes(grid, self._header)

    def _ready_to_record(self, items: list[list[Command]]) -> Iterator[list[Command]]:
        for commands in items:
            if "dimension" in self._header.fields:
                self._undated -= _count_undated(commands)
                commands = join_partial_ratings(commands)
                self._undated += _count_undated(commands)
            self._overwrites.see(commands)
            yield ready_to_record(commands)


def _count_undated(commands: list[Command]) -> int:
    return sum(isinstance(command, Rate) and not command.occurred_at for command in commands)
