"""The event by which a rubric or its next version comes into force."""

from verdict_ledger.domain.erasure import blanks
from verdict_ledger.domain.record import Event
from verdict_ledger.domain.rubrics.model import Rubric

RUBRICS_STREAM = "rubrics"


class RubricAdopted(Event):
    """Holds the whole rubric, built-in or not, so that no upgrade re-decides a ledger."""

    topic = "rubric.adopted.v1"
    free_text = {"reason": blanks.reason}
    clear_text = ("rubric", "case")
    version: int
    rubric: Rubric
    reason: str
    from_now: bool = False
    # The Senate's case, for an amendment.
    case: str | None = None
    # It adds nominal labels and keeps the scores given before. Earlier releases sent those back.
    widening: bool | None = None


def adopter(event: RubricAdopted, by: str) -> str:
    """An amendment is recorded with the last vote, but is not that voter's doing."""
    return f"the Senate ({event.case})" if event.case else by
