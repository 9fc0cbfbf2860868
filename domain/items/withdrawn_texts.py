"""Recognising imported ratings whose text has been withdrawn.

A file that names items only by id may be imported again after their text was withdrawn. Its ratings
must not bring an item back, or attach to another of its texts.
"""

from collections import defaultdict
from collections.abc import Hashable
from contextlib import suppress

from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.handles import handle_key
from verdict_ledger.domain.items.commands import Rate, stored_time
from verdict_ledger.domain.items.content import Content, alike
from verdict_ledger.domain.items.events import ItemAdvanced, ItemFound, ItemSubmitted, Rating
from verdict_ledger.domain.items.evolving import evolve
from verdict_ledger.domain.items.state import Item


def withdrawn_with_its_text(item: Item) -> bool:
    """Whether the item began with a text and was withdrawn. Only a new text can bring it back."""
    began_with_text = ItemSubmitted | ItemFound | ItemAdvanced
    return item.withdrawn and isinstance(item.history[0].event, began_with_text)


def rated_withdrawn_text(item: Item, command: Rate) -> bool:
    """Whether this row was imported before, on a text that has since been withdrawn."""
    origin = command.origin
    if not (item.withdrawals and origin) or origin.keeps_text or command.revision is not None:
        return False
    when = stored_time(command)
    texts_by_row = item.until_next_withdrawal(_texts_rated)
    current_text = item.latest.content if item.revisions else None
    for version, scorer in enumerate(item.versions, 1):
        with suppress(InvalidInput):
            scores = frozenset(scorer.read(command.scores).items())
            row = handle_key(command.rater), command.run or None, when, version, scores
            for rated_text in texts_by_row.get(row, ()):
                if (
                    not alike(rated_text, current_text)
                    if current_text
                    else withdrawn_with_its_text(item)
                ):
                    return True
    return False


def _texts_rated(item: Item) -> dict[Hashable, list[Content]]:
    """For each imported rating that was withdrawn, the texts that it was given on."""
    gone = {position for record in item.withdrawals for position in record.event.positions}
    refolded, texts_by_row = item.blank(), defaultdict[Hashable, list[Content]](list)
    for record in item.history:
        revision, event = evolve(refolded, record), record.event
        if record.position in gone and record.origin and isinstance(event, Rating):
            scores = event.rubric_version, frozenset(event.scores.items())
            texts = texts_by_row[handle_key(event.rater), event.run, record.occurred_at, *scores]
            if revision and revision.content and revision.content not in texts:
                texts.append(revision.content)
    return texts_by_row
