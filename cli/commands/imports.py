"""Commands that list the imports, and withdraw one."""

from typing import Any

import click

from verdict_ledger.cli import common, render
from verdict_ledger.cli.app import App, vledger
from verdict_ledger.cli.common import switch


@vledger.group()
def imports() -> None:
    """List the imports, or withdraw a wrong one."""


@imports.command("list")
@common.as_of
def list_imports(app: App, **options: Any) -> None:
    """List every import, with its number."""
    app.show(app.ledger.imports(**options), render.withdrawals.show_imports)


@imports.command()
@click.argument("which", metavar="NUMBER|FILE")
@common.reason
@switch("--dry-run", "Show the effect, and record nothing.")
@switch("--with-later-work", "Also withdraw others' work on items that only it brought.")
def withdraw(app: App, which: str, **options: Any) -> None:
    """Take an import out of account. Its events stay in the history.

    Statuses, lists and counts become those of the ledger without it. To undo that, import the
    file again.

    \b
    vledger imports withdraw wrong-search.ris --reason "The wrong query" --dry-run
    """
    app.show(app.ledger.withdraw_import(which, **options), render.withdrawals.show_withdrawn)
