"""`Ledger`'s export."""

from dataclasses import dataclass
from typing import Literal

from verdict_ledger.adapters.files.answers import feedback_entry
from verdict_ledger.adapters.files.output import Output, write_object, write_values, writing
from verdict_ledger.jobs.queries import check_choice
from verdict_ledger.jobs.session import Session
from verdict_ledger.jobs.snapshot import AsOf
from verdict_ledger.projections.coverage import check_coverage_rubric
from verdict_ledger.projections.narration import log_entry

ExportFormat = Literal["events", "coverage"]


@dataclass(frozen=True, slots=True)
class Exported:
    format: ExportFormat
    # Events, ratings, cards, papers or queries, as the format has it.
    entries: int
    as_of: int


class Exporting(Session):
    def export(
        self, format: ExportFormat, output: Output, *, rubric: str | None = None, as_of: AsOf = None
    ) -> Exported:
        """Write to a path, which is replaced only once the file is whole, or to a binary file."""
        check_choice("format", format, ExportFormat)
        with self._reading(as_of) as now:
            if format == "events":
                entries = (log_entry(record) for page in now.log.pages() for record in page)
                with writing(output) as file:
                    return Exported(
                        format, write_values(file, entries, as_array=False), now.log.size
                    )
            rubric = rubric or "coverage"
            check_coverage_rubric(now.versions(rubric)[-1])
            with writing(output) as file:
                items = now.items(now.item_streams(rubric))
                count = write_object(file, ((item.id, feedback_entry(item)) for item in items))
            return Exported(format, count, now.log.size)
