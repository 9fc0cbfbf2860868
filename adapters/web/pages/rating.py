"""The pages for rating blind. They are given a `Task`, which holds nothing that others said."""

import secrets
from hashlib import sha256
from typing import Annotated, Any

from fastapi import Request, Response

from verdict_ledger.adapters.web.access import guarded_router, page_needs
from verdict_ledger.adapters.web.pages.forms import Form, scores_in, whole_number
from verdict_ledger.adapters.web.replies import page, redirect, retyping
from verdict_ledger.adapters.web.visitor import Visitor
from verdict_ledger.domain.access.blindness import Shows
from verdict_ledger.domain.errors import Conflict, LedgerError
from verdict_ledger.domain.rubrics.model import label_text
from verdict_ledger.projections.cards.tasks import Task

router = guarded_router()
Rater = Annotated[Visitor, page_needs("rate", Shows.NO_RATINGS)]


@router.get("/work")
def work(request: Request, visitor: Rater) -> Response:
    return page(request, "work", workloads=visitor.ledger.workload())


@router.get("/rate")
def rate_page(
    request: Request,
    visitor: Rater,
    rubric: str | None = None,
    item: str | None = None,
    after: str | None = None,
    saved: bool = False,
    extra: bool = False,
) -> Response:
    """With `extra`, it goes on to items that need no more ratings."""
    ledger = visitor.ledger
    task = (
        ledger.task(item, rubric=rubric)
        if item
        else ledger.next_task(rubric=rubric, after=after, needed_only=not extra)
    )
    if task is None:
        return redirect("/work")
    own = {f"score.{name}": label_text(score) for name, score in task.scores.items()}
    return _form(request, task, extra, typed=own, saved=after if saved else None)


def _form(
    request: Request, task: Task, extra: bool, saved: str | None = None, **values: Any
) -> Response:
    values |= {"task": task, "extra": 1 if extra else None, "saved": saved}
    return page(request, "rate", nonce=secrets.token_hex(8), **values)


@router.post("/rate")
def rate(
    request: Request, visitor: Rater, form: Form, item: str, rubric: str, extra: bool = False
) -> Response:
    task, scores = visitor.ledger.task(item, rubric=rubric), scores_in(form)
    try:
        if missing := dict.fromkeys(visitor.unanswered(task, scores), "Give a score."):
            return _form(request, task, extra, status=422, typed=form, errors=missing)
        seen = whole_number(form, "revision"), whole_number(form, "version")
        if seen[1] != task.rubric_version:
            raise Conflict(
                "The rubric changed while you were rating. Check your scores against it."
            )
        # A double click sends the same form twice, and a correction sends another.
        key = f"web/{sha256(ascii((visitor.user.name, form)).encode()).hexdigest()[:32]}"
        note = form.get("note", "").strip() or None
        visitor.ledger.rate(item, scores, rubric=rubric, note=note, revision=seen[0], key=key)
    except LedgerError as error:
        return _form(request, task, extra, **retyping(error, form))
    return redirect("/rate", rubric=rubric, after=task.item, saved=1, extra=1 if extra else None)
