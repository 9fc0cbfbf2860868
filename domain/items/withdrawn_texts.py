"""A file of votes by id may be imported again after the text that they were on was withdrawn.

They must not bring the item back, or land on another of its texts.
"""

from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.handles import handle_key
from verdict_ledger.domain.items.commands import Rate
from verdict_ledger.domain.items.content import alike
from verdict_ledger.domain.items.events import ItemAdvanced, ItemFound, ItemSubmitted, Rating
from verdict_ledger.domain.items.evolving import as_it_was
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.record import timestamp
from verdict_ledger.domain.rubrics.model import Scores


def left_with_its_text(item: Item) -> bool:
    """Such an item comes back only with a text. One that began as a bare id needs none."""
    began_with_text = ItemSubmitted | ItemFound | ItemAdvanced
    return item.withdrawn and isinstance(item.history[0].event, began_with_text)


def went_with_its_text(item: Item, command: Rate) -> bool:
    """Whether this row was imported before, on a text that has since been withdrawn."""
    origin = command.origin
    if not (item.withdrawals and origin) or origin.keeps_text or command.revision is not None:
        return False
    gone = {position for record in item.withdrawals for position in record.event.positions}
    when = timestamp(command.occurred_at) if command.occurred_at else None
    row = handle_key(command.rater), command.run or None, when
    now = item.latest.content if item.revisions else None
    for record in item.history:
        event = record.event
        if not (record.position in gone and record.origin and isinstance(event, Rating)):
            continue
        if row == (handle_key(event.rater), event.run, record.occurred_at):
            then = as_it_was(item, record.position).revisions[event.revision - 1].content
            other_text = then and (not alike(then, now) if now else left_with_its_text(item))
            if other_text and event.scores == _read(item, event, command):
                return True
    return False


def _read(item: Item, like: Rating, command: Rate) -> Scores | None:
    try:
        return item.versions[like.rubric_version - 1].read(command.scores)
    except InvalidInput:
        return None
