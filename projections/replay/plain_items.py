"""Which items a replay can take in groups.

An item is plain if its row in `cards` holds all that a rule can read of it. That is worked out from
the fields of `Revision` and `Rater`: any field that is not listed here must be unset. So an item
that uses a field which is added later is replayed on its own, as long as that field is falsy only
while it is unset.
"""

from operator import attrgetter

from verdict_ledger.domain.items.state import Item, Rater, Revision
from verdict_ledger.projections.engine.packing import pack_names, pack_rating

# The fields that are in the row, or follow from it.
_IN_THE_ROW = {
    *("number", "version", "versions", "scorer", "open_flags", "raters", "tally", "unsettled"),
    *("name", "kind", "position", "ratings", "in_effect", "current", "independent"),
}
# The fields that are not in the row, and that a replay's rules do not read. They are deleted from
# the item that represents a group. So a rule that starts to read one fails at once, and does not
# give one item's answer for the whole group.
_WITHHELD = (
    "began",
    "content",
    "factuality",
    "failures",
    "flags",
    "found",
    "heard_from",
    "quotation",
    "rounds",
    "tags",
    "trials",
)

_REST_OF_REVISION, _REST_OF_RATER = (
    # Each name is given twice, because attrgetter returns a tuple only for two or more.
    attrgetter(*[name for name in kind.__slots__ if name not in {*_IN_THE_ROW, *_WITHHELD}] * 2)
    for kind in (Revision, Rater)
)


def plain_ratings(item: Item) -> str | None:
    """Each rater's kind, categories and name; or None if the item is not plain."""
    revision = item.revisions[0]
    if len(item.revisions) > 1 or revision.scorer.has_numbers or any(_REST_OF_REVISION(revision)):
        return None
    ratings = []
    for rater in revision.raters.values():
        if any(_REST_OF_RATER(rater)) or len(rater.ratings) != 1:
            return None
        event, current = rater.ratings[0].event, rater.current
        if event.rubric_version != revision.version or len(event.scores) != current.coded:
            return None
        ratings.append(pack_rating(rater.kind, current.code, rater.name))
    return pack_names(ratings)


def as_representative(item: Item) -> Item:
    """Delete the fields in which the item may differ from the rest of its group."""
    for name in _WITHHELD:
        delattr(item.latest, name)
    return item
