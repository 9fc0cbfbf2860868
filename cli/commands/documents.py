"""Commands for papers' full texts."""

import sys
from typing import Any

import click

from verdict_ledger.cli import common, render
from verdict_ledger.cli.app import App, vledger
from verdict_ledger.cli.common import option

DEFAULT_LIMIT = 50


@vledger.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@option("--paper ITEM", "The files' paper, by any of its ids.  [default: found by DOI or title]")
@option("--rubric NAME", "Look only in the review that has this stage.  [default: every review]")
@option("--encoding NAME", "A text file's encoding, such as cp1251.  [default: detected]")
@common.switch("--again", "Attach a file even if it was detached or replaced before.")
def attach(app: App, files: tuple[str, ...], **options: Any) -> None:
    """Attach full texts, and check the claims that quote them.

    Each FILE is a PDF, or plain text in a .txt or .md file. The ledger keeps its text, and not the
    file. Attaching a file again records only what is new.

    The command exits 1 if a file is refused, or if it is not clear which paper a file belongs to.
    The other files are still attached.

    \b
    vledger attach pdfs/*.pdf
    vledger attach supplement.pdf --paper 10.1000/abc
    """
    done = app.with_bar("Attaching", app.ledger.attach, *files, **options)
    app.show(done, render.documents.show_attached)
    if not done.ok:
        sys.exit(1)


@vledger.command()
@click.argument("document", metavar="FILE")
@common.reason
def detach(app: App, document: str, reason: str) -> None:
    """Take an attached document out of use.

    FILE is the document's file name, or the digest that `documents` shows. The claims that quote it
    are checked again without it. `attach --again` brings it back.

    \b
    vledger detach preprint.pdf --reason "The published paper is attached"
    """
    app.show(app.ledger.detach(document, reason=reason), render.documents.show_detached)


@vledger.command()
@click.argument("document", metavar="[FILE]", required=False)
@option(
    "--limit N",
    f"How many documents to list.  [default: {DEFAULT_LIMIT}, or all with --json]",
    type=common.COUNT,
)
@option("--offset N", "Skip this many documents first.  [default: 0]", type=common.COUNT, default=0)
@common.as_of
def documents(
    app: App, document: str | None, limit: int | None, offset: int, as_of: str | None
) -> None:
    """List the attached documents, or print the text of one.

    The list also names the claims' sources that have no text yet. To print a document, give its
    file name or digest as FILE.

    \b
    vledger documents
    vledger documents trial.pdf
    """
    if document is not None:
        app.show(app.ledger.document(document, as_of=as_of), render.documents.show_text)
        return
    limit = DEFAULT_LIMIT if limit is None and not app.json else limit
    found = app.ledger.documents(limit=limit, offset=offset, as_of=as_of)
    app.show(found, render.documents.show_documents)
