"""Commands that check and repair."""

import sys
from typing import Any

import click

from verdict_ledger.cli.app import CHECK_FAILED, App, command


@command()
@click.option("--checkpoint", multiple=True, metavar="FILE", help="Prove that the log extends it.")
@click.option("--key", help="The verifier key, or its file.  [default: the ledger's own]")
def verify(app: App, **options: Any) -> None:
    """Check the log's seals, and the projections against it.

    Exits 3 if anything is wrong.
    """
    from verdict_ledger.cli.render.integrity import show_verification

    with app.progress("Verifying") as progress:
        result = app.ledger.verify(progress=progress, **options)
    app.show(result, show_verification)
    if not result.ok:
        sys.exit(CHECK_FAILED)


@command()
def rebuild(app: App) -> None:
    """Make every projection again from the events."""
    from verdict_ledger.cli.render.integrity import show_rebuilt

    with app.progress("Rebuilding") as progress:
        result = app.ledger.rebuild(progress=progress)
    app.show(result, show_rebuilt)


@command()
@click.argument("file")
def backup(app: App, file: str) -> None:
    """Write every stored event to one archive."""
    from verdict_ledger.cli.render.integrity import show_archive

    with app.progress("Backing up") as progress:
        archive = app.ledger.backup(file, progress=progress)
    app.show(archive, lambda archive: show_archive("Backed up", archive))


@command()
@click.argument("file")
def restore(app: App, file: str) -> None:
    """Check an archive, and fill an empty ledger from it."""
    from verdict_ledger.cli.render.integrity import show_archive

    with app.progress("Restoring") as progress:
        archive = app.ledger.restore(file, progress=progress)
    app.show(archive, lambda archive: show_archive("Restored", archive))


COMMANDS = [verify, rebuild, backup, restore]
