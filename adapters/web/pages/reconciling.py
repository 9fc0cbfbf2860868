"""The pages for flags, the queue and the final word."""

from typing import Annotated, Any

from fastapi import Request, Response

from verdict_ledger.adapters.web.access import guarded_router, page_needs
from verdict_ledger.adapters.web.api.bodies import PAGE, Offset
from verdict_ledger.adapters.web.pages.forms import Form, scores_in, whole_number
from verdict_ledger.adapters.web.replies import page, redirect, retyping
from verdict_ledger.adapters.web.visitor import Visitor
from verdict_ledger.domain.access.blindness import Shows
from verdict_ledger.domain.errors import Conflict, InvalidInput

router = guarded_router()
Reconciler = Annotated[Visitor, page_needs("reconcile", Shows.ONE_ITEM)]


@router.get("/queue")
def queue(
    request: Request,
    visitor: Annotated[Visitor, page_needs("reconcile", Shows.RATED_ITEMS)],
    offset: Offset = 0,
) -> Response:
    found = visitor.queue(limit=PAGE, offset=offset)
    return page(request, "queue", queue=found, offset=offset, size=PAGE)


@router.get("/reconcile")
def reconcile_page(
    request: Request, visitor: Reconciler, item: str, rubric: str | None = None
) -> Response:
    return _form(request, visitor, item, rubric)


def _form(
    request: Request, visitor: Visitor, item: str, rubric: str | None, /, **values: Any
) -> Response:
    card = visitor.card(item, rubric)
    task = visitor.ledger.task(item, rubric=card.rubric)
    decides = bool(
        visitor.ledger.rubric(card.rubric, version=task.rubric_version).definition.approve
    )
    return page(request, "reconcile", card=card, task=task, decides=decides, **values)


@router.post("/reconcile")
def reconcile(
    request: Request, visitor: Reconciler, form: Form, item: str, rubric: str
) -> Response:
    verdict: Any = form.get("verdict") or None
    try:
        visitor.ledger.reconcile(
            item,
            rubric=rubric,
            reason=form.get("reason", ""),
            verdict=verdict,
            scores=scores_in(form),
            seen=whole_number(form, "seen"),
        )
    except (Conflict, InvalidInput) as error:
        return _form(request, visitor, item, rubric, **retyping(error, form))
    return redirect("/why", item=item, rubric=rubric)
