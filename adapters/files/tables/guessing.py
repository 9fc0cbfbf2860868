"""Guessing a dimension's scale from the values that it was given."""

import math
import re
from collections import Counter
from typing import Any

from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.rubrics.form_choices import FormChoice, choice_in
from verdict_ledger.domain.rubrics.model import Dimension
from verdict_ledger.domain.rubrics.scales import Scale, spelling
from verdict_ledger.domain.text import folded

MOST_LABELS = 12
# Words that have an order, lowest first.
_ORDERED_WORDS = [
    words.split(",")
    for words in (
        "exclude,excluded,maybe,unsure,unclear,include,included",
        "reject,rejected,maybe,accept,accepted,approve,approved",
        "no,probably no,maybe,unsure,unclear,partly,partially,partial,probably yes,yes",
        "very low,low,medium,moderate,some concerns,unclear,high,very high",
        "low risk,moderate risk,some concerns,unclear risk,high risk,serious risk,critical risk",
        "low,moderate,serious,critical",
        "never,rarely,sometimes,often,always",
        "very poor,poor,fair,good,very good,excellent",
        "negative,neutral,positive",
        "strongly disagree,disagree,somewhat disagree,neutral,neither agree nor disagree,"
        "somewhat agree,agree,strongly agree",
        "i,incorrect,fail,p,partial,c,correct,pass",
    )
]
_APPROVING = (
    "include",
    "included",
    "accept",
    "accepted",
    "approve",
    "approved",
    "c",
    "correct",
    "pass",
)
# Tools' fixed sets of labels, used when a file happens to hold only one label of a set.
_FULL_SETS = (
    ["I", "P", "C"],
    ["exclude", "maybe", "include"],
    ["Negative", "Neutral", "Positive"],
    ["fail", "pass"],
)


def guess_dimension(counts: Counter[str], *, certain: bool) -> dict[str, Any] | None:
    """A dimension for these values, or None if they are not scores.

    `certain` says that they are.
    """
    not_applicable = {spelling(v): v.strip() for v in reversed(counts) if _is_not_applicable(v)}
    on_scale = Counter(
        {value: n for value, n in counts.items() if spelling(value) not in not_applicable}
    )
    distinct = len({*map(spelling, on_scale)})
    if not on_scale or (not certain and distinct + bool(not_applicable) < 2):
        return None
    guessed = _scale_of_choices(on_scale) or _scale(on_scale, certain)
    if guessed and not_applicable:
        guessed["not_applicable"] = sorted(not_applicable.values())[:MOST_LABELS]
    return guessed


def _is_not_applicable(value: str) -> bool:
    choice = choice_in(value)
    return folded(value) == "not applicable" or bool(choice and not choice.code[-1].isdigit())


def _scale_of_choices(counts: Counter[str]) -> dict[str, Any] | None:
    """A scale for a form's choices, such as `2: Yes`. The middle ones may be bare numbers."""
    choices = {value.strip(): choice_in(value) or FormChoice(value, "") for value in counts}
    words: dict[int, str] = {}
    for choice in choices.values():
        if not isinstance(code := spelling(choice.code), float) or not code.is_integer():
            return None
        if choice.words and folded(words.setdefault(int(code), choice.words)) != folded(
            choice.words
        ):
            return None
    codes = {value: float(spelling(choice.code)) for value, choice in choices.items()}
    scale = _numeric([*codes.values()], repeated=False) if words else None
    if not scale or scale["type"] != "ordinal":
        return None
    # An import refuses a choice whose words hold a number, unless the rubric has it as an alias.
    doubtful = {v: int(codes[v]) for v, choice in choices.items() if re.search(r"\d", choice.words)}
    return scale | {
        "levels": {str(code): words[code] for code in sorted(words)},
        "aliases": doubtful,
    }


def _scale(counts: Counter[str], certain: bool) -> dict[str, Any] | None:
    by_spelling = {spelling(value): value.strip() for value in reversed(counts)}
    if _all_boolean(list(by_spelling.values())):
        return {"type": "boolean"}
    numbers = [value for value in by_spelling if isinstance(value, float) and math.isfinite(value)]
    repeated = certain or len(by_spelling) < counts.total() or counts.total() <= 5
    if len(numbers) == len(by_spelling):
        return _numeric(numbers, repeated)
    if (
        len(by_spelling) > (200 if certain else MOST_LABELS)
        or not repeated
        or max(map(len, by_spelling.values())) > 60
    ):
        return None
    for full in _FULL_SETS if len(by_spelling) == 1 else ():
        if by_spelling.keys() <= {*map(spelling, full)}:
            return {"type": "ordinal", "labels": full}
    for words in _ORDERED_WORDS:
        if by_spelling.keys() <= set(words):
            labels = [by_spelling[word] for word in words if word in by_spelling]
            return {
                "type": "ordinal" if len(labels) > 2 else "nominal",
                "labels": labels + ["other"] * (len(labels) < 2),
            }
    return {
        "type": "nominal",
        "labels": sorted(by_spelling.values()) + ["other"] * (len(by_spelling) < 2),
    }


def _all_boolean(values: list[str]) -> bool:
    try:
        return len({*map(Scale("", Dimension(type="boolean")).read, values)}) > 0
    except InvalidInput:
        return False


def _numeric(numbers: list[float], repeated: bool) -> dict[str, Any] | None:
    low, high = math.floor(min(numbers)), math.ceil(max(numbers))
    if all(number.is_integer() for number in numbers):
        if high - low < MOST_LABELS and abs(high) <= 100:
            # Unused steps still count in a weighted kappa.
            return {
                "type": "ordinal",
                "labels": list(range(min(low, high - 1, 1 if high <= 10 else low), high + 1)),
            }
        if not repeated:
            return None
    if max(-low, high) > 100:
        return None
    low, high = min(low, 0), next(top for top in (1, 5, 10, 100) if top >= high)
    starts = [low + (high - low) * quarter / 4 for quarter in range(4)]
    return {"type": "number", "min": low, "max": high, "bands": starts}


def guess_approval(dimensions: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """An approval rule, but only if there is one dimension and its top label plainly means yes."""
    [(name, spec), *others] = dimensions.items()
    top = spec.get("labels", [None])[-1]
    return (
        {name: top}
        if not others and "not_applicable" not in spec and spelling(top) in _APPROVING
        else {}
    )
