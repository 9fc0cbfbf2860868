"""`Ledger`'s import: read every file, check every row, then record in chunks."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from os import PathLike

from verdict_ledger.adapters.files.formats import read_file
from verdict_ledger.adapters.files.ordering import by_item, merge_files
from verdict_ledger.adapters.files.reading import Context, DateOrder, Options, Problem, kind_of
from verdict_ledger.domain.catalogue import CATALOGUE_STREAM, Describe
from verdict_ledger.domain.commands import (
    Command,
    Rate,
    RecordFactuality,
    RecordLegacyVerdict,
    Submit,
)
from verdict_ledger.domain.errors import InvalidInput, LedgerError
from verdict_ledger.domain.record import Event
from verdict_ledger.domain.rubric import Kind
from verdict_ledger.domain.scoring import Scorer
from verdict_ledger.domain.text import check_text
from verdict_ledger.jobs.batch import Batch, Outcome
from verdict_ledger.jobs.bulk import fewer_collections
from verdict_ledger.jobs.import_report import ImportedFile, ImportRefused, ImportReport
from verdict_ledger.jobs.queries import check_choice
from verdict_ledger.jobs.session import Progress, Session
from verdict_ledger.projections.agreement import known_raters


class Importing(Session):
    @fewer_collections()
    def import_files(
        self,
        *paths: str | PathLike[str],
        format: str | None = None,
        rubric: str | None = None,
        rater: str | None = None,
        kind: str | None = None,
        columns: Mapping[str, str] | None = None,
        aliases: Mapping[str, str] | None = None,
        missing: Collection[str] = (),
        run: str | None = None,
        in_order: bool = False,
        skip_invalid: bool = False,
        dry_run: bool = False,
        encoding: str | None = None,
        separator: str | None = None,
        dates: DateOrder | None = None,
        batch_size: int = 2_000,
        progress: Progress | None = None,
    ) -> ImportReport:
        """Record what is new in each file. The options are those of `vledger import`.

        Raises `ImportRefused`, with nothing recorded, if any row of any file is invalid.
        """
        check_choice("dates", dates, DateOrder)
        if not all(isinstance(path, str | PathLike) for path in paths):
            raise InvalidInput("Give each path as its own argument, as in *paths.", "paths")
        if batch_size < 1:
            raise InvalidInput("batch_size must be 1 or more.", "batch_size")
        options = Options(
            format=format,
            rubric=rubric,
            rater=rater,
            kind=kind and kind_of(kind),
            columns=columns or {},
            aliases=aliases or {},
            missing=[missing] if isinstance(missing, str) else missing,
            run=run and check_text(run, "run"),
            in_order=in_order,
            encoding=encoding,
            separator=separator,
            dates=dates,
        )
        report = ImportReport(dry_run=dry_run)
        commands, descriptions, doubtful = self._read(paths, options, report)
        if dry_run or (doubtful and not skip_invalid):
            self._rehearse(commands, descriptions, report, batch_size)
        if report.problems and not skip_invalid:
            for counts in (report.ratings, report.items, report.catalogues):
                counts.recorded = 0
            raise ImportRefused(report)
        if not dry_run:
            self._record(commands, descriptions, report, batch_size, skip_invalid, progress)
        return report

    def _read(
        self, paths: Sequence[str | PathLike[str]], options: Options, report: ImportReport
    ) -> tuple[list[Command], list[Describe], bool]:
        """The commands and descriptions, and whether the ledger's state could refuse any."""

        @cache
        def versions(rubric: str) -> list[Scorer]:
            with self._reading() as now:
                return now.versions(rubric)

        @cache
        def raters(rubric: str) -> dict[str, Kind]:
            with self._reading() as now:
                return known_raters(now.store, rubric)

        context = Context(options, versions, raters)
        files: list[list[Command]] = []
        descriptions: list[Describe] = []
        for path in paths:
            name, reading = read_file(path, context)
            notes, context.notes = reading.notes + context.notes, []
            report.files.append(
                ImportedFile(reading.file, name, reading.blank, reading.ignored_columns, notes)
            )
            report.problems += reading.problems
            report.ratings.invalid += reading.invalid["ratings"]
            report.items.invalid += reading.invalid["items"]
            files.append(reading.commands)
            descriptions += reading.descriptions
        commands = merge_files(files, in_order=options.in_order)
        report.rubrics = sorted({command.rubric for command in commands})
        with self._reading() as now:
            suspensions = bool(now.governance.suspended)
        return commands, descriptions, suspensions or _could_be_refused(commands, context)

    def _rehearse(
        self, commands: list[Command], descriptions: list[Describe], report: ImportReport, size: int
    ) -> None:
        """Decide everything and write nothing. Only a dry run keeps the counts."""
        with self._rehearsing() as batch:
            if report.dry_run:
                _describe(batch, descriptions, report)
        for chunk in _whole_items(commands, size):
            with self._rehearsing() as batch:
                outcomes = batch.execute(chunk)
            _note_refusals(chunk, outcomes, report)
            if report.dry_run:
                _count(chunk, outcomes, report)

    def _record(
        self,
        commands: list[Command],
        descriptions: list[Describe],
        report: ImportReport,
        size: int,
        skip_invalid: bool,
        progress: Progress | None,
    ) -> None:
        if descriptions:
            with self._writing() as batch:
                _describe(batch, descriptions, report)
        for start in range(0, len(commands), size):
            chunk = commands[start : start + size]
            with self._writing() as batch:
                outcomes = batch.execute(chunk)
                # Only another writer, since the checks above, can cause this.
                if _note_refusals(chunk, outcomes, report) and not skip_invalid:
                    raise ImportRefused(report)
            _count(chunk, outcomes, report)
            if progress:
                progress(start + len(chunk), len(commands))


