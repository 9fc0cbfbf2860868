"""Asking a ledger several questions in one transaction, as a page does."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from typing import TypeVar

from verdict_ledger.core.as_of import AsOf
from verdict_ledger.core.service import Service
from verdict_ledger.core.session import Session
from verdict_ledger.core.view import LedgerView

AnyLedger = TypeVar("AnyLedger", bound=Service)


@dataclass(frozen=True)
class _SessionInOneRead(Session):
    view: LedgerView

    @contextmanager
    def reading(self, as_of: AsOf = None) -> Iterator[LedgerView]:
        yield self.view.at(as_of)


@contextmanager
def in_one_read(ledger: AnyLedger) -> Iterator[AnyLedger]:
    """The same ledger, whose queries all see one position. It must not be used to write."""
    with ledger._session.reading() as view:
        other = copy(ledger)
        other._session = _SessionInOneRead(**vars(ledger._session), view=view)
        yield other
