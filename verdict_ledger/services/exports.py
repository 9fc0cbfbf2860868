"""`Ledger.export`, which writes ratings, cards, references or events to a file."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import IO, Any, Literal, get_args

from verdict_ledger.adapters.files.formats.history import CLAIMS
from verdict_ledger.adapters.files.output.feedback import feedback_entry
from verdict_ledger.adapters.files.output.history import history_claim, paper_name
from verdict_ledger.adapters.files.output.ris import write_ris
from verdict_ledger.adapters.files.output.sheets import Rows, write_csv
from verdict_ledger.adapters.files.output.writing import Output, write_object, write_values, writing
from verdict_ledger.adapters.files.output.xlsx import write_xlsx
from verdict_ledger.adapters.postgres.settings import lift_time_limits
from verdict_ledger.core.arguments import check_choice
from verdict_ledger.core.as_of import AsOf
from verdict_ledger.core.progress import ITEMS_AT_ONCE, Progress
from verdict_ledger.core.service import Service
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.items.tags import Wanted
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.domain.research.catalogue import SOURCE_STREAMS
from verdict_ledger.domain.text import listed
from verdict_ledger.projections.cards.queries import having_tags
from verdict_ledger.projections.cards.tags import checked_where, known_tags
from verdict_ledger.projections.reports import export_rows
from verdict_ledger.projections.reports.coverage import check_coverage_rubric
from verdict_ledger.projections.reports.narration import log_entry
from verdict_ledger.projections.write_up import references
from verdict_ledger.projections.write_up.reviews import PaperStatus
from verdict_ledger.services.reviews import reference_rows

ExportFormat = Literal["events", "ratings", "cards", "references", "history", "coverage"]
FileType = Literal["csv", "tsv", "xlsx", "jsonl", "json", "ris"]
_TABLE_TYPES = ("csv", "tsv", "xlsx", "jsonl", "json")
# The types of file for each format, with the default first. Other formats take `_TABLE_TYPES`.
_FILE_TYPES = {
    "events": ("jsonl", "json"),
    "references": (*_TABLE_TYPES, "ris"),
    "history": ("json",),
    "coverage": ("json",),
}
_DEFAULT_RUBRIC = {"history": "evidence", "coverage": "coverage"}


@dataclass(frozen=True, slots=True)
class Exported:
    """What an export wrote.

    `entries` counts its events, rows, papers or queries, depending on the `format`. `as_of` is the
    position of the last event that the export reflects.
    """

    format: ExportFormat
    entries: int
    as_of: int


class Exporting(Service):
    def export(
        self,
        format: ExportFormat,
        output: Output,
        *,
        file_type: FileType | None = None,
        rubric: str | None = None,
        status: PaperStatus | None = None,
        where: Wanted | None = None,
        as_of: AsOf = None,
        progress: Progress | None = None,
    ) -> Exported:
        """Write ratings, cards, references, a version history, a coverage file or the events.

        Args:
            format: What to export: `"ratings"`, `"cards"`, `"references"`, `"history"`,
                `"coverage"` or `"events"`.
            output: A path, or a file that is open for writing bytes. A file at the path is replaced
                only once the export is complete.
            file_type: `"csv"`, `"tsv"`, `"xlsx"`, `"jsonl"` or `"json"`, or for references also
                `"ris"`. The default follows the path's ending, and is otherwise CSV for a table and
                JSON Lines for events. Histories and coverage files are always JSON.
            rubric: Only this rubric's items. The default is every rubric, but `evidence` for a
                history and `coverage` for a coverage file. Events are always exported whole.
            status: Only references with this status. With no `rubric`, the `"approved"` ones are
                the included papers.
            where: Only items with these tags, such as `{"topic": "sleep"}`.
            as_of: A position, time or date to answer as of. The default is now.
            progress: Called with how much is done and the total, as the work goes on.
        """
        check_choice("format", format, ExportFormat)
        allowed = _FILE_TYPES.get(format, _TABLE_TYPES)
        ending = Path(output).suffix[1:].lower() if isinstance(output, str | PathLike) else ""
        chosen_type = file_type or (
            ending if ending in (*get_args(FileType), "xls") else allowed[0]
        )
        if chosen_type not in allowed:
            raise InvalidInput(
                f"{format} can be written as {listed([*allowed], 'or')}.", "file_type"
            )
        if format == "events" and (rubric or where):
            given = "rubric" if rubric else "where"
            raise InvalidInput(
                "Events are exported whole." + remedy("Leave out ", Option(given), "."), given
            )
        if status is not None:
            check_choice("status", status, PaperStatus)
            if format != "references":
                only = "Only references are chosen by status."
                raise InvalidInput(only + remedy("Leave out ", Option("status"), "."), "status")
        with self._session.reading(as_of) as now, writing(output) as file:
            lift_time_limits(now.log.connection)
            now.check_rubric(rubric)
            rubric = rubric or _DEFAULT_RUBRIC.get(format)
            tags = checked_where(now.store, rubric, where)
            if format == "references":
                rows = reference_rows(now, rubric, status, tags)
                if progress:
                    rows = _references_with_progress(now, rubric, rows, progress)
                entries = _write_references(file, chosen_type, rows)
            elif format == "events":
                entries = write_values(
                    file, _log_entries(now, progress), as_array=chosen_type == "json"
                )
            else:
                entries = _write_items(now, format, chosen_type, rubric, tags, file, progress)
            return Exported(format, entries, now.position)


def _log_entries(now: LedgerView, progress: Progress | None) -> Iterator[object]:
    for page in now.log.pages():
        yield from map(log_entry, page)
        if progress and page:
            progress(page[-1].position, now.position)


def _references_with_progress(
    now: LedgerView, rubric: str | None, rows: Rows, progress: Progress
) -> Iterator[dict[str, Any]]:
    """The number of rows is not known ahead. They come sorted by id, so count the ids passed."""
    ids: list[str] = []
    done = 0
    for count, row in enumerate(rows, 1):
        yield row
        if count % ITEMS_AT_ONCE == 0:
            ids = ids or sorted({stream.split("/", 2)[2] for stream in now.item_streams(rubric)})
            # A ledger with several reviews goes through the ids once for each.
            progress(done := max(done, bisect(ids, row["item"])), len(ids))
    if ids:
        progress(len(ids), len(ids))


def _write_items(
    now: LedgerView,
    format: str,
    file_type: str,
    rubric: str | None,
    tags: Wanted,
    file: IO[bytes],
    progress: Progress | None,
) -> int:
    items = now.items(
        having_tags(now.store, now.item_streams(rubric), tags, rubric), progress=progress
    )
    if format == "history":
        return write_object(file, _papers(now, items, all_papers=not tags))
    if format == "coverage":
        assert rubric is not None
        check_coverage_rubric(now.versions(rubric)[-1])
        return write_object(file, ((item.id, feedback_entry(item)) for item in items))
    rubrics = [rubric] if rubric else now.governance.rubrics
    scorers = [scorer for name in rubrics for scorer in now.versions(name)]
    rows_of, traced = export_rows.rating_rows, False
    if format == "cards":
        excluded = set[str]().union(*map(now.tracer.excluded_sources, rubrics))
        rows_of = partial(export_rows.card_rows, excluded=excluded)
        traced = bool(excluded or now.library.known)
    columns = export_rows.columns(format, scorers, known_tags(now.store, rubric), traced=traced)
    return _write_table(file, file_type, columns, (row for item in items for row in rows_of(item)))


def _write_references(file: IO[bytes], file_type: str, rows: Rows) -> int:
    if file_type == "ris":
        return write_ris(file, rows)
    if file_type not in ("json", "jsonl"):
        rows = (row | {"authors": "; ".join(row["authors"] or ()) or None} for row in rows)
    return _write_table(file, file_type, references.COLUMNS, rows)


def _write_table(file: IO[bytes], file_type: str, columns: list[str], rows: Rows) -> int:
    if file_type in ("json", "jsonl"):
        objects = ({name: row.get(name) for name in columns} for row in rows)
        return write_values(file, objects, as_array=file_type == "json")
    if file_type == "xlsx":
        return write_xlsx(file, columns, rows)
    return write_csv(file, columns, rows, "\t" if file_type == "tsv" else ",")


def _papers(now: LedgerView, items: Iterator[Item], all_papers: bool) -> Iterator[tuple[str, Any]]:
    """Each paper's name, with a history of one version that shows it as it stands now.

    `all_papers` also includes the papers that have none of these items.
    """
    described = now.descriptions(now.log.stream_names(SOURCE_STREAMS))
    reviews = {r.originator_id.removeprefix(SOURCE_STREAMS): r.event.review for r in described}
    claims: dict[str, list[Any]] = {paper: [] for paper in reviews if all_papers}
    catalogue = {entry.id: entry for entry in now.catalogue()}
    for item in items:
        claims.setdefault(paper_name(item), []).append(history_claim(item, catalogue))
    version = {
        "timestamp": now.log.recorded_at(now.position),
        "changes": {"status": "judge_update"},
    }
    for paper, paper_claims in claims.items():
        yield paper, [version | {"review": reviews.get(paper, {}) | {CLAIMS: paper_claims}}]
