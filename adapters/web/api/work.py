"""The API's routes for sharing out work, and for writing a review up."""

from fastapi import Response
from pydantic import StrictBool

from verdict_ledger.adapters.web.access import Admitted, api_router
from verdict_ledger.adapters.web.api.bodies import Body
from verdict_ledger.adapters.web.replies import answer
from verdict_ledger.projections.cards.tasks import Workload
from verdict_ledger.projections.work.progress import ReviewProgress
from verdict_ledger.projections.write_up.report import Methods
from verdict_ledger.services.leaving import Withdrawal
from verdict_ledger.services.work import Finished

router = api_router("Reviews")


class Leaver(Body):
    rater: str
    reason: str
    rubric: str | None = None
    dry_run: StrictBool = False


@router.get("/workload", response_model=list[Workload])
def workload(visitor: Admitted) -> Response:
    """Counts of the user's own work. It holds no item."""
    return answer(visitor.ledger.workload())


@router.get("/progress", response_model=ReviewProgress)
def progress(
    visitor: Admitted,
    rubric: str | None = None,
    as_of: str | None = None,
) -> Response:
    return answer(visitor.ledger.progress(rubric=rubric, as_of=as_of))


@router.post("/finish", response_model=Finished)
def finish(visitor: Admitted, body: Body | None = None) -> Response:
    """The user has finished rating, for good. The body is empty: nobody finishes for another."""
    return answer(visitor.ledger.finish())


@router.post("/retract-all", response_model=Withdrawal)
def retract_all(visitor: Admitted, body: Leaver) -> Response:
    return answer(visitor.ledger.retract_all(**dict(body)))


@router.get("/methods", response_model=Methods)
def methods(
    visitor: Admitted,
    rubric: str | None = None,
    as_of: str | None = None,
) -> Response:
    """A draft of the methods section, in `markdown`, with the facts behind it."""
    return answer(visitor.ledger.methods(rubric=rubric, as_of=as_of))
