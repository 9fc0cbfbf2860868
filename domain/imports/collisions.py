"""An import may bring another system's outputs under ids that the ledger already has.

If they were recorded as revisions, they would replace the outputs that they were meant to be
compared with. Only the user knows which was meant, so such an import is refused until they say.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from verdict_ledger.domain.erasure.returning import without_erased
from verdict_ledger.domain.errors import LedgerError, Refused, quoted
from verdict_ledger.domain.items.commands import Submit, Tag
from verdict_ledger.domain.items.events import ItemRevised, ItemSubmitted
from verdict_ledger.domain.items.revisions import submit
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.items.tags import changes
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.domain.text import counted


class Collision(NamedTuple):
    """What an item has, and what the import would put in its place."""

    item: str
    old: str
    new: str


def retagged_revision(item: Item, texts: Iterable[Submit], tag: Tag) -> Collision | None:
    """New text together with a new value for a tag is probably another release's output."""
    # Ignore an invalid command here. It is refused later, with its row number.
    with suppress(LedgerError):
        recorded, tagged = item.latest.tags, changes(item, tag)
        for name, value in tagged.tags.items() if tagged else ():
            if name in recorded and any(_revises(item, text) for text in texts):
                return Collision(item.id, f"{name}={recorded[name]}", f"{name}={value}")
    return None


def replaces_output(item: Item, last: Submit) -> bool:
    """Whether the file's last answer for this item differs from the item's recorded answer."""
    given, recorded = without_erased(item, last) if item.erased else last, item.latest.content
    return (
        isinstance(given, Submit) and recorded is not None and not given.content.restates(recorded)
    )


def _revises(item: Item, text: Submit) -> bool:
    given = without_erased(item, text) if item.erased else text
    return isinstance(given, Submit) and isinstance(submit(item, given), ItemRevised)


def other_source(item: Item, source: str) -> Collision | None:
    """Whether the item's answer came from another model or eval than `source`.

    That is a collision even if the words are the same. But if the item has ever had this source, an
    old file is only being imported again.
    """
    contents = [r.event.content for r in item.records if isinstance(r.event, ItemSubmitted)]
    if any("source" in content.erased() for content in contents):
        return None
    sources = [content.source for content in contents if content.source]
    return Collision(item.id, sources[-1], source) if sources and source not in sources else None


def retagging_refusal(first: Collision, count: int) -> Refused:
    return _refusal(
        f"This import would revise {counted(count, 'item')} and also change a tag: "
        f"{quoted(first.item)} has {first.old}, and would get other text with {first.new}."
    )


def reused_name_refusal(first: str, count: int) -> Refused:
    return _refusal(
        f"That system already has other answers for {counted(count, 'item')}, such as "
        f"{quoted(first)}."
    )


def other_source_refusal(file: str, first: Collision, count: int) -> Refused:
    return _refusal(
        f"{file} has the answers of {quoted(first.new)}, but for {counted(count, 'item')}, such as "
        f"{quoted(first.item)}, the same id holds an answer of {quoted(first.old)}."
    )


def _refusal(cause: str) -> Refused:
    return Refused(
        f"{cause} Nothing was recorded."
        + remedy(
            "If these are the outputs of another model, release or night, import them by "
            "themselves under a name of their own, with ",
            Option("system", "NAME"),
            ".",
        )
        + remedy("If they are to replace the earlier outputs, give ", Option("revise"), ".")
    )
