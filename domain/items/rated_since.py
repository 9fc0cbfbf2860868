"""Which of an item's revisions a rater has rated since a position."""

from verdict_ledger.domain.handles import handle_key
from verdict_ledger.domain.items.state import Item, Rater, Revision


def rated_since(item: Item, rater: str, since: int = 1) -> list[tuple[Revision, Rater]]:
    """Each revision with an unretracted rating of theirs that was given or changed since then.

    The name may be in any spelling. An earlier release let one revision hold two spellings of it.
    """
    key = handle_key(rater)
    return [
        (revision, found)
        for revision in item.revisions
        for name, found in revision.raters.items()
        if handle_key(name) == key and found.position >= since
    ]
