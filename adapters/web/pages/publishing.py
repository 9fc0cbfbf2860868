"""The page for what goes to a journal."""

from typing import IO

from fastapi import Request, Response

from verdict_ledger.adapters.web.access import Admitted
from verdict_ledger.adapters.web.outcomes import RESULT
from verdict_ledger.adapters.web.pages.downloads import download
from verdict_ledger.adapters.web.pages.forms import Form
from verdict_ledger.adapters.web.pages.receipt_form import Upload, check_upload
from verdict_ledger.adapters.web.replies import done, page, redirect
from verdict_ledger.adapters.web.submissions import page_router
from verdict_ledger.domain.errors import Conflict, InvalidInput, NotFound
from verdict_ledger.domain.rubrics.scoring import scorer_of
from verdict_ledger.domain.text import counted
from verdict_ledger.services.exports import ExportFormat, FileType
from verdict_ledger.services.proofs import sentences
from verdict_ledger.services.reports import ImageType

router = page_router()
Text = str | None


@router.get("/publish")
def publish(request: Request, visitor: Admitted, rubric: Text = None) -> Response:
    ledger = visitor.ledger
    summary, signing = ledger.summary(), ledger.signing()
    used = [each for each in summary.rubrics if each.items]
    names = [rubric] if rubric else [each.rubric for each in used]
    definitions = [ledger.rubric(name).definition for name in names]
    return page(
        request,
        "publish",
        rubric=rubric or None,
        used=used,
        stages=ledger.progress().stages,
        histories=[each.name for each in definitions if each.reply == "evidence"],
        coverages=[each.name for each in definitions if scorer_of(each).rules.grades_answers],
        signing=signing,
        events=summary.events,
    )


@router.get("/publish/report")
def report(visitor: Admitted, rubric: Text = None) -> Response:
    def write(file: IO[bytes]) -> None:
        visitor.ledger.report(file, rubric=rubric)

    return download(write, visitor.ledger.name, rubric, "report", ending="html")


@router.get("/publish/methods")
def methods(request: Request, visitor: Admitted, rubric: Text = None) -> Response:
    return page(request, "methods", methods=visitor.ledger.methods(rubric=rubric), rubric=rubric)


@router.get("/publish/draft")
def draft(visitor: Admitted, rubric: Text = None) -> Response:
    text = visitor.ledger.methods(rubric=rubric).markdown.encode()
    return download(lambda f: f.write(text), visitor.ledger.name, rubric, "methods", ending="md")


@router.get("/publish/flow")
def flow(visitor: Admitted, rubric: Text = None, type: ImageType = "svg") -> Response:
    def write(file: IO[bytes]) -> None:
        visitor.ledger.plot("flow", file, rubric=rubric, image_type=type)

    return download(write, visitor.ledger.name, rubric, "flow", ending=type)


@router.get("/publish/export")
def export(
    visitor: Admitted, format: ExportFormat, type: FileType, rubric: Text = None
) -> Response:
    if format == "events":
        # This export is the whole log, with the Senate's votes.
        visitor.must("see the Senate")

    def write(file: IO[bytes]) -> None:
        visitor.ledger.export(format, file, file_type=type, rubric=rubric)

    return download(write, visitor.ledger.name, rubric, format, ending=type)


@router.get("/publish/backup")
def backup(visitor: Admitted, whole: bool = False) -> Response:
    def write(file: IO[bytes]) -> None:
        visitor.ledger.backup(file, without_text=not whole)

    return download(
        write, visitor.ledger.name, "whole" if whole else "without-text", ending="backup"
    )


@router.post("/publish/sign")
def sign(request: Request, visitor: Admitted, form: Form) -> Response:
    if visitor.ledger.signing().state in ("elsewhere", "diverged"):
        raise Conflict("A checkpoint cannot be signed here now. The page says why.")
    size = visitor.ledger.checkpoint().size
    return done(request, f"Signed {counted(size, 'event')}.", "/publish/checkpoint")


@router.post("/publish/new-key")
def new_key(request: Request, visitor: Admitted, form: Form) -> Response:
    if visitor.ledger.signing().state != "elsewhere":
        raise Conflict("This server no longer lacks the private key.")
    if "lost" not in form:
        raise InvalidInput("Tick this to go on.", "lost")
    size = visitor.ledger.checkpoint(new_key=True).size
    return done(request, f"Signed {counted(size, 'event')} with a new key.", "/publish/checkpoint")


@router.get("/publish/checkpoint")
def checkpoint(request: Request, visitor: Admitted) -> Response:
    signing = visitor.ledger.signing()
    return page(request, "checkpoint", signing=signing, events=visitor.ledger.position())


@router.get("/publish/signed")
def signed(visitor: Admitted, size: int) -> Response:
    """The very checkpoint that the page showed. Making a receipt signs a later one."""
    last = visitor.ledger.signing().last
    if not last or last.size != size:
        raise NotFound("That is not the last checkpoint now. Go back, and load the page again.")
    note = last.checkpoint.encode()
    return download(lambda f: f.write(note), visitor.ledger.name, size, ending="checkpoint")


@router.get("/publish/receipt")
def receipt(request: Request, visitor: Admitted) -> Response:
    has_key = bool(visitor.ledger.signing().keys)
    return page(request, "receipt_check", has_key=has_key, sentences=sentences)


@router.post("/publish/receipt")
def check_receipt(request: Request, visitor: Admitted, upload: Upload) -> Response:
    checked = check_upload(*upload, visitor.ledger.signing().keys)
    kept = request.app.state.outcomes.keep(visitor.user.name, checked)
    return redirect("/publish/receipt", **{RESULT: kept})
