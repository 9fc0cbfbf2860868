"""The form for a review's criteria. It makes a rubric from a template, and later rewords it."""

import tomllib
from hashlib import sha256

from fastapi import Response

from verdict_ledger.adapters.files.rubrics import TEMPLATES, template_text
from verdict_ledger.adapters.web.jobs import JOBS
from verdict_ledger.adapters.web.pages.forms import (
    Form,
    errors_beside,
    reason_in,
    require,
    whole_number,
)
from verdict_ledger.adapters.web.pages.governing import drafts
from verdict_ledger.adapters.web.pages.importing.choices import Typed
from verdict_ledger.adapters.web.pages.importing.rubrics import EDITOR, adopt_new
from verdict_ledger.adapters.web.pages.importing.uploads import RubricText, uploads_of
from verdict_ledger.adapters.web.pages.rubric_names import adopted_rubrics
from verdict_ledger.adapters.web.replies import Browsing, redirect
from verdict_ledger.adapters.web.submissions import router
from verdict_ledger.domain.errors import Conflict, InvalidInput, NotFound, Refused
from verdict_ledger.domain.remedies import without_remedies
from verdict_ledger.domain.rubrics.criteria import people_of, reasons_of, with_people, with_reasons
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.rubrics.parsing import checked_rubric, format_rubric, parse_rubric
from verdict_ledger.domain.text import check_text, upper_first
from verdict_ledger.services.rubrics.methods import RubricVersion
from verdict_ledger.services.rubrics.rewording import consequences

CRITERIA = "/import/criteria"
_CRITERIA_NEEDED = {"criteria": "Write the criteria that raters are to apply."}
# The field of the form that sets each key of a rubric.
_FIELD_FOR_KEY = {"description": "criteria", "dimensions": "reasons", "policy": "people"}


def _opening(rubric: Rubric) -> str:
    """The template's opening paragraph, which stays above the criteria and cannot be edited."""
    first = (rubric.description or "").partition("\n\n")[0]
    openings = (tomllib.loads(template_text(name))["description"] for name in TEMPLATES)
    return first if first in openings else ""


def _fields_of(rubric: Rubric) -> Typed:
    """A rubric as this form's fields. `reasons` is left out if the form cannot express them."""
    criteria = (rubric.description or "").removeprefix(_opening(rubric)).strip()
    given = {"criteria": criteria.replace("\r\n", "\n"), "people": str(people_of(rubric) or "")}
    if (reasons := reasons_of(rubric)) is not None:
        given["reasons"] = "\n".join(reasons)
    return given


def _filled_in(rubric: Rubric, form: Typed) -> Rubric:
    shown = _fields_of(rubric)
    with errors_beside("criteria", InvalidInput):
        criteria = check_text(form.get("criteria", ""), "This text").strip()
    if criteria != shown["criteria"]:
        description = f"{_opening(rubric)}\n\n{criteria}".strip()
        rubric = rubric.model_copy(update={"description": description})
    if "reasons" in shown and "reasons" in form:
        lines = (" ".join(line.split()) for line in form["reasons"].splitlines())
        rubric = with_reasons(rubric, [*filter(None, lines)])
    if form.get("people"):
        rubric = with_people(rubric, whole_number(form, "people"))
    try:
        return checked_rubric(rubric.model_dump(exclude_defaults=True))
    except InvalidInput as error:
        field = (error.field or "").partition(".")[0]
        cause = error.message.removeprefix(f"{error.field}: ")
        raise InvalidInput(upper_first(cause), _FIELD_FOR_KEY.get(field, field)) from None


@router.get("/import/template", "import")
def template_page(visitor: Browsing, template: str = "screening", upload: str = "") -> Response:
    rubric, stages = parse_rubric(template_text(template)), adopted_rubrics(visitor)
    given = _fields_of(rubric) | {"name": "" if rubric.name in stages else rubric.name}
    if rubric.follows and (rubric.follows in stages or len(stages) == 1):
        given["follows"] = rubric.follows if rubric.follows in stages else stages[0]
        earlier = visitor.ledger.rubric(given["follows"]).definition
        given["criteria"] = _fields_of(earlier)["criteria"]
    return visitor.page("import_template", rubric=rubric, stages=stages, given=given, upload=upload)


