"""Commands for sharing out work: rounds, stages and progress."""

from typing import Any

import click

from verdict_ledger.cli import common, render
from verdict_ledger.cli.app import App, vledger
from verdict_ledger.cli.common import option, switch


@vledger.group("round")
def rounds() -> None:
    """Give people a set of items: a pilot, an audit sample or a second look."""


@rounds.command("open")
@click.argument("name")
@click.argument("items", nargs=-1, metavar="[ITEM]...")
@option("--rubric NAME", required=True)
@common.where
@common.status
@option("--sample N", "Draw N of the chosen items at random.", type=int)
@option("--balance JUDGE", "Half from its approvals, half from the rest.")
@option("--raters A,B,...", "Only these people get its items first.")
@option("--ratings N", "People to an item.  [default: the rubric's]", type=int)
@switch("--again", "Start a revision of each, to be rated afresh.")
@option("--reason", "What the round is for.")
def open_round(app: App, name: str, raters: str | None, **options: Any) -> None:
    """Record a round. Raters get its items first.

    \b
    vledger round open audit --rubric evidence --sample 100 --balance judge
    """
    opened = app.ledger.open_round(name, raters=() if raters is None else raters, **options)
    app.show(opened, render.rounds.show_round)


@rounds.command("list")
@common.only_rubric
@common.as_of
def list_rounds(app: App, **options: Any) -> None:
    """List every round, with how much of it is done."""
    app.show(app.ledger.rounds(**options), render.rounds.show_rounds)


@rounds.command()
@click.argument("name")
@common.as_of
def show(app: App, name: str, as_of: str | None) -> None:
    """Show a round and its items."""
    app.show(app.ledger.round(name, as_of=as_of), render.rounds.show_round)


@rounds.command()
@click.argument("name")
def close(app: App, name: str) -> None:
    """Stop offering a round's items first."""
    app.show(app.ledger.close_round(name), render.rounds.show_round)


@vledger.command()
@option("--rubric NAME", "The stage that they go on to.", required=True)
def advance(app: App, rubric: str) -> None:
    """Pass on to a stage what the one before has approved.

    Run it whenever you like. It also flags an item that has since lost its approval.
    """
    app.show(app.ledger.advance(rubric), render.rounds.show_advanced)


@vledger.command()
@common.only_rubric
@common.as_of
def progress(app: App, **options: Any) -> None:
    """Show what is left to do, by stage, round and rater."""
    app.show(app.ledger.progress(**options), render.work.show_progress)


@vledger.command()
@option("--rubric NAME", "The stage.  [default: every stage, later ones too]")
def finish(app: App, rubric: str | None) -> None:
    """Record that the rater named by --by has finished.

    They are then no longer blind there, and their later ratings are marked as not blind. It cannot
    be undone.
    """
    app.show(app.ledger.finish(rubric=rubric), render.work.show_finished)
