"""Withdrawing all the ratings of someone who leaves."""

from dataclasses import dataclass

from verdict_ledger.core.unit_of_work import UnitOfWork
from verdict_ledger.core.view import ITEMS_AT_ONCE, LedgerView
from verdict_ledger.domain.errors import LedgerError, NotFound, suggestion
from verdict_ledger.domain.handles import handle_key
from verdict_ledger.domain.items.commands import Retract
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.items.status import status_of
from verdict_ledger.domain.rubrics.model import Status
from verdict_ledger.projections.engine.handles import HANDLES, first_spellings


@dataclass(frozen=True, slots=True)
class StatusChange:
    item: str
    rubric: str
    before: Status
    after: Status


@dataclass(frozen=True, slots=True)
class Withdrawal:
    rater: str
    # One for each revision that they had rated. 0 for a repeat.
    ratings: int
    items: int
    # How many of those items were reconciled. The reconciliation stands.
    reconciled: int
    changes: list[StatusChange]
    dry_run: bool


def known_name(now: LedgerView, name: str) -> str:
    """As the ledger first spelt it. A slip of the keys must not pass for someone with no work."""
    for spelt in first_spellings(now.store, [name]).values():
        return spelt
    known = [row.name for row in now.store.select(HANDLES, {})]
    raise NotFound(f"There is no rater or user {name!r}.{suggestion(name, known)}")


def streams_rated(now: LedgerView, rater: str, rubric: str | None, after: int = 0) -> set[str]:
    """From the events, since no table lists partial ratings and bare verdicts by rater."""
    items = now.items(now.item_streams(rubric, after))
    return {item.stream for item in items if _ratings(item, rater)}


def withdraw(
    work: UnitOfWork, streams: list[str], rater: str, reason: str, *, dry_run: bool
) -> Withdrawal:
    ratings = items = reconciled = 0
    changes = []
    for start in range(0, len(streams), ITEMS_AT_ONCE):
        work.flush()
        some = work.view.items(streams[start : start + ITEMS_AT_ONCE])
        work.fold.items = rated = {item.stream: item for item in some if _ratings(item, rater)}
        before = {stream: status_of(item.latest) for stream, item in rated.items()}
        commands = [
            Retract(rubric=item.rubric, item=item.id, rater=name, reason=reason, revision=number)
            for item in rated.values()
            for number, name in _ratings(item, rater)
        ]
        for outcome in work.execute(commands):
            if isinstance(outcome, LedgerError):
                raise outcome
        ratings, items = ratings + len(commands), items + len(rated)
        for stream, item in rated.items():
            reconciled += item.latest.reconciliation is not None
            if (after := status_of(item.latest)) != before[stream]:
                changes.append(StatusChange(item.id, item.rubric, before[stream], after))
    return Withdrawal(work.names.spelt(rater), ratings, items, reconciled, changes, dry_run)


def _ratings(item: Item, rater: str) -> list[tuple[int, str]]:
    """Each revision that they have rated, with how it spells their name."""
    key = handle_key(rater)
    return [
        (r.number, name) for r in item.revisions for name in r.raters if handle_key(name) == key
    ]
