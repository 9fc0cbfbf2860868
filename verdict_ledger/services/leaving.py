"""Retracting a rater's work: all of it when they leave, or what they did once it went wrong."""

from dataclasses import dataclass, field, replace

from verdict_ledger.core.progress import Progress
from verdict_ledger.core.unit_of_work import UnitOfWork
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.errors import Conflict, NotFound, suggestion
from verdict_ledger.domain.items.retracting import Retracting
from verdict_ledger.domain.text import listed
from verdict_ledger.projections.engine.handles import HANDLES, first_spellings
from verdict_ledger.projections.replay.report import Replay
from verdict_ledger.services.taking_out import StatusChange, TakingOut, ids_by_rubric

_MOST_NAMES_LISTED = 30


@dataclass(frozen=True, slots=True)
class Withdrawal:
    """What retracting a rater's work did or, in a dry run, would do.

    `ratings` counts one for each revision that they had rated, and is 0 if there was nothing left
    to retract. `items` counts the items affected, and `reconciled` those of them whose
    reconciliation still stands. `changes` lists the items whose status changed.

    `as_of` is the ledger's position when this was worked out: after a dry run, give it as `seen`.
    `replays` has the effect on each rubric, in a dry run only.
    """

    rater: str
    ratings: int
    items: int
    reconciled: int
    changes: list[StatusChange]
    dry_run: bool
    as_of: int
    replays: list[Replay] = field(default_factory=list)


def known_name(now: LedgerView, name: str) -> str:
    """A handle as the ledger first spelt it. An unknown one is refused, as it may be a typo."""
    for spelt in first_spellings(now.store, [name]).values():
        return spelt
    known = [row.name for row in now.store.select(HANDLES, {})]
    there = f" There are {listed(known)}." if 0 < len(known) <= _MOST_NAMES_LISTED else ""
    raise NotFound(f"There is no rater or user {name!r}.{suggestion(name, known)}{there}")


def streams_rated(
    now: LedgerView,
    rule: Retracting,
    rubric: str | None,
    after: int,
    progress: Progress | None = None,
) -> tuple[set[str], set[str]]:
    """The streams of the items that the rule would retract from, and the models used on them.

    Only items with an event after the position `after` are searched. This reads their events, since
    no table lists partial ratings and bare verdicts by rater.
    """
    streams, models = set(), set()
    for item in now.items(now.item_streams(rubric, after), progress=progress):
        if rule.chosen(item):
            streams.add(item.stream)
        if rule.model is not None:
            models |= rule.models_on(item)
    return streams, models


def check_model(rule: Retracting, models: set[str]) -> None:
    if rule.model is not None and rule.model not in models:
        used = f"It has used {listed(sorted(models))}." if models else "None names a model."
        raise NotFound(f"None of those ratings by {rule.rater} is from {rule.model!r}. {used}")


def check_as_seen(now: LedgerView, rule: Retracting, rubric: str | None, seen: int) -> None:
    """Refuse to take a rating that is newer than the dry run which its caller saw."""
    later = rule.since._replace(position=max(rule.since.position, seen + 1))
    if streams_rated(now, replace(rule, since=later), rubric, seen)[0]:
        raise Conflict(f"{rule.rater} has rated more since you looked. Look again.")


def retract(
    work: UnitOfWork,
    streams: set[str],
    rule: Retracting,
    *,
    dry_run: bool,
    progress: Progress | None,
) -> Withdrawal:
    as_of, taking_out = work.view.position, TakingOut(work, rule, dry_run=dry_run)
    taking_out.go_through(ids_by_rubric(streams), progress)
    return Withdrawal(
        rule.rater,
        rule.ratings,
        sum(taking_out.items.values()),
        rule.reconciled,
        taking_out.changes,
        dry_run,
        as_of,
        taking_out.replays(f"Ratings by {rule.rater} are retracted."),
    )
