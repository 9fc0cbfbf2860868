"""The pages that take work out of account: an import, or a rater's ratings.

Each shows its dry run first, and its form names the position that the dry run saw.
"""

from typing import Any

from fastapi import Response

from verdict_ledger.adapters.rendering.fields import Fields
from verdict_ledger.adapters.web.api.bodies import PAGE, Offset
from verdict_ledger.adapters.web.pages.forms import SAY_WHY, Form, reason_in, whole_number
from verdict_ledger.adapters.web.pages.rubric_names import adopted_rubrics
from verdict_ledger.adapters.web.replies import Browsing
from verdict_ledger.adapters.web.submissions import router
from verdict_ledger.adapters.web.wording import for_a_page
from verdict_ledger.domain.errors import Conflict, InvalidInput, NotFound, Refused
from verdict_ledger.domain.remedies import joined
from verdict_ledger.domain.rubrics.vocabulary import item_word
from verdict_ledger.services.imports import withdrawal_sentences as sentences

# A dry run needs a reason, and records none.
_DRY_RUN_REASON = "A dry run"
_FILTERS = ("rater", "rubric", "since", "model")


@router.get("/import/list", "list imports")
def list_imports(visitor: Browsing, offset: Offset = 0) -> Response:
    newest_first = visitor.ledger.imports().imports[::-1]
    return visitor.page(
        "imports", imports=newest_first, offset=offset, size=PAGE, sentences=sentences
    )


@router.get("/import/withdraw", "withdraw an import")
def preview_withdrawal(visitor: Browsing, number: int, offset: Offset = 0) -> Response:
    planned = visitor.withdraw_import(number, reason=_DRY_RUN_REASON, dry_run=True)
    return visitor.page(
        "withdraw",
        planned=planned,
        listed=visitor.ledger.imports(as_of=planned.as_of).imports[number - 1],
        offset=offset,
        size=PAGE,
        sentences=sentences,
        words=for_a_page,
    )


@router.post("/import/withdraw", "withdraw an import")
def withdraw(visitor: Browsing, form: Form, number: int) -> Response:
    reason, seen = reason_in(form, SAY_WHY), whole_number(form, "seen")
    ticked = "with_later_work" in form
    try:
        done = visitor.withdraw_import(number, reason=reason, with_later_work=ticked, seen=seen)
    except Conflict:
        raise
    except Refused:
        raise InvalidInput(
            "Later work would go with it. Tick the box if it should.", "with_later_work"
        ) from None
    rubrics = visitor.ledger.imports().imports[done.number - 1].rubrics
    noun = item_word(visitor.ledger.rubric(rubrics[0]).definition) if rubrics else "item"
    notice = [sentences.summary(done, noun), *map(for_a_page, sentences.what_follows(done, noun))]
    return visitor.done(joined(" ", notice), "/import/list")


@router.get("/stages/retract", "retract all of a rater's work")
def preview_retraction(
    visitor: Browsing,
    rater: str = "",
    rubric: str = "",
    since: str = "",
    model: str = "",
    offset: Offset = 0,
) -> Response:
    typed = dict(zip(_FILTERS, map(str.strip, (rater, rubric, since, model)), strict=True))
    planned, errors = None, {}
    try:
        if typed["rater"]:
            planned = visitor.ledger.retract_all(
                **_filled_in(typed), reason=_DRY_RUN_REASON, dry_run=True
            )
    except (InvalidInput, NotFound) as error:
        field = getattr(error, "field", None)
        errors = {field if field in _FILTERS else "": for_a_page(error.message)}
    return visitor.page(
        "retract",
        422 if errors else 200,
        query=Fields("query", typed, errors),
        chosen=_filled_in(typed),
        planned=planned,
        rubrics=adopted_rubrics(visitor),
        offset=offset,
        size=PAGE,
        sentences=sentences,
    )


@router.post("/stages/retract", "retract all of a rater's work")
def retract(
    visitor: Browsing, form: Form, rater: str, rubric: str = "", since: str = "", model: str = ""
) -> Response:
    chosen = _filled_in(dict(zip(_FILTERS, (rater, rubric, since, model), strict=True)))
    reason, seen = reason_in(form, SAY_WHY), whole_number(form, "seen")
    done = visitor.ledger.retract_all(**chosen, reason=reason, seen=seen)
    return visitor.done(sentences.retraction_summary(done), "/stages")


def _filled_in(typed: dict[str, str]) -> dict[str, Any]:
    return {name: value for name, value in typed.items() if value}
