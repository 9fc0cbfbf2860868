"""Commands for the web app, its users, and the pictures and reports that share its look."""

from typing import Any

import click

from verdict_ledger.cli import common, render
from verdict_ledger.cli.app import App, vledger
from verdict_ledger.cli.commands.write_up import since
from verdict_ledger.cli.common import option, switch

ROLES = ["rater", "reconciler", "auditor", "pipeline", "admin"]
file_option = option("-o --output FILE", required=True)


@vledger.command()
@click.argument(
    "chart", type=click.Choice(["quality", "agreement", "drift", "gaps", "coverage", "flow"])
)
@file_option
@option("--rubric NAME", "Default: the only one in use, or evidence. For flow: all.")
@option("--dimension", "For drift: only this dimension, or verdict.")
@since
@common.as_of
def plot(app: App, chart: Any, output: str, **options: Any) -> None:
    """Draw a chart, as a .png or .svg file."""
    app.wrote(output, app.ledger.plot(chart, output, **options))


@vledger.command()
@click.argument("item", required=False)
@file_option
@common.only_rubric
@since
@common.as_of
def report(app: App, output: str, **options: Any) -> None:
    """Write an HTML report on an item or the whole ledger."""
    app.ledger.report(output, **options)
    app.wrote(output)


@vledger.command()
@option("--host", "Put TLS in front of any other.", default="127.0.0.1", show_default=True)
@option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
def serve(app: App, **options: Any) -> None:
    """Run the web app and the HTTP API."""
    app.ledger.serve(
        **options, announce=lambda serving: app.show(serving, render.users.show_serving)
    )


@vledger.group()
def user() -> None:
    """Invite, list and revoke the web app's users."""


role_options = common.together(
    option("--role", name="roles", type=click.Choice(ROLES), multiple=True),
    switch("--no-role", "For someone who only sits in the Senate."),
)


def _chosen_roles(roles: Any, no_role: bool) -> Any:
    if roles and no_role:
        raise click.UsageError("Give --role or --no-role, not both.")
    return [] if no_role else roles or None


url_option = option(
    "--url URL", "The server, for the link. Default: VLEDGER_URL, or the local one."
)


@user.command()
@click.argument("name")
@role_options
@url_option
def add(app: App, name: str, roles: Any, no_role: bool, url: str | None) -> None:
    """Issue an invitation link and a token. The default role is rater.

    If the name has an account, this replaces its token and its roles.
    """
    issued = app.ledger.add_user(name, roles=_chosen_roles(roles, no_role), url=url)
    render.users.warn_of_replacing(issued)
    app.show(issued, render.users.show_token)


@user.command()
@click.argument("name")
@url_option
def reissue(app: App, name: str, url: str | None) -> None:
    """Replace a link and token, and keep the roles."""
    app.show(app.ledger.reissue_user(name, url=url), render.users.show_token)


@user.command("roles")
@click.argument("name")
@role_options
def set_roles(app: App, name: str, roles: Any, no_role: bool) -> None:
    """Replace the roles, and keep the token."""
    if (given := _chosen_roles(roles, no_role)) is None:
        raise click.UsageError("Give --role or --no-role.")
    app.show(app.ledger.set_roles(name, given), lambda changed: render.users.show_users([changed]))


@user.command("list")
@common.as_of
def list_users(app: App, as_of: str | None) -> None:
    """List the users and their roles."""
    app.show(app.ledger.users(as_of=as_of), render.users.show_users)


@user.command()
@click.argument("name")
def revoke(app: App, name: str) -> None:
    """End a user's token, link and sessions, at once."""
    app.show(app.ledger.revoke_user(name), lambda revoked: render.users.show_users([revoked]))
