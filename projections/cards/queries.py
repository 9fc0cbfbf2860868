"""Finding and counting items by their rows."""

from collections.abc import Collection

from verdict_ledger.domain.items.tags import Wanted
from verdict_ledger.domain.rubrics.scoring import VERDICTS
from verdict_ledger.projections.cards.table import CARDS
from verdict_ledger.projections.engine.packing import with_tags
from verdict_ledger.projections.engine.store import Above, AnyOf, Store, Where


def having_tags(store: Store, streams: list[str], tags: Wanted, rubric: str | None) -> list[str]:
    """Those of these streams whose items have all the tags."""
    if not tags:
        return streams
    tagged = store.tally(CARDS, ("key",), {"rubric": rubric, "tags": with_tags(tags)})
    return [stream for stream in streams if (stream,) in tagged]


def count_items(store: Store, where: Where) -> int:
    return sum(store.tally(CARDS, ("rubric",), where).values())


def versions_in_use(store: Store, rubric: str) -> set[int]:
    """For each item, the version that it has or else the later one that it awaits."""
    places = store.tally(CARDS, ("version", "awaits"), {"rubric": rubric})
    return {awaits or version for version, awaits in places}


def any_items(store: Store, rubrics: Collection[str]) -> bool:
    return any(store.select(CARDS, {"rubric": name}, ("turn",), limit=1) for name in rubrics)


def any_decided(store: Store, rubric: str) -> bool:
    return bool(store.select(CARDS, {"rubric": rubric, "status": AnyOf(VERDICTS)}, limit=1))


def any_changed_after(store: Store, position: int) -> bool:
    return bool(store.select(CARDS, {"last_position": Above(position)}, limit=1))
