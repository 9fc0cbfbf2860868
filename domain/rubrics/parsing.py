"""Rubric files: TOML in, a checked rubric out, and back again."""

import re
import tomllib
from itertools import pairwise
from typing import Any, NoReturn

import tomli_w
from pydantic import BaseModel, ValidationError

from verdict_ledger.domain import limits
from verdict_ledger.domain.errors import InvalidInput, quoted, suggestion
from verdict_ledger.domain.rubrics.bounds import check_sizes, check_toml, check_waiver, refuse
from verdict_ledger.domain.rubrics.conditions import with_conditions_checked
from verdict_ledger.domain.rubrics.model import (
    COMPOSITE,
    VERDICT,
    Dimension,
    Label,
    Policy,
    Rubric,
    label_text,
)
from verdict_ledger.domain.rubrics.scales import Scale, spelling
from verdict_ledger.domain.text import check_data, clean_id

_NAME = re.compile(r"\w[\w.-]{0,63}")
RESERVED = (COMPOSITE, VERDICT, "item", "rater", "kind", "rated_at", "model", "note", "text")
_SWITCHES = ("consensus", "independent_reconciler")
_KEYS_OF_TYPE = {
    "ordinal": {"labels", "aliases", "weight", "divisor"},
    "nominal": {"labels", "aliases"},
    "boolean": {"aliases", "weight", "divisor"},
    "number": {"min", "max", "bands", "weight", "divisor"},
}


def parse_rubric(text: str) -> Rubric:
    check_toml(text)
    try:
        data = tomllib.loads(text)
    except ValueError as error:
        raise InvalidInput(f"This is not valid TOML: {error}.") from None
    return checked_rubric(data)


def checked_rubric(data: dict[str, Any]) -> Rubric:
    check_sizes(data)
    check_data(data, "rubric")
    rubric = _validated(_with_shorthands_expanded(data))
    if not _NAME.fullmatch(rubric.name):
        refuse("name", "use up to 64 letters, digits, dots, hyphens and underscores")
    if not 0 < len(rubric.dimensions) <= limits.DIMENSIONS:
        refuse("dimensions", f"a rubric has from 1 to {limits.DIMENSIONS} dimensions")
    if len({name.casefold() for name in rubric.dimensions}) < len(rubric.dimensions):
        refuse("dimensions", "two names differ only in letter case")
    dimensions = {name: _checked_dimension(name, spec) for name, spec in rubric.dimensions.items()}
    rubric = rubric.model_copy(update={"dimensions": dimensions})
    _check_policy(rubric)
    check_waiver(rubric)
    if rubric.follows == rubric.name:
        refuse("follows", "a stage cannot follow itself, which would be a circle")
    if rubric.follows is not None and not _NAME.fullmatch(rubric.follows):
        refuse("follows", "give the name of the earlier stage's rubric")
    approve = {name: _checked_clause(rubric, name, value) for name, value in rubric.approve.items()}
    switches = {name: getattr(rubric.policy, name) or None for name in _SWITCHES}
    return rubric.model_copy(
        update={
            "approve": approve,
            "dimensions": {name: with_conditions_checked(rubric, name) for name in dimensions},
            "policy": rubric.policy.model_copy(update=switches),
        }
    )


def format_rubric(rubric: Rubric) -> str:
    data = rubric.model_dump(exclude_defaults=True)
    data["policy"] = rubric.policy.model_dump(exclude_none=True)
    # A multi-line string would lose a carriage return.
    return tomli_w.dumps(data, multiline_strings="\\r" not in repr(data))


def inherit(rubric: Rubric, earlier: Rubric) -> Rubric:
    """A new version keeps the reply form and the descriptions that it leaves out."""
    dimensions = dict(rubric.dimensions)
    for name in dimensions.keys() & earlier.dimensions.keys():
        new, old = dimensions[name], earlier.dimensions[name]
        new_scale, old_scale = Scale(name, new), Scale(name, old)
        same_scale = new_scale.categories == old_scale.categories or (
            new.type == "nominal" and new_scale.accepts_scores_of(old_scale, widening=True)
        )
        dimensions[name] = new.model_copy(
            update={
                "description": new.description or old.description,
                # On another scale the same label may mean something else.
                "levels": (old.levels if same_scale else {}) | new.levels,
            }
        )
    completed = rubric.model_copy(
        update={
            "description": rubric.description or earlier.description,
            "reply": rubric.reply or earlier.reply,
            "dimensions": dimensions,
        }
    )
    if completed.reply != rubric.reply:
        check_waiver(completed)
    return completed


