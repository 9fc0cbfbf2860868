"""How a stage was rated: by whom and how blind, with its conflicts and retractions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from verdict_ledger.domain.access.blindness import count_kept_blind
from verdict_ledger.domain.items.outcomes import Ending
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rubrics.changes import reworded
from verdict_ledger.domain.rubrics.scoring import Scorer
from verdict_ledger.projections.write_up.flow import commonest_first
from verdict_ledger.projections.write_up.item_facts import Fact
from verdict_ledger.projections.write_up.stage_facts import EventsAt, StageFacts


@dataclass(frozen=True, slots=True)
class Person:
    """How many `items` one person rated in a stage, and how.

    Only complete, unretracted ratings of an item's latest revision count. Each was given `blind` in
    the web app, was `imported`, or was entered in some `other` way.
    """

    rater: str
    items: int
    blind: int
    imported: int
    other: int


@dataclass(frozen=True, slots=True)
class Reconciler:
    """How many `items` one person reconciled. `own` is how many of those they had also rated.

    `by` is null for imported reconciliations, since the log names only who imported them.
    """

    by: str | None
    items: int
    own: int


@dataclass(frozen=True, slots=True)
class Conflicts:
    """The conflicts on items' latest revisions, whether settled or not.

    - `items` is how many items had a conflict, and `on_verdict` how many of those were over the
      verdict.
    - `endings` counts them by how they ended: `open`, `reconciled`, `rerated`, `retracted`,
      `amended` or `other`.
    - `late` counts those that arose, or arose again, after a reconciliation.
    - `earlier` counts the conflicts on revisions that have since been replaced. They are not in
      `items`.
    """

    items: int
    on_verdict: int
    endings: dict[Ending, int]
    settled_by: list[Reconciler]
    earlier: int
    late: int


@dataclass(frozen=True, slots=True)
class Retractions:
    """How many ratings were retracted in a stage, by their rater and by the reason given."""

    by_rater: dict[str, int]
    reasons: dict[str, int]


@dataclass(frozen=True, slots=True)
class Conduct:
    """How a stage was rated.

    - `rated` counts the items with a complete rating by anyone, and `compared` those with two or
      more.
    - `people_per_item` has, at index n, the number of items that n people rated.
    - `unfinished` counts people's ratings that lack a score, and `changed` those that differ from
      what the person first gave.
    - `reworded` counts the complete ratings that were given under an earlier wording of the rubric.
    - `conflicts` is divided into `people_conflicts`, in which people differed from one another, and
      `model_conflicts`, which only a model's rating caused.
    - `score_gaps` counts the items with no conflict whose scores were far enough apart to be
      flagged.
    - `other_reconciliations` are those that settled no conflict.
    - `overruled` counts the items that were reconciled against every rater's verdict, and
      `contradicted` those reconciled against the reconciliation's own scores.
    - `by_earlier_version` has how many items each earlier version of the rubric still decides. Its
      keys are the versions' numbers, as text.
    - `revised` counts the items with several revisions, and `flagged` those that are decided but
      have an open flag.
    """

    rated: int
    compared: int
    people: list[Person]
    people_per_item: list[int]
    unfinished: int
    changed: int
    reworded: int
    conflicts: Conflicts
    people_conflicts: Conflicts
    model_conflicts: Conflicts
    score_gaps: int
    other_reconciliations: list[Reconciler]
    retractions: Retractions
    overruled: int
    contradicted: int
    by_earlier_version: dict[str, int]
    revised: int
    flagged: int


def read_conduct(
    facts: StageFacts, versions: Sequence[Scorer], users: Sequence[Record[Any]], events_at: EventsAt
) -> Conduct:
    """`users` are the events of the web app's accounts, which show who was kept blind."""
    counts = facts.counts
    by_version, by_people, by_raters = (_by_field(counts["panel"], field) for field in range(3))
    rated = by_raters.total() - by_raters[0]
    rated_under = _by_field(counts["person"], 1) + _by_field(counts["judge"], 1)
    retractions = events_at([at for each in facts.details["retraction"].values() for at in each])
    return Conduct(
        rated=rated,
        compared=rated - by_raters[1],
        people=_people(facts, users),
        people_per_item=[by_people[n] for n in range(max(by_people, default=0) + 1)],
        unfinished=facts.total("unfinished"),
        changed=facts.total("changed"),
        reworded=sum(
            count
            for version, count in rated_under.items()
            if version and reworded(versions[version - 1].rubric, versions[-1].rubric)
        ),
        conflicts=_conflicts(facts, None),
        people_conflicts=_conflicts(facts, between_people=True),
        model_conflicts=_conflicts(facts, between_people=False),
        score_gaps=facts.total("score_gap"),
        other_reconciliations=_reconcilers(counts["ruled"]),
        retractions=Retractions(
            commonest_first(_by_field(counts["retraction"], 0)),
            commonest_first(Counter(record.event.reason for record in retractions)),
        ),
        revised=facts.total("revised"),
        overruled=facts.total("overruled"),
        contradicted=facts.total("contradicted"),
        by_earlier_version={str(v): n for v, n in sorted(by_version.items()) if v < len(versions)},
        flagged=facts.total("flagged"),
    )


def _conflicts(facts: StageFacts, between_people: bool | None) -> Conflicts:
    def chosen(kind: str) -> Counter[Fact]:
        counts = Counter[Fact]()
        for (people, *rest), count in facts.counts[kind].items():
            if between_people in (None, people):
                counts[tuple(rest)] += count
        return counts

    conflicts = chosen("conflict")
    return Conflicts(
        items=conflicts.total(),
        on_verdict=_by_field(conflicts, 1)[True],
        endings=dict(sorted(_by_field(conflicts, 0).items())),
        settled_by=_reconcilers(chosen("settled")),
        earlier=chosen("earlier_conflict").total(),
        late=_by_field(conflicts, 2)[True],
    )


def _by_field(counts: Counter[Fact], field: int) -> Counter[Any]:
    """Add up counts of facts by their value at one index."""
    totals = Counter[Any]()
    for fact, count in counts.items():
        totals[fact[field]] += count
    return totals


def _people(facts: StageFacts, users: Sequence[Record[Any]]) -> list[Person]:
    imported, blind = Counter[str](), Counter[str]()
    for (name, _, was_imported), count in facts.counts["person"].items():
        imported[name] += count * was_imported
    for (name, by), spans in facts.details["on_web"].items():
        blind[name] += count_kept_blind(by, spans, users)
    return [
        Person(name, items, blind[name], imported[name], items - blind[name] - imported[name])
        for name, items in sorted(_by_field(facts.counts["person"], 0).items())
    ]


def _reconcilers(counts: Counter[Fact]) -> list[Reconciler]:
    found = [Reconciler(by, items, counts[by, True]) for by, items in _by_field(counts, 0).items()]
    return sorted(found, key=lambda one: (-one.items, one.by or ""))
