"""Commands for retests."""

from typing import Any

import click

from verdict_ledger.cli import common, render
from verdict_ledger.cli.app import App, vledger
from verdict_ledger.cli.common import option


@vledger.group()
def retest() -> None:
    """Find out whether a rater changed, or the items did.

    In a retest, a rater rates a random sample of their earlier items again.

    \b
    vledger retest open ann-again --rubric screening --rater ann
    vledger retest show ann-again
    """


@retest.command("open")
@click.argument("name")
@option("--rubric NAME", "The rubric of the earlier work.", required=True)
@option("--rater NAME", "The person or judge to retest.", required=True)
@option(
    "--before POSITION|DATE",
    "Draw from the ratings before this.  [default: the onset of their alert or lapse]",
)
def open_retest(app: App, name: str, **options: Any) -> None:
    """Draw a sample of a rater's earlier work to rate again.

    NAME is a new name for the retest. Its ratings come from the Rate page, `judge --trial NAME` or
    `import --trial NAME`, and change no item's status.

    \b
    vledger retest open ann-again --rubric screening --rater ann
    vledger retest open june --rubric sums --rater judge --before 2026-03-01
    """
    opened = app.with_bar("Reading earlier work", app.ledger.open_retest, name, **options)
    app.show(opened, render.retests.show_retest)


@retest.command("list")
@common.only_rubric
@common.as_of
def list_retests(app: App, **options: Any) -> None:
    """List every retest, with its result.

    \b
    vledger retest list --rubric screening
    """
    app.show(app.ledger.retests(**options), render.retests.show_retests)


@retest.command()
@click.argument("name")
@common.as_of
def show(app: App, name: str, as_of: str | None) -> None:
    """Show a retest's result, and its old labels against the new.

    NAME is the retest's name.

    \b
    vledger retest show ann-again
    """
    app.show(app.ledger.retest(name, as_of=as_of), render.retests.show_retest)


@retest.command()
@click.argument("name")
@common.reason
def close(app: App, name: str, reason: str) -> None:
    """End a retest that will not be finished.

    NAME is the retest's name. Its result stays unsettled, and it still counts among the rater's
    retests.

    \b
    vledger retest close ann-again --reason "She has left the project"
    """
    app.show(app.ledger.close_retest(name, reason=reason), render.retests.show_retest)
