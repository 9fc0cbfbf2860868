"""What each judge and trial of a stage was, and what it did."""

from collections import Counter
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from verdict_ledger.domain.erasure.blanks import ERASED
from verdict_ledger.domain.items.events import (
    JudgeFailed,
    JudgeRuled,
    LegacyVerdictRecorded,
    Provenance,
    TrialFailed,
    TrialRated,
)
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.items.status import counting_raters
from verdict_ledger.domain.judges.versions import Ruling, id_of_rating, version_of
from verdict_ledger.domain.record import Record
from verdict_ledger.projections.judges.standing import Certificate
from verdict_ledger.projections.judges.validation import Validation


@dataclass(slots=True)
class ModelVersion:
    model: str | None
    served_model: str | None
    # These are None unless the call was recorded.
    settings: dict[str, Any] | None
    prompt_id: str | None
    # None on trial, where the trial has its own copy of a rubric.
    rubric_version: int | None
    position: int
    # Every rating, even if it was replaced or retracted since.
    ratings: int = 0
    imported: int = 0
    # The first and last day of those that are dated, and how many are not.
    first_day: str | None = None
    last_day: str | None = None
    undated: int = 0
    # The system message of the earliest call that still has one, and that call's position.
    prompt: str | None = None
    prompt_position: int | None = None


@dataclass(slots=True)
class Model:
    judge: str
    trial: str | None
    # Whether the trial rated by a candidate rubric.
    candidate: bool = False
    # Items whose latest revision has its rating. Outside a trial, those ratings count.
    items: int = 0
    versions: list[ModelVersion] = field(default_factory=list)
    # Verdicts that came with no scores.
    legacy_verdicts: int = 0
    # Calls that gave no rating, by how they failed.
    failures: dict[str, int] = field(default_factory=dict)
    validations: list[Validation] = field(default_factory=list)
    certificates: list[Certificate] = field(default_factory=list)


class ModelCounter:
    def __init__(self) -> None:
        self._models: dict[tuple[str, str], Model] = {}
        self._versions: dict[tuple[str, str, str, int | None], ModelVersion] = {}

    def see(self, item: Item) -> None:
        for record in item.records:
            event = record.event
            if type(event) in (JudgeRuled, TrialRated):
                self._see_rating(item, record)
            elif type(event) in (JudgeFailed, TrialFailed):
                failures = self._model(event).failures
                failures[event.failure] = failures.get(event.failure, 0) + 1
            elif type(event) is LegacyVerdictRecorded:
                self._model(event).legacy_verdicts += 1
        for rater in counting_raters(item.latest):
            if rater.kind == "judge":
                self._models["", rater.name].items += 1
        for tried in item.latest.trials.values():
            self._model(tried.event).items += type(tried.event) is TrialRated

    def _model(self, event: Any) -> Model:
        trial = getattr(event, "trial", None)
        if (key := (trial or "", event.rater)) not in self._models:
            self._models[key] = Model(event.rater, trial)
        return self._models[key]

    def _see_rating(self, item: Item, record: Record[Ruling]) -> None:
        event, model = record.event, self._model(record.event)
        under = event.rubric_version if isinstance(event, JudgeRuled) else None
        if (
            key := (model.trial or "", model.judge, id_of_rating(event), under)
        ) not in self._versions:
            told = version_of(event, item.versions[-1])
            self._versions[key] = ModelVersion(
                told.model,
                told.served_model,
                deepcopy(told.settings),
                told.prompt_id,
                under,
                record.position,
            )
            model.versions.append(self._versions[key])
        version = self._versions[key]
        version.position = min(version.position, record.position)
        version.ratings += 1
        version.imported += record.channel == "import"
        if day := (record.occurred_at or "")[:10]:
            version.first_day = min(day, version.first_day or day)
            version.last_day = max(day, version.last_day or day)
        else:
            version.undated += 1
        earliest = version.prompt_position is None or record.position < version.prompt_position
        if earliest and (prompt := _instructions(event.provenance)):
            version.prompt, version.prompt_position = prompt, record.position

    def models(self) -> list[Model]:
        """Judges in force, and then trials."""
        for model in self._models.values():
            model.versions.sort(key=lambda version: version.position)
            model.failures = dict(Counter(model.failures).most_common())
        return [self._models[key] for key in sorted(self._models)]


def _instructions(call: Provenance | None) -> str | None:
    messages = call.exchanges[0].messages if call and call.exchanges else []
    said = next((m.get("content") for m in messages if m.get("role") == "system"), None)
    return None if said == ERASED else said
