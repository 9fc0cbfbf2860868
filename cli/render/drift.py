"""Drift alerts and monitored series."""

from verdict_ledger.cli.render.terminal import bold, fields, hint, listing, paragraph, say
from verdict_ledger.domain.drift.alerts import Alert
from verdict_ledger.domain.drift.findings import findings
from verdict_ledger.domain.retests.bearing import worth_retesting
from verdict_ledger.projections.agreement.sentences import NO_OVERLAP, number
from verdict_ledger.projections.drift import sentences
from verdict_ledger.projections.drift.report import DriftReport, blind_spots
from verdict_ledger.projections.reports.sentences import closed_alert, finding_facts

PAIRS_SHOWN = 30


def show_drift(report: DriftReport) -> None:
    show_alerts(report.alerts, {f.alerts[0]: f.case for f in report.findings if f.case})
    if not report.series:
        say(NO_OVERLAP)
    if lines := blind_spots(report):
        say()
    for line in lines:
        paragraph(line)
    pooled = [series for series in report.series if series.series != "pair"]
    pairs = [series for series in report.series if series.series == "pair"]
    if len(pairs) > PAIRS_SHOWN:
        pairs.sort(key=lambda series: -series.observations)
    if report.series:
        say()
    listing(
        {
            "rubric": s.rubric,
            "between": sentences.who(s.series, [_marked(report, name) for name in s.raters]),
            "on": s.dimension,
            ">comparisons": s.observations,
            ">kappa": number(s.kappa),
            ">last 200": number(s.recent_kappa),
            "monitors": ", ".join(s.watching) or "warming up",
        }
        for s in pooled + pairs[:PAIRS_SHOWN]
    )
    if more := len(pairs[PAIRS_SHOWN:]):
        say(f"... and {more:,} shorter series of pairs; --json lists them all.")
    for finding in sorted(report.findings, key=lambda finding: bool(finding.case))[:1]:
        hint("senate", *(("show", finding.case) if finding.case else ("open", finding.alerts[0])))
        alerts = [alert for alert in report.alerts if alert.id in finding.alerts]
        for rater in worth_retesting(alerts)[:1]:
            about = ("--rubric", alerts[0].rubric, "--rater", rater)
            hint("retest", "open", "NAME", *about, lead="Or")


def _marked(report: DriftReport, name: str) -> str:
    return f"{name} (suspended)" if name in report.suspended else name


def show_alerts(alerts: list[Alert], cases: dict[str, str] | None = None) -> None:
    """Open alerts on the same subject are shown together, as one finding."""
    if not alerts:
        say("No alerts.")
    for index, (lead, *others) in enumerate(findings(alerts).values()):
        if index:
            say()
        bold(f"{lead.id} (open): {sentences.finding(lead)}", "yellow")
        fields(finding_facts([lead, *others], (cases or {}).get(lead.id)))
    for alert in [alert for alert in alerts if not alert.open]:
        paragraph(closed_alert(alert))
