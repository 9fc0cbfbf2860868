"""The pages for retests. A case's page has the same form to open one."""

from fastapi import Response

from verdict_ledger.adapters.web.pages.forms import Form, reason_in, require
from verdict_ledger.adapters.web.pages.rubric_names import rubrics_in_use
from verdict_ledger.adapters.web.replies import Browsing
from verdict_ledger.adapters.web.submissions import router
from verdict_ledger.domain.errors import Conflict
from verdict_ledger.domain.handles import handle_key
from verdict_ledger.projections.retests import sentences


@router.get("/retests", "see retests")
def retests(visitor: Browsing) -> Response:
    found = [*map(visitor.blinded_retest, visitor.ledger.retests())]
    rubrics = [*rubrics_in_use(visitor)]
    return visitor.page("retests", retests=found, rubrics=rubrics, sentences=sentences)


@router.get("/retests/result", "see retests")
def result(visitor: Browsing, name: str) -> Response:
    found = visitor.blinded_retest(visitor.ledger.retest(name))
    return visitor.page("retest", retest=found, sentences=sentences)


@router.post("/retests/open", "run retests")
def open_retest(visitor: Browsing, form: Form) -> Response:
    require(form, {"retested": "Say whom to retest.", "rubric": "Choose a rubric."})
    ledger, rater = visitor.ledger, form["retested"].strip()
    earlier = ledger.retests()
    for other in earlier:
        # Two members may send the same form, from pages that were loaded before either did.
        if other.open and (other.rubric, handle_key(other.rater)) == (
            form["rubric"],
            handle_key(rater),
        ):
            raise Conflict(f"The retest {other.retest} of {other.rater} is open already.")
    name = form.get("name", "").strip() or f"retest-{len(earlier) + 1}"
    before = form.get("before", "").strip() or None
    found = ledger.open_retest(name, rubric=form["rubric"], rater=rater, before=before)
    notice = f"The retest {found.retest} is open. {sentences.how_to_answer(found)}"
    if case := form.get("case"):
        return visitor.done(notice, "/case", case=case)
    return visitor.done("The retest is open.", "/retests/result", name=found.retest)


@router.post("/retests/close", "run retests")
def close_retest(visitor: Browsing, form: Form, name: str) -> Response:
    reason = reason_in(form, "Say why it will not be finished.")
    found = visitor.ledger.close_retest(name, reason=reason)
    notice = "The retest is closed." if found.closed_by else "The retest had ended already."
    return visitor.done(notice, "/retests/result", name=found.retest)
