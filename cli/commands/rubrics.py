"""Commands for rubrics."""

from typing import Any

import click

from verdict_ledger.cli import common, render
from verdict_ledger.cli.app import App, check_new_file, vledger
from verdict_ledger.cli.commands.files import table_options
from verdict_ledger.cli.common import option, switch
from verdict_ledger.cli.render.terminal import hint


@vledger.group()
def rubric() -> None:
    """List, show, draft and adopt rubrics."""


@rubric.command("list")
@common.as_of
def list_rubrics(app: App, as_of: str | None) -> None:
    """List the rubrics, with the version of each that is in force."""
    app.show(app.ledger.rubrics(as_of=as_of), render.rubrics.show_rubrics)


@rubric.command()
@click.argument("name")
@option("--version", "Default: the one in force.", type=int)
@common.as_of
def show(app: App, name: str, **options: Any) -> None:
    """Print a rubric as a file that can be edited and adopted.

    \b
    vledger rubric show evidence > mine.toml
    """
    app.show(app.ledger.rubric(name, **options), render.rubrics.show_rubric_file)


@rubric.command()
@click.argument("file", required=False)
@option("--template screening|full-text", "A ready rubric, in place of FILE.")
@option("--name", "Default: the file's or the template's name.")
@switch("--rater-from-file", "The file is one rater's: no column is a rater.")
@common.output
@table_options
def init(app: App, file: str | None, output: str | None, **options: Any) -> None:
    """Draft a rubric from a table's columns and labels, or from a template.

    \b
    vledger rubric init votes.xlsx -o votes.toml
    vledger rubric init --template screening -o screening.toml
    """
    check_new_file(output, "your edits")
    draft = app.ledger.draft_rubric(file, **options)
    if output:
        app.write(output, draft.toml.encode())
    app.show(draft, lambda draft: render.rubrics.show_draft(draft, file, output))


@rubric.command()
@click.argument("file")
@common.reason
@common.from_now
def adopt(app: App, file: str, **options: Any) -> None:
    """Record a rubric, or its next version, from a TOML file.

    A new version re-decides items just as `vledger replay FILE` shows.
    """
    app.show(app.ledger.adopt(file, **options), render.rubrics.show_adoption)


@vledger.command()
@click.argument("file", required=False)
@option("--rubric NAME", "Replay a stored rubric in place of a file.", name="name")
@option("--version", "Which stored version.  [default: the one in force]", type=int)
@option("--trial NAME", "Put this trial's ratings in place of the judge's.")
@common.as_of
def replay(
    app: App, file: str | None, name: str | None, version: int | None, **options: Any
) -> None:
    """Show what another rubric version would decide. It writes nothing.

    \b
    vledger replay stricter.toml
    vledger replay --rubric evidence --version 1
    """
    if (file is None) == (name is None) or (file and version is not None):
        raise click.UsageError("Give either FILE, or --rubric NAME with an optional --version.")
    candidate = file or app.ledger.rubric(name or "", version=version).definition
    result = app.with_bar("Replaying", app.ledger.replay, candidate, **options)
    app.show(result, render.replay.show_replay)
    if file and result.changes and not (options["as_of"] or app.json):
        hint("rubric", "adopt", file, "--reason", "WHY")
