"""The event by which a rubric or its next version comes into force."""

from verdict_ledger.domain.record import Event
from verdict_ledger.domain.rubrics.model import Rubric

RUBRICS_STREAM = "rubrics"


class RubricAdopted(Event):
    """Holds the whole rubric, built-in or not, so that no upgrade re-decides a ledger."""

    topic = "rubric.adopted.v1"
    version: int
    rubric: Rubric
    reason: str
    from_now: bool = False
