"""The rubrics, the Senate, the accounts, the retests and the documents at a log's position.

Most transactions need these, so they are cached and shared between transactions. Copy one before
you change it or hand it to a program. Only `governance_at` and `senate_to_change` give a copy.
"""

from collections.abc import Iterable
from typing import Any

from verdict_ledger.adapters.postgres.log import Log
from verdict_ledger.domain.access import accounts
from verdict_ledger.domain.access.events import USERS_STREAM
from verdict_ledger.domain.documents.events import DOCUMENTS_STREAM
from verdict_ledger.domain.documents.library import Library
from verdict_ledger.domain.governance import GOVERNANCE_STREAMS, Governance
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.retests import state as retests
from verdict_ledger.domain.retests.events import RETESTS_STREAM
from verdict_ledger.domain.senate import state as senate_state
from verdict_ledger.domain.senate.events import SENATE_STREAM
from verdict_ledger.domain.senate.state import Senate


def governance_at(log: Log) -> Governance:
    return log.folded(GOVERNANCE_STREAMS, _governance).copy()


def senate_at(log: Log) -> Senate:
    return log.folded((SENATE_STREAM,), _senate)


def senate_to_change(log: Log) -> Senate:
    return _senate(log.folded((SENATE_STREAM,), list))


def accounts_at(log: Log) -> accounts.Accounts:
    return log.folded((USERS_STREAM,), _accounts)


def retests_at(log: Log) -> retests.Retests:
    return log.folded((RETESTS_STREAM,), _retests)


def library_at(log: Log) -> Library:
    return log.folded((DOCUMENTS_STREAM,), Library)


def _governance(records: Iterable[Record[Any]]) -> Governance:
    governance = Governance()
    for record in records:
        governance.evolve(record)
    return governance


def _senate(records: Iterable[Record[Any]]) -> Senate:
    senate = Senate()
    for record in records:
        senate_state.evolve(senate, record)
    return senate


def _accounts(records: Iterable[Record[Any]]) -> accounts.Accounts:
    found: accounts.Accounts = {}
    for record in records:
        accounts.evolve(found, record)
    return found


def _retests(records: Iterable[Record[Any]]) -> retests.Retests:
    found: retests.Retests = {}
    for record in records:
        retests.evolve(found, record)
    return found
