"""Commands that show items and events."""

from contextlib import closing, suppress
from functools import partial
from itertools import islice
from typing import Any

import click

from verdict_ledger.cli import common, render
from verdict_ledger.cli.app import App, vledger
from verdict_ledger.cli.common import option, switch

_offset = option("--offset", "Skip this many first.  [default: 0]", type=common.COUNT, default=0)


@vledger.command()
@common.where
@common.as_of
def status(app: App, **options: Any) -> None:
    """Count the items of each rubric by status.

    It also counts the flagged items and the open drift alerts.

    \b
    vledger status
    vledger status --where topic=sleep --as-of 2026-03-01
    """
    summary = app.ledger.summary(**options)
    began_later = not summary.events and bool(app.ledger.position())
    app.show(summary, partial(render.lists.show_summary, began_later=began_later))


@vledger.command()
@click.argument("item")
@common.item_rubric
@common.as_of
@switch("--prompts", "Also print each judge's prompt and raw reply.")
def why(app: App, item: str, prompts: bool, **options: Any) -> None:
    """Explain how an item got its status.

    ITEM is the item's id. The answer gives each rating with its arithmetic, the decision under each
    version of the rubric, and the item's whole history. If the item is in several stages of a
    review, the last stage is the default.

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
    """Show an item's text, ratings, flags and status.

    ITEM is the item's id. If the item is in several stages of a review, the last stage is the
    default.

    \b
    vledger card c1
    """
    app.show(app.ledger.card(item, **options), render.cards.show_card)


@vledger.command()
@common.only_rubric
@common.status
@option("--search WORDS", 'Only items that hold each word or "phrase".')
@option("--case", "Only the items that this Senate case had redone, or else its decisions at risk.")
@option("--rater NAME", "Only items whose latest revision this rater has finished rating.")
@option("--since POSITION|DATE", "With --rater: only items whose rating was recorded from then on.")
@common.where
@option("--limit", "List at most this many items.  [default: all]", type=common.COUNT)
@_offset
@common.as_of
def cards(app: App, **options: Any) -> None:
    """List or search the items, with the status of each.

    --search looks in an item's id, text, evidence, query, conversation, requirement id and source,
    and in a paper's authors, journal, year, DOI and PubMed id. A word also matches part of a longer
    word. A DOI or PubMed id may be a link, or follow doi: or PMID:.

    \b
    vledger cards --status disputed
    vledger cards --search 'walking "blood pressure"'
    vledger cards --rater rater-a --since 2026-03-01
    """
    found = app.with_bar("Reading items", app.ledger.cards, **options)
    app.show(found, partial(render.lists.show_cards, limit=options["limit"]))


@vledger.command()
@common.only_rubric
@option(
    "--limit", "List at most this many items.  [default: 1000]", type=common.COUNT, default=1_000
)
@_offset
@common.as_of
def queue(app: App, **options: Any) -> None:
    """List the items that wait for a person.

    Flagged items come first, then borderline ones that no person has rated, then those that need
    re-rating, then pending ones. Within each group, the oldest comes first.

    \b
    vledger queue --rubric screening --limit 20
    """
    app.show(app.ledger.queue(**options), render.lists.show_queue)


@vledger.command()
@option("--item", "Only this item's events.")
@common.item_rubric
@option(
    "--after POSITION", "Start after this position.  [default: 0]", type=common.COUNT, default=0
)
@option("--limit", "List at most this many events.  [default: all]", type=common.COUNT)
@common.as_of
@switch("--follow", "Keep waiting for new events. With --json, print one to a line.")
def log(app: App, follow: bool, limit: int | None, as_of: str | None, **options: Any) -> None:
    """List the ledger's events, oldest first.

    \b
    vledger log --item c1
    vledger log --after 1200 --follow --json
    """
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
