"""The API's routes for sharing out work."""

from typing import Annotated

from fastapi import Response
from pydantic import StrictBool

from verdict_ledger.adapters.web.access import api_needs, guarded_router
from verdict_ledger.adapters.web.api.bodies import Body
from verdict_ledger.adapters.web.replies import answer
from verdict_ledger.adapters.web.visitor import Visitor
from verdict_ledger.domain.access.blindness import Shows
from verdict_ledger.projections.cards.tasks import Workload
from verdict_ledger.projections.work.progress import ReviewProgress
from verdict_ledger.services.leaving import Withdrawal
from verdict_ledger.services.work import Finished

router = guarded_router("Reviews")
Rater = Annotated[Visitor, api_needs("rate", Shows.NO_RATINGS)]


class Leaver(Body):
    rater: str
    reason: str
    rubric: str | None = None
    dry_run: StrictBool = False


@router.get("/workload", response_model=list[Workload])
def workload(visitor: Rater) -> Response:
    """Counts of the user's own work. It holds no item."""
    return answer(visitor.ledger.workload())


@router.get("/progress", response_model=ReviewProgress)
def progress(
    visitor: Annotated[Visitor, api_needs("see the whole", Shows.TOTALS)],
    rubric: str | None = None,
    as_of: str | None = None,
) -> Response:
    return answer(visitor.ledger.progress(rubric=rubric, as_of=as_of))


@router.post("/finish", response_model=Finished)
def finish(visitor: Rater, body: Body | None = None) -> Response:
    """The user has finished rating, for good. The body is empty: nobody finishes for another."""
    return answer(visitor.ledger.finish())


@router.post("/retract-all", response_model=Withdrawal)
def retract_all(
    visitor: Annotated[Visitor, api_needs("reconcile", Shows.TOTALS)], body: Leaver
) -> Response:
    return answer(visitor.ledger.retract_all(**dict(body)))
