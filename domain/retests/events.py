"""A retest's own events. Its ratings are in their items' streams, as a trial's are."""

from typing import Literal

from verdict_ledger.domain.erasure import blanks
from verdict_ledger.domain.record import Event
from verdict_ledger.domain.rubrics.model import Data, Kind

RETESTS_STREAM = "retests"
Result = Literal["changed", "unchanged", "unsettled"]


class Drawn(Data):
    """An item of a retest. Labels and verdicts are given by their place on their scale."""

    item: str
    # The position of the rater's earlier rating, and what that said.
    rated_at: int
    label: int
    verdict: int | None = None
    # The lower median of the other people's first labels.
    reference: int | None = None
    # Whether a coin chose between the two verdicts that the other people gave.
    balanced: bool = False


class RetestOpened(Event):
    topic = "retest.opened.v1"
    clear_text = ("retest", "rubric", "rater", "dimension", "alert", "model", "version", "drawn")
    retest: str
    rubric: str
    # The version that it is rated by, whatever is adopted later.
    rubric_version: int
    rater: str
    kind: Kind
    # The verdict, or the dimension that is tested.
    dimension: str
    # The earlier ratings are from before this position.
    before: int
    # The alert whose onset that is, or the position of the certificate whose lapse led to this.
    alert: str | None = None
    certificate: int | None = None
    # For a judge: the model and the id of the version that gave its latest rating.
    model: str | None = None
    version: str | None = None
    # It is the nth retest of this rater, or of this version of a judge.
    number: int
    # How many earlier items it was drawn from.
    frame: int
    # The largest change that may pass as none, on a draw that was not balanced.
    margin: float
    drawn: list[Drawn]


class RetestEnded(Event):
    """The rater is asked no more. It came to a result or ran out of items, or it was closed."""

    topic = "retest.ended.v1"
    free_text = {"reason": blanks.words}
    clear_text = ("retest",)
    retest: str
    result: Result
    ratings: int
    # Given only if someone closed it early.
    reason: str | None = None
