"""Commands that run a model judge, show coverage, and record a factuality score."""

from typing import Any

import click

from verdict_ledger.cli import common, render
from verdict_ledger.cli.app import CHECK_FAILED, App, end, vledger
from verdict_ledger.cli.commands.items import show_recorded
from verdict_ledger.cli.common import option, pairs, switch


@vledger.command()
@click.argument("items", nargs=-1, metavar="[ITEM]...")
@option("--rubric NAME", "The rubric to rate by.", required=True)
@option("--model", "The model's name, as the server knows it.", required=True)
@option("--base-url URL", "The server's address, usually ending in /v1.  [env: OPENAI_BASE_URL]")
@option(
    "--rater NAME",
    "The judge's handle. Keep it when the model changes, so that drift shows.",
    default="judge",
    show_default=True,
)
@common.status
@common.where
@option("--round NAME", "Only this round's items.")
@option("--trial NAME", "Record the run as a trial, which decides nothing, or answer this retest.")
@option("--candidate FILE", "With --trial: a rubric file to rate by.  [default: the one in force]")
@switch("--stale", "Rate again only items rated under other wording, or without a newer document.")
@switch("--uncovered", "Rate again only the decisions that no certificate covers.")
@switch("--again", "Also rate items that it has rated. An unfinished pass is finished first.")
@option("--run LABEL", "Name the run. With --again, each item is rated once under that name.")
@option(
    "--panel N",
    "Then ask N more judges, named RATER-1 to RATER-N, about items with a borderline composite.",
    type=common.COUNT,
    default=0,
    show_default=True,
)
@option(
    "--panel-model MODEL",
    "A model for the panel. Repeat it to use several in turn.  [default: --model]",
    name="panel_models",
    multiple=True,
)
@option("--limit N", "At most this many items.  [default: all]", type=common.COUNT)
@switch("--dry-run", "Count the calls, and show the first prompt. This needs no server.")
@option("--temperature", "The sampling temperature.  [default: 0, or 0.7 for a panel]", type=float)
@option(
    "--max-tokens N",
    "The longest reply, in tokens.  [default: the server's]",
    type=click.IntRange(min=1),
)
@pairs(
    "--setting NAME=JSON",
    "Any other field of the request. The value null leaves a field out.",
    name="settings",
    convert=common.json_or_text,
)
@option("--concurrency", "How many calls run at once.", type=int, default=4, show_default=True)
@option("--timeout", "Seconds in all for each try.", type=float, default=300, show_default=True)
@option(
    "--retries",
    "Further tries after a time-out, or a status of 408, 409, 429 or 5xx.",
    type=int,
    default=4,
    show_default=True,
)
@option(
    "--max-failures SHARE",
    "Exit 3 if a larger share of the calls fails, such as 0.05.  [default: no limit]",
    type=float,
)
def judge(app: App, rubric: str, max_failures: float | None, **options: Any) -> None:
    """Have a model rate the items that it has not rated yet.

    ITEM is an item's id. With none, all of the rubric's items are considered. Any
    OpenAI-compatible server will do, and the key comes from OPENAI_API_KEY.

    If the judge's certificate has lapsed because its share of approvals moved, the run also
    retests the judge. It exits 1 if it stopped early, or if no call gave a rating.

    \b
    vledger judge --rubric sums --model qwen3 --dry-run
    vledger judge --rubric sums --model qwen3 --limit 10 \\
        --base-url http://localhost:11434/v1
    vledger judge --rubric sums --model llama3 --trial other-model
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
@option("--rubric NAME", "The rubric's name.  [default: coverage]")
@common.as_of
def coverage(app: App, item: str | None, rubric: str | None, as_of: str | None) -> None:
    """Show how well plans and answers cover their queries.

    ITEM is the id of one query, to see its scores and what to do next. With no ITEM, it lists
    every query, and gives the mean of each score.

    \b
    vledger coverage
    vledger coverage q1
    """
    if item is None:
        summary = app.with_bar(
            "Reading queries", app.ledger.coverage_summary, rubric=rubric or "coverage", as_of=as_of
        )
        app.show(summary, render.coverage.show_coverage_summary)
    else:
        app.show(
            app.ledger.coverage(item, rubric=rubric, as_of=as_of), render.coverage.show_coverage
        )


@vledger.command()
@click.argument("item")
@click.argument("score")
@option("--note", "What the verifier found.")
@option("--supported FACT", "A fact that held. Repeat it for each.", multiple=True)
@option("--refuted FACT", "A fact that proved wrong. Repeat it for each.", multiple=True)
@option("--unclear FACT", "A fact that could not be settled. Repeat it for each.", multiple=True)
@common.about_a_revision
def factuality(app: App, item: str, score: str, **options: Any) -> None:
    """Record a verifier's factuality score for an answer.

    ITEM is the answer's id, and SCORE is a number from 0 to 1.

    \b
    vledger factuality q1 0.8
    vledger factuality q1 0.5 --supported "Paris is in France" \\
        --refuted "Paris is on the coast"
    """
    show_recorded(app, app.ledger.factuality(item, score, **options))
