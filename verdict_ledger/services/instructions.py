"""`Ledger`'s methods that bring the Senate's rulings to the raters."""

from verdict_ledger.core.service import Service
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.senate.instructions import (
    INSTRUCTIONS_STREAM,
    Instruction,
    acknowledge,
    instructions_of,
)


class Instructing(Service):
    def instructions(self) -> list[Instruction]:
        """What each carried `recalibrate` motion told the raters, and who has acknowledged it."""
        with self._session.reading() as now:
            return _instructions(now)

    def acknowledge_instruction(self, case: str | int) -> Instruction:
        """Record that whoever is acting has read a case's instruction. A repeat records nothing."""
        with self._session.writing() as work:
            case = work.view.senate.case(case).id
            work.names.look_up(())
            work.record(list(acknowledge(_instructions(work.view), case, work.names.actor)))
            work.flush()
            return next(each for each in _instructions(work.view) if each.case == case)

    def suspended_in(self) -> str | None:
        """The case in which the Senate suspended whoever is acting, while that stands."""
        with self._session.reading() as now:
            return now.governance.suspended_in(self.by)


def _instructions(now: LedgerView) -> list[Instruction]:
    return instructions_of(now.senate, now.log.folded((INSTRUCTIONS_STREAM,), list))
