"""`Ledger`'s methods for gaps and coverage."""

from verdict_ledger.core.as_of import AsOf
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
        """Each sub-requirement of the catalogue, those most in need of evidence first."""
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
        """One query: its scores, bands, refinements, next action and trend."""
        with self._session.reading(as_of) as now:
            return coverage_of(now.item(item, rubric, preferring="coverage"))

    def coverage_summary(self, *, rubric: str = "coverage", as_of: AsOf = None) -> CoverageSummary:
        """Every query, and the mean of each score."""
        with self._session.reading(as_of) as now:
            return summarise(now.versions(rubric)[-1], now.items(now.item_streams(rubric)))
