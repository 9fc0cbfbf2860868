"""Commands for rubrics."""

from typing import Any

import click

from verdict_ledger.cli.app import App, Group, as_of_option, reason_option


@click.group(cls=Group)
def rubric() -> None:
    """List, show and adopt rubrics."""


@rubric.command("list")
@as_of_option
def list_rubrics(app: App, as_of: str | None) -> None:
    """List the rubrics, with the version of each that is in force."""
    from verdict_ledger.cli.render.rubrics import show_rubrics

    app.show(app.ledger.rubrics(as_of=as_of), show_rubrics)


@rubric.command()
@click.argument("name")
@click.option("--version", type=int, help="Default: the one in force.")
@as_of_option
def show(app: App, name: str, **options: Any) -> None:
    """Print a rubric as a file that can be edited and adopted.

    \b
    vledger rubric show evidence > mine.toml
    """
    from verdict_ledger.cli.render.rubrics import show_rubric_file

    app.show(app.ledger.rubric(name, **options), show_rubric_file)


@rubric.command()
@click.argument("file")
@reason_option
def adopt(app: App, file: str, **options: Any) -> None:
    """Record a rubric from a TOML file."""
    from verdict_ledger.cli.render.rubrics import show_adoption

    app.show(app.ledger.adopt(file, **options), show_adoption)


COMMANDS = [rubric]
