"""`Ledger`'s methods that write a review up."""

from verdict_ledger.core.service import Service


class WritingUp(Service):
    pass
