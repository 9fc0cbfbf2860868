"""One dimension's scale: which spellings it accepts, and what each score is worth."""

import math
import re
from bisect import bisect_right
from fractions import Fraction

from verdict_ledger.domain.errors import InvalidInput, quoted
from verdict_ledger.domain.exact import exact
from verdict_ledger.domain.rubrics.model import Dimension, Label, label_text
from verdict_ledger.domain.text import folded, listed

_NUMBER = re.compile(r"[+-]?(\d{1,30}[.,]?\d{0,40}|[.,]\d{1,40})(e[+-]?\d{1,3})?", re.ASCII)
# 1,000 may be a thousand or a decimal comma; 0,125 can only be the latter.
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
# Spreadsheets save booleans in the language of their user.
_TRUE = "true t yes y 1 wahr vrai verdadero verdadeiro vero waar"
_FALSE = "false f no n 0 falsch faux falso onwaar"


def spelling(value: object) -> str | float:
    """A score in a standard form that ignores case, spaces and how a number is written."""
    text = folded(str(value))
    number = text.replace("−", "-")
    if _NUMBER.fullmatch(number) and not _GROUPED.fullmatch(number):
        return float(number.replace(",", "."))
    return text


class Scale:
    def __init__(self, name: str, dimension: Dimension) -> None:
        self.name = name
        self.dimension = dimension
        self.is_number = dimension.type == "number"
        self.ordered = dimension.type in ("ordinal", "number")
        self.labels: list[Label] = (
            [False, True] if dimension.type == "boolean" else dimension.labels
        )
        # Agreement and flags need categories; on a number scale these are its bands.
        self.categories = (
            list(dimension.bands) if self.is_number else [label_text(x) for x in self.labels]
        )
        self._band_starts = list(dimension.bands.values())
        self._ranks = {label: rank for rank, label in enumerate(self.labels)}
        self._written = {label_text(label): label for label in self.labels}
        self._spellings = {spelling(label): label for label in self.labels}
        if dimension.type == "boolean":
            self._spellings |= {spelling(word): True for word in _TRUE.split()}
            self._spellings |= {spelling(word): False for word in _FALSE.split()}
        self._spellings |= {spelling(alias): label for alias, label in dimension.aliases.items()}
        off = dimension.not_applicable or []
        self.not_applicable = label_text(off[0]) if off else None
        self._off_scale = {spelling(label) for label in off}
        self._numeric = not any(isinstance(label, str) for label in self.labels)
        # A raw score carries over to another rubric version only if the identity is the same.
        self.identity = (
            dimension.type,
            frozenset(self._written) if dimension.type == "nominal" else tuple(self.labels),
            dimension.min,
            dimension.max,
        )
        # A drift monitor's series carries over only if the layout, with its bands, is the same.
        self.layout = (self.identity, self.categories, self._band_starts)

    def read(self, value: object) -> Label:
        """The score as it is stored, from any spelling of it. Refuses one that is off the scale."""
        if type(value) is str and value in self._written:
            return self._written[value]
        spelled = spelling(value)
        if self.not_applicable is not None and spelled in self._off_scale:
            return self.not_applicable
        if not self.is_number:
            if spelled in self._spellings:
                return self._spellings[spelled]
        elif isinstance(spelled, float) and self._within_range(spelled):
            return spelled + 0.0  # Adding zero turns -0.0 into 0.0.
        raise InvalidInput(
            f"{self.name} cannot be {quoted(value)}. Allowed: {self.allowed()}.", self.name
        )

    def label_for(self, value: object) -> Label | None:
        """What `read` gives, or None where it refuses."""
        try:
            return self.read(value)
        except InvalidInput:
            return None

    def converted(self, score: Label) -> Label:
        """Another version's score in this scale's form. That version may have had 1 for "1"."""
        if self.is_number or score == self.not_applicable:
            return score
        rank = self._ranks.get(score)
        return self._written[label_text(score)] if rank is None else self.labels[rank]

    def accepts_scores_of(self, other: "Scale", *, widening: bool) -> bool:
        """Whether the other scale's scores are valid here. `widening` allows added labels."""
        if self.identity == other.identity:
            return True
        nominal = self.dimension.type == other.dimension.type == "nominal"
        return widening and nominal and other._written.keys() <= self._written.keys()

    def _within_range(self, number: float) -> bool:
        low, high = self.dimension.min, self.dimension.max
        assert low is not None and high is not None
        return math.isfinite(number) and low <= number <= high

    def allowed(self) -> str:
        number = f"a number from {self.dimension.min} to {self.dimension.max}"
        off = [] if self.not_applicable is None else [self.not_applicable]
        return listed([*([number] if self.is_number else self.categories), *off], "or")

    def category(self, score: Label) -> int | None:
        """A label's place on the scale or a number's band, from 0. None if it has neither."""
        if score == self.not_applicable:
            return None
        if not self.is_number:
            return self._ranks[score]
        return bisect_right(self._band_starts, float(score)) - 1 if self._band_starts else None

    def worth(self, score: Label) -> Fraction:
        """What a score counts as in the composite.

        A number counts as itself, true as 1, and a word as its place on the scale, from 1.
        """
        if self._numeric and not isinstance(score, str):
            return exact(score)
        return Fraction(self._ranks[score] + 1)

    def height(self, score: Label) -> Fraction:
        """The value that is compared with a minimum. For a label, it is its place on the scale."""
        return self.worth(score) if self.is_number else Fraction(self._ranks[score])
