"""The tags that items have, for checking those that a query names."""

from collections.abc import Mapping

from verdict_ledger.domain.errors import InvalidInput, NotFound, Refused, suggestion
from verdict_ledger.domain.handles import handle_key, spelling_among
from verdict_ledger.domain.items.tags import Scope, Wanted
from verdict_ledger.domain.remedies import Job, remedy
from verdict_ledger.domain.text import clean_id, some_of
from verdict_ledger.projections.cards.table import CARDS
from verdict_ledger.projections.engine.packing import unpack_tags, with_tags
from verdict_ledger.projections.engine.store import Store

_MOST_LISTED = 30
# Each tag's name, with the values that it has.
KnownTags = dict[str, set[str]]


def known_tags(store: Store, rubric: str | None) -> KnownTags:
    known: KnownTags = {}
    for (packed,) in store.tally(CARDS, ("tags",), {"rubric": rubric}):
        for name, value in unpack_tags(packed).items():
            known.setdefault(name, set()).add(value)
    return known


def checked_name(known: KnownTags, name: str) -> str:
    name = clean_id(name, "tag")
    if found := spelling_among(name, sorted(known)):
        return found
    there = f"Tags: {some_of(sorted(known), _MOST_LISTED)}." if known else "No item has a tag."
    raise NotFound(f"There is no tag {name!r}.{suggestion(name, known)} {there}")


def checked_where(store: Store, rubric: str | None, where: Wanted | None) -> Scope:
    """The wanted tags, spelt as they are stored.

    One that no item has is refused as a likely typo.
    """
    if not isinstance(where, Mapping | None):
        raise InvalidInput("where must be a dict of tags.", "where")
    known, checked = known_tags(store, rubric) if where else {}, dict[str, set[str]]()
    for given, values in (where or {}).items():
        name = checked_name(known, given)
        several = values if values and isinstance(values, list | tuple) else [values]
        wanted = {clean_id(value, name) for value in several}
        checked.setdefault(_stored_name(store, rubric, known, name, wanted), set()).update(wanted)
    return {
        name: sorted(chosen) if len(chosen) > 1 else min(chosen) for name, chosen in checked.items()
    }


def _stored_name(
    store: Store, rubric: str | None, known: KnownTags, name: str, wanted: set[str]
) -> str:
    """The one spelling of a tag's name under which items have the wanted values.

    Items may spell a name in different ways, and a query can match only one of them.
    """
    spellings = [other for other in sorted(known) if handle_key(other) == handle_key(name)]
    values = {each for other in spellings for each in known[other]}
    for value in sorted(wanted - values):
        raise NotFound(
            f"No item has {name}={value}.{suggestion(value, values)} "
            f"Its values: {some_of(sorted(values), _MOST_LISTED)}."
        )
    having = [(other, min(matched)) for other in spellings if (matched := wanted & known[other])]
    if len(having) > 1:
        with_first_spelling = {"rubric": rubric, "tags": with_tags(dict(having[:1]))}
        items = {item for (item,) in store.tally(CARDS, ("item",), with_first_spelling)}
        raise Refused(
            f"Some items have {'='.join(having[0])} and others {'='.join(having[1])}, so either "
            f"would leave some out. These have the first: {some_of(sorted(items), _MOST_LISTED)}."
            + remedy("Remove it from each with ", Job("tag"), ", and then set the other.")
        )
    return having[0][0]
