"""Commands for retests."""

from typing import Any

import click

from verdict_ledger.cli import common, render
from verdict_ledger.cli.app import App, vledger
from verdict_ledger.cli.common import option


@vledger.group()
def retest() -> None:
    """Find out whether a rater changed, or the items did."""


@retest.command("open")
@click.argument("name")
@option("--rubric NAME", required=True)
@option("--rater NAME", "A person or a judge.", required=True)
@option("--before POSITION|DATE", "Their earlier work ends here.  [default: the onset]")
def open_retest(app: App, name: str, **options: Any) -> None:
    """Draw a sample of a rater's earlier work, for them to rate again.

    It decides nothing. Its ratings come from the Rate page, `judge --trial NAME` or
    `import --trial NAME`.

    \b
    vledger retest open ann-again --rubric screening --rater ann
    """
    app.show(app.ledger.open_retest(name, **options), render.retests.show_retest)


@retest.command("list")
@common.only_rubric
@common.as_of
def list_retests(app: App, **options: Any) -> None:
    """List every retest, with its result."""
    app.show(app.ledger.retests(**options), render.retests.show_retests)


@retest.command()
@click.argument("name")
@common.as_of
def show(app: App, name: str, as_of: str | None) -> None:
    """Show a retest's result, and its old labels against the new."""
    app.show(app.ledger.retest(name, as_of=as_of), render.retests.show_retest)


@retest.command()
@click.argument("name")
@common.reason
def close(app: App, name: str, reason: str) -> None:
    """End a retest that will not be finished. It stays unsettled."""
    app.show(app.ledger.close_retest(name, reason=reason), render.retests.show_retest)