@router.post("/import/template", "import")
def use_template(
    visitor: Browsing, form: Form, template: str = "screening", upload: str = ""
) -> Response:
    editing = form.get("action") == "edit"
    require(form, {"name": "Give the rubric a name."} | ({} if editing else _CRITERIA_NEEDED))
    start = parse_rubric(template_text(template))
    named = {
        "name": form["name"].strip(),
        "follows": start.follows and (form.get("follows") or None),
    }
    rubric = _filled_in(start.model_copy(update=named), form)
    if editing:
        text = RubricText(format_rubric(rubric), f"From the template {template}.")
        kept = uploads_of(visitor).texts.keep(visitor.user.name, text)
        return redirect(EDITOR, text=kept, upload=upload)
    reason = f"Started from the template {template}"
    return adopt_new(visitor, rubric, reason, upload, name_field="name")


def _in_use(visitor: Browsing, rubric: str) -> RubricVersion:
    if not (found := visitor.ledger.rubric(rubric)).position:
        raise NotFound(f"The rubric {found.name} is not in use yet. Start on the Import page.")
    return found


@router.get(CRITERIA, "import")
def criteria_page(visitor: Browsing, rubric: str = "") -> Response:
    stages = adopted_rubrics(visitor)
    if not (rubric or stages):
        return redirect("/import/template")
    current = _in_use(visitor, rubric or stages[0])
    return visitor.page(
        "import_criteria",
        current=current,
        stages=stages,
        given=_fields_of(current.definition),
        needs_a_vote=_needs_a_vote(visitor, current),
    )


def _needs_a_vote(visitor: Browsing, current: RubricVersion) -> bool:
    """Whether rewording needs the Senate's vote. A trivial rewording is tried, to find out."""
    other = current.definition.model_copy(
        update={"description": f"{current.definition.description}."}
    )
    return bool(visitor.ledger.senate().members and visitor.ledger.rubric_choices(other).adopt)


@router.post(CRITERIA, "import")
def reword(visitor: Browsing, form: Form, rubric: str) -> Response:
    ledger, current = visitor.ledger, _in_use(visitor, rubric)
    require(form, _CRITERIA_NEEDED)
    candidate = _filled_in(current.definition, form)
    if candidate == current.definition:
        return visitor.done(
            "These are the criteria in force, so nothing changed.", CRITERIA, rubric=rubric
        )
    if whole_number(form, "version") != current.version:
        raise Conflict(
            f"{current.by} changed the criteria while you had this page open. Compare yours with "
            "theirs, and save again if yours should replace them."
        )
    reason = reason_in(form, "Say why they change. The methods section gives this reason.")
    proposing = form.get("action") == "propose"
    if proposing and (why_not := ledger.rubric_choices(candidate).new_case):
        if visitor.totals_hidden:
            raise Refused(without_remedies(why_not))
        # On the Replay page, the draft can be put to an open case or sent to a member.
        draft = drafts.pack(format_rubric(candidate), current.toml)
        return redirect("/replay", rubric=rubric, base=current.version, draft=draft, reason=reason)
    _confirm(visitor, form, candidate)
    if proposing:
        visitor.must_do(JOBS["propose and vote"])
        heard = ledger.propose(
            None, "amend", rubric=candidate, reason=reason, replacing=current.version
        )
        return visitor.done("Your new criteria are before the Senate.", "/case", case=heard.case)
    # The adoption's counts are not shown, since they would reveal ratings to a blind lead.
    ledger.adopt(candidate, reason=reason, replacing=current.version)
    notice = "The new criteria are saved. Raters see them from now on."
    return visitor.done(notice, CRITERIA, rubric=rubric)


def _confirm(visitor: Browsing, form: Typed, candidate: Rubric) -> None:
    """Warn of a change's consequences, and refuse it until the user ticks a box.

    The box is named after a hash of the warning, so that a tick cannot consent to another warning.
    """
    warning = " ".join(consequences(visitor.ledger, candidate, blind=visitor.totals_hidden))
    if warning and (box := f"accept.{sha256(warning.encode()).hexdigest()[:12]}") not in form:
        if not visitor.totals_hidden:
            replay = visitor.ledger.replay(candidate)
            again, flips = len(replay.needs_rerating), len(replay.flips)
            warning += f" As things stand, {again:,} would go back and {flips:,} change status."
        raise InvalidInput(f"{warning} Tick the box to go ahead.", box)
