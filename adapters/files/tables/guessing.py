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
_LADDERS = [
    ladder.split(",")
    for ladder in (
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
# Where a file shows only one of a tool's fixed labels.
_FULL_SETS = (
    ["I", "P", "C"],
    ["exclude", "maybe", "include"],
    ["Negative", "Neutral", "Positive"],
    ["fail", "pass"],
)


def guess_dimension(counts: Counter[str], *, certain: bool) -> dict[str, Any] | None:
    """None for a column that is not scores. `certain` says that it is, whatever it holds."""
    off = {spelling(v): v.strip() for v in reversed(counts) if _is_not_applicable(v)}
    on = Counter({value: n for value, n in counts.items() if spelling(value) not in off})
    distinct = len({*map(spelling, on)})
    if not on or (not certain and distinct + bool(off) < 2):
        return None
    guessed = _coded(on) or _scale(on, certain)
    if guessed and off:
        guessed["not_applicable"] = sorted(off.values())[:MOST_LABELS]
    return guessed


def _is_not_applicable(value: str) -> bool:
    choice = choice_in(value)
    return folded(value) == "not applicable" or bool(choice and not choice.code[-1].isdigit())


def _coded(counts: Counter[str]) -> dict[str, Any] | None:
    """A form's choices, such as `2: Yes`. Those between the ends may be bare numbers."""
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
    # An import takes no wording with a number in it on trust.
    doubtful = {v: int(codes[v]) for v, choice in choices.items() if re.search(r"\d", choice.words)}
    return scale | {
        "levels": {str(code): words[code] for code in sorted(words)},
        "aliases": doubtful,
    }


def _scale(counts: Counter[str], certain: bool) -> dict[str, Any] | None:
    first = {spelling(value): value.strip() for value in reversed(counts)}
    if _all_boolean(list(first.values())):
        return {"type": "boolean"}
    numbers = [value for value in first if isinstance(value, float) and math.isfinite(value)]
    repeated = certain or len(first) < counts.total() or counts.total() <= 5
    if len(numbers) == len(first):
        return _numeric(numbers, repeated)
    if (
        len(first) > (200 if certain else MOST_LABELS)
        or not repeated
        or max(map(len, first.values())) > 60
    ):
        return None
    for full in _FULL_SETS if len(first) == 1 else ():
        if first.keys() <= {*map(spelling, full)}:
            return {"type": "ordinal", "labels": full}
    for ladder in _LADDERS:
        if first.keys() <= set(ladder):
            labels = [first[word] for word in ladder if word in first]
            return {
                "type": "ordinal" if len(labels) > 2 else "nominal",
                "labels": labels + ["other"] * (len(labels) < 2),
            }
    return {"type": "nominal", "labels": sorted(first.values()) + ["other"] * (len(first) < 2)}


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
    """Only where there is one dimension, and its top label plainly means yes."""
    [(name, spec), *others] = dimensions.items()
    top = spec.get("labels", [None])[-1]
    return (
        {name: top}
        if not others and "not_applicable" not in spec and spelling(top) in _APPROVING
        else {}
    )
