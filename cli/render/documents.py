"""Documents, and what was found in them."""

from verdict_ledger.cli.render import terminal as out
from verdict_ledger.domain.documents.library import SHORT_DIGEST
from verdict_ledger.domain.documents.words import Marked
from verdict_ledger.domain.erasure.blanks import ERASED
from verdict_ledger.domain.text import counted
from verdict_ledger.projections.documents import sentences
from verdict_ledger.projections.documents.listing import Documents
from verdict_ledger.projections.documents.quotation import Quotation
from verdict_ledger.services.documents.attaching import Attached
from verdict_ledger.services.documents.methods import Detached, DocumentText
from verdict_ledger.services.documents.sentences import about_file, detached_text


def show_attached(done: Attached) -> None:
    for file in done.files:
        out.paragraph(about_file(file), "Refused: " if file.error else "")
    if checked := sentences.checked_text(done.quotations):
        out.say(f"\n{checked}")
    out.hint("queue" if done.quotations["near"] or done.quotations["not_found"] else "documents")


def show_detached(done: Detached) -> None:
    out.paragraph(detached_text(done))


def show_documents(found: Documents) -> None:
    rows = (
        {
            "file": ", ".join([one.file, *one.other_names]) + " (erased)" * one.erased,
            "digest": one.sha256[:SHORT_DIGEST],
            ">pages": one.pages,
            "paper": ", ".join(one.papers) or "-",
            "quotations": sentences.results_text(one.quotations) or "-",
        }
        for one in found.documents
    )
    out.listing(rows, if_empty="" if found.total else "No document is attached.")
    if len(found.documents) < found.total:
        out.say(f"There are {found.total:,} in all. See the rest with --limit and --offset.")
    if found.missing:
        out.heading(f"No text is attached for {counted(len(found.missing), 'source')}")
        waiting = [f"{name} ({counted(count, 'claim')})" for name, count in found.missing.items()]
        out.indented(out.some(waiting))


def show_text(document: DocumentText) -> None:
    for number, page in enumerate(document.pages, 1):
        out.heading(document.file if document.erased else f"{document.file}, page {number}")
        out.say("\n".join(f"  {out.safe(line)}" for line in page.split("\n")))


def show_passages(quotation: Quotation) -> None:
    """Double brackets mark the passage or, where the two differ, the differences."""
    for part in quotation.parts:
        if quotation.result == "not_found":
            out.field(f"Page {part.page}" if part.page else "Not there", part.quoted)
        elif part.passage == ERASED:
            out.field(f"Page {part.page}", ERASED)
        elif part.exact:
            out.field(f"Page {part.page}", f"{part.before}[[{part.passage}]]{part.after}")
        else:
            quoted, printed = map(_bracketed, sentences.sides(part))
            out.field("Quoted", quoted)
            out.field(f"Page {part.page}", f"{part.before}{printed}{part.after}")


def _bracketed(side: Marked) -> str:
    return "".join(f"[[{words}]]" if differs else words for words, differs in side)
