"""Commands for papers' full texts."""

import sys
from typing import Any

import click

from verdict_ledger.cli import common, render
from verdict_ledger.cli.app import App, vledger
from verdict_ledger.cli.common import option

SHOWN = 50


@vledger.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@option("--paper ITEM", "Their paper, by any of its ids. Default: found by DOI or title.")
@option("--rubric NAME", "Look for the paper only in the review that has this stage.")
@option("--encoding NAME", "Of a text file, such as cp1251. Default: recognised.")
@common.switch("--again", "Attach also a file that was detached or replaced.")
def attach(app: App, files: tuple[str, ...], **options: Any) -> None:
    """Keep the text of PDFs or text files, and check the claims that quote them.

    A claim's source names a file or a paper. Attaching a file again records only what is new.
    Exits 1 if a file is refused, or if its paper is in doubt. The other files are still attached.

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
    """Take a document out of use, by its name or digest. `attach --again` undoes that.

    \b
    vledger detach preprint.pdf --reason "The published paper is attached"
    """
    app.show(app.ledger.detach(document, reason=reason), render.documents.show_detached)


@vledger.command()
@click.argument("document", metavar="[FILE]", required=False)
@option(
    "--limit N", f"How many to list.  [default: {SHOWN}, or all with --json]", type=common.COUNT
)
@option("--offset N", "Skip this many first.", type=common.COUNT, default=0)
@common.as_of
def documents(
    app: App, document: str | None, limit: int | None, offset: int, as_of: str | None
) -> None:
    """List the attached documents and the sources that lack one, or print one's text."""
    if document is not None:
        app.show(app.ledger.document(document, as_of=as_of), render.documents.show_text)
        return
    limit = SHOWN if limit is None and not app.json else limit
    found = app.ledger.documents(limit=limit, offset=offset, as_of=as_of)
    app.show(found, render.documents.show_documents)
