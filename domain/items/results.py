"""What a command did to its item."""

from dataclasses import dataclass
from typing import Any

from verdict_ledger.domain.items.events import ItemRevised, ItemTagged, JudgeRuled, RaterScored
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.record import Record


@dataclass(slots=True)
class CommandResult:
    """What one command of a batch did to its item.

    - `recorded`: False if the command only repeated what the ledger has.
    - `position`: That of the command's event. For a repeated idempotency key, that of the first
      event.
    - `superseded`: Whether the rating replaced earlier scores by the same rater.
    - `backdated`: Whether the scores that it replaced are dated later than it is.
    - `tags`: How many tags it set or removed.
    - `ignored_text`: Whether it gave text for a field that was erased. That text was left out.
    """

    recorded: bool
    position: int | None = None
    created_item: bool = False
    began_revision: bool = False
    superseded: bool = False
    backdated: bool = False
    tags: int = 0
    ignored_text: bool = False


def result_of(item: Item, record: Record[Any]) -> CommandResult:
    """`record` is the command's first event. The item has folded it, and those that followed it."""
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
