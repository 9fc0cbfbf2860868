"""The API's routes for writing a review up."""

from typing import Annotated

from fastapi import Response

from verdict_ledger.adapters.web.access import api_needs, guarded_router
from verdict_ledger.adapters.web.replies import answer
from verdict_ledger.adapters.web.visitor import Visitor
from verdict_ledger.domain.access.blindness import Shows
from verdict_ledger.projections.write_up.report import Methods

router = guarded_router("Reviews")


@router.get("/methods", response_model=Methods)
def methods(
    visitor: Annotated[Visitor, api_needs("see the whole", Shows.TOTALS)],
    rubric: str | None = None,
    as_of: str | None = None,
) -> Response:
    """A draft of the methods section, in `markdown`, with the facts behind it."""
    return answer(visitor.ledger.methods(rubric=rubric, as_of=as_of))
