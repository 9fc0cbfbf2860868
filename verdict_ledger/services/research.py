"""`Ledger`'s methods for gaps and coverage."""

from verdict_ledger.core.as_of import AsOf
from verdict_ledger.core.progress import Progress
from verdict_ledger.core.service import Service
from verdict_ledger.domain.errors import NotFound
from verdict_ledger.domain.remedies import Job, remedy
from verdict_ledger.projections.reports.coverage import (
    Coverage,
    CoverageSummary,
    coverage_of,
    summarise,
)
from verdict_ledger.projections.reports.gaps import Gaps, read_gaps


class Research(Service):
    def gaps(self, *, rubric: str = "evidence", as_of: AsOf = None) -> Gaps:
        """List the catalogue's sub-requirements, those most in need of evidence first.

        Args:
            rubric: The rubric whose claims count as evidence.
            as_of: A position, time or date to answer as of. The default is now.
        """
        with self._session.reading(as_of) as now:
            now.check_rubric(rubric)
            if not (catalogue := now.catalogue()):
                raise NotFound(
                    "Gaps are measured against a requirement catalogue, and this ledger has none."
                    + remedy("Add one with ", Job("import", "pillar_definitions.json"), ".")
                )
            excluded = now.tracer.excluded_sources(rubric)
            return read_gaps(now.store, now.versions(rubric)[-1], catalogue, excluded)

    def coverage(self, item: str, *, rubric: str | None = None, as_of: AsOf = None) -> Coverage:
        """Report how well one query's plan and answer cover it, and what to do next.

        Args:
            item: The item's id.
            rubric: The rubric's name. If the id exists under several rubrics, the default is
                `coverage`.
            as_of: A position, time or date to answer as of. The default is now.
        """
        with self._session.reading(as_of) as now:
            return coverage_of(now.item(item, rubric, preferring="coverage"))

    def coverage_summary(
        self, *, rubric: str = "coverage", as_of: AsOf = None, progress: Progress | None = None
    ) -> CoverageSummary:
        """Report the coverage of every query, and the mean of each score.

        Args:
            rubric: The name of a rubric that has `reply = "coverage"`.
            as_of: A position, time or date to answer as of. The default is now.
            progress: Called with how much is done and the total, as the work goes on.
        """
        with self._session.reading(as_of) as now:
            scorer = now.versions(rubric)[-1]
            return summarise(scorer, now.items(now.item_streams(rubric), progress=progress))
