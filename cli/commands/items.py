"""Commands that record something about an item: its text, tags, ratings, flags and verdict."""

from datetime import datetime
from typing import Any

import click

from verdict_ledger.cli import common, render
from verdict_ledger.cli.app import App, vledger
from verdict_ledger.cli.common import option, pairs, switch

VERDICT = click.Choice(["approved", "rejected"])


def show_recorded(app: App, result: Any, repeat: str = "This was already recorded") -> None:
    """Print what a command recorded. `repeat` is the message if it had nothing new to record."""
    app.show(result, lambda result: render.cards.show_recorded(result, repeat))


@vledger.command()
@click.argument("item")
@option("--rubric NAME", "The rubric to rate it under.", required=True)
@option("--text", "The text to be rated, such as a claim or an answer.")
@option("--evidence", "For a claim: the passage that supports it.")
@option("--requirement ID", "For a claim: the sub-requirement that it addresses.")
@option("--source", "Where the text comes from, such as a paper's DOI.")
@option("--query", "For an answer: the question that it answers.")
@option("--aspect", "For an answer: an aspect of its plan. Repeatable.", name="plan", multiple=True)
@option("--messages FILE", "A conversation, as JSON in the OpenAI chat form.")
@option("--system NAME", "The system that gave this answer. The item's id becomes NAME/ITEM.")
@pairs("--tag NAME=VALUE", "A tag, which raters never see. Repeatable.", name="tags")
@common.key
def submit(app: App, item: str, plan: tuple[str, ...], **options: Any) -> None:
    """Add an item, or give an item new text.

    ITEM is the id that you choose for it. New text under an existing id starts a revision, which
    needs new ratings. An option that you leave out keeps its earlier value, and an empty value
    clears it.

    \b
    vledger submit c1 --rubric evidence --text "Walking lowers blood pressure"
    vledger submit q1 --rubric coverage --query "Why does bread go stale?" \\
        --aspect Starch --aspect Moisture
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
    """Set or remove an item's tags.

    ITEM is the item's id. Each NAME=VALUE sets one tag, and NAME= removes it. The item's other tags
    stay.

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
@pairs("--score DIM=VALUE", "The score on one dimension. Repeatable.", name="scores")
@pairs(
    "--aspect NAME=STATUS",
    "How well an answer covers one aspect of its plan. NAME is the aspect's words, or its number "
    "as in #2. STATUS is well-covered, partially-covered or not-covered. Repeatable.",
    name="aspects",
    # An aspect's words may hold an equals sign.
    split=str.rpartition,
)
@option(
    "--kind",
    "Whether a person or a model rates.  [default: judge with --model or --prompt-id, else human]",
    type=click.Choice(["human", "judge"]),
)
@option("--note", "The reasons for these scores.")
@option("--model", "For a judge: the model behind it.")
@option("--run LABEL", "For a judge: the run that it is part of.")
@option("--prompt-id NAME", "For a judge: the version of its prompt.")
@option("--trial NAME", "Put the rating in this trial or retest, where it decides nothing.")
@option("--stated-verdict", "For a judge: the verdict that it stated.", type=VERDICT)
@option("--stated-composite", "For a judge: the composite that it stated.", type=float)
@pairs(
    "--detail NAME=JSON",
    "Anything else to store with the rating. Repeatable.",
    name="details",
    convert=common.json_or_text,
)
@option(
    "--rated-at YYYY-MM-DD[THH:MM]",
    "When the rating was given, in UTC.  [default: now]",
    type=datetime.fromisoformat,
)
@option(
    "--seen POSITION",
    "Refuse the rating if the item's text or rubric has changed since this position.",
    type=click.IntRange(0, 10**15),
)
@common.about_a_revision
def rate(app: App, item: str, **options: Any) -> None:
    """Give scores for an item, as the rater named by --by.

    ITEM is the item's id. You can give the scores one at a time. A later score on a dimension
    replaces your earlier one.

    \b
    vledger rate c1 --by rater-a --score strength_score=4 --score is_recent=true
    vledger rate q1 --by rater-a --aspect Starch=well-covered
    """
    if not (options["scores"] or options["aspects"]):
        raise click.UsageError("Missing option '--score'. An answer may have only '--aspect'.")
    show_recorded(app, app.ledger.rate(item, **options))


@vledger.command()
@click.argument("item", required=False)
@switch("--all", "In place of ITEM: retract the rater's ratings of every item.", name="everything")
@option("--rater NAME", "Whose rating to retract.", required=True)
@common.reason
@option(
    "--rubric NAME", "Needed if the id exists under several rubrics. With --all: only this rubric."
)
@option("--since POSITION|DATE", "With --all: only the items that they have rated since then.")
@option("--model NAME", "With --all: only the ratings from this model.")
@switch("--dry-run", "With --all: show the effect, and record nothing.")
@common.revision
@common.key
def retract(app: App, item: str | None, everything: bool, **options: Any) -> None:
    """Take back a rater's scores on one item, or on many.

    ITEM is the item's id. The scores stop counting, but stay in the history, and the rater's next
    rating of the item counts as their first. A reconciliation stands.

    --since compares a date with an imported rating's own time, if its file gave one. With --model,
    a rating that another model has since replaced stays.

    \b
    vledger retract c1 --rater rater-a --reason "A conflict of interest"
    vledger retract --all --rater rater-a --since 2026-03-01 \\
        --reason "Misread rule 3" --dry-run
    """
    if everything == (item is not None):
        raise click.UsageError("Give either ITEM or --all.")
    only_with_all = {name: options.pop(name) for name in ("since", "model", "dry_run")}
    if item is not None:
        for name in (name for name, value in only_with_all.items() if value not in (None, False)):
            raise click.UsageError(f"--{name.replace('_', '-')} goes only with --all.")
        show_recorded(app, app.ledger.retract(item, **options))
        return
    if (options.pop("revision"), options.pop("key")) != (None, None):
        raise click.UsageError(
            "--revision and --key do not go with --all, which covers every revision and is safe "
            "to repeat."
        )
    retracted = app.with_bar("Retracting", app.ledger.retract_all, **options, **only_with_all)
    app.show(retracted, render.withdrawals.show_retracted)


@vledger.command()
@click.argument("item")
@common.reason
@common.about_a_revision
def flag(app: App, item: str, **options: Any) -> None:
    """Flag an item for a person to look at.

    ITEM is the item's id. The flag stays open until someone reconciles the item. If such a flag is
    open already, your reason is added to it as a remark.

    \b
    vledger flag c1 --reason "This trial may have been retracted"
    """
    show_recorded(app, app.ledger.flag(item, **options), "You have raised this doubt already")


@vledger.command()
@click.argument("item")
@common.reason
@option("--verdict", "The final verdict.", type=VERDICT)
@pairs("--score DIM=VALUE", "The final score on one dimension. Repeatable.", name="scores")
@common.about_a_revision
def reconcile(app: App, item: str, **options: Any) -> None:
    """Give the final word on an item, and close its flags.

    ITEM is the item's id. Give a verdict, final scores or both. Final scores are needed only where
    the raters differ: the rest come from any earlier final scores, and from the scores that the
    raters agree on.

    \b
    vledger reconcile c1 --verdict approved --reason "The trial was randomised"
    vledger reconcile c1 --score rigor_score=4 --reason "It had controls"
    """
    show_recorded(app, app.ledger.reconcile(item, **options))
