"""Commands that run a model judge, and read coverage."""

from typing import Any

import click

from verdict_ledger.cli import common, render
from verdict_ledger.cli.app import CHECK_FAILED, App, fail, vledger
from verdict_ledger.cli.commands.items import show_recorded


@vledger.command()
@click.argument("items", nargs=-1, metavar="[ITEM]...")
@click.option("--rubric", required=True, metavar="NAME")
@click.option("--model", required=True, help="As the server names it.")
@click.option("--base-url", metavar="URL", help="The endpoint.  [env: OPENAI_BASE_URL]")
@click.option(
    "--rater", default="judge", show_default=True, metavar="NAME", help="The judge's name."
)
@common.status
@common.where
@click.option("--round", metavar="NAME", help="Only this round's items.")
@click.option("--trial", metavar="NAME", help="Record the run as a trial, which decides nothing.")
@click.option("--candidate", metavar="FILE", help="For a trial: a rubric file to rate by.")
@click.option("--stale", is_flag=True, help="Judge again only what it rated under other words.")
@click.option("--again", is_flag=True, help="Judge rated items too, or finish doing so.")
@click.option(
    "--run", metavar="LABEL", help="Name the run. With --again, it visits each item once."
)
@click.option(
    "--panel", type=common.COUNT, default=0, metavar="N", help="N more judges on borderline items."
)
@click.option("--panel-model", "panel_models", multiple=True, help="Their models, in turn.")
@click.option("--limit", type=common.COUNT, metavar="N", help="At most this many items.")
@click.option("--dry-run", is_flag=True, help="Count the calls, and show the first prompt.")
@click.option("--temperature", type=float, help="Default: 0, and 0.7 for a panel.")
@click.option(
    "--max-tokens", type=click.IntRange(min=1), metavar="N", help="Default: the server's."
)
@common.pairs(
    "--setting",
    "settings",
    metavar="NAME=JSON",
    help="Any request field; null drops one.",
    convert=common.json_or_text,
)
@click.option("--concurrency", type=int, default=4, show_default=True, help="Calls at once.")
@click.option("--timeout", type=float, default=300, show_default=True, help="Seconds for each try.")
@click.option(
    "--retries", type=int, default=4, show_default=True, help="After 429, 5xx or time-out."
)
@click.option(
    "--max-failures", type=float, metavar="SHARE", help="Exit 3 if a larger share of calls fails."
)
def judge(app: App, rubric: str, max_failures: float | None, **options: Any) -> None:
    """Have a model rate the items that it has not rated yet.

    It works with any OpenAI-compatible server, and takes the key from OPENAI_API_KEY.
    Exits 1 if calls were made and none gave a rating.

    \b
    vledger judge --rubric evidence --model qwen3 --base-url http://localhost:11434/v1
    """
    if max_failures is not None and not 0 <= max_failures <= 1:
        raise click.BadParameter("give a share from 0 to 1.", param_hint="--max-failures")
    with app.progress("Judging") as progress:
        report = app.ledger.judge(rubric, progress=progress, **options)
    app.show(report, render.judging.show_judge_report)
    calls = report.failed + report.judged
    if max_failures is not None and calls and report.failed / calls > max_failures:
        fail(
            CHECK_FAILED,
            f"{report.failed:,} of {calls:,} calls failed, and --max-failures is {max_failures:g}.",
        )
    if report.failed and not report.judged:
        raise click.ClickException("No call gave a rating. The failures are recorded.")


@vledger.command()
@click.argument("item", required=False)
@click.option("--rubric", metavar="NAME", help="Default: coverage.")
@common.as_of
def coverage(app: App, item: str | None, rubric: str | None, as_of: str | None) -> None:
    """Show how well plans and answers cover their queries."""
    if item is None:
        summary = app.ledger.coverage_summary(rubric=rubric or "coverage", as_of=as_of)
        app.show(summary, render.coverage.show_coverage_summary)
    else:
        app.show(
            app.ledger.coverage(item, rubric=rubric, as_of=as_of), render.coverage.show_coverage
        )


@vledger.command()
@click.argument("item")
@click.argument("score")
@click.option("--note", help="What the verifier found.")
@click.option("--supported", multiple=True, metavar="FACT", help="Each fact that held.")
@click.option("--refuted", multiple=True, metavar="FACT", help="Each fact that proved wrong.")
@click.option("--unclear", multiple=True, metavar="FACT", help="Each that could not be settled.")
@common.about_a_revision
def factuality(app: App, item: str, score: str, **options: Any) -> None:
    """Record a verifier's score for an answer, from 0 to 1."""
    show_recorded(app, app.ledger.factuality(item, score, **options))
