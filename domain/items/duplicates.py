"""Whether an entry of an imported file is already in the ledger."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, Literal

from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.items.commands import Command, Rate, RecordFailure, Retract, stored_time
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.events import (
    ItemEvent,
    ItemSubmitted,
    JudgeFailed,
    Rating,
    RatingRetracted,
)
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.judges.versions import prompt_id_of
from verdict_ledger.domain.record import Record, timestamp
from verdict_ledger.domain.rubrics.model import label_text
from verdict_ledger.domain.rubrics.scoring import VERDICTS


def imported_before(
    item: Item, command: Command, kind: type[ItemEvent], matches: Callable[[Any], bool]
) -> bool:
    """Whether the item has as many matching events of this kind as the file has given so far."""
    if command.origin is None:
        return False
    # The same content is a duplicate whenever it was sent. The same rating at another time is new.
    when = None if kind is ItemSubmitted else stored_time(command)
    candidates = item.records_by(_kind_and_time)[kind.topic, when]
    return command.origin.occurrence <= sum(
        matches(record.event) and _same_revision(item, command, record.event.revision)
        for record in candidates
    )


def _kind_and_time(record: Record[Any]) -> Hashable:
    if isinstance(record.event, ItemSubmitted):
        return ItemSubmitted.topic, None
    return record.event.topic, record.occurred_at


def _same_revision(item: Item, command: Command, revision: int) -> bool:
    """Whether the command could be about this revision. Scores for other content are new."""
    seen, content = getattr(command, "revision", None), item.revisions[revision - 1].content
    return not isinstance(seen, Content) or content is None or is_content_of(item, seen, content)


def is_content_of(item: Item, seen: Content, content: Content) -> bool:
    """Whether `seen`, the content that a file gives, is a revision's `content`.

    An erased field matches anything, unless another revision matches word for word.
    """
    if seen.restates(content):
        return True
    return (
        bool(item.erased)
        and seen.without(content.erased()).restates(content)
        and not any(other.content and seen.restates(other.content) for other in item.revisions)
    )


def rating_imported_before(item: Item, command: Rate, rater: str) -> bool:
    """Whether the item has this rating as many times as the file has given it so far."""
    assert command.origin is not None
    run, recorded = (rater, command.model or None, command.run or None, stored_time(command)), 0
    revisions = [r.number for r in item.revisions if _same_revision(item, command, r.number)]
    stated = [command.stated_verdict] if command.stated_verdict else [None, *VERDICTS]
    ratings = item.records_by(_rating_key)
    matching: Sequence[Record[Rating]]
    for version, scorer in enumerate(item.versions, 1):
        with suppress(InvalidInput):
            scores = frozenset(scorer.read(command.scores).items())
            for matching in (
                ratings[run, version, scores, r, s] for r in revisions for s in stated
            ):
                if command.prompt_id:
                    matching = [record for record in matching if _may_have_prompt(record, command)]
                # A row that names no round matches a rating in any round, as an export's rows must.
                recorded += (
                    _count_in_round(matching, command.round) if command.round else len(matching)
                )
    return command.origin.occurrence <= recorded


def _may_have_prompt(record: Record[Rating], command: Rate) -> bool:
    """Whether a stored rating's prompt could be the one that the row names.

    A row that names no prompt matches any. A rating that was stored without its prompt matches only
    if the row has a time, which then identifies it.
    """
    recorded = prompt_id_of(record.event)
    return command.prompt_id in (None, recorded) or (not recorded and bool(command.occurred_at))


def _count_in_round(ratings: Sequence[Record[Rating]], name: str) -> int:
    return sum(record.event.round == name for record in ratings)


def _run_of(record: Record[Rating]) -> Hashable:
    return record.event.rater, record.event.model, record.event.run, record.occurred_at


def _rating_key(record: Record[Any]) -> Hashable:
    if not isinstance(event := record.event, Rating):
        return None
    scores, stated = frozenset(event.scores.items()), getattr(event, "stated_verdict", None)
    return _run_of(record), event.rubric_version, scores, event.revision, stated


def _run_and_row(record: Record[Any]) -> Hashable:
    return (_run_of(record), record.origin) if isinstance(record.event, Rating) else None


def new_scores(item: Item, command: Rate, rater: str) -> Mapping[str, object]:
    """The row's scores, less any that an earlier import of the same row recorded.

    If a row has only gained scores, its old ones must not undo a correction made since.
    """
    scores = dict(command.scores)
    run = (rater, command.model or None, command.run or None, stored_time(command))
    for record in item.records_by(_run_and_row)[run, str(command.origin)]:
        before = {name: label_text(score) for name, score in record.event.scores.items()}
        is_subset = before.items() < command.scores.items() and record.event.round == command.round
        is_subset = is_subset and _may_have_prompt(record, command)
        if is_subset and _same_revision(item, command, record.event.revision):
            scores = {name: score for name, score in scores.items() if name not in before}
    return scores


def is_already_imported(item: Item, command: Command) -> bool:
    """Whether this rating, failure or retraction was imported before, ignoring any remarks."""
    if isinstance(command, Rate):
        has_rated = item.records_by(_rater_and_kind)[command.rater, command.kind]
        return bool(has_rated) and rating_imported_before(item, command, command.rater)
    if isinstance(command, RecordFailure):
        run = command.rater, command.model, command.run
        return imported_before(
            item, command, JudgeFailed, lambda e: (e.rater, e.model, e.run) == run
        )
    if isinstance(command, Retract):
        return imported_before(item, command, RatingRetracted, lambda e: e.rater == command.rater)
    return False


def _rater_and_kind(record: Record[Any]) -> Hashable:
    return (record.event.rater, record.event.kind) if isinstance(record.event, Rating) else None


def overwritten_score_state(
    item: Item, command: Rate, first_given: datetime, first_times: Collection[str]
) -> Literal["new", "held", "undecided"]:
    """Whether one score is new, from a tool that overwrites a score when it is edited.

    The answer is `held` if the ledger has the score or a later one, and `undecided` if the times
    cannot tell. `first_given` is when the score was first given, and the command's time is that of
    any known edit. A record dated at one of `first_times` may come from an export that hid a later
    edit.
    """
    [(dimension, value)] = command.scores.items()
    since, edited = timestamp(first_given), stored_time(command) or ""
    history = [
        (label_text(record.event.scores[dimension]), record.occurred_at, record.recorded_at)
        for record in item.records_by(_rater_and_kind)[command.rater, command.kind]
        if dimension in record.event.scores and record.event.run == command.run
        if record.occurred_at and record.occurred_at >= since
    ]
    if not any(score == value and (edited == since or at <= edited) for score, at, _ in history):
        return "new"
    score, at, recorded = history[-1]
    if score == value:
        return "held"
    if edited == since:
        return "undecided"
    if at >= edited:
        return "held"
    return "new" if at not in first_times or recorded < edited else "undecided"
