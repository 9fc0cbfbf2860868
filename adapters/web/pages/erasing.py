"""The page on which an admin sees what would go from an item, and erases it."""

from typing import Any

from fastapi import Response

from verdict_ledger.adapters.web.pages.forms import Form, require, whole_number
from verdict_ledger.adapters.web.replies import Browsing
from verdict_ledger.adapters.web.submissions import router
from verdict_ledger.domain.erasure.reasons import FIXED_REASONS
from verdict_ledger.domain.erasure.texts import strings_in
from verdict_ledger.domain.errors import NotFound
from verdict_ledger.services import erasure_sentences as sentences
from verdict_ledger.services.erasure import Erasure

REASONS = [(reason, reason.capitalize(), None) for reason in FIXED_REASONS]


@router.get("/why/erase", "erase")
def preview(
    visitor: Browsing,
    item: str,
    rubric: str | None = None,
    position: int | None = None,
    field: str | None = None,
) -> Response:
    why = visitor.why(item, rubric)
    card = why.card
    try:
        erasure = visitor.ledger.erase(
            item,
            rubric=card.rubric,
            position=position,
            field=field,
            reason=FIXED_REASONS[0],
            dry_run=True,
            every_stage=True,
        )
    except NotFound:
        erasure = None
    others = [visitor.why(item, s.rubric) for s in why.stages if s.rubric != card.rubric]
    return visitor.page(
        "erase",
        why=why,
        erasure=erasure,
        position=position,
        field=field,
        reasons=REASONS,
        steps={step.position: step for one in (why, *others) for step in one.events if step.item},
        text_at=_text_at,
        sentences=sentences,
    )


def _text_at(data: Any, field: str) -> str:
    for step in field.split("."):
        data = data[int(step) if isinstance(data, list) else step]
    if isinstance(data, dict):
        return "\n".join(f"{name}: {'; '.join(strings_in(value))}" for name, value in data.items())
    return "\n".join(strings_in(data))


@router.post("/why/erase", "erase")
def erase(
    visitor: Browsing,
    form: Form,
    item: str,
    rubric: str,
    position: int | None = None,
    field: str | None = None,
) -> Response:
    require_consent(form)
    erasure = visitor.ledger.erase(
        item,
        rubric=rubric,
        position=position,
        field=field,
        reason=form["reason"],
        seen=whole_number(form, "seen"),
        every_stage=True,
    )
    return visitor.done(erased_text(erasure), "/why", item=item, rubric=rubric)


def require_consent(form: dict[str, str]) -> None:
    require(form, {"reason": "Choose a reason.", "sure": "Tick the box if you are sure."})


def erased_text(erasure: Erasure) -> str:
    notice = [sentences.totals(erasure)]
    if erasure.cleared:
        notice.append(f"{sentences.CLEARED}.")
    if erasure.to_clear:
        notice.append(f"{sentences.TO_CLEAR}: {' '.join(erasure.to_clear)}")
    if erasure.texts:
        notice.append(f"{sentences.KEPT_ELSEWHERE}.")
    if erasure.beyond_reach:
        notice.append(f"{sentences.beyond_reach(erasure)}.")
    return " ".join(notice)
