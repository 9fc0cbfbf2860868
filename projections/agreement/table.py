"""The table of votes. A row for each revision says who gave which label."""

import json
from collections.abc import Collection
from functools import lru_cache
from typing import Any, NamedTuple

from verdict_ledger.domain.agreement.bases import first_scores, latest_failures, models_behind
from verdict_ledger.domain.items.state import Item, Rater, Revision
from verdict_ledger.domain.rubrics import codes
from verdict_ledger.domain.rubrics.model import Kind
from verdict_ledger.projections.engine import packing
from verdict_ledger.projections.engine.projection import PerItem
from verdict_ledger.projections.engine.store import Above, Store, Table

# Each rater of a revision, with their kind and their label on one dimension, if they gave one.
Pattern = tuple[tuple[str, Kind, int | None], ...]


class VoteRow(NamedTuple):
    key: str
    rubric: str
    version: int
    changed_at: int
    panel: str
    # The panel's votes on each basis.
    independent: str
    current: str
    # The judges whose latest call failed.
    failed: str | None
    tags: str | None
    # What `models_behind` gives, as JSON.
    models: str | None
    # The sets of rounds that it is in, and of those that it has enough ratings for.
    rounds: str | None
    finished_rounds: str | None
    # The rest are null unless a rating was retracted. `retracted` lists the rater of each
    # retraction. The other two give the basis `first`, which is otherwise the same as
    # `independent`.
    retracted: str | None = None
    first_panel: str | None = None
    first: str | None = None


VOTES = Table("votes", VoteRow, indexes=(("failed",), ("retracted",)))


def _vote_rows(items: Collection[Item]) -> list[VoteRow]:
    rows = []
    for item in items:
        retracted = {r.event.revision for r in item.retractions} if item.retractions else ()
        for revision in item.revisions:
            if revision.heard_from or revision.failures:
                row = _row(item, revision)
                if revision.number in retracted:
                    row = _with_first(row, item, revision)
                rows.append(row)
    return rows


def _key(stream: str, revision: int) -> str:
    return packing.pack_names([stream, str(revision)])


def _keys(stream: str, revisions: int) -> list[str]:
    return [_key(stream, number) for number in range(1, revisions + 1)]


VOTE_ROWS = PerItem(VOTES, _vote_rows, keys=_keys)


def _panel(revision: Revision) -> list[Rater]:
    return [rater for _, rater in sorted(revision.raters.items()) if rater.ratings]


def _row(item: Item, revision: Revision) -> VoteRow:
    raters, width = _panel(revision), len(revision.scorer.series)
    independent = [rater.independent.code for rater in raters]
    current = [rater.current.code for rater in raters]
    packed = packing.pack_votes(independent, width)
    models = models_behind(revision, raters)
    return VoteRow(
        _key(item.stream, revision.number),
        item.rubric,
        revision.version,
        item.changed_at,
        packing.pack_panel([(rater.kind, rater.name) for rater in raters]),
        packed,
        packed if current == independent else packing.pack_votes(current, width),
        packing.pack_names(latest_failures(revision)) or None if revision.failures else None,
        packing.pack_tags(revision.tags),
        _as_json(*models) if models else None,
        *(_rounds(revision) if revision.rounds else (None, None)),
    )


def _rounds(revision: Revision) -> tuple[str, str]:
    finished = revision.rounds.keys() - revision.unfinished_rounds().keys()
    return packing.pack_set(revision.rounds), packing.pack_set(sorted(finished))


@lru_cache(maxsize=1_000)
def _as_json(*values: Any) -> str:
    return json.dumps(values)


def _with_first(row: VoteRow, item: Item, revision: Revision) -> VoteRow:
    votes, retracted = first_scores(item, revision)
    return row._replace(
        retracted=packing.pack_panel(retracted) or None,
        first_panel=packing.pack_panel((kind, name) for name, kind, _ in votes),
        first=packing.pack_votes((code for _, _, code in votes), len(revision.scorer.series)),
    )


def verdict_pattern(revision: Revision) -> Pattern:
    return tuple(
        (r.name, r.kind, codes.category_in(r.independent.code, 0)) for r in _panel(revision)
    )


def pattern_of(panel: str, votes: str) -> Pattern:
    cast = zip(packing.unpack_panel(panel), codes.unpack(votes), strict=True)
    return tuple((name, kind, category) for (kind, name), category in cast)


def models_in(packed: str, dimension: str) -> list[tuple[str, str]]:
    """Each judge with each model that its label on this dimension comes from."""
    return [
        (judge, model)
        for judge, model, series in json.loads(packed)
        if series is None or dimension in series
    ]


def known_raters(store: Store, rubric: str | None = None) -> dict[str, Kind]:
    panels = sorted(store.tally(VOTES, ("panel",), {"rubric": rubric}))
    return {name: kind for (panel,) in panels for kind, name in packing.unpack_panel(panel)}


def raters_ever(store: Store) -> set[str]:
    """Everyone who has rated, including those whose ratings have all been retracted."""
    panels = store.tally(VOTES, ("retracted",), {"retracted": Above("")})
    gone = {name for (panel,) in panels for _, name in packing.unpack_panel(panel)}
    return {*known_raters(store), *gone}


def any_scores(store: Store, rubric: str) -> bool:
    return bool(store.select(VOTES, {"rubric": rubric, "panel": Above("")}, limit=1))
