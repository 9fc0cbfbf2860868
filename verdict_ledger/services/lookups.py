"""What a page or a report asks of its ledger while it is rendered. Each is asked once."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache

from verdict_ledger.adapters.rendering.words import Lookups
from verdict_ledger.core.service import Service
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.rubrics.model import Rubric


def lookups_in(reading: Callable[[], AbstractContextManager[LedgerView]]) -> Lookups:
    @cache
    def recorded_at(position: int) -> str:
        with reading() as now:
            return now.log.recorded_at(min(position, now.position)) if position > 0 else ""

    @cache
    def rubrics() -> dict[str, Rubric]:
        with reading() as now:
            return {name: versions[-1].rubric for name, versions in now.governance.rubrics.items()}

    return Lookups(recorded_at, lambda name: rubrics().get(name))


def lookups_of(ledger: Service) -> Lookups:
    return lookups_in(ledger._session.reading)