def _validated(data: dict[str, Any]) -> Rubric:
    dimensions = data.get("dimensions")
    try:
        # Validate each dimension alone first, so that pydantic does not collect the faults of them
        # all.
        for name, spec in dimensions.items() if isinstance(dimensions, dict) else ():
            Rubric.model_validate({"name": "", "dimensions": {name: spec}})
        return Rubric.model_validate(data)
    except ValidationError as error:
        _refuse_invalid(error)


def _refuse_invalid(error: ValidationError) -> NoReturn:
    # A misspelt key also shows as a missing one, and the misspelling is the cause.
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    path = [str(part) for part in fault["loc"]]
    depth = {"dimensions": 3, "policy": 2, "approve": 2}.get(path[0], 1)
    key = ".".join(path[:depth])
    if fault["type"] == "extra_forbidden":
        model: type[BaseModel] = (Rubric, Policy, Dimension)[len(path) - 1]
        known = list(model.model_fields)
        refuse(key, f"unknown key.{suggestion(path[-1], known)} Allowed: {', '.join(known)}")
    if fault["type"] == "missing":
        refuse(key, "this key is required")
    wanted = fault["msg"].removeprefix("Input ")
    if path[-1] == "int":
        wanted = "should be a number, without quotes"
    elif path[-1] == "bool":
        wanted = "should be a word, a number, true or false"
    elif fault["type"] in ("model_type", "dict_type"):
        wanted = "should be a table"
    refuse(key, f"{quoted(fault['input'])} {wanted}")


def _with_shorthands_expanded(data: dict[str, Any]) -> dict[str, Any]:
    """Put each `type` in lower case, and name bands that are given as a plain list of starts."""
    dimensions = data.get("dimensions")
    for spec in dimensions.values() if isinstance(dimensions, dict) else ():
        if isinstance(spec, dict) and isinstance(spec.get("type"), str):
            spec["type"] = spec["type"].strip().lower()
        if isinstance(spec, dict) and isinstance(starts := spec.get("bands"), list):
            if spec.get("min") not in starts:
                starts = [spec.get("min"), *starts]
            spec["bands"] = {f"from {start}": start for start in starts}
    return data


def _checked_dimension(name: str, spec: Dimension) -> Dimension:
    key = f"dimensions.{name}"
    if clean_id(name, key, limits.NAME_CHARACTERS) != name or "=" in name:
        refuse(key, "a name cannot hold '=' or begin or end with a space")
    if name.casefold() in RESERVED:
        refuse(key, f"choose another name; these have their own meaning: {', '.join(RESERVED)}")
    allowed = {"type", "description", "levels", "when", "not_applicable"} | _KEYS_OF_TYPE[spec.type]
    for extra in sorted(spec.model_dump(exclude_defaults=True).keys() - allowed):
        refuse(f"{key}.{extra}", f"type {spec.type} takes only: {', '.join(sorted(allowed))}")
    if spec.divisor <= 0:
        refuse(f"{key}.divisor", "must be above 0")
    if spec.type == "number":
        spec = _checked_number(key, spec)
    elif spec.type != "boolean":
        _check_labels(f"{key}.labels", spec)
    scale = Scale(name, spec.model_copy(update={"aliases": {}, "not_applicable": None}))
    for level in spec.levels.keys() - scale.categories:
        refuse(f"{key}.levels.{level}", f"not on the scale. Allowed: {', '.join(scale.categories)}")
    aliases = {
        alias: _on_scale(f"{key}.aliases.{alias}", scale, to) for alias, to in spec.aliases.items()
    }
    meanings = {spelling(label): label for label in scale.labels}
    for alias, label in aliases.items():
        if meanings.setdefault(spelling(alias), label) != label:
            refuse(f"{key}.aliases.{alias}", "this spelling already means another label")
    return spec.model_copy(update={"aliases": aliases})


