"""Commands for the Senate."""

from typing import Any

import click

from verdict_ledger.cli.app import App, Group, as_of_option, from_now_option

MOTIONS = ["dismiss", "recalibrate", "reopen", "suspend", "reinstate", "amend"]


@click.group(cls=Group)
def senate() -> None:
    """Put alerts before a panel, and rule on them by vote."""


@senate.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
def seat(app: App, names: tuple[str, ...]) -> None:
    """Seat members."""
    from verdict_ledger.cli.render.senate import show_senate

    app.show(app.ledger.seat(*names), show_senate)


@senate.command()
@click.argument("name")
def unseat(app: App, name: str) -> None:
    """Unseat a member. Votes already cast stand."""
    from verdict_ledger.cli.render.senate import show_senate

    app.show(app.ledger.unseat(name), show_senate)


@senate.command("open")
@click.argument("alerts", nargs=-1, metavar="[ALERT]...")
@click.option("--reason", help="What the Senate is asked to consider.")
def open_case(app: App, alerts: tuple[str, ...], reason: str | None) -> None:
    """Open a case, on alerts or without one.

    Other open alerts on the same rater or pair join it.
    """
    from verdict_ledger.cli.render.senate import show_case

    app.show(app.ledger.open_case(*alerts, reason=reason), show_case)


@senate.command()
@click.argument("case")
@click.argument("motion", type=click.Choice(MOTIONS), metavar="MOTION")
@click.option("--reason", "--instruction", help="Why. For recalibrate, the instruction to raters.")
@click.option("--rater", metavar="NAME", help="Whom to suspend or reinstate, if it is not plain.")
@click.option("--file", "rubric", metavar="FILE", help="For amend: the new rubric version.")
@click.option("--trial", metavar="NAME", help="For amend: show the voters its replay with this.")
@from_now_option
def propose(app: App, case: str, motion: Any, **options: Any) -> None:
    """Propose a motion, as the member named by --by.

    \b
    dismiss      only closes the case
    recalibrate  records an instruction to the raters
    reopen       flags the decisions at risk, which `senate show CASE` lists
    suspend      refuses a rater's new ratings, and flags items that rest on them alone
    reinstate    accepts that rater's ratings again
    amend        adopts a rubric version
    """
    from verdict_ledger.cli.render.senate import show_case

    app.show(app.ledger.propose(case, motion, **options), show_case)


@senate.command()
@click.argument("case")
@click.argument("choice", type=click.Choice(["yes", "no"], case_sensitive=False))
@click.option("--reason", help="Why you vote this way.")
def vote(app: App, case: str, choice: str, reason: str | None) -> None:
    """Vote on the motion before a case, as the member named by --by."""
    from verdict_ledger.cli.render.senate import show_case

    app.show(app.ledger.vote(case, choice == "yes", reason=reason), show_case)


@senate.command()
@click.argument("case", required=False)
@as_of_option
def show(app: App, case: str | None, as_of: str | None) -> None:
    """Show the members and cases, or one case's dossier."""
    from verdict_ledger.cli.render.senate import show_dossier, show_senate

    if case is None:
        app.show(app.ledger.senate(as_of=as_of), show_senate)
    else:
        app.show(app.ledger.dossier(case, as_of=as_of), show_dossier)


COMMANDS = [senate]
