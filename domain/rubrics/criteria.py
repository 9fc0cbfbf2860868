"""What a review's lead sets in a rubric: its reasons to exclude, and how many people decide.

Whatever else a rubric holds is left as it is.
"""

from collections.abc import Sequence
from typing import Literal

from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.rubrics.model import Dimension, Label, Rubric, label_text, labels_in
from verdict_ledger.domain.rubrics.scales import Scale, spelling

REASON = "reason"
# How a new version bears on ratings that were given already. A rewording does none of these.
Effect = Literal["reasons_asked", "reasons_lost", "reasons_dropped", "more_people", "fewer_people"]
# With these, some items need their raters again.
SENDING_BACK: tuple[Effect, ...] = ("reasons_asked", "reasons_lost", "more_people")


def _when_excluded(rubric: Rubric) -> tuple[str, Label] | None:
    """The dimension and label by which a rater excludes a paper, if the rubric has them."""
    for name, spec in rubric.dimensions.items():
        for label in spec.labels if name in rubric.approve else ():
            if spelling(label) in ("exclude", "excluded"):
                return name, label
    return None


def reasons_of(rubric: Rubric) -> list[str] | None:
    """The rubric's reasons to exclude, which may be none.

    The answer is None if the form cannot edit them: they must be the labels of one nominal
    dimension, `reason`, that is asked for on exclusion.
    """
    others = {name: spec for name, spec in rubric.dimensions.items() if name != REASON}
    if not (excluded := _when_excluded(rubric)) or any(
        spec.when or name.casefold() == REASON for name, spec in others.items()
    ):
        return None
    if not (spec := rubric.dimensions.get(REASON)):
        return []
    when = [(name, *labels_in(labels)) for name, labels in (spec.when or {}).items()]
    plain = spec.type == "nominal" and when == [excluded] and REASON not in rubric.approve
    return [*map(label_text, spec.labels)] if plain else None


def with_reasons(rubric: Rubric, reasons: Sequence[str]) -> Rubric:
    """The rubric with these reasons to exclude. `reasons_of` must be able to read it."""
    if list(reasons) == reasons_of(rubric):
        return rubric
    if len(reasons) == 1:
        raise InvalidInput("List at least two reasons to choose from, or none.", "reasons")
    if len({*map(spelling, reasons)}) < len(reasons):
        raise InvalidInput("Two reasons are the same. Keep one.", "reasons")
    dimensions, excluded = dict(rubric.dimensions), _when_excluded(rubric)
    assert excluded
    spec = dimensions.get(REASON) or Dimension(
        type="nominal",
        description="The first criterion in this list that it fails.",
        when=dict([excluded]),
    )
    # A reason that is typed again in other capitals is the same one, so its ratings still count.
    known = {spelling(label): label for label in spec.labels}
    labels = [known.get(spelling(reason), reason) for reason in reasons]
    kept = {*map(spelling, labels)}
    aliases = {a: to for a, to in spec.aliases.items() if to in labels and spelling(a) not in kept}
    levels = {label: words for label, words in spec.levels.items() if spelling(label) in kept}
    dimensions[REASON] = spec.model_copy(
        update={"labels": labels, "aliases": aliases, "levels": levels}
    )
    if not reasons:
        del dimensions[REASON]
    return rubric.model_copy(update={"dimensions": dimensions})


def people_of(rubric: Rubric) -> int | None:
    """How many people decide each item, or None if a model may take the place of a person."""
    policy = rubric.policy
    return policy.min_human_ratings if policy.min_human_ratings >= policy.min_ratings else None


def with_people(rubric: Rubric, people: int) -> Rubric:
    if people == people_of(rubric):
        return rubric
    policy = rubric.policy.model_copy(update={"min_ratings": people, "min_human_ratings": people})
    return rubric.model_copy(update={"policy": policy})


def effects(old: Rubric, new: Rubric) -> list[Effect]:
    """What a new version does to earlier ratings.

    This is worked out from the two versions alone, so it reveals no rating to a blind rater.
    """
    was, now = old.dimensions.get(REASON), new.dimensions.get(REASON)
    before, after = (
        (max(p.min_ratings, p.min_human_ratings), p.min_human_ratings)
        for p in (old.policy, new.policy)
    )
    found: dict[Effect, object] = {
        "reasons_asked": now and not was,
        "reasons_lost": was
        and now
        and not Scale(REASON, now).accepts_scores_of(Scale(REASON, was), widening=True),
        "reasons_dropped": was and not now,
        "more_people": after[0] > before[0] or after[1] > before[1],
        "fewer_people": after[0] < before[0] or after[1] < before[1],
    }
    return [effect for effect, holds in found.items() if holds]
