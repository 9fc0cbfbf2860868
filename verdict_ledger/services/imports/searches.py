"""What an import says of each search: its description, and how many of its records were new."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from verdict_ledger.adapters.files.reading import Context, Reading
from verdict_ledger.core.session import Session
from verdict_ledger.domain.errors import bad_option
from verdict_ledger.domain.imports.searches import SEARCHES_STREAM, described, redescribed
from verdict_ledger.domain.items.commands import Find, Origin
from verdict_ledger.domain.items.events import ItemSubmitted
from verdict_ledger.domain.items.results import CommandResult
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.research.catalogue import Describe
from verdict_ledger.services.imports.report import ImportedFile, ImportReport


class SearchCounts:
    def __init__(self, report: ImportReport) -> None:
        self._report = report
        # Of two copies of a file, only the first can bring anything.
        self._files: dict[str, ImportedFile] = {}
        # For each search, how many of its records this import counted as duplicates.
        self._counted = Counter[str]()
        self._parts: set[str] = set()

    def add(self, file: ImportedFile, reading: Reading) -> None:
        self._files = dict.fromkeys(reading.searches, file) | self._files
        file.records, file.suspects = len(reading.paper_at), reading.suspects
        # A file that has grown holds several searches, and its report says so already.
        self._parts.update(reading.searches[1:])
        self._report.records += file.records

    def see(self, command: Find, outcome: CommandResult, item: Item) -> None:
        """Count one record. It is new if it gave the item its text, even if votes came first."""
        submitted = next(r for r in item.records if isinstance(r.event, ItemSubmitted))
        if outcome.position and submitted.position == outcome.position + 1:
            self._files[command.search].new_items += 1
            self._report.items.recorded += 1
        else:
            self._report.items.duplicates += 1
            self._counted[command.search] += outcome.recorded and not command.restates

    def finish(self) -> None:
        for file in self._report.files:
            file.duplicates = file.records - file.new_items
        for search in sorted((+self._counted).keys() - self._parts):
            if not (file := self._files[search]).new_items:
                file.notes.append(
                    "It holds only duplicates, yet is no copy of a file that came before. So it "
                    "counts as another search in the flow diagram."
                )


def describe_searches(
    session: Session,
    context: Context,
    files: list[tuple[ImportedFile, list[str]]],
    facts: dict[str, Any],
) -> Iterator[Describe]:
    """The commands that record each search's source, date and other `facts`.

    `files` has the report and the searches of each file of search results.
    """
    if not files:
        if facts:
            raise bad_option(
                next(iter(facts)), "is for a search's results, and no file is a search."
            )
        return
    rubric = context.screening_rubric()
    with session.reading() as now:
        descriptions = described(now.descriptions([SEARCHES_STREAM]), rubric)
    for file, searches in files:
        for event in redescribed(rubric, searches, facts, descriptions):
            descriptions[event.search] = event
            if event.search == searches[-1]:
                file.notes.append(f"The search: {event.in_words}.")
            yield Describe(SEARCHES_STREAM, event, Origin(file.file, "search"))
        # `removed` is a count for the whole import, so only the first file takes it.
        facts = facts | {"removed": 0} if "removed" in facts else facts
