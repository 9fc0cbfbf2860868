"""Deciding a command about an item: the result is an event, or None if it repeats a record."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from verdict_ledger.domain import limits
from verdict_ledger.domain.erasure.blanks import RULING
from verdict_ledger.domain.erasure.returning import without_erased
from verdict_ledger.domain.errors import NotFound, Refused
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.handles import Handles, handle_key, named_by
from verdict_ledger.domain.items.advancing import advance
from verdict_ledger.domain.items.answers import record_factuality
from verdict_ledger.domain.items.commands import (
    AboutRevision,
    Advance,
    ByJudge,
    Command,
    Find,
    RaiseFlag,
    Rate,
    Reconcile,
    RecordFactuality,
    RecordFailure,
    RecordLegacyVerdict,
    Retract,
    Submit,
    Tag,
)
from verdict_ledger.domain.items.duplicates import imported_before
from verdict_ledger.domain.items.events import (
    FlagRaised,
    FlagRemarked,
    ItemAdvanced,
    ItemEvent,
    ItemFound,
    ItemMoved,
    ItemSubmitted,
    ItemTagged,
    LegacyVerdictRecorded,
    RaterScored,
    Rating,
    RatingRetracted,
    RetestFailed,
    RetestRated,
    TrialFailed,
    TrialRated,
)
from verdict_ledger.domain.items.flags import review_flags
from verdict_ledger.domain.items.late_answers import check_revision_is_clear
from verdict_ledger.domain.items.own_calls import pipeline_prompt_id, with_provenance
from verdict_ledger.domain.items.ratings import rate, record_failure, record_legacy
from verdict_ledger.domain.items.reconciling import reconcile
from verdict_ledger.domain.items.retractions import close_rulings_flag
from verdict_ledger.domain.items.revisions import check_as_seen, revision_seen, submit
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.items.status import has_finished
from verdict_ledger.domain.items.tags import changes, tag
from verdict_ledger.domain.items.versions import fits
from verdict_ledger.domain.judges.events import TrialOpened
from verdict_ledger.domain.judges.trials import decide_trial_event
from verdict_ledger.domain.papers.finding import find
from verdict_ledger.domain.papers.stored import has_seen_its_ratings
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.retests.rating import rate_again
from verdict_ledger.domain.retests.state import Retest
from verdict_ledger.domain.text import check_reason, check_text, clean_handle, clean_id, listed

ByRater = Rate | RecordFailure | RecordLegacyVerdict | Retract
_CHECKED_AGAINST_SEEN = (Rate, RaiseFlag)
_MAY_BE_IN_A_TRIAL = (Rate, RecordFailure)
_DECIDING_NOTHING = (ItemTagged, TrialRated, TrialFailed, RetestRated, RetestFailed)


def trial_wanted(item: Item, command: Command, handles: Handles) -> TrialOpened | None:
    """The trial that a command names, as it would be opened if it were new."""
    if not isinstance(command, _MAY_BE_IN_A_TRIAL) or command.trial is None:
        return None
    return TrialOpened(
        trial=clean_id(command.trial, "trial", limits.NAME_CHARACTERS),
        rater=handles.spelt(clean_handle(command.rater)),
        model=(command.model and check_text(command.model, "model")) or None,
        prompt_id=pipeline_prompt_id(command),
        definition=item.versions[-1].rubric,
    )


def decide(
    item: Item,
    command: Command,
    governance: Governance,
    trial: TrialOpened | Retest | None = None,
    by: str = "",
) -> ItemEvent | None:
    """The event that a command records, or None if it would add nothing.

    `trial` is the trial or the retest that the command goes into, and `by` is who acts.
    """
    if isinstance(command, ByRater):
        rater = _first_spelling(item, clean_handle(command.rater), governance.handles)
        command = command if rater == command.rater else replace(command, rater=rater)
    if isinstance(command, ByJudge) and (command.prompt_id or command.messages or command.reply):
        command = with_provenance(command)
    if isinstance(command, _CHECKED_AGAINST_SEEN):
        check_as_seen(item, command)
    if item.erased:
        command = without_erased(item, command)
    if isinstance(command, Reconcile):
        governance.check_not_suspended(by, "reconcile")
        return reconcile(item, command, by)
    if isinstance(command, RaiseFlag):
        return _flag(item, command, by)
    event: ItemEvent | None
    if trial and isinstance(command, _MAY_BE_IN_A_TRIAL):
        event = (
            rate_again(item, command, trial)
            if isinstance(trial, Retest)
            else decide_trial_event(item, command, trial)
        )
    else:
        event = _RULES[type(command)](item, command)
    # These checks come after the rule, so that a row which was imported before counts as a
    # duplicate and is not refused.
    if event and len(item.revisions) > 1 and isinstance(command, AboutRevision):
        check_revision_is_clear(item, command, event)
    if governance.suspended and isinstance(event, Rating | LegacyVerdictRecorded):
        governance.check_not_suspended(event.rater)
    if type(event) is RaterScored and _could_see_others(item, event, command, governance):
        return event.model_copy(update={"blind": False})
    return event


def _could_see_others(
    item: Item, rating: RaterScored, command: Command, governance: Governance
) -> bool:
    """Whether the rater could have seen others' ratings, so that this rating is not blind."""
    finishes = governance.finishes
    if (finishes.for_good or finishes.for_now) and finishes.opened(item, rating.rater):
        return True
    if item.revisions and not command.origin:
        # A rater who has given every score may see the others' ratings, so any change that they
        # then make is not blind.
        revision = item.revisions[rating.revision - 1]
        if len(revision.raters) > 1 and has_finished(revision, rating.rater):
            return True
    return bool(item.revisions and item.revisions[-1].found) and has_seen_its_ratings(
        item, rating.rater
    )


