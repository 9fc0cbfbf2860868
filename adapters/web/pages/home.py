"""The first page: what waits for this person, and how far the work has come."""

from fastapi import Response

from verdict_ledger.adapters.web.pages.rating import rater_notices
from verdict_ledger.adapters.web.pages.to_do import ToDoList
from verdict_ledger.adapters.web.replies import Browsing
from verdict_ledger.adapters.web.submissions import router


@router.get("/", "see what waits")
def home(visitor: Browsing) -> Response:
    found, notices = ToDoList(visitor), rater_notices(visitor.ledger)
    if not visitor.may("rate"):
        notices = {"suspended_in": None, "instructions": []}
    return visitor.page(
        "home",
        entries=found.entries(may_rate=not notices["suspended_in"]),
        stages=found.open_stages,
        statuses=found.statuses,
        own=[work for work in found.workloads if work.rubric not in found.open_stages],
        **notices,
    )
