"""The pages for rating blind. They are given a `Task`, which holds nothing that others said."""

from typing import Any

from fastapi import Response

from verdict_ledger.adapters.web.outcomes import RESULT
from verdict_ledger.adapters.web.pages.forms import (
    Form,
    Mistakes,
    PrefillErased,
    is_own_page,
    whole_number,
)
from verdict_ledger.adapters.web.pages.scores import (
    aspect_fields,
    filled_in,
    read_aspects,
    read_scores,
    score_fields,
)
from verdict_ledger.adapters.web.replies import Browsing, redirect
from verdict_ledger.adapters.web.submissions import router
from verdict_ledger.domain.errors import Conflict, InvalidInput, ItemWithdrawn
from verdict_ledger.domain.rubrics.model import label_text
from verdict_ledger.ledger import Ledger
from verdict_ledger.services.imports.withdrawal_sentences import needs_no_work
from verdict_ledger.services.one_read import in_one_read
from verdict_ledger.services.work import offer_next


@router.get("/work", "rate")
def work(visitor: Browsing) -> Response:
    with in_one_read(visitor.ledger) as ledger:
        workloads, notices = ledger.workload(), _notices(visitor, ledger)
    return visitor.page("work", workloads=workloads, **notices)


@router.post("/work/finish", "rate")
def finish(visitor: Browsing, form: Form) -> Response:
    if "sure" not in form:
        raise InvalidInput("Finishing cannot be undone. Tick the box if you are sure.", "sure")
    visitor.ledger.finish()
    return visitor.done("It is recorded that you have finished.", "/work")


@router.post("/work/acknowledge", "rate")
def acknowledge(visitor: Browsing, form: Form, case: str) -> Response:
    visitor.ledger.acknowledge_instruction(case)
    back = form.get("back", "")
    return redirect(back if is_own_page(back) else "/work")


@router.get("/rate", "rate")
def rate_page(
    visitor: Browsing,
    rubric: str | None = None,
    item: str | None = None,
    after: str | None = None,
    saved: bool = False,
    extra: bool = False,
) -> Response:
    """With `extra`, it goes on to items that need no more ratings."""
    more = 1 if extra else None
    if item:
        try:
            with in_one_read(visitor.ledger) as ledger:
                task, notices = ledger.task(item, rubric=rubric), _notices(visitor, ledger)
                definition = ledger.rubric(task.rubric, version=task.rubric_version).definition
                texts = [ledger.document(one.sha256) for one in task.documents or ()]
        except ItemWithdrawn:
            if visitor.state.last_rated.get(visitor.user.name, {}).get("item") == item:
                visitor.state.last_rated.pop(visitor.user.name, None)
            # A form that was refused for this cause comes back here too.
            return visitor.done(needs_no_work(item), "/rate", rubric=rubric, extra=more)
        scores, aspects = score_fields(task.dimensions), aspect_fields(task)
        statuses = {field.name: field.own for field in aspects if field.own}
        return visitor.page(
            "rate",
            task=task,
            texts=texts,
            rubric=definition,
            scores=scores,
            aspects=aspects,
            own=filled_in(scores, task.scores) | statuses | {"note": task.note or ""},
            extra=more,
            **notices,
        )
    # The form's own address names its item, so that Back and reload never bring another.
    result = {RESULT: visitor.request.query_params.get(RESULT)}
    offer = offer_next(visitor.ledger, rubric, after, needed_only=not extra)
    if offer is None:
        return redirect("/work", **result)
    query = {"item": offer.card.item, "rubric": offer.card.rubric, "extra": more}
    if offer.card.item == after and not saved:
        return visitor.done("This is the only item that is left for you here.", "/rate", **query)
    return redirect("/rate", **query | result)


@router.post("/rate", "rate")
def rate(visitor: Browsing, form: Form, item: str, rubric: str, extra: bool = False) -> Response:
    seen = whole_number(form, "seen")
    with in_one_read(visitor.ledger) as ledger:
        task = ledger.task(item, rubric=rubric)
        definition = ledger.rubric(task.rubric, version=task.rubric_version).definition
    query = {"rubric": rubric, "after": task.item, "saved": 1, "extra": 1 if extra else None}
    if form.get("trial", "") != (task.trial or ""):
        # Saving would turn an answer in a retest into a real rating, or the reverse.
        change = "begun" if task.trial else "ended"
        notice = f"Nothing was recorded: a retest of {task.name} has {change} since you opened it."
        return visitor.done(notice, "/rate", **query)
    if form.get("prefilled") and form.get("note") and not task.note:
        raise PrefillErased("note")
    scores, mistakes = read_scores(form, definition, task.dimensions, required=True)
    if mistakes:
        # The form comes back as the item is now, so this is the one chance to tell of a change.
        if task.position > seen:
            raise Conflict(
                "The item or its rubric changed while you had it open. "
                "Read it as it is now, and give every score."
            )
        raise Mistakes(mistakes)
    note, aspects = form.get("note", "").strip() or None, read_aspects(form, task)
    visitor.ledger.rate(
        item, scores, aspects=aspects, rubric=rubric, note=note, seen=seen, trial=task.trial
    )
    if task.trial:
        # Only the first answer counts, so there is no offer to change it.
        visitor.state.last_rated.pop(visitor.user.name, None)
        return visitor.done(
            f"Your answer on {task.name} is recorded in the retest.", "/rate", **query
        )
    visitor.state.last_rated[visitor.user.name] = {
        "item": task.item,
        "rubric": task.rubric,
        "name": task.name,
    }
    notice = (
        f"Your rating of {task.name} is recorded: {', '.join(map(label_text, scores.values()))}."
    )
    if task.finished and task.scores != scores:
        earlier = ", ".join(map(label_text, task.scores.values()))
        notice += f" It replaces your earlier one ({earlier}). Agreement still counts your first."
    return visitor.done(notice, "/rate", **query)


def _notices(visitor: Browsing, ledger: Ledger) -> dict[str, Any]:
    """What a rater is told before anything else."""
    name = ledger.by
    return {
        "suspended_in": ledger.suspended_in(),
        "instructions": [each for each in ledger.instructions() if not each.is_read_by(name)],
        "last_rated": visitor.state.last_rated.get(name),
    }
