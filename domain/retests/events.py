"""A retest's own events. Its ratings are in their items' streams, as a trial's are."""

from typing import Literal

from verdict_ledger.domain.erasure import blanks
from verdict_ledger.domain.record import Event
from verdict_ledger.domain.rubrics.model import Data, Kind

RETESTS_STREAM = "retests"
RetestResult = Literal["changed", "unchanged", "unsettled"]


class Drawn(Data):
    """An item that was drawn for a retest. Labels and verdicts are indexes into their scales.

    - `rated_at`: the position of the rater's earlier rating, which gave `label` and `verdict`.
    - `reference`: the lower median of the other people's first labels.
    - `balanced`: whether a coin toss chose which of the other people's two verdicts to draw from.
    """

    item: str
    rated_at: int
    label: int
    verdict: int | None = None
    reference: int | None = None
    balanced: bool = False


class RetestOpened(Event):
    """A retest is opened, with the items that were drawn and their earlier labels.

    - `rubric_version`: the version that the retest is rated by, whatever is adopted later.
    - `dimension`: the dimension that is tested, or `verdict`.
    - `before`: the earlier ratings are from before this position.
    - `alert`: the alert whose onset that is, if any.
    - `certificate`: the position of the certificate whose lapse led to the retest, if any.
    - `model`, `version`: for a judge, those of its latest rating.
    - `number`: 1 for the first retest of this person or this version of a judge, and so on.
    - `frame`: how many earlier items the sample was drawn from.
    - `margin`: the largest change that may pass as none, for items that are not `balanced`.
    """

    topic = "retest.opened.v1"
    clear_text = ("retest", "rubric", "rater", "dimension", "alert", "model", "version", "drawn")
    retest: str
    rubric: str
    rubric_version: int
    rater: str
    kind: Kind
    dimension: str
    before: int
    alert: str | None = None
    certificate: int | None = None
    model: str | None = None
    version: str | None = None
    number: int
    frame: int
    margin: float
    drawn: list[Drawn]


class RetestEnded(Event):
    """A retest ends, because it reached a result, ran out of items or was closed.

    `ratings` is how many ratings counted. There is a `reason` only if someone closed it early.
    """

    topic = "retest.ended.v1"
    free_text = {"reason": blanks.words}
    clear_text = ("retest",)
    retest: str
    result: RetestResult
    ratings: int
    reason: str | None = None
