"""A row per revision holds who gave which label, and a query counts the patterns."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from verdict_ledger.domain.items.state import Item, Rater, Revision
from verdict_ledger.domain.rubrics import codes
from verdict_ledger.domain.rubrics.model import Kind
from verdict_ledger.projections.engine import packing
from verdict_ledger.projections.engine.projection import Projection
from verdict_ledger.projections.engine.store import Above, AnyOf, Store, Table, Where

# Each rater of a revision, with their kind and their category on one series, if they gave one.
Pattern = tuple[tuple[str, Kind, int | None], ...]


class VoteRow(NamedTuple):
    key: str
    rubric: str
    version: int
    panel: str
    # The panel's votes on each basis.
    independent: str
    current: str
    # The judges whose calls have all failed.
    failed: str | None


VOTES = Table("votes", VoteRow, indexes=(("failed",),))


class Votes(Projection):
    tables = (VOTES,)

    def flush(self, items: Collection[Item]) -> None:
        rows = [
            _row(item, revision)
            for item in items
            for revision in item.revisions
            if revision.heard_from or revision.failures
        ]
        self.store.put(VOTES, rows)


def _panel(revision: Revision) -> list[Rater]:
    return [rater for _, rater in sorted(revision.raters.items()) if rater.ratings]


def _row(item: Item, revision: Revision) -> VoteRow:
    raters, width = _panel(revision), len(revision.scorer.series)
    independent = [rater.independent.code for rater in raters]
    current = [rater.current.code for rater in raters]
    first = packing.pack_votes(independent, width)
    return VoteRow(
        packing.pack_names([item.stream, str(revision.number)]),
        item.rubric,
        revision.version,
        packing.pack_panel([(rater.kind, rater.name) for rater in raters]),
        first,
        first if current == independent else packing.pack_votes(current, width),
        packing.pack_names(sorted(revision.failures.keys() - revision.raters.keys()))
        if revision.failures
        else None,
    )


def verdict_pattern(revision: Revision) -> Pattern:
    return tuple(
        (r.name, r.kind, codes.category_in(r.independent.code, 0)) for r in _panel(revision)
    )


def count_patterns(
    store: Store, rubric: str, versions: list[int], basis: str, series: int
) -> Counter[Pattern]:
    where: Where = {"rubric": rubric, "version": AnyOf(versions)}
    patterns: Counter[Pattern] = Counter()
    for (panel, votes), count in store.tally(
        VOTES, ("panel", packing.votes_on(basis, series)), where
    ).items():
        said = zip(packing.unpack_panel(panel), codes.unpack(votes), strict=True)
        patterns[tuple((name, kind, category) for (kind, name), category in said)] += count
    return patterns


def count_revisions(store: Store, rubric: str, versions: list[int]) -> int:
    where: Where = {"rubric": rubric, "version": AnyOf(versions)}
    return sum(store.tally(VOTES, ("version",), where).values()) if versions else 0


def count_failures(store: Store, rubric: str) -> Counter[str]:
    """By judge."""
    failures: Counter[str] = Counter()
    where: Where = {"rubric": rubric, "failed": Above("")}
    for (names,), count in store.tally(VOTES, ("failed",), where).items():
        failures.update(dict.fromkeys(packing.unpack_names(names), count))
    return failures


def known_raters(store: Store, rubric: str | None = None) -> dict[str, Kind]:
    panels = sorted(store.tally(VOTES, ("panel",), {"rubric": rubric}))
    return {name: kind for (panel,) in panels for kind, name in packing.unpack_panel(panel)}


def any_scores(store: Store, rubric: str) -> bool:
    return bool(store.select(VOTES, {"rubric": rubric, "panel": Above("")}, limit=1))
