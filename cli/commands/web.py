"""Commands for the web app and its users, and for charts and HTML reports."""

from typing import Any

import click

from verdict_ledger.cli import common, render
from verdict_ledger.cli.app import App, vledger
from verdict_ledger.cli.commands.write_up import since
from verdict_ledger.cli.common import option, switch

ROLES = ["rater", "reconciler", "auditor", "pipeline", "admin"]
file_option = option("-o --output FILE", "The file to write.", required=True)


@vledger.command()
@click.argument(
    "chart", type=click.Choice(["quality", "agreement", "drift", "gaps", "coverage", "flow"])
)
@file_option
@option("--rubric NAME", "Its rubric.  [default: the only one in use, or evidence; for flow, all]")
@option("--dimension", "For drift: only this dimension, or verdict.  [default: any]")
@since
@common.as_of
def plot(app: App, chart: Any, output: str, **options: Any) -> None:
    """Draw a chart, as a .png or .svg file.

    The argument names the chart. `quality` is a histogram of composites, in 20 bins over the range
    that the rubric allows. `agreement` has each dimension's agreement. `drift` has kappa over time
    for up to six series, those with alerts first; its points come every 25 observations, and more
    thinly after 800. `gaps` and `coverage` go with the built-in rubrics, and `flow` is the PRISMA
    diagram.

    A PNG's font covers Latin, Greek and Cyrillic. For other scripts, use SVG.

    \b
    vledger plot quality -o quality.png
    vledger plot flow -o prisma.svg
    """
    app.wrote(output, app.ledger.plot(chart, output, **options))


@vledger.command()
@click.argument("item", required=False)
@file_option
@common.only_rubric
@since
@common.as_of
def report(app: App, output: str, **options: Any) -> None:
    """Write an HTML report on an item or the whole ledger.

    ITEM is an item's id. Without it, the report has each rubric's results, the agreement and the
    methods section. It is one file, fit to print, and is headed by the log's size and Merkle root.

    \b
    vledger report -o review.html
    vledger report c1 -o claim.html
    """
    app.ledger.report(output, **options)
    app.wrote(output)


@vledger.command()
@option("--host", "The address to listen on.", default="127.0.0.1", show_default=True)
@option(
    "--port",
    "The port, or 0 for any free one.",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
)
def serve(app: App, **options: Any) -> None:
    """Run the web app and the HTTP API.

    The first local run makes you an admin, and prints your sign-in link. Later runs in a terminal
    print a link that lasts an hour, for the admin named by --by or the login name.

    To serve other computers, add a user first, and put a TLS proxy in front: the server speaks
    plain HTTP.

    \b
    vledger serve
    vledger serve --host 0.0.0.0 --port 8080
    """
    app.ledger.serve(
        **options, announce=lambda serving: app.show(serving, render.users.show_serving)
    )


@vledger.group()
def user() -> None:
    """Invite, list and revoke the web app's users.

    \b
    vledger user add ann --role rater
    vledger user list
    """


role_options = common.together(
    option(
        "--role",
        "A role to give. Repeat it for several.",
        name="roles",
        type=click.Choice(ROLES),
        multiple=True,
    ),
    switch("--no-role", "Give no role, for someone who only sits in the Senate."),
)


def _chosen_roles(roles: Any, no_role: bool) -> Any:
    if roles and no_role:
        raise click.UsageError("Give --role or --no-role, not both.")
    return [] if no_role else roles or None


url_option = option(
    "--url URL",
    "The server's address, for the link.  [env: VLEDGER_URL; default: http://127.0.0.1:8000]",
)


@user.command()
@click.argument("name")
@role_options
@url_option
def add(app: App, name: str, roles: Any, no_role: bool, url: str | None) -> None:
    """Add a user, and print their invitation link and token.

    NAME is the handle that their work is recorded under. Capitals do not matter: Ann and ann are
    one person. The default role is rater. If the name already has an account, this replaces its
    token and roles, and ends its sessions.

    \b
    vledger user add ann --url https://review.example.org
    vledger user add lead --role reconciler --role auditor
    vledger user add nightly --role pipeline
    """
    issued = app.ledger.add_user(name, roles=_chosen_roles(roles, no_role), url=url)
    render.users.warn_of_replacing(issued)
    app.show(issued, render.users.show_token)


@user.command()
@click.argument("name")
@url_option
def reissue(app: App, name: str, url: str | None) -> None:
    """Replace a user's link and token, and keep their roles.

    NAME is the user. Their earlier link, token and sessions end.

    \b
    vledger user reissue ann
    """
    app.show(app.ledger.reissue_user(name, url=url), render.users.show_token)


@user.command("roles")
@click.argument("name")
@role_options
def set_roles(app: App, name: str, roles: Any, no_role: bool) -> None:
    """Replace a user's roles, and keep their token.

    NAME is the user. The new roles apply at once. The only admin must stay an admin.

    \b
    vledger user roles ann --role rater --role reconciler
    """
    if (given := _chosen_roles(roles, no_role)) is None:
        raise click.UsageError("Give --role or --no-role.")
    app.show(app.ledger.set_roles(name, given), lambda changed: render.users.show_users([changed]))


@user.command("list")
@common.as_of
def list_users(app: App, as_of: str | None) -> None:
    """List the users and their roles.

    \b
    vledger user list
    """
    app.show(app.ledger.users(as_of=as_of), render.users.show_users)


@user.command()
@click.argument("name")
def revoke(app: App, name: str) -> None:
    """End a user's token, link and sessions, at once.

    NAME is the user. Their ratings and any Senate seat stay, and the items held for them go to
    others. `user add` lets them back in.

    \b
    vledger user revoke ann
    """
    app.show(app.ledger.revoke_user(name), lambda revoked: render.users.show_users([revoked]))
