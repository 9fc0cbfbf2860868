"""The form that opens a round. Each kind of round asks only what it needs."""

import re
from itertools import count
from typing import Any, Literal, NamedTuple

from verdict_ledger.adapters.web.pages.choosing import typed_tag
from verdict_ledger.adapters.web.pages.forms import Mistakes, errors_beside
from verdict_ledger.adapters.web.visitor import Visitor
from verdict_ledger.domain import limits
from verdict_ledger.domain.access.blindness import is_blind
from verdict_ledger.domain.access.rights import may
from verdict_ledger.domain.errors import Conflict, InvalidInput, NotFound, Refused
from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.text import counted
from verdict_ledger.projections.rounds.report import Round

RoundKind = Literal["pilot", "audit", "second-look"]
PILOT_ITEMS = 30


class KindWords(NamedTuple):
    name: str
    title: str
    purpose: str


KINDS: dict[RoundKind, KindWords] = {
    "pilot": KindWords(
        "Pilot",
        "Open a pilot",
        "Several people rate the same few items, to see whether they read the rubric alike.",
    ),
    "audit": KindWords(
        "Audit sample",
        "Draw an audit sample",
        "People rate a random sample, to measure how often a judge is wrong.",
    ),
    "second-look": KindWords(
        "Second look",
        "Take a second look",
        "Items are rated afresh, as after an amendment. Earlier ratings stay in their history.",
    ),
}


def judges_of(visitor: Visitor, rubric: str) -> list[str]:
    """The judges whose verdicts a sample could check. A rubric that approves nothing has none."""
    if not visitor.ledger.rubric(rubric).definition.approve:
        return []
    return [each.judge for each in visitor.ledger.judges(rubric=rubric).judges]


def _raters(visitor: Visitor) -> list[str]:
    return [user.name for user in visitor.ledger.users() if may(user, "rate") and not user.revoked]


def free_name(visitor: Visitor, kind: RoundKind) -> str:
    taken = [each.round for each in visitor.ledger.rounds()]
    names = (kind if n == 1 else f"{kind}-{n}" for n in count(1))
    return next(name for name in names if not spelling_among(name, taken))


def form_choices(visitor: Visitor, rubric: str, kind: RoundKind, where: str) -> dict[str, Any]:
    """What the form offers to choose from. For a pilot, none of it reveals a rating."""
    ledger, given = visitor.ledger, {"round": free_name(visitor, kind), "where": where}
    # This refuses a rubric that does not exist.
    ledger.rubric(rubric)
    statuses = next((r.statuses for r in ledger.summary().rubrics if r.rubric == rubric), {})
    total = sum(statuses.values())
    if kind == "pilot":
        team = [user.name for user in ledger.users() if is_blind(user) and not user.revoked]
        given |= {f"rater.{name}": "on" for name in team if len(team) > 1}
        given["sample"] = str(min(PILOT_ITEMS, total))
    return {
        "position": ledger.position() if kind == "second-look" else "",
        "total": total,
        "statuses": {status: n for status, n in statuses.items() if n},
        "raters": _raters(visitor),
        "judges": judges_of(visitor, rubric) if kind == "audit" else [],
        "tags": ledger.tags(rubric=rubric) if visitor.sees_tags else {},
        "given": given,
    }


def check_may_open(visitor: Visitor, kind: RoundKind, where: str) -> None:
    """Only a plain sample of all the items gives nothing away to a lead who rates blind."""
    if kind != "pilot" or where.strip():
        visitor.must_see_totals()


def open_round(visitor: Visitor, rubric: str, kind: RoundKind, form: dict[str, str]) -> Round:
    errors: dict[str, str] = {}
    name, again = form.get("round", "").strip(), kind == "second-look"
    if not 0 < len(name) <= limits.NAME_CHARACTERS:
        errors["round"] = f"Give the round a name, of up to {limits.NAME_CHARACTERS} characters."
    options = _second_look(form, errors) if again else _sample(form, errors)
    options |= _people(form, _raters(visitor), errors)
    if kind == "pilot":
        # Everyone who is named rates all of it, or their answers could not be compared.
        options |= {"ratings": len(options["raters"]) or 2, "balance": None}
        if len(options["raters"]) == 1:
            errors["raters"] = "A pilot compares people, so tick two or more."
    try:
        options["where"] = typed_tag(visitor, rubric, form.get("where", ""))
    except InvalidInput as error:
        errors["where"] = error.message
    if errors:
        raise Mistakes(errors)
    with (
        errors_beside("which" if again else "sample", Refused),
        errors_beside("items" if again else "balance", NotFound),
        errors_beside("round", Conflict),
    ):
        reason = form.get("reason", "").strip() or None
        return visitor.ledger.open_round(name, rubric=rubric, reason=reason, **options)


def _positive_number(typed: str) -> int | None:
    if re.fullmatch(r"[1-9][0-9]{0,8}|[1-9][0-9]{0,2}(,[0-9]{3}){1,2}", typed.strip()):
        return int(typed.replace(",", ""))
    return None


def _sample(form: dict[str, str], errors: dict[str, str]) -> dict[str, Any]:
    if not (size := _positive_number(form.get("sample", ""))):
        errors["sample"] = "Say how many items to draw, as a whole number from 1."
    return {"sample": size, "balance": form.get("balance") or None}


def _second_look(form: dict[str, str], errors: dict[str, str]) -> dict[str, Any]:
    which = form.get("which", "")
    items = [line for line in form.get("items", "").split("\n") if line.strip()]
    if not which:
        errors["which"] = "Choose the items to rate afresh."
    elif which == "listed" and not items:
        errors["items"] = "List the ids, one to a line."
    elif which != "listed" and items:
        errors["items"] = "Choose “Those listed below”, or empty this list."
    if "sure" not in form:
        errors["sure"] = "Tick this to go on."
    status = None if which in ("all", "listed") else which
    # Reopened items lose their decisions, so a stale page must not reopen one it did not count.
    seen = None if which == "listed" else _positive_number(form.get("seen", ""))
    return {"again": True, "items": items, "status": status, "seen": seen}


def _people(form: dict[str, str], may_rate: list[str], errors: dict[str, str]) -> dict[str, Any]:
    raters = [name.removeprefix("rater.") for name in form if name.startswith("rater.")]
    for gone in [name for name in raters if name not in may_rate]:
        errors["raters"] = f"{gone} can no longer rate."
    ratings = _positive_number(typed := form.get("ratings", ""))
    if typed.strip() and not ratings:
        errors["ratings"] = "Give a whole number from 1, or leave this empty."
    elif ratings and 0 < len(raters) < ratings:
        errors["ratings"] = f"You chose {counted(len(raters), 'rater')}, so this is too many."
    return {"raters": raters, "ratings": ratings}
