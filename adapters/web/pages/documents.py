"""The pages for full texts: uploading them, listing them, reading one and taking it away."""

from collections import defaultdict
from contextlib import suppress

from fastapi import Response

from verdict_ledger.adapters.web import hardening
from verdict_ledger.adapters.web.api.bodies import PAGE, Offset
from verdict_ledger.adapters.web.pages.choosing import LISTED
from verdict_ledger.adapters.web.pages.erasing import REASONS, report_erasure, require_consent
from verdict_ledger.adapters.web.pages.forms import SAY_WHY, Form, errors_beside, reason_in
from verdict_ledger.adapters.web.pages.rubric_names import adopted_definitions
from verdict_ledger.adapters.web.replies import Browsing, redirect
from verdict_ledger.adapters.web.submissions import router
from verdict_ledger.adapters.web.uploading import DOCUMENTS_AT_ONCE, files_sent
from verdict_ledger.adapters.web.wording import for_a_page
from verdict_ledger.domain.errors import InvalidInput, NotFound
from verdict_ledger.services.documents.methods import lacking_text
from verdict_ledger.services.documents.sentences import about_file, detached_text


@router.get("/documents", "list documents")
def documents(visitor: Browsing, offset: Offset = 0, upload: str = "", paper: str = "") -> Response:
    done = visitor.state.attached.find(visitor.user.name, upload)
    lacking = _papers_lacking_text(visitor)
    return visitor.page(
        "documents",
        found=visitor.ledger.documents(limit=PAGE, offset=offset),
        done=done,
        paper=paper,
        lacking=[visitor.task(*each) for each in lacking[:LISTED]],
        total_lacking=len(lacking),
        lines=[(file, for_a_page(about_file(file))) for file in done.files] if done else [],
        most_bytes=hardening.UPLOAD_BYTES,
        most_files=DOCUMENTS_AT_ONCE,
        offset=offset,
        size=PAGE,
    )


def _papers_lacking_text(visitor: Browsing) -> list[tuple[str, str]]:
    """Each paper that lacks a full text, with its stage.

    A stage is left out for a user who is blind in the one before, since a paper's being there shows
    that it was included.
    """
    if visitor.retest_items:
        return []
    return [
        (item, name)
        for name, rubric in adopted_definitions(visitor).items()
        if rubric.reads and (not rubric.follows or visitor.sees_all_in(rubric.follows))
        for item in lacking_text(visitor.ledger, name)
    ]


@router.post(hardening.ATTACH_PATH, "attach documents")
def attach(visitor: Browsing) -> Response:
    with files_sent(visitor.request, DOCUMENTS_AT_ONCE) as files:
        form = visitor.request.state.typed
        paper = form.get("paper", "").strip() or None
        with errors_beside("paper", InvalidInput, NotFound):
            done = visitor.ledger.attach(*files, paper=paper, again="again" in form)
    return redirect("/documents", upload=visitor.state.attached.keep(visitor.user.name, done))


@router.get("/documents/text", "read a document")
def text(
    visitor: Browsing,
    document: str,
    claim: str | None = None,
    rubric: str | None = None,
    as_of: int | None = None,
) -> Response:
    """With a `claim`, the passages that it quotes are marked. Its ratings are not shown."""
    found, passages = visitor.ledger.document(document), defaultdict[int | None, list[str]](list)
    card = None
    with suppress(NotFound):
        card = visitor.ledger.card(claim, rubric=rubric, as_of=as_of) if claim else None
    for part in card.quotation.parts if card else ():
        passages[part.page].append(part.passage or "")
    about = {"item": card.item, "rubric": card.rubric, "as_of": as_of} if card else None
    return visitor.page("document", document=found, passages=passages, claim=about, reasons=REASONS)


@router.post("/documents/detach", "attach documents")
def detach(visitor: Browsing, form: Form, document: str) -> Response:
    done = visitor.ledger.detach(document, reason=reason_in(form, SAY_WHY))
    return visitor.done(detached_text(done), "/documents")


@router.post("/documents/erase", "erase")
def erase(visitor: Browsing, form: Form, document: str) -> Response:
    require_consent(form)
    erasure = visitor.ledger.erase(document=document, reason=form["reason"])
    return report_erasure(visitor, erasure, "/documents")
