"""The pages for rating blind. They are given a `Task`, which holds nothing that others said."""

from typing import Any

from fastapi import Response

from verdict_ledger.adapters.rendering.pages import link
from verdict_ledger.adapters.web.api.bodies import PAGE, Offset
from verdict_ledger.adapters.web.outcomes import RESULT, FormResult, Link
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
from verdict_ledger.adapters.web.visitor import rubric_of
from verdict_ledger.domain.errors import Conflict, InvalidInput, ItemWithdrawn
from verdict_ledger.domain.rubrics.model import label_text
from verdict_ledger.ledger import Ledger
from verdict_ledger.projections.cards.tasks import Task, title_of
from verdict_ledger.services.imports.withdrawal_sentences import withdrawn_item_message
from verdict_ledger.services.one_read import in_one_read
from verdict_ledger.services.own_ratings import own_ratings
from verdict_ledger.services.work import offer_next, round_needs_rater

_AFTER_A_PILOT = (
    "The criteria may change once the team has compared answers, so ask before you go on."
)


@router.get("/work", "rate")
def work(visitor: Browsing) -> Response:
    with in_one_read(visitor.ledger) as ledger:
        workloads, notices = ledger.workload(), rater_notices(ledger)
    return visitor.page("work", workloads=workloads, **notices)


@router.get("/work/ratings", "list one's own ratings")
def my_ratings(visitor: Browsing, offset: Offset = 0) -> Response:
    found = own_ratings(visitor.ledger, offset + PAGE + 1)[offset:]
    return visitor.page("my_ratings", ratings=found, offset=offset, size=PAGE)


@router.post("/work/finish", "rate")
def finish(visitor: Browsing, form: Form, rubric: str) -> Response:
    if "sure" not in form:
        raise InvalidInput("Finishing cannot be undone. Tick the box if you are sure.", "sure")
    visitor.ledger.finish(rubric=rubric)
    return visitor.done(f"It is recorded that you have finished {rubric}.", "/")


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
    """Show an item, or with none redirect to the next. `extra` allows items that need no rating."""
    extra_flag = 1 if extra else None
    if item:
        try:
            with in_one_read(visitor.ledger) as ledger:
                task, notices = ledger.task(item, rubric=rubric), rater_notices(ledger)
                definition = rubric_of(ledger, task)
                texts = [ledger.document(one.sha256) for one in task.documents or ()]
                decided = _is_reconciled(ledger, task)
        except ItemWithdrawn:
            # A rating that was refused because the item was withdrawn comes back here too.
            return visitor.done(
                withdrawn_item_message(item), "/rate", rubric=rubric, extra=extra_flag
            )
        scores, aspects = score_fields(task.dimensions), aspect_fields(task)
        statuses = {field.name: field.given for field in aspects if field.given}
        return visitor.page(
            "rate",
            task=task,
            title=title_of(task),
            texts=texts,
            rubric=definition,
            scores=scores,
            aspects=aspects,
            given=filled_in(scores, task.scores) | statuses | {"note": task.note or ""},
            extra=extra_flag,
            decided=decided,
            **notices,
        )
    # The form's own address names its item, so that Back and reload never bring another.
    result = {RESULT: visitor.request.query_params.get(RESULT)}
    offer = offer_next(visitor.ledger, rubric, after, needed_only=not extra)
    if offer is None:
        return redirect("/work", **result)
    query = {"item": offer.card.item, "rubric": offer.card.rubric, "extra": extra_flag}
    if offer.card.item == after and not saved:
        return visitor.done("This is the only item that is left for you here.", "/rate", **query)
    return redirect("/rate", **query | result)


@router.post("/rate", "rate")
def rate(visitor: Browsing, form: Form, item: str, rubric: str, extra: bool = False) -> Response:
    seen = whole_number(form, "seen")
    with in_one_read(visitor.ledger) as ledger:
        task = ledger.task(item, rubric=rubric)
        definition = rubric_of(ledger, task)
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
        return visitor.done(
            f"Your answer on {task.name} is recorded in the retest.", "/rate", **query
        )
    given = ", ".join(map(label_text, scores.values()))
    notice = f"Your rating of {title_of(task)} is recorded: {given}."
    if task.finished and task.scores != scores:
        earlier = ", ".join(map(label_text, task.scores.values()))
        notice += f" It replaces your earlier one ({earlier}). Agreement still counts your first."
    if _is_reconciled(visitor.ledger, task):
        notice += " It was reconciled, and that decision stands."
    path = "/rate"
    if task.pilot and not task.finished and not round_needs_rater(visitor.ledger, task.pilot.name):
        # Stop at the end of a pilot, so that the rater does not drift on into the other items.
        notice, path, query = (
            f"{notice} That was your last in “{task.pilot.name}”. {_AFTER_A_PILOT}",
            "/",
            {},
        )
    undo = Link("Change it", link("/rate", item=task.item, rubric=task.rubric))
    return visitor.show(FormResult(notice, undo), path, **query)


def _is_reconciled(ledger: Ledger, task: Task) -> bool:
    """Whether the item was reconciled. Only someone who has rated it is told."""
    return task.finished and bool(ledger.card(task.item, rubric=task.rubric).reconciliation)


def rater_notices(ledger: Ledger) -> dict[str, Any]:
    """The template's values for a rater's suspension and the Senate's unread instructions."""
    unread = [each for each in ledger.instructions() if not each.is_read_by(ledger.by)]
    return {"suspended_in": ledger.suspended_in(), "instructions": unread}
