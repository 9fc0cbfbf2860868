"""Scores as forms save them: a code with its wording, such as `4 - Good` or `Good (4)`."""

import re
from typing import NamedTuple

from verdict_ledger.domain import limits
from verdict_ledger.domain.rubrics.model import Label
from verdict_ledger.domain.rubrics.scales import Scale

_CODE = r"(?P<code>[+\u2212-]?\d{1,9}(?:[.,]\d{1,9})?|n/?a|not applicable)"
_WORDS = r"(?P<words>[^\W\d_].*?)"
_SHAPES = [
    re.compile(shape, re.IGNORECASE)
    for shape in (
        rf"{_CODE} ?[-\u2013\u2014:=.)] ?{_WORDS}",
        rf"{_CODE} ?[(\[]{_WORDS}[)\]]",
        rf"[(\[]{_CODE}[)\]] ?{_WORDS}",
        rf"{_WORDS} ?[(\[]{_CODE}[)\]]",
    )
]


class FormChoice(NamedTuple):
    code: str
    words: str


def choice_in(text: str) -> FormChoice | None:
    if len(text) <= limits.ID_CHARACTERS:
        text = " ".join(text.split())
        for shape in _SHAPES:
            if found := shape.fullmatch(text):
                return FormChoice(found["code"], found["words"])
    return None


def chosen(scale: Scale, choice: FormChoice) -> Label | None:
    """The label that a form's choice means, or None unless it can mean only one."""
    by_code, by_words = map(scale.label_for, choice)
    if by_code is None:
        # Where the labels are numbers, a code that is not among them is from another scale.
        labels_are_words = not scale.is_number and not any(
            type(x) in (int, float) for x in scale.labels
        )
        words_decide = choice.code[-1].isdigit() and (
            labels_are_words or by_words == scale.not_applicable
        )
        return by_words if words_decide else None
    if by_words is not None:
        return by_code if by_code == by_words else None
    # Another number among the words makes the code doubtful, as in `3 (or 4)` and `4 (out of 10)`.
    doubtful = by_code != scale.not_applicable and re.search(r"\d", choice.words)
    return None if doubtful else by_code
