"""The API's routes for writing a review up."""

from fastapi import Response

from verdict_ledger.adapters.web.access import Admitted, api_router
from verdict_ledger.adapters.web.replies import answer
from verdict_ledger.projections.write_up.report import Methods

router = api_router("Reviews")


@router.get("/methods", response_model=Methods)
def methods(
    visitor: Admitted,
    rubric: str | None = None,
    as_of: str | None = None,
) -> Response:
    """A draft of the methods section, in `markdown`, with the facts behind it."""
    return answer(visitor.ledger.methods(rubric=rubric, as_of=as_of))
