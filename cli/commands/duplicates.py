"""Commands that list duplicate papers, merge them and separate them."""

from typing import Any

import click

from verdict_ledger.cli import common, render
from verdict_ledger.cli.app import App, vledger
from verdict_ledger.cli.common import option

SHOWN = 20


@vledger.group()
def duplicates() -> None:
    """List duplicate papers, merge two, or separate them."""


@duplicates.command("list")
@common.only_rubric
@option("--limit N", f"Of each list.  [default: {SHOWN}, or all with --json]", type=common.COUNT)
@option("--offset N", "Skip this many first.", type=common.COUNT, default=0)
@common.as_of
def list_duplicates(app: App, limit: int | None, **options: Any) -> None:
    """List the pairs that may be one paper, and the records that were merged."""
    found = app.ledger.duplicates(
        limit=SHOWN if limit is None and not app.json else limit, **options
    )
    app.show(found, render.duplicates.show_duplicates)


@duplicates.command()
@click.argument("item")
@click.argument("other", metavar="ITEM")
@common.reason
@common.item_rubric
def merge(app: App, item: str, other: str, **options: Any) -> None:
    """Make two papers one, in every stage. It keeps the first id, and is found by both.

    Their ratings come together, and what then differs is flagged. `duplicates separate` undoes it.

    \b
    vledger duplicates merge 10.1000/abc pmid-123 --reason "One has a misprinted page"
    """
    app.show(app.ledger.merge_duplicates(item, other, **options), render.duplicates.show_settled)


@duplicates.command()
@click.argument("item")
@click.argument("other", metavar="[ITEM]", required=False)
@option("--record N", "Split off the merged record that has this place in its file.", type=int)
@option("--file NAME", "That record's file, if two have the same place.")
@common.reason
@common.item_rubric
def separate(app: App, item: str, other: str | None, **options: Any) -> None:
    """Say that two papers are two: dismiss a suspect, undo a merge, or split off a record.

    \b
    vledger duplicates separate 10.1000/abc pmid-123 --reason "The abstract and its paper"
    vledger duplicates separate 10.1000/abc --record 17 --reason "Another trial"
    """
    done = app.ledger.separate_duplicates(item, other, **options)
    app.show(done, render.duplicates.show_settled)
