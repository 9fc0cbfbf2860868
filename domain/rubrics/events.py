"""The event by which a rubric or its next version comes into force."""

from verdict_ledger.domain.erasure import blanks
from verdict_ledger.domain.record import Event
from verdict_ledger.domain.rubrics.model import Rubric

RUBRICS_STREAM = "rubrics"


class RubricAdopted(Event):
    """A rubric, or its next version, came into force.

    The event holds the whole rubric, even a built-in one, so that an upgrade never changes a
    decision.

    - `from_now`: Existing items keep the version that they have.
    - `case`: The Senate's case, if this is an amendment.
    - `widening`: This version adds labels to a nominal scale, and earlier scores on that scale
      still count. Without it, as in earlier releases, those items need re-rating.
    """

    topic = "rubric.adopted.v1"
    free_text = {"reason": blanks.reason}
    clear_text = ("rubric", "case")
    version: int
    rubric: Rubric
    reason: str
    from_now: bool = False
    case: str | None = None
    widening: bool | None = None


def adopter(event: RubricAdopted, by: str) -> str:
    """Who adopted a version. An amendment is the Senate's, although the last voter recorded it."""
    return f"the Senate ({event.case})" if event.case else by
