"""The pages that adopt a new rubric from its text. Later versions are made on the Replay page."""

from contextlib import closing

from fastapi import Response
from starlette.concurrency import run_in_threadpool

from verdict_ledger.adapters.files.source import OpenFile, Source
from verdict_ledger.adapters.web.pages.forms import Form, errors_beside
from verdict_ledger.adapters.web.pages.importing.jobs import ImportJob
from verdict_ledger.adapters.web.pages.importing.uploads import RubricText, uploads_of
from verdict_ledger.adapters.web.pages.rubric_names import adopted_rubrics
from verdict_ledger.adapters.web.replies import Browsing, redirect
from verdict_ledger.adapters.web.submissions import router
from verdict_ledger.adapters.web.uploading import receive
from verdict_ledger.domain import limits
from verdict_ledger.domain.errors import Conflict, InvalidInput
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.rubrics.parsing import parse_rubric

EDITOR = "/import/rubric"


@router.post("/import/rubric-file", "import")
async def upload_rubric(visitor: Browsing) -> Response:
    [file] = await receive(visitor.request, 1)
    return await run_in_threadpool(open_rubric_file, visitor, file)


def open_rubric_file(visitor: Browsing, file: OpenFile) -> Response:
    with closing(file), errors_beside("files", InvalidInput):
        toml = Source(file, limit=limits.RUBRIC_BYTES).text()
    text = RubricText(toml, f"From {file.name}.")
    return redirect(EDITOR, text=uploads_of(visitor).texts.keep(visitor.user.name, text))


@router.get(EDITOR, "import")
def editor(visitor: Browsing, text: str = "", upload: str = "") -> Response:
    """The editor is empty unless `text` or `upload` names something to begin from."""
    uploads, name = uploads_of(visitor), visitor.user.name
    kept = uploads.find(name, upload)
    shown = uploads.texts.find(name, text) or (kept.result.draft if kept else None)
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
        upload=kept,
    )


@router.post(EDITOR, "import")
def adopt_text(visitor: Browsing, form: Form, upload: str = "") -> Response:
    rubric = _parsed(form.get("toml", ""))
    reason = form.get("reason", "").strip() or "The first version"
    return adopt_new(visitor, rubric, reason, upload, name_field="toml")


def _parsed(toml: str) -> Rubric:
    if len(toml.encode(errors="replace")) > limits.RUBRIC_BYTES:
        most = limits.RUBRIC_BYTES // 2**20
        raise InvalidInput(f"The rubric is over the limit of {most} MiB.", "toml")
    with errors_beside("toml", InvalidInput):
        # Text that was pasted from a document has spaces that TOML does not allow.
        return parse_rubric(toml.replace("\xa0", " "))


def adopt_new(
    visitor: Browsing, rubric: Rubric, reason: str, upload: str, name_field: str
) -> Response:
    try:
        adoption = visitor.ledger.adopt(rubric, reason=reason, replacing=0)
    except Conflict:
        raise InvalidInput(
            f"A rubric named {rubric.name} is in use. Give this one another name, or change that "
            "one from the Import page.",
            name_field,
        ) from None
    notice = f"The criteria for {rubric.name} " + (
        "are saved." if adoption.recorded else "were already in force, just as they are here."
    )
    if not (kept := uploads_of(visitor).find(visitor.user.name, upload)):
        return visitor.done(notice, "/import", rubric=None if rubric.follows else rubric.name)
    job = ImportJob(visitor, kept)
    with kept.lock:
        if not (kept.step or kept.gone or kept.result.recorded):
            choices = (kept.result.draft or kept.result).choices | {"rubric": rubric.name}
            job.check(choices)
    job.wait_a_moment()
    return visitor.done(notice, "/import/preview", upload=kept.id)
