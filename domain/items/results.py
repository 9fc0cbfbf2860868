"""What a command did to its item, for the caller who sent it."""

from dataclasses import dataclass
from typing import Any

from verdict_ledger.domain.items.events import ItemRevised, ItemTagged, JudgeRuled, RaterScored
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.record import Record


@dataclass(slots=True)
class CommandResult:
    # False for a repeat, which records nothing.
    recorded: bool
    # The position of its event. For a repeated key, that of the event recorded the first time.
    position: int | None = None
    created_item: bool = False
    began_revision: bool = False
    # It replaced scores by the same rater.
    superseded: bool = False
    # The scores that it replaced are dated later than it is.
    backdated: bool = False
    # How many tags it set or removed.
    tags: int = 0
    # It came with text for a field that was erased, and that text was left out.
    ignored_text: bool = False


def result_of(item: Item, record: Record[Any]) -> CommandResult:
    """`record` holds the command's own event. The item has folded it, and all that followed it."""
    event = record.event
    result = CommandResult(True, record.position, item.records[0] is record)
    if type(event) not in (RaterScored, JudgeRuled):
        result.began_revision = type(event) is ItemRevised
        for each in item.history[record.originator_version - 1 :]:
            result.tags += len(each.event.tags) if type(each.event) is ItemTagged else 0
    elif len(ratings := item.revisions[event.revision - 1].raters[event.rater].ratings) > 1:
        previous = ratings[-2]
        result.superseded = not previous.event.scores.keys().isdisjoint(event.scores)
        # An undated rating counts as the latest, and ~ sorts after any date.
        is_earlier = (record.occurred_at or "~") < (previous.occurred_at or "")
        result.backdated = result.superseded and is_earlier
    return result
