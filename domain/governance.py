"""The ledger-wide state that decisions need: every version of every rubric."""

from typing import Any

from verdict_ledger.domain.errors import NotFound, suggestion
from verdict_ledger.domain.record import Event, Record
from verdict_ledger.domain.rubric import Rubric
from verdict_ledger.domain.scoring import Scorer, scorer_of

RUBRICS_STREAM = "rubrics"
GOVERNANCE_STREAMS = (RUBRICS_STREAM,)


class RubricAdopted(Event):
    """Holds the whole rubric, built-in or not, so that no upgrade re-decides a ledger."""

    topic = "rubric.adopted.v1"
    version: int
    rubric: Rubric
    reason: str
    from_now: bool = False


class Governance:
    def __init__(self) -> None:
        self.rubrics: dict[str, list[Scorer]] = {}
        self.adoptions: dict[str, list[Record[RubricAdopted]]] = {}

    def evolve(self, record: Record[Any]) -> None:
        if isinstance(event := record.event, RubricAdopted):
            self.rubrics.setdefault(event.rubric.name, []).append(scorer_of(event.rubric))
            self.adoptions.setdefault(event.rubric.name, []).append(record)


def unknown_rubric(name: str, known: list[str]) -> NotFound:
    return NotFound(
        f"There is no rubric {name!r}.{suggestion(name, known)} Known: {', '.join(known)}. "
        "Add one with `vledger rubric adopt FILE --reason TEXT`."
    )
