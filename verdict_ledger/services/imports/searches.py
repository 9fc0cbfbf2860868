"""Which of each search's records were new items, and which duplicates."""

from verdict_ledger.domain.items.commands import Find
from verdict_ledger.domain.items.events import ItemSubmitted
from verdict_ledger.domain.items.papers import paper_of
from verdict_ledger.domain.items.results import CommandResult
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.remedies import Job, remedy
from verdict_ledger.domain.text import counted
from verdict_ledger.services.imports.report import ImportedFile, ImportReport


class SearchCounts:
    def __init__(self, report: ImportReport) -> None:
        self._report = report
        # Of two copies of a file, only the first can bring anything.
        self._files: dict[str, ImportedFile] = {}
        self._counted: set[str] = set()
        # By search: the items that have no abstract, though a duplicate does.
        self._fuller: dict[str, dict[str, None]] = {}

    def add(self, file: ImportedFile, searches: list[str], records: int) -> None:
        self._files = dict.fromkeys(searches, file) | self._files
        file.records = records
        self._report.records += records

    def see(self, command: Find, outcome: CommandResult, item: Item) -> None:
        """A record is new if it gave the item its text, even where votes came before it."""
        submitted = next(r for r in item.records if isinstance(r.event, ItemSubmitted))
        if outcome.position and submitted.position == outcome.position + 1:
            self._files[command.search].new_items += 1
            self._report.items.recorded += 1
            return
        self._report.items.duplicates += 1
        if outcome.recorded:
            self._counted.add(command.search)
        held, offered = paper_of(item.latest.content), paper_of(command.content)
        fuller = held and offered and offered.abstract and not held.abstract
        # An abstract that was erased is not one to put back.
        if outcome.recorded and fuller and item.latest.content and item.latest.content.legible:
            self._fuller.setdefault(command.search, {})[item.id] = None

    def finish(self) -> None:
        for file in self._report.files:
            file.duplicates = file.records - file.new_items
        for search in self._counted:
            if not (file := self._files[search]).new_items:
                file.notes.append(
                    "It holds only duplicates, yet is no copy of a file that came before. So it "
                    "counts as another search in the flow diagram."
                )
        for search, ids in self._fuller.items():
            self._files[search].notes.append(
                f"It has an abstract for {counted(len(ids), 'item')} that came without one, such "
                f"as {next(iter(ids))}. A duplicate changes no text."
                + remedy("Add one with ", Job("submit"), ".")
            )
