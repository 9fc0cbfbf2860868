"""Commands that run a model judge, and read coverage."""

from typing import Any

import click

from verdict_ledger.cli import common, render
from verdict_ledger.cli.app import CHECK_FAILED, App, end, vledger
from verdict_ledger.cli.commands.items import show_recorded
from verdict_ledger.cli.common import option, pairs, switch


@vledger.command()
@click.argument("items", nargs=-1, metavar="[ITEM]...")
@option("--rubric NAME", required=True)
@option("--model", "As the server names it.", required=True)
@option("--base-url URL", "The endpoint.  [env: OPENAI_BASE_URL]")
@option("--rater NAME", "The judge's name.", default="judge", show_default=True)
@common.status
@common.where
@option("--round NAME", "Only this round's items.")
@option("--trial NAME", "Record the run as a trial, which decides nothing.")
@option("--candidate FILE", "For a trial: a rubric file to rate by.")
@switch("--stale", "Judge again only what it rated under other words.")
@switch("--uncovered", "Judge again only the decisions that no certificate covers.")
@switch("--again", "Judge rated items too, or finish doing so.")
@option("--run LABEL", "Name the run. With --again, it visits each item once.")
@option("--panel N", "N more judges on borderline items.", type=common.COUNT, default=0)
@option("--panel-model", "Their models, in turn.", name="panel_models", multiple=True)
@option("--limit N", "At most this many items.", type=common.COUNT)
@switch("--dry-run", "Count the calls, and show the first prompt.")
@option("--temperature", "Default: 0, and 0.7 for a panel.", type=float)
@option("--max-tokens N", "Default: the server's.", type=click.IntRange(min=1))
@pairs(
    "--setting NAME=JSON",
    "Any request field; null drops one.",
    name="settings",
    convert=common.json_or_text,
)
@option("--concurrency", "Calls at once.", type=int, default=4, show_default=True)
@option("--timeout", "Seconds for each try.", type=float, default=300, show_default=True)
@option("--retries", "After 429, 5xx or time-out.", type=int, default=4, show_default=True)
@option("--max-failures SHARE", "Exit 3 if a larger share of calls fails.", type=float)
def judge(app: App, rubric: str, max_failures: float | None, **options: Any) -> None:
    """Have a model rate the items that it has not rated yet.

    It works with any OpenAI-compatible server, and takes the key from OPENAI_API_KEY.
    If the judge's certificate lapses because its share of approvals moved, it runs a retest.
    Exits 1 if calls were made and none gave a rating.

    \b
    vledger judge --rubric evidence --model qwen3 --base-url http://localhost:11434/v1
    """
    if max_failures is not None and not 0 <= max_failures <= 1:
        raise click.BadParameter("give a share from 0 to 1.", param_hint="--max-failures")
    report = app.with_bar("Judging", app.ledger.judge, rubric, **options)
    app.show(report, render.judging.show_judge_report)
    calls = report.failed + report.judged
    if max_failures is not None and calls and report.failed / calls > max_failures:
        end(
            CHECK_FAILED,
            f"{report.failed:,} of {calls:,} calls failed, and --max-failures is {max_failures:g}.",
        )
    if report.failed and not report.judged:
        raise click.ClickException("No call gave a rating. The failures are recorded.")


@vledger.command()
@click.argument("item", required=False)
@option("--rubric NAME", "Default: coverage.")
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
@option("--note", "What the verifier found.")
@option("--supported FACT", "Each fact that held.", multiple=True)
@option("--refuted FACT", "Each fact that proved wrong.", multiple=True)
@option("--unclear FACT", "Each that could not be settled.", multiple=True)
@common.about_a_revision
def factuality(app: App, item: str, score: str, **options: Any) -> None:
    """Record a verifier's score for an answer, from 0 to 1."""
    show_recorded(app, app.ledger.factuality(item, score, **options))
