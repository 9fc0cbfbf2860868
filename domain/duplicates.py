"""Whether an entry of a file is one that the ledger already holds."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from verdict_ledger.domain.commands import Command, Rate
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.item import Item
from verdict_ledger.domain.item_events import Content, ItemEvent, ItemSubmitted, Rating
from verdict_ledger.domain.record import timestamp
from verdict_ledger.domain.rubric import label_text


def imported_before(
    item: Item, command: Command, kind: type[ItemEvent], matches: Callable[[Any], bool]
) -> bool:
    if command.origin is None:
        return False
    when = command.occurred_at and timestamp(command.occurred_at)
    # Content is the same content whenever it was sent; an opinion repeated later is a new one.
    timeless = kind is ItemSubmitted
    return command.origin.occurrence <= sum(
        isinstance(record.event, kind)
        and (timeless or record.occurred_at == when)
        and matches(record.event)
        and _same_revision(item, command, record.event)
        for record in item.records
    )


def _same_revision(item: Item, command: Command, event: ItemEvent) -> bool:
    """The same scores for other content are a new rating."""
    seen, content = getattr(command, "revision", None), item.revisions[event.revision - 1].content
    return not isinstance(seen, Content) or content is None or seen.restates(content)


def rating_imported_before(item: Item, command: Rate, rater: str) -> bool:
    def matches(event: Rating) -> bool:
        said = (rater, command.model or None, command.run or None)
        if (event.rater, event.model, event.run) == said:
            with suppress(InvalidInput):
                scores = item.versions[event.rubric_version - 1].read(command.scores)
                stated = getattr(event, "stated_verdict", None)
                return scores == event.scores and command.stated_verdict in (None, stated)
        return False

    return imported_before(item, command, Rating, matches)


def new_scores(item: Item, command: Rate, rater: str) -> Mapping[str, object]:
    """Where a row has only gained scores, those alone: the rest may have been corrected since."""
    scores, place = dict(command.scores), str(command.origin)
    when = command.occurred_at and timestamp(command.occurred_at)
    said = (place, when, rater, command.model or None, command.run or None)
    for record in item.records:
        event = record.event
        if isinstance(event, Rating) and said == (
            record.origin,
            record.occurred_at,
            event.rater,
            event.model,
            event.run,
        ):
            before = {name: label_text(score) for name, score in event.scores.items()}
            part = before.items() < command.scores.items()
            if part and _same_revision(item, command, event):
                scores = {name: score for name, score in scores.items() if name not in before}
    return scores
