"""How each event changes an item.

`evolve` updates in place: a copy per event would make long histories quadratic.
"""

from bisect import bisect
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from verdict_ledger.domain.documents.events import QuotationChecked
from verdict_ledger.domain.handles import handle_key
from verdict_ledger.domain.items.aspects import rated_aspects
from verdict_ledger.domain.items.events import (
    EventsWithdrawn,
    FactualityRecorded,
    FlagClosed,
    FlagRaised,
    FlagRemarked,
    ItemAdvanced,
    ItemEnrolled,
    ItemFound,
    ItemHeld,
    ItemMoved,
    ItemReconciled,
    ItemRevised,
    ItemSubmitted,
    ItemTagged,
    JudgeFailed,
    JudgeRuled,
    LegacyVerdictRecorded,
    RaterScored,
    Rating,
    RatingRetracted,
    RetestFailed,
    RetestRated,
    TrialEvent,
    TrialFailed,
    TrialRated,
)
from verdict_ledger.domain.items.papers import filled
from verdict_ledger.domain.items.state import Flag, Item, Rater, Revision
from verdict_ledger.domain.papers.events import (
    PaperJoined,
    PaperMerged,
    PaperRestored,
    PaperSplit,
    PapersSeparated,
)
from verdict_ledger.domain.record import Record

# After one of these events, the item is folded again from the events that still count.
_REFOLDING = {EventsWithdrawn, PaperMerged, PaperSplit, PaperRestored}


def evolve(item: Item, record: Record[Any]) -> Revision | None:
    """Apply one event, and return the revision that it is about, or None after a refold."""
    item.history.append(record)
    if record.erased:
        item.erased.append(record)
    if type(record.event) not in _REFOLDING:
        return take_into_account(item, record)
    if type(record.event) is PaperRestored:
        remaining = as_it_was(item, item.withdrawals.pop().position - 1).records
    else:
        remaining = records_left_by(item.records, record.event)
        item.withdrawals.append(record)
    item.reset()
    for kept in remaining:
        take_into_account(item, kept)
    return None


def take_into_account(item: Item, record: Record[Any]) -> Revision:
    """Apply an event that counts, without adding it to the history.

    Use this to go through an item's `records` again, one by one, in a blank `Item`.
    """
    event = record.event
    if (number := event.revision) > len(item.revisions):
        item.revisions.append(
            Revision(number, item.versions, event.rubric_version, record.position)
        )
        if number > 1:
            _carry_over(item.revisions[-2], item.revisions[-1], event)
    revision: Revision = item.revisions[number - 1]
    item.records.append(record)
    if rater := event.__dict__.get("rater"):
        item.rater_keys.add(handle_key(rater))
        if type(event) is RatingRetracted:
            item.retractions.append(record)
    _APPLY[type(event)](revision, record)
    return revision


def records_left_by(records: list[Record[Any]], withdrawal: EventsWithdrawn) -> list[Record[Any]]:
    """The records that still count, with the remaining revisions numbered from 1.

    If a revision is withdrawn but one of its events stays, such as a tag, that event moves to the
    revision before.
    """
    positions, gone, left = set(withdrawal.positions), withdrawal.revisions or [], []
    for record in records:
        if record.position not in positions:
            number = record.event.revision
            if (new := max(1, number - bisect(gone, number))) != number:
                record = replace(record, event=record.event.model_copy(update={"revision": new}))
            left.append(record)
    return left


def as_it_was(item: Item, position: int) -> Item:
    """The item as of a position. It has no revisions if it did not exist then."""
    if item.history and item.changed_at <= position:
        return item
    earlier = item.blank()
    for record in item.history:
        if record.position <= position:
            evolve(earlier, record)
    return earlier


def still_counting_from(item: Item, position: int) -> Item:
    """The item as of a position, less whatever has been withdrawn since."""
    earlier = as_it_was(item, position)
    for record in item.withdrawals:
        if record.position > position:
            evolve(earlier, record)
    return earlier


def _carry_over(old: Revision, new: Revision, event: object) -> None:
    new.tags, new.found = old.tags, old.found
    if isinstance(event, ItemEnrolled):
        new.content, new.has_plan, new.quotation = old.content, old.has_plan, old.quotation
    else:
        new.rounds = {name: old.rounds.pop(name) for name in old.unfinished_rounds()}


def _enrolled(revision: Revision, record: Record[ItemEnrolled]) -> None:
    revision.rounds[record.event.round] = record.event


def _advanced(revision: Revision, record: Record[ItemAdvanced]) -> None:
    """Nothing changes: no rule depends on which stage an item came from."""


def _found(revision: Revision, record: Record[ItemFound | PaperJoined | PapersSeparated]) -> None:
    """A duplicate's fields are filled in by the fold, so that they go if it is withdrawn."""
    revision.found = revision.found or []
    revision.found.append(record)
    if revision.content and (duplicate := getattr(record.event, "content", None)):
        revision.content = filled(revision.content, duplicate)


def _trial_answered(revision: Revision, record: Record[TrialEvent]) -> None:
    earlier = revision.trials.get(name := record.event.trial)
    if isinstance(record.event, TrialRated) or not (earlier and type(earlier.event) is TrialRated):
        revision.trials[name] = record


def _retested(revision: Revision, record: Record[TrialEvent]) -> None:
    """Nothing changes: only the retest reads these events, from the item's records."""


def _submitted(revision: Revision, record: Record[ItemSubmitted]) -> None:
    revision.content = record.event.content
    if revision.has_plan != bool(revision.content.plan):
        revision.has_plan = not revision.has_plan
        for rater in revision.raters.values():
            revision.reassess(rater)


