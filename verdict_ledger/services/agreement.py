"""`Ledger`'s methods for agreement and drift."""

from collections.abc import Collection
from dataclasses import replace

from verdict_ledger.core.arguments import check_choice
from verdict_ledger.core.as_of import AsOf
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
    ) -> Agreement:
        """Every coefficient that applies, on the verdict or on one dimension.

        `where` keeps the items that have those tags, and `group_by` splits them by one tag.
        `round` keeps a round's items and, unless `raters` is given, the people that it names.
        Under a coverage rubric, the dimension `aspect_coverage` compares the plans' aspects.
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
                found = round_named(now.store, round, rubric)
                question = question.in_round(found.key, unpack_names(found.raters or ""))
            if question.unit == "aspect":
                items = now.items(now.item_streams(question.rubric))
                return read_aspect_agreement(now.store, items, question)
            return read_agreement(now.store, versions, question)

    def drift(self, *, rubric: str | None = None, as_of: AsOf = None) -> DriftReport:
        """All alerts, open and closed, and every monitored series."""
        with self._session.reading(as_of) as now:
            now.check_rubric(rubric)
            return read_drift(now.store, now.governance, now.senate, now.alerts, rubric)
