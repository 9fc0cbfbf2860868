"""Rating blind: all that a rater may see of an item."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from verdict_ledger.domain.documents.library import Document
from verdict_ledger.domain.erasure.blanks import ERASED
from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.items.aspects import has_aspects
from verdict_ledger.domain.items.content import Content, TextKind
from verdict_ledger.domain.items.conversations import as_shown
from verdict_ledger.domain.items.events import ItemHeld, ItemMoved, ItemSubmitted
from verdict_ledger.domain.items.papers import Paper, paper_of
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.items.status import (
    asked_of_raters,
    has_finished,
    kind_of_text,
    scores_so_far,
)
from verdict_ledger.domain.items.systems import SYSTEM, output_id, without_author
from verdict_ledger.domain.items.tags import value_of
from verdict_ledger.domain.research.aspects import Statuses
from verdict_ledger.domain.research.catalogue import SubRequirement, requirement_text
from verdict_ledger.domain.retests.rating import retest_asking
from verdict_ledger.domain.retests.state import Retest
from verdict_ledger.domain.rubrics.model import Dimension, Scores
from verdict_ledger.domain.rubrics.scoring import Scorer
from verdict_ledger.projections.documents.quotation import Quotation, quotation_of

_TITLE_CHARACTERS = 80


@dataclass(frozen=True, slots=True)
class Pilot:
    """A round in which several people rate the same sample, to compare their answers.

    It has this many `items`, and each needs this many `ratings`.
    """

    name: str
    items: int
    ratings: int


@dataclass(frozen=True, slots=True)
class Task:
    """An item as a blind rater sees it, with the questions to answer.

    It leaves out others' ratings, and the item's details, which may hold a source's own verdicts.

    - `scores`, `note`, `aspects`: What this rater has given so far. `aspects` is None if the item
      has none to rate.
    - `finished`: Whether this rater has given every score.
    - `extra`: Whether the item can do without this rater's rating.
    - `held_until`: Until when the item is kept for this rater, if it is.
    - `position`: That of the last change to the text or the rubric. Pass it to `rate` as `seen`.
    - `trial`: The retest that asks for this rating, if any. Pass it to `rate` as `trial`.
    - `name`: The id without the name of the system that gave the answer, which might sway a rater.
    - `documents`: The paper's documents, under a rubric that reads full texts. `Ledger.document`
      gives their text.
    - `pilot`: The open pilot that asks for this rating. Other rounds are hidden, since knowing how
      their items were chosen could sway a rater.
    - `seen`: Whether the rater could see others' ratings of the item, because they finished its
      stage. Their rating is then not blind.
    """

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
    scores: Scores
    finished: bool
    extra: bool = False
    held_until: datetime | None = None
    paper: Paper | None = None
    note: str | None = None
    position: int = 0
    aspects: Statuses | None = None
    trial: str | None = None
    messages: list[dict[str, Any]] | None = None
    text_kind: TextKind = "text"
    name: str = ""
    quotation: Quotation = field(default_factory=Quotation)
    documents: list[Document] | None = None
    pilot: Pilot | None = None
    seen: bool = False


@dataclass(frozen=True, slots=True)
class Workload:
    """One rater's work under one rubric.

    - `rated`: How many of the rubric's `items` they have rated.
    - `needed`: How many items need them, leaving out those that are held for others.
    - `redo`: How many of the `needed` items lost a rating to a retraction.
    - `finished`: Whether they have recorded that they have finished this stage.
    - `retest`: Whether a retest waits for them.
    """

    rubric: str
    items: int
    rated: int
    needed: int = 0
    finished: bool = False
    retest: bool = False
    redo: int = 0


def task_of(
    item: Item,
    name: str,
    catalogue: Sequence[SubRequirement],
    *,
    extra: bool,
    held_until: datetime | None,
) -> Task:
    revision = item.latest
    name = spelling_among(name, revision.raters) or name
    content = without_author(revision.content or Content(), revision.tags)
    rater = revision.raters.get(name)
    scorer = revision.rating_scorer
    rubric, statuses = scorer.rubric, (rater.aspects if rater else None) or {}
    aspects = [statuses.get(place) for place, _ in enumerate(content.plan or ())]
    system = value_of(revision.tags, SYSTEM)
    title, year = ((content.details or {}).get(field) for field in ("title", "year"))
    note = rater.ratings[-1].event.note if rater and rater.ratings else None
    return Task(
        item=item.id,
        rubric=item.rubric,
        rubric_version=revision.rating_version,
        revision=revision.number,
        text=content.text,
        evidence=content.evidence,
        requirement=content.requirement,
        requirement_text=requirement_text(catalogue, content.requirement),
        query=content.query,
        plan=content.plan and [{"aspect": step.get("aspect")} for step in content.plan],
        source=content.source,
        title=title and str(title),
        year=year and str(year),
        dimensions={
            n: rubric.dimensions[n].model_copy(deep=True) for n in asked_of_raters(revision)
        },
        scores=dict(scores_so_far(revision, rater)) if rater else {},
        finished=has_finished(revision, name),
        extra=extra,
        held_until=held_until,
        paper=paper_of(revision.content),
        note=None if note == ERASED else note,
        position=_asked_at(item),
        aspects=aspects if has_aspects(scorer, content) else None,
        messages=content.messages and as_shown(content.messages),
        text_kind=kind_of_text(revision),
        name=item.id.removeprefix(output_id(system, "")) if system else item.id,
        quotation=quotation_of(revision),
    )


def title_of(task: Task) -> str:
    """What to call the item in a sentence: a paper's title, or else the task's name."""
    title = task.paper and task.paper.title
    if not title:
        return task.name
    return f"“{title[:_TITLE_CHARACTERS].rstrip()}{'…' * (len(title) > _TITLE_CHARACTERS)}”"


def in_retest(task: Task, item: Item, retests: Sequence[Retest]) -> Task:
    """The task as a retest asks it, without the rater's earlier answers.

    `retests` are the rater's open retests. A task that is in none of them is unchanged.
    """
    if not any(item.stream in retest.drawn for retest in retests):
        return task
    task = replace(task, scores={}, note=None, aspects=task.aspects and [None] * len(task.aspects))
    if not (retest := retest_asking(retests, item)):
        return task
    scorer = item.versions[retest.event.rubric_version - 1]
    asked = asked_of_raters(item.latest, scorer)
    return replace(
        task,
        rubric_version=retest.event.rubric_version,
        dimensions={n: scorer.rubric.dimensions[n].model_copy(deep=True) for n in asked},
        finished=False,
        extra=False,
        held_until=None,
        trial=retest.name,
    )


def _asked_at(item: Item) -> int:
    """The position of the last change to the latest revision's text or rubric version."""
    first, *rest = (r for r in item.records if r.event.revision == item.latest.number)
    changes = [r for r in rest if isinstance(r.event, ItemSubmitted | ItemHeld | ItemMoved)]
    return [first, *changes][-1].position


def unanswered(task: Task, scorer: Scorer, given: Mapping[str, object]) -> list[str]:
    """The dimensions that a rating still lacks, leaving out those whose condition it fails."""
    conditions = {name for condition in scorer.conditions.values() for name in condition}
    unasked = scorer.unasked(scorer.read({n: given[n] for n in conditions if n in given}))
    return [name for name in task.dimensions if name not in given and name not in unasked]