def _tagged(revision: Revision, record: Record[ItemTagged]) -> None:
    for name, value in record.event.tags.items():
        if value:
            revision.tags[name] = value
        else:
            revision.tags.pop(name, None)


def _rated(revision: Revision, record: Record[Rating]) -> None:
    event = record.event
    rater = revision.raters.get(name := event.rater)
    if rater is None:
        rater = revision.raters[name] = Rater(name, event.kind)
    revision.heard_from[name] = None
    if not (revision.reconciliation and _repeats_scores(revision, rater, event)):
        revision.unsettled[name] = rater
    if event.aspects or (event.details and revision.scorer.rules.grades_answers):
        before, statuses = (
            rater.aspects or {},
            rated_aspects(event, revision.scorer, revision.content),
        )
        if not statuses.items() <= before.items():
            rater.aspects, revision.unsettled[name] = before | statuses, rater
    if revision.failures:
        revision.failures.pop(name, None)
    rater.add(record)
    revision.reassess(rater)
    if rater.legacy:
        given_under = revision.versions[event.rubric_version - 1]
        if revision.merged(rater.in_effect, given_under).complete:
            rater.legacy = None


def _repeats_scores(revision: Revision, rater: Rater, event: Rating) -> bool:
    """Whether a person gave the same scores again, as when they edit only their note.

    That does not reopen an item that was reconciled.
    """
    earlier = revision.merged(rater.in_effect, revision.versions[event.rubric_version - 1])
    return event.kind == "human" and event.scores.items() <= earlier.scores.items()


def _legacy(revision: Revision, record: Record[LegacyVerdictRecorded]) -> None:
    # A later bare verdict supersedes earlier scores, which no longer explain it.
    rater = revision.raters[record.event.rater] = Rater(record.event.rater, "judge")
    revision.unsettled[rater.name] = rater
    rater.legacy = record
    rater.position = record.position
    revision.reassess(rater)


def _failed(revision: Revision, record: Record[JudgeFailed]) -> None:
    revision.failures[record.event.rater] = record


def _verified(revision: Revision, record: Record[FactualityRecorded]) -> None:
    revision.factuality = record.event.score


def _quotation_checked(revision: Revision, record: Record[QuotationChecked]) -> None:
    revision.quotation = record


def _retracted(revision: Revision, record: Record[RatingRetracted]) -> None:
    del revision.raters[record.event.rater]
    revision.unsettled.pop(record.event.rater, None)
    revision.tally.changed(record.event.rater)


def _flag_raised(revision: Revision, record: Record[FlagRaised]) -> None:
    flag = revision.open_flags[record.event.reason] = Flag(record)
    revision.flags.append(flag)


def _flag_remarked(revision: Revision, record: Record[FlagRemarked]) -> None:
    revision.open_flags["manual"].remarks.append(record)


def _flag_closed(revision: Revision, record: Record[FlagClosed]) -> None:
    revision.open_flags.pop(record.event.reason).closed = record


def _reconciled(revision: Revision, record: Record[ItemReconciled]) -> None:
    if record.carried_from:
        return _reconciled_elsewhere(revision, record)
    revision.reconciliation = record
    while revision.unsettled:
        revision.tally.changed(revision.unsettled.popitem()[0])
    for flag in revision.open_flags.values():
        flag.closed = record
    revision.open_flags.clear()
    return None


def _reconciled_elsewhere(revision: Revision, record: Record[ItemReconciled]) -> None:
    """Apply a reconciliation that a merge copied from another paper.

    It settles only the ratings and flags that were copied with it. If both papers were reconciled,
    the later reconciliation stands.
    """
    if not revision.reconciliation or revision.reconciliation.given_at < record.given_at:
        revision.reconciliation = record
    joins = (r.position for r in revision.found or () if not r.carried_from)
    joined_at = max(joins, default=0)
    for name, rater in [*revision.unsettled.items()]:
        if (rater.legacy or rater.ratings[-1]).position > joined_at:
            del revision.unsettled[name]
            revision.tally.changed(name)
    for reason, flag in [*revision.open_flags.items()]:
        if flag.raised.position > joined_at:
            revision.open_flags.pop(reason).closed = record


def move(revision: Revision, version: int) -> None:
    """Put a revision under another rubric version, and assess its ratings again."""
    revision.version, revision.awaits = version, None
    revision.scorer = revision.versions[version - 1]
    for rater in revision.raters.values():
        revision.reassess(rater)


def _moved(revision: Revision, record: Record[ItemMoved]) -> None:
    move(revision, record.event.rubric_version)


def _held(revision: Revision, record: Record[ItemHeld]) -> None:
    revision.awaits = record.event.rubric_version
    revision.tally.all_changed()


_APPLY: dict[type, Callable[[Revision, Record[Any]], None]] = {
    ItemSubmitted: _submitted,
    ItemRevised: _submitted,
    RaterScored: _rated,
    JudgeRuled: _rated,
    LegacyVerdictRecorded: _legacy,
    JudgeFailed: _failed,
    FactualityRecorded: _verified,
    QuotationChecked: _quotation_checked,
    RatingRetracted: _retracted,
    FlagRaised: _flag_raised,
    FlagRemarked: _flag_remarked,
    FlagClosed: _flag_closed,
    ItemReconciled: _reconciled,
    ItemMoved: _moved,
    ItemHeld: _held,
    ItemTagged: _tagged,
    ItemEnrolled: _enrolled,
    ItemFound: _found,
    PaperJoined: _found,
    PapersSeparated: _found,
    ItemAdvanced: _advanced,
    TrialRated: _trial_answered,
    TrialFailed: _trial_answered,
    RetestRated: _retested,
    RetestFailed: _retested,
}
