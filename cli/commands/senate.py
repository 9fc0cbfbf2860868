"""Commands for the Senate."""

import sys
from typing import Any

import click

from verdict_ledger.cli import common, render
from verdict_ledger.cli.app import App, vledger
from verdict_ledger.cli.common import option
from verdict_ledger.cli.render.terminal import safe, warn
from verdict_ledger.domain.senate.motions import MOTIONS

_MOTION_LINES = "\n".join(f"{kind:13}{effect}" for kind, effect in MOTIONS.items())
_PROPOSE_HELP = f"""Propose a motion, as the member named by --by.

CASE is an open case, such as case-1. `senate show CASE` lists its decisions at risk. MOTION is one
of these:

\b
{_MOTION_LINES}

\b
vledger senate propose case-1 redo --by ann
vledger senate propose case-1 amend --file screening.toml --by ann
"""


@vledger.group()
def senate() -> None:
    """Put alerts before a panel, and rule on them by vote.

    \b
    vledger senate seat ann bob cara
    vledger senate open drift-3f2a9c81d0
    vledger senate show case-1
    """


@senate.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
def seat(app: App, names: tuple[str, ...]) -> None:
    """Add members to the Senate.

    Each NAME is a member's handle. A member needs a user account to vote in the web app, and votes
    only in cases that are opened later.

    \b
    vledger senate seat ann bob cara
    """
    from verdict_ledger.domain.errors import suggestion
    from verdict_ledger.domain.handles import spelling_among

    seated = app.ledger.seat(*names)
    app.show(seated, render.senate.show_senate)
    users = [user.name for user in app.ledger.users()]
    for name in names:
        if spelling_among(name.strip(), users):
            continue
        if "," in name:
            warn(f"{name!r} is seated as one member, comma and all. Put only spaces between names.")
        elif users:
            warn(
                f"{name!r} is no user, but counts in each new electorate.{suggestion(name, users)}"
            )


@senate.command()
@click.argument("name")
def unseat(app: App, name: str) -> None:
    """Remove a member from the Senate.

    NAME is the member's handle. Votes that they have already cast stand. At a terminal, it asks
    first if a case would lapse for want of voters.

    \b
    vledger senate unseat bob
    """
    from verdict_ledger.domain.handles import spelling_among
    from verdict_ledger.domain.senate.choices import would_lapse

    lapsing = None
    if sys.stdin.isatty() and sys.stdout.isatty() and not app.json:
        by_member = app.ledger.senate_choices().lapsing
        if lapsing := by_member.get(spelling_among(name.strip(), by_member) or "", []):
            click.confirm(safe(f"{would_lapse(name, lapsing)} Unseat them?"), abort=True)
    app.show(app.ledger.unseat(name, lapsing=lapsing), render.senate.show_senate)


@senate.command("open")
@click.argument("alerts", nargs=-1, metavar="[ALERT... | CASE]")
@option("--lapse JUDGE", "Open it on this judge's lapsed certificates, in every rubric.")
@option("--reason", "What the Senate is asked to consider.")
def open_case(app: App, alerts: tuple[str, ...], lapse: str | None, reason: str | None) -> None:
    """Open a case on alerts, a closed case, a lapse or a question.

    Each ALERT is an id that `vledger drift` shows. Other open alerts on the same rater or pair join
    the case. Give a closed CASE in their place to rule on its matter again. With only --reason, the
    case is on that question.

    \b
    vledger senate open drift-3f2a9c81d0
    vledger senate open --lapse judge
    vledger senate open --reason "Is our training still right?"
    """
    if not (alerts or lapse or reason):
        raise click.UsageError(
            "Say what the case is about: give an ALERT, a CASE, --lapse or --reason."
        )
    app.show(app.ledger.open_case(*alerts, reason=reason, lapse=lapse), render.senate.show_case)


@senate.command(help=_PROPOSE_HELP)
@click.argument("case")
@click.argument("motion", type=click.Choice([*MOTIONS]), metavar="MOTION")
@option("--reason", "Why you propose it. For recalibrate, the instruction to raters.")
@option(
    "--rater NAME",
    "For redo, suspend or reinstate: the rater.  "
    "[default: the one whom the case names or, to reinstate, the only one suspended]",
)
@option("--file FILE", "For amend: the new rubric version.", name="rubric")
@option("--trial NAME", "For amend: use this trial's scores in the replay that voters see.")
@common.from_now
def propose(app: App, case: str, motion: Any, **options: Any) -> None:
    proposed = app.with_bar("Reading items", app.ledger.propose, case, motion, **options)
    app.show(proposed, render.senate.show_case)


@senate.command()
@click.argument("case")
@click.argument("choice", type=click.Choice(["yes", "no"], case_sensitive=False))
@option("--reason", "Why you vote this way.")
def vote(app: App, case: str, choice: str, reason: str | None) -> None:
    """Vote on a case's motion, as the member named by --by.

    CASE is the case, such as case-1, and then comes yes or no. A vote is final. The vote that
    carries a motion also puts it into effect.

    \b
    vledger senate vote case-1 yes --by bob
    """
    voted = app.with_bar("Reading items", app.ledger.vote, case, choice == "yes", reason=reason)
    app.show(voted, render.senate.show_case)


@senate.command()
@click.argument("case", required=False)
@common.as_of
def show(app: App, case: str | None, as_of: str | None) -> None:
    """Show the members and cases, or one case's dossier.

    With CASE, such as case-1, it gives that case's evidence, decisions at risk, motions and votes.

    \b
    vledger senate show
    vledger senate show case-1
    """
    if case is None:
        app.show(app.ledger.senate(as_of=as_of), render.senate.show_senate)
    else:
        dossier = app.with_bar("Gathering evidence", app.ledger.dossier, case, as_of=as_of)
        app.show(dossier, render.senate.show_dossier)


@senate.command()
@click.argument("case")
@option(
    "--motion POSITION",
    "The position of the motion to amend.  [default: the case's last]",
    type=int,
)
def flips(app: App, case: str, motion: int | None) -> None:
    """List the items whose status an amendment would change.

    CASE is a case with a motion to amend. The list is as of when the motion was proposed.

    \b
    vledger senate flips case-1
    """
    flipped = app.with_bar("Replaying", app.ledger.flips, case, motion=motion)
    app.show(flipped, render.senate.show_flips)
