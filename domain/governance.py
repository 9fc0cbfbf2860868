"""The ledger-wide state that decisions need: every rubric version, and who is suspended."""

from typing import Any

from verdict_ledger.domain.access.events import RaterFinished
from verdict_ledger.domain.access.finishing import Finishes
from verdict_ledger.domain.errors import Refused
from verdict_ledger.domain.handles import Handles, handle_key, spelling_among
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rubrics import state as rubrics
from verdict_ledger.domain.rubrics.events import RUBRICS_STREAM, RubricAdopted
from verdict_ledger.domain.senate.events import RATERS_STREAM, RaterReinstated, RaterSuspended

GOVERNANCE_STREAMS = (RUBRICS_STREAM, RATERS_STREAM)


class Governance(rubrics.AdoptedRubrics):
    """Every rubric version, who is suspended or has finished rating, and how names are spelt."""

    def __init__(self) -> None:
        super().__init__()
        # Each suspended rater, with the case that ruled so.
        self.suspended: dict[str, str] = {}
        self.finishes = Finishes()
        self.handles = Handles()

    def copy(self) -> "Governance":
        """An independent copy, with an empty cache of handles."""
        other = Governance()
        other.rubrics = {name: [*versions] for name, versions in self.rubrics.items()}
        other.adoptions = {name: [*records] for name, records in self.adoptions.items()}
        other.suspended, other.finishes = dict(self.suspended), self.finishes.copy()
        return other

    def evolve(self, record: Record[Any]) -> None:
        if isinstance(event := record.event, RubricAdopted):
            rubrics.evolve(self, record)
        elif isinstance(event, RaterSuspended):
            self.suspended[event.rater] = event.case
        elif isinstance(event, RaterReinstated):
            self.suspended.pop(event.rater, None)
        elif isinstance(event, RaterFinished):
            self.finishes.evolve(record)

    def suspended_in(self, rater: str) -> str | None:
        """The case in which the rater was suspended, if they are suspended."""
        name = spelling_among(rater, self.suspended)
        return name and self.suspended[name]

    def check_not_suspended(self, rater: str, verb: str = "rate") -> None:
        for name, case in self.suspended.items():
            if handle_key(name) == handle_key(rater):
                raise Refused(
                    f"{name!r} was suspended by the Senate in {case}, so cannot {verb}. "
                    "A motion to reinstate lifts that."
                )
