"""The pages for auditing: score cards, `why`, receipts and the overview."""

from typing import Any

from fastapi import Response

from verdict_ledger.adapters.files.output.writing import to_json
from verdict_ledger.adapters.rendering.fields import Fields
from verdict_ledger.adapters.web.api.bodies import PAGE, Offset, read_where
from verdict_ledger.adapters.web.pages.forms import Form, require, whole_number
from verdict_ledger.adapters.web.pages.rubric_names import adopted_rubrics, rubrics_in_use
from verdict_ledger.adapters.web.replies import Browsing
from verdict_ledger.adapters.web.submissions import router
from verdict_ledger.adapters.web.wording import for_a_page
from verdict_ledger.domain.errors import InvalidInput, NotFound

# The filters of the cards that can be mistyped.
_CHECKED = ("where", "rater", "since")


@router.get("/cards", "list cards")
def cards(
    visitor: Browsing,
    search: str = "",
    rubric: str = "",
    status: str = "",
    where: str = "",
    flagged: str = "",
    requirement: str = "",
    case: str = "",
    rater: str = "",
    since: str = "",
    offset: Offset = 0,
) -> Response:
    typed = {"search": search, "rubric": rubric, "status": status, "requirement": requirement}
    typed |= {"case": case.strip(), "rater": rater.strip(), "since": since.strip()}
    wanted: dict[str, Any] = {name: value for name, value in typed.items() if value}
    if flagged:
        # One kind of flag is hidden from blind raters, by the same rule as tags.
        visitor.must_see_tags()
        typed["flagged"], wanted["flagged"] = "on", True
    typed["where"], errors = where, {}
    try:
        tags = read_where([where] if where.strip() else [])
        found = visitor.cards(tags, **wanted, limit=PAGE + 1, offset=offset)
    except (InvalidInput, NotFound) as error:
        # The error goes beside the field that it names, or else beside the likeliest.
        suspects = [getattr(error, "field", None), "where", "rater"]
        if not (field := next((f for f in suspects if f in _CHECKED and typed[f]), None)):
            raise
        found, errors = [], {field: for_a_page(error.message)}
    return visitor.page(
        "cards",
        422 if errors else 200,
        query=Fields("query", typed, errors),
        cards=found,
        rubrics=adopted_rubrics(visitor),
        offset=offset,
        size=PAGE,
    )


@router.get("/why", "see an item")
def why(visitor: Browsing, item: str, rubric: str | None = None, as_of: str = "") -> Response:
    typed, past = {"as_of": as_of}, as_of.strip() or None
    try:
        found = visitor.why(item, rubric, past)
    except (InvalidInput, NotFound) as error:
        # If the fault is in the item and not in `as_of`, this raises too, for an error page.
        about = {"item": visitor.card(item, rubric).item, "rubric": rubric}
        query = Fields("query", typed, {"as_of": for_a_page(error.message)})
        return visitor.page("why_not_then", 422, about=about, query=query)
    ledger, card = visitor.ledger, found.card
    workable = not past and card.status != "withdrawn"
    return visitor.page(
        "why",
        why=found,
        past=past and ledger.log(after=found.as_of - 1, limit=1)[0].recorded_at,
        workable=workable,
        hindrances=ledger.hindrances(card.item, rubric=card.rubric) if workable else {},
        query=Fields("query", typed),
    )


@router.post("/flag", "flag")
def flag(visitor: Browsing, form: Form, item: str, rubric: str) -> Response:
    require(form, {"reason": "Say what your doubt is."})
    seen = whole_number(form, "seen") if "seen" in form else None
    result = visitor.ledger.flag(item, rubric=rubric, reason=form["reason"], seen=seen)
    if not result.recorded:
        notice = "You have raised this doubt already, and its flag is open."
    elif any(flag.position == result.position for flag in result.card.flags):
        notice = "Your flag is raised."
    else:
        notice = "Your doubt is kept as a remark on the flag that was already open."
    return visitor.done(notice, "/why", item=item, rubric=rubric)


@router.get("/receipt", "make a receipt")
def receipt(
    visitor: Browsing, item: str, rubric: str | None = None, as_of: str | None = None
) -> Response:
    made = visitor.receipt(item, rubric, as_of)
    name = "".join(c if c.isascii() and c.isalnum() else "-" for c in made.item[:80])
    name += "" if made.as_of is None else f"-as-of-{made.as_of}"
    headers = {"Content-Disposition": f'attachment; filename="receipt-{name}.json"'}
    return Response(to_json(made), headers=headers, media_type="application/json")


@router.get("/overview", "see the totals")
def overview(
    visitor: Browsing, rubric: str | None = None, dimension: str | None = None
) -> Response:
    rubrics = rubrics_in_use(visitor)
    found = visitor.ledger.overview(
        rubric=rubric or next(iter(rubrics), None), dimension=dimension or None
    )
    any_items = not found.summary.items and any(each.items for each in visitor.ledger.workload())
    values: dict[str, Any] = {"rubrics": rubrics, "dimension": dimension, "any_items": any_items}
    return visitor.page("overview", overview=found, **values)


@router.get("/overview/queries", "see the totals")
def queries(visitor: Browsing, rubric: str = "coverage", offset: Offset = 0) -> Response:
    found = visitor.ledger.coverage_summary(rubric=rubric)
    return visitor.page("queries", coverage=found, offset=offset, size=PAGE)
