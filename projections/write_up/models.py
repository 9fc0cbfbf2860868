"""What each judge and trial of a stage was, and what it did."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from verdict_ledger.domain.judges.versions import version_of
from verdict_ledger.domain.rubrics.scoring import Scorer
from verdict_ledger.projections.judges.standing import Certificate
from verdict_ledger.projections.judges.validation import Validation
from verdict_ledger.projections.write_up.item_facts import Fact, system_message
from verdict_ledger.projections.write_up.stage_facts import EventsAt, StageFacts


@dataclass(slots=True)
class ModelVersion:
    """One version of a judge, and the ratings that it gave in a stage.

    - `model` is the model that was asked for, and `served_model` the one that answered.
    - `settings` and `prompt_id` are null unless the call was recorded.
    - `rubric_version` is null in a trial, which has its own copy of the rubric.
    - `position` is that of the version's first rating.
    - `ratings` counts every rating, even if it was replaced or retracted since. Of those, some may
      be `imported` or `undated`. `first_day` and `last_day` are of the dated ones.
    - `prompt` is the system message of the earliest call that still has one, and `prompt_position`
      is that call's position.
    - `endpoints` are the addresses that the ledger called. There are none if it made no call
      itself.
    - `shown_for` counts the ratings whose call shows what the model was sent. `shown` has, for each
      field of an item, how many of those calls sent it.
    """

    model: str | None
    served_model: str | None
    settings: dict[str, Any] | None
    prompt_id: str | None
    rubric_version: int | None
    position: int
    ratings: int = 0
    imported: int = 0
    first_day: str | None = None
    last_day: str | None = None
    undated: int = 0
    prompt: str | None = None
    prompt_position: int | None = None
    endpoints: list[str] = field(default_factory=list)
    shown_for: int = 0
    shown: dict[str, int] = field(default_factory=dict)


@dataclass(slots=True)
class Model:
    """What one judge did in a stage, or in one `trial` there.

    - `candidate` is true if the trial used a candidate rubric.
    - `items` counts the items whose latest revision has its rating. A trial's ratings decide
      nothing.
    - `legacy_verdicts` counts the verdicts that came with no scores.
    - `failures` counts the calls that gave no rating, by how they failed.
    """

    judge: str
    trial: str | None
    candidate: bool = False
    items: int = 0
    versions: list[ModelVersion] = field(default_factory=list)
    legacy_verdicts: int = 0
    failures: dict[str, int] = field(default_factory=dict)
    validations: list[Validation] = field(default_factory=list)
    certificates: list[Certificate] = field(default_factory=list)


def read_models(facts: StageFacts, scorer: Scorer, events_at: EventsAt) -> list[Model]:
    """A stage's judges, and then its trials."""
    names = {fact[:2] for kind in ("ruling", "failure", "legacy") for fact in facts.counts[kind]}
    models = {(trial, judge): Model(judge, trial or None) for trial, judge in sorted(names)}
    for (judge, _), count in facts.counts["judge"].items():
        models["", judge].items += count
    for name, model in models.items():
        model.items += facts.counts["tried"][name]
        model.legacy_verdicts = facts.counts["legacy"][name]
    # The commonest way of failing comes first. A tie goes by the id of the first item that failed.
    failures = sorted(facts.details["failure"].items(), key=lambda f: (-len(f[1]), min(f[1])))
    for (trial, judge, failure), calls in failures:
        models[trial, judge].failures[failure] = len(calls)
    rulings: defaultdict[Fact, dict[Fact, list[Any]]] = defaultdict(dict)
    for fact, calls in facts.details["ruling"].items():
        rulings[fact[:4]][fact[4:]] = calls
    versions = {
        key: _version(calls_by_kind, key[3], scorer, events_at)
        for key, calls_by_kind in rulings.items()
    }
    for (trial, judge, *_), version in versions.items():
        models[trial, judge].versions.append(version)
    # The fullest calls come first, so that the fields are in the order in which they were sent.
    for fact in sorted(facts.counts["sent"], key=lambda fact: (-len(fact), fact[4:])):
        version, count = versions[fact[:4]], facts.counts["sent"][fact]
        endpoint, *fields = fact[4:]
        version.endpoints = sorted({*version.endpoints, endpoint})
        version.shown_for += count * bool(fields)
        version.shown = dict(Counter(version.shown) + Counter(dict.fromkeys(fields, count)))
    for model in models.values():
        model.versions.sort(key=lambda version: version.position)
    return list(models.values())


def _version(
    rulings: dict[Fact, list[Any]], rubric_version: int | None, scorer: Scorer, events_at: EventsAt
) -> ModelVersion:
    """Sum up one version's ratings.

    The keys of `rulings` are (imported, day, has a prompt). Each value lists ratings, as pairs of
    an item's id and a position.
    """
    every = [ruling for some in rulings.values() for ruling in some]
    version = version_of(events_at([min(every)[1]])[0].event, scorer)
    days = [day for _, day, _ in rulings if day]
    prompted = [at for (_, _, prompt), some in rulings.items() if prompt for _, at in some]
    return ModelVersion(
        model=version.model,
        served_model=version.served_model,
        settings=version.settings,
        prompt_id=version.prompt_id,
        rubric_version=rubric_version,
        position=min(position for _, position in every),
        ratings=len(every),
        imported=sum(len(some) for (imported, _, _), some in rulings.items() if imported),
        first_day=min(days, default=None),
        last_day=max(days, default=None),
        undated=sum(len(some) for (_, day, _), some in rulings.items() if not day),
        prompt=system_message(events_at([min(prompted)])[0].event) if prompted else None,
        prompt_position=min(prompted, default=None),
    )
