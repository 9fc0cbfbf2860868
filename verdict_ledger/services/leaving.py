"""Retracting a rater's work: all of it when they leave, or what they did once it went wrong."""

from dataclasses import dataclass, field, replace

from verdict_ledger.core.unit_of_work import UnitOfWork
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.errors import Conflict, NotFound, suggestion
from verdict_ledger.domain.items.retracting import Retracting
from verdict_ledger.domain.text import listed
from verdict_ledger.projections.engine.handles import HANDLES, first_spellings
from verdict_ledger.projections.replay.report import Replay
from verdict_ledger.services.taking_out import StatusChange, TakingOut, ids_by_rubric

_NAMED = 30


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
    # The ledger's position when this was worked out. Give it as `seen`, after a dry run.
    as_of: int
    # In a dry run, the effect on each rubric.
    replays: list[Replay] = field(default_factory=list)


def known_name(now: LedgerView, name: str) -> str:
    """As the ledger first spelt it. A slip of the keys must not pass for someone with no work."""
    for spelt in first_spellings(now.store, [name]).values():
        return spelt
    known = [row.name for row in now.store.select(HANDLES, {})]
    there = f" There are {listed(known)}." if 0 < len(known) <= _NAMED else ""
    raise NotFound(f"There is no rater or user {name!r}.{suggestion(name, known)}{there}")


def streams_rated(
    now: LedgerView, rule: Retracting, rubric: str | None, after: int
) -> tuple[set[str], set[str]]:
    """The items that the rule chooses, of those with an event after a position, and their models.

    It reads the events, since no table lists partial ratings and bare verdicts by rater.
    """
    streams, models = set(), set()
    for item in now.items(now.item_streams(rubric, after)):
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


def retract(work: UnitOfWork, streams: set[str], rule: Retracting, *, dry_run: bool) -> Withdrawal:
    as_of, taking_out = work.view.position, TakingOut(work, rule, dry_run=dry_run)
    taking_out.go_through(ids_by_rubric(streams))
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
