"""Telling one version of a judge from another.

A version's id is five digests with dots between them: the model that was asked for, the settings
and prompt, the model that was served, the rubric's wording, and its rule.
"""

import json
from functools import lru_cache
from hashlib import sha256
from typing import Any

from verdict_ledger.domain.items.events import (
    JudgeFailed,
    JudgeRuled,
    Provenance,
    TrialFailed,
    TrialRated,
)
from verdict_ledger.domain.judges.events import Version
from verdict_ledger.domain.rubrics.scoring import Scorer

JudgeRating = JudgeRuled | TrialRated
# In the id of a failed call, for a part that its record does not give.
_UNKNOWN = "*"
# The fields of a dimension that a judge is shown.
_WORDS = {"description", "levels", "not_applicable"}
_SCALE = {"type", "labels", "min", "max", "bands", "when"}
_CHANGES = {
    "model": "model",
    "served_model": "model as served",
    "settings": "settings",
    "prompt_id": "prompt",
    "wording": "rubric's wording",
    "rule": "rubric's weights or approval rule",
}


def version_of(event: JudgeRating, given_under: Scorer) -> Version:
    # A reply's `system_fingerprint` changes often, so it is no part of the version.
    call = event.provenance
    return Version(
        model=event.model,
        served_model=_served(event),
        settings=settings_of(call) if call and call.prompt_id else None,
        prompt_id=call.prompt_id if call else None,
        wording=wording_of(given_under),
        rule=rule_of(given_under),
    )


def id_of(version: Version) -> str:
    call = _call_id(version.settings, version.prompt_id)
    return _joined(version.model, call, version.served_model, version.wording, version.rule)


def id_in_a_trial(version: Version) -> str:
    """The id without the rubric's digests, since a trial or a retest has only one rubric."""
    return id_of(version.model_copy(update={"wording": "", "rule": ""}))


def id_of_rating(event: JudgeRating, wording: str = "", rule: str = "") -> str:
    """The same as `id_of(version_of(...))`, but quicker. A trial gives no wording or rule."""
    call = event.provenance
    asked = _call_id(settings_of(call), call.prompt_id) if call else ""
    return _joined(event.model, asked, _served(event), wording, rule)


def id_of_failure(event: JudgeFailed | TrialFailed) -> str:
    call = event.provenance
    asked = _call_id(settings_of(call), call.prompt_id) if call and call.prompt_id else _UNKNOWN
    return f"{_digest(event.model) if event.model else _UNKNOWN}.{asked}"


def failed_as(failure: str, version: str) -> bool:
    """Whether a failed call counts against a version.

    A failed call may not name its model. It then counts, so that the error rates are not flattered.
    """
    parts = zip(failure.split("."), version.split("."), strict=False)
    return all(recorded in (_UNKNOWN, part) for recorded, part in parts)


def other_prompt(event: JudgeRating, version: str) -> str | None:
    """The prompt that a pipeline's own judge named, if the version with that id had another."""
    call, known = event.provenance, version.split(".")[1:2]
    if not (call and not call.endpoint and call.prompt_id and any(known)):
        return None
    return None if known == [_call_id({}, call.prompt_id)] else call.prompt_id


def is_outdated(version: Version, in_force: Scorer) -> bool:
    return (version.wording, version.rule) != (wording_of(in_force), rule_of(in_force))


def differences(old: Version, new: Version) -> list[str]:
    """What changed between two versions, as phrases for a sentence."""
    changed = [name for name in _CHANGES if getattr(old, name) != getattr(new, name)]
    if "model" in changed:
        models = f"model, from {old.model or 'none named'} to {new.model or 'none named'}"
        return [models, *(_CHANGES[name] for name in changed if "model" not in name)]
    return [_CHANGES[name] for name in changed]


@lru_cache(maxsize=64)
def wording_of(scorer: Scorer) -> str:
    rubric = scorer.rubric
    scales = {
        name: spec.model_dump(include=_WORDS | _SCALE, exclude_none=True)
        for name, spec in rubric.dimensions.items()
    }
    # `reads` counts only where it is set, so that earlier certificates keep their digests.
    shown = [rubric.description, rubric.reply, scales, *filter(None, [rubric.reads])]
    return _digest(json.dumps(shown, sort_keys=True))


@lru_cache(maxsize=64)
def rule_of(scorer: Scorer) -> str:
    weights = {
        n: (str(w), float(scorer.scales[n].dimension.divisor)) for n, w in scorer.weights.items()
    }
    return _digest(json.dumps([weights, _as_numbers(scorer.rubric.approve)], sort_keys=True))


def _as_numbers(values: dict[str, Any]) -> dict[str, Any]:
    """Turn integers into floats, so that 0 and 0.0 give the same digest."""
    return {
        name: float(v) if type(v) is int and abs(v) < 2**53 else v for name, v in values.items()
    }


def prompt_id_of(event: object) -> str | None:
    call: Provenance | None = getattr(event, "provenance", None)
    return call.prompt_id if call else None


def settings_of(call: Provenance) -> dict[str, Any]:
    # The reply's schema follows from the rubric, and may differ from item to item.
    return {name: value for name, value in call.settings.items() if name != "response_format"}


def _served(event: JudgeRating) -> str | None:
    call = event.provenance
    return call.exchanges[-1].served_model if call and call.exchanges else None


def _call_id(settings: dict[str, Any] | None, prompt_id: str | None) -> str:
    if prompt_id is None:
        return ""
    return _digest(json.dumps([_as_numbers(settings or {}), prompt_id], sort_keys=True))


@lru_cache(maxsize=1_000)
def _joined(model: str | None, call: str, served: str | None, wording: str, rule: str) -> str:
    asked, given = (_digest(name) if name else "" for name in (model, served))
    return f"{asked}.{call}.{given}.{wording}.{rule}"


@lru_cache(maxsize=1_000)
def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:10]