def _check_labels(key: str, spec: Dimension) -> None:
    labels = spec.labels
    if not 2 <= len(labels) <= limits.LABELS:
        refuse(key, f"list from 2 to {limits.LABELS} labels, lowest first")
    for label in labels:
        clean_id(label_text(label), key)
    if any(isinstance(label, bool) for label in labels):
        refuse(key, 'for true and false, use type = "boolean"')
    if len({spelling(label) for label in labels}) < len(labels):
        refuse(key, "two labels are the same, apart from case or spaces")
    quoted_numbers = all(isinstance(spelling(label), float) for label in labels)
    if spec.weight and quoted_numbers and any(isinstance(label, str) for label in labels):
        refuse(key, "write numbers without quotes, so that the composite uses their values")


def _checked_number(key: str, spec: Dimension) -> Dimension:
    if spec.min is None or spec.max is None or spec.min >= spec.max:
        refuse(key, "a number needs min and max, with min below max")
    bands = dict(sorted(spec.bands.items(), key=lambda band: band[1]))
    starts = list(bands.values())
    if starts and not (
        2 <= len(starts) <= limits.LABELS
        and starts[0] == spec.min
        and starts[-1] <= spec.max
        and all(low < high for low, high in pairwise(starts))
    ):
        refuse(
            f"{key}.bands",
            f"give 2 to {limits.LABELS} bands with distinct starts, the lowest at min and none "
            "above max, as in { poor = 0, good = 0.75 }",
        )
    return spec.model_copy(update={"bands": bands})


def _on_scale(key: str, scale: Scale, value: Label) -> Label:
    if (label := scale.label_for(value)) is None:
        refuse(key, f"{quoted(value)} is not on the scale. Allowed: {scale.allowed()}")
    return label


def _checked_clause(rubric: Rubric, name: str, value: Label | list[Label]) -> Label | list[Label]:
    key = f"approve.{name}"
    if name == COMPOSITE:
        if isinstance(value, bool | str | list):
            refuse(key, "takes a minimum, as a number without quotes")
        _check_has_weights(key, rubric)
        return value
    if name not in rubric.dimensions:
        known = [COMPOSITE, *rubric.dimensions]
        refuse(key, f"unknown key.{suggestion(name, known)} Allowed: {', '.join(known)}")
    scale = Scale(name, rubric.dimensions[name])
    if not isinstance(value, list):
        return _on_scale(key, scale, value)
    if scale.ordered or not value:
        refuse(key, "takes one minimum" if scale.ordered else "list at least one label")
    return [_on_scale(key, scale, label) for label in value]


def _check_has_weights(key: str, rubric: Rubric) -> None:
    if not any(spec.weight for spec in rubric.dimensions.values()):
        refuse(key, "there is no composite until at least one dimension has a weight")


def _check_policy(rubric: Rubric) -> None:
    policy = rubric.policy
    for name, least in (("min_ratings", 1), ("min_human_ratings", 0), ("flag_gap", 1)):
        if getattr(policy, name) < least:
            refuse(f"policy.{name}", f"must be {least} or more")
        if name != "flag_gap" and getattr(policy, name) > limits.RATINGS:
            refuse(f"policy.{name}", f"is over the limit of {limits.RATINGS:,}")
    if not 0 <= policy.kappa_floor < 1:
        refuse("policy.kappa_floor", "must be at least 0 and below 1")
    if (topic := policy.topic) is not None and (
        clean_id(topic, "policy.topic", limits.NAME_CHARACTERS) != topic or "=" in topic
    ):
        refuse("policy.topic", "give a tag's name alone, with no '=' and no space at either end")
    if policy.borderline is not None:
        if len(policy.borderline) != 2 or policy.borderline[0] > policy.borderline[1]:
            refuse("policy.borderline", "give the lowest and highest composite, as in [2.5, 3.5]")
        _check_has_weights("policy.borderline", rubric)
