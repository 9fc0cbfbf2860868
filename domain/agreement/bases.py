"""The history behind a revision's labels: very first scores, failed calls and models used."""

from collections.abc import Iterable

from verdict_ledger.domain.items.events import (
    LegacyVerdictRecorded,
    RaterScored,
    Rating,
    RatingRetracted,
)
from verdict_ledger.domain.items.state import Item, Rater, Revision
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rubrics.model import VERDICT, Kind

# A judge, a model, and the dimensions whose labels came from that model. None means all of them.
ModelUsed = tuple[str, str, tuple[str, ...] | None]


def first_scores(
    item: Item, revision: Revision
) -> tuple[list[tuple[str, Kind, str]], list[tuple[Kind, str]]]:
    """The votes on the basis `first`, and the raters whose ratings were retracted.

    A vote is a rater's name, kind and code. A rater is listed once for each retraction.
    """
    people: dict[str, list[Record[Rating]]] = {}
    kinds: dict[str, Kind] = {}
    retracted = []
    for record in item.records:
        event = record.event
        if event.revision != revision.number:
            continue
        if isinstance(event, RaterScored):
            people.setdefault(event.rater, []).append(record)
            kinds[event.rater] = "human"
        elif isinstance(event, Rating | LegacyVerdictRecorded):
            kinds[event.rater] = "judge"
        elif isinstance(event, RatingRetracted):
            retracted.append((kinds[event.rater], event.rater))
    votes = {n: (r.kind, r.independent.code) for n, r in revision.raters.items() if r.ratings}
    for name, ratings in people.items():
        votes[name] = "human", revision.merged(reversed(ratings), revision.scorer).code
    return [(name, *votes[name]) for name in sorted(votes)], sorted(retracted)


def latest_failures(revision: Revision) -> list[str]:
    """The judges whose latest call on this revision failed."""
    return sorted(
        name
        for name, failure in revision.failures.items()
        if name not in revision.raters or revision.raters[name].position < failure.position
    )


def models_behind(revision: Revision, raters: Iterable[Rater]) -> list[ModelUsed]:
    """The models that gave the judges' latest scores. A rating may name no model."""
    used: list[ModelUsed] = []
    for rater in raters:
        if rater.kind != "judge":
            continue
        if len(rater.ratings) > 1:
            used += _models_of_reruns(revision, rater)
        elif model := rater.ratings[0].event.model:
            used.append((rater.name, model, None))
    return used


def _models_of_reruns(revision: Revision, judge: Rater) -> list[ModelUsed]:
    """A judge that was run again may have its latest scores from several models."""
    scorer, model_by_dimension = revision.scorer, dict[str, str | None]()
    for record in judge.in_effect:
        model_by_dimension |= dict.fromkeys(
            revision.merged([record], scorer).scores, record.event.model
        )
    decisive, used = {*scorer.rubric.approve, *scorer.weights}, list[ModelUsed]()
    for model in sorted({model for model in model_by_dimension.values() if model}):
        series = [name for name, source in model_by_dimension.items() if source == model]
        series += [VERDICT] if decisive.intersection(series) else []
        used.append((judge.name, model, tuple(sorted(series))))
    return used
