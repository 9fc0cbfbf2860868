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
    """Their complete, unretracted ratings of items' latest revisions, and how each was given."""

    rater: str
    items: int
    blind: int
    imported: int
    other: int


@dataclass(frozen=True, slots=True)
class Reconciler:
    # None for reconciliations that were imported, since the log names only who imported them.
    by: str | None
    items: int
    # How many of those they had rated themselves.
    own: int


@dataclass(frozen=True, slots=True)
class Conflicts:
    """On items' latest revisions, whether settled or not."""

    items: int
    on_verdict: int
    endings: dict[Ending, int]
    settled_by: list[Reconciler]
    # Those on revisions that have since been replaced.
    earlier: int
    # Those of `items` that arose, or arose again, after a reconciliation.
    late: int


@dataclass(frozen=True, slots=True)
class Retractions:
    by_rater: dict[str, int]
    reasons: dict[str, int]


@dataclass(frozen=True, slots=True)
class Conduct:
    # Items with a complete rating, and with two or more, by anyone.
    rated: int
    compared: int
    people: list[Person]
    # At each index, how many items were rated by that many people.
    people_per_item: list[int]
    # People's ratings that lack a score, and those that differ from what they first gave.
    unfinished: int
    changed: int
    # Complete ratings that were given under other descriptions than the rubric now has.
    reworded: int
    # All conflicts, and then the two kinds: those in which people differed from one another, and
    # those that only a model's rating caused.
    conflicts: Conflicts
    people_conflicts: Conflicts
    model_conflicts: Conflicts
    # Items with no conflict whose scores were far enough apart to be flagged.
    score_gaps: int
    # The final words that settled no conflict.
    other_reconciliations: list[Reconciler]
    retractions: Retractions
    # Reconciled against every rater's verdict, and against the reconciliation's own scores.
    overruled: int
    contradicted: int
    # How many items each earlier version of the rubric still decides. Keys are text, as in JSON.
    by_earlier_version: dict[str, int]
    # Items with several revisions, and those that are decided but have an open flag.
    revised: int
    flagged: int


def read_conduct(
    facts: StageFacts, versions: Sequence[Scorer], users: Sequence[Record[Any]], events_at: EventsAt
) -> Conduct:
    """`users` are the events of the accounts."""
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
