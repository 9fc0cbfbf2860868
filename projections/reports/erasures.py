"""The erasures in an item's history. They have a stream of their own, since one may span items."""

from bisect import bisect
from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any

from verdict_ledger.domain.erasure.events import TextErased
from verdict_ledger.domain.erasure.texts import erased_parts
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.record import Record
from verdict_ledger.projections.reports.narration import log_entry
from verdict_ledger.projections.reports.why import HistoryEntry


def erasures_of(item: Item, erasures: Iterable[Record[TextErased]]) -> list[Record[Any]]:
    """Those that took any of its text, each cut down to what it took from this item."""
    # An event that lost only its key's digest, because of a neighbour, has lost no text.
    positions = {record.position for record in item.erased if erased_parts(record.event)}
    own = [replace(record, event=record.event.only(positions)) for record in erasures]
    return [record for record in own if record.event.commitments]


def add_erasures(history: list[HistoryEntry], erasures: Iterable[Record[Any]]) -> None:
    """An erasure leaves the item standing as it did after the step before."""
    for record in erasures:
        place = bisect(history, record.position, key=lambda step: step.position)
        history.insert(place, replace(history[place - 1], **asdict(log_entry(record))))
