"""Every version of every rubric, which is a fold of the rubrics' stream."""

from verdict_ledger.domain.errors import NotFound, suggestion
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.remedies import Job, Option, remedy
from verdict_ledger.domain.rubrics.events import RubricAdopted
from verdict_ledger.domain.rubrics.scoring import Scorer, scorer_of


class AdoptedRubrics:
    def __init__(self) -> None:
        # Both are by the rubric's name, and list its versions from the first.
        self.rubrics: dict[str, list[Scorer]] = {}
        self.adoptions: dict[str, list[Record[RubricAdopted]]] = {}


def evolve(adopted: AdoptedRubrics, record: Record[RubricAdopted]) -> None:
    rubric = record.event.rubric
    adopted.rubrics.setdefault(rubric.name, []).append(
        scorer_of(rubric, widening=bool(record.event.widening))
    )
    adopted.adoptions.setdefault(rubric.name, []).append(record)


def unknown_rubric(name: str, known: list[str]) -> NotFound:
    return NotFound(
        f"There is no rubric {name!r}.{suggestion(name, known)} Known: {', '.join(known)}."
        + remedy("Add one with ", Job("rubric adopt", "FILE", Option("reason", "TEXT")), ".")
    )
