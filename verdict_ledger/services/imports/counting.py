"""Counting the outcomes of an import's commands in its report."""

from collections import Counter
from typing import Any

from verdict_ledger.adapters.files.reading import Problem
from verdict_ledger.adapters.files.scratch.space import Scratch
from verdict_ledger.core.unit_of_work import UnitOfWork
from verdict_ledger.domain.erasure.returning import description_without_erased
from verdict_ledger.domain.errors import LedgerError
from verdict_ledger.domain.imports.repeats import Repeats
from verdict_ledger.domain.imports.searches import SEARCHES_STREAM
from verdict_ledger.domain.items.commands import (
    Command,
    Find,
    Origin,
    Rate,
    RecordFactuality,
    RecordFailure,
    Submit,
    Tag,
)
from verdict_ledger.domain.items.results import CommandResult
from verdict_ledger.domain.items.retractions import is_retracted
from verdict_ledger.domain.items.revisions import is_earlier_text
from verdict_ledger.domain.items.state import Item, stream_of
from verdict_ledger.domain.items.withdrawn_texts import rated_withdrawn_text
from verdict_ledger.domain.record import Event, Record
from verdict_ledger.domain.remedies import Job, remedy
from verdict_ledger.domain.research.catalogue import CATALOGUE_STREAM, Describe
from verdict_ledger.domain.text import counted
from verdict_ledger.services.imports.rehearsal import Refusals
from verdict_ledger.services.imports.report import Counts, ImportReport
from verdict_ledger.services.imports.searches import SearchCounts
from verdict_ledger.services.imports.tag_notes import TagNotes


class OutcomeCounter:
    """Adds each batch's outcomes to the report, and at the end the notes that need them all."""

    def __init__(self, report: ImportReport, scratch: Scratch) -> None:
        self._report = report
        self.searches = SearchCounts(report)
        self.repeats = Repeats()
        self._tag_notes = TagNotes(scratch)
        # By stream, the id of each item for which the files give an earlier revision's text.
        self._older_text: dict[str, str] = {}
        # By file: the items whose ratings were left out, since their text was withdrawn.
        self._withdrawn_text: dict[str, dict[str, None]] = {}

    def add(
        self, work: UnitOfWork, chunk: list[Command], outcomes: list[CommandResult | LedgerError]
    ) -> None:
        """Count one batch. Call this inside its transaction, while the fold still has its items."""
        report, items = self._report, work.fold.items
        report.quotations = dict(work.checked + Counter(report.quotations))
        for command, outcome in zip(chunk, outcomes, strict=True):
            if not isinstance(outcome, CommandResult):
                continue
            item = items.get(stream_of(command.rubric, command.item))
            if outcome.ignored_text and command.origin:
                _note_erased(command.origin, report)
            if item and work.import_id and not outcome.recorded:
                self.repeats.see(item, command, work.import_id)
            if type(command) is Rate:
                self._count(report.ratings, command, outcome)
                if item and command.origin and not outcome.recorded:
                    self._note_withdrawn_or_retracted(command, item, command.origin.file)
                if item and item.revisions:
                    self._tag_notes.see_rating(command, item)
                if item and command.note and not (outcome.recorded or item.erased):
                    report.unrecorded_notes += not item.records_by(_note_of)[command.note]
            elif type(command) is Submit:
                self._count(report.items, command, outcome)
                if item and (self._older_text or not outcome.recorded):
                    self._note_older_text(command, item)
            elif type(command) is Tag:
                if item and item.revisions:
                    self._tag_notes.see_tags(command, item)
                    report.tags.recorded += outcome.tags
                    report.tags.duplicates += len(command.tags) - outcome.tags
                    report.items.recorded += outcome.created_item
            elif type(command) is Find:
                assert item is not None
                self.searches.see(command, outcome, item)
            elif not isinstance(command, RecordFactuality | RecordFailure):
                self._count(report.ratings, command, outcome)

    def _count(self, counts: Counts, command: Command, outcome: CommandResult) -> None:
        report = self._report
        counts.recorded += outcome.recorded
        counts.duplicates += not outcome.recorded
        if outcome.began_revision:
            report.revised += 1
            report.revised_items.append(command.item)
        if outcome.superseded:
            report.superseded += 1
            report.backdated += outcome.backdated
        report.items.recorded += outcome.created_item and counts is report.ratings

    def _note_withdrawn_or_retracted(self, command: Rate, item: Item, file: str) -> None:
        if rated_withdrawn_text(item, command):
            self._withdrawn_text.setdefault(file, {})[item.id] = None
        else:
            self._report.retracted += is_retracted(item, command.rater)

    def _note_older_text(self, command: Submit, item: Item) -> None:
        """Only the last text that the import gives an item decides whether the file is old."""
        if is_earlier_text(item, command.content):
            self._older_text[item.stream] = command.item
        else:
            self._older_text.pop(item.stream, None)

    def finish(self) -> None:
        report = self._report
        self._tag_notes.add_to(report.files)
        self.searches.finish()
        for file in report.files:
            if ids := self._withdrawn_text.get(file.file):
                file.notes.append(
                    f"Its ratings of {counted(len(ids), 'item')}, such as {next(iter(ids))}, were "
                    "on a text that has been withdrawn. They went with it, and count as duplicates."
                )
        report.older_text = list(self._older_text.values())
        report.revised_items = list(dict.fromkeys(report.revised_items))


def _note_of(record: Record[Any]) -> str | None:
    return getattr(record.event, "note", None)


def record_descriptions(
    work: UnitOfWork, descriptions: list[Describe], report: ImportReport
) -> None:
    """Append the new events that are about no item, such as a catalogue or a search's date."""
    by_stream: dict[str, list[Record[Any]]] = {
        description.stream: [] for description in descriptions
    }
    for record in work.view.log.streams(by_stream):
        by_stream[record.originator_id].append(record)
    withdrawals = work.view.withdrawals if descriptions else []
    withdrawn = {position for record in withdrawals for position in record.event.positions or ()}
    for description in descriptions:
        earlier = by_stream[description.stream]
        event: Event = description.event
        if all(event != record.event for record in earlier):
            event = description_without_erased(event, earlier)
        if event != description.event:
            _note_erased(description.origin, report)
        in_force = [record for record in earlier if record.position not in withdrawn]
        # The import brings a search's description only if it differs from the one in force.
        known_to_be_new = description.stream == SEARCHES_STREAM
        if new := known_to_be_new or all(event != record.event for record in in_force):
            earlier.append(work.append(description.stream, event, description.origin))
        if description.stream == CATALOGUE_STREAM:
            report.catalogues.recorded += new
            report.catalogues.duplicates += not new
            if not new and event != in_force[-1].event:
                file = next(f for f in report.files if f.file == description.origin.file)
                file.notes.append("It was imported before, and a later catalogue stays in force.")


def _note_erased(origin: Origin, report: ImportReport) -> None:
    report.ignored_text += 1
    notes = next(file for file in report.files if file.file == origin.file).notes
    note = "It has text for fields that were erased, and that text was ignored." + remedy(
        "Only ", Job("submit"), " gives such an item new text."
    )
    if note not in notes:
        notes.append(note)


def note_refusals(refusals: Refusals, report: ImportReport) -> None:
    counts: dict[type, Counts] = {Tag: report.tags, Submit: report.items, Find: report.items}
    for command, message in refusals:
        if origin := command.origin:
            counts.get(type(command), report.ratings).invalid += 1
            report.problems.append(Problem(origin.file, origin.place, None, message))
