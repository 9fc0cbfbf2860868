"""The pages that say how far a judge can be trusted."""

from typing import Any, Literal
from urllib.parse import urlencode

from fastapi import Response
from fastapi.responses import RedirectResponse

from verdict_ledger.adapters.rendering.fields import Fields
from verdict_ledger.adapters.rendering.share_chart import line
from verdict_ledger.adapters.web.api.bodies import PAGE, Offset
from verdict_ledger.adapters.web.pages.choosing import listing
from verdict_ledger.adapters.web.pages.forms import SAY_WHY, Form, require
from verdict_ledger.adapters.web.pages.judge_form import JudgeInQuery, JudgeQuery
from verdict_ledger.adapters.web.pages.rubric_names import deciding_rubrics
from verdict_ledger.adapters.web.replies import Browsing
from verdict_ledger.adapters.web.submissions import router
from verdict_ledger.adapters.web.wording import for_a_page
from verdict_ledger.domain.errors import Conflict, InvalidInput, NotFound, Refused
from verdict_ledger.domain.judges.certifying import NOTHING_CERTIFIED
from verdict_ledger.domain.remedies import Message
from verdict_ledger.projections.judges import answers, certificate_sentences, sentences

FIRST_MISTAKES = 5
_FIELDS = ("where", "min_sensitivity", "min_specificity")


@router.get("/judges", "see the judges")
def judges(visitor: Browsing) -> Response:
    ledger, deciding = visitor.ledger, deciding_rubrics(visitor)
    return visitor.page(
        "judges",
        judges=ledger.judges().judges,
        trials=ledger.trials(),
        deciding=deciding,
        releases={
            rubric: systems for rubric in deciding if len(systems := ledger.systems(rubric)) > 1
        },
        sentences=sentences,
        certificate_sentences=certificate_sentences,
        answers=answers,
    )


def _random_rounds(visitor: Browsing, rubric: str) -> list[str]:
    return [each.round for each in visitor.ledger.rounds(rubric=rubric) if each.random]


def _figures_page(
    visitor: Browsing,
    template: str,
    asked: JudgeQuery,
    typed: dict[str, str],
    error: InvalidInput | NotFound | Refused | None,
    **values: Any,
) -> Response:
    """A page of a judge's figures. After an error it keeps its form, so that can be changed."""
    message = for_a_page(error.message) if error else ""
    field = error.field if isinstance(error, InvalidInput) else None
    errors = {field if field and field in _FIELDS else "": message} if error else {}
    return visitor.page(
        template,
        422 if error else 200,
        query=Fields("query", asked.typed() | typed, errors),
        asked=asked,
        sentences=sentences,
        answers=answers,
        line=line,
        tags=visitor.ledger.tags(rubric=asked.rubric),
        **values,
    )


@router.get("/judges/validation", "see the judges")
def validation(visitor: Browsing, asked: JudgeInQuery) -> Response:
    ledger, samples = visitor.ledger, _random_rounds(visitor, asked.rubric)
    answer, mistakes, error = None, {}, None
    try:
        asked.choose_round(samples, ledger.validate)
        answer = ledger.certifiable(**asked.frame(visitor), **asked.minimums())
        mistakes = {
            kind: listing(
                visitor, asked.rubric, getattr(answer.validation, kind), 0, FIRST_MISTAKES
            )
            for kind in ("missed", "wrongly_approved")
        }
    except (InvalidInput, NotFound, Refused) as refusal:
        error = refusal
    values = {"answer": answer, "mistakes": mistakes, "samples": samples}
    obstacle = _without_not_certified(answer.obstacle or "") if answer else ""
    return _figures_page(visitor, "validation", asked, {}, error, obstacle=obstacle, **values)


def _without_not_certified(refusal: str) -> str:
    """A refusal to certify, less its opening words, since nobody has asked to certify yet."""
    if isinstance(refusal, Message) and refusal.parts[0] == NOTHING_CERTIFIED:
        return Message(*refusal.parts[1:])
    return refusal


