"""The API's routes for retests."""

from pydantic import Field, StrictInt

from verdict_ledger.adapters.web.access import Admitted
from verdict_ledger.adapters.web.api.bodies import AsOf, Named
from verdict_ledger.adapters.web.api.router import ApiRouter
from verdict_ledger.projections.retests.report import RetestView

router = ApiRouter("Retests")


class RetestOpening(Named):
    rubric: str
    rater: str = Field(description="The person or judge to retest.")
    before: StrictInt | str | None = Field(
        None,
        description="Draw from their work before this position or date. Default: the onset of the "
        "alert on that rater.",
    )


class RetestClosing(Named):
    reason: str = Field(description="Why it will not be finished.")


@router.get("/retests", "see retests")
def retests(visitor: Admitted, rubric: str | None = None, as_of: AsOf = None) -> list[RetestView]:
    """List every retest, in the order of opening."""
    return [*map(visitor.blinded_retest, visitor.ledger.retests(rubric=rubric, as_of=as_of))]


@router.get("/retest", "see retests")
def retest(visitor: Admitted, name: str, as_of: AsOf = None) -> RetestView:
    """Give one retest and its result. For a blind rater, `items` and `table` are empty."""
    return visitor.blinded_retest(visitor.ledger.retest(name, as_of=as_of))


@router.post("/retest/open", "run retests")
def open_retest(visitor: Admitted, body: RetestOpening) -> RetestView:
    """Open a retest: draw a sample of a rater's earlier work, for them to rate again."""
    return visitor.blinded_retest(visitor.ledger.open_retest(**dict(body)))


@router.post("/retest/close", "run retests")
def close_retest(visitor: Admitted, body: RetestClosing) -> RetestView:
    """End a retest that will not be finished. It stays unsettled."""
    return visitor.blinded_retest(visitor.ledger.close_retest(**dict(body)))
