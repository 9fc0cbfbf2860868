"""Commands that say something about one item."""

from datetime import datetime
from typing import Any

import click

from verdict_ledger.cli import common, render
from verdict_ledger.cli.app import App, vledger
from verdict_ledger.cli.common import option, pairs, switch

VERDICT = click.Choice(["approved", "rejected"])


def show_recorded(app: App, result: Any, repeat: str = "This was already recorded") -> None:
    app.show(result, lambda result: render.cards.show_recorded(result, repeat))


@vledger.command()
@click.argument("item")
@option("--rubric NAME", "The rubric to rate it under.", required=True)
@option("--text", "The claim or the answer.")
@option("--evidence", "The passage that supports it.")
@option("--requirement ID", "The sub-requirement that it addresses.")
@option("--source", "Where it comes from.")
@option("--query", "For an answer: the question that it answers.")
@option("--aspect", "For an answer: each aspect of its plan.", name="plan", multiple=True)
@option("--messages FILE", "A conversation, as JSON in the OpenAI chat form.")
@option("--system NAME", "Whose output it is. Its id becomes NAME/ITEM.")
@pairs("--tag NAME=VALUE", "A tag, which raters never see.", name="tags")
@common.key
def submit(app: App, item: str, plan: tuple[str, ...], **options: Any) -> None:
    """Add an item, or start a revision of one. What you leave out carries over.

    \b
    vledger submit c1 --rubric evidence --text "Walking lowers blood pressure"
    """
    if all(options[name] is None for name in ("text", "query", "messages")):
        raise click.UsageError(
            "Missing option '--text'. A plan with no answer yet needs '--query', and a "
            "conversation '--messages'."
        )
    if options["messages"] is not None:
        from verdict_ledger.adapters.files.source import Source

        # A saved request has its messages under that key.
        saved = Source(options["messages"]).document
        options["messages"] = (
            saved.get("messages", saved) if isinstance(saved, dict) else saved or ""
        )
    show_recorded(app, app.ledger.submit(item, plan=plan or None, **options))


@vledger.command()
@click.argument("item")
@click.argument("tags", nargs=-1, required=True, metavar="NAME=VALUE...")
@common.item_rubric
@common.key
def tag(app: App, item: str, tags: tuple[str, ...], **options: Any) -> None:
    """Set an item's tags. An empty value removes one.

    \b
    vledger tag c1 topic=sleep release=
    """
    parts = [word.partition("=") for word in tags]
    given = {name: value for name, _, value in parts}
    if len(given) < len(set(parts)) or not all(equals for _, equals, _ in parts):
        raise click.UsageError("Write each tag once, as NAME=VALUE, or as NAME= to remove it.")
    show_recorded(app, app.ledger.tag(item, given, **options), "Its tags were already so")


@vledger.command()
@click.argument("item")
@pairs("--score DIM=VALUE", "Once per dimension.", name="scores")
@pairs(
    "--aspect NAME=STATUS",
    "An aspect of the plan, by its words or as #2: well-covered, partially-covered or not-covered.",
    name="aspects",
    # An aspect's words may hold an equals sign.
    split=str.rpartition,
)
@option("--kind", "Default: judge with --model, or human.", type=click.Choice(["human", "judge"]))
@option("--note", "The reasons for these scores.")
@option("--model", "For a judge: the model behind it.")
@option("--run LABEL", "For a judge: the run that it is part of.")
@option("--prompt-id NAME", "For a judge: the version of its prompt.")
@option("--trial NAME", "A judge's trial, or a retest. It decides nothing.")
@option("--stated-verdict", "For a judge: its own verdict.", type=VERDICT)
@option("--stated-composite", "For a judge: its own composite.", type=float)
@pairs("--detail NAME=JSON", "More to keep.", name="details", convert=common.json_or_text)
@option("--rated-at YYYY-MM-DD[THH:MM]", "When, in UTC.", type=datetime.fromisoformat)
@option("--seen POSITION", "Refuse a newer text or rubric.", type=click.IntRange(0, 10**15))
@common.about_a_revision
def rate(app: App, item: str, **options: Any) -> None:
    """Give scores, as the rater named by --by.

    \b
    vledger rate c1 --by rater-a --score strength_score=4 --score is_recent=true
    """
    if not (options["scores"] or options["aspects"]):
        raise click.UsageError("Missing option '--score'. An answer may have only '--aspect'.")
    show_recorded(app, app.ledger.rate(item, **options))


@vledger.command()
@click.argument("item", required=False)
@switch("--all", "In place of ITEM: all of their ratings.", name="everything")
@option("--rater NAME", "Whose rating to retract.", required=True)
@common.reason
@option("--rubric NAME", "The item's, if its id exists under several. With --all: only this.")
@option("--since POSITION|DATE", "With --all: only the items that they have rated since.")
@option("--model NAME", "With --all: only the ratings from this model.")
@switch("--dry-run", "With --all: show the effect, and record nothing.")
@common.revision
@common.key
def retract(app: App, item: str | None, everything: bool, **options: Any) -> None:
    """Take back a rater's scores. They stay in the history.

    \b
    vledger retract c1 --rater rater-a --reason "A conflict of interest"
    vledger retract --all --rater rater-a --since 2026-03-01 --reason "Misread rule 3" --dry-run
    """
    if everything == (item is not None):
        raise click.UsageError("Give either ITEM or --all.")
    of_all = {name: options.pop(name) for name in ("since", "model", "dry_run")}
    if item is not None:
        for name in (name for name, value in of_all.items() if value not in (None, False)):
            raise click.UsageError(f"--{name.replace('_', '-')} goes only with --all.")
        show_recorded(app, app.ledger.retract(item, **options))
        return
    if (options.pop("revision"), options.pop("key")) != (None, None):
        raise click.UsageError(
            "--revision and --key do not go with --all, which covers every revision and is safe "
            "to repeat."
        )
    app.show(app.ledger.retract_all(**options, **of_all), render.withdrawals.show_retracted)


@vledger.command()
@click.argument("item")
@common.reason
@common.about_a_revision
def flag(app: App, item: str, **options: Any) -> None:
    """Raise a doubt, which stays open until reconciled."""
    show_recorded(app, app.ledger.flag(item, **options), "You have raised this doubt already")


@vledger.command()
@click.argument("item")
@common.reason
@option("--verdict", "The final verdict.", type=VERDICT)
@pairs("--score DIM=VALUE", "The final scores, one by one.", name="scores")
@common.about_a_revision
def reconcile(app: App, item: str, **options: Any) -> None:
    """Give the final word on an item, and close its flags.

    \b
    vledger reconcile c1 --verdict approved --reason "The trial was randomised"
    """
    show_recorded(app, app.ledger.reconcile(item, **options))