@router.get("/judges/mistakes", "see the judges")
def mistakes(
    visitor: Browsing,
    asked: JudgeInQuery,
    kind: Literal["missed", "wrongly_approved"],
    offset: Offset = 0,
) -> Response:
    found = visitor.ledger.validate(**asked.frame(visitor))
    items = getattr(found, kind)
    return visitor.page(
        "judge_items",
        title=f"{kind.replace('_', ' ').capitalize()}: {len(items):,}",
        subject=sentences.subject(found),
        about=sentences.MISTAKES[kind],
        rubric=found.rubric,
        listing=listing(visitor, found.rubric, items, offset),
        kept=asked.typed() | {"kind": kind},
    )


@router.get("/judges/at-risk", "see the judges")
def at_risk(visitor: Browsing, rubric: str, judge: str, offset: Offset = 0) -> Response:
    [found] = visitor.ledger.judges(rubric=rubric, judge=judge, at_risk=True).judges
    return visitor.page(
        "judge_items",
        title=certificate_sentences.at_risk(found),
        subject=f"{found.judge} under rubric {found.rubric}",
        about=certificate_sentences.AT_RISK,
        rubric=found.rubric,
        listing=listing(visitor, rubric, sorted(found.at_risk_items or ()), offset),
        kept={"rubric": rubric, "judge": judge},
    )


@router.post("/judges/certify", "certify")
def certify(visitor: Browsing, form: Form, shown: JudgeInQuery) -> Response:
    asked = shown.as_typed_in(form)
    if "show" in form:
        # An empty `round` chooses all of the labels, so it must stay in the address.
        query = urlencode(asked.typed(), errors="replace")
        return RedirectResponse(f"/judges/validation?{query}", 303)
    if asked.frame(visitor) != shown.frame(visitor):
        raise Conflict(
            "Nothing was certified. You chose other labels or another tag than these figures are "
            "for. Press Show, and read the new figures first."
        )
    require(form, {"reason": SAY_WHY})
    found = visitor.ledger.certify(
        **asked.frame(visitor), **asked.minimums(), reason=form["reason"], seen=form.get("seen", "")
    )
    notice = " ".join(
        [certificate_sentences.is_certified(found), *certificate_sentences.certificate_notes(found)]
    )
    return visitor.done(notice, "/judges")


@router.post("/judges/revoke", "certify")
def revoke(visitor: Browsing, form: Form) -> Response:
    require(form, {"reason": SAY_WHY})
    found = visitor.ledger.revoke_certificate(
        form.get("rubric", ""), judge=form.get("judge"), reason=form["reason"]
    )
    return visitor.done(certificate_sentences.revoked(found), "/judges")


@router.get("/judges/rates", "see the judges")
def rates(
    visitor: Browsing,
    asked: JudgeInQuery,
    group_by: str = "",
    against: str = "",
    offset: Offset = 0,
) -> Response:
    ledger, samples = visitor.ledger, _random_rounds(visitor, asked.rubric)
    found, error, asked.trial = None, None, ""
    try:
        asked.choose_round(samples, ledger.estimate)
        found = ledger.estimate(
            **asked.frame(visitor),
            group_by=group_by or None,
            against=(group_by and against) or None,
        )
    except (InvalidInput, NotFound, Refused) as refusal:
        error = refusal
    values = {"found": found, "samples": samples, "offset": offset, "size": PAGE}
    return _figures_page(visitor, "rates", asked, {"group_by": group_by}, error, **values)


@router.get("/judges/trial", "see the judges")
def trial(visitor: Browsing, name: str, offset: Offset = 0) -> Response:
    found = visitor.ledger.trial(name)
    return visitor.page(
        "trial",
        trial=found,
        offset=offset,
        size=PAGE,
        sentences=sentences,
        answer=answers.trial(found),
    )
