"""`Ledger`'s methods for agreement and drift."""

from collections.abc import Collection
from dataclasses import replace

from verdict_ledger.core.arguments import check_choice
from verdict_ledger.core.as_of import AsOf
from verdict_ledger.core.progress import Progress
from verdict_ledger.core.service import Service
from verdict_ledger.domain.items.tags import Wanted
from verdict_ledger.domain.rubrics.model import Kind
from verdict_ledger.projections.agreement.question import Basis, ask
from verdict_ledger.projections.agreement.report import (
    Agreement,
    read_agreement,
    read_aspect_agreement,
)
from verdict_ledger.projections.cards.tags import checked_name, checked_where, known_tags
from verdict_ledger.projections.drift.report import DriftReport, read_drift
from verdict_ledger.projections.engine.packing import unpack_names
from verdict_ledger.projections.rounds.table import round_named


class Measures(Service):
    def agreement(
        self,
        rubric: str,
        *,
        dimension: str | None = None,
        raters: Collection[str] | None = None,
        kind: Kind | None = None,
        basis: Basis = "independent",
        where: Wanted | None = None,
        group_by: str | None = None,
        round: str | None = None,
        as_of: AsOf = None,
        progress: Progress | None = None,
    ) -> Agreement:
        """Measure how far raters agree, on the verdict or on one dimension.

        Args:
            rubric: The rubric's name.
            dimension: What to compare. The default is the verdict, or the rubric's only dimension.
                Under a coverage rubric, `aspect_coverage` compares the aspects of the plans.
            raters: Only these raters. The default is all.
            kind: Only people (`human`) or only judges (`judge`). The default is both.
            basis: Which of a person's scores counts: `independent` for the first that is not
                retracted, `first` for the very first, or `current` for the latest. A judge's latest
                always counts.
            where: Only items with these tags, such as `{"topic": "sleep"}`.
            group_by: A tag. Each of its values is also measured separately, in `by_tag`.
            round: Only this round's items. If the round names its people, other people are left
                out, unless `raters` is given.
            as_of: A position, time or date to answer as of. The default is now.
            progress: Called with how much is done and the total, as the work goes on. Only
                `aspect_coverage` takes long enough to report.
        """
        check_choice("kind", kind, Kind)
        check_choice("basis", basis, Basis)
        raters = [name.strip() for name in raters.split(",")] if isinstance(raters, str) else raters
        with self._session.reading(as_of) as now:
            versions = now.versions(rubric)
            question = ask(versions[-1], dimension, basis, raters, kind, or_aspects=True)
            if group_by is not None:
                group_by = checked_name(known_tags(now.store, question.rubric), group_by)
            tags = checked_where(now.store, question.rubric, where)
            question = replace(question, where=tags, group_by=group_by)
            if round is not None:
                round_row = round_named(now.store, round, rubric)
                question = question.in_round(round_row.key, unpack_names(round_row.raters or ""))
            if question.unit == "aspect":
                items = now.items(now.item_streams(question.rubric), progress=progress)
                return read_aspect_agreement(now.store, items, question)
            return read_agreement(now.store, versions, question)

    def drift(self, *, rubric: str | None = None, as_of: AsOf = None) -> DriftReport:
        """List all drift alerts, open and closed, and every monitored series.

        Args:
            rubric: Only this rubric. The default is all.
            as_of: A position, time or date to answer as of. The default is now.
        """
        with self._session.reading(as_of) as now:
            now.check_rubric(rubric)
            return read_drift(now.store, now.governance, now.senate, now.alerts, rubric)
