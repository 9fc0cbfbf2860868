"""The form of a judge's reply: its JSON Schema, made from the rubric, and how it is read."""

from dataclasses import dataclass, replace
from typing import Any

from verdict_ledger.domain.errors import InvalidInput, quoted
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.research.aspects import Aspects
from verdict_ledger.domain.research.coverage import (
    ANSWER,
    ASPECT_STATUSES,
    ASPECTS,
    LEVELS,
    PLAN,
    PRIORITIES,
    section_of,
)
from verdict_ledger.domain.rubrics.conditions import condition_text
from verdict_ledger.domain.rubrics.model import Verdict
from verdict_ledger.domain.rubrics.scales import Scale
from verdict_ledger.domain.rubrics.scoring import VERDICTS, Scorer

Schema = dict[str, Any]

STUDY_TYPES = ("experimental", "observational", "theoretical", "review", "opinion")
_TEXT: Schema = {"type": "string"}
_POINTS: Schema = {"type": "array", "items": _TEXT}
_NUMBER: Schema = {"type": "number"}


@dataclass(frozen=True, slots=True)
class Ruling:
    """The scores and remarks that were read from a judge's reply."""

    scores: dict[str, Any]
    details: dict[str, Any]
    note: str | None = None
    stated_verdict: Verdict | None = None
    stated_composite: float | None = None
    aspects: list[str] | None = None


def _object(properties: dict[str, Schema]) -> Schema:
    # Strict structured output wants every property required, and no others allowed.
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _one_of(words: tuple[str, ...]) -> Schema:
    return {"type": "string", "enum": list(words)}


_ASPECT = {"aspect": _TEXT, "explanation": _TEXT, "coverage_status": _one_of(ASPECT_STATUSES)}


def _score(scale: Scale) -> Schema:
    """A score's schema. Strict output cannot omit a property, so an unasked score is null."""
    others = [_one_of((scale.not_applicable,))] if scale.not_applicable else []
    others += [{"type": "null"}] if scale.dimension.when else []
    return {"anyOf": [_on_the_scale(scale), *others]} if others else _on_the_scale(scale)


def _on_the_scale(scale: Scale) -> Schema:
    if scale.is_number:
        return _NUMBER | {"minimum": scale.dimension.min, "maximum": scale.dimension.max}
    if scale.dimension.type == "boolean":
        return {"type": "boolean"}
    if any(isinstance(label, str) for label in scale.labels):
        return _one_of(tuple(scale.categories))
    whole = all(isinstance(label, int) for label in scale.labels)
    return {"type": "integer" if whole else "number", "enum": list(scale.labels)}


class Form:
    """A reason and a score per dimension. Reasons come first, so that scores can follow them."""

    guidance = "For each dimension give a short reason, and then the score."

    def __init__(self, scorer: Scorer, content: Content) -> None:
        self.scorer, self.content = scorer, content
        parts = {"has_plan": bool(content.plan), "has_text": content.has_text}
        self.scales = {n: s for n, s in scorer.scales.items() if scorer.rules.asks(n, **parts)}

    def schema(self) -> Schema:
        return _object(
            {n: _object({"reason": _TEXT, "score": _score(s)}) for n, s in self.scales.items()}
        )

    def plan(self) -> object:
        """The item's plan, as the judge is shown it."""
        return self.content.plan

    def normalised(self, reply: dict[str, Any]) -> dict[str, Any]:
        """The reply, with any unambiguous variation put into the schema's shape."""
        return reply

    def read(self, reply: dict[str, Any]) -> Ruling:
        """Read a reply that has passed the schema."""
        scores = {name: reply[name]["score"] for name in self.scales}
        return Ruling(scores, {name: reply[name]["reason"] for name in self.scales})

    def as_asked(self, ruling: Ruling) -> Ruling:
        """Require a score on each dimension whose condition is met, and drop any other."""
        given = {name: score for name, score in ruling.scores.items() if score is not None}
        unasked = self.scorer.unasked(self.scorer.read(given))
        for name in [name for name in self.scales if name not in given and name not in unasked]:
            condition = condition_text(self.scales[name].dimension)
            raise InvalidInput(f"{name} needs a score when {condition}.")
        return replace(ruling, scores={n: v for n, v in given.items() if n not in unasked})


class EvidenceForm(Form):
    guidance = (
        "Grade the evidence as it is quoted, not the claim's plausibility. Give your rationale "
        "before the scores. Work out recency from the year of publication and today's date."
    )

    def schema(self) -> Schema:
        quality = {"study_type": _one_of(STUDY_TYPES), "strength_rationale": _TEXT}
        quality |= {"relevance_notes": _TEXT} | {n: _score(s) for n, s in self.scales.items()}
        quality.setdefault("composite_score", _NUMBER)
        quality.setdefault("confidence_level", _one_of(PRIORITIES))
        return _object(
            {
                "evidence_quality": _object(quality),
                "judge_notes": _TEXT,
                "verdict": _one_of(VERDICTS),
            }
        )

    def read(self, reply: dict[str, Any]) -> Ruling:
        quality = dict(reply["evidence_quality"])
        composite = quality.get("composite_score")
        scores = {name: quality.pop(name) for name in self.scales}
        quality.pop("composite_score", None)
        return Ruling(scores, quality, reply["judge_notes"], reply["verdict"], composite)


