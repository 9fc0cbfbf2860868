"""The pages on which a person settles suspected duplicates, and undoes a merge."""

from fastapi import Response

from verdict_ledger.adapters.rendering.pages import link
from verdict_ledger.adapters.web.api.bodies import PAGE, Offset
from verdict_ledger.adapters.web.pages.forms import SAY_WHY, Form, reason_in, require, whole_number
from verdict_ledger.adapters.web.replies import Browsing
from verdict_ledger.adapters.web.submissions import router
from verdict_ledger.projections.papers import sentences
from verdict_ledger.services.paper_pairs import Settled


@router.get("/duplicates", "see duplicates")
def suspects(visitor: Browsing, offset: Offset = 0) -> Response:
    """One pair at a time. `offset` is how many were skipped."""
    found = visitor.ledger.duplicates(limit=1, offset=offset)
    return visitor.page("suspects", found=found, offset=offset, sentences=sentences)


@router.get("/duplicates/merged", "see duplicates")
def merged(visitor: Browsing, offset: Offset = 0) -> Response:
    found = visitor.ledger.duplicates(limit=PAGE, offset=offset)
    return visitor.page("merged", found=found, offset=offset, size=PAGE, sentences=sentences)


@router.post("/duplicates/settle", "settle duplicates")
def settle(
    visitor: Browsing, form: Form, item: str, other: str, rubric: str, offset: Offset = 0
) -> Response:
    ledger, reason = visitor.ledger, reason_in(form) or "Compared side by side"
    act = ledger.merge_duplicates if form.get("same") == "yes" else ledger.separate_duplicates
    done = act(item, other, reason=reason, rubric=rubric, seen=whole_number(form, "seen"))
    return visitor.done(_notice(done), link("/duplicates", offset=offset or None))


@router.post("/duplicates/merge", "settle duplicates")
def merge(visitor: Browsing, form: Form) -> Response:
    require(form, {"item": "Give the paper to keep.", "other": "Give its duplicate."})
    reason = reason_in(form, SAY_WHY)
    done = visitor.ledger.merge_duplicates(form["item"], form["other"], reason=reason)
    return visitor.done(_notice(done), "/duplicates/merged")


@router.post("/duplicates/split", "settle duplicates")
def split(visitor: Browsing, form: Form, item: str, rubric: str, offset: Offset = 0) -> Response:
    """`part` is the id of a merged paper after a slash, or else a record's place and file."""
    record, _, name = form.get("part", "").partition("/")
    reason = reason_in(form) or "Found to be another paper"
    number = whole_number({"record": record}, "record") if record else None
    other, file = (None, name) if record else (name, None)
    done = visitor.ledger.separate_duplicates(
        item, other, record=number, file=file, reason=reason, rubric=rubric
    )
    return visitor.done(_notice(done), link("/duplicates/merged", offset=offset or None))


def _notice(done: Settled) -> str:
    return sentences.settled_text(done.outcome, done.items, done.recorded)
