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
        "--column FIELD=HEADER",
        "Read a field or a dimension from the column with this heading. FIELD= says that there "
        "is no such column. item=A+B joins two columns into one id, such as s1/d1.",
        name="columns",
    ),
    pairs(
        "--wide RATER[:DIM]=HEADER",
        "The column that holds one rater's scores, in a table with raters side by side. "
        "Give it for each such column.",
    ),
    option("--missing TEXT", 'A value that means "not rated", such as NA.', multiple=True),
    option(
        "--sheet NAME|NUMBER",
        "The sheet of a workbook to read.  [default: the only one that could be the table]",
    ),
    option(
        "--encoding NAME",
        "The file's encoding, such as cp1251.  [default: detected among UTF-8, UTF-16 and "
        "Windows-1252]",
    ),
    option(
        "--separator CHARACTER",
        "The character between cells, or the word tab.  [default: detected]",
    ),
    option(
        "--quotes",
        "Whether quotation marks enclose cells, or are part of their text.  [default: detected]",
        type=click.Choice(["enclose", "text"]),
    ),
)


@vledger.command("import")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@option(
    "--format NAME",
    "One of table, citations, ris, nbib, web-of-science, bibtex, endnote, rayyan, "
    "rayyan-articles, label-studio, inspect, promptfoo, langfuse, history, catalogue, coverage "
    "and answers.  [default: detected]",
)
@option(
    "--rubric NAME|FILE",
    "The rubric that the items go under. A .toml file is adopted if its name is new. Tables "
    "need one.  [default: screening for search results, evidence for a version history, "
    "coverage for a coverage file]",
)
@option("--rater NAME", "Who gave the ratings, where the file does not say.")
@switch("--rater-from-file", "Take each file's name as the name of its one rater.")
@option(
    "--kind human|judge",
    "Whether people or models gave the ratings, where the file does not say.  [default: human, "
    "or judge for a trial or a coverage file]",
)
@table_options
@pairs(
    "--value [DIM:]VALUE=LABEL",
    "The label to record for one of the file's own codes, as in 1=include. Without DIM, it holds "
    'for every dimension that has the label. VALUE= means "not rated".',
    name="values",
    split=str.rpartition,
)
@option(
    "--id-prefix TEXT",
    "The start of the ids that are made from row numbers, or from another tool's ids.  "
    "[default for a table: the file's name]",
)
@pairs(
    "--alias OLD=NEW",
    "Record the rater OLD under the handle NEW. An e-mail address needs one.",
    name="aliases",
)
@option(
    "--tag COLUMN|NAME=VALUE",
    "Tag each item from a table's column, or give every item the same value.",
    name="tags",
    multiple=True,
)
@option("--source NAME", "For search results: the database, register or method that was used.")
@option("--searched DATE", "For search results: the day of the search, such as 2026-03-01.")
@switch(
    "--other-method/--no-other-method",
    "For search results: they came from no database or register, as when citations were "
    "followed.  [default: no, or as already recorded]",
    default=None,
)
@option(
    "--removed N",
    "For search results: how many duplicates were removed before this import.",
    type=common.COUNT,
)
@option("--system NAME", "The model or release whose outputs these are. Each id becomes NAME/ID.")
@switch(
    "--revise",
    "Record what look like another system's outputs as revisions of the items with the same ids.",
)
@option(
    "--run LABEL",
    "A name for a fresh run of a judge, or for a person's redone work, so that an unchanged "
    "answer counts as a new rating.",
)
@option("--trial NAME", "Put the ratings in this trial or retest, where they decide nothing.")
@option("--round NAME", "The round that these ratings are for.")
@switch(
    "--in-order",
    "Record undated rows in the file's order, because that is the order of rating.  "
    "[default: in the order of a hash of the item's id]",
)
@switch(
    "--keep-text",
    "Where the file's text differs from the recorded text, keep the recorded text and put the "
    "ratings on it.  [default: start a revision]",
)
@switch("--skip-invalid", "Record the valid rows and report the rest.")
@switch("--dry-run", "Report what would be recorded, and record nothing.")
@option(
    "--dates",
    "How to read a date such as 03/04/2026.  [default: as the file's other dates show]",
    type=click.Choice(["day-first", "month-first"]),
)
@option(
    "--zone PLACE|OFFSET",
    "The zone of times that name none, or name an ambiguous one such as CST. Give a place such "
    "as America/Chicago, or an offset such as +01:00.  [default: UTC]",
)
def import_files(app: App, files: tuple[str, ...], **options: Any) -> None:
    """Record search results, items or ratings from files.

    Each FILE is a table of items or ratings, a search's results, a version history, a
    requirement catalogue, a coverage file, or an export of Rayyan, ASReview, Label Studio,
    Inspect, promptfoo or Langfuse. It may be gzipped, or a ZIP archive of such files.

    A table usually has a row per rating, with the columns item, rater and one per dimension.
    If any row is invalid, nothing is recorded. Importing a file again records only what is new.

    \b
    vledger import embase.ris pubmed.nbib
    vledger import votes.csv --rubric screening --rater R1 --column item=ID
    vledger import answers.jsonl --rubric helpful --system release-2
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
    "What to export: the log's events, each rating, each item's card, each paper's reference, "
    "a version history, or a coverage file.",
    required=True,
    type=click.Choice(["events", "ratings", "cards", "references", "history", "coverage"]),
)
@common.output
@option(
    "--type",
    "The type of file.  [default: by the file's ending, or else csv for a table]",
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
    """Write ratings, decisions or references to a file.

    An existing file is replaced only once the export is complete.

    \b
    vledger export --format ratings -o ratings.xlsx
    vledger export --format references --status approved -o included.ris
    """
    if output:
        done = app.with_bar("Exporting", app.ledger.export, format, output, **options)
        app.show(done, lambda done: say(safe(f"Wrote {output}. Entries: {done.entries:,}.")))
        return
    if app.json:
        options["file_type"] = "json"
    if sys.stdout.isatty():
        # A progress bar would be drawn in the middle of the export.
        screen: Any = SafeOutput()
        app.ledger.export(format, screen, **options)
    else:
        app.with_bar("Exporting", app.ledger.export, format, sys.stdout.buffer, **options)