def _first_spelling(item: Item, name: str, handles: Handles) -> str:
    """A rater's name as the ledger first spelt it.

    An earlier release let each item have a spelling of its own, and such an item keeps it.
    """
    if (key := handle_key(name)) not in item.rater_keys:
        return handles.first.get(key, name)
    if name in item.latest.raters:
        return name
    spellings = [record.event.rater for record in item.records_by(_rater_key)[key]]
    return name if name in spellings else spellings[0]


def _rater_key(record: Record[Any]) -> str | None:
    name = named_by(record.event)
    return name and handle_key(name)


def _submit(item: Item, command: Submit) -> ItemEvent | None:
    # The tags are checked first, so that a bad tag refuses the content too.
    tagged = changes(item, command)
    return submit(item, command) or tagged


def following_events(item: Item, command: Command, event: ItemEvent) -> Iterator[ItemEvent]:
    """The further events that a command records, once its first has been folded into the item.

    The caller must fold each of these too, before it asks for the next.
    """
    if type(event) not in _DECIDING_NOTHING:
        yield from consequences(item.revisions[event.revision - 1])
        if type(command) is not Rate:
            yield from _text_and_tags(item, command)


def consequences(revision: Revision) -> Iterator[ItemEvent]:
    """The events that follow any change to a revision: a move to a later version, and flags.

    The move comes first, because the flags depend on the rubric version.
    """
    if revision.awaits and fits(revision, revision.awaits):
        # A held item moves as soon as it has been re-rated.
        yield ItemMoved(revision=revision.number, rubric_version=revision.awaits)
    if revision.open_flags and (closed := close_rulings_flag(revision)):
        yield closed
    yield from review_flags(revision)


def _text_and_tags(item: Item, command: Command) -> Iterator[ItemEvent]:
    """Events for any text and tags that the command gave, but its first event does not hold."""
    arrived = type(item.records[-1].event) in (ItemFound, ItemAdvanced)
    if arrived and item.erased:
        command = without_erased(item, command)
    if (
        arrived
        and isinstance(command, Find | Advance)
        and command.content
        and not item.latest.content
    ):
        latest = item.latest
        yield ItemSubmitted(
            revision=latest.number, rubric_version=latest.version, content=command.content
        )
    if isinstance(command, Submit) or (arrived and isinstance(command, Advance)):
        yield from filter(None, [changes(item, command)])


def _retract(item: Item, command: Retract) -> ItemEvent | None:
    reason, rater = check_reason(command.reason), command.rater
    if imported_before(item, command, RatingRetracted, lambda event: event.rater == rater):
        return None
    if command.origin and not item.revisions:
        return None
    revision = revision_seen(item, command)
    if rater not in revision.raters:
        if command.origin:
            return None
        others = listed(list(revision.raters)) or "nobody"
        raise NotFound(
            f"{rater!r} has no rating of {item.id!r} to retract. It is rated by {others}."
        )
    return RatingRetracted(revision=revision.number, rater=rater, reason=reason)


def _flag(item: Item, command: RaiseFlag, by: str) -> ItemEvent | None:
    note = check_reason(command.reason)
    if RULING.match(note):
        raise Refused("That reason reads as a ruling of the Senate. Put it in other words.")
    revision = revision_seen(item, command)
    if not (flag := revision.open_flags.get("manual")):
        return FlagRaised(revision=revision.number, reason="manual", note=note)
    repeats = item.records_by(_doubt_key)[revision.number, handle_key(by), note]
    if repeats and repeats[-1].position >= flag.raised.position:
        return None
    return FlagRemarked(revision=revision.number, note=note)


def _doubt_key(record: Record[Any]) -> tuple[int, str, str] | None:
    """What makes two manual flags or remarks the same: the revision, the author and the words."""
    if isinstance(event := record.event, FlagRaised | FlagRemarked):
        return event.revision, handle_key(record.by), event.note
    return None


_RULES: dict[type[Command], Callable[[Item, Any], ItemEvent | None]] = {
    Submit: _submit,
    Tag: tag,
    Rate: rate,
    RecordLegacyVerdict: record_legacy,
    RecordFailure: record_failure,
    RecordFactuality: record_factuality,
    Retract: _retract,
    Find: find,
    Advance: advance,
}
