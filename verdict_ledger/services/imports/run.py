"""One import: read every file, check every row, then record in chunks."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import cache
from itertools import islice, starmap
from os import PathLike
from typing import Any

from verdict_ledger.adapters.files.bundles import open_sources
from verdict_ledger.adapters.files.formats.registry import FORMATS, format_of, read_file
from verdict_ledger.adapters.files.meanings import UnknownValue
from verdict_ledger.adapters.files.ordering import merge_files
from verdict_ledger.adapters.files.reading import Context, Options
from verdict_ledger.adapters.files.scratch.packing import unpack
from verdict_ledger.adapters.files.scratch.space import Scratch
from verdict_ledger.adapters.files.scratch.spool import Spool, spooled
from verdict_ledger.adapters.files.tables.grid import Grid
from verdict_ledger.adapters.processes import share, workers_wanted
from verdict_ledger.core.catch_up import catch_up_beside
from verdict_ledger.core.progress import Progress
from verdict_ledger.core.session import Session
from verdict_ledger.core.unit_of_work import UnitOfWork
from verdict_ledger.domain.erasure.texts import texts_of
from verdict_ledger.domain.errors import Refused
from verdict_ledger.domain.imports.events import REPEATS_STREAM, WITHDRAWALS_STREAM
from verdict_ledger.domain.items.commands import Command, Rate
from verdict_ledger.domain.items.state import Item, stream_of
from verdict_ledger.domain.record import Event
from verdict_ledger.domain.remedies import Job, Message, Option, remedy
from verdict_ledger.domain.research.catalogue import Describe
from verdict_ledger.domain.retests.state import find_retest
from verdict_ledger.domain.rubrics.model import Kind, Rubric
from verdict_ledger.domain.rubrics.parsing import inherit
from verdict_ledger.domain.rubrics.scoring import Scorer
from verdict_ledger.projections.agreement.table import known_raters
from verdict_ledger.services.documents.attaching import after_new_papers
from verdict_ledger.services.imports.blind import (
    check_before_reading,
    check_commands,
    check_reading,
)
from verdict_ledger.services.imports.counting import (
    OutcomeCounter,
    note_refusals,
    record_descriptions,
)
from verdict_ledger.services.imports.examples import examples_of
from verdict_ledger.services.imports.keeping import TextKeeper, about_recorded_text
from verdict_ledger.services.imports.known_papers import KnownPapers
from verdict_ledger.services.imports.placing import in_round_or_trial
from verdict_ledger.services.imports.rehearsal import (
    Rehearsal,
    execute,
    items_at_risk,
    refusals_in,
)
from verdict_ledger.services.imports.report import (
    UNKNOWN_VALUES_KEPT,
    ImportedFile,
    ImportRefused,
    ImportReport,
)
from verdict_ledger.services.imports.searches import describe_searches
from verdict_ledger.services.imports.systems import (
    AnswerSources,
    check_not_another_system,
    keep_inputs,
)
from verdict_ledger.services.imports.twins import DuplicateRaters
from verdict_ledger.services.imports.withdrawing import check_not_withdrawn

# Papers go in smaller batches, since each abstract is in memory in several forms at once.
PAPERS_AT_ONCE = 500
# A rehearsal uses a worker process only from this many commands. A worker takes a second to start
# and connect, which a smaller import would not win back.
COMMANDS_WORTH_A_WORKER = 60_000


class Import:
    """One import. Call `read` and then `run`, and the outcome is in `report`."""

    def __init__(
        self,
        session: Session,
        options: Options,
        scratch: Scratch,
        report: ImportReport,
        batch_size: int,
    ) -> None:
        self.session, self.report, self.batch_size = session, report, batch_size
        self._papers = KnownPapers(session)
        self.context = Context(
            options,
            scratch,
            cache(self._versions),
            cache(self._raters),
            self._last_event,
            self._items,
            cache(self._format_1_size),
            self._papers.papers_of,
        )
        self.commands = Spool(scratch)
        self.descriptions: list[Describe] = []
        self.counting = OutcomeCounter(report, scratch)
        self._progress: Progress | None = None
        # How many commands need a rehearsal, how many have had it, and how many are carried out.
        self._to_rehearse = self._rehearsed = self._done = 0
        # The position of the import's first event. None until it has recorded something.
        self._import_id: int | None = None

    def _versions(self, rubric: str) -> list[Scorer]:
        with self.session.reading() as now:
            return now.versions(rubric)

    def _raters(self, rubric: str) -> dict[str, Kind]:
        with self.session.reading() as now:
            return known_raters(now.store, rubric)

    def _items(self, rubric: str, ids: Iterable[str]) -> Iterator[Item]:
        with self.session.reading() as now:
            if rubric in now.governance.rubrics:
                yield from now.items([stream_of(rubric, item) for item in ids])

    def _format_1_size(self) -> int:
        """How many events at the start of the log the first release wrote.

        A new ledger may also begin with events that have no text, and so look like format 1. The
        start of the log therefore counts only if one of its events holds a text.
        """
        with self.session.reading() as now:
            start = now.log.until(now.log.format_1_size())
            has_text = any(texts_of(record.event) for page in start.pages() for record in page)
        return start.size if has_text else 0

    def _last_event(self, stream: str) -> Event | None:
        """The stream's latest event, counting those that this import's earlier files will add."""
        with self.session.reading() as now:
            events = [record.event for record in now.descriptions([stream])]
        events += [each.event for each in self.descriptions if each.stream == stream]
        return events[-1] if events else None

    def read(
        self,
        paths: Sequence[str | PathLike[str]],
        rubric_from_file: Rubric | None,
        search_facts: dict[str, Any],
        *,
        blind: bool,
    ) -> None:
        """Turn the files into one ordered spool of commands. This writes nothing to the ledger."""
        context, report, options = self.context, self.report, self.context.options
        if rubric_from_file and (known := context.offer(rubric_from_file)) != inherit(
            rubric_from_file, known
        ):
            raise Refused(
                f"The ledger has another version of {rubric_from_file.name}."
                + remedy(
                    "Give ",
                    Option("rubric", rubric_from_file.name),
                    " to use it, or first change it with ",
                    Job("rubric adopt"),
                    ".",
                )
            )
        if options.values and options.rubric:
            # Check `values` now, so that a bad label is refused once and not on every row.
            context.meanings(options.rubric)
        grids = [Grid(source, options) for source in open_sources(paths, options.encoding)]
        stems = {grid.source.path.stem.casefold() for grid in grids}
        if options.rater_from_file and len(stems) < len(grids):
            raise Refused(
                Message(
                    "Two files have one name, so ",
                    Option("rater_from_file"),
                    " would join their raters. Name each file after its rater.",
                )
            )
        context.formats = [format_of(grid) for grid in grids]
        if blind:
            check_before_reading(context)
        files, keeper, twins = [], TextKeeper(context, report), DuplicateRaters(context)
        sources, searches = AnswerSources(context), list[tuple[ImportedFile, list[str]]]()
        unknown = Counter[UnknownValue]()
        for name in context.formats:
            reading = read_file(grids.pop(0), name, context)
            if blind:
                check_reading(reading)
            commands = spooled(context.scratch, reading.commands)
            sources.check(reading, commands)
            notes, context.notes = reading.notes + context.notes, []
            notes += twins.notes(name, commands)
            report.files.append(
                ImportedFile(reading.file, name, reading.blank, reading.ignored_columns, notes)
            )
            report.files[-1].columns = reading.columns
            if report.dry_run:
                report.files[-1].examples = examples_of(commands)
            report.problems += reading.problems
            unknown += reading.unknown_values
            report.ratings.invalid += reading.invalid["ratings"]
            report.ratings.duplicates += reading.repeats
            report.items.invalid += reading.invalid["items"]
            report.tags.invalid += reading.invalid["tags"]
            if reading.searches:
                self.counting.searches.add(report.files[-1], reading)
                searches += [(report.files[-1], reading.searches)] * reading.is_a_search
                self.batch_size = min(self.batch_size, PAPERS_AT_ONCE)
            if options.keep_text:
                commands.revise(keeper.without_revisions, every_text=True)
            files.append(commands)
            self.descriptions += reading.descriptions
        report.unknown_values = unknown.most_common(UNKNOWN_VALUES_KEPT)
        _check_one_kind(options.rater, files, context.formats)
        self._merge(files, blind=blind)
        self.descriptions += describe_searches(self.session, context, searches, search_facts)

    def _merge(self, files: list[Spool], *, blind: bool) -> None:
        """Merge all the files' commands, add their tags, and put them in any round or trial."""
        context, report, options = self.context, self.report, self.context.options
        context.tagging.check_columns()
        merged = merge_files(files, in_order=options.in_order)
        commands = spooled(
            context.scratch, about_recorded_text(merged) if options.keep_text else merged
        )
        if options.system is not None:
            with self.session.reading() as now:
                keep_inputs(now, commands, context, options.system)
        has_tags = context.tagging.has_tags
        self.commands = context.tagging.added_to(commands)
        if blind:
            check_commands(self.commands, context)
        self.commands = self._papers.landed(self.commands, context, report)
        report.rubrics = sorted(self.commands.rubrics)
        report.systems = sorted(context.tagging.systems)
        if twice := context.tagging.named_twice:
            report.files[-1].notes.append(
                f"Only some ids began with the system's name, so all were given it, as in {twice}."
            )
        if options.round is not None or options.trial is not None:
            with self.session.reading() as now:
                notes = report.files[-1].notes
                moved = in_round_or_trial(now, self.commands, options.round, options.trial, notes)
                report.retest = bool(options.trial and find_retest(now.retests, options.trial))
                self.commands = spooled(context.scratch, moved)
        if options.trial is not None:
            report.trial, self.descriptions = options.trial, []
        elif has_tags and not options.revise:
            with self.session.reading() as now:
                check_not_another_system(now, self.commands)

    def run(self, *, skip_invalid: bool, progress: Progress | None) -> ImportReport:
        """Check the commands against the ledger, and record them unless this is a dry run."""
        report, self._progress = self.report, progress
        if report.dry_run:
            self._dry_run()
        # A single batch needs no rehearsal, since a refusal rolls back its transaction.
        elif not skip_invalid and (report.problems or len(self.commands) > self.batch_size):
            self._rehearse()
        if report.problems and not skip_invalid:
            for counts in (report.ratings, report.items, report.catalogues, report.tags):
                counts.recorded = 0
            raise ImportRefused(report)
        if not report.dry_run:
            batches = self._record(skip_invalid)
            catch_up_beside(self.session.database, batches, len(self.commands))
            if self._import_id and (report.records or report.items.recorded):
                after_new_papers(self.session, report.rubrics)
        self.counting.finish()
        return report

    def _rehearse(self) -> None:
        """Decide the items that could be refused. Each chunk holds all of its items' commands."""
        # A search's records were checked as they were read, and no rule refuses one.
        if len(self.commands) == self.report.records:
            return
        job = Rehearsal(self.session, list(self.context.offered.values()))
        at_risk = self.commands.some_items(items_at_risk(self.session, self.commands, self.context))
        # At most one worker, since each takes over 100 MB.
        workers = min(workers_wanted(), 1) if len(at_risk) >= COMMANDS_WORTH_A_WORKER else 0
        chunks = at_risk.whole_items(self.batch_size)
        self._to_rehearse = len(at_risk)
        with closing(share(job, chunks, workers, helping=True)) as results:
            for refusals in results:
                note_refusals(refusals, self.report)
                self._rehearsed = min(self._rehearsed + self.batch_size, self._to_rehearse)
                self._report_progress()
        self._rehearsed = self._to_rehearse

    def _report_progress(self) -> None:
        """The total is the number of commands. Rehearsing and recording each fill part of it."""
        if self._progress:
            total = len(self.commands)
            steps_done, steps = self._rehearsed + self._done, self._to_rehearse + total
            self._progress(total * steps_done // steps, total)

    def _dry_run(self) -> None:
        """Rehearse every command, and count what would be recorded."""
        with self.session.rehearsing() as work:
            record_descriptions(work, self.descriptions, self.report)
        for packed in self.commands.whole_items(self.batch_size):
            with self.session.rehearsing() as work:
                self._execute(work, [*starmap(unpack, packed)], refusing=False)
            self._report_progress()

    def _record(self, skip_invalid: bool) -> Iterator[None]:
        """Record the commands in batches, and yield after each batch is committed."""
        commands = iter(self.commands)
        while (chunk := list(islice(commands, self.batch_size))) or self.descriptions:
            if self._done:
                self.session.database.give_way()
            with self.session.writing(catching_up=False) as work:
                self._record_batch(work, chunk, skip_invalid)
            if chunk:
                self._report_progress()
            yield

    def _record_batch(self, work: UnitOfWork, chunk: list[Command], skip_invalid: bool) -> None:
        start = work.position + 1
        if self._import_id and work.view.log.last_of(WITHDRAWALS_STREAM) > self._import_id:
            check_not_withdrawn(work.view, self._import_id)
        self._papers.check_unchanged(work.view)
        work.import_id = import_id = self._import_id or start
        record_descriptions(work, self.descriptions, self.report)
        self.descriptions = []
        self._execute(work, chunk, refusing=not skip_invalid)
        # An import that finds nothing new leaves no trace, so it can be run any number of times.
        if self._import_id or work.position >= start:
            self._import_id = import_id
            if repeated := self.counting.repeats.take_event(import_id):
                work.append(REPEATS_STREAM, repeated)
        self._papers.read_to = work.position

    def _execute(self, work: UnitOfWork, chunk: list[Command], *, refusing: bool) -> None:
        report, outcomes = self.report, execute(work, self.context.offered.values(), chunk)
        refusals = refusals_in(chunk, outcomes)
        # After a rehearsal, a command is refused here only if another writer has changed things.
        if refusals and refusing:
            if not self._done:
                report.catalogues.recorded, self._progress = 0, None
                # Rehearse now, so that problems are listed item by item, as for a large import.
                self._rehearse()
            note_refusals([] if report.problems else refusals, report)
            raise ImportRefused(report)
        note_refusals(refusals, report)
        self.counting.add(work, chunk, outcomes)
        self._done += len(chunk)


def _check_one_kind(rater: str | None, files: list[Spool], formats: list[str]) -> None:
    """Refuse a `rater` that would name an unnamed person in one file and the judge in another."""
    if rater is None:
        return
    kinds = {
        command.kind
        for name, commands in zip(formats, files, strict=True)
        if FORMATS[name].votes
        for command in commands
        if isinstance(command, Rate) and command.rater == rater
    }
    if len(kinds) > 1:
        raise Refused(
            Message(Option("rater"), " would name both a person and a judge.")
            + " Import the files that lack a person's name on their own."
        )
