"""The pages for bringing in files: upload, check, correct and record."""

from typing import Any

from fastapi import Response
from starlette.concurrency import run_in_threadpool

from verdict_ledger.adapters.files.searches.table import SearchOrVotes
from verdict_ledger.adapters.files.source import OpenFile
from verdict_ledger.adapters.rendering.fields import Fields
from verdict_ledger.adapters.web import hardening
from verdict_ledger.adapters.web.api.bodies import PAGE, Offset
from verdict_ledger.adapters.web.pages.forms import Form
from verdict_ledger.adapters.web.pages.importing import choices as import_choices
from verdict_ledger.adapters.web.pages.importing import uploads as import_uploads
from verdict_ledger.adapters.web.pages.importing.choices import (
    Typed,
    about_reading,
    arguments,
    chosen_in,
    for_importing,
)
from verdict_ledger.adapters.web.pages.importing.controls import controls_for
from verdict_ledger.adapters.web.pages.importing.jobs import ImportJob
from verdict_ledger.adapters.web.pages.importing.rubrics import open_rubric_file
from verdict_ledger.adapters.web.pages.importing.uploads import JobResult, Upload, uploads_of
from verdict_ledger.adapters.web.replies import Browsing, redirect
from verdict_ledger.adapters.web.submissions import router
from verdict_ledger.adapters.web.uploading import receive
from verdict_ledger.adapters.web.wording import for_a_page
from verdict_ledger.domain.errors import Conflict, InvalidInput
from verdict_ledger.domain.imports.searches import search_facts
from verdict_ledger.domain.remedies import options_of
from verdict_ledger.domain.text import counted
from verdict_ledger.services.imports import sentences
from verdict_ledger.services.imports.blind import ONLY_ITEMS

PREVIEW = "/import/preview"
CHANGED = "Nothing was recorded yet, because you changed how it is read. This is the new result."
_TEMPLATE_VALUES: dict[str, Any] = {"choices": import_choices, "sentences": sentences}


@router.get("/import", "import")
def import_page(visitor: Browsing, rubric: str = "") -> Response:
    rubrics = visitor.ledger.rubrics()
    in_use = [each for each in rubrics if each.position]
    first_stages = [each.name for each in in_use if not each.definition.follows]
    return visitor.page(
        "import",
        rubrics=[each.name for each in rubrics],
        in_use=in_use,
        likely=rubric or (first_stages[0] if len(first_stages) == 1 else ""),
        uploads=[u for u in uploads_of(visitor).of(visitor.user.name) if not u.result.recorded],
        imports=visitor.ledger.imports().imports,
        most_bytes=hardening.UPLOAD_BYTES,
        most_files=import_uploads.FILES,
        only_items=None if visitor.sees_tags else ONLY_ITEMS,
        **_TEMPLATE_VALUES,
    )


@router.post(hardening.UPLOAD_PATH, "import")
async def upload_files(visitor: Browsing) -> Response:
    files = await receive(visitor.request, import_uploads.FILES)
    return await run_in_threadpool(_keep_and_check, visitor, visitor.request.state.typed, files)


def _keep_and_check(visitor: Browsing, form: Typed, files: list[OpenFile]) -> Response:
    if len(files) == 1 and files[0].name.lower().endswith(".toml"):
        return open_rubric_file(visitor, files[0])
    choices = chosen_in(form)
    upload = uploads_of(visitor).add(visitor.user.name, files, choices)
    job = ImportJob(visitor, upload)
    job.check(choices)
    job.wait_a_moment()
    return redirect(PREVIEW, upload=upload.id)


