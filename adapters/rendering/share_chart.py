"""A share and its interval on a line from 0 to 100%. `_shares.html` draws it, at any width."""

from dataclasses import dataclass
from typing import Literal

from verdict_ledger.domain.judges.events import Interval
from verdict_ledger.projections.judges.sentences import figure
from verdict_ledger.projections.judges.validation import Measured


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    look: Literal["firm", "doubtful", "unknown"]
    # Places along the line. There is no `value` where the text gives none.
    low: str
    high: str
    value: str | None
    # A figure to compare it with, such as a minimum.
    mark: str | None


def line(
    measured: Measured, found: Interval, mark: float | None = None, *, too_little: bool = False
) -> Line:
    """`found` is the share to draw. It is drawn as unknown if there is too little data."""
    unknown = too_little or measured.too_little_data or found.value is None
    return Line(
        text=figure(found, too_little=unknown),
        look="unknown" if unknown else "doubtful" if measured.basis == "convenience" else "firm",
        low=f"{found.low:.2%}",
        high=f"{found.high:.2%}",
        value=None if unknown else f"{found.value:.2%}",
        mark=None if mark is None else f"{mark:.2%}",
    )
