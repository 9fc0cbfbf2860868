"""The pages for the queue and the final word."""

from dataclasses import replace
from functools import partial
from typing import Any, Literal

from fastapi import Response

from verdict_ledger.adapters.web.api.bodies import PAGE, Offset
from verdict_ledger.adapters.web.outcomes import RESULT
from verdict_ledger.adapters.web.pages.forms import (
    SAY_WHY,
    Form,
    Mistakes,
    PrefillErased,
    whole_number,
)
from verdict_ledger.adapters.web.pages.scores import filled_in, read_scores, score_fields
from verdict_ledger.adapters.web.replies import Browsing, redirect
from verdict_ledger.adapters.web.submissions import router
from verdict_ledger.adapters.web.visitor import rubric_of
from verdict_ledger.domain.access.blindness import HIDDEN_FLAGS
from verdict_ledger.domain.erasure.blanks import ERASED
from verdict_ledger.domain.errors import Conflict, InvalidInput
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.rubrics.scoring import scorer_of
from verdict_ledger.domain.rubrics.vocabulary import status_word
from verdict_ledger.domain.text import check_text
from verdict_ledger.projections.cards.card import CardReconciliation
from verdict_ledger.projections.cards.queue import Reason
from verdict_ledger.projections.cards.tasks import Task, title_of
from verdict_ledger.projections.work.worklist import Worklist
from verdict_ledger.services.imports.withdrawal_sentences import withdrawn_item_message

REASON_WORDS = {
    "flagged": "Flagged",
    "borderline": "Borderline",
    "needs_rerating": "Needs re-rating",
    "pending": "Pending",
}


@router.get("/queue", "see the queue")
def queue(
    visitor: Browsing,
    offset: Offset = 0,
    rubric: str | None = None,
    reason: Reason | Literal[""] | None = None,
) -> Response:
    chosen = {"rubric": rubric or None, "reason": reason or None}
    found = worklist_for(visitor, **chosen, limit=PAGE, offset=offset)
    if offset and not found.entries:
        return redirect("/queue", **chosen)
    barred = any(not entry.may_reconcile for entry in found.entries)
    return visitor.page(
        "queue",
        queue=found,
        chosen=chosen,
        reasons=REASON_WORDS,
        offset=offset,
        size=PAGE,
        suspended_in=barred and visitor.ledger.suspended_in(),
    )


@router.get("/reconcile/next", "find an item to reconcile")
def next_item(
    visitor: Browsing, rubric: str, after: str | None = None, reason: Reason = "flagged"
) -> Response:
    """Go to the next item that waits for this reason and that they may reconcile, or the queue."""
    query = {"rubric": rubric, RESULT: visitor.request.query_params.get(RESULT)}
    for start in dict.fromkeys([after, None]):
        found = worklist_for(visitor, rubric=rubric, reason=reason, after=start, limit=PAGE)
        for entry in found.entries:
            if entry.may_reconcile and entry.item != after:
                return redirect("/reconcile", item=entry.item, reason=reason, **query)
    return redirect("/queue", **query)


@router.get("/reconcile", "reconcile")
def reconcile_page(
    visitor: Browsing, item: str, rubric: str | None = None, reason: Reason = "flagged"
) -> Response:
    card = visitor.card(item, rubric)
    if card.status == "withdrawn":
        # A decision that was refused because the item was withdrawn comes back here too.
        query = {"rubric": card.rubric, "reason": reason, "after": card.item}
        return visitor.done(withdrawn_item_message(card.item), "/reconcile/next", **query)
    task, definition = _task_and_rubric(visitor, item, card.rubric)
    standpoints = visitor.ledger.standpoints(item, rubric=card.rubric)
    scores = score_fields(task.dimensions)
    settled = filled_in(scores, standpoints.settled)
    return visitor.page(
        "reconcile",
        card=card,
        task=task,
        rubric=definition,
        standpoints=standpoints,
        suspended_in=not standpoints.may_reconcile and visitor.ledger.suspended_in(),
        scores=scores,
        settled=settled,
        given=settled | _last_decision(card.reconciliation),
        reason=reason,
        reasons=REASON_WORDS,
        waiting=worklist_for(visitor, rubric=card.rubric, limit=0).total(card.rubric, reason),
    )


