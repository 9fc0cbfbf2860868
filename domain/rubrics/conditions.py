"""Checking a dimension's `when` and `not_applicable`, and saying a condition in words."""

from verdict_ledger.domain.errors import InvalidInput, quoted, suggestion
from verdict_ledger.domain.rubrics.bounds import refuse
from verdict_ledger.domain.rubrics.model import Dimension, Label, Rubric, label_text, labels_in
from verdict_ledger.domain.rubrics.scales import Scale
from verdict_ledger.domain.text import clean_id, listed


def with_conditions_checked(rubric: Rubric, name: str) -> Dimension:
    """The dimension with its `when` and `not_applicable` checked, and in their stored form."""
    spec = rubric.dimensions[name]
    if spec.not_applicable:
        _check_off_scale(rubric, name)
    if spec.when and spec.weight:
        refuse(
            f"dimensions.{name}.when",
            "a dimension that is not always asked for cannot have a weight",
        )
    when = {on: _checked_labels(rubric, name, on, given) for on, given in (spec.when or {}).items()}
    return spec.model_copy(
        update={"when": when or None, "not_applicable": spec.not_applicable or None}
    )


def condition_text(spec: Dimension) -> str:
    """A dimension's `when` in words, such as "decision is exclude"."""
    return listed(
        [
            f"{name} is {listed([label_text(label) for label in labels_in(given)], 'or')}"
            for name, given in (spec.when or {}).items()
        ]
    )


def _check_off_scale(rubric: Rubric, name: str) -> None:
    spec, key = rubric.dimensions[name], f"dimensions.{name}.not_applicable"
    if spec.weight or name in rubric.approve:
        refuse(key, "it cannot go with a weight or a clause, which need a score")
    scale = Scale(name, spec.model_copy(update={"not_applicable": None}))
    for label in spec.not_applicable or ():
        clean_id(label_text(label), key)
        if scale.label_for(label) is not None:
            refuse(key, f"{quoted(label)} is on the scale")


def _checked_labels(
    rubric: Rubric, name: str, on: str, given: Label | list[Label]
) -> Label | list[Label]:
    names, key = list(rubric.dimensions), f"dimensions.{name}.when"
    if on not in names:
        refuse(key, f"there is no dimension {quoted(on)}.{suggestion(on, names)}")
    if names.index(on) >= names.index(name):
        refuse(key, f"{on} must be another dimension, and come before this one")
    scale = Scale(on, rubric.dimensions[on])
    if scale.is_number or given == []:
        refuse(key, f"give one or more labels of {on}, which cannot be a number scale")
    try:
        return [scale.read(x) for x in given] if isinstance(given, list) else scale.read(given)
    except InvalidInput as error:
        refuse(key, str(error))
