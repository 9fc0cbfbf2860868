"""Commands that move data between files and the ledger."""

import sys
from typing import Any

import click

from verdict_ledger.cli import common, render
from verdict_ledger.cli.app import App, vledger
from verdict_ledger.cli.render.terminal import SafeOutput, safe, say

table_options = common.together(
    common.pairs(
        "--column",
        "columns",
        metavar="FIELD=HEADER",
        help="A column under another name. item=A+B joins two.",
    ),
    common.pairs("--wide", metavar="RATER[:DIM]=HEADER", help="A rater's column, side by side."),
    click.option(
        "--missing", multiple=True, metavar="TEXT", help='A value that means "not rated".'
    ),
    click.option("--sheet", metavar="NAME|NUMBER", help="Of a workbook that has several."),
    click.option("--encoding", metavar="NAME", help="Such as cp1251. Default: recognised."),
    click.option("--separator", metavar="CHARACTER", help="Between cells. Default: recognised."),
    click.option(
        "--quotes",
        type=click.Choice(["enclose", "text"]),
        help="What quotation marks are. Default: recognised.",
    ),
)


@vledger.command("import")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--format", metavar="NAME", help="Such as history or table. Default: recognised.")
@click.option(
    "--rubric", metavar="NAME|FILE", help="A table's rubric. A new .toml file is adopted."
)
@click.option("--rater", metavar="NAME", help="The rater, for a file with no such column.")
@click.option("--rater-from-file", is_flag=True, help="Name that rater after each file.")
@click.option("--kind", metavar="human|judge", help="Their kind, likewise.  [default: human]")
@table_options
@click.option(
    "--id-prefix", metavar="TEXT", help="For ids that are made up.  [default: the file's name]"
)
@common.pairs("--alias", "aliases", metavar="OLD=NEW", help="The handle to record for a rater.")
@click.option(
    "--tag",
    "tags",
    multiple=True,
    metavar="COLUMN|NAME=VALUE",
    help="Tag each item from a table's column, or all with one value.",
)
@click.option("--run", metavar="LABEL", help="Name a judge's run, so that repeats count as new.")
@click.option(
    "--trial", metavar="NAME", help="Put a judge's ratings in a trial, to decide nothing."
)
@click.option("--round", metavar="NAME", help="The round that these ratings are for.")
@click.option("--in-order", is_flag=True, help="The rows are in the order of rating.")
@click.option("--keep-text", is_flag=True, help="Where an item's text differs, keep the recorded.")
@click.option("--skip-invalid", is_flag=True, help="Record the valid rows and report the rest.")
@click.option("--dry-run", is_flag=True, help="Report without recording.")
@click.option(
    "--dates", type=click.Choice(["day-first", "month-first"]), help="How to read 03/04/2026."
)
@click.option("--zone", metavar="PLACE|OFFSET", help="Of times that name none.  [default: UTC]")
def import_files(app: App, files: tuple[str, ...], **options: Any) -> None:
    """Record search results, claims, ratings or a catalogue from files.

    A table has a row per rating, with the columns item, rater and one per dimension.
    RIS, PubMed's NBIB and tables with a title and an abstract are a search's results.
    Exports of Rayyan, Label Studio, Inspect and Langfuse are recognised.
    Importing a file again records only what is new. One invalid row refuses everything.

    \b
    vledger import review_version_history.json pillar_definitions.json
    vledger import embase.ris pubmed.nbib --rubric screening
    vledger import votes.csv --rubric screening --rater R1 --column item=ID
    vledger import sheet.xlsx --rubric screening --wide R1=first --wide R2=second
    """
    from verdict_ledger.services.imports.report import ImportRefused

    try:
        with app.progress("Importing") as progress:
            report = app.ledger.import_files(*files, **options, progress=progress)
    except ImportRefused as refusal:
        app.show(refusal.report, lambda report: None)
        raise
    except KeyboardInterrupt:
        if not options["dry_run"]:
            advice = "Whatever it had recorded stays. Run the same import again to record the rest."
            click.echo(f"\nThe import was stopped. {advice}", err=True, nl=False)
        raise
    app.show(report, render.imports.show_import)


@vledger.command()
@click.option(
    "--format",
    required=True,
    type=click.Choice(["events", "ratings", "cards", "history", "coverage"]),
)
@common.output
@click.option(
    "--type",
    "file_type",
    type=click.Choice(["csv", "tsv", "xlsx", "jsonl", "json"]),
    help="Default: by the file's ending, or csv for ratings and cards.",
)
@common.only_rubric
@common.where
@common.as_of
def export(app: App, format: Any, output: str | None, **options: Any) -> None:
    """Write the ledger's data to a file.

    \b
    vledger export --format ratings -o ratings.xlsx
    """
    if output:
        done = app.ledger.export(format, output, **options)
        app.show(done, lambda done: say(safe(f"Wrote {output}, with {done.entries:,} in all.")))
        return
    if app.json:
        options["file_type"] = "json"
    screen: Any = SafeOutput()
    app.ledger.export(format, screen if sys.stdout.isatty() else sys.stdout.buffer, **options)
