"""`Ledger`'s method that fills an empty ledger with the demo's review."""

from verdict_ledger.core.service import Service
from verdict_ledger.core.unit_of_work import UnitOfWork
from verdict_ledger.domain.errors import LedgerError, Refused
from verdict_ledger.domain.items.commands import Command
from verdict_ledger.domain.research.catalogue import CATALOGUE_STREAM
from verdict_ledger.services.demo import synthetic
from verdict_ledger.services.validation.certifying import certify
from verdict_ledger.services.validation.evidence import gather


class Demo(Service):
    def seed_demo(self) -> None:
        """Fill an empty ledger with a synthetic review in which a certified judge turns lenient."""
        with self._session.writing() as work:
            if work.view.position:
                raise Refused(f"Ledger {self.name!r} is in use. Synthetic data needs an empty one.")
            work.append(CATALOGUE_STREAM, synthetic.catalogue())
            steady, lenient = synthetic.review()
            _record(work, steady)
            evidence = gather(work.view, "evidence", judge=None, trial=None, round=None)
            minimums: dict[str, float | None] = {"sensitivity": 0.8, "specificity": 0.8}
            certify(work, evidence, minimums, "It agrees with the synthetic rater")
            _record(work, lenient)


def _record(work: UnitOfWork, commands: list[Command]) -> None:
    for outcome in work.execute(commands):
        if isinstance(outcome, LedgerError):
            raise outcome
    work.flush()
