"""The API's routes that only read. Each gives the JSON of the command of the same name."""

from verdict_ledger.adapters.web.access import Admitted
from verdict_ledger.adapters.web.api.bodies import PAGE, CardPage, Limit, LogPage, Offset, Where
from verdict_ledger.adapters.web.api.router import ApiRouter
from verdict_ledger.adapters.web.visitor import Visitor
from verdict_ledger.domain.access.accounts import User
from verdict_ledger.domain.rubrics.model import Status
from verdict_ledger.ledger import Ledger
from verdict_ledger.projections.cards.queue import Queue
from verdict_ledger.projections.reports.coverage import Coverage

router = ApiRouter("Reading")
Text = str | None

router.query("/rubrics", "list rubrics", Ledger.rubrics)
router.query(
    "/next",
    "rate",
    Ledger.next_task,
    description="An item to rate blind, held for the user, or null. `after` is the last one, "
    "rated or skipped.\n\nWhen nothing needs the user, the item is marked `extra`. With "
    "`needed_only` there is none.",
)
router.query("/card", "see an item", Visitor.card)
router.query("/why", "see an item", Visitor.why)
router.query("/receipt", "make a receipt", Visitor.receipt)
router.query("/status", "see the totals", Ledger.summary, name="status")
router.query("/overview", "see the totals", Ledger.overview)
router.query("/gaps", "see the totals", Ledger.gaps)
router.query("/coverage-summary", "see the totals", Ledger.coverage_summary)
router.query(
    "/agreement",
    "see the totals",
    Ledger.agreement,
    description="`raters` is a list of names with commas between them.",
)
router.query("/drift", "see the totals", Ledger.drift)


@router.get("/me", "one's own account")
def me(visitor: Admitted) -> User:
    return visitor.user


@router.get("/coverage", "see an answer's coverage")
def coverage(
    visitor: Admitted, item: str, rubric: str = "coverage", as_of: Text = None
) -> Coverage:
    # The usual check, in access.py, would not know that the rubric has a default here.
    visitor.must_see(item, rubric)
    return visitor.ledger.coverage(item, rubric=rubric, as_of=as_of)


@router.get("/cards", "list cards")
def cards(
    visitor: Admitted,
    where: Where,
    rubric: Text = None,
    status: Status | None = None,
    search: Text = None,
    case: Text = None,
    rater: Text = None,
    since: Text = None,
    limit: Limit = PAGE,
    offset: Offset = 0,
    as_of: Text = None,
) -> CardPage:
    chosen = {"rubric": rubric, "status": status, "search": search, "case": case, "since": since}
    found = visitor.cards(where, rater, **chosen, limit=limit + 1, offset=offset, as_of=as_of)
    return CardPage(found[:limit], len(found) > limit)


@router.get("/queue", "see the queue")
def queue(
    visitor: Admitted,
    rubric: Text = None,
    limit: Limit = PAGE,
    offset: Offset = 0,
    as_of: Text = None,
) -> Queue:
    return visitor.queue(rubric=rubric, limit=limit, offset=offset, as_of=as_of)


@router.get("/log", "publish")
def log(
    visitor: Admitted,
    item: Text = None,
    rubric: Text = None,
    after: Offset = 0,
    limit: Limit = PAGE,
    as_of: Text = None,
) -> LogPage:
    """For the next page, give the last position as `after`.

    The Senate's events are left out unless the user may see the Senate.
    """
    found = visitor.log(item=item, rubric=rubric, after=after, limit=limit + 1, as_of=as_of)
    return LogPage(found[:limit], len(found) > limit)
