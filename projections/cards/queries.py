"""Finding and counting items by their rows."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from verdict_ledger.domain.rubrics.scoring import VERDICTS
from verdict_ledger.projections.cards.searching import terms_of
from verdict_ledger.projections.cards.table import CARDS, FLAGGED, CardRow, rated_by
from verdict_ledger.projections.engine.packing import with_tags
from verdict_ledger.projections.engine.store import Above, AnyOf, Holding, Store, Where, pages


def find_streams(
    store: Store,
    *,
    rubric: str | None,
    status: str | None,
    search: str | None,
    rater: str | None,
    limit: int | None,
    offset: int,
    tags: Mapping[str, str],
    flagged: bool,
    requirement: str | None,
) -> list[str]:
    where: Where = {
        "rubric": rubric,
        "status": status,
        "queue": FLAGGED if flagged else None,
        "requirement": requirement,
        "words": Holding(terms_of(search)) if search else None,
        "rated_by": rated_by(rater),
        "tags": with_tags(tags),
    }
    return [row.key for row in store.select(CARDS, where, limit=limit, offset=offset)]


def tagged_streams(store: Store, rubric: str | None, tags: Mapping[str, str]) -> set[str]:
    where: Where = {"rubric": rubric, "tags": with_tags(tags)}
    return {key for (key,) in store.tally(CARDS, ("key",), where)}


def rows_under(store: Store, rubric: str) -> Iterator[list[CardRow]]:
    return pages(store, CARDS, {"rubric": rubric})


def count_items(store: Store, rubric: str, tags: Mapping[str, str] | None = None) -> int:
    where: Where = {"rubric": rubric, "tags": with_tags(tags)}
    return sum(store.tally(CARDS, ("rubric",), where).values())


def count_claims(store: Store, rubric: str) -> Mapping[tuple[Any, ...], int]:
    """How many items have each requirement, status and exact composite."""
    return store.tally(CARDS, ("requirement", "status", "composite"), {"rubric": rubric})


def count_composites(store: Store, rubric: str) -> Mapping[tuple[Any, ...], int]:
    """How many items have each status and exact composite."""
    return store.tally(CARDS, ("status", "composite"), {"rubric": rubric})


def items_naming(store: Store, rubric: str, requirements: Collection[str]) -> list[str]:
    where: Where = {"rubric": rubric, "requirement": AnyOf(requirements)}
    return [row.item for row in store.select(CARDS, where)] if requirements else []


def versions_in_use(store: Store, rubric: str) -> set[int]:
    """For each item, the version that it has or else the later one that it awaits."""
    places = store.tally(CARDS, ("version", "awaits"), {"rubric": rubric})
    return {awaits or version for version, awaits in places}


def any_decided(store: Store, rubric: str) -> bool:
    return bool(store.select(CARDS, {"rubric": rubric, "status": AnyOf(VERDICTS)}, limit=1))


def any_changed_after(store: Store, position: int) -> bool:
    return bool(store.select(CARDS, {"last_position": Above(position)}, limit=1))
