"""Commands that move data between files and the ledger."""

import sys
from typing import Any

import click

from verdict_ledger.cli import common, render
from verdict_ledger.cli.app import App, vledger
from verdict_ledger.cli.common import option, pairs, switch
from verdict_ledger.cli.render.terminal import SafeOutput, safe, say

table_options = common.together(
    pairs(
        "--column FIELD=HEADER", "A column under another name. item=A+B joins two.", name="columns"
    ),
    pairs("--wide RATER[:DIM]=HEADER", "A rater's column, side by side."),
    option("--missing TEXT", 'A value that means "not rated".', multiple=True),
    option("--sheet NAME|NUMBER", "Of a workbook that has several."),
    option("--encoding NAME", "Such as cp1251. Default: recognised."),
    option("--separator CHARACTER", "Between cells. Default: recognised."),
    option(
        "--quotes",
        "What quotation marks are. Default: recognised.",
        type=click.Choice(["enclose", "text"]),
    ),
)


@vledger.command("import")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@option("--format NAME", "Such as history or table. Default: recognised.")
@option("--rubric NAME|FILE", "A table's rubric. A new .toml file is adopted.")
@option("--rater NAME", "The rater, for a file with no such column.")
@switch("--rater-from-file", "Name that rater after each file.")
@option("--kind human|judge", "Their kind, likewise.  [default: human]")
@table_options
@pairs(
    "--value [DIM:]VALUE=LABEL",
    "What a value means, as in 1=include.",
    name="values",
    split=str.rpartition,
)
@option("--id-prefix TEXT", "For ids that are made up.  [default: the file's name]")
@pairs("--alias OLD=NEW", "The handle to record for a rater.", name="aliases")
@option(
    "--tag COLUMN|NAME=VALUE",
    "Tag each item from a table's column, or all with one value.",
    name="tags",
    multiple=True,
)
@option("--source NAME", "The database, register or method that a search was of.")
@option("--searched DATE", "The day of the search, as 2026-03-01.")
@switch("--other-method/--no-other-method", "It was of no database or register.", default=None)
@option("--removed N", "How many duplicates were removed before this import.", type=common.COUNT)
@option("--system NAME", "Whose outputs these are. Each id becomes NAME/ID.")
@switch("--revise", "Let another night's or model's outputs revise the same items.")
@option("--run LABEL", "Name a fresh run, so that repeated answers count as new.")
@option("--trial NAME", "Put them in a trial or a retest, to decide nothing.")
@option("--round NAME", "The round that these ratings are for.")
@switch("--in-order", "The rows are in the order of rating.")
@switch("--keep-text", "Where an item's text differs, keep the recorded.")
@switch("--skip-invalid", "Record the valid rows and report the rest.")
@switch("--dry-run", "Report without recording.")
@option("--dates", "How to read 03/04/2026.", type=click.Choice(["day-first", "month-first"]))
@option("--zone PLACE|OFFSET", "Of times that name none.  [default: UTC]")
def import_files(app: App, files: tuple[str, ...], **options: Any) -> None:
    """Record search results, claims, ratings or a catalogue from files.

    A table has a row per rating, with the columns item, rater and one per dimension.
    RIS, PubMed's NBIB and tables with a title and an abstract are a search's results.
    Exports of Rayyan, Label Studio, Inspect, promptfoo and Langfuse are recognised.
    Importing a file again records only what is new. One invalid row refuses everything.

    \b
    vledger import review_version_history.json pillar_definitions.json
    vledger import embase.ris pubmed.nbib --rubric screening
    vledger import votes.csv --rubric screening --rater R1 --column item=ID
    vledger import answers.jsonl --rubric helpful --system release-2
    vledger import sheet.xlsx --rubric screening --wide R1=first --wide R2=second
    """
    from verdict_ledger.services.imports.report import ImportRefused

    try:
        report = app.with_bar("Importing", app.ledger.import_files, *files, **options)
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
@option(
    "--format",
    required=True,
    type=click.Choice(["events", "ratings", "cards", "references", "history", "coverage"]),
)
@common.output
@option(
    "--type",
    "Default: by the file's ending, or csv for a table.",
    name="file_type",
    type=click.Choice(["csv", "tsv", "xlsx", "jsonl", "json", "ris"]),
)
@common.only_rubric
@option(
    "--status",
    "Only references with this status. The included papers are approved.",
    type=click.Choice(["pending", "scored", "approved", "rejected", "disputed", "not retrieved"]),
)
@common.where
@common.as_of
def export(app: App, format: Any, output: str | None, **options: Any) -> None:
    """Write the ledger's data to a file.

    \b
    vledger export --format ratings -o ratings.xlsx
    vledger export --format references --status approved -o included.ris
    """
    if output:
        done = app.ledger.export(format, output, **options)
        app.show(done, lambda done: say(safe(f"Wrote {output}, with {done.entries:,} in all.")))
        return
    if app.json:
        options["file_type"] = "json"
    screen: Any = SafeOutput()
    app.ledger.export(format, screen if sys.stdout.isatty() else sys.stdout.buffer, **options)
