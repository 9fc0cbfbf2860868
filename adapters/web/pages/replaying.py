"""The page for trying other weights and thresholds, and then adopting or proposing them."""

from typing import Annotated, Any

from fastapi import Request, Response

from verdict_ledger.adapters.web.access import page_needs
from verdict_ledger.adapters.web.pages.auditing import rubrics_in_use
from verdict_ledger.adapters.web.pages.forms import Form, whole_number
from verdict_ledger.adapters.web.replies import done, page, redirect
from verdict_ledger.adapters.web.submissions import page_router
from verdict_ledger.adapters.web.visitor import Visitor
from verdict_ledger.domain.access.blindness import Shows
from verdict_ledger.domain.errors import Conflict, InvalidInput, Refused
from verdict_ledger.domain.rubrics.model import COMPOSITE, Rubric, label_text
from verdict_ledger.domain.rubrics.parsing import checked_rubric
from verdict_ledger.domain.rubrics.scales import spelling
from verdict_ledger.domain.text import check_reason
from verdict_ledger.services.rubrics.methods import RubricVersion

router = page_router()
Reader = Annotated[Visitor, page_needs("see the whole", Shows.TOTALS)]
POLICIES = ("min_ratings", "min_human_ratings", "flag_gap", "kappa_floor")


@router.get("/replay")
def replay_page(
    request: Request, visitor: Reader, rubric: str | None = None, adopted: bool = False
) -> Response:
    current = visitor.ledger.rubric(rubric or next(iter(rubrics_in_use(visitor)), "evidence"))
    return _form(request, visitor, current, given=_fields(current.definition))


def _form(request: Request, visitor: Visitor, current: RubricVersion, **values: Any) -> Response:
    shown: dict[str, Any] = {"rubrics": rubrics_in_use(visitor), "senate": visitor.ledger.senate()}
    usual: dict[str, Any] = {"replay": None, "policies": POLICIES}
    return page(request, "replay", current=current, **shown | usual | values)


@router.post("/replay")
def replay(request: Request, visitor: Reader, form: Form, rubric: str) -> Response:
    ledger, action, found = visitor.ledger, form.get("action"), None
    if action:
        visitor.must("administer" if action == "adopt" else "vote")
    current = ledger.rubric(rubric)
    candidate = _candidate(current.definition, form)
    found = ledger.replay(candidate)
    if not action:
        return _form(request, visitor, current, given=form, replay=found)
    if whole_number(form, "version") != found.version:
        raise Conflict(
            f"{rubric} has moved on to version {found.version}. Look at this replay first."
        )
    if not found.changes:
        raise Refused("This is the version that is already in force.")
    reason, from_now = check_reason(form.get("reason", "")), "from_now" in form
    if action == "adopt":
        ledger.adopt(candidate, reason=reason, from_now=from_now, replacing=found.version)
        return done(request, f"The new version of {rubric} is in force.", "/replay", rubric=rubric)
    case = form.get("case") or ledger.open_case(reason=reason).case
    ledger.propose(case, "amend", reason=reason, rubric=candidate, from_now=from_now)
    return redirect("/case", case=case)


def _fields(rubric: Rubric) -> dict[str, str]:
    """Named as the keys of a rubric file are, so that its errors mark the right field."""
    fields = {f"dimensions.{n}.weight": d.weight for n, d in rubric.dimensions.items()}
    fields |= {f"policy.{name}": getattr(rubric.policy, name) for name in POLICIES}
    clauses = {f"approve.{n}": v for n, v in rubric.approve.items() if not isinstance(v, list)}
    return {name: label_text(v) for name, v in (fields | clauses).items() if v is not None}


def _candidate(rubric: Rubric, form: dict[str, str]) -> Rubric:
    data = rubric.model_dump(exclude_defaults=True)
    for name, dimension in data["dimensions"].items():
        if (field := f"dimensions.{name}.weight") in form:
            dimension["weight"] = _number(form, field)
    approve = data.setdefault("approve", {})
    for name in (COMPOSITE, *rubric.dimensions):
        if (field := f"approve.{name}") in form:
            approve[name] = (
                _number(form, field) if name == COMPOSITE else form[field].strip() or None
            )
    data["approve"] = {name: value for name, value in approve.items() if value is not None}
    for name in POLICIES:
        if (value := _number(form, f"policy.{name}")) is not None:
            data.setdefault("policy", {})[name] = value
    return checked_rubric(data)


def _number(form: dict[str, str], field: str) -> float | None:
    if not (text := form.get(field, "").strip()):
        return None
    if not isinstance(value := spelling(text), float):
        raise InvalidInput("Give a number, such as 0.25.", field)
    return int(text) if text.isascii() and text.isdigit() else value