@router.get(PREVIEW, "import")
def preview(visitor: Browsing, upload: str = "", offset: Offset = 0) -> Response:
    if not (kept := uploads_of(visitor).find(visitor.user.name, upload)):
        return visitor.page("import_gone", 404)
    # A job sets its result before it clears its step.
    step, progress, result = kept.step, kept.progress, kept.result
    if step:
        response = visitor.page("import_progress", upload=kept, step=step, progress=progress)
        response.headers["Refresh"] = "2"
        return response
    if result.draft:
        return redirect("/import/rubric", upload=kept.id)
    failure = for_importing(result.failure.message) if result.failure else None
    field = getattr(result.failure, "field", None)
    imports = visitor.ledger.imports().imports if result.number else []
    controls = controls_for(result, visitor)
    # A note that names a control may mean that the file was misread, so it goes beside Record.
    files = result.report.files if result.report else []
    advice = [note for file in files for note in file.notes if options_of(note)]
    return visitor.page(
        "import_preview",
        upload=kept,
        result=result,
        withdrawn=any(each.withdrawn for each in imports if each.number == result.number),
        failure=failure,
        # Once it is recorded, there are no controls to name.
        words=for_a_page if result.recorded else for_importing,
        prefilled=Fields(
            PREVIEW,
            controls.guesses | result.choices,
            {field: failure} if field and failure else {},
        ),
        controls=controls,
        doubt=result.failure if isinstance(result.failure, SearchOrVotes) else None,
        advice=advice,
        all_advice=" ".join(
            [failure or "", *map(for_importing, [*advice, *_other_advice(result)])]
        ),
        suspected=_suspected(visitor, result),
        offset=offset,
        size=PAGE,
        **_TEMPLATE_VALUES,
    )


def _other_advice(result: JobResult) -> list[str]:
    if not (report := result.report):
        return []
    problems = [problem.message for problem in report.problems[:PAGE]]
    return problems + [remark.advice for remark in sentences.remarks(report)]


def _suspected(visitor: Browsing, result: JobResult) -> bool:
    """Whether to tell the user of suspected duplicates.

    Once a search is recorded, the pairs from earlier searches count too, and settled pairs do not.
    """
    if not (result.report and result.report.records):
        return False
    if result.recorded:
        return bool(visitor.ledger.duplicates(limit=1).total_suspects)
    return any(file.suspects for file in result.report.files)


@router.post(PREVIEW, "import")
def act(visitor: Browsing, form: Form, upload: str = "") -> Response:
    uploads, action = uploads_of(visitor), form.get("action")
    if not (kept := uploads.find(visitor.user.name, upload)):
        return redirect(PREVIEW, upload=upload)
    job = ImportJob(visitor, kept)
    with kept.lock:
        if kept.gone:
            return redirect(PREVIEW, upload=upload)
        if kept.step or kept.result.recorded:
            state = "already under way" if kept.step else "recorded already"
            notice = f"This import was {state}, so that button did nothing."
            return visitor.done(notice, PREVIEW, upload=upload)
        if action == "discard":
            uploads.discard(kept)
            return visitor.done("The upload was discarded.", "/import")
        # The answer to whether a table is a search or votes is a button of its own.
        answer = {"format": form["read_as"]} if "read_as" in form else {}
        arguments(choices := chosen_in(form | answer))
        if action == "record":
            _confirm(job, kept, form, choices)
        elif action == "draft":
            job.draft(choices)
        else:
            job.check(choices)
    job.wait_a_moment()
    return redirect(PREVIEW, upload=upload)


def _confirm(job: ImportJob, upload: Upload, form: Typed, choices: Typed) -> None:
    """Record the upload, but only if the user has seen the effect of these very choices."""
    result, skip_invalid = upload.result, "skip_invalid" in form
    if form.get("seen") != result.id or not result.report:
        raise Conflict("This upload was checked again since that page. Here is the latest result.")
    given = arguments(choices)
    try:
        search_facts(*map(given.get, ("source", "searched", "other_method", "removed")))
    except InvalidInput as error:
        raise InvalidInput(for_importing(error.message), error.field) from None
    if about_reading(choices) != about_reading(result.choices):
        job.check(choices, CHANGED)
    elif result.report.problems and not skip_invalid:
        raise InvalidInput(
            f"The import has {counted(len(result.report.problems), 'problem')}. Mend the file and "
            "upload it again, or tick the box to skip those rows.",
            "skip_invalid",
        )
    else:
        job.record(choices, skip_invalid=skip_invalid)
