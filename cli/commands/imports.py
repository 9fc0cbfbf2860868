"""Commands that list the imports, and withdraw one."""

from typing import Any

import click

from verdict_ledger.cli import common, render
from verdict_ledger.cli.app import App, vledger
from verdict_ledger.cli.common import switch


@vledger.group()
def imports() -> None:
    """List the imports, or withdraw a wrong one.

    \b
    vledger imports list
    vledger imports withdraw 3 --reason "The wrong file" --dry-run
    """


@imports.command("list")
@common.as_of
def list_imports(app: App, **options: Any) -> None:
    """List every import, with its number.

    An import that found nothing new recorded nothing, so it is not listed.

    \b
    vledger imports list
    """
    app.show(app.ledger.imports(**options), render.withdrawals.show_imports)


@imports.command()
@click.argument("which", metavar="NUMBER|FILE")
@common.reason
@switch("--dry-run", "Show the effect, and record nothing.")
@switch("--with-later-work", "Also withdraw later work on items that only this import added.")
def withdraw(app: App, which: str, **options: Any) -> None:
    """Undo an import, keeping its events in the history.

    Statuses, lists and counts become what they would be without the import. To undo the withdrawal,
    import the file again.

    NUMBER is the import's number in `vledger imports list`, and FILE is the name of one of its
    files. Files that were imported together are withdrawn together.

    \b
    vledger imports withdraw wrong.ris --reason "The wrong query" --dry-run
    vledger imports withdraw 3 --reason "The wrong query" --with-later-work
    """
    withdrawn = app.with_bar("Withdrawing", app.ledger.withdraw_import, which, **options)
    app.show(withdrawn, render.withdrawals.show_withdrawn)
