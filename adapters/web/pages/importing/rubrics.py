"""The pages for a new rubric: from a template, a file or a table. Replay has its later versions."""

import tomllib
from contextlib import closing

import tomli_w
from fastapi import Response
from starlette.concurrency import run_in_threadpool

from verdict_ledger.adapters.files.rubrics import template_text
from verdict_ledger.adapters.files.source import HeldFile, Source
from verdict_ledger.adapters.web.pages.forms import Form, beside, require
from verdict_ledger.adapters.web.pages.importing.choices import Typed
from verdict_ledger.adapters.web.pages.importing.jobs import ImportJob
from verdict_ledger.adapters.web.pages.importing.uploads import RubricText, uploads_of
from verdict_ledger.adapters.web.pages.rubric_names import adopted_rubrics
from verdict_ledger.adapters.web.replies import Browsing, redirect
from verdict_ledger.adapters.web.submissions import router
from verdict_ledger.adapters.web.uploading import receive
from verdict_ledger.domain import limits
from verdict_ledger.domain.errors import Conflict, InvalidInput
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.rubrics.parsing import checked_rubric, parse_rubric
from verdict_ledger.domain.text import check_text, upper_first

EDITOR = "/import/rubric"


@router.get("/import/template", "import")
def template_page(visitor: Browsing, template: str = "screening", upload: str = "") -> Response:
    rubric, stages = parse_rubric(template_text(template)), adopted_rubrics(visitor)
    given = {"name": "" if rubric.name in stages else rubric.name}
    if rubric.follows and (rubric.follows in stages or len(stages) == 1):
        given["follows"] = rubric.follows if rubric.follows in stages else stages[0]
    if reason := rubric.dimensions.get("reason"):
        given["reasons"] = "\n".join(map(str, reason.labels or ()))
    return visitor.page("import_template", rubric=rubric, stages=stages, given=given, upload=upload)


@router.post("/import/template", "import")
def use_template(
    visitor: Browsing, form: Form, template: str = "screening", upload: str = ""
) -> Response:
    editing = form.get("action") == "edit"
    needed = {"name": "Give the rubric a name."}
    if not editing:
        needed["criteria"] = "Write the criteria that raters are to apply."
    require(form, needed)
    try:
        toml = _filled_in(template, form)
    except InvalidInput as error:
        fields = {"description": "criteria", "dimensions": "reasons"}
        field = (error.field or "").partition(".")[0]
        cause = error.message.removeprefix(f"{error.field}: ")
        raise InvalidInput(upper_first(cause), fields.get(field, field)) from None
    if editing:
        text = RubricText(toml, f"From the template {template}.")
        kept = uploads_of(visitor).texts.keep(visitor.user.name, text)
        return redirect(EDITOR, text=kept, upload=upload)
    reason = f"Started from the template {template}"
    return _adopt(visitor, parse_rubric(toml), reason, upload, name_field="name")


def _filled_in(template: str, form: Typed) -> str:
    data = tomllib.loads(template_text(template))
    data["name"] = form["name"].strip()
    if criteria := check_text(form.get("criteria", ""), "criteria").strip():
        data["description"] += f"\n\n{criteria}"
    if data.pop("follows", None) and form.get("follows"):
        data["follows"] = form["follows"]
    if reason := data["dimensions"].get("reason"):
        reason["labels"] = [*filter(None, map(str.strip, form.get("reasons", "").splitlines()))]
    checked_rubric(data)
    return tomli_w.dumps(data, multiline_strings=True)


@router.post("/import/rubric-file", "import")
async def upload_rubric(visitor: Browsing) -> Response:
    [file] = await receive(visitor.request, 1)
    return await run_in_threadpool(open_rubric_file, visitor, file)


def open_rubric_file(visitor: Browsing, file: HeldFile) -> Response:
    with closing(file), beside("files", InvalidInput):
        toml = Source(file, limit=limits.RUBRIC_BYTES).text()
    text = RubricText(toml, f"From {file.name}.")
    return redirect(EDITOR, text=uploads_of(visitor).texts.keep(visitor.user.name, text))


@router.get(EDITOR, "import")
def editor(visitor: Browsing, text: str = "", upload: str = "") -> Response:
    """The editor is empty unless `text` or `upload` names something to begin from."""
    uploads, name = uploads_of(visitor), visitor.user.name
    held = uploads.find(name, upload)
    shown = uploads.texts.find(name, text) or (held.result.draft if held else None)
    taken, fault = None, None
    try:
        if shown and (rubric := _parsed(shown.toml)).name in adopted_rubrics(visitor):
            taken = rubric.name
    except InvalidInput as error:
        fault = error.message
    return visitor.page(
        "import_rubric",
        text=shown,
        lost=bool(text or upload) and not shown,
        taken=taken,
        fault=fault,
        upload=held,
    )


@router.post(EDITOR, "import")
def adopt_text(visitor: Browsing, form: Form, upload: str = "") -> Response:
    rubric = _parsed(form.get("toml", ""))
    reason = form.get("reason", "").strip() or "The first version"
    return _adopt(visitor, rubric, reason, upload, name_field="toml")


def _parsed(toml: str) -> Rubric:
    if len(toml.encode(errors="replace")) > limits.RUBRIC_BYTES:
        most = limits.RUBRIC_BYTES // 2**20
        raise InvalidInput(f"The rubric is over the limit of {most} MiB.", "toml")
    with beside("toml", InvalidInput):
        # Text that was pasted from a document has spaces that TOML does not allow.
        return parse_rubric(toml.replace("\xa0", " "))


def _adopt(
    visitor: Browsing, rubric: Rubric, reason: str, upload: str, name_field: str
) -> Response:
    try:
        adoption = visitor.ledger.adopt(rubric, reason=reason, replacing=0)
    except Conflict:
        raise InvalidInput(
            f"A rubric named {rubric.name} is in use. Give this one another name, or change that "
            "one on the Replay page, which shows the effect first.",
            name_field,
        ) from None
    notice = f"The rubric {rubric.name} " + (
        "is adopted." if adoption.recorded else "was already in force, just as it is here."
    )
    if not (held := uploads_of(visitor).find(visitor.user.name, upload)):
        return visitor.done(notice, "/import", rubric=None if rubric.follows else rubric.name)
    job = ImportJob(visitor, held)
    with held.deciding:
        if not (held.step or held.gone or held.result.recorded):
            choices = (held.result.draft or held.result).choices | {"rubric": rubric.name}
            job.check(choices)
    job.wait_a_moment()
    return visitor.done(notice, "/import/preview", upload=held.id)
