"""Rating blind: which item comes next, and all that a rater may see of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.items.events import Content
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.items.status import asked_of_raters, finished_raters, scores_so_far
from verdict_ledger.domain.research.catalogue import SubRequirement
from verdict_ledger.domain.rubrics.model import Dimension, Scores
from verdict_ledger.projections.cards.table import CARDS, rated_by
from verdict_ledger.projections.engine.packing import unpack_names, with_count
from verdict_ledger.projections.engine.store import Above, Store, Where
from verdict_ledger.projections.rounds.table import rounds_of


@dataclass(frozen=True, slots=True)
class Task:
    """It leaves out an item's details, where a source's own verdicts may lie."""

    item: str
    rubric: str
    rubric_version: int
    revision: int
    text: str | None
    evidence: str | None
    requirement: str | None
    requirement_text: str | None
    query: str | None
    plan: list[dict[str, Any]] | None
    source: str | None
    title: str | None
    year: str | None
    dimensions: dict[str, Dimension]
    # This rater's own so far, and whether that is all of them.
    scores: Scores
    finished: bool


@dataclass(frozen=True, slots=True)
class Workload:
    rubric: str
    items: int
    rated: int


def task_of(item: Item, name: str, catalogue: Sequence[SubRequirement]) -> Task:
    revision = item.latest
    name = spelling_among(name, revision.raters) or name
    content, rater = revision.content or Content(), revision.raters.get(name)
    rubric = revision.versions[revision.rating_version - 1].rubric
    title, year = ((content.details or {}).get(field) for field in ("title", "year"))
    return Task(
        item=item.id,
        rubric=item.rubric,
        rubric_version=revision.rating_version,
        revision=revision.number,
        text=content.text,
        evidence=content.evidence,
        requirement=content.requirement,
        requirement_text=next((e.text for e in catalogue if e.id == content.requirement), None),
        query=content.query,
        plan=content.plan and [{"aspect": step.get("aspect")} for step in content.plan],
        source=content.source,
        title=title and str(title),
        year=year and str(year),
        dimensions={
            n: rubric.dimensions[n].model_copy(deep=True) for n in asked_of_raters(revision)
        },
        scores=dict(scores_so_far(revision, rater)) if rater else {},
        finished=name in finished_raters(revision),
    )


def draw(store: Store, rater: str, rubric: str | None, after: str | None) -> list[str]:
    """The stream of the first unfinished item after a random place in the shuffled order.

    A round's items come first.
    Sorting all items for each rater would slow down as the ledger grows; this is one index probe.
    """
    start = int.from_bytes(sha256(ascii((rater, after)).encode()).digest()[:4])
    unrated: Where = {"rubric": rubric, "rated_by": rated_by(rater, wanted=False)}
    theirs = [
        {**unrated, "rounds": with_count(row.key)}
        for row in rounds_of(store, rubric)
        if row.open and (not row.raters or spelling_among(rater, unpack_names(row.raters)))
    ]
    rows = []
    for where in [*theirs, unrated]:
        for place in (start, -1):
            rows += store.select(CARDS, {**where, "shuffled": Above(place)}, ("shuffled",), limit=2)
            if others := [row.key for row in rows if row.item != after]:
                return others[:1]
    return [row.key for row in rows[:1]]


def read_workload(store: Store, rater: str) -> list[Workload]:
    rated = store.tally(CARDS, ("rubric",), {"rated_by": rated_by(rater)})
    items = store.tally(CARDS, ("rubric",), {})
    return [Workload(key[0], count, rated.get(key, 0)) for key, count in sorted(items.items())]