def _last_decision(last: CardReconciliation | None) -> dict[str, str]:
    """A new decision replaces the whole of the last one, so the form starts from all of it."""
    if last is None:
        return {"verdict": ""}
    given = {"verdict": last.verdict or "", "reason": "" if last.reason == ERASED else last.reason}
    return given | ({"overrule": "on"} if last.contradicted else {})


@router.post("/reconcile", "reconcile")
def reconcile(
    visitor: Browsing, form: Form, item: str, rubric: str, reason: Reason = "flagged"
) -> Response:
    if form.get("prefilled"):
        last = _last_decision(visitor.card(item, rubric).reconciliation)
        if not last.get("reason"):
            raise PrefillErased("reason")
    task, definition = _task_and_rubric(visitor, item, rubric)
    scores, mistakes = read_scores(form, definition, task.dimensions, required=False)
    if scores:
        # The ledger would fill these in from the raters' scores, though the form shows a blank.
        given = visitor.ledger.standpoints(item, rubric=rubric).given
        unasked = scorer_of(definition).unasked(scores)
        for name in task.dimensions:
            if len(given.get(name, ())) == 1 and name not in {*scores, *unasked}:
                mistakes.setdefault(f"score.{name}", f"Give the final {name.replace('_', ' ')}.")
    if not check_text(form.get("reason", ""), "reason").strip():
        mistakes["reason"] = SAY_WHY
    seen = whole_number(form, "seen")
    if mistakes:
        # The form comes back as the item is now, so this is the one chance to tell of a change.
        if visitor.card(item, rubric).position != seen:
            raise Conflict("The item has changed since you looked at it. Look again.")
        raise Mistakes(mistakes)
    verdict: Any = form.get("verdict") or None
    try:
        card = visitor.ledger.reconcile(
            item,
            rubric=rubric,
            reason=form["reason"],
            verdict=verdict,
            scores=scores,
            seen=seen,
            consistent="overrule" not in form,
        ).card
    except InvalidInput as error:
        if error.field == "consistent":
            raise InvalidInput(error.message, "overrule") from None
        if error.field not in task.dimensions:
            raise
        raise InvalidInput(error.message.replace("_", " "), f"score.{error.field}") from None
    notice = (
        f"Your decision is recorded: {title_of(task)} is {status_word(card.status, definition)}."
    )
    return visitor.done(notice, "/reconcile/next", rubric=rubric, reason=reason, after=card.item)


def _task_and_rubric(visitor: Browsing, item: str, rubric: str) -> tuple[Task, Rubric]:
    task = visitor.task(item, rubric)
    return task, rubric_of(visitor.ledger, task)


def worklist_for(visitor: Browsing, rubric: str | None, **options: Any) -> Worklist:
    """The queue, less whatever is hidden from this user while they are blind or being retested."""
    read = partial(
        visitor.ledger.worklist,
        rubric=rubric,
        rater=(blind_rater := visitor.only_rated_by(rubric)),
        hidden_flags=() if visitor.sees_tags else HIDDEN_FLAGS,
        **options,
    )
    found = read()
    if rubric and blind_rater != visitor.only_rated_by(None):
        # They have finished this stage, but must not be told the counts of the others.
        found = replace(
            found, counts={rubric: found.counts[rubric]} if rubric in found.counts else {}
        )
    if not (visitor.retest_items and found.entries):
        return found
    page = options["limit"], options.get("offset", 0)
    return replace(found, entries=visitor.without_retested(lambda **o: read(**o).entries, *page))
