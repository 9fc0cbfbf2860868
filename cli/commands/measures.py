"""Commands that measure the whole review: gaps, agreement and drift."""

from typing import Any

import click

from verdict_ledger.cli import common, render
from verdict_ledger.cli.app import CHECK_FAILED, TOO_LITTLE_DATA, App, code_of, end, run, vledger
from verdict_ledger.cli.common import option, switch


@vledger.command()
@option("--rubric", "The rubric of the claims.", default="evidence", show_default=True)
@option("--plot FILE", "Also draw them by pillar, as .png or .svg.")
@common.as_of
def gaps(app: App, plot: str | None, **options: Any) -> None:
    """Show which requirements lack good evidence.

    It compares the approved claims with the requirement catalogue.

    \b
    vledger gaps
    vledger gaps --plot gaps.png
    """
    found = app.ledger.gaps(**options)
    if plot:
        app.ledger.plot("gaps", plot, **options)
    app.show(found, render.gaps.show_gaps)


@vledger.command()
@option("--rubric NAME", "The rubric whose ratings to compare.", required=True)
@option("--dimension", "What to compare.  [default: the verdict, or the only dimension]")
@option("--raters A,B,...", "Only these raters.  [default: all]")
@option(
    "--kind",
    "Only people, or only judges. model and llm mean judge.  [default: both]",
    type=click.Choice(["human", "judge", "model", "llm"]),
)
@option(
    "--basis",
    "Which ratings count. independent: each person's first, and each judge's latest. "
    "current: everyone's latest. first: as independent, but retracted scores of people count.",
    type=click.Choice(["independent", "current", "first"]),
    default="independent",
    show_default=True,
)
@common.where
@option("--group-by TAG", "Also measure each value of this tag separately.")
@option("--round NAME", "Only this round's items, its judges and any people that it names.")
@option(
    "--min K",
    "Exit 3 if the lead coefficient is below K, and 4 if it is undefined or rests on fewer than "
    "ten items. With people and judges, each group that includes people must meet it.",
    name="minimum",
    type=float,
)
@common.as_of
def agreement(
    app: App,
    rubric: str,
    raters: str | None,
    kind: str | None,
    minimum: float | None,
    **options: Any,
) -> None:
    """Measure how far raters agree, with 95% intervals.

    The lead coefficient is Cohen's kappa for two raters and Krippendorff's alpha for more. If both
    people and judges have rated, each kind is first shown separately.

    \b
    vledger agreement --rubric screening
    vledger agreement --rubric screening --group-by topic
    vledger agreement --rubric evidence --dimension strength_score --min 0.6
    """
    from verdict_ledger.projections.agreement.gate import check_minimum

    if minimum is not None and not -1 <= minimum <= 1:
        raise click.BadParameter("give a number from -1 to 1.", param_hint="--min")
    names = raters and [name.strip() for name in raters.split(",") if name.strip()]
    options["kind"] = kind and ("human" if kind == "human" else "judge")
    found = app.with_bar(
        "Reading items", app.ledger.agreement, rubric, raters=names or None, **options
    )
    app.show(found, render.agreement.show_agreement)
    checks = [] if minimum is None else check_minimum(found, minimum)
    end(code_of(checks), *(check.text for check in checks))


@vledger.group(invoke_without_command=True, subcommand_metavar="[acknowledge ...]")
@common.only_rubric
@switch("--check", "Exit 3 if an alert is open, 4 if nothing is watched.")
@common.as_of
@click.pass_context
def drift(context: click.Context, /, **options: Any) -> None:
    """Show alerts of falling agreement.

    It also lists each series of comparisons that is monitored, and the raters who have too few
    comparisons to be monitored yet.

    \b
    vledger drift
    vledger drift --rubric screening --check
    """
    if context.invoked_subcommand is None:
        run(context, _show_drift, **options)


def _show_drift(app: App, check: bool, **options: Any) -> None:
    report = app.ledger.drift(**options)
    app.show(report, render.drift.show_drift)
    if check and any(alert.open for alert in report.alerts):
        end(CHECK_FAILED, "An alert is open.")
    if check and not report.alerts and not any(series.watching for series in report.series):
        end(TOO_LITTLE_DATA, "Too little data: no two raters have more than 30 items in common.")


@drift.command()
@click.argument("alerts", nargs=-1, required=True, metavar="ALERT...")
@common.reason
def acknowledge(app: App, alerts: tuple[str, ...], reason: str) -> None:
    """Close alerts that no Senate member can vote on.

    Use it if no Senate is seated, or if every member is recused. Each ALERT is an id that `vledger
    drift` shows. The series of each alert starts again, empty.

    \b
    vledger drift acknowledge drift-3f2a9c81d0 --reason "We have retrained"
    """
    app.show(app.ledger.acknowledge(*alerts, reason=reason), render.drift.show_alerts)
