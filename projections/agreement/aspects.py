"""Agreement on the aspects of plans, read from the items' events. Each aspect counts once."""

from collections import defaultdict
from collections.abc import Iterable

from verdict_ledger.domain.agreement.bases import first_scores, latest_failures
from verdict_ledger.domain.items.aspects import (
    StatusByPlace,
    first_statuses_in,
    has_aspects,
    rated_aspects,
)
from verdict_ledger.domain.items.events import RaterScored, Rating
from verdict_ledger.domain.items.state import Item, Rater, Revision
from verdict_ledger.domain.items.status import asked_of_raters
from verdict_ledger.domain.items.tags import Wanted, has_tags, value_of
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.research.coverage import ASPECT_STATUSES
from verdict_ledger.domain.rubrics.model import Kind
from verdict_ledger.projections.agreement.counts import VoteCounts

LABELS = ASPECT_STATUSES[::-1]


def count_aspects(
    items: Iterable[Item],
    basis: str,
    where: Wanted,
    round: str | None,
    group_by: str | None,
) -> tuple[VoteCounts, dict[str | None, VoteCounts]]:
    """The counts for all the items, and for each value of the tag `group_by`."""
    whole, parts = VoteCounts(), defaultdict[str | None, VoteCounts](VoteCounts)
    for item in items:
        for revision in item.revisions:
            if (
                (revision.heard_from or revision.failures)
                and has_aspects(revision.scorer, revision.content)
                and has_tags(revision.tags, where)
                and round in (None, *revision.rounds)
            ):
                _count(whole, item, revision, basis)
                if group_by:
                    _count(parts[value_of(revision.tags, group_by)], item, revision, basis)
    return whole, parts


def _count(counts: VoteCounts, item: Item, revision: Revision, basis: str) -> None:
    raters = revision.raters
    for name in latest_failures(revision):
        counts.failures[name, name in raters and bool(raters[name].aspects)] += 1
    counts.retractions.update(first_scores(item, revision)[1])
    models = {name: _models(revision, r) for name, r in raters.items() if r.kind == "judge"}
    late = {name: _added_late(revision, r) for name, r in raters.items() if r.kind == "human"}
    for counted_basis in {basis, "first"}:
        votes, on_basis = _votes(item, revision, counted_basis), counts.by_basis[counted_basis]
        for place in {place for _, given in votes.values() for place in given}:
            pattern = tuple(
                (name, kind, LABELS.index(given[place]))
                for name, (kind, given) in sorted(votes.items())
                if place in given
            )
            on_basis.patterns[pattern] += 1
            if len(pattern) > 1:
                on_basis.by_item[item.id].append(pattern)
            on_basis.models.update((pattern, n, m) for n in models if (m := models[n].get(place)))
            on_basis.late.update((pattern, name) for name in late if place in late[name])


def _votes(item: Item, revision: Revision, basis: str) -> dict[str, tuple[Kind, StatusByPlace]]:
    votes = {name: (rater.kind, rater.aspects or {}) for name, rater in revision.raters.items()}
    people: dict[str, list[Record[Rating]]] = {}
    if basis == "independent":
        people = {name: r.ratings for name, r in revision.raters.items() if r.kind == "human"}
    elif basis == "first":
        for record in item.records:
            if isinstance(record.event, RaterScored) and record.event.revision == revision.number:
                people.setdefault(record.event.rater, []).append(record)
    for name, ratings in people.items():
        votes[name] = "human", first_statuses_in(ratings, revision.scorer, revision.content)
    return votes


def _models(revision: Revision, judge: Rater) -> dict[int, str | None]:
    """The model behind each of a judge's aspects, by the aspect's place in the plan."""
    return {
        place: record.event.model
        for record in judge.ratings
        for place in rated_aspects(record.event, revision.scorer, revision.content)
    }


def _added_late(revision: Revision, person: Rater) -> set[int]:
    """The aspects that a person first rated after giving every score, so no longer blind."""
    lacking, early = set(asked_of_raters(revision)), set[int]()
    for record in person.ratings:
        if lacking:
            early.update(rated_aspects(record.event, revision.scorer, revision.content))
        lacking -= record.event.scores.keys()
    return (person.aspects or {}).keys() - early
