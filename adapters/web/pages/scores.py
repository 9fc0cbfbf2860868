"""A rubric's dimensions as the fields of a form, for rating and for final scores."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.research.coverage import ASPECT_STATUSES
from verdict_ledger.domain.rubrics.model import Dimension, Rubric, Scores, label_text, labels_in
from verdict_ledger.domain.rubrics.scales import Scale
from verdict_ledger.domain.rubrics.scoring import scorer_of
from verdict_ledger.projections.cards.tasks import Task

_NUMBER = re.compile(r"-?[0-9.]+")


@dataclass(frozen=True)
class ScoreField:
    """The form field for one dimension."""

    scale: Scale

    @property
    def name(self) -> str:
        """It has a prefix, since a dimension may be called "reason" or "note"."""
        return f"score.{self.scale.name}"

    @property
    def off_name(self) -> str:
        """The name of the tick box for "not applicable", which a phone's number pad cannot type."""
        return f"off.{self.scale.name}"

    @property
    def labels(self) -> list[str]:
        return [*self.scale.categories, *filter(None, [self.scale.not_applicable])]

    @property
    def keys(self) -> dict[str, str]:
        """The keys that pick each label: its place in the list or, on a numeric scale, itself."""
        if any(label[0] in "-0123456789" for label in self.scale.categories):
            return {label: label for label in self.labels if _NUMBER.fullmatch(label)}
        return {label: str(place) for place, label in enumerate(self.labels, 1)}

    @property
    def when(self) -> str:
        """The condition under which this dimension is asked, as JSON for the page's script."""
        when = (self.scale.dimension.when or {}).items()
        return json.dumps([[f"score.{on}", list(map(label_text, labels_in(v)))] for on, v in when])

    def read(self, form: Mapping[str, str]) -> Scores:
        scale, typed = self.scale, form.get(self.name, "").strip()
        if scale.not_applicable and self.off_name in form:
            if typed:
                raise InvalidInput(f"Give a number or tick {scale.not_applicable}, not both.")
            typed = scale.not_applicable
        try:
            return {scale.name: scale.read(typed)} if typed else {}
        except InvalidInput:
            raise InvalidInput(f"Give {scale.allowed()}.") from None


def score_fields(dimensions: Mapping[str, Dimension]) -> list[ScoreField]:
    return [ScoreField(Scale(name, spec)) for name, spec in dimensions.items()]


def filled_in(fields: Collection[ScoreField], scores: Scores) -> dict[str, str]:
    given = {}
    for field in fields:
        if (score := scores.get(field.scale.name)) is not None:
            ticked = field.scale.is_number and score == field.scale.not_applicable
            given[field.off_name if ticked else field.name] = label_text(score)
    return given


def read_scores(
    form: Mapping[str, str], rubric: Rubric, asked: Collection[str], *, required: bool
) -> tuple[Scores, dict[str, str]]:
    """The scores, and the errors by field. A score whose condition is no longer met is ignored."""
    scorer = scorer_of(rubric)
    scores: Scores = {}
    mistakes: dict[str, str] = {}
    for field in (ScoreField(scale) for name, scale in scorer.scales.items() if name in asked):
        if field.scale.name in scorer.unasked(scores):
            continue
        try:
            scores |= field.read(form)
        except InvalidInput as error:
            mistakes[field.name] = error.message
        if required and field.scale.name not in scores:
            mistakes.setdefault(
                field.name, "Give a score." if field.scale.ordered else "Choose one."
            )
    return scores, mistakes


@dataclass(frozen=True)
class AspectField:
    name: str
    aspect: str
    given: str | None
    labels = ASPECT_STATUSES


def aspect_fields(task: Task) -> list[AspectField]:
    """Each name has the revision in it, so that a refused form cannot fill in another plan."""
    return [
        AspectField(f"aspect.{task.revision}.{number}", str(step["aspect"]), status)
        for number, (step, status) in enumerate(
            zip(task.plan or (), task.aspects or (), strict=False), 1
        )
    ]


def read_aspects(form: Mapping[str, str], task: Task) -> list[str | None] | None:
    statuses = [form.get(field.name) or None for field in aspect_fields(task)]
    return statuses if any(statuses) else None
