"""Commands that check and repair."""

import sys
from typing import Any

import click

from verdict_ledger.cli import render
from verdict_ledger.cli.app import CHECK_FAILED, App, vledger
from verdict_ledger.cli.common import option, switch


@vledger.command()
@option("--checkpoint FILE", "Prove that the log extends it.", multiple=True)
@option("--key", "The verifier key, or its file.  [default: the ledger's own]")
def verify(app: App, **options: Any) -> None:
    """Check the log's seals, and the projections against it.

    Exits 3 if anything is wrong.
    """
    result = app.with_bar("Verifying", app.ledger.verify, **options)
    app.show(result, render.integrity.show_verification)
    if not result.ok:
        sys.exit(CHECK_FAILED)


@vledger.command()
def rebuild(app: App) -> None:
    """Make every projection again from the events."""
    result = app.with_bar("Rebuilding", app.ledger.rebuild)
    app.show(result, render.integrity.show_rebuilt)


@vledger.command()
@click.argument("file")
@switch("--without-text", "A copy for an outsider: same root, no words.")
def backup(app: App, file: str, without_text: bool) -> None:
    """Write every stored event to one archive."""
    archive = app.with_bar("Backing up", app.ledger.backup, file, without_text=without_text)
    app.show(archive, lambda archive: render.integrity.show_archive("Backed up", archive))


@vledger.command()
@click.argument("file")
def restore(app: App, file: str) -> None:
    """Check an archive, and fill an empty ledger from it."""
    archive = app.with_bar("Restoring", app.ledger.restore, file)
    app.show(archive, lambda archive: render.integrity.show_archive("Restored", archive))


@vledger.command()
@click.argument("item", required=False)
@option("--rubric", "Look only at this rubric's items.")
@option("--position", "The texts of this one event.", type=int)
@option("--matching TEXT", "Each text that contains this, in any case.")
@option("--document FILE", "An attached document, with its passages and prompts.")
@option("--field NAME", "Only this, such as text or note.", multiple=True)
@option("--reason", "Why. This is recorded, so keep the text out of it.", required=True)
@switch("--dry-run", "Show what would go, and change nothing.")
def erase(app: App, **options: Any) -> None:
    """Remove text for good, while decisions and proofs still hold.

    Each chosen text goes whole, with the ledger's copies of it. Ids, handles, tags, labels and
    rubrics stay. A private server's folder is cleared too; if that is cut short, run this again.
    Exits 1 if anything that was chosen cannot be removed.
    """
    erasure = app.ledger.erase(**options)
    app.show(erasure, render.erasure.show_erasure)
    if erasure.beyond_reach or erasure.in_names:
        sys.exit(1)
