"""The Publish page: the methods section, exports, backups, checkpoints and receipts."""

from functools import partial
from typing import Any

from fastapi import Response

from verdict_ledger.adapters.rendering.fields import Fields
from verdict_ledger.adapters.web.pages.downloads import download
from verdict_ledger.adapters.web.pages.forms import Form
from verdict_ledger.adapters.web.pages.receipt_form import ReceiptUpload, check_upload
from verdict_ledger.adapters.web.replies import Browsing
from verdict_ledger.adapters.web.submissions import router
from verdict_ledger.adapters.web.wording import for_a_page
from verdict_ledger.domain.errors import Conflict, InvalidInput, NotFound
from verdict_ledger.domain.rubrics.scoring import scorer_of
from verdict_ledger.domain.text import counted
from verdict_ledger.projections.write_up.reviews import PaperStatus
from verdict_ledger.services.exports import ExportFormat, FileType
from verdict_ledger.services.proofs import sentences
from verdict_ledger.services.reports import ImageType

Text = str | None


@router.get("/publish", "publish")
def publish(visitor: Browsing, rubric: Text = None) -> Response:
    ledger = visitor.ledger
    summary, signing = ledger.summary(), ledger.signing()
    used = [each for each in summary.rubrics if each.items]
    names = [rubric] if rubric else [each.rubric for each in used]
    definitions = [ledger.rubric(name).definition for name in names]
    return visitor.page(
        "publish",
        rubric=rubric or None,
        used=used,
        stages=ledger.progress().stages,
        histories=[each.name for each in definitions if each.reply == "evidence"],
        coverages=[each.name for each in definitions if scorer_of(each).rules.grades_answers],
        has_papers=any(not each.reply for each in definitions),
        signing=signing,
        events=summary.events,
    )


@router.get("/publish/report", "publish")
def report(visitor: Browsing, rubric: Text = None) -> Response:
    write = partial(visitor.ledger.report, rubric=rubric)
    return download(write, visitor.ledger.name, rubric, "report", ending="html")


@router.get("/publish/methods", "publish")
def methods(visitor: Browsing, rubric: Text = None, since: str = "") -> Response:
    typed = {"since": since}
    try:
        found = visitor.ledger.methods(rubric=rubric, since=since.strip() or None)
    except InvalidInput as error:
        query = Fields("query", typed, {"since": for_a_page(error.message)})
        return visitor.page("methods", 422, methods=None, rubric=rubric, query=query)
    return visitor.page("methods", methods=found, rubric=rubric, query=Fields("query", typed))


@router.get("/publish/draft", "publish")
def draft(visitor: Browsing, rubric: Text = None, since: Text = None) -> Response:
    text = visitor.ledger.methods(rubric=rubric, since=since or None).markdown.encode()
    return download(lambda f: f.write(text), visitor.ledger.name, rubric, "methods", ending="md")


@router.get("/publish/flow", "publish")
def flow(
    visitor: Browsing, rubric: Text = None, since: Text = None, type: ImageType = "svg"
) -> Response:
    chosen: dict[str, Any] = {"rubric": rubric, "since": since or None, "image_type": type}
    write = partial(visitor.ledger.plot, "flow", **chosen)
    return download(write, visitor.ledger.name, rubric, "flow", ending=type)


@router.get("/publish/export", "publish")
def export(
    visitor: Browsing,
    format: ExportFormat,
    type: FileType,
    rubric: Text = None,
    status: PaperStatus | None = None,
) -> Response:
    if format == "events":
        # This export is the whole log, with the Senate's votes.
        visitor.must("see the Senate")
    write = partial(visitor.ledger.export, format, file_type=type, rubric=rubric, status=status)
    return download(write, visitor.ledger.name, rubric, format, status, ending=type)


@router.get("/publish/backup", "back up, or replace the key")
def backup(visitor: Browsing, whole: bool = False) -> Response:
    write = partial(visitor.ledger.backup, without_text=not whole)
    contents = "whole" if whole else "without-text"
    return download(write, visitor.ledger.name, contents, ending="backup")


@router.post("/publish/sign", "sign a checkpoint")
def sign(visitor: Browsing, form: Form) -> Response:
    if visitor.ledger.signing().state in ("elsewhere", "diverged"):
        raise Conflict("A checkpoint cannot be signed here now. The page says why.")
    size = visitor.ledger.checkpoint().size
    return visitor.done(f"Signed {counted(size, 'event')}.", "/publish/checkpoint")


@router.post("/publish/new-key", "back up, or replace the key")
def new_key(visitor: Browsing, form: Form) -> Response:
    if visitor.ledger.signing().state != "elsewhere":
        raise Conflict("This server no longer lacks the private key.")
    if "lost" not in form:
        raise InvalidInput("Tick this to go on.", "lost")
    size = visitor.ledger.checkpoint(new_key=True).size
    return visitor.done(f"Signed {counted(size, 'event')} with a new key.", "/publish/checkpoint")


@router.get("/publish/checkpoint", "sign a checkpoint")
def checkpoint(visitor: Browsing) -> Response:
    signing = visitor.ledger.signing()
    return visitor.page("checkpoint", signing=signing, events=visitor.ledger.position())


@router.get("/publish/signed", "sign a checkpoint")
def signed(visitor: Browsing, size: int) -> Response:
    """`size` names the checkpoint that the page showed. A receipt may have signed another since."""
    last = visitor.ledger.signing().last
    if not last or last.size != size:
        raise NotFound("That is not the last checkpoint now. Go back, and load the page again.")
    note = last.checkpoint.encode()
    return download(lambda f: f.write(note), visitor.ledger.name, size, ending="checkpoint")


@router.get("/publish/receipt", "publish")
def receipt(visitor: Browsing) -> Response:
    has_key = bool(visitor.ledger.signing().keys)
    return visitor.page("receipt_check", has_key=has_key, sentences=sentences)


@router.post("/publish/receipt", "publish")
def check_receipt(visitor: Browsing, upload: ReceiptUpload) -> Response:
    checked = check_upload(*upload, visitor.ledger.signing().keys)
    return visitor.show(checked, "/publish/receipt")
