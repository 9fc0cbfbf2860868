"""Commands that list duplicate papers, merge them and separate them."""

from typing import Any

import click

from verdict_ledger.cli import common, render
from verdict_ledger.cli.app import App, vledger
from verdict_ledger.cli.common import option

DEFAULT_LIMIT = 20


@vledger.group()
def duplicates() -> None:
    """List duplicate papers, merge them, or separate them.

    An import merges the records that are surely of one paper. It leaves any doubtful pair, called a
    suspect, for a person to merge or separate.

    \b
    vledger duplicates list
    vledger duplicates merge 10.1000/abc pmid-123 --reason "A misprint"
    """


@duplicates.command("list")
@common.only_rubric
@option(
    "--limit N",
    f"How many of each list.  [default: {DEFAULT_LIMIT}, or all with --json]",
    type=common.COUNT,
)
@option(
    "--offset N", "Skip this many of each list first.  [default: 0]", type=common.COUNT, default=0
)
@common.as_of
def list_duplicates(app: App, limit: int | None, **options: Any) -> None:
    """List suspected duplicates, and the merged records.

    \b
    vledger duplicates list
    vledger duplicates list --limit 50 --offset 50
    """
    found = app.ledger.duplicates(
        limit=DEFAULT_LIMIT if limit is None and not app.json else limit, **options
    )
    app.show(found, render.duplicates.show_duplicates)


@duplicates.command()
@click.argument("item")
@click.argument("other", metavar="ITEM")
@common.reason
@common.item_rubric
def merge(app: App, item: str, other: str, **options: Any) -> None:
    """Merge two papers into one, in every stage.

    Each ITEM is a paper's id. The merged paper keeps the first id, and both ids find it. The
    ratings of the two are brought together, and any disagreement is flagged. `duplicates separate`
    undoes a merge.

    \b
    vledger duplicates merge 10.1000/abc pmid-123 --reason "A misprint"
    """
    app.show(app.ledger.merge_duplicates(item, other, **options), render.duplicates.show_settled)


@duplicates.command()
@click.argument("item")
@click.argument("other", metavar="[ITEM]", required=False)
@option(
    "--record N", "Split off this record. N is its place in its file, counted from 1.", type=int
)
@option("--file NAME", "The record's file. Needed only if two records have the same place.")
@common.reason
@common.item_rubric
def separate(app: App, item: str, other: str | None, **options: Any) -> None:
    """Keep two papers apart, or split one paper in two.

    With two papers' ids as ITEM, this dismisses a suspected pair, or undoes a person's merge. With
    one id, it splits off a record that an import merged into that paper. `duplicates list` shows
    each record's place and file.

    \b
    vledger duplicates separate 10.1000/abc pmid-123 --reason "Two trials"
    vledger duplicates separate 10.1000/abc --record 17 --reason "Two trials"
    """
    done = app.ledger.separate_duplicates(item, other, **options)
    app.show(done, render.duplicates.show_settled)
