"""The pages for auditing: score cards, `why`, receipts and the overview."""

from typing import Any, get_args

from fastapi import Response

from verdict_ledger.adapters.files.output.writing import to_json
from verdict_ledger.adapters.rendering.fields import Fields
from verdict_ledger.adapters.web.api.bodies import PAGE, Offset, read_where
from verdict_ledger.adapters.web.pages.forms import Form, require, whole_number
from verdict_ledger.adapters.web.pages.rubric_names import adopted_definitions, rubrics_in_use
from verdict_ledger.adapters.web.replies import Browsing, PageVisitor
from verdict_ledger.adapters.web.submissions import router
from verdict_ledger.adapters.web.wording import for_a_page
from verdict_ledger.domain.errors import InvalidInput, NotFound
from verdict_ledger.domain.rubrics.model import Status
from verdict_ledger.domain.rubrics.vocabulary import is_review, status_word
from verdict_ledger.domain.text import listed
from verdict_ledger.services.work import undecided_in

# The filters that can be mistyped, and so can have an error beside them.
_FREE_TEXT_FILTERS = ("where", "rater", "since")
_WRITE_A_DATE = "Write a date such as 2026-03-01, or a time such as 2026-03-01 14:30 UTC."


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
        likely_fields = [getattr(error, "field", None), "where", "rater"]
        if not (
            field := next((f for f in likely_fields if f in _FREE_TEXT_FILTERS and typed[f]), None)
        ):
            raise
        is_no_date = field == "since" and typed["rater"]
        found, errors = [], {field: _WRITE_A_DATE if is_no_date else for_a_page(error.message)}
    narrowed = any(value for name, value in typed.items() if name not in ("rubric", "status"))
    total, undecided = (0, 0) if narrowed or not found else _counts(visitor, rubric, status)
    return visitor.page(
        "cards",
        422 if errors else 200,
        query=Fields("query", typed, errors),
        cards=found,
        narrowed=narrowed,
        total=offset + len(found) if len(found) <= PAGE else total,
        undecided=undecided,
        offset=offset,
        size=PAGE,
        **_words_of(visitor, rubric),
    )


def _counts(visitor: PageVisitor, rubric: str, status: str) -> tuple[int, int]:
    """How many items have that status, and how many may still get it. 0 where that is hidden."""
    if not visitor.may("see the whole") or visitor.retest_items:
        return 0, 0
    chosen = [each for each in visitor.ledger.summary().rubrics if rubric in ("", each.rubric)]
    if not all(visitor.sees_all_in(each.rubric) for each in chosen):
        return 0, 0
    total = sum(each.statuses.get(status, each.items) for each in chosen)
    if status not in ("approved", "rejected"):
        return total, 0
    return total, undecided_in(visitor.ledger, rubric or None, visitor.blind_in)


def _words_of(visitor: PageVisitor, rubric: str) -> dict[str, Any]:
    """The rubrics to choose from, and what the chosen ones call their items and statuses."""
    adopted = adopted_definitions(visitor)
    chosen = [one for name, one in adopted.items() if rubric in ("", name)]
    statuses = {
        status: listed(sorted({status_word(status, one) for one in chosen}), "or") or status
        for status in get_args(Status)
    }
    noun = "paper" if chosen and all(map(is_review, chosen)) else "item"
    return {"rubrics": list(adopted), "statuses": statuses, "noun": noun}


@router.get("/why", "see an item")
def why(visitor: Browsing, item: str, rubric: str | None = None, as_of: str = "") -> Response:
    # Links in the history give `as_of` as a position, which would mean nothing in the date field.
    typed, past = {"as_of": "" if as_of.isdecimal() else as_of}, as_of.strip() or None
    try:
        found = visitor.why(item, rubric, past)
    except (InvalidInput, NotFound) as error:
        # If the fault is in the item and not in `as_of`, this raises too, for an error page.
        today = visitor.why(item, rubric)
        fault = "It had not been recorded by then." if isinstance(error, NotFound) else None
        query = Fields("query", typed, {"as_of": fault or _WRITE_A_DATE})
        return visitor.page("why_not_then", 422, why=today, query=query)
    ledger, card = visitor.ledger, found.card
    can_act = not past and card.status != "withdrawn"
    return visitor.page(
        "why",
        why=found,
        past=found.as_of if past else None,
        can_act=can_act,
        hindrances=ledger.hindrances(card.item, rubric=card.rubric) if can_act else {},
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