class CoverageForm(Form):
    guidance = (
        "Judge the plan against the query alone: which salient points does it cover or miss, and "
        "which of its aspects are redundant? Judge the answer against the plan. Under each of the "
        "plan's keys in aspect_coverage, copy that aspect word for word, and then judge it. With "
        "no plan, judge the answer against the query. With no answer, judge only the plan."
    )

    def __init__(self, scorer: Scorer, content: Content) -> None:
        super().__init__(scorer, content)
        # The aspects' own words stay out of the schema. Strict output refuses quotation marks and
        # line breaks there, and a schema is both an instruction and stored beyond erasure.
        self._keys = [f"aspect_{number}" for number, _ in enumerate(content.plan or (), 1)]

    def plan(self) -> object:
        return dict(zip(self._keys, self.content.plan or (), strict=True))

    def _scores(self, section: str) -> dict[str, Schema]:
        return {n: _score(s) for n, s in self.scales.items() if section_of(n) == section}

    def schema(self) -> Schema:
        parts, planned = {}, len(self.content.plan or ())
        if planned:
            points = ("covered_salient_points", "missing_salient_points", "redundant_aspects")
            words = dict.fromkeys(points, _POINTS) | {"plan_feedback": _TEXT}
            parts[PLAN] = _object(words | self._scores(PLAN))
        if self.content.has_text:
            aspect = _object(_ASPECT)
            pinned = _object(dict.fromkeys(self._keys, aspect))
            words = {ASPECTS: pinned if planned else {"type": "array", "items": aspect}}
            words |= dict.fromkeys(
                ("covered_aspects", "missing_aspects", "additional_coverage"), _POINTS
            )
            parts[ANSWER] = _object(words | self._scores(ANSWER))
            parts["overall_coverage_score"] = _NUMBER
        suggestion = _object(
            {"level": _one_of(LEVELS), "suggestion": _TEXT, "priority": _one_of(PRIORITIES)}
        )
        parts |= {"strengths": _POINTS, "weaknesses": _POINTS}
        parts["improvement_suggestions"] = {"type": "array", "items": suggestion}
        return _object(parts | {"overall_feedback": _TEXT})

    def read(self, reply: dict[str, Any]) -> Ruling:
        details = {name: reply[name] for name in self.schema()["properties"]}
        scores = {name: details[section_of(name)].pop(name) for name in self.scales}
        aspects = None
        if self.content.plan and self.content.has_text:
            details[ANSWER][ASPECTS] = self._by_plan(details[ANSWER][ASPECTS])
            aspects = [entry["coverage_status"] for entry in details[ANSWER][ASPECTS]]
        note, composite = (
            details.pop("overall_feedback"),
            details.pop("overall_coverage_score", None),
        )
        return Ruling(scores, details, note, None, composite, aspects)

    def normalised(self, reply: dict[str, Any]) -> dict[str, Any]:
        """Accept a list of aspects in place of an object, if it names each aspect once."""
        section = reply.get(ANSWER)
        if not (self._keys and self.content.has_text and isinstance(section, dict)):
            return reply
        if not isinstance(entries := section.get(ASPECTS), list):
            return reply
        planned, keyed = Aspects(self.content.plan), {}
        for entry in entries:
            name = entry.get("aspect") if isinstance(entry, dict) else entry
            if len(places := planned.named(name)) != 1:
                raise InvalidInput(
                    f"{ASPECTS} has {quoted(name)}, which names no single aspect of the plan. "
                    "Give an object with the plan's keys, and copy each aspect word for word."
                )
            keyed[self._keys[places[0]]] = entry
        for key, name in zip(self._keys, planned.names, strict=True):
            if key not in keyed:
                raise InvalidInput(f"{ASPECTS} leaves out the aspect {name[:200]!r}.")
        if len(entries) > len(keyed):
            raise InvalidInput(f"{ASPECTS} gives an aspect twice.")
        return reply | {ANSWER: section | {ASPECTS: keyed}}

    def _by_plan(self, keyed: dict[str, dict[str, str]]) -> list[dict[str, str]]:
        """The aspects in the plan's order, each checked against the words that the judge copied.

        A server's grammar forces the keys, so they do not show which aspect the judge meant.
        """
        planned, entries = Aspects(self.content.plan), []
        for place, (key, name) in enumerate(zip(self._keys, planned.names, strict=True)):
            echoed = keyed[key]["aspect"]
            if not (
                planned.is_about(echoed, place) or (echoed == key and not planned.named(echoed))
            ):
                raise InvalidInput(
                    f"{ASPECTS}.{key} is about {quoted(echoed)}, but the plan's {key} is "
                    f"{name[:200]!r}. Copy each aspect word for word, and judge that one."
                )
            entries.append({f: keyed[key][f] for f in _ASPECT} | {"aspect": name})
        return entries


def form_for(scorer: Scorer, content: Content) -> Form:
    kind = {"evidence": EvidenceForm, "coverage": CoverageForm, None: Form}[scorer.rubric.reply]
    return kind(scorer, content)
