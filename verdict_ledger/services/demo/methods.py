"""`Ledger`'s method that fills an empty ledger with the demo's review."""

from verdict_ledger.core.service import Service
from verdict_ledger.domain.errors import LedgerError, Refused
from verdict_ledger.domain.research.catalogue import CATALOGUE_STREAM
from verdict_ledger.services.demo import synthetic


class Demo(Service):
    def seed_demo(self) -> None:
        """Record a synthetic review in which a judge turns lenient. The ledger must be empty."""
        with self._session.writing() as work:
            if work.view.position:
                raise Refused(f"Ledger {self.name!r} is in use. Synthetic data needs an empty one.")
            work.append(CATALOGUE_STREAM, synthetic.catalogue())
            for outcome in work.execute(synthetic.review()):
                if isinstance(outcome, LedgerError):
                    raise outcome
