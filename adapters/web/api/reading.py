"""The API's routes that only read. Each gives the JSON of the command of the same name."""

from verdict_ledger.adapters.web.access import Admitted
from verdict_ledger.adapters.web.api.bodies import (
    PAGE,
    After,
    AsOf,
    CardPage,
    Limit,
    LogPage,
    Offset,
    Where,
)
from verdict_ledger.adapters.web.api.router import ApiRouter
from verdict_ledger.adapters.web.visitor import Visitor
from verdict_ledger.domain.access.accounts import User
from verdict_ledger.domain.rubrics.model import Status
from verdict_ledger.ledger import Ledger
from verdict_ledger.projections.cards.queue import Queue
from verdict_ledger.projections.reports.coverage import Coverage

router = ApiRouter("Reading")
Text = str | None

router.query(
    "/rubrics",
    "list rubrics",
    Ledger.rubrics,
    "List the version in force of every rubric, the built-in ones included.",
)
router.query(
    "/next",
    "rate",
    Ledger.next_task,
    """Give the user their next item to rate blind, or null if there is none.

    The item is held for them until `held_until`. Give their last item as `after`: if they have not
    rated it, it counts as skipped. An item of a retest names that retest in `trial`, and its rating
    must too.

    When no item needs the user, they get one that is marked `extra`. With `needed_only` they get
    null instead.
    """,
)
router.query(
    "/card",
    "see an item",
    Visitor.card,
    "Give an item's card: its ratings, flags and status. `item` is its id.",
)
router.query(
    "/why",
    "see an item",
    Visitor.why,
    "Explain an item's status, from its events. `item` is its id.",
)
router.query(
    "/receipt",
    "make a receipt",
    Visitor.receipt,
    """Give a receipt, which proves an item's decision without the database.

    With `without_text`, it leaves out the item's text, notes and reasons.
    """,
)
router.query(
    "/status",
    "see the totals",
    Ledger.summary,
    "Count each rubric's items by status, and those that wait in the queue.",
    name="status",
)
router.query(
    "/overview",
    "see the totals",
    Ledger.overview,
    """Give the figures behind the Overview page, for one rubric.

    `dimension` narrows the trails of kappa over time to one dimension.
    """,
)
router.query(
    "/gaps",
    "see the totals",
    Ledger.gaps,
    "List the catalogue's sub-requirements, those most in need of evidence first.",
)
router.query(
    "/coverage-summary",
    "see the totals",
    Ledger.coverage_summary,
    "List every query under a coverage rubric, with the mean of each score.",
)
router.query(
    "/agreement",
    "see the totals",
    Ledger.agreement,
    """Measure how far raters agree, on the verdict or on one `dimension`.

    `raters` is a list of names with commas between them. `round` keeps to a round's items.
    `group_by` names a tag, and each of its values is then also measured apart, in `by_tag`.
    """,
)
router.query(
    "/drift",
    "see the totals",
    Ledger.drift,
    "List every drift alert, open or closed, and every series that is monitored.",
)


@router.get("/me", "one's own account")
def me(visitor: Admitted) -> User:
    """Give the name and roles of the user whose token this is."""
    return visitor.user


@router.get("/coverage", "see an answer's coverage")
def coverage(
    visitor: Admitted, item: str, rubric: str = "coverage", as_of: AsOf = None
) -> Coverage:
    """Give one query's coverage scores, and the next action for it. `item` is its id."""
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
    as_of: AsOf = None,
) -> CardPage:
    """List cards, in order of rubric and id. The reply has `entries` and `more`.

    `search` keeps the items that hold all of its words. `case` keeps the items of a Senate case.
    `rater` keeps the items that this rater has rated, and with `since` only those rated from that
    position or date on.

    A blind rater gets only the items that they have rated, and cannot use `where`, `case` or
    `rater`.
    """
    chosen = {"rubric": rubric, "status": status, "search": search, "case": case, "since": since}
    found = visitor.cards(where, rater, **chosen, limit=limit + 1, offset=offset, as_of=as_of)
    return CardPage(found[:limit], len(found) > limit)


@router.get("/queue", "see the queue")
def queue(
    visitor: Admitted,
    rubric: Text = None,
    limit: Limit = PAGE,
    offset: Offset = 0,
    as_of: AsOf = None,
) -> Queue:
    """List the items that wait for a person, flagged ones first.

    The reply has `entries` and `more`.
    """
    return visitor.queue(rubric=rubric, limit=limit, offset=offset, as_of=as_of)


@router.get("/log", "publish")
def log(
    visitor: Admitted,
    item: Text = None,
    rubric: Text = None,
    after: After = 0,
    limit: Limit = PAGE,
    as_of: AsOf = None,
) -> LogPage:
    """List events in order. The reply has `entries` and `more`.

    For the next page, give the last position as `after`. The Senate's events are left out unless
    the user may see the Senate, so positions can skip.
    """
    found = visitor.log(item=item, rubric=rubric, after=after, limit=limit + 1, as_of=as_of)
    return LogPage(found[:limit], len(found) > limit)
