"""Guessing a dimension's scale from the values that it was given."""

import math
from collections import Counter
from typing import Any

from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.rubrics.model import Dimension
from verdict_ledger.domain.rubrics.scales import Scale, spelling

MOST_LABELS = 12
# Words that have an order, lowest first.
_LADDERS = [
    ladder.split(",")
    for ladder in (
        "exclude,excluded,maybe,unsure,unclear,include,included",
        "reject,rejected,maybe,accept,accepted,approve,approved",
        "no,maybe,unsure,unclear,partly,partial,yes",
        "very low,low,medium,moderate,high,very high",
        "very poor,poor,fair,good,very good,excellent",
        "negative,neutral,positive",
        "strongly disagree,disagree,neutral,agree,strongly agree",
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
_FULL_SETS = (["I", "P", "C"], ["exclude", "maybe", "include"], ["Negative", "Neutral", "Positive"])


def guess_dimension(counts: Counter[str], *, certain: bool) -> dict[str, Any] | None:
    """None for a column that is not scores. `certain` says that it is, whatever it holds."""
    first = {spelling(value): value.strip() for value in reversed(counts)}
    if not first or (not certain and len(first) < 2):
        return None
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
    return {name: top} if not others and spelling(top) in _APPROVING else {}
