"""The ledger-wide state that decisions need: every rubric version, and who is suspended."""

from typing import Any

from verdict_ledger.domain.errors import NotFound, Refused, suggestion
from verdict_ledger.domain.handles import Handles, handle_key
from verdict_ledger.domain.record import Event, Record
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.rubrics.scoring import Scorer, scorer_of

RUBRICS_STREAM = "rubrics"
RATERS_STREAM = "raters"
GOVERNANCE_STREAMS = (RUBRICS_STREAM, RATERS_STREAM)


class RubricAdopted(Event):
    """Holds the whole rubric, built-in or not, so that no upgrade re-decides a ledger."""

    topic = "rubric.adopted.v1"
    version: int
    rubric: Rubric
    reason: str
    from_now: bool = False


class RaterSuspended(Event):
    topic = "rater.suspended.v1"
    rater: str
    case: str


class RaterReinstated(Event):
    topic = "rater.reinstated.v1"
    rater: str
    case: str


class Governance:
    def __init__(self) -> None:
        self.rubrics: dict[str, list[Scorer]] = {}
        self.adoptions: dict[str, list[Record[RubricAdopted]]] = {}
        # Each suspended rater, with the case that ruled so.
        self.suspended: dict[str, str] = {}
        self.handles = Handles()

    def evolve(self, record: Record[Any]) -> None:
        if isinstance(event := record.event, RubricAdopted):
            self.rubrics.setdefault(event.rubric.name, []).append(scorer_of(event.rubric))
            self.adoptions.setdefault(event.rubric.name, []).append(record)
        elif isinstance(event, RaterSuspended):
            self.suspended[event.rater] = event.case
        elif isinstance(event, RaterReinstated):
            self.suspended.pop(event.rater, None)

    def check_not_suspended(self, rater: str) -> None:
        for name, case in self.suspended.items():
            if handle_key(name) == handle_key(rater):
                raise Refused(
                    f"{name!r} was suspended by the Senate in {case}, so cannot rate. "
                    "A motion to reinstate lifts that."
                )


def unknown_rubric(name: str, known: list[str]) -> NotFound:
    return NotFound(
        f"There is no rubric {name!r}.{suggestion(name, known)} Known: {', '.join(known)}. "
        "Add one with `vledger rubric adopt FILE --reason TEXT`."
    )
