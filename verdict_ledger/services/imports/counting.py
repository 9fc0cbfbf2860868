"""What became of an import's commands and descriptions, entered in its report."""

from typing import Any

from verdict_ledger.adapters.files.reading import Problem
from verdict_ledger.core.unit_of_work import UnitOfWork
from verdict_ledger.domain.erasure.returning import description_without_erased
from verdict_ledger.domain.errors import LedgerError
from verdict_ledger.domain.items.commands import (
    Command,
    Find,
    Origin,
    RecordFactuality,
    RecordFailure,
    Submit,
    Tag,
)
from verdict_ledger.domain.items.results import CommandResult
from verdict_ledger.domain.record import Event, Record
from verdict_ledger.domain.remedies import Job, remedy
from verdict_ledger.domain.research.catalogue import CATALOGUE_STREAM, Describe
from verdict_ledger.services.imports.rehearsal import Refusals
from verdict_ledger.services.imports.report import Counts, ImportReport


def describe(work: UnitOfWork, descriptions: list[Describe], report: ImportReport) -> None:
    by_stream: dict[str, list[Record[Any]]] = {
        description.stream: [] for description in descriptions
    }
    for record in work.view.log.streams(by_stream):
        by_stream[record.originator_id].append(record)
    for description in descriptions:
        earlier = by_stream[description.stream]
        event: Event = description.event
        if all(event != record.event for record in earlier):
            event = description_without_erased(event, earlier)
        if event != description.event:
            _note_erased(description.origin, report)
        if new := all(event != record.event for record in earlier):
            earlier.append(work.append(description.stream, event, description.origin))
        if description.stream == CATALOGUE_STREAM:
            report.catalogues.recorded += new
            report.catalogues.duplicates += not new
            if event != earlier[-1].event:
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


def note_refusals(refusals: Refusals, report: ImportReport) -> bool:
    before = len(report.problems)
    for command, message in refusals:
        if origin := command.origin:
            _counts_of(command, report).invalid += 1
            report.problems.append(Problem(origin.file, origin.place, None, message))
    return len(report.problems) > before


def _counts_of(command: Command, report: ImportReport) -> Counts:
    if isinstance(command, Tag):
        return report.tags
    return report.items if isinstance(command, Submit | Find) else report.ratings


_UNCOUNTED = RecordFactuality | RecordFailure | Tag | Find


def count_outcomes(
    commands: list[Command], outcomes: list[CommandResult | LedgerError], report: ImportReport
) -> None:
    for command, outcome in zip(commands, outcomes, strict=True):
        if isinstance(outcome, CommandResult) and outcome.ignored_text and command.origin:
            _note_erased(command.origin, report)
        if isinstance(outcome, CommandResult) and not isinstance(command, _UNCOUNTED):
            counts = _counts_of(command, report)
            counts.recorded += outcome.recorded
            counts.duplicates += not outcome.recorded
            report.revised += outcome.began_revision
            if outcome.began_revision:
                report.revised_items.append(command.item)
            report.superseded += outcome.superseded
            report.backdated += outcome.backdated
            report.items.recorded += outcome.created_item and counts is report.ratings
