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
    """List, show, draft and adopt rubrics.

    A rubric says what raters are asked, and which answers approve an item.

    \b
    vledger rubric init --template screening -o screening.toml
    vledger rubric adopt screening.toml --reason "From the protocol"
    """


@rubric.command("list")
@common.as_of
def list_rubrics(app: App, as_of: str | None) -> None:
    """List the rubrics, and the version of each in force.

    \b
    vledger rubric list
    """
    app.show(app.ledger.rubrics(as_of=as_of), render.rubrics.show_rubrics)


@rubric.command()
@click.argument("name")
@option("--version", "Which version to print.  [default: the one in force]", type=int)
@common.as_of
def show(app: App, name: str, **options: Any) -> None:
    """Print a rubric as a file that you can edit and adopt.

    NAME is the rubric's name.

    \b
    vledger rubric show evidence
    vledger rubric show screening --version 1
    """
    app.show(app.ledger.rubric(name, **options), render.rubrics.show_rubric_file)


@rubric.command()
@click.argument("file", required=False)
@option("--template screening|full-text", "Start from a ready-made rubric, in place of FILE.")
@option("--name", "The rubric's name.  [default: the file's or the template's]")
@switch("--rater-from-file", "The file holds one rater's work, so no column names a rater.")
@common.output
@table_options
def init(app: App, file: str | None, output: str | None, **options: Any) -> None:
    """Draft a rubric from a table of ratings, or a template.

    FILE is a table whose columns and labels become the rubric's dimensions. The templates are for a
    review in which two people rate each paper. Nothing is recorded until you adopt the draft, or
    import with it.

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
    """Put a rubric, or its next version, into force.

    FILE is the rubric's TOML file. A new version decides the existing items again, just as `vledger
    replay FILE` shows. After --from-now, you can bring the older items along by adopting the same
    file again without it.

    \b
    vledger rubric adopt screening.toml --reason "From the protocol"
    vledger rubric adopt stricter.toml --reason "For the update" --from-now
    """
    adoption = app.with_bar("Deciding items again", app.ledger.adopt, file, **options)
    app.show(adoption, render.rubrics.show_adoption)


@vledger.command()
@click.argument("file", required=False)
@option("--rubric NAME", "Replay a stored rubric in place of a file.", name="name")
@option("--version", "Which stored version.  [default: the one in force]", type=int)
@option("--trial NAME", "Put this trial's ratings in place of the judge's.")
@common.as_of
def replay(
    app: App, file: str | None, name: str | None, version: int | None, **options: Any
) -> None:
    """Show what another version of a rubric would decide.

    FILE is a TOML file with the changed rubric. The replay applies it to the stored scores, and
    records nothing. It lists each item whose status would change, with the reason, and shows the
    effect on flags, agreement and gaps.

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
    elif name and version and result.changes and not app.json:
        lead = "To adopt it again, first save this as a file"
        hint("rubric", "show", name, "--version", str(version), lead=lead)
