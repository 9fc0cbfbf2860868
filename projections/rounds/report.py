"""A round as `round show` gives it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from verdict_ledger.domain.items.state import stream_of
from verdict_ledger.domain.items.tags import Scope
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rounds.events import RoundOpened
from verdict_ledger.domain.rubrics.model import Status
from verdict_ledger.domain.text import counted, listed
from verdict_ledger.projections.agreement.table import VOTES
from verdict_ledger.projections.cards.sentences import tags_text
from verdict_ledger.projections.engine.packing import in_set
from verdict_ledger.projections.engine.store import Store, Where
from verdict_ledger.projections.withdrawals.table import left_round


@dataclass(frozen=True, slots=True)
class Round:
    """A recorded set of items for people to rate, and how far they have come.

    `items` holds the ids. `frame` counts the items that were chosen, by ids, `where` or `status`,
    before any sample was drawn. `random` is whether one was, and `balance` is the judge on whose
    verdicts it was balanced. `again` is whether each item was reopened to be rated afresh.

    `ratings` is how many people must rate each item, and `done` counts the items that have them
    all. `raters` is empty if anyone may take part. `pilot` is whether several people rate a plain
    random sample of all the items.

    `position` and `closed_at` are the positions of its opening and closing. `withdrawn` lists the
    items that left with a withdrawn import: they stay in `items`, but the round finishes without
    them.
    """

    round: str
    rubric: str
    items: list[str]
    random: bool
    frame: int
    done: int
    open: bool
    ratings: int
    raters: list[str]
    where: Scope
    status: Status | None
    balance: str | None
    again: bool
    reason: str | None
    opened_by: str
    opened_at: datetime
    position: int
    closed_at: int | None
    withdrawn: list[str]
    pilot: bool

    @property
    def remaining(self) -> list[str]:
        """Its items, less those that were withdrawn."""
        gone = set(self.withdrawn)
        return [item for item in self.items if item not in gone]


def round_view(store: Store, records: list[Record[Any]]) -> Round:
    opened, *closed = records
    event: RoundOpened = opened.event
    finished: Where = {"rubric": event.rubric, "finished_rounds": in_set(event.round)}
    withdrawn_streams = left_round(store, event.round)
    return Round(
        round=event.round,
        rubric=event.rubric,
        items=list(event.items),
        random=event.random,
        frame=event.frame,
        done=sum(store.tally(VOTES, ("rubric",), finished).values()),
        open=not closed,
        ratings=event.ratings,
        raters=list(event.raters or ()),
        where=dict(event.where or {}),
        status=event.status,
        balance=event.balance.judge if event.balance else None,
        again=event.again,
        reason=event.reason,
        opened_by=opened.by,
        opened_at=datetime.fromisoformat(opened.recorded_at),
        position=opened.position,
        closed_at=closed[0].position if closed else None,
        withdrawn=[
            item for item in event.items if stream_of(event.rubric, item) in withdrawn_streams
        ],
        pilot=event.is_pilot,
    )


def how_chosen(found: Round) -> str:
    chosen = [tags_text(found.where), found.status and f"the status {found.status}"]
    having = f" with {listed(conditions)}" if (conditions := [c for c in chosen if c]) else ""
    if not found.random:
        return f"{'A second look at ' * found.again}{counted(found.frame, 'item')}{having}"
    balanced = f", balanced on the verdicts of {found.balance}" if found.balance else ""
    return (
        f"A random sample of {len(found.items):,} from "
        f"{counted(found.frame, 'item')}{having}{balanced}"
    )


def state_of(found: Round) -> str:
    if found.open:
        return "open"
    return "closed" if found.done == len(found.remaining) else "closed unfinished"
