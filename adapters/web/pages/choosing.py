"""Choosing items by a tag, and listing chosen items a page at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

from verdict_ledger.adapters.web.pages.forms import errors_beside
from verdict_ledger.adapters.web.visitor import Visitor
from verdict_ledger.domain.errors import InvalidInput, NotFound
from verdict_ledger.domain.items.tags import Scope
from verdict_ledger.projections.cards.card import Card

# The size of a page. It is small, since each card is folded from its events.
LISTED = 25


@dataclass(frozen=True)
class Listing:
    cards: list[Card]
    offset: int
    size: int
    more: bool


def listing(
    visitor: Visitor, rubric: str, items: Sequence[str], offset: int = 0, size: int = LISTED
) -> Listing:
    cards = [visitor.card(item, rubric) for item in items[offset : offset + size]]
    return Listing(cards, offset, size, len(items) > offset + size)


def typed_tag(visitor: Visitor, rubric: str, typed: str) -> Scope:
    """The tag in a `where` field, which some item must have. `system=a or b` means either."""
    if not typed.strip():
        return {}
    name, _, value = (part.strip() for part in typed.partition("="))
    if not (name and value):
        raise InvalidInput("Write the tag as NAME=VALUE.", "where")
    wanted: Scope = {name: value}
    if " or " in value and not any(
        value in values for values in visitor.ledger.tags(rubric=rubric).values()
    ):
        wanted = {name: value.split(" or ")}
    with errors_beside("where", InvalidInput, NotFound):
        visitor.ledger.cards(rubric=rubric, where=wanted, limit=1)
    return wanted
