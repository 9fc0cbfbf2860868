"""The page for trying another version of a rubric, and then adopting or proposing it."""

from typing import Any, Literal
from urllib.parse import quote

from fastapi import Response

from verdict_ledger.adapters.rendering.pages import link
from verdict_ledger.adapters.web.api.bodies import PAGE, Offset
from verdict_ledger.adapters.web.jobs import JOBS
from verdict_ledger.adapters.web.pages.forms import Form, errors_beside, reason_in, whole_number
from verdict_ledger.adapters.web.pages.governing import drafts, rubric_editor
from verdict_ledger.adapters.web.pages.rubric_names import adopted_rubrics
from verdict_ledger.adapters.web.replies import Browsing, redirect
from verdict_ledger.adapters.web.submissions import router
from verdict_ledger.domain.errors import Conflict, InvalidInput, NotFound, Refused
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.rubrics.parsing import inherit
from verdict_ledger.domain.rubrics.vocabulary import is_review
from verdict_ledger.domain.text import counted
from verdict_ledger.projections.replay.sentences import new_words

# The lists of a replay, each of which is paged.
ReplayList = Literal["flips", "needs_rerating", "overruled", "legacy"]
# The server refuses a request whose address and headers are over 64 KiB.
ADDRESS_CHARACTERS = 30_000
NEW_CASE = "new"


@router.get("/replay", "replay")
def replay_page(
    visitor: Browsing,
    rubric: str | None = None,
    base: int | None = None,
    draft: str | None = None,
    edit: Literal["file"] | None = None,
    case: str | None = None,
    reason: str = "",
    from_now: bool = False,
    show: ReplayList = "flips",
    offset: Offset = 0,
) -> Response:
    """`draft` holds the edits to version `base`. `case` is the case that would hear them."""
    ledger, rubrics = visitor.ledger, _rubrics_by_size(visitor)
    current = ledger.rubric(rubric or next(iter(rubrics), "evidence"))
    start = ledger.rubric(current.name, version=base) if draft else current
    text = _text_of(draft, start.toml)
    candidate = rubric_editor.read(text, current.name) if draft else current.definition
    found = ledger.replay(candidate) if draft else None
    given = rubric_editor.numbers_of(candidate) | {"toml": text, "reason": reason}
    return visitor.page(
        "replay",
        rubrics=rubrics,
        current=current,
        candidate=candidate,
        given=given | ({"from_now": "on"} if from_now else {}),
        policies=rubric_editor.POLICIES,
        replay=found,
        has_criteria=bool(current.position) and is_review(current.definition),
        new_words=new_words(current.definition, inherit(candidate, current.definition)),
        choices=ledger.rubric_choices(candidate),
        senate=ledger.senate(),
        editor={
            "base": start.version,
            "draft": draft or "",
            "edit": edit or "",
            "case": case or "",
        },
        unchanged=drafts.pack(current.toml, current.toml),
        new_case=NEW_CASE,
        show=show,
        offset=offset,
        size=PAGE,
    )


def _text_of(draft: str | None, base: str) -> str:
    return drafts.unpack(draft, base) if draft else base


def _rubrics_by_size(visitor: Browsing) -> list[str]:
    """The adopted rubrics, beginning with the one that has the most items."""
    items = {each.rubric: each.items for each in visitor.ledger.workload()}
    return sorted(adopted_rubrics(visitor), key=lambda name: -items.get(name, 0))


@router.get("/replay/file", "replay")
def rubric_file(
    visitor: Browsing, rubric: str, base: int | None = None, draft: str | None = None
) -> Response:
    start = visitor.ledger.rubric(rubric, version=base)
    return Response(
        _text_of(draft, start.toml),
        media_type="application/toml",
        headers={"Content-Disposition": f"attachment; filename*=UTF-8''{quote(start.name)}.toml"},
    )


@router.post("/replay", "replay")
def replay(visitor: Browsing, form: Form, rubric: str) -> Response:
    """The editor and the decision are one form, so that no edit can be left behind."""
    ledger, action, draft = visitor.ledger, form.get("action"), form.get("draft")
    deciding = action in ("adopt", "propose")
    if deciding:
        visitor.must_do(JOBS["adopt" if action == "adopt" else "propose and vote"])
        if whole_number(form, "version") != (version := ledger.rubric(rubric).version):
            raise Conflict(f"{rubric} has moved on to version {version}. Read this replay first.")
    start = ledger.rubric(rubric, version=whole_number(form, "base") if "base" in form else None)
    shown = _text_of(draft, start.toml)
    text = rubric_editor.edited(shown, form)
    candidate = rubric_editor.read(text, start.name)
    if deciding and draft and text == shown:
        return (_adopt if action == "adopt" else _propose)(visitor, candidate, form)
    with errors_beside("toml", InvalidInput, NotFound, Refused):
        ledger.rubric_choices(candidate)
    query: dict[str, Any] = {"rubric": rubric, "base": start.version}
    query["draft"] = drafts.pack(text, start.toml)
    if len(query["draft"]) > ADDRESS_CHARACTERS:
        raise InvalidInput("This is too much new text for one replay. Change it in steps.", "toml")
    if action == "download":
        return redirect("/replay/file", **query)
    if action in ("file", "numbers") and not draft and text == shown:
        query = {"rubric": rubric}
    query |= {
        "edit": {"file": "file", "numbers": None}.get(action or "", form.get("edit")),
        "case": form.get("case"),
        "reason": reason_in(form),
        "from_now": "from_now" in form or None,
    }
    if len(link("/replay", reason=query["reason"])) > ADDRESS_CHARACTERS // 2:
        raise InvalidInput(
            "This is too long to keep through a replay. Add it afterwards.", "reason"
        )
    if deciding:
        notice = "Nothing was recorded, as you had edited the rubric. This is the new replay."
        return visitor.done(notice, "/replay", **query)
    return redirect("/replay", **query)


def _adopt(visitor: Browsing, candidate: Rubric, form: dict[str, str]) -> Response:
    adoption = visitor.ledger.adopt(candidate, **_change_arguments(form))
    if not adoption.recorded:
        raise Refused("This is the version that is already in force.")
    notice = f"Version {adoption.version} of {adoption.rubric} is in force"
    if "from_now" in form:
        notice += ", for new items only."
    else:
        notice += f". It changed the status of {counted(adoption.flipped, 'item')}."
        notice += f" To be rated again: {adoption.held:,}." * bool(adoption.held)
    return visitor.done(notice, "/replay", rubric=adoption.rubric)


def _propose(visitor: Browsing, candidate: Rubric, form: dict[str, str]) -> Response:
    terms = _change_arguments(form)
    if not (case := form.get("case") or form.get("heard_in")):
        raise InvalidInput("Choose the case that should hear it.", "heard_in")
    heard = visitor.ledger.propose(
        None if case == NEW_CASE else case, "amend", rubric=candidate, **terms
    )
    return visitor.done("Your amendment is before the Senate.", "/case", case=heard.case)


def _change_arguments(form: dict[str, str]) -> dict[str, Any]:
    return {
        "reason": reason_in(form, "Say why it should change, for whoever audits this later."),
        "from_now": "from_now" in form,
        "replacing": whole_number(form, "version"),
    }
