"""The Senate's pages."""

from typing import Annotated, Any

from fastapi import Request, Response

from verdict_ledger.adapters.web.access import page_needs
from verdict_ledger.adapters.web.pages.forms import Form, whole_number
from verdict_ledger.adapters.web.replies import page, redirect
from verdict_ledger.adapters.web.submissions import page_router
from verdict_ledger.adapters.web.visitor import Visitor
from verdict_ledger.domain.access.blindness import Shows
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.projections.drift.blinded import as_raised
from verdict_ledger.projections.drift.report import findings_of

router = page_router()
Onlooker = Annotated[Visitor, page_needs("see the Senate", Shows.RATED_ITEMS)]
Member = Annotated[Visitor, page_needs("vote", Shows.RATED_ITEMS)]


@router.get("/senate")
def senate_page(request: Request, visitor: Onlooker) -> Response:
    return _senate(request, visitor)


def _senate(request: Request, visitor: Visitor, **values: Any) -> Response:
    senate = visitor.ledger.senate()
    heard = {alert.id for case in senate.cases if case.open for alert in case.alerts}
    alerts = [a for a in visitor.ledger.drift().alerts if a.open and a.id not in heard]
    findings = findings_of([as_raised(a) for a in alerts] if visitor.has_work else alerts, {})
    return page(request, "senate", senate=senate, findings=findings, **values)


@router.post("/senate/open")
def open_case(
    request: Request,
    visitor: Annotated[Visitor, page_needs("open cases", Shows.RATED_ITEMS)],
    form: Form,
) -> Response:
    alerts = form.get("alert", "").split()
    if form.get("action") == "acknowledge":
        visitor.must("administer")
        visitor.ledger.acknowledge(*alerts, reason=form.get("reason", ""))
        return redirect("/senate")
    case = visitor.ledger.open_case(*alerts, reason=form.get("reason", "").strip() or None)
    return redirect("/case", case=case.case)


@router.post("/senate/seats")
def seats(
    request: Request,
    visitor: Annotated[Visitor, page_needs("administer", Shows.RATED_ITEMS)],
    form: Form,
) -> Response:
    change = visitor.ledger.unseat if form.get("action") == "unseat" else visitor.ledger.seat
    change(form.get("member", ""))
    return redirect("/senate")


@router.get("/case")
def case_page(request: Request, visitor: Onlooker, case: str) -> Response:
    return _case(request, visitor, case)


def _case(request: Request, visitor: Visitor, case: str, **values: Any) -> Response:
    return page(request, "case", case=visitor.blinded(visitor.ledger.dossier(case)), **values)


@router.post("/case/propose")
def propose(request: Request, visitor: Member, form: Form, case: str) -> Response:
    motion: Any = form.get("motion", "")
    rater = form.get("rater", "").strip() if motion in ("suspend", "reinstate") else ""
    if motion in ("suspend", "reinstate") and not rater:
        raise InvalidInput(f"Say whom to {motion}.", "rater")
    visitor.ledger.propose(
        case, motion, reason=form.get("reason", "").strip() or None, rater=rater or None
    )
    return redirect("/case", case=case)


@router.post("/case/vote")
def vote(request: Request, visitor: Member, form: Form, case: str) -> Response:
    if form.get("vote") not in ("yes", "no"):
        raise InvalidInput("Choose yes or no.", "vote")
    reason, seen = form.get("reason", "").strip() or None, whole_number(form, "motion")
    visitor.ledger.vote(
        case,
        form["vote"] == "yes",
        reason=reason,
        motion=seen,
        evidence_id=form.get("evidence_id"),
    )
    return redirect("/case", case=case)
