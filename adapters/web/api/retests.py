"""The API's routes for retests."""

from pydantic import Field, StrictInt

from verdict_ledger.adapters.web.access import Admitted
from verdict_ledger.adapters.web.api.bodies import Named
from verdict_ledger.adapters.web.api.router import ApiRouter
from verdict_ledger.projections.retests.report import RetestView

router = ApiRouter("Retests")


class RetestOpening(Named):
    rubric: str
    rater: str
    before: StrictInt | str | None = Field(
        None, description="A position or a date. Default: the onset of the alert on that rater."
    )


class RetestClosing(Named):
    reason: str


@router.get("/retests", "see retests")
def retests(
    visitor: Admitted, rubric: str | None = None, as_of: str | None = None
) -> list[RetestView]:
    return [*map(visitor.blinded_retest, visitor.ledger.retests(rubric=rubric, as_of=as_of))]


@router.get("/retest", "see retests")
def retest(visitor: Admitted, name: str, as_of: str | None = None) -> RetestView:
    """For a user who is still blind, `items` and `table` are empty."""
    return visitor.blinded_retest(visitor.ledger.retest(name, as_of=as_of))


@router.post("/retest/open", "run retests")
def open_retest(visitor: Admitted, body: RetestOpening) -> RetestView:
    return visitor.blinded_retest(visitor.ledger.open_retest(**dict(body)))


@router.post("/retest/close", "run retests")
def close_retest(visitor: Admitted, body: RetestClosing) -> RetestView:
    return visitor.blinded_retest(visitor.ledger.close_retest(**dict(body)))
