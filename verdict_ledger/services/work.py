"""`Ledger`'s methods that share out the work of rating."""

from verdict_ledger.core.service import Service


class Sharing(Service):
    pass
