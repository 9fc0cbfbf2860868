"""Commands that check and repair."""

import sys
from typing import Any

import click

from verdict_ledger.cli import render
from verdict_ledger.cli.app import CHECK_FAILED, App, vledger
from verdict_ledger.cli.common import option, switch


@vledger.command()
@option(
    "--checkpoint FILE",
    "Also prove that the log extends this checkpoint. Repeatable.",
    multiple=True,
)
@option("--key", "The checkpoints' verifier key, or its file.  [default: the ledger's own]")
def verify(app: App, **options: Any) -> None:
    """Check that the log and the tables are intact.

    It computes every hash in the log again, and checks that the tables which queries read follow
    from the events. It exits 3 if anything is wrong.

    \b
    vledger verify
    vledger verify --checkpoint march.checkpoint --key ledger.pub
    """
    result = app.with_bar("Verifying", app.ledger.verify, **options)
    app.show(result, render.integrity.show_verification)
    if not result.ok:
        sys.exit(CHECK_FAILED)


@vledger.command()
def rebuild(app: App) -> None:
    """Make the tables again from the events.

    Use it when `verify` finds that a table was changed from outside. It changes no event, and
    others can go on working.

    \b
    vledger rebuild
    """
    result = app.with_bar("Rebuilding", app.ledger.rebuild)
    app.show(result, render.integrity.show_rebuilt)


@vledger.command()
@click.argument("file")
@switch("--without-text", "Leave out all free text, to make a copy for an outsider.")
def backup(app: App, file: str, without_text: bool) -> None:
    """Write every stored event to one file.

    FILE is the backup to write. An existing file is replaced only if it is an earlier backup of the
    same log. The signing key is not in the backup.

    \b
    vledger backup review.backup
    vledger backup for-journal.backup --without-text
    """
    archive = app.with_bar("Backing up", app.ledger.backup, file, without_text=without_text)
    app.show(archive, lambda archive: render.integrity.show_archive("Backed up", archive))


@vledger.command()
@click.argument("file")
def restore(app: App, file: str) -> None:
    """Fill an empty ledger from a backup.

    FILE is a file that `backup` wrote. If it is damaged, nothing is restored.

    \b
    vledger --ledger moved restore review.backup
    """
    archive = app.with_bar("Restoring", app.ledger.restore, file)
    app.show(archive, lambda archive: render.integrity.show_archive("Restored", archive))


@vledger.command()
@click.argument("item", required=False)
@option("--rubric", "Look only at this rubric's items.")
@option("--position", "The texts of the event at this position, which `log` shows.", type=int)
@option("--matching TEXT", "Each text that contains this, whatever its case or accents.")
@option("--document FILE", "An attached document, with its passages and prompts.")
@option(
    "--field NAME",
    "Only this field, such as text or note. Repeatable.  [default: all]",
    multiple=True,
)
@option("--reason", "Why. This is recorded, so keep the text out of it.", required=True)
@switch("--dry-run", "Show what would go, and change nothing.")
def erase(app: App, **options: Any) -> None:
    """Remove text for good. Decisions and proofs still hold.

    ITEM is the id of an item whose texts are to go. ITEM, --position and --matching narrow one
    another, and --document is given alone. Each chosen text goes whole, with the ledger's copies of
    it. Ids, handles, tags, labels and rubrics stay.

    An item's content has the fields `text`, `evidence`, `query`, `plan`, `messages`, `source` and
    `details`. A search record's authors are in `details`, and its title is both there and in
    `text`. Ratings, flags, decisions and votes have `note`, `reason` and `details`. A judge's calls
    have `prompt`, `reply` and `error`, and a verifier's check has `facts`. A document has
    `full-text`, and the check of a quotation has `passage`. A version history has `paper`, and the
    catalogue has `wording`.

    A private server's folder is cleared too. If that is cut short, run the command again. It exits
    1 if anything that you chose cannot be removed.

    \b
    vledger erase --matching "4471-B" --reason "personal data" --dry-run
    vledger erase c1 --field text --reason copyright
    """
    erasure = app.with_bar(
        "Searching" if options["dry_run"] else "Erasing", app.ledger.erase, **options
    )
    app.show(erasure, render.erasure.show_erasure)
    if erasure.beyond_reach or erasure.in_names:
        sys.exit(1)
