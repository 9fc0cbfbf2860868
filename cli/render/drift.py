"""Drift alerts and monitored series."""

import click

from verdict_ledger.cli.render.terminal import field, hint, safe, say, table
from verdict_ledger.domain.agreement.alerts import Alert, explain_cause
from verdict_ledger.projections.agreement.sentences import NO_OVERLAP, number
from verdict_ledger.projections.drift import sentences
from verdict_ledger.projections.drift.report import DriftReport


def show_drift(report: DriftReport) -> None:
    show_alerts(report.alerts)
    if not report.series:
        say(NO_OVERLAP)
        return
    say()
    table(
        ["rubric", "raters", "on", "observations", "kappa", "last 200", "monitors"],
        (
            (
                s.rubric,
                ", ".join(s.raters),
                s.dimension,
                s.observations,
                number(s.kappa),
                number(s.recent_kappa),
                ", ".join(s.watching) or "warming up",
            )
            for s in report.series
        ),
        right=(3, 4, 5),
    )
    for alert in [alert for alert in report.alerts if alert.open][:1]:
        hint("senate", "open", alert.id)


def show_alerts(alerts: list[Alert]) -> None:
    if not alerts:
        say("No alerts.")
    for index, alert in enumerate(alerts):
        if index:
            say()
        state = "open" if alert.open else f"closed at position {alert.closed_at}"
        title = f"{alert.id} ({state}): {sentences.finding(alert)}"
        click.secho(safe(title), bold=True, fg="yellow" if alert.open else None)
        field("Kappa", sentences.kappas(alert))
        field("Onset", f"observation {alert.onset:,}, position {alert.onset_position}")
        field(
            "Raised",
            f"observation {alert.observation:,}, position {alert.position}, rubric {alert.rubric}",
        )
        field("Likely cause", f"{explain_cause(alert)} ({alert.cause})")