def _could_be_refused(commands: list[Command], context: Context) -> bool:
    """A reader checks rows against the rubric in force. These are the rules that it cannot."""
    raters = {
        (command.rubric, command.rater, getattr(command, "kind", "judge"))
        for command in commands
        if isinstance(command, Rate | RecordLegacyVerdict)
    }
    kinds: dict[tuple[str, str], str] = {}
    return any(
        len(context.versions(rubric)) > 1
        or kinds.setdefault((rubric, name), context.known_raters(rubric).get(name, kind)) != kind
        for rubric, name, kind in raters
    )


def _whole_items(commands: list[Command], size: int) -> Iterator[list[Command]]:
    """A rehearsal forgets each chunk, so all of an item's commands must be in the same one."""
    chunk: list[Command] = []
    for group in by_item(commands).values():
        chunk += group
        if len(chunk) >= size:
            yield chunk
            chunk = []
    if chunk:
        yield chunk


def _describe(batch: Batch, descriptions: list[Describe], report: ImportReport) -> None:
    said: dict[str, list[Event]] = {description.stream: [] for description in descriptions}
    for record in batch.log.streams(said):
        said[record.originator_id].append(record.event)
    for description in descriptions:
        earlier = said[description.stream]
        new = description.event not in earlier
        if new:
            earlier.append(
                batch.append(description.stream, description.event, description.origin).event
            )
        if description.stream == CATALOGUE_STREAM:
            report.catalogues.recorded += new
            report.catalogues.duplicates += not new
            if description.event != earlier[-1]:
                file = next(f for f in report.files if f.file == description.origin.file)
                file.notes.append("It was imported before, and a later catalogue stays in force.")


def _note_refusals(
    commands: list[Command], outcomes: list[Outcome | LedgerError], report: ImportReport
) -> bool:
    before = len(report.problems)
    for command, outcome in zip(commands, outcomes, strict=True):
        if isinstance(outcome, LedgerError) and command.origin:
            (report.items if isinstance(command, Submit) else report.ratings).invalid += 1
            report.problems.append(Problem(*command.origin[:2], None, str(outcome)))
    return len(report.problems) > before


def _count(
    commands: list[Command], outcomes: list[Outcome | LedgerError], report: ImportReport
) -> None:
    for command, outcome in zip(commands, outcomes, strict=True):
        if isinstance(outcome, Outcome) and not isinstance(command, RecordFactuality):
            counts = report.items if isinstance(command, Submit) else report.ratings
            counts.recorded += outcome.recorded
            counts.duplicates += not outcome.recorded
            report.revised += outcome.began_revision
            report.backdated += outcome.backdated
            report.items.recorded += outcome.created_item and counts is report.ratings
