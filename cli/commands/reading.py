"""Commands that show items and events."""

from contextlib import closing, suppress
from functools import partial
from itertools import islice
from typing import Any

import click

from verdict_ledger.cli import common, render
from verdict_ledger.cli.app import App, vledger
from verdict_ledger.cli.common import option, switch


@vledger.command()
@common.where
@common.as_of
def status(app: App, **options: Any) -> None:
    """Count items by status, and show what waits."""
    summary = app.ledger.summary(**options)
    began_later = not summary.events and bool(app.ledger.position())
    app.show(summary, partial(render.lists.show_summary, began_later=began_later))


@vledger.command()
@click.argument("item")
@common.item_rubric
@common.as_of
@switch("--prompts", "Also print each judge's prompt and raw reply.")
def why(app: App, item: str, prompts: bool, **options: Any) -> None:
    """Explain an item's status, from the events up.

    \b
    vledger why c1
    vledger why c1 --as-of 2026-03-01
    """
    app.show(app.ledger.why(item, **options), lambda why: render.why.show_why(why, prompts=prompts))


@vledger.command()
@click.argument("item")
@common.item_rubric
@common.as_of
def card(app: App, item: str, **options: Any) -> None:
    """Show an item's score card."""
    app.show(app.ledger.card(item, **options), render.cards.show_card)


@vledger.command()
@common.only_rubric
@common.status
@option("--search WORDS", 'Only items that hold each word or "phrase".')
@option("--case", "Only what this case had redone, or else its decisions at risk.")
@option("--rater NAME", "Only items that this rater has rated.")
@option("--since POSITION|DATE", "With --rater: only those rated from then on.")
@common.where
@option("--limit", "At most this many.  [default: all]", type=common.COUNT)
@option("--offset", "Skip this many first.", type=common.COUNT, default=0)
@common.as_of
def cards(app: App, **options: Any) -> None:
    """List score cards."""
    app.show(app.ledger.cards(**options), render.lists.show_cards)


@vledger.command()
@common.only_rubric
@option("--limit", "At most this many.", type=common.COUNT, default=1_000, show_default=True)
@option("--offset", "Skip this many first.", type=common.COUNT, default=0)
@common.as_of
def queue(app: App, **options: Any) -> None:
    """List what waits for a person, flags first."""
    app.show(app.ledger.queue(**options), render.lists.show_queue)


@vledger.command()
@option("--item", "Only this item's events.")
@common.item_rubric
@option("--after POSITION", "Start after this one.", type=common.COUNT, default=0)
@option("--limit", "At most this many.  [default: all]", type=common.COUNT)
@common.as_of
@switch("--follow", "Wait for new events. With --json, one to a line.")
def log(app: App, follow: bool, limit: int | None, as_of: str | None, **options: Any) -> None:
    """List the events, in order."""
    from verdict_ledger.adapters.files.output.writing import to_json

    if not follow:
        app.show(app.ledger.log(limit=limit, as_of=as_of, **options), render.lists.show_log)
        return
    if as_of:
        raise click.UsageError("--follow waits for new events, so it cannot take --as-of.")
    with suppress(KeyboardInterrupt), closing(app.ledger.follow(**options)) as entries:
        for entry in islice(entries, limit):
            if app.json:
                click.echo(to_json(entry, 0))
            else:
                render.lists.show_log_entry(entry)
