"""Commands for the web app, its users, and the pictures and reports that share its look."""

from typing import Any

import click

from verdict_ledger.cli.app import App, Group, as_of_option, command

ROLES = ["rater", "reconciler", "auditor", "pipeline", "admin"]
file_option = click.option("-o", "--output", required=True, metavar="FILE")


def wrote(app: App, output: str, empty: str | None = None) -> None:
    from verdict_ledger.cli.render.terminal import safe, say

    name = safe(output)
    said = (
        f"There is nothing to draw. {empty} {name} says only that." if empty else f"Wrote {name}."
    )
    app.show({"file": name, "empty": empty}, lambda _: say(said))


@command()
@click.argument(
    "chart", type=click.Choice(["quality", "agreement", "drift", "gaps", "coverage", "flow"])
)
@file_option
@click.option(
    "--rubric", metavar="NAME", help="Default: the only one in use, or evidence. For flow: all."
)
@click.option("--dimension", help="For drift: only this dimension, or verdict.")
@as_of_option
def plot(app: App, chart: Any, output: str, **options: Any) -> None:
    """Draw a chart, as a .png or .svg file."""
    wrote(app, output, app.ledger.plot(chart, output, **options))


@command()
@click.argument("item", required=False)
@file_option
@click.option("--rubric", metavar="NAME", help="Only this rubric.")
@as_of_option
def report(app: App, output: str, **options: Any) -> None:
    """Write an HTML report on an item or the whole ledger."""
    app.ledger.report(output, **options)
    wrote(app, output)


@command()
@click.option(
    "--host", default="127.0.0.1", show_default=True, help="Put TLS in front of any other."
)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
def serve(app: App, **options: Any) -> None:
    """Run the web app and the HTTP API."""
    from verdict_ledger.cli.render.users import show_serving

    app.ledger.serve(**options, announce=lambda serving: app.show(serving, show_serving))


@click.group(cls=Group)
def user() -> None:
    """Issue, list and revoke tokens for the web app."""


@user.command()
@click.argument("name")
@click.option("--role", "roles", type=click.Choice(ROLES), multiple=True, help="Default: rater.")
@click.option("--no-role", is_flag=True, help="For someone who only sits in the Senate.")
def add(app: App, name: str, roles: Any, no_role: bool) -> None:
    """Issue a token. It replaces any that this name had."""
    from verdict_ledger.cli.render.users import show_token

    if roles and no_role:
        raise click.UsageError("Give --role or --no-role, not both.")
    app.show(app.ledger.add_user(name, roles=roles or ([] if no_role else ["rater"])), show_token)


@user.command("list")
@as_of_option
def list_users(app: App, as_of: str | None) -> None:
    """List the users and their roles."""
    from verdict_ledger.cli.render.users import show_users

    app.show(app.ledger.users(as_of=as_of), show_users)


@user.command()
@click.argument("name")
def revoke(app: App, name: str) -> None:
    """Make a token stop working, at once."""
    from verdict_ledger.cli.render.users import show_users

    app.show(app.ledger.revoke_user(name), lambda revoked: show_users([revoked]))


COMMANDS = [plot, report, serve, user]
