"""The first page: what waits for this person, and how far the work has come."""

from fastapi import Response

from verdict_ledger.adapters.web.pages.rating import rater_notices
from verdict_ledger.adapters.web.pages.to_do import ToDoList
from verdict_ledger.adapters.web.replies import Browsing
from verdict_ledger.adapters.web.submissions import router


@router.get("/", "see what waits")
def home(visitor: Browsing) -> Response:
    to_do, notices = ToDoList(visitor), rater_notices(visitor.ledger)
    if not visitor.may("rate"):
        notices = {"suspended_in": None, "instructions": []}
    return visitor.page(
        "home",
        entries=to_do.entries(may_rate=not notices["suspended_in"]),
        stages=to_do.visible_stages,
        statuses=to_do.statuses,
        blind_workloads=[
            work for work in to_do.workloads if work.rubric not in to_do.visible_stages
        ],
        **notices,
    )
