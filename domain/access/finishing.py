"""A rater's word that they have finished, which ends their blindness to totals."""

from verdict_ledger.domain.access.events import RaterFinished
from verdict_ledger.domain.decision import Addressed
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.senate.events import RATERS_STREAM


def finish(governance: Governance, rater: str) -> list[Addressed]:
    if governance.has_finished(rater):
        return []
    return [Addressed(RATERS_STREAM, RaterFinished(rater=rater))]
