"""`Ledger`'s method that fills an empty ledger with the demo's review."""

from verdict_ledger.core.session import Session
from verdict_ledger.domain.errors import LedgerError, Refused
from verdict_ledger.domain.research.catalogue import CATALOGUE_STREAM
from verdict_ledger.services.demo import synthetic


class Demo(Session):
    def seed_demo(self) -> None:
        """Record a synthetic review in which a judge turns lenient. The ledger must be empty."""
        with self._writing() as batch:
            if batch.log.size:
                raise Refused(f"Ledger {self.name!r} is in use. Synthetic data needs an empty one.")
            batch.append(CATALOGUE_STREAM, synthetic.catalogue())
            for outcome in batch.execute(synthetic.review()):
                if isinstance(outcome, LedgerError):
                    raise outcome
