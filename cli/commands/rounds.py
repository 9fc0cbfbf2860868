"""Commands for sharing out work: rounds, stages and progress."""

from typing import Any

import click

from verdict_ledger.cli import common, render
from verdict_ledger.cli.app import App, vledger
from verdict_ledger.cli.common import option, switch


@vledger.group("round")
def rounds() -> None:
    """Run a pilot, an audit sample or a second look.

    A round is a recorded set of items for people to rate. Raters get its items before any others.

    \b
    vledger round open pilot --rubric screening --sample 30 --ratings 2
    vledger round list
    """


@rounds.command("open")
@click.argument("name")
@click.argument("items", nargs=-1, metavar="[ITEM]...")
@option("--rubric NAME", "The rubric whose items it takes.", required=True)
@common.where
@common.status
@option("--sample N", "Draw N of the chosen items at random.  [default: take them all]", type=int)
@option("--balance JUDGE", "Draw half from this judge's approvals, and half from its rejections.")
@option(
    "--raters A,B,...",
    "Only these people get its items first, and only their ratings count towards it.  "
    "[default: anyone]",
)
@option(
    "--ratings N",
    "How many people must rate each item.  [default: as many as the rubric needs, and at least 1]",
    type=int,
)
@switch(
    "--again",
    "Make each item pending, to be rated afresh. Earlier ratings stay in its history. "
    "It does not go with --sample.",
)
@option("--reason", "What the round is for.")
def open_round(app: App, name: str, raters: str | None, **options: Any) -> None:
    """Open a round, whose items raters get first.

    NAME is the round's name, which can be used only once in a ledger. Each ITEM is the id of an
    item to choose. With no ITEM, --where or --status, all of the rubric's items are chosen.

    \b
    vledger round open pilot --rubric screening --sample 30 --ratings 2
    vledger round open audit --rubric evidence --sample 100 --balance judge
    vledger round open recheck --rubric screening --status rejected --again
    """
    options["raters"] = () if raters is None else raters
    opened = app.with_bar("Adding items", app.ledger.open_round, name, **options)
    app.show(opened, render.rounds.show_round)


@rounds.command("list")
@common.only_rubric
@common.as_of
def list_rounds(app: App, **options: Any) -> None:
    """List every round, with how much of it is done.

    \b
    vledger round list --rubric screening
    """
    app.show(app.ledger.rounds(**options), render.rounds.show_rounds)


@rounds.command()
@click.argument("name")
@common.as_of
def show(app: App, name: str, as_of: str | None) -> None:
    """Show a round and its items.

    NAME is the round's name.

    \b
    vledger round show pilot
    """
    app.show(app.ledger.round(name, as_of=as_of), render.rounds.show_round)


@rounds.command()
@click.argument("name")
def close(app: App, name: str) -> None:
    """Stop offering a round's items first.

    NAME is the round's name. A closed round stays in the list, finished or not, and can still be
    measured. It cannot be reopened.

    \b
    vledger round close pilot
    """
    app.show(app.ledger.close_round(name), render.rounds.show_round)


@vledger.command()
@option("--rubric NAME", "The stage that the items go on to.", required=True)
def advance(app: App, rubric: str) -> None:
    """Pass approved items on to the next stage.

    It adds the items that the stage before has approved, and you can run it as often as you like.
    It also flags any item that was passed on earlier and has since lost its approval.

    \b
    vledger advance --rubric full-text
    """
    app.show(app.with_bar("Advancing", app.ledger.advance, rubric), render.rounds.show_advanced)


@vledger.command()
@common.only_rubric
@common.as_of
def progress(app: App, **options: Any) -> None:
    """Show what is left to do, by stage, round and rater.

    "Ratings needed" is the fewest ratings that would finish the items to rate. "Can take" counts
    the items that a rater could rate; others may be able to take the same ones.

    \b
    vledger progress
    vledger progress --rubric screening --as-of 2026-03-01
    """
    app.show(app.ledger.progress(**options), render.work.show_progress)


@vledger.command()
@option("--rubric NAME", "The stage.  [default: every stage, later ones too]")
def finish(app: App, rubric: str | None) -> None:
    """Record that a rater has finished rating a stage.

    Name the rater with --by. They are then no longer blind in that stage, and their later ratings
    there are marked as not blind. This cannot be undone.

    \b
    vledger finish --by ann --rubric screening
    """
    app.show(app.ledger.finish(rubric=rubric), render.work.show_finished)
